"""Figures, wants and settings as they are said in the sentences that open an answer."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import isclose
from typing import NamedTuple

from hardtack.errors import show
from hardtack.files.toml import TomlValue, is_number
from hardtack.language.dates import GREGORIAN, Calendar
from hardtack.results.conditions import Condition
from hardtack.results.glossary import Glossary
from hardtack.results.labels import column_of, is_share, measure_of
from hardtack.results.phrases import (
    Subject,
    about_percent,
    amount,
    figure,
    listing,
    rounded,
)
from hardtack.results.settings import SettingName

MOST_WORDS = 60
_LONGEST_VALUE = 60
_NAMING_KEYS = "do", "name", "to", "terrain"
_THEY, _TRIP = "they ", "the trip "
_WHOLE = {"0%": "none", "100%": "all"}
_BOUNDS = {"<=": "at most ", "<": "under ", ">=": "at least ", ">": "over ", "=": ""}


class Fact(NamedTuple):
    """A metric's figure in words, and perhaps the one that it takes the place of."""

    metric: str
    figure: str
    instead_of: str = ""


def rough(metric: str, value: float) -> str:
    """A figure as it is said aloud: "33%", "17" or "2.4"."""
    if is_share(metric):
        return about_percent(value)
    size = abs(value)
    if size >= 10:
        return amount(rounded(value))
    return amount(rounded(value, 1 if size >= 1 else 2) or value)


def fact(metric: str, value: float, beside: float | None = None) -> Fact:
    """A figure, with more digits if it could otherwise be taken for the one `beside` it."""
    exact = f"{value * 100:.4g}%" if is_share(metric) else f"{value:,.6g}"
    for say in (rough, figure):
        if beside is None or beside == value or say(metric, beside) != say(metric, value):
            return Fact(metric, say(metric, value))
    return Fact(metric, rough(metric, value) if isclose(beside or 0, value) else exact)


def change(metric: str, before: float, after: float) -> Fact:
    new, old = fact(metric, after, before), fact(metric, before, after)
    return new if new == old else new._replace(instead_of=old.figure)


def wanted(condition: Condition) -> Fact:
    metric, bound = condition.metric.name, condition.bound
    number = f"{bound * 100:.12g}%" if is_share(metric) else f"{bound:,.12g}"
    is_utmost = is_share(metric) and (condition.sign, bound) in (("<=", 0), (">=", 1))
    return Fact(metric, number if is_utmost else _BOUNDS[condition.sign] + number)


@dataclass(frozen=True)
class Voice:
    """Says facts about one party. It has a name only where there are others to tell it from."""

    glossary: Glossary
    party: str = ""

    def clauses(self, facts: Sequence[Fact]) -> list[str]:
        """Such as "33% of runs starve" and "88% arrive", or "Polar starves in 33% of runs"."""
        said, runs, is_subject = list[str](), " of runs", False
        for each in facts:
            if is_share(each.metric):
                clause, runs = self._rate(each, runs), ""
            else:
                clause = self._amount(each, whose=not said)
            follows, is_subject = is_subject, clause.startswith(_THEY)
            if is_subject:
                subject = "" if follows else f"{self.party or 'the party'} "
                clause = subject + self._agreeing(clause.removeprefix(_THEY))
            elif said and said[-1].startswith(_TRIP):
                clause = clause.removeprefix(_TRIP)
            old = each.instead_of if self.party else _WHOLE.get(each.instead_of, each.instead_of)
            said.append(f"{clause} instead of {old}" if old else clause)
        return said

    def __call__(self, *facts: Fact) -> str:
        return listing(self.clauses(facts))

    def wish(self, condition: Condition) -> str:
        """Such as "at most 5% of runs starve", about the party that the condition names."""
        return Voice(self.glossary, condition.metric.party or "")(wanted(condition))

    def _agreeing(self, doing: str) -> str:
        adverb, does = re.findall(r"(never |always |)(.*)", doing)[0]
        return adverb + Subject(self.party).does(does)

    def _rate(self, said: Fact, runs: str) -> str:
        does = self.glossary.heading(said.metric)
        if not self.party:
            whole = {"0%": "no runs", "100%": "all runs"} if runs else _WHOLE
            return f"{whole.get(said.figure, said.figure + runs)} {does}"
        if said.figure in ("0%", "100%") and not said.instead_of:
            return f"{_THEY}{'never' if said.figure == '0%' else 'always'} {does}"
        return f"{_THEY}{does} in {said.figure}{runs}"

    def _amount(self, said: Fact, whose: bool) -> str:
        label, pattern = self.glossary.label(said.metric), measure_of(said.metric).clause
        if self.party and whose and not pattern.startswith(_THEY):
            pattern += " for {party}"
        if said.figure.split()[-1] == "1":
            pattern = re.sub(r"\{n\} (\w+)s\b", r"{n} \1", pattern.replace("there are", "there is"))
        column = column_of(said.metric)
        return self.glossary.filled(pattern, column, n=said.figure, label=label, party=self.party)


