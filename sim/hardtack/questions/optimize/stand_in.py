"""The one general form in which all plays are run, so that they share a program and native code.

Each dial is a named list of its numbers, and a play is the positions that it picks from those.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import chain

from hardtack.files.probe import Probe
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable
from hardtack.questions.optimize.gauges import unused_prefix
from hardtack.questions.optimize.parts import UNLIMITED, Numbers, Orders
from hardtack.questions.optimize.plays import Family, Play
from hardtack.questions.shared.trials import Home, RunBudget, Trials


class StandIn:
    def __init__(self, family: Family, day_limits: Iterable[int], budget: RunBudget) -> None:
        """`day_limits` are the values of `max_days` under which plays may be run."""
        self.family, self._positions = family, cache(self._positions_of)
        self._lists = [
            [[*dial.ladder, off] for dial, off in zip(part.dials, part.off, strict=True)]
            for part in family.parts
        ]
        prefix, orders = unused_prefix(family.scenario, "play"), Orders()
        values: TomlTable = {}
        for position, (part, lists) in enumerate(zip(family.parts, self._lists, strict=True)):
            named = {f"{prefix}{position}_{n}": _finite(own) for n, own in enumerate(lists)}
            part.write(list(named), orders)
            values |= named
        form = family.scenario.variant(family.key_paths(orders) | {"values": values})
        probe, routes = Probe(picked=tuple(values)), family.route_positions
        self._cells = [(route, days) for days in day_limits for route in routes]
        self._simulator = budget.simulator(
            form.variant(family.going(route) | {"max_days": days}).probed(probe)
            for route, days in self._cells
        )

    def _positions_of(self, part: int, setting: Numbers | None) -> list[int]:
        numbers = setting or self.family.parts[part].off
        return [own.index(n) for own, n in zip(self._lists[part], numbers, strict=True)]

    def home(self, play: Play, max_days: int) -> Home:
        positions = chain(*(self._positions(*each) for each in enumerate(play.settings)))
        return Home(self._simulator, self._cells.index((play.route, max_days)), tuple(positions))


def _finite(numbers: Sequence[float]) -> list[float]:
    return [max(min(number, UNLIMITED), -UNLIMITED) for number in numbers]


class PlayTrials(Trials[Play | None]):
    """Trials of plays, where None is the scenario's own."""

    def __init__(
        self,
        stand_in: StandIn,
        max_days: int,
        budget: RunBudget,
        lasting: Sequence[str] = (),
        only: Collection[str] = (),
    ) -> None:
        super().__init__(lambda _: stand_in.family.scenario, budget, lasting, only)
        self._stand_in, self._max_days = stand_in, max_days

    def prepare(self, keys: Iterable[Play | None], company: Sequence[Scenario] = ()) -> None:
        for play in keys:
            if play is None:
                super().prepare([None], company)
            elif play not in self._homes:
                self._homes[play] = self._stand_in.home(play, self._max_days)
