"""Key paths in a designer's words: "Ada's hunt skill" for `party.members.Ada.skills.hunt`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from hardtack.day.markers import MONEY
from hardtack.errors import show
from hardtack.files import export, joint_paths, paths
from hardtack.files.facts import phrase
from hardtack.files.land_schema import Leg, Stop
from hardtack.files.pack import COMMON, built_in
from hardtack.files.scenario import Scenario
from hardtack.files.scenario_schema import Order, Party, Trip
from hardtack.files.toml import TomlTable, TomlValue
from hardtack.language.words import word
from hardtack.results.glossary import spelled_place
from hardtack.results.labels import words
from hardtack.results.phrases import listing, retimed

T = TypeVar("T")

_MOST_DIFFERENCES = 6
_ABBREVIATIONS = {"hp": "hit points", "st": "ST", "ht": "HT", "dx": "DX", "iq": "IQ"}
"""Stats that many games have."""
_QUESTION_WORDS = ("who", "what", "when", "where", "whether")


@dataclass(frozen=True)
class SettingName:
    """What a key path is called."""

    label: str
    """Over a column or on an axis: "Hares: pace"."""
    prose: str
    """In a sentence: "pace for Hares"."""
    event: str = ""
    """The event that it switches on and off, if it does."""

    @property
    def is_clause(self) -> bool:
        """Whether it is one such as "when to hunt", which a value cannot simply follow."""
        return self.prose.partition(" ")[0] in _QUESTION_WORDS

    def between(self, before: str = "", after: str = "") -> "SettingName":
        return SettingName(before + self.label + after, before + self.prose + after)


def _called(text: str) -> SettingName:
    return SettingName(text, text)


def _at_the_start(amount: str) -> SettingName:
    return SettingName(f"{amount} at the start", f"starting {amount}")


def _entry(table: str, entry: str) -> SettingName:
    return SettingName(f"{table}: {entry}", f"{table} ({entry})")


def setting_name(path: str, scenario: Scenario | None = None) -> SettingName:
    """Any key path in words. With the scenario, legs get their names and bands their edges."""
    if joint_paths.is_joint(path):
        lead = {"+": "change in ", "*": "multiplier of ", "": ""}[joint_paths.sign_of(path)]
        names = [setting_name(each, scenario) for each in joint_paths.paths_of(path)]
        labels, prose = [name.label for name in names], [name.prose for name in names]
        return SettingName(listing(labels), listing(prose)).between(lead)
    parts = paths.split(path)
    return _name(parts, scenario) if parts else _called(path)


def setting_label(path: str, scenario: Scenario | None = None) -> str:
    return setting_name(path, scenario).label


def setting_labels(keys: Iterable[str], scenario: Scenario | None = None) -> dict[str, str]:
    """The words for several key paths. Any that would read alike stay as they are."""
    labels = {path: setting_label(path, scenario) for path in keys}
    said = list(labels.values())
    return {path: label if said.count(label) == 1 else path for path, label in labels.items()}


def differences(before: Scenario, after: Scenario) -> str:
    """How one scenario differs from another, such as "pace = 30 (was 24)"."""
    old, new = (_written(each) for each in (before, after))
    if before.base.name != after.base.name:
        # Another pack brings values and defaults of its own, which go without saying.
        shared = [k for k in new if k in old and not k.startswith(("values.", "events."))]
        old, new = ({k: own[k] for k in shared} for own in (old, new))
    moved = [path for path in new | old if old.get(path) != new.get(path)]
    said = [
        f"{label} = {_said(new.get(path))} (was {_said(old.get(path))})"
        for path, label in setting_labels(moved, after).items()
    ]
    if len(said) > _MOST_DIFFERENCES:
        said[_MOST_DIFFERENCES - 1 :] = [f"and {len(said) - _MOST_DIFFERENCES + 1} more"]
    return "; ".join(said)


def _written(scenario: Scenario) -> TomlTable:
    """Its settings, and any rules of its own."""
    found = dict(paths.flattened(scenario.tables))
    own = {k: v for k, v in found.items() if k.partition(".")[0] not in Trip.model_fields}
    return {k: v for k, v in (own | export.settings(scenario)).items() if k != "name"}


def _said(value: TomlValue | None) -> str:
    if value is None:
        return "none"
    if isinstance(value, str):
        return " ".join(value.split())
    return getattr(value, "__name__", None) or show(value)


def _name(parts: list[str], scenario: Scenario | None) -> SettingName:
    first, rest = word(parts[0]), parts[1:]
    if not rest:
        return _called(phrase(Trip, first) or words(first))
    if first == "party":
        return _of_party(rest, scenario)
    if first == "route":
        return _of_leg(rest, scenario.trip.route if scenario else None)
    if first == "places":
        return _of_site(spelled_place(scenario, rest[0]) if scenario else rest[0], rest[1:], "at")
    if first == "ways":
        return _of_way(rest, scenario)
    if (first, rest) == ("map", ["hex"]):
        return _called("width of a hex")
    if first == "values":
        return _of_value(rest, scenario)
    if first == "under" and rest[1:]:
        return _name(rest[1:], None).between(after=f", under {rest[0]}")
    if first == "events" and [word(part) for part in rest[1:]] == ["when"]:
        text = f"when {words(rest[0])} can happen"
        return SettingName(text, text, event=words(rest[0]))
    if first == "events" and len(rest) == 2:
        return _called(f"{_timed(words(rest[1]), scenario)} of {words(rest[0])}")
    if first == "caches" and len(rest) == 2:
        return _called(f"{words(rest[1])} in {words(rest[0])}")
    return _plain(rest if rest[1:] else parts)


def _timed(text: str, scenario: Scenario | None) -> str:
    return retimed(text, scenario.rules.day.hour) if scenario else text


def _plain(parts: list[str]) -> SettingName:
    first, *rest = map(words, parts)
    return _entry(first, ", ".join(rest)) if rest else _called(first)


def _of_party(parts: list[str], scenario: Scenario | None, whose: str = "") -> SettingName:
    first, rest = word(parts[0]), parts[1:]
    if not rest:
        return _of_party_key(first, scenario)
    if first == "members":
        return _of_member(rest)
    if first == "orders":
        order = f"follow order {rest[0]}" if rest[0].isdigit() else words(rest[0])
        if len(rest) == 2 and (pattern := phrase(Order, word(rest[1]))):
            return _called(_timed(pattern, scenario).replace("{}", order))
        return _plain([order, *rest[1:]])
    parties = scenario.trip.party if scenario else []
    party = next((p for p in parties if not whose or word(p.name) == word(whose)), None)
    if first == "route":
        return _of_leg(rest, party.route if party else None)
    if first == "journey" and rest[1:] and (pattern := phrase(Stop, word(rest[1]))):
        stop = _item(rest[0], party.journey if party else None)
        where = stop.to if stop else f"stop {rest[0]}"
        return _called(pattern.format(where, " ".join(map(words, rest[2:]))))
    if first == "food_lb":
        return _at_the_start(f"pounds of {words(rest[0])}")
    if whose:
        return _plain(parts)
    owner = f"party {parts[0]}" if parts[0].isdigit() else parts[0]
    own = _of_party(rest, scenario, parts[0])
    return SettingName(f"{owner}: {own.label}", f"{own.prose} for {owner}")


def _of_party_key(key: str, scenario: Scenario | None) -> SettingName:
    """One of the schema's own, or a stock, setting or marker of the rules."""
    rules = scenario.rules if scenario else built_in(COMMON).rules
    declared = rules.stocks.get(key) or rules.settings.get(key) or rules.markers.get(key)
    text = (declared.label if declared else phrase(Party, key)) or words(key)
    return _at_the_start(text) if key in rules.stocks or key == MONEY else _called(text)


