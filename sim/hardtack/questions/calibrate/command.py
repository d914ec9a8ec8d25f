"""`calibrate`: every entry of a table, so that the rules feel as the designer wants."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

from hardtack.day.program import program_of
from hardtack.errors import Place, ScenarioError, suggest
from hardtack.files import export, grid, joint_paths, paths
from hardtack.files.pack import merged
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable, TomlValue
from hardtack.files.validation import unknown_key
from hardtack.language.words import word
from hardtack.questions.calibrate.measure import (
    ODDS,
    PACES,
    Care,
    Measurement,
    Target,
    moved,
    sources,
)
from hardtack.questions.calibrate.options import Options
from hardtack.questions.calibrate.result import (
    BARRED_AT_ALL,
    BARRED_THERE,
    BARRED_WHERE_MET,
    SHARES,
    VariedTable,
    at_values,
    entry_name,
    figure_of,
    setting_columns,
)
from hardtack.questions.calibrate.search import EntrySearch, Wanted, meets, near
from hardtack.questions.calibrate.table import TableKey, TableLayout
from hardtack.questions.calibrate.view import CalibrateResult
from hardtack.questions.shared.about import assumptions, describe
from hardtack.questions.shared.judged import ENDLESS
from hardtack.questions.shared.load import Given, Vocabulary, load
from hardtack.questions.shared.simulator import ExecutionOptions
from hardtack.questions.shared.survey import FIGURES
from hardtack.questions.shared.trials import RunBudget, as_list, days_needed
from hardtack.results import endings, tables
from hardtack.results.glossary import Glossary
from hardtack.results.labels import is_share
from hardtack.results.phrases import listing
from hardtack.results.wording import Voice

_RUNS = 2_000


class _Request(NamedTuple):
    """What is asked, by the keys of `[calibrate]`."""

    vary: Mapping[str, object]
    by: list[str]
    want: TomlTable


def calibrate(
    scenario: Given,
    vary: Mapping[str, object] | None = None,
    by: str | Sequence[str] | None = None,
    want: Mapping[str, object] | None = None,
    runs: int | None = None,
    seed: int = 0,
    **how: Unpack[ExecutionOptions],
) -> CalibrateResult:
    """Fills in a table by terrain, season or both, to give the figures in `want`.

    `vary` names one or more tables, each with its values: {"values.hunt_target": "2:20"}. `want`
    gives a metric or a column of `odds` one figure or a table of them: {"pace_share": {"woods":
    0.6}}. Whatever is left out comes from the scenario's `[calibrate]`.
    """
    scenario = load(scenario)
    asked = _asked(scenario, vary=vary, by=by, want=want)
    options = Options(scenario, asked.vary, asked.by)
    budget, layouts = RunBudget.of(runs, seed, how, usual=_RUNS), options.layouts
    variants = [scenario.variant(options.replacing({(): n})) for n in range(len(options.values))]
    ends = [variants[n] for n in options.ends]
    wanted = _wants(asked.want, layouts[0], scenario, ends)
    search = EntrySearch(scenario, options, variants, wanted, budget)
    played = [] if endings.asks_for_time_outs(search.rules.values()) else search.measurer.played
    longer = {"max_days": days} if (days := days_needed(scenario, played)) else {}
    if longer:
        variants = [variant.variant(longer) for variant in variants]
        search = EntrySearch(scenario, options, variants, wanted, budget)

    def finished(chosen: Mapping[TableKey, int]) -> Scenario:
        return scenario.variant(options.replacing(chosen) | longer)

    chosen, fresh = search.settle(finished)
    rows = list(_rows(scenario, search, chosen, fresh, _starving(finished(chosen), search, fresh)))
    table = pd.DataFrame(rows)
    for name in (name for n in range(len(layouts)) for name in setting_columns(n)):
        table[name] = _column([row[name] for row in rows])
    varied = [_filled(scenario, options, n, chosen) for n in range(len(layouts))]
    wholes = [
        pd.DataFrame(layout.cells(each["value"])).assign(key=layout.key)
        for layout, each in zip(layouts, varied, strict=True)
    ]
    spans: TomlTable = {span.key: span.text or span.values for span in options.spans}
    section: TomlTable = {"by": asked.by, "vary": spans, "want": asked.want}
    files = export.standalone(scenario, calibrate=section)
    command, measurer, written = budget.command("calibrate"), search.measurer, program_of(scenario)
    about = describe(
        scenario, [written], budget.seed, command, files, [*measurer.failures], read=()
    )
    rested_on = assumptions(scenario, [written, *measurer.programs], measurer.parameters_read)
    filled_in = tuple(f"{layout.key}." for layout in layouts)
    about.assumptions = [row for row in rested_on if not f"{row['path']}.".startswith(filled_in)]
    return CalibrateResult(
        about=about,
        table=table,
        whole=pd.concat(wholes, ignore_index=True),
        **varied[0],
        others=varied[1:],
        by=layouts[0].by,
        fresh_seed=budget.fresh.seed,
        caution=_caution(scenario, search, table, fresh),
        max_days=days,
    )


def _filled(
    scenario: Scenario, options: Options, table: int, chosen: Mapping[TableKey, int]
) -> VariedTable:
    layout = options.layouts[table]
    is_under = any(paths.begins(path, layout.key) for path in scenario.paths_under(scenario.base))
    return {
        "key": layout.key,
        "value": layout.filled(options.chosen_in(table, chosen)),
        "under": scenario.base.name if is_under else "",
        "moved": bool(joint_paths.sign_of(options.spans[table].key)),
    }


def _starving(
    finished: Scenario, search: EntrySearch, fresh: Mapping[tuple[Target, TableKey], Measurement]
) -> dict[tuple[Target, TableKey], float]:
    """The share of runs that starve on the trip itself, wherever a pace above 0 is met.

    A pace is a long-run average, so bad luck or a thin pack can starve a party that keeps it up.
    """

    def played(target: Target, entries: list[TableKey]) -> dict[tuple[Target, TableKey], float]:
        cases = [(finished, entry) for entry in entries]
        try:
            got = search.measurer(Target("starved", target.party), cases, Care.FRESH)
        except ScenarioError:  # the trip cannot be made in some entry, as `way_cost` may shun it
            alone = [played(target, [entry]) for entry in entries] if entries[1:] else []
            return {key: share for each in alone for key, share in each.items()}
        shares = (each.found["starved"].mean for each in got)
        return {(target, entry): share for entry, share in zip(entries, shares, strict=True)}

    found: dict[tuple[Target, TableKey], float] = {}
    for target, wants in search.wanted.items():
        if target.metric in PACES:
            found |= played(
                target, [e for e, x in wants.items() if x > 0 and meets(fresh[target, e], x)]
            )
    return found


def _rows(
    scenario: Scenario,
    search: EntrySearch,
    chosen: Mapping[TableKey, int],
    fresh: Mapping[tuple[Target, TableKey], Measurement],
    starved: Mapping[tuple[Target, TableKey], float],
) -> Iterator[dict[str, object]]:
    for (target, entry), got in fresh.items():
        want, at = search.wanted[target][entry], chosen.get(entry)
        counted = [n for n in search.all if not search.barred(entry, n)]
        reach = [search.got[target, entry, n].figure for n in counted if n != at] + [got.figure]
        least, most = np.fmin.reduce(reach), np.fmax.reduce(reach)
        if not counted:
            why = BARRED_AT_ALL
        elif got.barred:
            why = BARRED_THERE
        elif at is None:
            why = "the rules cannot be played there"
        elif (
            len({search.rough[target, entry, n].figure for n in search.all}) == 1 < len(search.all)
        ):
            why = "no value tried makes any difference"
        elif any(near(search.got[target, entry, n], want) for n in search.all if n not in counted):
            why = BARRED_WHERE_MET
        elif not least <= want <= most:
            span = dict.fromkeys(figure_of(target.metric, end) for end in (least, most))
            which = "safe values" if len(counted) < len(search.all) else "values"
            why = f"the {which} tried give {' to '.join(span)}"
        elif len(search.targets[entry]) > 1:
            why = "no value suits all better"
        else:
            why = "no value comes nearer"
        settings: dict[str, TomlValue | None] = {}
        for n, layout in enumerate(search.options.layouts):
            value = layout.unchanged(entry) if at is None else search.options.values[at][n]
            settings |= dict(zip(setting_columns(n), (value, layout.now(entry)), strict=True))
        yield dict(entry) | {
            "party": scenario.trip.party[target.party].name,
            **settings,
            "metric": f"{target.activity}.{target.metric}".lstrip("."),
            "wanted": want,
            "got": got.figure,
            "got_low": got.low,
            "got_high": got.high,
            "met": meets(got, want),
            "why": "" if meets(got, want) else why,
            "exact": got.exact,
            "cut_short": _cut_short(got, search.rules.get((target, entry))),
            "starved": starved.get((target, entry), np.nan),
            "least": least,
            "most": most,
        }


def _column(values: list[object]) -> list[object]:
    """Settings, with a blank for an entry that holds several."""
    known = iter(tables.key_column([value for value in values if value is not None]))
    return [None if value is None else next(known) for value in values]


def _cut_short(got: Measurement, rule: endings.Rule | None) -> float:
    if not rule:
        return 0.0
    finished = got.found["arrived"].mean
    if rule.endless:
        finished += got.found["timed_out"].mean
    return round(1 - finished, 12)


def _caution(
    scenario: Scenario,
    search: EntrySearch,
    table: pd.DataFrame,
    fresh: dict[tuple[Target, TableKey], Measurement],
) -> str:
    """What to say of bad endings. It tells of the entry that has most."""
    several, told = len(scenario.trip.party) > 1, []
    for (_, row), (key, got) in zip(table.iterrows(), fresh.items(), strict=True):
        if rule := search.rules.get(key):
            means = endings.means(got.found)
            met = endings.shares(means)
            size = sum(met[ending] for ending in endings.notable(means, rule.endless))
            told.append((size, row, endings.toll(means, rule.endless)))
    if not (told := [each for each in told if each[2]]):
        return ENDLESS if any(rule.endless for rule in search.rules.values()) else ""
    _, row, toll = max(told, key=lambda each: each[0])
    said = Voice(Glossary.of(scenario), row["party"] if several else "")(*toll)
    at = at_values(row)
    return f"{'at worst, ' if told[1:] else ''}in {entry_name(row)} {at}, {said}"


def _asked(scenario: Scenario, **given: object) -> _Request:
    """The scenario's `[calibrate]`, with any of its keys that are `given` in their place."""
    section = {word(key): value for key, value in scenario.trip.calibrate.items()}
    for key in section:
        if key not in _Request._fields:
            raise unknown_key(scenario.place_of(f"calibrate.{key}"), section[key], _Request._fields)
    asked = {**section, **{key: value for key, value in given.items() if value}}

    def table(key: str, example: str) -> Mapping[str, object]:
        if not (isinstance(found := asked.get(key), Mapping) and found):
            raise scenario.place_of(f"calibrate.{key}").error(
                f"needs a table, as in {key} = {example} under [calibrate], or --{key}."
            )
        return found

    return _Request(
        table("vary", '{ "values.hunt_target" = "2:20" }'),
        as_list(asked.get("by", "terrain")),
        grid.plain(table("want", "{ pace_share = 0.6 }"), scenario.place_of("want")),
    )


