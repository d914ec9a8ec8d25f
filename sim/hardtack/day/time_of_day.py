"""When in the day a script runs, which decides where answers say that its effects struck."""

from typing import Literal

from hardtack.files.pack_schema import Rules

TimeOfDay = Literal["before the march", "on the march", "after the march"]


def time_of(rules: Rules, section: str, name: str) -> TimeOfDay:
    if section == "events" and (event := rules.events[name]).is_timed:
        return "after the march" if event.during == ["night"] else "on the march"
    if section == "activities" and rules.activities[name].timing == "overtime":
        return "on the march"
    if section in ("dawn", "events", "activities"):
        return "before the march"
    return "on the march" if section in ("route", "leave", "enter") else "after the march"
