"""Playing single runs for their diaries, and leaving off those that go on too long."""

from math import inf
from typing import NamedTuple

from hardtack.backends.interpreter import Interpreter
from hardtack.day.party import CompiledParty
from hardtack.day.program import Program
from hardtack.engine.cohort import Cohort, Job
from hardtack.engine.logs import Happening, Logbook
from hardtack.engine.world import play_trip
from hardtack.files.scenario import Scenario


class Narrated(NamedTuple):
    logbook: Logbook
    happenings: list[Happening]
    is_whole: bool


class _Opening(Cohort):
    """One run, which is left at the end of the day on which it has filled its room."""

    room, rows, is_whole = 0, 0, True

    def end_day(self, party: CompiledParty) -> bool:
        going = super().end_day(party)
        self.rows += 1 + len(party.members)
        if going and self.rows + len(self.happenings) > self.room:
            going = self.is_whole = False
        return going


class Narrator:
    def __init__(self, scenario: Scenario) -> None:
        self.program = Program([scenario], has_diary=True)
        self._plan = self.program.plan(logs=True)
        self._interpreter = Interpreter(self._plan.settled)

    def follow(self, number: int, seed: int, room: int) -> Narrated:
        """A run, until it has more than so many happenings and rows of logs."""
        jobs = [Job(0, number, number + 1)]
        run = _Opening(self.program, self._plan, self._interpreter, jobs, seed)
        run.logbook, run.room = Logbook(number + 1, inf), room
        play_trip(run, self.program, self._plan, run.present)
        return Narrated(run.logbook, run.happenings, run.is_whole)
