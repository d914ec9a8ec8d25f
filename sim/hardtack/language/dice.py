"""Dice: what a roll can show, how likely each result is, and how luck picks one."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import ndarray

from hardtack import limits

if TYPE_CHECKING:
    import icepool

DRAW_RANGE = 2**32
"""A draw of luck is a whole number from 0 up to this."""

_GUIDE_SHIFT = 20

FIELDS = {
    "count": 128,
    "sides": 1024,
    "highest": 128,
    "lowest": 128,
    "at_least": 32768,
    "explode": 32,
}
"""For dice packed into one number, the base of each digit. See `decoded`."""


@dataclass(frozen=True)
class Dice:
    """A handful of like dice, read as one number. Raises ValueError with the remedy."""

    count: int
    sides: int
    highest: int | None = None
    lowest: int | None = None
    at_least: int | None = None
    """If set, the result is how many dice show this or more."""
    explode: int = 0
    """How many times a die that shows its top face is rolled again and added."""
    bursts: tuple[int, ...] = ()
    """The faces that explode, in place of the top one."""
    compounds: bool = False
    """Whether notation made a die's explosions part of that die, and not further dice."""
    rerolled: tuple[int, ...] = ()
    rerolls_once: bool = False
    scores: tuple[int, ...] = ()
    """What each face is worth, if not what it shows."""
    counts: bool = False
    """Whether those scores are successes."""
    typed: str = ""
    """Its notation, if it has more to it than dice to keep."""
    ambiguity: str = field(default="", compare=False)
    """Why the comparison that it starts cannot be used as a number, if it cannot."""

    def __post_init__(self) -> None:
        if self.explode > limits.EXPLODE:
            raise ValueError(f"A die can explode {limits.EXPLODE} times at most")
        if not (0 <= self.count <= limits.DICE and 1 <= self.sides <= limits.SIDES):
            raise ValueError(f"Roll 0 to {limits.DICE} dice of 1 to {limits.SIDES:,} sides")
        kept = [count for count in (self.highest, self.lowest) if count is not None]
        most = limits.KEPT_DICE_TIMES_SIDES if any(kept) else limits.DICE_TIMES_SIDES
        if self.count * self.sides * (1 + self.explode) > most:
            raise ValueError(f"The limit on dice times sides is {most:,} for such a roll")
        if min([*kept, self.explode]) < 0 or len(kept) > 1:
            raise ValueError("Keep either the highest or the lowest dice, and not fewer than none")

    def __repr__(self) -> str:
        """Part of the addresses of dice in an order's conditions, so it must not change."""
        numbers = ", ".join(f"{name}={getattr(self, name) or 0}" for name in FIELDS)
        return f"Dice({numbers}){self.typed}"

    def __str__(self) -> str:
        ends = (("kh", self.highest), ("kl", self.lowest))
        kept = "".join(f"{end}{count}" for end, count in ends if count is not None)
        counted = "" if self.at_least is None else f" (counting {self.at_least}+)"
        explodes = "!" if self.explode else ""
        return self.typed or f"{self.count}d{self.sides}{explodes}{kept}{counted}"


def decoded(code: int) -> Dice:
    """Dice from a number with a digit for each of FIELDS: 0 if not given, or else it plus 2."""
    given: dict[str, Any] = {}
    for name, base in FIELDS.items():
        code, digit = divmod(code, base)
        if digit:
            given[name] = digit - 2
    return Dice(**given)


@dataclass(eq=False)
class Faces:
    """The results of a roll from low to high, with whole-number weights."""

    results: ndarray
    weights: list[int]
    dice: Dice | None = None

    @cached_property
    def below(self) -> ndarray:
        """The chance of showing less than each face, and then 1."""
        total = sum(self.weights)
        return np.array([weight / total for weight in accumulate(self.weights, initial=0)])

    @cached_property
    def stride(self) -> int:
        """For one fair die, the luck that each face takes; otherwise 0."""
        fair = self.dice and self.dice == Dice(1, self.dice.sides) and self.dice.sides > 1
        return -(-DRAW_RANGE // len(self.weights)) if fair else 0

    @cached_property
    def cuts(self) -> ndarray:
        """The least luck that shows each face after the first. More luck never shows less."""
        if self.stride:
            return np.arange(1, len(self.weights)) * self.stride
        total = sum(self.weights)
        return np.array(
            [-(-n * DRAW_RANGE // total) for n in accumulate(self.weights[:-1])], np.int64
        )

    @cached_property
    def _guide(self) -> ndarray:
        """The face for each coarse slice of luck, or -1 where a slice holds several."""
        starts = np.arange(0, DRAW_RANGE, 1 << _GUIDE_SHIFT)
        first = np.searchsorted(self.cuts, starts, side="right")
        last = np.searchsorted(self.cuts, starts + (1 << _GUIDE_SHIFT) - 1, side="right")
        return np.where(first == last, first, -1)

    def shown_by(self, luck: ndarray) -> ndarray:
        """The position of the face that each draw lands on."""
        if self.stride:
            return (luck // np.uint32(self.stride)).astype(np.intp)
        faces = self._guide.take((luck >> _GUIDE_SHIFT).astype(np.intp), mode="clip")
        unsure = (faces < 0).nonzero()[0]
        faces[unsure] = np.searchsorted(self.cuts, luck[unsure], side="right")
        return faces


@lru_cache(maxsize=1024)
def faces_of(dice: Dice) -> Faces:
    """The exact distribution of a roll."""
    if dice == Dice(1, dice.sides):
        return Faces(np.arange(1.0, dice.sides + 1), [1] * dice.sides, dice)
    if 0 in (dice.count, dice.highest, dice.lowest):
        return Faces(np.zeros(1), [1], dice)
    import icepool

    die, least = icepool.d(dice.sides), dice.at_least
    if dice.rerolled:
        die = die.reroll(dice.rerolled, depth=1 if dice.rerolls_once else "inf")
    if dice.counts and (dice.highest or dice.lowest):
        pool = die.pool(dice.count)
        kept = pool.highest(dice.highest) if dice.highest else pool.lowest(dice.lowest)
        return _faces(kept.sum(dict(enumerate(dice.scores, 1))), dice)
    bursts, rolled = dice.bursts or (dice.sides,), die
    worth = dict(enumerate(dice.scores or range(1, dice.sides + 1), 1))
    die = rolled.map(worth)
    explosions = dice.explode if dice.sides > 1 else 0
    for _ in range(explosions):
        die = rolled.map(worth | {face: die + worth[face] for face in bursts})
    if least is not None:
        die = die.map(lambda face: int(face >= least))
    if dice.highest:
        total = die.highest(dice.count, min(dice.highest, dice.count))
    elif dice.lowest:
        total = die.lowest(dice.count, min(dice.lowest, dice.count))
    else:
        total = dice.count @ die
    return _faces(total, dice)


def _faces(total: "icepool.Die[int]", dice: Dice) -> Faces:
    return Faces(np.array(total.outcomes(), dtype=float), list(total.quantities()), dice)
