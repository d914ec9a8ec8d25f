"""One run's happenings, as a table of events and as the lines that a referee would write."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from math import nan
from typing import NamedTuple

import pandas as pd

from hardtack.engine.logs import Details, Happening
from hardtack.results.glossary import Glossary
from hardtack.results.phrases import amount, counted, listing

_EVENT_TYPES = {
    "party": "str", "day": "int", "step": "str", "attempt": "int", "member": "str", "event": "str",
    "dice": "str", "roll": "float", "target": "float", "success": "boolean", "stock": "str",
    "amount": "float", "text": "str",
}  # fmt: skip
_AIMS = {
    ">=": "{} or more",
    ">": "more than {}",
    "<=": "{} or less",
    "<": "less than {}",
    "==": "{}",
    "!=": "anything but {}",
}
_FINDINGS = {
    ">=": ("below", "at least"),
    ">": ("no more than", "above"),
    "<=": ("above", "at most"),
    "<": ("no less than", "below"),
    "==": ("not", "exactly"),
    "!=": ("exactly", "not"),
}
"""What a comparison found, if it was false and if it was true."""
VERBS = {"gain": "gets", "waste": "loses", "use": "uses", "pay": "pays", "sell": "sells"}
"""How each event that changes a stock is told."""
REPLACED = "replaced"
"""Without a verb, since several members may share the line."""
STOPPED = "stopped"
"""How the text starts that names a factor of the march that is 0."""
_SPENDING = {"used": "use", "paid": "pay", "sold": "sell"}
"""The events for what a script spends and does not waste, by the entry in the stock's ledger."""
_HOURS = ("hours_left", "hours_owed")
_STEPS = ("march", "meal", "night")


class DiaryEvent(NamedTuple):
    """A row of the table `events`."""

    party: str
    day: int
    step: str
    attempt: int
    member: str
    event: str
    dice: str = ""
    roll: float = nan
    target: float = nan
    success: bool | None = None
    stock: str = ""
    amount: float = nan
    text: str = ""


class LoggedDay(NamedTuple):
    """A party's row of the day logs, and that day's events."""

    party: str
    number: int
    figures: dict[str, float]
    words: dict[str, str]
    events: list[DiaryEvent]


def event_table(happenings: Sequence[Happening], glossary: Glossary) -> pd.DataFrame:
    """A row for each roll, test, gain, loss and change, under the step of the day it belongs to."""
    rows: list[DiaryEvent] = []
    ordered = sorted((each for each in happenings if each.party), key=lambda each: each.party)
    for (party, day), today in groupby(ordered, lambda each: (each.party, each.day)):
        step, attempt, weighed = "dawn", 0, 0.0
        for each in _without_repeated_speeds(today):
            details = each.details
            if each.kind in ("order", *_STEPS):
                step, attempt = details.get("order", each.kind), 0
            elif each.kind in ("script", "event"):
                step, attempt = details["name"], 0
            elif each.kind == "attempt":
                attempt = int(details["number"])
            if details.get("bare") and not (rows and rows[-1].event == "roll"):
                details = details | {"bare": False}  # something else was told after the roll
            if each.kind == "gain" and weighed:
                details = details | {"lb": weighed}
            blank = DiaryEvent(party, day, step, attempt, each.member, each.kind)
            if day and (row := _described(blank, details, glossary)):
                rows.append(row)
            weighed = details["lb"] if each.kind == "weight" else 0
    return pd.DataFrame(rows, columns=DiaryEvent._fields).astype(_EVENT_TYPES)


def _without_repeated_speeds(today: Iterable[Happening]) -> Iterator[Happening]:
    """Speed is worked out for each stretch of ground, but a factor is told only as it changes."""
    latest: dict[str, float] = {}
    for each in today:
        if each.kind == "speed":
            name, factor = each.details["name"], each.details["factor"]
            if latest.get(name) == factor:
                continue
            latest[name] = factor
        yield each


def morning_table(happenings: Sequence[Happening]) -> pd.DataFrame:
    """A row for each word `marker` that changed once a day's work or march had begun, with the
    `word` that it had until then. The day logs have only each night's."""
    begun: set[tuple[str, int]] = set()
    words: dict[tuple[str, int, str], str] = {}
    for each in happenings:
        before = each.details.get("before")
        if each.kind in ("order", "march"):
            begun.add((each.party, each.day))
        elif isinstance(before, str) and (each.party, each.day) in begun:
            words.setdefault((each.party, each.day, str(each.details["name"])), before)
    rows = [(*key, word) for key, word in words.items()]
    return pd.DataFrame(rows, columns=["party", "day", "marker", "word"])


