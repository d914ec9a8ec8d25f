"""What a formula compiles to, and where it stands."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

import numpy as np

from hardtack import limits
from hardtack.errors import Absent, Place, show, suggest
from hardtack.ir import grids
from hardtack.ir.statements import Statement
from hardtack.ir.values import ZERO, Expr, Kind, Slot, const, index, load, lookup, number, op
from hardtack.language.syntax import Node
from hardtack.language.words import word

T = TypeVar("T")

EPS = limits.EPS
ATTEMPTS_APART, ATTEMPTS_IN_ALL = 1 << 11, 1 << 22
"""A draw's address has room for this many attempts, and for this many with the turns of loops."""


@dataclass(frozen=True)
class SourceValue:
    """A number, formula, word, list or table as a file gives it."""

    value: object
    place: Place
    address: str = ""
    """Added to the addresses of any dice in it."""
    in_table: bool = False

    @property
    def entries(self) -> Mapping[str, object]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> list[object]:
        """The keys of a table, or what a list holds."""
        listed = self.value if isinstance(self.value, dict | list) else []
        return [word(item) if isinstance(item, str) else item for item in listed]


@dataclass(frozen=True)
class Missing:
    """An entry that a table lacks. It is an error only in a run that asks for it."""

    message: str


TermOption: TypeAlias = str | SourceValue | Missing


class MisuseError(Exception):
    """A formula asks for something that makes no sense. The compiler adds where."""

    def __init__(
        self, problem: str, found: Sequence[TermOption] = (), absent: Absent | None = None
    ) -> None:
        super().__init__(problem)
        self.absent = absent
        self.found = found
        """The words or tables that stood where something else was needed."""


@dataclass(frozen=True, eq=False)
class Term:
    """A number or a truth; or, with `options`, the word or table at the expression's position."""

    expr: Expr
    options: Sequence[TermOption] | None = None
    ambiguity: str = ""
    """Why a truth that may have been meant as a count of dice cannot be used as a number."""
    aliases: Mapping[str, str] | None = None
    """For the terrain, the everyday names that stand for some of its words."""
    typed_as: str = ""
    """Is "chance" for a bare 1/6, "range" for 1-2, "explosion" for 1d6!>4, "date" or "month"."""

    @property
    def fixed(self) -> TermOption | float | None:
        """Its value if that is the same in every run."""
        value = None if self is FAILED else grids.fixed(self.expr)
        return value if value is None or self.options is None else self.options[int(value)]

    @property
    def number(self) -> Expr:
        """True is 1 and false is 0."""
        if self.ambiguity:
            raise MisuseError(self.ambiguity)
        if self.options is not None:
            found = describe(self.options[0])
            raise MisuseError(f"It needs a number where it has {found}.", self.options)
        return number(self.expr)

    @property
    def truth(self) -> Expr:
        """Any number but 0 is true."""
        if self.options is not None:
            raise MisuseError(
                f"It needs a condition where it has {describe(self.options[0])}. "
                "Compare it with something, as in `terrain == 'woods'`.",
                self.options,
            )
        if self.typed_as == "explosion":
            raise MisuseError(
                "Straight after ! or x, a number says which faces explode, so this would always "
                "hold. To test the total, leave a gap: 1d6! >= 4."
            )
        return self.expr if self.expr.kind is Kind.TRUTH else op("abs", self.expr) > EPS

    @property
    def condition(self) -> Expr:
        """Its truth, where it is the whole of an `if` or a `when`."""
        if self.typed_as == "chance":
            raise MisuseError(
                "It has a fraction for a condition, which would always hold. To roll for a "
                "chance, write happens(1/6). To test a number, compare it: x > 0."
            )
        return self.truth

    @property
    def words(self) -> list[str]:
        """The words that it can be."""
        words = [option for option in self.options or () if isinstance(option, str)]
        if len(words) < len(self.options or [None]):
            raise MisuseError("It needs a word, such as 'woods', where it has a number or a table.")
        return words

    def translated(self, results: Sequence[float], kind: Kind = Kind.NUMBER) -> Expr:
        """The result for whichever option it is."""
        return lookup(np.array(results, kind.value), self.expr)


FAILED = Term(ZERO)
"""Stands for any kind of value after a statement that every run fails."""


def constant(value: TermOption | float) -> Term:
    return Term(const(value)) if isinstance(value, int | float) else Term(index(0), [value])


def listed(things: Iterable[TermOption], *axes: Expr) -> Term:
    """Words or tables, one for each combination of some axes, the last changing fastest."""
    options, positions = distinct(things)
    table = np.array(positions, np.intp).reshape([grids.size(axis) for axis in axes])
    return Term(lookup(table, *axes), options)


def _as_said(thing: object) -> Hashable:
    return thing if isinstance(thing, str) else (repr(thing),)


def distinct(
    things: Iterable[T], key: Callable[[T], Hashable] = _as_said
) -> tuple[list[T], list[int]]:
    """The first thing with each `key`, and the position of each given thing among those."""
    seen: dict[Hashable, tuple[int, T]] = {}
    positions = [seen.setdefault(key(thing), (len(seen), thing))[0] for thing in things]
    return [thing for _, thing in seen.values()], positions


def alike(terms: Sequence[Term]) -> tuple[list[Expr], Sequence[TermOption] | None]:
    """Some terms as expressions of one kind, and the options that they then share."""
    sound = [term for term in terms if term is not FAILED]
    options, positions = distinct(option for term in sound for option in term.options or ())
    if not options:
        truths = all(term.expr.kind is Kind.TRUTH for term in sound)
        return [term.truth if truths else term.number for term in terms], None
    if any(term.options is None for term in sound):
        raise MisuseError("It gives a number in some cases and a word or table in others.", options)
    codes = iter(positions)
    return [
        term.translated([next(codes) for _ in term.options], Kind.INDEX)
        if term.options
        else index(0)
        for term in terms
    ], options


