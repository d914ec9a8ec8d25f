"""Describing where a result came from: its scenario, warnings, assumptions and command."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from hardtack.collector import collector_paused
from hardtack.day.columns import Column
from hardtack.day.lint import notes_on
from hardtack.day.program import Program
from hardtack.files import export, paths
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlValue
from hardtack.language.syntax import Node, parse_formula
from hardtack.language.words import QUALIFIER
from hardtack.results.about import About, Assumption
from hardtack.results.glossary import Glossary


@collector_paused()
def describe(
    subject: Scenario,
    programs: Sequence[Program],
    seed: int,
    command: str,
    files: Mapping[str, str] | None = None,
    notes: Sequence[str] = (),
    *,
    read: Collection[str],
) -> About:
    """The provenance of a study of `subject` that ran these programs, and `read` some values."""
    scenarios = [program.scenario for program in programs]
    code = list(dict.fromkeys(name for scenario in scenarios for name in scenario.code))
    found = [note for program in programs for note in notes_on(program)]
    if code:
        found.append(
            f"Python code took part ({', '.join(code)}). The saved scenario cannot hold it."
        )
    about = About(
        name=subject.name,
        unit=subject.trip.unit,
        food=subject.food.removeprefix(QUALIFIER).replace("_", " "),
        packs=list(dict.fromkeys(scenario.base.name for scenario in scenarios)),
        seed=seed,
        command=command,
        files=dict(export.standalone(subject) if files is None else files),
        credits=list(dict.fromkeys(c for scenario in scenarios for c in scenario.pack.credits)),
        notes=list(dict.fromkeys([*found, *notes])),
        assumptions=assumptions(subject, programs, read),
        code=code,
        columns=declared_columns(programs),
    )
    return in_terms_of(subject, about)


def declared_columns(programs: Sequence[Program]) -> list[Column]:
    declared = (c for program in programs for own in program.columns.values() for c in own)
    return list({column.name: column for column in declared}.values())


def in_terms_of(scenario: Scenario, about: About) -> About:
    """With a scenario's dates, its unit of time and its places."""
    calendar, start, glossary = scenario.calendar, scenario.start, Glossary.of(scenario)
    return replace(
        about,
        start="" if start is None else str(*calendar.written([start])),
        deadline=scenario.deadline,
        calendar=calendar,
        hour=glossary.hour,
        sites=dict(glossary.sites),
    )


def combined(first: About, second: About) -> About:
    """The provenance of a study that was made in two parts."""
    return replace(
        first,
        packs=list(dict.fromkeys(first.packs + second.packs)),
        credits=list(dict.fromkeys(first.credits + second.credits)),
        notes=list(dict.fromkeys(first.notes + second.notes)),
        code=list(dict.fromkeys(first.code + second.code)),
        assumptions=_once_each(first.assumptions + second.assumptions),
    )


def _once_each(rows: Sequence[Assumption]) -> list[Assumption]:
    """A value counts as the pack's if it is in any of these rows."""
    found: dict[tuple[str, str], Assumption] = {}
    for row in rows:
        if row["origin"] != "yours" or (row["pack"], row["path"]) not in found:
            found[row["pack"], row["path"]] = row
    return list(found.values())


def assumptions(
    scenario: Scenario, programs: Sequence[Program], read: Collection[str]
) -> list[Assumption]:
    """The named values that these programs rest on, as `About.assumptions` has them."""
    rows = []
    for program in programs:
        pack = program.scenario.base.name
        home = scenario if scenario.base.name == pack else program.scenario
        for path, value, origin in _read(program, home, read):
            rows.append(Assumption(pack=pack, path=path, value=value, origin=origin))
    return _once_each(rows)


def _read(
    program: Program, home: Scenario, read: Collection[str]
) -> Iterator[tuple[str, TomlValue, str]]:
    """The path, value and origin of each value that a program read, apart from neutral ones.

    A value of the pack's counts only if some cell leaves it as it is. One that every cell sets is
    given as `home` has it, and left out if only the study sets it.
    """
    packs = dict(paths.flattened({"values": program.scenario.pack_values}))
    own, found = dict(paths.flattened({"values": home.values})), []
    for path in sorted(read if program.scenario.code else program.may_use.intersection(read)):
        origins = (cell.origin(path) for cell in program.cells)
        if path in packs and (origin := next((o for o in origins if o != "yours"), None)):
            found.append((path, packs[path], origin))
        elif path in own and home.origin(path) == "yours":
            found.append((path, own[path], "yours"))
    # Made-up factors of the march that are all 1, and a switch left off, stand for no rule at all.
    idle = _factors(program.scenario) - {
        path.split(".")[1] for path, value, origin in found if origin == "ours" and value != 1
    }
    for path, value, origin in found:
        if not (origin == "ours" and (value is False or path.split(".")[1] in idle)):
            yield path, value, origin


def _factors(scenario: Scenario) -> set[str]:
    """The names of the values and tables by which the march is multiplied."""
    rules, names = scenario.rules, set[str]()

    def follow(node: Node) -> None:
        if node.kind == "name" and node.value not in names:
            names.add(node.value)
            if isinstance(text := rules.formulas.get(node.value), str):
                follow(parse_formula(text))
        elif node.kind == "entry":
            follow(node.parts[0])
        elif node.kind == "either" or (node.kind, node.value) == ("sign", "*"):
            for part in node.parts[-2:]:
                follow(part)

    for factor in rules.march.values():
        if isinstance(factor, str):
            follow(parse_formula(factor))
    return names