def dice_table(
    happenings: Sequence[Happening], days: pd.DataFrame, start_days: dict[str, int]
) -> pd.DataFrame:
    """For each row of a day log, the `rolls` that the rules call for and the `dice` in them.

    A plain chance, such as an event's, is one die. The world's rolls count for every party.
    """
    thrown: dict[tuple[str, int], list[int]] = defaultdict(list)
    for each in happenings:
        details = each.details
        if each.kind == "chance" and 0 < details["chance"] < 1:
            thrown[each.party, each.day].append(1)
        elif each.kind == "pool":
            thrown[each.party, each.day].append(len(details["faces"]))
        elif each.kind == "roll":
            count = re.match(r"\d+", details["dice"])
            thrown[each.party, each.day].append(int(count[0]) if count else 1)
    rows = []
    for party, day in zip(days["party"], days["day"], strict=True):
        own = [*filter(None, thrown[party, day] + thrown["", day + start_days.get(party, 1) - 1])]
        rows.append((party, day, len(own), sum(own)))
    return pd.DataFrame(rows, columns=["party", "day", "rolls", "dice"])


def _said(value: float | str) -> str:
    return amount(value) if isinstance(value, float) else str(value).replace("_", " ").lower()


def _described(blank: DiaryEvent, details: Details, glossary: Glossary) -> DiaryEvent | None:
    """A happening's row, or None if it is not worth telling."""
    match blank.event:
        case "roll":
            shows = details["shows"]
            text = f"{details['dice']} rolls {shows:g}"
            if details["counts"]:
                text += " success" if shows == 1 else " successes"
            return blank._replace(dice=details["dice"], roll=shows, text=text)
        case "pool":
            faces = details["faces"]
            dice = f"{len(faces)}d{details['sides']:.0f}"
            text = f"{dice} {details['verb']} {', '.join(map(str, faces)) or 'nothing'}"
            return blank._replace(event="roll", dice=dice, roll=sum(faces), text=text)
        case "speed":
            effect = STOPPED if details["stops"] else f"slowed {100 - 100 * details['factor']:.3g}%"
            text = f"{effect} by {_said(details['name'])}"
            return blank._replace(amount=details["factor"], text=text)
        case "test":
            total, target = details.get("total"), details.get("target")
            return blank._replace(
                roll=total if isinstance(total, float) else nan,
                target=target if isinstance(target, float) else nan,
                success=details["success"],
                text=_test(details),
            )
        case "gain" | "waste" | "convert" | "store" | "take" | "meal":
            if max(details["amount"], details.get("need", 0)) <= 1e-6:
                return None
            event = _SPENDING.get(details.get("entry", ""), blank.event)
            text = _stock(event, details)
            return blank._replace(
                event=event, stock=details["stock"], amount=details["amount"], text=text
            )
    told = _text(blank.event, details, glossary)
    return None if told is None else blank._replace(text=told)


def _text(kind: str, details: Details, glossary: Glossary) -> str | None:
    """The words for a happening that has no figures, or None if it is not worth telling."""
    name = _said(details.get("name", ""))
    match kind:
        case "order" | "event" | "march":
            return ""
        case "result" if isinstance(details["value"], str):
            return f"{name} is {_said(details['value'])}"
        case "change" if details["value"] != details["before"]:
            name = glossary.timed(name) if details["name"] in _HOURS else name
            return _change(name, details["before"], details["value"])
        case "death":
            return f" {glossary.causes([details['name']], 'from')}"
        case "gear":
            return f"{'gains' if details['gained'] else 'loses'} the {_said(details['item'])}"
        case "roster" if details.get("replaced"):
            return REPLACED
        case "roster":
            return f"{'joins' if details['joined'] else 'leaves'} the party"
        case "table":
            return f" on {name}"
        case "tick":
            return name
        case "journey" | "remark":
            return details["text"]
        case "leg":
            return f"reaches the end of {details['name']}"
    return None


def _test(details: Details) -> str:
    """Only a check says what success is: any other comparison may be looking for bad luck.

    A `bare` total is the roll that has just been told, so the text goes on from that.
    """
    verdict = "success" if details["success"] else "failure"
    if margin := details.get("margin"):
        verdict += f" by {amount(abs(margin))}"
    if "total" not in details:
        return verdict
    subject = "" if details.get("bare") else f"total {_said(details['total'])}"
    sign, target = details["sign"], _said(details["target"])
    if sign == "against":
        return f"{subject} against {target}: {verdict}"
    if details.get("of_check"):
        return f"{subject}, needing {_AIMS[sign].format(target)}: {verdict}"
    if_false, if_true = _FINDINGS[sign]
    return f"{subject or ', which'} is {if_true if details['success'] else if_false} {target}"


