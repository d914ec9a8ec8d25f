"""`calibrate`: every entry of a table, so that the rules feel as the designer wants."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from hardtack.errors import Place, suggest
from hardtack.files import export, grid, paths
from hardtack.files.pack import merged
from hardtack.files.scenario import Scenario
from hardtack.files.validation import unknown_key
from hardtack.language.words import word
from hardtack.questions.calibrate.measure import ODDS, Aim, Gauge, Got, moved, sources
from hardtack.questions.calibrate.result import entry_name
from hardtack.questions.calibrate.search import Search, Wanted, meets, near
from hardtack.questions.calibrate.table import Entry, Layout
from hardtack.questions.calibrate.view import CalibrateResult
from hardtack.questions.shared.about import assumptions, describe
from hardtack.questions.shared.load import Given, Vocabulary, load, program_of
from hardtack.questions.shared.simulator import How
from hardtack.questions.shared.span import span_of
from hardtack.questions.shared.survey import FIGURES
from hardtack.questions.shared.trials import Effort, as_list, days_needed
from hardtack.results import endings, tables
from hardtack.results.metrics import is_rate
from hardtack.results.phrases import figure, listing

_KEYS = ("vary", "by", "want")
_RUNS = 2_000


def calibrate(
    scenario: Given,
    vary: Mapping[str, Any] | None = None,
    by: str | Sequence[str] | None = None,
    want: Mapping[str, Any] | None = None,
    runs: int | None = None,
    seed: int = 0,
    **how: Unpack[How],
) -> CalibrateResult:
    """Fills in a table by terrain, season or both, to give the figures in `want`.

    `vary` names the table and its values: {"values.hunt_target": "2:20"}. `want` gives a metric or
    a column of `odds` one figure or a table of them: {"pace_share": {"woods": 0.6}}. Whatever is
    left out comes from the scenario's `[calibrate]`.
    """
    trip = load(scenario)
    asked = _asked(trip, vary=vary, by=by, want=want)
    span = span_of(trip, asked["vary"])
    layout = Layout(trip, span.key, as_list(asked["by"]))
    effort, key = Effort.of(runs, seed, how, usual=_RUNS), layout.key
    variants = [trip.variant(layout.replacing({(): value})) for value in span.values]
    wanted = _wants(asked["want"], layout, trip, variants)
    search = Search(layout, span.values, variants, wanted, Gauge(trip, [*wanted], effort))
    longer = {"max_days": days} if (days := days_needed(trip, search.gauge.timed_out)) else {}
    if longer:
        variants = [variant.variant(longer) for variant in variants]
        search = Search(layout, span.values, variants, wanted, Gauge(trip, [*wanted], effort))
    chosen, fresh = search.settle(lambda own: trip.variant(layout.replacing(own) | longer))

    filled = layout.filled({entry: span.values[n] for entry, n in chosen.items()})
    rows = list(_rows(trip, search, chosen, fresh))
    table = pd.DataFrame(rows)
    table = table.assign(**{k: _column([row[k] for row in rows]) for k in ("value", "was")})
    asked["vary"] = {span.key: span.text or span.values}
    files = export.standalone(trip, calibrate=asked)
    command, gauge, written = effort.command("calibrate"), search.gauge, program_of(trip)
    about = describe(trip, [written], effort.seed, command, files, [*gauge.failures], read=())
    rested_on = assumptions(trip, [written, *gauge.programs], gauge.relied_on)
    about.assumptions = [row for row in rested_on if not f"{row['path']}.".startswith(f"{key}.")]
    return CalibrateResult(
        about=about,
        table=table,
        whole=pd.DataFrame(layout.cells(filled)),
        key=key,
        under=trip.base.name * any(paths.begins(p, key) for p in trip.paths_under(trip.base)),
        by=layout.by,
        value=filled,
        fresh_seed=effort.fresh.seed,
        caution=f"{endings.more_days(days)} {_caution(rows, [*fresh.values()])}".strip(),
    )


def _rows(
    trip: Scenario, search: Search, chosen: dict[Entry, int], fresh: dict[tuple[Aim, Entry], Got]
) -> Iterator[dict[str, Any]]:
    for (aim, entry), got in fresh.items():
        want, at = search.wanted[aim][entry], chosen.get(entry)
        counted = [n for n in search.all if not search.barred(entry, n)]
        reach = [search.got[aim, entry, n].figure for n in counted if n != at] + [got.figure]
        least, most = np.fmin.reduce(reach), np.fmax.reduce(reach)
        if got.barred or not counted:
            why = f"too many runs are cut short at {'that' if counted else 'every'} value"
        elif at is None:
            why = "the rules cannot be played there"
        elif len({search.rough[aim, entry, n].figure for n in search.all}) == 1 < len(search.all):
            why = "no value tried makes any difference"
        elif any(near(search.got[aim, entry, n], want) for n in search.all if n not in counted):
            why = "the values that give it cut too many runs short"
        elif not least <= want <= most:
            span = dict.fromkeys(figure(aim.metric, end) for end in (least, most))
            why = f"the values tried give {' to '.join(span)}"
        elif len(search.aims[entry]) > 1:
            why = "no value suits all better"
        else:
            why = "no value comes nearer"
        yield dict(entry) | {
            "party": trip.trip.party[aim.party].name,
            "value": search.layout.unchanged(entry) if at is None else search.values[at],
            "was": search.layout.now(entry),
            "metric": f"{aim.activity}.{aim.metric}".lstrip("."),
            "wanted": want,
            "got": got.figure,
            "got_low": got.low,
            "got_high": got.high,
            "met": meets(got, want),
            "why": "" if meets(got, want) else why,
            "exact": got.exact,
            "cut_short": sum(got.means.get(cut, 0.0) for cut in endings.cuts(got.endless)),
            "least": least,
            "most": most,
        }


def _column(values: list[Any]) -> list[Any]:
    """Settings, with a blank for an entry that holds several."""
    known = iter(tables.key_column([value for value in values if value is not None]))
    return [None if value is None else next(known) for value in values]


def _caution(rows: list[dict[str, Any]], found: list[Got]) -> str:
    """What to say first, if runs are cut short. It tells of the entry where most are."""
    row, got = max(zip(rows, found, strict=True), key=lambda pair: pair[0]["cut_short"])
    several = len({each["party"] for each in rows}) > 1
    said = [f"{endings.NO_END}."] * any(each.endless for each in found)
    where = f"In {entry_name(row, several)} at {row['value']}"
    means = {**got.means} | ({"timed_out": 0.0} if got.endless else {})
    if caution := endings.caution(where, means, [row["metric"]], unending=False):
        more = sum(each["cut_short"] >= endings.NOTABLE for each in rows) - 1
        said += [caution, *[f"The table's cut_short gives the share for {more} more."] * (more > 0)]
    return " ".join(said)


def _asked(trip: Scenario, **given: Any) -> dict[str, Any]:
    section = {word(key): value for key, value in trip.trip.calibrate.items()}
    for key in [key for key in section if key not in _KEYS]:
        raise unknown_key(trip.place_of(f"calibrate.{key}"), section[key], _KEYS)
    asked = {"by": ["terrain"], **section, **{k: v for k, v in given.items() if v}}
    examples = {"vary": '{ "values.hunt_target" = "2:20" }', "want": "{ pace_share = 0.6 }"}
    for key, example in examples.items():
        if not (asked.get(key) and isinstance(asked[key], Mapping)):
            raise trip.place_of(f"calibrate.{key}").error(
                f"needs a table, as in {key} = {example} under [calibrate], or --{key}."
            )
    return asked | {"want": grid.plain(asked["want"], trip.place_of("want"))}


def _wants(
    want: Mapping[str, Any], layout: Layout, trip: Scenario, variants: list[Scenario]
) -> Wanted:
    """Reads keys such as `pace_share`, `Scouts.starved`, `hunt.mean` and `pace_share.woods`."""
    vocabulary = Vocabulary([program_of(trip)])
    parties = {word(name): n for n, name in enumerate(vocabulary.parties)}
    known, merged = [*ODDS, *vocabulary.metrics], Wanted()

    def read(key: str, given: Any, place: Place, party: int | None, activity: str) -> None:
        dotted = (p for p in vocabulary.parties if "." in p and paths.begins(key, p))
        steps = len(paths.split(next(dotted, "any")))
        first, rest = (".".join(part) for part in (key.split(".")[:steps], key.split(".")[steps:]))
        if first.strip().endswith(("<", ">")):
            raise (place / first).error(
                "is a limit. Give the figure to aim at, as in starved=0.05."
            )
        name, given = word(first), {rest: given} if rest else given
        if name in known:
            figures = layout.wanted(_nested(given), place / first)
            if activity and name not in FIGURES:
                raise (place / first).error(f"is the whole party's. Leave out `{activity}.`.")
            is_share = is_rate(name) or name in ("pace_share", "p_nothing")
            if is_share and not all(0 <= figure <= 1 for figure in figures.values()):
                raise (place / first).error('is a share from 0 to 1. Write 5% as 0.05 or "5%".')
            for n in parties.values() if party is None else [party]:
                do = _activity(variants, n, activity, place / first) if name in FIGURES else ""
                merged.setdefault(Aim(name, n, do), {}).update(figures)
        elif isinstance(given, Mapping) and (name in parties or name in trip.rules.activities):
            whose = (parties[name], activity) if name in parties else (party, name)
            for inner, entry in given.items():
                read(inner, entry, place / first, *whose)
        else:
            raise (place / first).error(f"is no metric or column of odds. {suggest(name, known)}")

    for key, given in want.items():
        read(key, given, trip.place_of("want"), None, "")
    if not any(merged.values()):
        raise trip.place_of("want").error("gives no figure for any entry.")
    return {aim: figures for aim, figures in merged.items() if figures}


def _nested(given: Any) -> Any:
    """A table with keys such as "woods.fall" taken apart."""
    if not isinstance(given, Mapping):
        return given
    table: dict[str, Any] = {}
    for key, entry in given.items():
        first, _, rest = str(key).partition(".")
        table = merged(table, {first: _nested({rest: entry} if rest else entry)})
    return table


def _activity(variants: list[Scenario], party: int, named: str, place: Place) -> str:
    """The activity whose odds are meant: the one named, or else the only one that is moved."""
    if named:
        if named not in (known := sources(variants[0], party)):
            raise place.error(f"needs an activity that gives food. {suggest(named, known)}")
        return named
    changed = moved(variants[0], variants[-1], party)
    if not changed:
        raise place.error("is the same for every activity at the first and last of the values.")
    if changed[1:]:
        raise place.error(
            f"could be that of {listing(changed, 'or')}. Name one, as in want.{changed[0]}.mean."
        )
    return changed[0]