def describe(option: TermOption) -> str:
    return f"the word {show(option)}" if isinstance(option, str) else "a whole table or list"


@dataclass
class Compound:
    """A value with named parts, such as the result of a check: `success`, `roll` and the rest."""

    fields: dict[str, "Term | Compound"]
    parameter_reads: dict[str, list[Statement]] = field(default_factory=dict)
    """The values that a part rests on, to be told only if something reads that part."""

    @property
    def term(self) -> Term:
        """What it means where it stands alone."""
        return alone(self.fields["success"])

    def lacking(self, part: object) -> str:
        """The message for a part that it does not have."""
        return f"The check has no such part. {suggest(part, self.fields)}"

    def remade(self, convert: Callable[[str, Term], Term]) -> "Compound":
        parts = {
            name: part.remade(convert) if isinstance(part, Compound) else convert(name, part)
            for name, part in self.fields.items()
        }
        return (Pool if isinstance(self, Pool) else Compound)(parts, self.parameter_reads)


class Pool(Compound):
    """Like dice that have been rolled. Its parts are `size`, `sides` and each face's count."""

    @classmethod
    def of(cls, size: Expr, sides: Expr, counts: Mapping[int, Expr]) -> "Pool":
        parts = {"size": size, "sides": sides, **{str(face): n for face, n in counts.items()}}
        return cls({name: Term(part) for name, part in parts.items()})

    @property
    def term(self) -> Term:
        raise MisuseError(
            "A pool is several dice. Read it with count(dice >= 5), total(dice) or highest(dice)."
        )

    @property
    def size(self) -> Expr:
        return alone(self.fields["size"]).expr

    @property
    def sides(self) -> Expr:
        return alone(self.fields["sides"]).expr

    @property
    def counts(self) -> dict[int, Expr]:
        return {int(face): alone(n).expr for face, n in self.fields.items() if face.isdigit()}


def alone(result: Term | Compound) -> Term:
    return result.term if isinstance(result, Compound) else result


@dataclass(eq=False)
class Variable:
    """A number, truth or word that scripts keep in a slot."""

    slot: Slot
    words: list[str] | None = None
    """If it holds a word, those that it can hold. Compile again if this list grows."""

    @property
    def term(self) -> Term:
        return Term(load(self.slot), self.words and self.words[: int(self.slot.high) + 1])

    def stored(self, value: Term, live: bool) -> Expr:
        """A value as the slot holds it."""
        if self.words is None:
            return value.truth if self.slot.kind is Kind.TRUTH else value.number
        if value is FAILED:
            return index(0)
        known = self.words
        known.extend(each for each in value.words if live and each not in known)
        return value.translated(
            [known.index(w) if w in known else 0 for w in value.words], Kind.INDEX
        )


Named: TypeAlias = Term | Compound | Variable | None
"""What a script has named. None marks a name that only some branches gave a value."""
Results: TypeAlias = dict[str, Sequence[Node]]
"""Names for results. One that is also a built-in name comes with the formulas that set it."""


@dataclass(frozen=True)
class Source:
    """What a script's gains, harm and deaths are put down to."""

    name: str = "other"
    cause: str = ""
    section: str = ""
    is_death_rule: bool = False
    """Whether it is a death rule, whose deaths are put down to earlier harm."""
    is_aftermath: bool = False
    """Whether it is a death rule that runs straight after the cause, and on its behalf."""
    food: Term | None = None
    """The kind of food that it gives."""
    converts: Sequence[str] = ()


@dataclass
class Averaging:
    """The rolls inside `chance()` or `average()`, which go through every face in turn."""

    member: Expr | None
    rolls: list[tuple[Slot, Sequence[int]]] = field(default_factory=list)
    """Each with the slot that counts through its results, and their weights."""


@dataclass
class Scope:
    """Where a formula stands."""

    place: Place
    text: object = ""
    address: str = ""
    member: Expr | None = None
    """The position of the member that it is worked out for, or None for the party."""
    attempt: Expr = field(default_factory=lambda: index(0))
    """How often it has been worked out today, which goes into the addresses of its dice."""
    stride: int = ATTEMPTS_APART
    """What one turn of a loop here adds to `attempt`."""
    wants_table: bool = False
    """Whether a table by season or terrain is wanted as a table, and not as today's entry."""
    names: dict[str, Named] = field(default_factory=dict)
    built_in: bool = False
    """Whether a built-in pack wrote the text, which then sees none of the user's own names."""
    results: Results = field(default_factory=dict)
    """The names that the user's script or check gives to results, or takes."""
    source: Source = field(default_factory=Source)
    within: tuple[str, ...] = ()
    """The named formulas being worked out, outermost first."""
    narrated: bool = True
    """Whether a diary tells of its rolls."""
    reports_tests: bool = True
    """Whether a diary tells of its comparisons of rolls."""
    averaging: Averaging | None = None

    @property
    def where(self) -> str:
        """The start of an error message."""
        return f"{self.place} is {show(self.text)}."

    def at(self, node: Node) -> str:
        return f"{self.address}/{node.tag}"

    def but(self, **changes: object) -> "Scope":
        """A copy with some fields changed. It shares the names."""
        twin = object.__new__(Scope)
        twin.__dict__ = self.__dict__ | changes
        return twin
