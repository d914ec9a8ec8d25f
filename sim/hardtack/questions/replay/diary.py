"""One run's happenings, as a table of events and as the lines that a referee would write."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

import pandas as pd

from hardtack.engine.logs import Happening
from hardtack.results.phrases import amount, counted, listing, retimed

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


def event_table(happenings: Sequence[Happening], hour: str) -> pd.DataFrame:
    """A row for each roll, test, gain, loss and change, under the step of the day it belongs to."""
    blank = {name: "" for name, kind in _EVENT_TYPES.items() if kind == "str"}
    rows: list[dict[str, Any]] = []
    ordered = sorted((each for each in happenings if each.party), key=lambda each: each.party)
    for (party, day), today in groupby(ordered, lambda each: (each.party, each.day)):
        step, attempt, weighed = "dawn", 0, 0
        for each in _without_repeated_speeds(today):
            details: dict[str, Any] = each.details
            if each.kind in ("order", *_STEPS):
                step, attempt = details.get("order", each.kind), 0
            elif each.kind in ("script", "event"):
                step, attempt = details["name"], 0
            elif each.kind == "attempt":
                attempt = int(details["number"])
            if each.kind == "change" and details["name"] in _HOURS:
                details = details | {"name": retimed(_said(details["name"]), hour)}
            if details.get("bare") and not (rows and rows[-1]["event"] == "roll"):
                details = details | {"bare": False}  # something else was told after the roll
            if day and (row := _described(each.kind, details)):
                if each.kind == "gain" and weighed:
                    row["text"] = row["text"].replace("gets", f"gets {amount(weighed)} lb,", 1)
                place = {"party": party, "day": day, "step": step, "attempt": attempt}
                rows.append(blank | place | {"member": each.member, "event": each.kind} | row)
            weighed = details["lb"] if each.kind == "weight" else 0
    return pd.DataFrame(rows, columns=list(_EVENT_TYPES)).astype(_EVENT_TYPES)


def _without_repeated_speeds(today: Iterable[Happening]) -> Iterator[Happening]:
    """Speed is worked out for each stretch of ground, but a factor is told only as it changes."""
    latest: dict[object, object] = {}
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
        details: dict[str, Any] = each.details
        if each.kind == "chance" and 0 < details["chance"] < 1:
            thrown[each.party, each.day].append(1)
        elif each.kind in ("roll", "pool") and (told := _described(each.kind, details)):
            count = re.match(r"\d+", told["dice"])
            thrown[each.party, each.day].append(int(count[0]) if count else 1)
    rows = []
    for party, day in zip(days["party"], days["day"], strict=True):
        own = [*filter(None, thrown[party, day] + thrown["", day + start_days.get(party, 1) - 1])]
        rows.append((party, day, len(own), sum(own)))
    return pd.DataFrame(rows, columns=["party", "day", "rolls", "dice"])


def _said(value: Any) -> str:
    return amount(value) if isinstance(value, float) else str(value).replace("_", " ").lower()


def _described(kind: str, details: dict[str, Any]) -> dict[str, Any] | None:
    """The columns that tell a happening, or None if it is not worth telling."""
    name = _said(details.get("name", ""))
    match kind:
        case "order" | "event" | "march":
            return {"text": ""}
        case "roll":
            shows = details["shows"]
            unit = (" success" if shows == 1 else " successes") * details["counts"]
            text = f"{details['dice']} rolls {shows:g}{unit}"
            return {"dice": details["dice"], "roll": shows, "text": text}
        case "pool":
            sides = int(details["sides"])
            faces = [n for n in range(sides, 0, -1) for _ in range(int(details[f"face {n}"]))]
            dice = f"{len(faces)}d{sides}"
            text = f"{dice} {details['verb']} {', '.join(map(str, faces)) or 'nothing'}"
            return {"event": "roll", "dice": dice, "roll": float(sum(faces)), "text": text}
        case "test":
            return _test(**details)
        case "result" if isinstance(details["value"], str):
            return {"text": f"{name} is {_said(details['value'])}"}
        case "change" if details["value"] != details["before"]:
            return {"text": _change(name, details["before"], details["value"])}
        case "death":
            return {"text": f" from {name}"}
        case "gear":
            verb = "gains" if details["gained"] else "loses"
            return {"text": f"{verb} the {_said(details['item'])}"}
        case "roster" if details.get("replaced"):
            return {"text": REPLACED}
        case "roster":
            return {"text": f"{'joins' if details['joined'] else 'leaves'} the party"}
        case "table":
            return {"text": f" on {name}"}
        case "speed":
            effect = STOPPED if details["stops"] else f"slowed {100 - 100 * details['factor']:.3g}%"
            return {"amount": details["factor"], "text": f"{effect} by {name}"}
        case "tick":
            return {"text": name}
        case "journey" | "remark":
            return {"text": details["text"]}
        case "leg":
            return {"text": f"reaches the end of {details['name']}"}
        case "gain" | "waste" | "convert" | "store" | "take" | "meal" if (
            max(details["amount"], details.get("need", 0)) > 1e-6
        ):
            text = _stock(kind, **details)
            event = _SPENDING.get(details.get("entry", ""), kind)
            return {
                "event": event,
                "stock": details["stock"],
                "amount": details["amount"],
                "text": text,
            }
    return None


def _test(
    success: bool,
    total: float | str | None = None,
    sign: str = "",
    target: float | str | None = None,
    margin: float = 0,
    *,
    of_check: bool = False,
    bare: bool = False,
) -> dict[str, object]:
    """Only a check says what success is: any other comparison may be looking for bad luck.

    A `bare` total is the roll that has just been told, so the text goes on from that.
    """
    verdict = "success" if success else "failure"
    if margin:
        verdict += f" by {amount(abs(margin))}"
    subject = "" if bare else f"total {_said(total)}"
    if total is None:
        text = verdict
    elif sign == "against":
        text = f"{subject} against {_said(target)}: {verdict}"
    elif of_check:
        text = f"{subject}, needing {_AIMS[sign].format(_said(target))}: {verdict}"
    else:
        text = f"{subject or ', which'} is {_FINDINGS[sign][success]} {_said(target)}"
    numbers = {k: v for k, v in (("roll", total), ("target", target)) if isinstance(v, float)}
    return numbers | {"success": success, "text": text}


def _change(name: str, before: Any, now: Any) -> str:
    if name == "alive":
        return "DIES"
    if isinstance(now, bool):
        return f"{'now' if now else 'no longer'} {name}"
    return f"{name} {_said(before)} to {_said(now)}"


def _stock(kind: str, stock: str, **details: Any) -> str:
    quantity = counted(details["amount"], stock)
    sort = "" if details.get("kind_of", "plain") == "plain" else f" ({_said(details['kind_of'])})"
    match kind:
        case "gain":
            return f"gets {quantity}{sort}"
        case "convert":
            return f"makes {quantity}{sort}"
        case "store":
            return f"leaves {quantity} at {details['cache'].replace('_', ' ')}"
        case "take":
            return f"takes {quantity} from {details['cache'].replace('_', ' ')}"
        case "waste":
            verb = VERBS[_SPENDING.get(details.get("entry", ""), kind)]
            return f"{verb} {quantity} ({_said(details['why'])})"
    short = f" of the {amount(details['need'])} needed" if details["share"] < 1 - 1e-9 else ""
    return f"{quantity}{short}"


def day_lines(
    events: Sequence[Any], day: Any, unit: str, delays: Sequence[str]
) -> Iterator[tuple[int, str]]:
    """One day's lines, each with its depth, from its events, its row of the day log, and
    any `delays` that go on from an earlier day."""
    steps = _by_step(events)
    if not any(step == "march" for step, _ in steps):  # older folders have no row for a plain one
        steps.insert(sum(step not in _STEPS for step, _ in steps), ("march", []))
    for step, rows in steps:
        causes = [row.text for row in rows if row.event == "speed"]
        is_eventful = any(row.text for row in rows if row.event != "speed")
        if step == "march" and not (day["marched"] or delays or is_eventful):
            yield 1, f"No march: {'; '.join(causes)}." if causes else "No march."
            continue
        if step == "march":
            marched = f"{counted(day['marched'], unit)}, making {amount(day['distance'])}"
            yield from _march_lines("; ".join([marched, *delays]), rows)
            continue
        lines = list(_member_lines(rows))
        title = step[0].upper() + step[1:].replace("_", " ")
        if len(lines) <= 1:
            yield 1, f"{title}: {lines[0]}." if lines else f"{title}."
        else:
            yield 1, f"{title}:"
            yield from ((2, f"{line}.") for line in lines)


def _march_lines(marched: str, events: Sequence[Any]) -> Iterator[tuple[int, str]]:
    """The march, and under it a line for each event that came up on the way."""
    ticks = [at for at, event in enumerate(events) if event.event == "tick"]
    for start, end in pairwise([-1, *ticks, len(events)]):
        told = list(_member_lines(events[start + 1 : end]))
        if start < 0:
            yield 1, f"March: {'; '.join([marched, *told])}."
        else:
            title = events[start].text.capitalize()
            yield 2, f"{title}: {'; '.join(told)}." if told else f"{title}."


def _by_step(events: Sequence[Any]) -> list[tuple[str, list[Any]]]:
    steps: list[tuple[str, list[Any]]] = []
    for event in events:
        if not steps or event.step != steps[-1][0] or event.event == "order":
            steps.append((event.step, []))
        steps[-1][1].append(event)
    return steps


def _joined(events: Iterable[Any]) -> str:
    """Events in a row. One that starts with a space or comma goes on from the roll before it."""
    return "".join(e.text if e.text[0] in " ," else f"; {e.text}" for e in events).lstrip("; ,")


def _member_lines(events: Sequence[Any]) -> Iterator[str]:
    """A line for each member's part in each attempt. Members who fare alike share a line."""
    told = [event for event in events if event.text]
    for _, attempt in groupby(told, lambda event: event.attempt):
        parts = [(who, _joined(own)) for who, own in groupby(attempt, lambda e: e.member)]
        for text, alike in groupby(parts, lambda part: part[1]):
            names = listing([who for who, _ in alike])
            yield f"{names}: {text}" if names else text
