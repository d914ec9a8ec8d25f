"""What the explorer's chart holds: whatever the result declares, now and at the start."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from hardtack.day.columns import LOAD, Quantity
from hardtack.display import style
from hardtack.display.bands import FADE_BELOW, FADED
from hardtack.questions.explore.variants import Snapshot
from hardtack.results.labels import stuff, words
from hardtack.results.phrases import amount, percent

_AVERAGED = ("days short", "days starving", "marker", "record")

MeansByLabel = dict[str, dict[str, float]]
"""By label, and then by party."""


@dataclass(frozen=True)
class Bar:
    """One party's figure for a metric."""

    party: str
    colour: str
    now: float
    start: float
    said: str
    was: str
    """Empty if it reads the same as now."""


@dataclass(frozen=True)
class Line:
    """One party's quantity by day."""

    colour: str
    at_start: bool
    opacity: float
    rows: np.ndarray
    """The day, and the 5th, 50th and 95th percentiles."""


@dataclass(frozen=True)
class Panels:
    parties: dict[str, str]
    """The colour of each."""
    shares: dict[str, list[Bar]]
    averages: dict[str, list[Bar]]
    bands: dict[str, list[Line]]
    """By title, with the stock that runs short most often first."""


def panels(start: Snapshot, now: Snapshot) -> Panels:
    colours = {party: style.colour(n) for n, party in enumerate(now.result.parties)}

    def bars(
        before: MeansByLabel, after: MeansByLabel, say: Callable[[float], str]
    ) -> dict[str, list[Bar]]:
        """The order goes by the start, so that nothing changes places while a slider moves."""
        found: dict[str, list[Bar]] = {}
        for label, (party, colour) in product(before | after, colours.items()):
            old, new = (each.get(label, {}).get(party, 0.0) for each in (before, after))
            was = say(old) if old == old and say(old) != say(new) else ""
            found.setdefault(label, []).append(Bar(party, colour, new, old, say(new), was))
        return found

    def shortness(quantity: Quantity) -> tuple[float, bool]:
        _, name = quantity
        own = (t for each in start.troubles.values() for t in each if t.about == name)
        return max((t.share for t in own), default=0), name not in ("fatigue", "distance")

    bands = {}
    for quantity in sorted(now.bands, key=shortness, reverse=True):
        lines = list(_lines(start, now, quantity, colours))
        if quantity[0] == "stock" or any(line.rows[1:].any() for line in lines):
            bands[_title(quantity, now.result.about.unit)] = lines
    shares, averages = zip(_figures(start), _figures(now), strict=True)
    return Panels(colours, bars(*shares, percent), bars(*averages, amount), bands)


def _figures(snapshot: Snapshot) -> tuple[MeansByLabel, MeansByLabel]:
    """The shares of runs, with arrival first and then what goes wrong, and the averages."""
    rows, about = snapshot.result.summary, snapshot.result.about
    means: MeansByLabel = {}
    for metric, party, mean in zip(rows["metric"], rows["party"], rows["estimate"], strict=True):
        means.setdefault(metric, {})[party] = mean
    met = [c for c in about.columns if any(means.get(c.name, {}).values())]
    shares = {"arrive": means["arrived"]}
    shares |= {about.glossary.verb(c): means[c.name] for c in met if c.measures == "first"}
    for party, troubles in snapshot.troubles.items():
        for each in troubles:
            shares.setdefault(each.verb, {})[party] = each.share
    shares |= {
        about.glossary.verb(c): means[c.name]
        for c in met
        if (c.measures, c.form) == ("record", "rate")
    }
    averaged = (c for c in met if c.measures in _AVERAGED or c.name in ("days_to_arrive", "deaths"))
    return shares, {
        snapshot.result.label(c.name): means[c.name] for c in averaged if c.form != "rate"
    }


def _lines(
    start: Snapshot, now: Snapshot, quantity: Quantity, colours: dict[str, str]
) -> Iterator[Line]:
    for party, rows in now.bands[quantity].items():
        old = start.bands.get(quantity, {}).get(party)
        if old is not None and not np.array_equal(old, rows):
            yield from _faded(colours[party], True, old)
        yield from _faded(colours[party], False, rows)


def _faded(colour: str, at_start: bool, rows: np.ndarray) -> Iterator[Line]:
    """The days that rest on nearly all runs, and more faintly those after them."""
    solid = int((rows[4] >= FADE_BELOW).sum())
    yield Line(colour, at_start, 1, rows[:4, :solid])
    if solid < rows.shape[1]:
        yield Line(colour, at_start, FADED, rows[:4, solid - 1 :])


def _title(quantity: Quantity, unit: str) -> str:
    sort, name = quantity
    if sort == "party":
        titles = {LOAD: "Load (lb)", "fatigue": "Worst fatigue"}
        return titles.get(name, f"Distance ({unit})")
    if sort == "stock" and stuff(name) != words(name):
        return f"{style.sentence(stuff(name))} left ({words(name)})"
    return style.sentence(words(name)) + (" left" if sort == "stock" else "")
