"""Parsing formulas and scripts into small trees.

Python's `ast` reads the text, and only the forms listed here are copied out of its tree. Nothing
that a file says is ever executed as Python.
"""

import ast
import re
import textwrap
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Literal

from hardtack import limits
from hardtack.language.notation import (
    COUNTED,
    DICE,
    ambiguity_in,
    multiplied,
    read_dice,
    with_computed_dice,
)
from hardtack.language.rows import DIGIT_DICE
from hardtack.language.words import label, number, plain_signs, word

_SIGNS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
    ast.Pow: "**", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==",
    ast.NotEq: "!=", ast.In: "in", ast.NotIn: "not in", ast.And: "and", ast.Or: "or",
}  # fmt: skip
_DIGITS = rf"(?<=[\w\]]\[)1?d(?P<digits>{'|'.join(DIGIT_DICE)})(?=\])"
"""A die such as d66 as a table's key, where the rows can show what it means."""
_TOKENS = re.compile(
    r"""(?P<kept>'[^'\n]*'|"[^"\n]*")|(?P<comment>\#[^\n]*)|(?P<curly>[“”‘’„])"""
    rf"|{_DIGITS}|(?P<half>(?<![\w.])1/2d\d+)"
    r"|(?<![\w.])\d*d(?P<piercing>\d+)!?p(?![a-z_])"
    rf"|(?P<dice>{DICE})|(?<![\w.])(?P<zeros>0+)(?=[1-9])|(?P<backward>(?<= )=[+-](?= ))"
    r"|(?P<percent>(?<=\d)%(?= *[+-]))|(?P<chat>^ */r(?:oll)? )"
    r"|(?<![\w.])(?P<times>\d+)(?: +in +|-in-)(?P<out_of>\d+)(?![\w.])"
    r"|(?P<private>(?<!\w)_\w*)"
)
_SPARE_KEYWORDS = re.compile(
    r"\b(as|assert|async|await|break|class|continue|def|del|except|finally|from|global|nonlocal"
    r"|raise|return|try|with|yield)\b|(?<=[^\s:]) *\bpass\b|\bpass\b(?= *\S)"
)
"""Python's own words, which make good names in a game. In capitals they are names to Python too."""
_REPEAT = re.compile(
    r"^( *)repeat +(?![+-]?=)([^:\n]+?)(?: +times?)?(?:,? +(until|while) +([^:\n]+))? *:",
    re.MULTILINE,
)
_RESPELLINGS = (
    (re.compile(r"\(0\+0\.5\)(?=d\d)"), "1/2"),  # ½d6
    (re.compile(r"\{([^{}\n]+,[^{}\n]+)\}kh?1?(?![\w.])"), r"max(\1)"),  # the better of two rolls
    (re.compile(r"\{([^{}\n]+,[^{}\n]+)\}kl1?(?![\w.])"), r"min(\1)"),
    (re.compile(r"(?<=\)) *x *(?=\d+(?![\w.]))|(?<=[\d)]) *(?<![a-z])x *(?=\d*d\d)"), " * "),
    (re.compile(r"(?<=[\d)]) +(?:per|a|each) +(?=(?:day|week|month|year)\b)"), "/"),
    (re.compile(r"(?<![\w.])(\d*d\d+) ?\[[a-z ]+\]"), r"\1"),  # a roll's label
)
_PHRASE = re.compile(r"[^\W\d](?:[\w ,&!?.:;'’/–—-]|(?<= )\([\w ,&!?.'’/-]*\))*")
_UNIT = re.compile(
    r"(?:(?<![\w.])[\d.]+ *|\) +)(?!(?:and|or|if|else|in|not|x|e|d|df)(?![a-z]))([a-z]+)\b(?! *\()"
    r"|([$£€¥]) *[\d_]"
)
"""Matches a word just after a number or a roll, as in 12 gp, or a sign of money before one."""
PER = "per"
"""The tag of a division that is typed as a rate is."""
_ALLOWED = "Formulas have numbers, dice, names, arithmetic, comparisons and table look-ups only"


@dataclass(frozen=True)
class Node:
    """One part of a formula or script: what it does, to which parts, and any fixed value."""

    kind: str
    """In a formula: number, word, name, dice, digits, range, sign, and, or, compare, either, entry,
    call, option or list. In a script: block, =, +=, -=, if, for, repeat or do."""
    parts: tuple["Node", ...] = ()
    value: Any = None
    """By its kind: the number, name, `Dice`, ends of the range, or signs of the comparison."""
    tag: str = field(default="", compare=False, repr=False)
    """Tells this part from others like it in the same line, for the addresses of dice."""
    line: int = field(default=0, compare=False, repr=False)

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def mentions(self, *kinds: str) -> set[str]:
        """The values of all the parts of these kinds, such as every "name"."""
        return {node.value for node in self._nodes if node.kind in kinds}

    @cached_property
    def _nodes(self) -> list["Node"]:
        return list(self.walk())


