"""The plainest reading of the form: one run at a time, on Python's own numbers.

It shares no code with the back ends, and has its own calendar, hashing and dice. A new node of the
form needs a `case` here.
"""

import math
import operator
from collections import Counter
from functools import cache
from hashlib import blake2b

from hardtack.ir import statements as s
from hardtack.ir import values as v
from hardtack.language.dice import Dice, decoded

WHOLE = 2**32


class RunError(Exception):
    """The run met an error in the rules."""


@cache
def digest(text):
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little")


def scrambled(number, *address):
    mask, factor = divmod(digest("\n".join(map(str, address))), WHOLE)
    number = (number ^ mask) * 0x7FEB352D % WHOLE
    return (number ^ number // 65536) * (factor | 1) % WHOLE


def one_throw(dice):
    """The ways for one die to come to rest on each face, after any rerolls."""
    faces, again = range(1, dice.sides + 1), set(dice.rerolled)
    if dice.rerolls_once:
        return Counter(b if a in again else a for a in faces for b in faces)
    return Counter(face for face in faces if face not in again)


def worth(dice, face):
    return dice.scores[face - 1] if dice.scores else face


@cache
def one_die(dice, explosions):
    """The ways to get each total."""
    again = one_die(dice, explosions - 1) if explosions and dice.sides > 1 else {0: 1}
    totals = Counter()
    for face, ways in one_throw(dice).items():
        for more, further in again.items():
            bursts = face in (dice.bursts or [dice.sides])
            totals[worth(dice, face) + more * bursts] += ways * further
    return totals


@cache
def ways_to_roll(dice):
    """Each result from low to high, with the ways to get it, by adding one die at a time."""
    hands = {(): 1}
    scored_last = dice.counts and (dice.highest or dice.lowest)  # kept by face, and then counted
    die = one_throw(dice) if scored_last else one_die(dice, dice.explode)
    for _ in range(dice.count):
        larger = Counter()
        for hand, ways in hands.items():
            for face, more in die.items():
                held = [*hand, face if dice.at_least is None else int(face >= dice.at_least)]
                if dice.highest is not None:
                    held = sorted(held, reverse=True)[: dice.highest]
                elif dice.lowest is not None:
                    held = sorted(held)[: dice.lowest]
                else:
                    held = [sum(held)]
                larger[tuple(held)] += ways * more
        hands = larger
    totals = Counter()
    for hand, ways in hands.items():
        totals[sum(worth(dice, n) if scored_last else n for n in hand)] += ways
    return sorted(totals.items())


def share_hit(weights, uniform_draw):
    so_far, total = 0, sum(weights)
    for position, weight in enumerate(weights):
        so_far += weight
        if uniform_draw * total < so_far * WHOLE:
            return position
    raise AssertionError(uniform_draw)


def face_shown(dice, uniform_draw):
    if dice == Dice(1, dice.sides):
        return uniform_draw // math.ceil(WHOLE / dice.sides)
    return share_hit([ways for _, ways in ways_to_roll(dice)], uniform_draw)


def divided(a, b):
    return a / b if b else a * math.copysign(math.inf, b)


def power(a, b):
    try:
        return math.pow(a, b)
    except OverflowError:
        return math.inf
    except ValueError:
        return math.nan if a else math.inf


def unless_nan(choose):
    return lambda a, b: choose(a, b) if a == a and b == b else math.nan


OPERATORS = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "lt", "le", "eq", "abs")},
    "div": divided,
    "pow": power,
    "min": unless_nan(min),
    "max": unless_nan(max),
    "floor": lambda x: float(math.floor(x)) if math.isfinite(x) else x,
    "rint": lambda x: float(round(x)) if math.isfinite(x) else x,
    "not": operator.not_,
    "bits": operator.and_,
    "number": float,
    "index": int,
}
TYPES = {v.Kind.NUMBER: float, v.Kind.TRUTH: bool, v.Kind.INDEX: int}


