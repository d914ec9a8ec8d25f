"""What the signs of a formula mean, with the checks that stop a run on a result that has none."""

from collections.abc import Callable
from math import inf

from hardtack import limits
from hardtack.compiler.terms import EPS
from hardtack.ir.builder import Builder
from hardtack.ir.statements import Fault
from hardtack.ir.values import FALSE, HUGE, ZERO, Expr, maximum, minimum, op


def floor(x: Expr) -> Expr:
    return op("floor", x + EPS)


def endless(x: Expr) -> Expr:
    return FALSE if max(-x.low, x.high) < inf else op("abs", x).equals(inf)


OPERATIONS: dict[str, Callable[..., Expr]] = {
    "+": Expr.__add__,
    "-": Expr.__sub__,
    "*": Expr.__mul__,
    "/": Expr.__truediv__,
    "//": lambda x, y: floor(x / y),
    "%": lambda x, y: x - floor(x / y) * y,
    "**": lambda x, y: op("pow", x, y),
    "minus": Expr.__neg__,
    "abs": lambda x: op("abs", x),
    "floor": floor,
    "ceil": lambda x: -floor(-x),
    "round": lambda x: floor(x + 0.5),
    "min": minimum,
    "max": maximum,
}
COMPARISONS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "<": lambda x, y: x < y - EPS,
    "<=": lambda x, y: x <= y + EPS,
    ">": lambda x, y: x > y + EPS,
    ">=": lambda x, y: x >= y - EPS,
    "==": lambda x, y: (op("abs", x - y) <= EPS) | (x.equals(y) & endless(x)),
    "!=": lambda x, y: op("abs", x - y) > EPS,
}
_DIVIDES = "It divides by zero. Guard it, as in `a / b if b > 0 else 0`."
_TOO_LARGE = "Its result is too large to be a number."
_FAILURES = {
    **dict.fromkeys(("/", "//", "%"), _DIVIDES),
    **dict.fromkeys(("+", "-", "*"), _TOO_LARGE),
    "**": f"Its power is too large or has no value. The limit is ** {limits.POWER}.",
}


def compare(left: Expr, sign: str, right: Expr | float) -> Expr:
    return COMPARISONS[sign](left, left.like(right))


def between(value: Expr, low: float, high: float) -> Expr:
    return compare(value, ">=", low) & compare(value, "<=", high)


def calculate(builder: Builder, sign: str, *args: Expr, where: str) -> Expr:
    """Arithmetic on one or two numbers. `where` starts the message if it fails in some run."""
    result = OPERATIONS[sign](*args)
    if sign in _FAILURES and max(-result.low, result.high) == inf:
        # It is no fault for `unlimited` to stay unlimited.
        given = endless(args[0]) | endless(args[1])
        fails = ~((op("abs", result) < inf) | (given & endless(result)))
        if sign == "**":
            fails |= op("abs", args[1]) > limits.POWER
        builder.refuse(fails, f"{where} {_FAILURES[sign]}")
    return result


def in_range(builder: Builder, value: Expr, problem: str, most: float = HUGE) -> Expr:
    """A number that must be from 0 up to a limit."""

    def message(found: float) -> str:
        remedy = "max(0, ...)" if found < 0 else "min(...)"
        return f"{problem} ({found:g}). Keep it in range with {remedy}."

    low = value < -EPS if value.low < 0 else FALSE
    high = value > most + EPS if value.high > most else FALSE
    builder.emit(Fault(message), value, when=low | high)
    value = maximum(value, ZERO) if value.low < 0 else value
    return minimum(value, most) if value.high > most else value


def storable(builder: Builder, value: Expr, where: str) -> Expr:
    """A number that is to be kept from day to day, and so must not grow without limit."""
    if max(-value.low, value.high) > HUGE:
        builder.refuse(op("abs", value) > HUGE, f"{where} {_TOO_LARGE} Cap it with min().")
    return value