@lru_cache(maxsize=4096)
def parse_formula(text: str) -> Node:
    """The tree of one formula. Raises ValueError with the remedy."""
    source = " ".join(_prepared(text, limits.FORMULA_LENGTH).split())
    if not source:
        raise ValueError("It is empty. Write a formula or leave the key out.")
    tree = _python_tree(source, "eval")
    assert isinstance(tree, ast.Expression)
    if isinstance(tree.body, ast.Tuple):
        raise ValueError("A comma here is ambiguous. Write decimals with a point, as in 1.5.")
    return _Reader().formula(tree.body)


@lru_cache(maxsize=1024)
def parse_script(text: str) -> Node:
    """The tree of a script: a block of lines. Raises ValueError with the remedy."""
    source = textwrap.dedent(_prepared(text, limits.SCRIPT_LENGTH).expandtabs(4))
    tree = _python_tree(_REPEAT.sub(_as_while, source), "exec")
    assert isinstance(tree, ast.Module)
    return _Reader().block(tree.body)


def bare_word(text: str) -> str | None:
    """The word that `text` is, if it is a name or a few words, and no other formula."""
    try:
        tree = parse_formula(text)
    except ValueError:
        return word(text) if is_phrase(text) else None
    return tree.value if tree.kind == "name" else None


def is_phrase(text: str) -> bool:
    """Whether text could be a result as a chart prints it, such as "Wind & snow"."""
    return bool(_PHRASE.fullmatch(label(text))) and not re.search(rf"{DICE}|\b_", text.lower())


def is_script(text: str) -> bool:
    """Whether an entry of a table does something, or is empty, and so gives no value."""
    try:
        lines = parse_script(text).parts
    except ValueError:
        return "\n" in text.strip() and bool(re.search(r":\s*\n|[^<>=!]=[^=]", text))
    return len(lines) != 1 or lines[0].kind not in ("do", "block")


def _prepared(text: str, most: int) -> str:
    if len(text) > most:
        raise ValueError(f"It is too long. The limit is {most:,} characters.")
    source = plain_signs(text).lower().replace("\r\n", "\n")
    for pattern, plain in _RESPELLINGS:
        source = pattern.sub(plain, source)
    source = _TOKENS.sub(_rewrite, with_computed_dice(source))
    return _SPARE_KEYWORDS.sub(lambda found: found[0].upper(), source)


def _rewrite(token: re.Match[str]) -> str:
    """Turn dice into calls, which `ast` can read."""
    if token["curly"]:
        raise ValueError("It has curly quotes. Type straight ones (') instead.")
    if token["private"]:
        raise ValueError(f"Names cannot start with an underscore. {_ALLOWED}.")
    if token["times"]:
        raise ValueError(f'Write a chance as a fraction: "{token["times"]}/{token["out_of"]}".')
    if token["backward"]:
        sign = token["backward"][1]
        raise ValueError(f"Write {sign}= to change it by that much, or = {sign}1 to set it.")
    if token["percent"]:
        raise ValueError("Write a share as a decimal: 0.25 for 25%.")
    if token["half"]:
        die = "1d" + token["half"].partition("d")[2]
        raise ValueError(f"Half a die is ambiguous. Write ceil({die} / 2) or floor({die} / 2).")
    if sides := token["piercing"]:
        raise ValueError(
            f"Penetrating dice have no notation here. Name each, as `die = 1d{sides}!`, "
            f"and take 1 off for each explosion: `die - die // {sides}`."
        )
    if name := token["digits"]:
        return f"_digits({name!r}, {_TOKENS.sub(_rewrite, DIGIT_DICE[name])})"
    if not token["dice"]:
        return token["kept"] or ""
    roll, times = multiplied(token["dice"])
    before, after = token.string[: token.start()], token.string[token.end() :]
    dice, counted = read_dice(roll), re.search(COUNTED, before)
    ambiguity = "" if counted or times else ambiguity_in(dice, before, after)
    call = f"_dice({roll!r}, {ambiguity!r})"
    return call if times is None else f"({call} * {times})"


def _as_while(line: re.Match[str]) -> str:
    indent, times, how, test = line.groups()
    return f"{indent}while _{how or 'while'}(({times}), {test or 1}):"


