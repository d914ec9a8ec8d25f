"""The tables of `run`."""

from dataclasses import replace

import pandas as pd

from hardtack.display import style
from hardtack.display.page import MOST_PARTIES, Table
from hardtack.questions.run import season
from hardtack.questions.run.party import PartyResult
from hardtack.questions.run.places import RATIONS
from hardtack.questions.run.result import RunData
from hardtack.questions.run.story import Story
from hardtack.results.fates import built_in, wins
from hardtack.results.labels import is_share, metrics_of
from hardtack.results.metrics import FIRST
from hardtack.results.phrases import amount, figure, fixed, percent, retimed, with_interval
from hardtack.results.troubles import markers_left

_ON_SCREEN = 2


def tables(result: RunData) -> list[Table]:
    """The two that say most are for the screen, and the rest for the report."""
    parties = [PartyResult(result, name) for name in result.parties]
    found = [_parties(parties)] if len(parties) > 1 else [_outcomes(parties[0])]
    by_expedition, *in_full = season.tables(
        result.expeditions, len(parties) > 1, result.about.columns
    )
    found += [_expectations(result), by_expedition, _places(result)]
    rest = []
    if len(parties) > 1:
        rest = [*map(_outcomes, parties[:MOST_PARTIES]), *map(_food, parties)]
    else:
        found.append(_food(parties[0]))
    found = [table for table in found if table.rows]
    rest = [*found[_ON_SCREEN:], *rest, *in_full, *map(_everything, parties)]
    return [*found[:_ON_SCREEN], *(replace(table, detail=True) for table in rest)]


def _interval(metric: str, low: float, high: float, varies: bool) -> str:
    ends = figure(metric, low), figure(metric, high)
    return " to ".join(ends) if varies and ends[0] != ends[1] else ""


def _outcomes(party: PartyResult) -> Table:
    """The share of runs in which each thing happens, and then some means."""
    result, rates = party.result, party.rates
    story = result.story(party.name)
    if wins(result.runs):
        first = party.metrics.loc[[built_in(party.mean, FIRST)], rates.columns].set_axis(
            ["arrive first"]
        )
        rates = pd.concat([first, rates])
    remarks = _remarks(story)
    rows = [
        [
            name,
            percent(share),
            _interval("arrived", low, high, 0 < share < 1),
            remarks.get(name, ""),
        ]
        for name, share, low, high in rates.itertuples()
    ]
    amounts = party.metrics.loc[_amounts(party)]
    for metric, own in amounts.iterrows():
        interval = _interval(
            result.about.marked(metric), own["low"], own["high"], party.varies(metric)
        )
        spread = f"usually {amount(own['p5'])} to {amount(own['p95'])}"
        spread = spread if own["p5"] < own["p95"] else ""
        rows.append([result.label(metric), amount(own["estimate"]), interval, spread])
    columns = ["", "", "95% interval", "when and where it begins" if story.onsets else ""]
    title = f"{party.whose}Shares and means, over {result.run_count:,} runs"
    spreads = party.metrics.loc[[*amounts.index, "days_to_arrive"]]
    varies = (spreads["p5"] < spreads["p95"]).any()
    if not any(row[2] for row in rows):
        for row in (columns, *rows):
            del row[2]
    return Table(title, columns, rows, note="“Usually” is nine runs in ten." if varies else "")


def _remarks(story: Story) -> dict[str, str]:
    """When and where each thing first happens, by the name of its row."""
    remarks = {}
    for trouble in story.troubles:
        if onset := story.onsets.get(trouble.column.name):
            name = "all perish" if trouble.column.name == "perished" else trouble.verb
            remarks[name] = ", ".join(filter(None, [story.date(onset.day), onset.where]))
    early, late = story.metrics.loc["days_to_arrive", ["p5", "p95"]]
    if early < late:
        remarks["arrive"] = f"usually {story.date(early)} to {story.date(late)}"
    return remarks


def _amounts(party: PartyResult) -> list[str]:
    """The metrics, other than rates, that are worth a line."""
    metrics = ["days", "distance"] if party.mean["arrived"] < 1 else ["days"]
    metrics += [name for name in ("wasted", "peak_fatigue") if party.metrics["p95"][name]]
    if party.metrics["p95"]["deaths"] > 1:
        metrics.append("deaths")
    for column in party.declared:
        is_left = column.measures == "left" and party.mean[column.name]
        is_own = column.measures in ("marker", "record") and column.form != "rate"
        is_season = column.measures in ("expeditions", "retreats", "takings")
        if is_left or is_own or is_season or column in markers_left(party.declared):
            metrics.append(column.name)
    return metrics


