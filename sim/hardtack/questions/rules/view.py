"""The packs, and one pack's rules, for the terminal and for Jupyter."""

import pandas as pd

from hardtack.display import html
from hardtack.display.page import Table, setting
from hardtack.display.terminal import Screen, cut, fit
from hardtack.files.pack_schema import ORIGINS
from hardtack.files.toml import TomlValue
from hardtack.language.rows import label_of, span
from hardtack.questions.rules.result import BITES, RELIEF, WATCHED, RulebookData


class Rulebook(RulebookData):
    def _repr_html_(self) -> str:
        heading = {"title": self.name, "subtitle": self.title, "lines": self.answer, "warnings": []}
        return html.render("notebook.html", **heading, blocks=_tables(self), footnotes=self.credits)


def show_packs(packs: pd.DataFrame) -> None:
    screen = Screen()
    screen.say("Built-in packs", "bold")
    screen.block(_wrapping("", list(packs.columns), packs.to_numpy().tolist()))
    screen.say()
    screen.say("`hardtack rules PACK` shows one pack's values and where they come from.")


def show_rulebook(book: RulebookData, full: bool = False) -> None:
    tables = _tables(book) if full else [_activities(book), _values_in_brief(book)]
    rest = "--full adds the tables' entries, notes, skills, supplies and credits."

    def write(screen: Screen, most_rows: int) -> None:
        screen.say(": ".join(dict.fromkeys([book.name, book.title])), "bold")
        screen.say()
        screen.say(" ".join(book.answer))
        for table in tables:
            screen.block(cut(table, most_rows))
        screen.say()
        for line in book.credits if full else [rest]:
            screen.say(line, "dim")

    fit(write, full=full)


def _wrapping(title: str, columns: list[str], rows: list[list[str]], note: str = "") -> Table:
    """A table whose cells wrap on a narrow screen, instead of its columns being split up."""
    return Table(title, columns, rows, keys=len(columns), note=note)


def _activities(book: RulebookData) -> Table:
    rows = [
        [name, " ".join([about, *_labelled(Needs=needs, Options=options)]).strip()]
        for name, about, needs, options in book.activities.itertuples(index=False)
    ]
    return _wrapping("Activities", ["do", "what it is"], rows)


def _values_in_brief(book: RulebookData) -> Table:
    """Every value by its origin, with only the name of a table or list."""
    said: dict[str, dict[str, None]] = {origin: {} for origin in ORIGINS}
    for path, value, origin, _ in book.values.itertuples(index=False):
        name, _, key = path.partition(".")
        is_plain = not (key or isinstance(value, list | dict))
        said[origin][f"{name}={setting(value)}" if is_plain else name] = None
    rows = [[origin, ", ".join(values)] for origin, values in said.items() if values]
    return _wrapping("Values", ["origin", "names under [values]"], rows)


def _tables(book: RulebookData) -> list[Table]:
    keys = [
        [
            f"each {of}" if of == "member" else "the party",
            ", ".join(map(_key, own["key"], own["default"])),
        ]
        for of, own in book.keys.groupby("of", sort=False)
    ]
    origins = [f"{o}: {meaning}." for o, meaning in ORIGINS.items() if o in set(book.values.origin)]
    return [
        _activities(book),
        _wrapping("Skills, stats and supplies", ["of", "keys and their defaults"], keys),
        *([_hunger(book)] if len(book.hunger) else []),
        _wrapping("Values", ["name", "origin", "value"], _value_rows(book), " ".join(origins)),
    ]


def _hunger(book: RulebookData) -> Table:
    rows = [
        [diet, *(f"{day:.0f}" if day == day else "-" for day in days)]
        for diet, *days in book.hunger.itertuples(index=False)
    ]
    note = (
        f"The typical day for one ordinary traveller on the march; - is not within {WATCHED} days. "
        "Recovery is on full food and water, for one who lives to half speed or to a penalty on or "
        f"after day {RELIEF}."
    )
    columns = ["on", *(name.replace("_", " ") for name in BITES)]
    return Table("How fast hunger bites", columns, rows, note=note)


def _labelled(**parts: str) -> list[str]:
    return [f"{label}: {text}." for label, text in parts.items() if text]


def _key(key: str, default: TomlValue | None) -> str:
    return f"{key} (off)" if default is None or default != default else f"{key} {setting(default)}"


def _row(start: object) -> str:
    return start if isinstance(start, str) else f"from {setting(start)}"


def _value_rows(book: RulebookData) -> list[list[str]]:
    """A row for each value. A table's entries share one, as far as they share origin and note."""
    entries: dict[tuple[str, str, str], list[str]] = {}
    for path, value, origin, note in book.values.itertuples(index=False):
        name, _, key = path.partition(".")
        if span(row := label_of(key.rpartition(".")[2])):
            key = f"{key.rpartition('.')[0]} {row}:"
        if key.endswith("bands"):
            bands = ", ".join(f"{_row(start)}: {setting(got)}" for start, got in value)
            said = f"{key.removesuffix('bands').rstrip('.')} {bands}"
        elif isinstance(value, list | dict):
            said = f"{key} {', '.join(map(setting, value)) or 'none'}"
        else:
            said = f"{key} {setting(value)}"
        entries.setdefault((name, origin, note), []).append(said.strip())
    return [
        [name, origin, ", ".join(said) + (f"  ({note})" if note else "")]
        for (name, origin, note), said in entries.items()
    ]