class Run:
    """Plays one run, and keeps its `outputs`, the settings that it `read`, and its `bands`."""

    def __init__(self, program, plan, cell, number, seed):
        self.seed, self.key = seed, number
        for turn in range(3):
            self.key = scrambled(self.key, "runs", 0, turn)
            self.key ^= self.key // 65536
        self.state = {(v.RUN,): number, (program.batch.slot,): cell}
        self.outputs, self.read, self.bands = {}, set(), {}
        self.play(plan.opening)
        day = 0
        while self.state[(program.world.travelling,)] > 0:
            day += 1
            self.play(plan.world)
            for party, start, phases in zip(program.parties, plan.starts, plan.days, strict=True):
                if day == party.context.party.start_day:
                    self.play(start)
                if self.state.get((party.going,)):
                    for block in phases.values():
                        self.play(block)
        self.play(plan.closing)

    def value(self, expr):
        match expr:
            case v.Load():
                return self.state.get((expr.slot, *map(self.value, expr.args)), TYPES[expr.kind]())
            case v.Const():
                return TYPES[expr.kind](expr.value)
            case v.Op():
                return OPERATORS[expr.name](*map(self.value, expr.args))
            case v.Select():
                return self.value(expr.args[1 if self.value(expr.args[0]) else 2])
            case v.Lookup():
                spans = zip(map(self.value, expr.args), expr.table.shape, strict=True)
                return expr.table.item(*(max(min(at, size - 1), 0) for at, size in spans))
            case v.LazyLookup():
                *keys, last = map(self.value, expr.args)
                return TYPES[expr.kind](expr.table.row(*keys)[last])
            case v.Search():
                sought = self.value(expr.args[0])
                return sum(not sought < edge for edge in expr.edges)
            case v.UniformDraw(site=site):
                day, member, attempt = map(self.value, expr.args)
                name = [*site.members, ""][member]
                return scrambled(self.key, self.seed, site.party, name, site.address, day, attempt)
            case v.Face(faces=faces):
                uniform_draw = self.value(expr.uniform_draw)
                if faces.dice:
                    return face_shown(faces.dice, uniform_draw)
                return share_hit(faces.weights, uniform_draw)
            case v.Under():
                return self.value(expr.uniform_draw) < self.value(expr.args[1])
            case v.Rolled():
                try:
                    dice = decoded(int(self.value(expr.args[1])))
                except ValueError as error:
                    raise RunError(f"{expr.uniform_draw.site.where} {error}.") from None
                return float(ways_to_roll(dice)[face_shown(dice, self.value(expr.uniform_draw))][0])
        raise NotImplementedError(expr)

    def set(self, slot, value, *position):
        """Also checks what the passes rely on: that a slot holds only what it declares."""
        assert type(value) is TYPES[slot.kind], (slot, value)
        assert all(0 <= at < slot.length for at in position), (slot, position)
        self.state[slot, *position] = value

    def play(self, block):
        for statement in block:
            args, blocks = statement.args, statement.blocks
            match statement:
                case s.Let() | s.Store():
                    self.set(statement.slot, *map(self.value, args))
                case s.If():
                    self.play(blocks[0 if self.value(args[0]) else 1])
                case s.Loop():
                    for turn in range(statement.cap):
                        if not self.value(args[0]):
                            break
                        self.set(statement.slot, turn)
                        self.play(blocks[0])
                case s.Each():
                    self.set(statement.slot, self.value(args[0]))
                    self.play(blocks[0])
                case s.Call():
                    self.play(statement.routine.body)
                case s.Emit():
                    if self.value(args[0]):
                        self.tell(statement.sink, [self.value(arg) for arg in args[1:]])
                case _:
                    raise NotImplementedError(statement)

    def tell(self, sink, values):
        match sink:
            case s.Fault():
                raise RunError(sink.message(*values))
            case s.ParameterRead():
                self.read |= sink.paths
            case s.Output():
                self.outputs[sink.party, sink.name] = float(values[0])
            case s.Band():
                self.bands[sink.series, values[0]] = values[1]