def _change(name: str, before: float | str, now: float | str) -> str:
    if name == "alive":
        return "DIES"
    if isinstance(now, bool):
        return f"{'now' if now else 'no longer'} {name}"
    return f"{name} {_said(before)} to {_said(now)}"


def _stock(event: str, details: Details) -> str:
    quantity = counted(details["amount"], details["stock"])
    sort = "" if details.get("kind_of", "plain") == "plain" else f" ({_said(details['kind_of'])})"
    match event:
        case "gain" if "lb" in details:
            return f"gets {amount(details['lb'])} lb, {quantity}{sort}"
        case "gain":
            return f"gets {quantity}{sort}"
        case "convert":
            return f"makes {quantity}{sort}"
        case "store":
            return f"leaves {quantity} at {details['cache'].replace('_', ' ')}"
        case "take":
            return f"takes {quantity} from {details['cache'].replace('_', ' ')}"
        case "waste" | "use" | "pay" | "sell":
            return f"{VERBS[event]} {quantity} ({_said(details['why'])})"
    short = f" of the {amount(details['need'])} needed" if details["share"] < 1 - 1e-9 else ""
    return f"{quantity}{short}"


def day_lines(day: LoggedDay, unit: str, delays: Sequence[str]) -> Iterator[tuple[int, str]]:
    """One day's lines, each with its depth. `delays` go on from an earlier day."""
    steps, figures = _by_step(day.events), day.figures
    if not any(step == "march" for step, _ in steps):  # older folders have no row for a plain one
        before = [step for step, _ in steps if step not in _STEPS]
        steps.insert(len(before), ("march", []))
    for step, rows in steps:
        causes = [row.text for row in rows if row.event == "speed"]
        is_eventful = any(row.text for row in rows if row.event != "speed")
        if step == "march" and not (figures["marched"] or delays or is_eventful):
            yield 1, f"No march: {'; '.join(causes)}." if causes else "No march."
            continue
        if step == "march":
            marched = f"{counted(figures['marched'], unit)}, making {amount(figures['distance'])}"
            yield from _march_lines("; ".join([marched, *delays]), rows)
            continue
        lines = list(_member_lines(rows))
        title = step[0].upper() + step[1:].replace("_", " ")
        if len(lines) <= 1:
            yield 1, f"{title}: {lines[0]}." if lines else f"{title}."
        else:
            yield 1, f"{title}:"
            yield from ((2, f"{line}.") for line in lines)


def _march_lines(marched: str, events: Sequence[DiaryEvent]) -> Iterator[tuple[int, str]]:
    """The march, and under it a line for each event that came up on the way."""
    ticks = [at for at, event in enumerate(events) if event.event == "tick"]
    for start, end in pairwise([-1, *ticks, len(events)]):
        told = list(_member_lines(events[start + 1 : end]))
        if start < 0:
            yield 1, f"March: {'; '.join([marched, *told])}."
        else:
            title = events[start].text.capitalize()
            yield 2, f"{title}: {'; '.join(told)}." if told else f"{title}."


def _by_step(events: Sequence[DiaryEvent]) -> list[tuple[str, list[DiaryEvent]]]:
    steps: list[tuple[str, list[DiaryEvent]]] = []
    for event in events:
        if not steps or event.step != steps[-1][0] or event.event == "order":
            steps.append((event.step, []))
        steps[-1][1].append(event)
    return steps


def _joined(events: Iterable[DiaryEvent]) -> str:
    """Events in a row. One that starts with a space or comma goes on from the roll before it."""
    return "".join(e.text if e.text[0] in " ," else f"; {e.text}" for e in events).lstrip("; ,")


def _member_lines(events: Sequence[DiaryEvent]) -> Iterator[str]:
    """A line for each member's part in each attempt. Members who fare alike share a line."""
    told = [event for event in events if event.text]
    for _, attempt in groupby(told, lambda event: event.attempt):
        parts = [(who, _joined(own)) for who, own in groupby(attempt, lambda e: e.member)]
        for text, alike in groupby(parts, lambda part: part[1]):
            names = listing([who for who, _ in alike])
            yield f"{names}: {text}" if names else text
