"""A diary in brief: a few words for each day, and how much each day matters."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from hardtack.day.travel import WAITS
from hardtack.questions.replay.diary import REPLACED, STOPPED, VERBS, DiaryEvent
from hardtack.results.labels import words
from hardtack.results.phrases import counted, rounded


class Weight(IntEnum):
    """How readily something is left out of a short account."""

    TURNING_POINT = 0
    NEW = 1
    """The first time that something of its sort happens."""
    AGAIN = 2
    QUIET = 3


class Note(NamedTuple):
    text: str
    sort: str
    """The same for all notes that tell of the same thing. Empty for a turning point."""


def notes(events: Sequence[DiaryEvent]) -> Iterator[Note]:
    """What is worth telling of one day's events, without the rolls.

    It works from a saved table too, in which some details are only in an event's text.
    """
    sums: dict[tuple[str, str, str], float] = defaultdict(float)
    for each in events:
        if each.event in VERBS:
            sums[each.event, each.step, each.stock] += each.amount
    named = {"march", "journey", *(words(e.step) for e in events if e.event == "event")}
    for each in events:
        if total := sums.pop((each.event, each.step, each.stock), 0):
            verb, cause = VERBS[each.event], words(each.step)
            if each.event != "gain":
                cause = each.text.rpartition("(")[2].removesuffix(")")
            source = "" if cause in named else f" ({cause})"
            size = counted(rounded(total, 1) or total, words(each.stock))
            yield Note(f"{verb} {size}{source}", f"{each.event} {each.step}")
        elif each.event in ("event", "tick"):
            name = each.text or words(each.step)
            yield Note(name, name)
        elif each.event == "death":
            yield Note(f"{each.member} dies{each.text}", "")
        elif each.event == "roster":
            does = f"is {REPLACED}" if each.text == REPLACED else each.text
            yield Note(f"{each.member} {does}", "")
        elif (each.event, each.text) == ("journey", WAITS):
            yield Note(WAITS, WAITS)
        elif each.event in ("journey", "leg", "store", "take"):
            if not re.search(r"(?<!leg)(?<!expedition) [\d.,-]+$", each.text):  # a hex with no name
                yield Note(each.text, "")
        elif each.event == "speed" and each.text.startswith(STOPPED):
            yield Note(each.text, each.text)
        elif each.event == "meal" and each.text.endswith("needed"):
            meal = rounded(each.amount, 1)
            has = f"only {counted(meal, words(each.stock))}" if meal else f"no {words(each.stock)}"
            yield Note(f"{has} to share", f"short {each.stock}")
        elif each.event == "change" and each.text.startswith("now ") and not each.member:
            yield Note(each.text, each.text)


def weigh(today: Sequence[Note], seen: set[str]) -> Weight:
    """How much a day matters, given the sorts of note `seen` so far, to which it adds."""
    sorts = {note.sort for note in today}
    new = sorts - seen
    seen |= sorts
    if "" in sorts:
        return Weight.TURNING_POINT
    if new:
        return Weight.NEW
    return Weight.AGAIN if sorts else Weight.QUIET
