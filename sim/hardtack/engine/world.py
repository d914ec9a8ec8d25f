"""The SimPy model: one process for the world, one for each party, and any of the user's.

SimPy's time counts days. Each day has these phases, an eighth of a day apart:

    world   the date moves on, and the weather is rolled for all parties
    dawn    each party's dawn scripts and events; it decides whether to turn back or stay
    work    its orders, such as hunting, which take hours from the march
    march   it walks for the hours that are left, and then for any overtime
    meal    it eats and drinks
    night   hunger and thirst take their toll, and food spoils
    end     its records are kept, and its trip may be over

The processes say when each phase happens. What happens in it is a compiled block, which is played
for many runs at once, so time never depends on which runs are present. In `day/party.py`, a method
of `CompiledParty` builds each phase's block: read those next.
"""

from collections.abc import Callable, Generator
from functools import partial
from typing import Protocol

import simpy
from simpy.events import ProcessGenerator

from hardtack.compiler.terms import Scope
from hardtack.day.party import CompiledParty, Phase
from hardtack.day.program import CompiledBlocks, Program
from hardtack.day.python import PartyView
from hardtack.errors import Place, ScenarioError, suggest
from hardtack.ir.statements import Block, Runs
from hardtack.language.words import word

_TURN = 2**-16
"""The time between two parties' turns in a phase. As a power of two, it adds up exactly."""


class RunSet(Protocol):
    """Whatever the processes move: a cohort of runs, or an itinerary for native code to follow."""

    def play(self, block: Block) -> None: ...

    def end_day(self, party: CompiledParty) -> bool:
        """A party's day is over. Returns whether it has any more to come."""


def next_phase(env: simpy.Environment, phase: Phase, turn: int) -> simpy.Timeout:
    """The next time that a phase comes round. Within it, lower turns go first."""
    time_of_day = phase.value + turn * _TURN
    wait = (time_of_day - env.now) % 1
    return env.timeout(wait or 1)


def party_process(
    env: simpy.Environment, runs: RunSet, plan: CompiledBlocks, party: CompiledParty
) -> ProcessGenerator:
    """A party's days, from its start until its last run has ended."""
    turn = party.context.index
    yield env.timeout(party.context.party.start_day - 1)
    is_first_dawn = True
    while True:
        # Phases that no user's process can come between are joined into one block.
        for phase, block in plan.days[turn].items():
            yield next_phase(env, phase, turn)
            if is_first_dawn:
                runs.play(plan.starts[turn])
                is_first_dawn = False
            runs.play(block)
        if not runs.end_day(party):
            return


def world_process(env: simpy.Environment, runs: RunSet, plan: CompiledBlocks) -> ProcessGenerator:
    """The calendar, and the scripts that all parties share, such as the weather."""
    runs.play(plan.opening)
    while True:
        yield next_phase(env, Phase.WORLD, 0)
        runs.play(plan.world)


def play_trip(
    runs: RunSet,
    program: Program,
    plan: CompiledBlocks,
    present: Callable[[CompiledParty], Runs] | None = None,
) -> None:
    """Takes some runs through the whole trip. `present` gives users' processes a party's runs."""
    env = simpy.Environment()
    env.process(world_process(env, runs, plan))
    journeys = [env.process(party_process(env, runs, plan, party)) for party in program.parties]
    # Within a phase, a user's processes take their turns after all the parties.
    for turn, process in enumerate(program.scenario.source.processes, len(journeys)):
        assert present
        steps = process(env, WorldView(env, program, present, turn)) if callable(process) else None
        if not isinstance(steps, Generator):
            raise Place(program.scenario.file, "processes").error(
                "must be functions of (env, world) that yield, as in `yield world.next('dawn')`."
            )
        env.process(steps)
    env.run(env.all_of(journeys))


class WorldView:
    """What a user's SimPy process is given, beside the environment."""

    def __init__(
        self,
        env: simpy.Environment,
        program: Program,
        present: Callable[[CompiledParty], Runs],
        turn: int,
    ) -> None:
        self._env, self._turn = env, turn
        scope = Scope(Place(program.scenario.file, "a process's formula"), address="process")
        self._views = [
            PartyView(party.policies, partial(present, party), scope) for party in program.parties
        ]

    @property
    def day(self) -> int:
        """The day of the shared calendar."""
        return int(self._env.now) + 1

    def next(self, phase: Phase | str) -> simpy.Event:
        """The event to yield to go on just after the parties' next phase of this name."""
        phases = {each.name.lower(): each for each in Phase}
        if not isinstance(phase, Phase) and word(phase) not in phases:
            raise ScenarioError(f'There is no phase called "{phase}". {suggest(phase, phases)}')
        chosen = phase if isinstance(phase, Phase) else phases[word(phase)]
        return next_phase(self._env, chosen, self._turn)

    @property
    def parties(self) -> list[PartyView]:
        """Each party, in the runs where it is on the road. It has none before it sets out."""
        return list(self._views)

    def party(self, name: str | None = None) -> PartyView:
        """The party with this name, or the first."""
        views = {word(view.name): view for view in self._views}
        if name is not None and word(name) not in views:
            raise ScenarioError(f'There is no party called "{name}". {suggest(name, views)}')
        return self._views[0] if name is None else views[word(name)]