def _python_tree(source: str, mode: Literal["eval", "exec"]) -> ast.AST:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source, mode=mode)
    except SyntaxError as error:
        where = f"Line {error.lineno}" if mode == "exec" else "It"
        hint = "Check its brackets, quotes and signs."
        if re.match(r" *(repeat\b|while _)", error.text or ""):
            hint = "Say how often at most: `repeat 3 times:` or `repeat 9 times until CONDITION:`."
        elif re.match(r" *for\b", error.text or ""):
            hint = "Write `for member in everyone:`, `in someone:` or `in best(score):`."
        elif isinstance(error, IndentationError):
            hint = "Indent the lines under each `if` alike, and no others."
        elif re.search(r"(?<![<>=!+-])=(?!=)", re.sub("'.*?'", "", source)) and mode == "eval":
            hint = "To compare, write ==, <= or >=."
        elif unit := _UNIT.search(re.sub(r"'.*?'|\".*?\"", "''", error.text or "")):
            hint = (
                "It must be a number or a formula, with no unit or other word beside a number. "
                f'Leave out "{unit[1] or unit[2]}": nothing is converted.'
            )
        elif re.search(r"\)\s*(_dice|!(?!=))|\w\s+_dice|\b\d*[a-z]?d\s*(\d|f\b|\()", source):
            hint = "Write dice as 2d6, 4d6kh3, 2d6! or (skill)d6, or else as roll(count, sides)."
        elif re.search(r"&&|\|\||!(?!=)", source):
            hint = "Write and, or and not as words."
        elif re.search(r"\d\s*%\s*($|\))", source):
            hint = "Write a share as a decimal: 0.25 for 25%."
        raise ValueError(f"{where} cannot be read ({error.msg.split('. ')[0]}). {hint}") from None
    except (RecursionError, MemoryError, ValueError):
        raise ValueError("It is too deeply nested, or has characters that are not text.") from None


