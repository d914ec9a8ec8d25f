"""Trying a pack with no scenario, with stand-ins for whatever only a scenario can give it."""

import re
from collections.abc import Sequence
from pathlib import Path

from hardtack.day.program import Program
from hardtack.errors import Absent, AbsentError, ScenarioError
from hardtack.files.draft import ScenarioSource
from hardtack.files.pack import Pack, leaves
from hardtack.files.scenario import Scenario
from hardtack.files.terrains import TERRAINS


def try_out(pack: Pack) -> tuple[Scenario, list[Absent]]:
    """Compiles every activity and script, which a scenario does only for those that it uses.

    Returns a trip that it can play, and what that had to be given.
    """
    needs: dict[Absent, AbsentError] = {}
    while True:
        try:
            trip = _trip(pack, list(needs))
            Program([trip])
            return trip, [need._replace(name=_as_written(pack, need)) for need in needs]
        except ScenarioError as error:
            if isinstance(error, AbsentError) and error.absent not in needs:
                needs[error.absent] = error
                continue
            # A value's stand-in may be of the wrong sort, and so be the cause.
            values = (own for need, own in needs.items() if need.kind == "value")
            raise next((own for own in values if own.absent.name in str(error)), error) from None


def _trip(pack: Pack, needs: Sequence[Absent]) -> Scenario:
    def named(kind: str) -> list[str]:
        return [need.name for need in needs if need.kind == kind]

    speeds = pack.rules.values.get(pack.key_of(TERRAINS))
    leg = {"terrain": next(iter(speeds)) if isinstance(speeds, dict) else "any", "distance": 1}
    values = {name: _value(pack, name) for name in named("value")}
    if terrains := named("terrain"):
        values[pack.key_of(TERRAINS)] = dict.fromkeys(terrains, 1)
    route = [leg | {"name": name} for name in named("place")]
    route += [leg | {"terrain": name} for name in terrains]
    someone = {"name": "Someone"}
    party = {
        "name": "Someone's party",
        "members": [someone, *({"name": name, "joins_later": True} for name in named("member"))],
        "orders": [{"do": activity} for activity in pack.rules.activities],
    }
    stocks = dict.fromkeys(pack.rules.stocks, 1)
    others = [{"name": name, "members": [someone], **stocks} for name in named("party")]
    tables = {
        "name": pack.name,
        "rules": pack.name,
        "route": [leg, *route, leg],
        "party": [party, *others],
        "values": values,
    }
    if named("date"):
        tables["start"] = pack.calendar.example.strip("'\"")
    return Scenario(ScenarioSource(tables, pack.layers[-1].file, Path(), packs={pack.name: pack}))


def _as_written(pack: Pack, need: Absent) -> str:
    """The compiler knows 'Stilt Hut' as stilt_hut."""
    pattern = re.compile(rf"(?<=['.]){re.escape(need.name).replace('_', '.')}\b", re.IGNORECASE)
    found = (pattern.search(str(text)) for _, text in leaves(pack.tables))
    return next((each[0] for each in found if each), need.name)


def _value(pack: Pack, name: str) -> float | dict[str, float]:
    """A table if the pack looks something up in it, and otherwise a number."""
    looked_in = re.compile(rf"\b{re.escape(name)}(\[|\.\w)", re.IGNORECASE)
    is_table = any(looked_in.search(str(text)) for _, text in leaves(pack.tables))
    return {"otherwise": 1.0} if is_table else 1.0
