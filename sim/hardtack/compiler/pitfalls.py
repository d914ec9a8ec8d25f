"""Formulas that can be read, but that would not do what a designer means by them."""

from hardtack import limits
from hardtack.compiler.terms import (
    MisuseError,
    Term,
)
from hardtack.language.dice import Dice
from hardtack.language.syntax import Node


def die_for_range(low: int, high: int) -> Dice:
    """The die for a range that stands as an amount. Books mean 2d6 by 2-12, so only 1-n is sure."""
    if low == 1 and high <= limits.SIDES:
        return Dice(1, high)
    like = f"{low}d{high // low}, or " if low > 1 and high % low == 0 else ""
    even = f"1d{high - low + 1} {'+' if low else '-'} {abs(low - 1)}"
    raise MisuseError(
        f"{low}-{high} is ambiguous. For a roll, write {like}{even}. "
        f"To subtract, write {low} - {high}."
    )


def ambiguity_before_a_sign(left: Node) -> str:
    """What the parser doubted about any dice that stand just before a comparison's sign."""
    while left.kind == "sign":
        left = left.parts[-1]
    return left.value.ambiguity if left.kind == "dice" else ""


def counts_heads(node: Node) -> bool:
    """Whether `alive` is divided, rolled for or compared in a way that suits only a head count."""
    others = [part for part in node.parts if (part.kind, part.value) != ("name", "alive")]
    if len(others) == len(node.parts):
        return False
    if node.kind == "compare":
        return any(part.kind == "number" and part.value > 1 for part in others)
    if node.kind == "sign" and node.value == "*":
        return any(part.kind == "dice" for part in others)
    return (node.kind, node.value) in (("sign", "/"), ("sign", "//"), ("call", "roll"))


def check_target(roll: Node, target: Term) -> None:
    """Refuses to test plain dice against a book's "2 in 6" or "on 1-2" that was typed as it is."""
    if roll.kind == "dice" and target.typed_as == "chance":
        raise MisuseError(
            "It compares dice with a fraction. For 2 in 6, write 1d6 <= 2, or happens(2/6)."
        )
    if roll.kind == "dice" and target.typed_as == "range":
        raise MisuseError(
            'It compares dice with a value such as "1-2", which is a roll of its own. Give the '
            "value as 2 and test with <=, or as [1, 2] and test with `in`."
        )