def _of_member(parts: list[str]) -> SettingName:
    name, rest = f"member {parts[0]}" if parts[0].isdigit() else parts[0], parts[1:]
    match [word(part) for part in rest]:
        case []:
            return _called(name)
        case ["joins_later"]:
            return _called(f"{name} joins later")
        case ["count"]:
            return SettingName(f"how many of {name}", f"number of {name.removesuffix('s')}s")
        case ["skills", skill, *terrains]:
            where = "".join(f" in {words(terrain)}" for terrain in terrains)
            return _called(f"{name}'s {words(skill)} skill{where}")
        case [stat] if stat in _ABBREVIATIONS:
            return _called(f"{name}'s {_ABBREVIATIONS[stat]}")
    return _plain(rest).between(f"{name}'s ")


def _item(position: str, items: Sequence[T] | None) -> T | None:
    """The item that a part of a key path names by its number, if it does."""
    if items and position.isdigit() and 0 < int(position) <= len(items):
        return items[int(position) - 1]
    return None


def _of_leg(parts: list[str], route: Sequence[Leg] | None) -> SettingName:
    name = f"leg {parts[0]}" if parts[0].isdigit() else parts[0]
    if leg := _item(parts[0], route):
        name = leg.name or name
    return _of_site(name, parts[1:], "after")


def _of_way(parts: list[str], scenario: Scenario | None) -> SettingName:
    name = f"way {parts[0]}" if parts[0].isdigit() else parts[0]
    if way := _item(parts[0], scenario.trip.ways if scenario else None):
        name = way.name or f"the way from {' to '.join(way.between)}"
    return _of_site(name, parts[1:], "on")


def _of_site(name: str, rest: list[str], at: str) -> SettingName:
    match [word(part) for part in rest]:
        case []:
            return _called(name)
        case ["distance"]:
            return _called(f"length of {name}")
        case ["resupply", stock]:
            return _called(f"{words(stock)} on offer {at} {name}")
        case ["sell", stock]:
            return _called(f"what {words(stock)} sells for {at} {name}")
        case ["prices", stock]:
            return _called(f"price of {words(stock)} {at} {name}")
    return _plain(rest).between(after=f" of {name}")


def _of_value(parts: list[str], scenario: Scenario | None) -> SettingName:
    if len(parts) < 4 or parts[-3] != "bands" or not parts[-2].isdigit():
        return _plain(parts)
    table, band = _plain(parts[:-3]), parts[-2]
    if parts[-1] == "1":
        edge = f"where band {band} starts"
        return SettingName(f"{table.label}: {edge}", f"{table.prose} ({edge})")
    values = dict(paths.flattened(scenario.values)) if scenario else {}
    start = values.get(".".join([*map(word, parts[:-1]), "1"]))
    return table.between(after=f" in band {band}" if start is None else f" from {show(start)} up")
