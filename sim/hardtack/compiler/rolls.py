"""Terms that depend on luck, and what a diary is told of them."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from math import prod

import numpy as np

from hardtack import limits
from hardtack.compiler.arithmetic import OPERATIONS
from hardtack.compiler.terms import EPS, Averaging, MisuseError, Scope, Term
from hardtack.errors import HeadcountsDifferError
from hardtack.ir.builder import Builder, is_rolled
from hardtack.ir.grids import fixed, grid, jointly, size
from hardtack.ir.statements import Entry, Fault, Loop, is_parameter_read, reads_of, unguarded
from hardtack.ir.values import (
    FALSE,
    ZERO,
    DrawSite,
    Expr,
    Face,
    Rolled,
    Under,
    UniformDraw,
    const,
    draw,
    folded,
    index,
    index_slot,
    load,
    lookup,
    maximum,
    minimum,
    number,
    op,
    total,
    uniform_draw,
)
from hardtack.language.dice import DRAW_RANGE, FIELDS, Dice, Faces, faces_of

DIARY, TESTS = "diary", "tests"
MOST_AVERAGED = 10_000
_WHOLE = "Dice come in whole numbers. Round with floor() or ceil()."
_NOT_EXACT = "Exact odds need fixed dice, not happens() or a varying roll()."
CHANCE_RANGE = "A chance runs from 0 to 1: write 0.25 for 25%."


class Roller:
    """Rolls the dice of one party, or with no name, of the world."""

    def __init__(
        self, builder: Builder, day: Expr, party: str, members: tuple[str, ...], has_diary: bool
    ) -> None:
        self.builder, self.day, self.party, self.members = builder, day, party, members
        self.headcounts_differ = False
        """Whether some of the members are in only some cells."""
        self.has_diary = has_diary
        """Whether all that happens is narrated."""
        self.tells_tests = False
        """Whether exact odds hear of each roll against a target."""
        self.unranked: set[str] = set()
        """The addresses of rolls that only pick a row of a table, so that no face is the better."""
        self.last_narrated: Expr | None = None
        """What the latest roll that a diary was told of shows."""

    def narrate(
        self, kind: str, member: Expr | None, facts: Mapping[str, object] = {}, **told: Term | Expr
    ) -> None:
        """Tells a diary, if there is one, of something that happens."""
        if self.has_diary:
            terms = {
                name: each if isinstance(each, Term) else Term(each) for name, each in told.items()
            }
            words = {name: term.options for name, term in terms.items() if term.options}
            words["member"] = [*self.members, ""]
            entry = Entry(
                DIARY, self.party, ("day", "member", *terms), words, {"kind": kind, **facts}
            )
            values = (term.expr for term in terms.values())
            self.builder.emit(entry, self.day, member or index(len(self.members)), *values)

    def test(self, success: Expr, scope: Scope, **told: Term) -> None:
        """Tells exact odds, if their probe asks, of a roll against a target."""
        if scope.narrated and scope.reports_tests and self.tells_tests:
            sides = (told[name] for name in ("target", "total") if name in told)
            aims = [side.number for side in sides if not (is_rolled(side.expr) or side.options)]
            entry = Entry(TESTS, self.party, ("success", "target"), facts={"scope": scope})
            self.builder.emit(entry, success, *aims[:1])

    def refuse(self, when: Expr, scope: Scope, problem: str, *values: Expr) -> None:
        """Stops on the first day that a condition holds. The values fill the `{}` of `problem`."""

        def message(day: float, *found: float) -> str:
            return f"{scope.where} On day {day:g}, {problem.format(*found)}"

        self.builder.emit(Fault(message), self.day, *values, when=when)

    def _uniform_draw(
        self, scope: Scope, faces: Faces | None = None, where: str = ""
    ) -> UniformDraw:
        site = DrawSite(self.party, self.members, scope.address, faces, where)
        return uniform_draw(site, self.day, scope.member or index(len(self.members)), scope.attempt)

    def face(self, faces: Faces, scope: Scope) -> Expr:
        """The position of the face that comes up at the scope's address."""
        if len(faces.weights) == 1:
            return index(0)
        if not scope.averaging:
            return draw(Face, self._uniform_draw(scope, faces))
        # Inside total() and the like each member has dice of their own: one digit of the counter.
        sides = len(faces.weights)
        rollers = 1 if scope.member is scope.averaging.member else self.headcount()
        limit_results(sides**rollers)
        digits = np.arange(sides**rollers)[:, None] // sides ** np.arange(rollers) % sides
        counter = index_slot("face", len(digits), uniform=True, local=True, steady=True)
        weights = [prod(faces.weights[digit] for digit in row) for row in digits.tolist()]
        scope.averaging.rolls.append((counter, weights))
        digit = scope.member if rollers > 1 and scope.member else index(0)
        return lookup(digits, load(counter), digit)

    def roll(self, dice: Dice, scope: Scope) -> Expr:
        faces = faces_of(dice)
        face, results = self.face(faces, scope), faces.results
        gapless = results[-1] - results[0] == len(results) - 1
        shown = number(face) + results[0] if gapless else lookup(results, face)
        if scope.narrated:
            facts = {"dice": str(dice), "counts": dice.counts or dice.at_least is not None}
            self.narrate("roll", scope.member, facts, shows=shown)
            self.last_narrated = shown
        return shown

    def roll_of(self, numbers: Mapping[str, Expr], scope: Scope) -> Expr:
        """A roll whose number or size of dice is a formula."""
        given = {name: fixed(value) for name, value in numbers.items()}
        known = {name: value for name, value in given.items() if value is not None}
        if len(known) == len(given) and self.builder.live:
            if not all(abs(x) < DRAW_RANGE and abs(x - round(x)) <= EPS for x in known.values()):
                raise MisuseError(_WHOLE)
            try:
                dice = Dice(**{name: round(x) for name, x in known.items()})  # type: ignore[arg-type]
            except ValueError as error:
                raise MisuseError(f"{error}.") from None
            return self.roll(dice, scope)
        whole = {name: OPERATIONS["round"](value) for name, value in numbers.items()}
        odd = [~(op("abs", numbers[name] - whole[name]) <= EPS) for name in numbers]
        self.builder.refuse(folded(Expr.__or__, odd, FALSE), f"{scope.where} {_WHOLE}")
        count, sides = whole["count"], whole["sides"]
        kept = "highest" in whole or "lowest" in whole
        most = limits.KEPT_DICE_TIMES_SIDES if kept else limits.DICE_TIMES_SIDES
        size = count * sides * (whole.get("explode", ZERO) + 1)
        for wrong, remedy in (
            (sides < 1, "A die needs a side. Guard it, as in `1d(size) if size > 0 else 0`."),
            (count < 0, "Keep the number of dice in range with max(0, ...)."),
            (
                (count > limits.DICE) | (sides > limits.SIDES) | (size > most),
                f"The limits are {limits.DICE} dice, {limits.SIDES:,} sides, and {most:,} for dice "
                "times sides, with any explosions. Cap it with min().",
            ),
        ):
            self.refuse(wrong, scope, f"it comes to {{:g}}d{{:g}}. {remedy}", count, sides)
        return self.varying(whole, scope)

    def varying(self, numbers: Mapping[str, Expr], scope: Scope, most: float = Rolled.high) -> Expr:
        """A roll of whatever dice some whole numbers describe in each run."""
        if scope.averaging and self.builder.live:
            raise MisuseError(_NOT_EXACT)
        digits, base = [], 1
        for name, radix in FIELDS.items():
            if name in numbers:
                digits.append(minimum(maximum(numbers[name] + 2, 1), radix - 1) * base)
            base *= radix
        result = self.builder.variable("roll", ZERO, Rolled.low, most)
        result.rolled = result.steady = True
        with self.builder.each("dice", total(digits)) as dice_code:
            self.builder.store(
                result, draw(Rolled, self._uniform_draw(scope, where=scope.where), dice_code)
            )
            if scope.narrated:
                facts = {"counts": "at_least" in numbers}
                self.narrate("roll", scope.member, facts, dice=dice_code, shows=load(result))
        return load(result)

    def headcount(self) -> int:
        if self.headcounts_differ and self.builder.live:
            raise HeadcountsDifferError
        return len(self.members)

    def happens(self, chance: Expr, scope: Scope) -> Expr:
        """True with the given chance."""
        if fixed(chance) in (0, 1):
            return const(bool(fixed(chance)))
        if scope.averaging and self.builder.live:
            raise MisuseError(_NOT_EXACT)
        if chance.low < 0 or chance.high > 1:
            self.builder.refuse(
                (chance < -EPS) | (chance > 1 + EPS), f"{scope.where} {CHANCE_RANGE}"
            )
        if scope.narrated:
            self.narrate("chance", scope.member, chance=chance)
        return draw(Under, self._uniform_draw(scope), chance * DRAW_RANGE)

    def pick(self, weights: Mapping[str, Expr], scope: Scope) -> Term:
        """One of the words, each as likely as its weight."""
        names = sorted(weights)
        joint = jointly(*(weights[name] for name in names))
        if not joint or not names or any(map(is_rolled, weights.values())):
            raise MisuseError(
                "pick() needs a table of plain weights, such as { rabbit = 3, elk = 1 }."
            )
        axes, shape = joint[0], [size(axis) for axis in joint[0]]
        stacked = np.stack([np.broadcast_to(cells, shape) for cells in joint[1]], axis=-1)
        running = np.cumsum(np.abs(np.nan_to_num(stacked)), axis=-1)
        unfit = np.asarray((stacked < 0).any(axis=-1) | (running[..., -1] == 0))
        problem = "Weights cannot be negative, and one must be above 0."
        self.builder.refuse(lookup(unfit, *axes), f"{scope.where} {problem}")
        cuts = np.ceil(running / np.where(unfit, 1, running[..., -1])[..., None] * DRAW_RANGE)
        likely = np.asarray((stacked > 0).reshape(-1, len(names)).any(axis=0) | unfit.all())
        names, cuts = [n for n, can in zip(names, likely, strict=True) if can], cuts[..., likely]
        if scope.averaging:
            # One roll serves every row of the table: its faces lie between all the rows' cuts.
            edges = np.unique([0, *cuts.ravel(), DRAW_RANGE]).astype(np.int64)
            picked = np.minimum((cuts[..., None, :] <= edges[:-1, None]).sum(-1), len(names) - 1)
            face = self.face(_between(tuple(edges.tolist())), scope)
            return Term(lookup(picked, *axes, face), names)
        if scope.narrated:
            likeliest = np.diff(cuts, prepend=0).max(axis=-1) / DRAW_RANGE
            self.narrate("chance", scope.member, chance=lookup(np.asarray(likeliest), *axes))
        drawn = self._uniform_draw(scope)

        def among(first: int, last: int) -> Expr:
            if first == last:
                return index(first)
            middle = (first + last) // 2
            early = draw(Under, drawn, lookup(np.asarray(cuts[..., middle]), *axes))
            return self.builder.either(
                early, lambda: among(first, middle), lambda: among(middle + 1, last)
            )

        return Term(among(0, len(names) - 1), names)

    def average(self, build: Callable[[Scope], Expr], scope: Scope) -> Expr:
        """The exact mean of a number over the dice that building it rolls."""
        averaging = Averaging(scope.member)
        with self.builder.capture() as block:
            value = build(scope.but(averaging=averaging, narrated=False))
        counters = {counter for counter, _ in averaging.rolls}
        block = [unguarded(s) if is_parameter_read(s) and s.reads & counters else s for s in block]
        weights = {load(counter): np.array(each, float) for counter, each in averaging.rolls}
        found = grid(value)
        others = [axis for axis in found.axes if axis not in weights] if found else []
        read = reads_of(block).union(*(axis.reads for axis in others))
        if found and read.isdisjoint(counters):
            self.builder.add(block)
            own = [axis for axis in weights if axis in found.axes]
            cells, ways = found.along([*own, *others]).astype(float), 1.0
            for axis in own:
                cells, ways = np.tensordot(weights[axis], cells, 1), ways * weights[axis].sum()
            return lookup(np.asarray(cells / ways), *others)
        limit_results(prod(map(len, weights.values())))
        ways = prod(float(each.sum()) for each in weights.values())
        bounds = (min(value.low, 0) * ways, max(value.high, 0) * ways)
        summed = self.builder.variable("sum", ZERO, *bounds)
        with self.builder.capture() as body:
            self.builder.add(block)
            weight = folded(Expr.__mul__, [lookup(w, at) for at, w in weights.items()], const(1))
            self.builder.increase(summed, weight * value)
        for counter, each in reversed(averaging.rolls):
            body = [Loop((const(True),), (tuple(body),), slot=counter, cap=len(each))]
        self.builder.add(body)
        return load(summed) / ways


def limit_results(results: int) -> None:
    if results > MOST_AVERAGED:
        raise MisuseError(f"It averages over more than {MOST_AVERAGED:,} results of the dice.")


@lru_cache(maxsize=256)
def _between(edges: tuple[int, ...]) -> Faces:
    """A roll with a face for each stretch of draws between some edges."""
    return Faces(np.arange(len(edges) - 1.0), np.diff(edges).tolist())
