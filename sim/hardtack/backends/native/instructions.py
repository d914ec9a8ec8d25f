"""LLVM's own operations, as text. Only numbers and names made here go in, never a file's text."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from hardtack.backends.native.layout import Header, MemoryLayout, Need

REAL, INDEX, TRUTH = "double", "i32", "i1"
NARROW = "i16"
"""The type of a number that is kept as a count of quarters."""
UNLIKELY = ", !prof !0"
_SUFFIXES = {REAL: "f64"}
_CHANGE_NOTHING = (("mul", 1), ("shl", 0))


@dataclass(slots=True)
class Value:
    text: str
    type: str
    """Of one lane."""
    wide: bool
    """Whether it has a value for each lane, or one for them all.

    A wide truth is one integer, with a bit for each lane. Any other wide value is a vector.
    """


def literal(value: float, type_: str) -> Value:
    text = f"0x{struct.pack('>d', value).hex()}" if type_ == REAL else str(int(value))
    return Value(text, type_, False)


def vector_of(numbers: Sequence[int]) -> str:
    return f"<{', '.join(f'i32 {n}' for n in numbers)}>"


class Instructions:
    """Writes the body of one function, whose arguments are %state and %pool."""

    def __init__(self, layout: MemoryLayout, declared: set[str]) -> None:
        """`declared` collects the declarations of the functions that are called."""
        self.layout, self.lanes, self.declared = layout, layout.lanes, declared
        self.word = f"i{layout.lanes}"
        """The type that has a bit for each lane."""
        self.lines: list[str] = []
        self.label, self.started = "entry", 0
        """The latest label, and its line."""
        self._names = count()

    def type(self, value: Value) -> str:
        if not value.wide:
            return value.type
        return self.word if value.type == TRUTH else self.vector(value.type)

    def vector(self, type_: str) -> str:
        return f"<{self.lanes} x {type_}>"

    def typed(self, value: Value) -> str:
        return f"{self.type(value) if value.wide else value.type} {value.text}"

    def name(self) -> str:
        return f"%v{next(self._names)}"

    def emit(self, text: str, type_: str, wide: bool = False) -> Value:
        name = f"%v{next(self._names)}"
        self.lines.append(f"{name} = {text}")
        return Value(name, type_, wide)

    # Control.

    def labels(self, number: int) -> list[str]:
        return [f"b{next(self._names)}" for _ in range(number)]

    def start(self, label: str) -> None:
        self.label, self.started = label, len(self.lines)
        self.lines.append(f"{label}:")

    def jump(self, test: Value | None, *labels: str, weights: str = "") -> None:
        targets = ", ".join(f"label %{label}" for label in labels)
        self.lines.append(f"br {f'i1 {test.text}, ' if test else ''}{targets}{weights}")

    def call(self, name: str, result: str, *args: Value) -> str:
        self.declared.add(f"declare {result} @{name}({', '.join(map(self.type, args))})")
        return f"call {result} @{name}({', '.join(map(self.typed, args))})"

    def ask(self, need: Need, number: Value) -> None:
        """Calls Python."""
        function = self.header(Header.ASK).text
        self.lines.append(f"call i64 {function}(i64 {int(need)}, {self.typed(number)}) cold")

    # Arithmetic.

    def wide(self, value: Value) -> Value:
        if value.wide:
            return value
        if value.type == TRUTH and not value.text.startswith("%"):
            return Value(str(-int(value.text)), TRUTH, True)
        if value.type == TRUTH:
            return self.emit(f"sext i1 {value.text} to {self.word}", TRUTH, True)
        if not value.text.startswith("%"):
            return Value(f"splat ({value.type} {value.text})", value.type, True)
        vector, indexes = self.vector(value.type), f"{self.vector(INDEX)} zeroinitializer"
        one = self.emit(f"insertelement {vector} poison, {self.typed(value)}, i32 0", value.type)
        return self.emit(
            f"shufflevector {vector} {one.text}, {vector} poison, {indexes}", value.type, True
        )

    def alike(self, left: Value, right: Value | float) -> tuple[Value, Value]:
        """Two operands, both wide if either is."""
        if not isinstance(right, Value):
            right = literal(right, left.type)
        return (left, right) if left.wide == right.wide else (self.wide(left), self.wide(right))

    def binary(self, operation: str, left: Value, right: Value | float) -> Value:
        if isinstance(right, int) and (operation, right) in _CHANGE_NOTHING:
            return left
        left, right = self.alike(left, right)
        return self.emit(f"{operation} {self.typed(left)}, {right.text}", left.type, left.wide)

    def negated(self, truth: Value) -> Value:
        return self.binary("xor", truth, 1)

    def compare(self, predicate: str, left: Value, right: Value | float) -> Value:
        holds = self._lanewise(predicate, *self.alike(left, right))
        if holds.type == TRUTH:
            return holds
        return self.emit(f"bitcast {self.typed(holds)} to {self.word}", TRUTH, True)

    def _lanewise(self, predicate: str, left: Value, right: Value) -> Value:
        """A comparison in the form that LLVM's `select` takes."""
        operation = "fcmp" if left.type == REAL else "icmp"
        result = self.vector(TRUTH) if left.wide else TRUTH
        return self.emit(f"{operation} {predicate} {self.typed(left)}, {right.text}", result)

    def preferred(self, predicate: str, left: Value, right: Value) -> Value:
        """The left where it stands so to the right, and elsewhere the right."""
        left, right = self.alike(left, right)
        return self.select(self._lanewise(predicate, left, right), left, right)

    def select(self, test: Value, then: Value, otherwise: Value) -> Value:
        if test.wide and then.type == TRUTH:
            elsewhere = self.binary("and", self.negated(test), otherwise)
            return self.binary("or", self.binary("and", test, then), elsewhere)
        if test.wide:
            then, lanes = self.wide(then), self.vector(TRUTH)
            test = self.emit(f"bitcast {self.typed(test)} to {lanes}", lanes)
        choices = self.alike(then, otherwise)
        text = f"select {', '.join(map(self.typed, (test, *choices)))}"
        return self.emit(text, then.type, choices[0].wide)

    def cast(self, operation: str, value: Value, type_: str) -> Value:
        result = self.type(Value("", type_, value.wide))
        return self.emit(f"{operation} {self.typed(value)} to {result}", type_, value.wide)

    def intrinsic(self, name: str, *values: Value, scalars: Sequence[Value] = ()) -> Value:
        first, *_ = args = self.alike(*values) if len(values) == 2 else values
        suffix = _SUFFIXES.get(first.type, first.type)
        name = f"llvm.{name}.v{self.lanes}{suffix}" if first.wide else f"llvm.{name}.{suffix}"
        text = self.call(name, self.type(first), *args, *scalars)
        return self.emit(text, first.type, first.wide)

    def shuffle(self, first: Value, picks: range, type_: str, second: str = "poison") -> Value:
        """Some elements of one vector, or of two laid end to end, as a value of its own type."""
        chosen = f"<{len(picks)} x i32> {vector_of(picks)}"
        text = f"shufflevector {self.typed(first)}, {self.type(first)} {second}, {chosen}"
        return self.emit(text, f"<{len(picks)} x {type_}>")

    def bits(self, mask: Value) -> Value:
        """A truth as a plain integer, with a bit for each lane."""
        return Value(self.wide(mask).text, self.word, False)

    def any(self, mask: Value) -> Value:
        return self.compare("ne", self.bits(mask), 0) if mask.wide else mask

    # Memory.

    def at(self, base: str, offset: Value | int, unit: str = "i8") -> str:
        steps = f"i64 {offset}" if isinstance(offset, int) else self.typed(offset)
        return self.emit(f"getelementptr {unit}, ptr {base}, {steps}", "ptr").text

    def read(self, pointer: str, type_: str, wide: bool = False) -> Value:
        whole = self.type(Value("", type_, True)) if wide else type_
        return self.emit(f"load {whole}, ptr {pointer}, align 1", type_, wide)

    def write(self, value: Value, pointer: str, whole: bool = False) -> None:
        """`whole` stops LLVM making it a masked store, which a later load must wait for."""
        store = "store volatile" if whole else "store"
        self.lines.append(f"{store} {self.typed(value)}, ptr {pointer}, align 1")

    def header(self, word: Header, type_: str = "ptr") -> Value:
        return self.read(self.at("%state", word * 8), type_)

    def gather(self, table: str, positions: Value, type_: str) -> Value:
        loaded = INDEX if type_ == NARROW else type_  # no processor gathers 16 bits
        name = f"llvm.masked.gather.v{self.lanes}{_SUFFIXES.get(loaded, loaded)}.v{self.lanes}p0"
        pointers = Value(self.at(table, positions, type_), "ptr", True)
        everywhere = Value("splat (i1 1)", self.vector(TRUTH), False)
        args = pointers, literal(1, INDEX), everywhere, Value("poison", loaded, True)
        found = self.emit(self.call(name, self.vector(loaded), *args), loaded, True)
        return found if loaded == type_ else self.cast("trunc", found, type_)