def value_text(value: object) -> str:
    """A setting's value: "31 May" for a date, and "on" or "off" for a switch."""
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, dict):
        return _entries_text([value])
    if isinstance(value, list | tuple) and any(isinstance(each, dict) for each in value):
        return _entries_text(value)
    text = " ".join(value.split()) if isinstance(value, str) else show(value)
    if text[:4].isdigit() and (day := GREGORIAN.find(text)) is not None:
        return GREGORIAN.text(day)
    return text.replace("_", " ") if text.isidentifier() else text


def _entries_text(entries: Sequence[object]) -> str:
    """Orders, members, stops or legs: "hunt (hours 4) and fish", or only names if that is long."""
    names, whole = [], []
    for entry in entries:
        keys = dict(entry) if isinstance(entry, dict) else {"name": entry}
        name = next((value_text(keys.pop(key)) for key in _NAMING_KEYS if key in keys), "")
        rest = ", ".join(f"{value_text(key)} {value_text(item)}" for key, item in keys.items())
        names.append(name or rest or "empty")
        whole.append(f"{name} ({rest})" if name and rest else names[-1])
    return listing(whole) if len(listing(whole)) <= _LONGEST_VALUE else some(names, 5)


def value_texts(values: Iterable[object], calendar: Calendar) -> dict[object, str]:
    """Each of a setting's values in words. Dates have no year, if they are all within one."""
    values = list(values)
    if not (days := _days(values, calendar)):
        return {value: value_text(value) for value in values}
    with_year = max(days.values()) - min(days.values()) >= calendar.year_length
    return {value: calendar.text(day, with_year) for value, day in days.items()}


def _days(values: Sequence[object], calendar: Calendar) -> dict[object, int]:
    """The day of each value, if they are all dates."""
    try:
        return {value: calendar.day(value) for value in values}
    except ValueError:
        return {}


def _stretches(
    chosen: Sequence[TomlValue], among: Sequence[TomlValue], calendar: Calendar
) -> list[list[TomlValue]]:
    """The chosen numbers or dates in rising order, in runs of neighbours."""
    days = _days(among, calendar)
    rank = {value: value if is_number(value) else days[value] for value in among}
    groups = groupby(sorted(rank, key=rank.__getitem__), set(chosen).__contains__)
    return [list(group) for is_chosen, group in groups if is_chosen]


def values_text(
    chosen: Sequence[TomlValue],
    among: Sequence[TomlValue],
    open_ended: bool = False,
    calendar: Calendar = GREGORIAN,
    range_lead: str = "",
) -> str:
    """Some of a setting's values, such as "3 or 8 to 12", or if `open_ended`, "8 or more".

    `range_lead` goes first if they include a range, as in "anything from 8 to 12".
    """
    numbers = [value for value in among if is_number(value)]
    if len(numbers) < len(among) and not _days(among, calendar):
        return some([value_text(each) for each in chosen], joint="or")
    texts, said, lead = value_texts(among, calendar), [], ""
    ends = (min(numbers), max(numbers)) if numbers and open_ended else (None, None)
    for own in _stretches(chosen, among, calendar):
        is_lowest, is_highest = own[0] == ends[0], own[-1] == ends[1]
        if len(own) > 1 and is_lowest != is_highest:
            said.append(f"{texts[own[-1]]} or less" if is_lowest else f"{texts[own[0]]} or more")
        elif len(own) > 2:
            said.append(f"{texts[own[0]]} to {texts[own[-1]]}")
            lead = range_lead
        else:
            said += [texts[value] for value in own]
    return lead + some(said, joint="or")


def set_to(
    name: SettingName,
    chosen: Sequence[TomlValue],
    among: Sequence[TomlValue],
    calendar: Calendar = GREGORIAN,
) -> str:
    """Such as "pace at 24 or more", "season winter" or "by river on", to follow "with"."""
    values = values_text(chosen, among, True, calendar)
    if name.event and values == value_text(False):
        return f"{name.event} turned off"
    if name.is_clause:
        return f"“{name.prose}” set to {values}"
    is_amount = str(chosen[0]).lstrip("-")[:1].isdigit() and not _days(chosen[:1], calendar)
    return f"{name.prose} at {values}" if is_amount else f"{name.prose} {values}"


def some(items: Sequence[str], most: int = 3, joint: str = "and") -> str:
    """The first few, and how many more there are."""
    rest = len(items) - most
    return listing(items if rest <= 1 else [*items[:most], f"{rest:,} more"], joint)


def opening(*sentences: str | Sequence[str]) -> list[str]:
    """The first three that are not empty, as sentences of about MOST_WORDS in all.

    One may be given in several forms, each shorter than the last. While there are too many words,
    the last that has a shorter form takes it.
    """
    forms = [[each] if isinstance(each, str) else list(each) for each in sentences]
    forms = [own for own in forms if own and own[0]][:3]
    while sum(len(own[0].split()) for own in forms) > MOST_WORDS:
        if not (longer := [own for own in forms if own[1:]]):
            break
        del longer[-1][0]
    chosen = (re.sub(r"(?<!\S)-(?=\d)", "minus ", own[0]) for own in forms if own[0])
    return [f"{each[0].upper()}{each[1:]}." for each in chosen]
