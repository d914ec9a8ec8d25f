"""Writing formulas that a designer can read: numbers, and conditions with nothing idle in them."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from hardtack.questions.shared.parameters import tidy

NumberOrName: TypeAlias = float | str
"""A number, or the name of a value that holds it."""

TRUE, FALSE = "true", "false"
_OPPOSITES = {">=": "<", "<": ">=", "<=": ">"}


class Clause(NamedTuple):
    """A condition as a formula, and its opposite, which is easier to read than `not (...)`."""

    holds: str
    fails: str

    @property
    def opposite(self) -> "Clause":
        return Clause(self.fails, self.holds)


ALWAYS, NEVER = Clause(TRUE, FALSE), Clause(FALSE, TRUE)


def value(number: NumberOrName) -> NumberOrName:
    """As a file would hold it."""
    return number if isinstance(number, str) else tidy(number)


def text(number: NumberOrName) -> str:
    return str(value(number))


def times(factor: NumberOrName, formula: str) -> str:
    return formula if factor == 1 else f"{text(factor)} * {formula}"


def formula_of(given: object) -> str:
    """A formula, a number or a truth from a file, as the text of a formula."""
    return given if isinstance(given, str) else str(given).lower()


def condition(formula: str) -> Clause:
    return {TRUE: ALWAYS, FALSE: NEVER}.get(formula) or Clause(formula, f"not ({formula})")


def comparison(left: str, sign: str, right: NumberOrName) -> Clause:
    return Clause(f"{left} {sign} {text(right)}", f"{left} {_OPPOSITES[sign]} {text(right)}")


def any_of(clauses: Iterable[Clause]) -> Clause:
    clauses = [each for each in clauses if each != NEVER]
    if ALWAYS in clauses:
        return ALWAYS
    if len(clauses) < 2:
        return clauses[0] if clauses else NEVER
    return Clause(
        " or ".join(_bracketed(each.holds, "if", "and") for each in clauses),
        " and ".join(_bracketed(each.fails, "if", "or") for each in clauses),
    )


def all_of(clauses: Iterable[Clause]) -> Clause:
    return any_of(each.opposite for each in clauses).opposite


def choice(test: Clause, then: Clause, otherwise: Clause) -> Clause:
    """One condition where a test holds, and another elsewhere."""
    if then == otherwise or test == NEVER:
        return otherwise
    for where, own, other in (test, then, otherwise), (test.opposite, otherwise, then):
        if own == ALWAYS:
            return any_of([where, other])
        if own == NEVER:
            return all_of([where.opposite, other])
    holds, fails = (
        f"({first}) if {test.holds} else ({second})"
        for first, second in zip(then, otherwise, strict=True)
    )
    return Clause(holds, fails)


def _bracketed(formula: str, *joints: str) -> str:
    return f"({formula})" if set(joints) & set(formula.split()) else formula
