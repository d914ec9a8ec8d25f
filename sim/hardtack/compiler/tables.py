"""Look-ups in the tables, bands and lists that packs and scenarios write."""

import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import floor, inf
from typing import TypeVar, cast

import numpy as np

from hardtack.compiler.arithmetic import between
from hardtack.compiler.terms import EPS, Missing, MisuseError, SourceValue, Term, describe, distinct
from hardtack.errors import near, show
from hardtack.ir.grids import grid, jointly
from hardtack.ir.values import FALSE, ZERO, Expr, Kind, folded, lookup, search, select
from hardtack.language import rows
from hardtack.language.notation import ambiguous_digits

L = TypeVar("L")
R = TypeVar("R")
T = TypeVar("T")


def map_pairs(
    function: Callable[[L, R], T], left: tuple[Expr, Sequence[L]], right: tuple[Expr, Sequence[R]]
) -> tuple[Expr, list[T]]:
    """The function of two things, each given as a position among options, in the same form.

    It is called only for the pairs that can come up together.
    """
    width = len(right[1])
    met = np.arange(len(left[1]) * width)
    if joint := jointly(left[0], right[0]):
        met = np.intersect1d(met, joint[1][0] * width + joint[1][1])
    results = (function(left[1][pair // width], right[1][pair % width]) for pair in met.tolist())
    options, positions = distinct(results)
    table = np.zeros(len(left[1]) * width, np.intp)
    table[met] = positions
    return lookup(table.reshape(-1, width), left[0], right[0]), options


def truths(
    test: Callable[[L, R], bool], left: tuple[Expr, Sequence[L]], right: tuple[Expr, Sequence[R]]
) -> Expr:
    position, results = map_pairs(test, left, right)
    return lookup(np.array(results), position)


def tables_in(term: Term, lists_too: bool = False) -> list[SourceValue]:
    """The tables that a term can be."""
    for option in term.options or [""]:
        if not isinstance(option, SourceValue):
            found = describe(option) if term.options else "a number"
            raise MisuseError(f"It looks something up in {found}, where it needs a table.")
        if not (lists_too or isinstance(option.value, dict)):
            raise MisuseError(
                f"{option.place.key} is a list. Look it up by position, as in [1d6], or use `in`."
            )
    return cast(list[SourceValue], term.options)


def look_up(table: Term, key: Term) -> Term:
    """The entries, as written, that a key finds: a word in a table, or a number in bands."""
    tables = table.expr, tables_in(table, lists_too=key.options is None)
    if key.options is not None:
        return Term(*map_pairs(partial(_entry, key.aliases or {}), tables, (key.expr, key.words)))
    known = grid(key.number)
    fractions = not (known and np.all(np.abs(known.cells - np.rint(known.cells)) <= EPS))
    starts = sorted({start for each in tables[1] for start, _ in _stretches(each, fractions)})
    band = search(tuple(start - EPS for start in starts[1:]), key.number)
    return Term(*map_pairs(partial(_band, fractions), tables, (band, starts)))


def _entry(aliases: Mapping[str, str], table: SourceValue, key: str) -> SourceValue | Missing:
    if "bands" in table.entries or rows.has_rows(dict(table.entries)):
        raise MisuseError(f"{table.place.key} has bands. Look them up by number, not by word.")
    names = [name for name in table.entries if aliases.get(name, name) == aliases.get(key, key)]
    if len({repr(table.entries[name]) for name in names}) > 1:
        raise table.place.error(
            f"has both {names[0]} and {names[1]}, which are one terrain. Keep one of them, or "
            "make a terrain of each by giving it a `speed`."
        )
    for name in (*names, "otherwise"):
        if name in table.entries:
            return SourceValue(table.entries[name], table.place / name, in_table=True)
    section, _, path = table.place.key.partition(".")
    return Missing(
        f"{table.place} has no entry for {show(key)}. Add one under [{section}], as in "
        f"`{path or section}.{key} = ...`, or give `{path or section}.otherwise`. "
        + (near(key, table.entries) or f"It has {', '.join(list(table.entries)[:30]) or 'none'}.")
    )


def _rows(table: SourceValue) -> list[tuple[object, object, str]]:
    """Each row's label, its result, and that result's key path within the table."""
    if isinstance(table.value, list) and table.value:
        return [(str(n), item, str(n)) for n, item in enumerate(table.value, 1)]
    if "bands" not in (keys := table.entries.keys() - {rows.OTHERWISE}):
        if rows.is_rows(dict(table.entries)):
            return [(rows.label_of(key), entry, key) for key, entry in table.entries.items()]
        bad = sorted(key for key in keys if not rows.span(rows.label_of(key)))
        if 0 < len(bad) < len(keys):
            raise table.place.error(f"has a bad row. {rows.unreadable(bad[0].replace('_', ' '))}")
        raise MisuseError(
            f"It looks up a number in {table.place.key}, which has no bands. "
            'Write them as `bands = [["1-3", result], ["4+", result]]`.'
        )
    bands = cast(list[tuple[object, object]], table.entries["bands"])
    return [(label, result, f"bands.{n}.2") for n, (label, result) in enumerate(bands, 1)]


def _stretches(table: SourceValue, fractions: bool) -> list[tuple[float, int | None]]:
    try:
        return rows.starts([label for label, _, _ in _rows(table)], fractions)
    except ValueError as error:
        raise table.place.wrong(table.value, str(error)) from None


def _band(fractions: bool, table: SourceValue, start: float) -> SourceValue | Missing:
    stretches = _stretches(table, fractions)
    at = max(bisect_right(stretches, start, key=lambda stretch: stretch[0]), 1) - 1
    if (row := stretches[at][1]) is None:
        if (edge := stretches[at][0]) > -inf and edge % 1:
            return Missing(
                f"{table.place} has no row for a number between {floor(edge)} and "
                f"{floor(edge) + 1}. Round what is looked up, with ceil() or floor(), or write "
                f'rows such as "up to {floor(edge)}" or "under {floor(edge) + 1}".'
            )
        if at == 0:
            beyond = f"{stretches[1][0] - 1:g} or less"
        else:
            beyond = f"{edge:g} or more" if at == len(stretches) - 1 else f"{edge:g}"
        return Missing(
            f'{table.place} has no row for {beyond}. Add one, such as "{beyond}", or '
            "keep the roll in range with min() or max()."
        )
    _, result, key = _rows(table)[row]
    return SourceValue(result, table.place / key, in_table=True)


def read_from_zero(table: Term, roll: Term, sides: int) -> Term:
    """One die's roll, with its top face as 0 in any table whose rows are printed that way."""
    labels = ([label for label, _, _ in _rows(each)] for each in tables_in(table, lists_too=True))
    from_zero = [rows.counts_from_zero(each, sides) for each in labels]
    if not any(from_zero):
        return roll
    is_top = table.translated(from_zero, Kind.TRUTH) & roll.number.equals(sides)
    return Term(select(is_top, ZERO, roll.number))


def rolling_again(row: SourceValue, joint: str) -> str:
    """The remedy for a row that says to roll again, or "". `joint` goes between two rolls."""
    said = re.search(r"(?i)^re-?roll( |$)|\broll (again|twice|two)", str(row.value))
    found = re.fullmatch(r"\w+\.(.+?)\.(?:bands\.\d+\.2|\D*(\d+)[^.]*)", row.place.key)
    if not (said and found and row.in_table):
        return ""
    roll = f"{found[1]}[1d{int(found[2]) - 1 if found[2] else 'N'}]"
    rolls = [roll, roll] if "tw" in str(row.value).lower() else [roll]
    return f'To roll again, use a die that stops short of this row: "{joint.join(rolls)}".'


def require_digits(table: Term, name: str) -> None:
    """Refuses `d66` and its like as the key to a table whose rows do not show how to read it."""
    for each in tables_in(table, lists_too=True):
        spans = sorted(filter(None, (rows.span(label) for label, _, _ in _rows(each))))
        if rows.digits_of(spans) != name:
            raise MisuseError(ambiguous_digits(name))


def same_words(left: Term, right: Term) -> Expr:
    aliases = left.aliases or right.aliases or {}
    sides = ((side.expr, [aliases.get(w, w) for w in side.words]) for side in (left, right))
    return truths(lambda a, b: a == b, *sides)


def contains(collection: Term, item: Term) -> Expr:
    """Whether a written list has the item, or a table has it as a key."""
    lists = [each.items for each in collection.options or () if isinstance(each, SourceValue)]
    if len(lists) < len(collection.options or [None]):
        raise MisuseError("`in` needs a list or a table after it, as in `x in ['a', 'b']`.")
    if item.options is not None:
        meant = item.aliases or {}
        lists = [[meant.get(w, w) if isinstance(w, str) else w for w in each] for each in lists]
        return truths(lambda a, b: b in a, (collection.expr, lists), (item.expr, item.words))
    spans = [{span for entry in each if (span := _span(entry))} for each in lists]
    tests = [
        collection.translated([span in each for each in spans], Kind.TRUTH)
        & between(item.number, *span)
        for span in sorted(set().union(*spans))
    ]
    return folded(Expr.__or__, tests, FALSE)


def _span(entry: object) -> tuple[float, float] | None:
    """The least and greatest number that an item of a list, such as 6 or "5+", stands for."""
    if isinstance(entry, str):
        return rows.span(rows.label_of(entry))
    return (entry, entry) if isinstance(entry, float) else None
