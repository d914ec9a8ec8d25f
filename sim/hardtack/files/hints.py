"""Remedies for mistakes that show up somewhere other than where they were made."""

from collections.abc import Collection

from hardtack.errors import show
from hardtack.files.land_schema import Leg, Site, Stop
from hardtack.files.pack_schema import Rules
from hardtack.files.scenario_schema import Member, Order, Party, Trip
from hardtack.files.toml import is_number

_EVERYDAY_NAMES = {
    **dict.fromkeys(("water", "drink", "waterskins"), "gallons"),
    **dict.fromkeys(("food", "supplies", "provisions"), "rations"),
    **dict.fromkeys(("mules", "horses", "camels", "ponies"), "animals"),
    **dict.fromkeys(("capacity", "carry"), "carry_lb"),
    "speed": "pace",
}


def known_as(key: str, value: object, known: Collection[str]) -> str:
    """The remedy for an amount given under an everyday name, such as `water = 24`, or ""."""
    name = _EVERYDAY_NAMES.get(key)
    if name in known and is_number(value):
        return f"Here it is called {name}: write {name} = {show(value)}."
    return ""


def belongs(key: str, rules: Rules) -> str:
    """Where a key that was put in the wrong table should go, or "" if it is no key at all."""
    homes = {
        f"at the top of the file, before any [table], as {key}": Trip.model_fields,
        f"under [party], as party.{key}": [*Party.model_fields, *rules.settings, *rules.stocks],
        f"under [values], as values.{key}": rules.values,
        f"to a member, as party.members.NAME.{key}": [*Member.model_fields, *rules.stats],
        f"among a member's skills, as party.members.NAME.skills.{key}": rules.skills,
        f"to an order, as party.orders.NAME.{key}": Order.model_fields,
        f"to a leg or a place, as route.1.{key} or places.NAME.{key}": Site.model_fields,
        f"to a leg, as route.1.{key}": Leg.model_fields,
        f"to a stop, as party.journey.1.{key}": Stop.model_fields,
    }
    return next((f"It belongs {home}." for home, keys in homes.items() if key in keys), "")