def _parties(parties: list[PartyResult]) -> Table:
    """A row for each party, with the rates that are above 0 for any, and the designer's records."""
    result = parties[0].result
    shares = {party.name: party.rates["estimate"] for party in parties}
    rates = pd.DataFrame(shares).reindex(dict.fromkeys(n for s in shares.values() for n in s.index))
    rates = rates[(rates.sum(axis=1) > 0) | (rates.index == "arrive")].fillna(0)
    metrics = [built_in(result.runs, FIRST)] if wins(result.runs) else []
    metrics += ["days", "rations_left"]
    metrics += [c.name for c in parties[0].columns("record") if c.form != "rate"]
    metrics = result.about.all_marked(metrics)
    rows = [
        [
            party.name,
            *map(percent, rates[party.name]),
            *(figure(metric, party.mean[metric]) for metric in metrics),
        ]
        for party in parties
    ]
    columns = ["", *rates.index, *map(result.heading, metrics)]
    return Table(f"Shares and means, over {result.run_count:,} runs", columns, rows)


def _places(result: RunData) -> Table:
    """Each party's stops and the other places that it comes to, without empty columns."""
    stops = {party: metrics_of(result.columns_of(party), "reached") for party in result.parties}
    visits = result.places[["party", "place", "reached"]].itertuples(index=False)
    places = result.places.loc[[n > 0 or place in stops[party] for party, place, n in visits]]
    cells = {"party": list(places["party"])} if len(result.parties) > 1 else {}
    cells["place"] = list(places["place"])
    keys = len(cells)
    cells["reached"] = [percent(share) for share in places["reached"]]
    cells["first there"] = [result.about.date(day) if day == day else "" for day in places["day"]]
    for name in RATIONS:
        if name in places and places[name].notna().any():
            cells[name] = [fixed(n, 1) if n == n else "" for n in places[name]]
    title = "Places, and the mean rations there" if cells.keys() & set(RATIONS) else "Places"
    return Table(title, list(cells), list(zip(*cells.values(), strict=True)), keys=keys)


def _expectations(result: RunData) -> Table:
    """Those that do not hold come first."""
    rows = []
    for each in sorted(result.expectations, key=lambda each: each["verdict"] == "holds"):
        metric = result.about.marked(each["metric"])
        found = with_interval(metric, each["estimate"], each["low"], each["high"])
        whose = f" for {each['party']}" if len(result.parties) > 1 else ""
        verdict = ": ".join(filter(None, [each["verdict"], each.get("cut_short")]))
        rows.append([each["condition"] + whose, found, verdict])
    return Table("Expectations", ["expected", "found (95% interval)", "verdict"], rows)


def _food(party: PartyResult) -> Table:
    sources: list[tuple[str, list[float | None]]] = [
        (name, [rations, None, None]) for name, rations in party.provided.items()
    ]
    parts = [party.figures(measures) for measures in ("food", "hours", "cost")]
    for name in parts[0] | parts[2]:
        figures = [party.mean[part[name]] if name in part else None for part in parts]
        if any(figures):
            sources.append((name, figures))
    total = sum(party.provided.values()) + party.of_food("gained")
    lines = []
    for name, means in sources:
        food, hours, cost = ("" if each is None else fixed(each, 1) for each in means)
        share = "" if means[0] is None or total <= 0 else f"{fixed(100 * means[0] / total)}%"
        lines.append([style.words(name), food, share, hours, cost])
    lines = lines if len(lines) > 1 else []  # all of it was carried
    about = party.result.about
    columns = ["source", about.food, "share", retimed("hours", about.hour), f"{about.unit} lost"]
    return Table(f"{party.whose}Where the food came from, in a mean run", columns, lines)


def _everything(party: PartyResult) -> Table:
    rows = []
    for row in party.metrics.itertuples():
        metric = party.result.about.marked(row.Index)
        ends = (row.low, row.high) if is_share(metric) or party.varies(metric) else (0, 0)
        spread = ["" if is_share(metric) else amount(each) for each in (row.p5, row.p50, row.p95)]
        rows.append([metric, with_interval(metric, row.estimate, *ends), *spread])
    columns = ["metric", "mean (95% interval)", "5th", "median", "95th"]
    return Table(f"{party.whose}Every metric", columns, rows)