def _wants(
    want: TomlTable, layout: TableLayout, scenario: Scenario, variants: list[Scenario]
) -> Wanted:
    """Reads keys such as `pace_share`, `Scouts.starved`, `hunt.mean` and `pace_share.woods`."""
    vocabulary = Vocabulary([program_of(scenario)])
    parties = {word(name): n for n, name in enumerate(vocabulary.parties)}
    known, wanted = [*ODDS, *vocabulary.metrics], Wanted()

    def read(key: str, given: TomlValue, place: Place, party: int | None, activity: str) -> None:
        dotted = (p for p in vocabulary.parties if "." in p and paths.begins(key, p))
        steps = next((len(paths.split(name)) for name in dotted), 1)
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
            name = name if name in ODDS else vocabulary.metric(name).name
            is_a_share = name in SHARES if name in ODDS else is_share(name)
            if is_a_share and not all(0 <= figure <= 1 for figure in figures.values()):
                raise (place / first).error('is a share from 0 to 1. Write 5% as 0.05 or "5%".')
            for n in parties.values() if party is None else [party]:
                do = _activity(variants, n, activity, place / first) if name in FIGURES else ""
                wanted.setdefault(Target(name, n, do), {}).update(figures)
        elif isinstance(given, Mapping) and (name in parties or name in scenario.rules.activities):
            whose = (parties[name], activity) if name in parties else (party, name)
            for inner, entry in given.items():
                read(inner, entry, place / first, *whose)
        else:
            raise (place / first).error(f"is no metric or column of odds. {suggest(name, known)}")

    for key, given in want.items():
        read(key, given, scenario.place_of("want"), None, "")
    if not any(wanted.values()):
        raise scenario.place_of("want").error("gives no figure for any entry.")
    return {target: figures for target, figures in wanted.items() if figures}


def _nested(given: TomlValue) -> TomlValue:
    """A table with keys such as "woods.fall" taken apart."""
    if not isinstance(given, Mapping):
        return given
    table: TomlTable = {}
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
    changed = [*dict.fromkeys(do for end in variants[1:] for do in moved(variants[0], end, party))]
    if not changed:
        raise place.error("is the same for every activity at the first and last of the values.")
    if changed[1:]:
        raise place.error(
            f"could be that of {listing(changed, 'or')}. Name one, as in want.{changed[0]}.mean."
        )
    return changed[0]
