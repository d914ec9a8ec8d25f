"""How results and scenarios show themselves in Jupyter."""

from collections.abc import Iterator

from hardtack.day.program import legs_of
from hardtack.display import html
from hardtack.display.page import (
    Presented,
    Table,
    blocks,
    charts_of,
    remedy,
    setting,
    subtitle,
)
from hardtack.files import paths
from hardtack.files.facts import Model
from hardtack.files.scenario import Scenario
from hardtack.files.scenario_schema import Party
from hardtack.files.toml import TomlValue
from hardtack.results.phrases import amount, listing

_MOST_ROWS = 40


def result_html(result: Presented) -> str:
    about = result.about
    names = [chart.name for chart in charts_of(result)]
    hint = f"Charts for .plot(name): {', '.join(names)}." if names else ""
    return html.render(
        "notebook.html",
        title=about.name,
        subtitle=subtitle(result),
        lines=result.answer,
        warnings=about.notes,
        blocks=blocks(result, _MOST_ROWS),
        footnotes=[*about.caveats, remedy(about), *about.credits, hint],
    )


def scenario_html(scenario: Scenario) -> str:
    trip = scenario.trip
    when = f"in {scenario.seasons_met[0]}"
    if scenario.start is not None:
        when = f"from {scenario.calendar.text(scenario.start)}"
    values = [[path, _said(value)] for path, value in paths.flattened(trip.values) if path]
    tables = [table for party in trip.party for table in _party_tables(scenario, party)]
    tables.append(Table("Values set here", ["name", "value"], values))
    return html.render(
        "notebook.html",
        title=scenario.name,
        subtitle=f"under {scenario.base.name}, {when}, for at most {trip.max_days} days",
        lines=[_party_line(scenario, party) for party in trip.party],
        warnings=scenario.review.notes,
        blocks=[table.cut(_MOST_ROWS, "") for table in tables if table.rows],
        footnotes=[f"Python code takes part: {listing(scenario.code)}."] if scenario.code else [],
    )


def _party_line(scenario: Scenario, party: Party) -> str:
    unit, distance = scenario.trip.unit, sum(leg.length for leg in legs_of(scenario, party))
    carried = [f"{_said(party.rations)} rations"] if party.rations or not party.food_lb else []
    carried += [f"{amount(pounds)} lb of {kind}" for kind, pounds in party.food_lb.items()]
    rest = _details(
        party, "name", "pace", "rations", "food_lb", "route", "members", "orders", "journey"
    )
    return (
        f"{party.name}, a party of {len(party.people)}, has {amount(distance)} {unit} to go at a "
        f"pace of {amount(party.pace)} a day, with {listing(carried)}."
    ) + (f" Also: {rest}." if rest else "")


def _party_tables(scenario: Scenario, party: Party) -> Iterator[Table]:
    trip = scenario.trip
    whose = f"{party.name}: " if len(trip.party) > 1 else ""
    legs = [
        [leg.terrain, amount(leg.length), _details(leg, "terrain", "distance")]
        for leg in legs_of(scenario, party)
    ]
    yield Table(f"{whose}Route", ["terrain", trip.unit, "details"], legs)
    stops = [[stop.to, _details(stop, "to")] for stop in party.journey or ()]
    yield Table(f"{whose}Stops", ["to", "details"], stops)
    members = [[member.name, _details(member, "name")] for member in party.members]
    yield Table(f"{whose}Members", ["name", "details"], members)
    orders = [[order.do, _details(order, "do")] for order in party.orders]
    yield Table(f"{whose}Daily orders", ["do", "details"], orders)


def _details(model: Model, *apart_from: str) -> str:
    """The keys that a scenario sets on a leg, stop, member, order or party."""
    given = {k: v for k, v in model if k in model.model_fields_set and k not in apart_from}
    return "; ".join(f"{path} = {_said(value)}" for path, value in paths.flattened(given))


def _said(value: TomlValue) -> str:
    return f"{getattr(value, '__name__', 'function')}()" if callable(value) else setting(value)