class _Reader:
    """Copies the allowed forms out of a Python tree."""

    def __init__(self) -> None:
        self._in_line: Counter[str] = Counter()
        self._lines: Counter[str] = Counter()

    def block(self, lines: list[ast.stmt], depth: int = 0) -> Node:
        return Node("block", tuple(self._statement(line, depth + 1) for line in lines))

    def _statement(self, line: ast.stmt, depth: int) -> Node:
        self._in_line.clear()

        def made(kind: str, name: str, formula: ast.expr, *blocks: list[ast.stmt]) -> Node:
            tag = _numbered(self._lines, name)
            parts = (self.formula(formula, depth), *(self.block(b, depth) for b in blocks))
            return Node(kind, parts, name, tag, line.lineno)

        match line:
            case ast.Assign([ast.Name(name)], value):
                return made("=", word(name), value)
            case ast.AugAssign(ast.Name(name), ast.Add() | ast.Sub() as sign, value):
                return made(_SIGNS[type(sign)] + "=", word(name), value)
            case ast.If(test, body, orelse):
                return made("if", "if", test, body, orelse)
            case ast.For(ast.Name("member"), who, body, []):
                return made("for", "for", who, body)
            case ast.While(ast.Call(ast.Name("_while" | "_until" as how), [times, test]), body, []):
                counted = made("repeat", "repeat", times)
                parts = (*counted.parts, self.formula(test, depth), self.block(body, depth))
                return replace(counted, parts=parts, value=how[1:])
            case ast.Expr(ast.Name(name) | ast.Call(ast.Name(name)) as called) if name != "_dice":
                return made("do", word(name), called)
            case ast.Expr(ast.Subscript() | ast.Attribute() as row):
                return made("do", "row", row)
            case ast.Pass():
                return Node("block")
        raise ValueError(
            f"Line {line.lineno} is not allowed. Scripts have `name = formula`, `+=`, `-=`, "
            "`if`, `elif`, `else`, `for member in ...`, `repeat 3 times:`, `script()` and "
            "`table[1d6]` only."
        )

    def formula(self, node: ast.expr, depth: int = 0) -> Node:
        if depth > limits.FORMULA_DEPTH:
            raise ValueError(f"It is nested more than {limits.FORMULA_DEPTH} deep.")

        def made(kind: str, *parts: ast.expr, value: object = None, tagged: str = "") -> Node:
            tag = _numbered(self._in_line, tagged) if tagged else ""
            return Node(kind, tuple(self.formula(part, depth + 1) for part in parts), value, tag)

        match node:
            case ast.Constant(str(text)):
                return made("word", value=word(text))
            case ast.Constant(int() | float() as amount):
                return made("number", value=number(amount))
            case ast.Name("true" | "false" as truth):
                return made("number", value=truth == "true")
            case ast.Name(name):
                return made("name", value=word(name), tagged=word(name))
            case ast.Call(ast.Name("_dice"), [ast.Constant(str(roll)), ast.Constant(str(why))]):
                return made("dice", value=replace(read_dice(roll), ambiguity=why), tagged="dice")
            case ast.Call(ast.Name("_digits"), [ast.Constant(str(name)), spelled]):
                return made("digits", spelled, value=name)
            case ast.BinOp(low, ast.Sub(), high) if ends := _range(low, high):
                return made("range", value=ends, tagged="range")
            case ast.BinOp(low, ast.Sub(), ast.BinOp(high, ast.Mult(), ast.Constant())) if _range(
                low, high
            ):
                raise ValueError("Put a range in brackets, as in (1-4) * 10, or space a minus out.")
            case ast.BinOp(ast.BinOp(before, _, low), ast.Sub(), high) if (
                _range(low, high) and low.col_offset > (before.end_col_offset or 0) + 1
            ):
                raise ValueError("Put a range in brackets, as in 2 + (1-4), or space a minus out.")
            case ast.List([ast.List([inline])]):  # Roll20's [[1d6]]
                return self.formula(inline, depth + 1)
            case ast.BoolOp(ast.Or(), [ast.Compare(_, [ast.Eq()]), *_, ast.Constant(int())]):
                raise ValueError("A number after `or` is always true. Write it as x in [1, 2].")
            case ast.Call(ast.Name(name), parts, named) if all(item.arg for item in named):
                call = made("call", *parts, value=word(name), tagged=word(name))
                extra = [made("option", item.value, value=item.arg) for item in named]
                return Node("call", (*call.parts, *extra), call.value, call.tag)
            case ast.BinOp(left, ast.Add(), ast.UnaryOp(ast.USub(), right)):
                return made("sign", left, right, value="-")
            case ast.Compare(_, [ast.Is() | ast.IsNot()], _):
                raise ValueError("To compare, write == or !=.")
            case ast.BinOp(_, ast.BitXor(), _):
                raise ValueError("Write a power as **, as in 2 ** 3.")
            case ast.BinOp(left, ast.Div(), ast.Name() as right) if _is_rate(left, right):
                return replace(made("sign", left, right, value="/"), tag=PER)
            case ast.BinOp(left, sign, right) if type(sign) in _SIGNS:
                return made("sign", left, right, value=_SIGNS[type(sign)])
            case ast.UnaryOp(ast.UAdd(), part):
                return self.formula(part, depth + 1)
            case ast.UnaryOp(ast.USub() | ast.Not() as unary, part):
                return made("sign", part, value="not" if isinstance(unary, ast.Not) else "minus")
            case ast.BoolOp(joint, parts):
                return made(_SIGNS[type(joint)], *parts)
            case ast.Compare(left, signs, rest) if all(type(sign) in _SIGNS for sign in signs):
                return made("compare", left, *rest, value=tuple(_SIGNS[type(s)] for s in signs))
            case ast.IfExp(test, then, otherwise):
                return made("either", test, then, otherwise)
            case ast.Subscript(table, key):
                return made("entry", table, key, tagged="entry")
            case ast.Attribute(table, key):
                return made("entry", table, ast.Constant(key), tagged="entry")
            case ast.List(items) | ast.Tuple(items):
                return made("list", *items)
        raise ValueError(f"{_ALLOWED}, never Python.")


def _numbered(seen: Counter[str], name: str) -> str:
    seen[name] += 1
    return name if seen[name] == 1 else f"{name} {seen[name]}"


def _is_rate(amount: ast.expr, period: ast.Name) -> bool:
    """Whether a division is typed as `2/day` is: figures or dice, a bare stroke, and a name."""
    while isinstance(amount, ast.BinOp):
        amount = amount.right
    literal = isinstance(amount, ast.Constant) or ast.unparse(amount).startswith("_dice(")
    return literal and period.col_offset - (amount.end_col_offset or 0) == 1


def _range(low: ast.expr, high: ast.expr) -> tuple[int, int] | None:
    """The ends of `1-3`: two rising whole numbers, with nothing but a dash between them."""
    match low, high:
        case ast.Constant(int(first)), ast.Constant(int(last)) if first < last:
            return (first, last) if low.end_col_offset == high.col_offset - 1 else None
    return None
