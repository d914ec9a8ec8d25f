"""Dice as rulebooks, Roll20 and Foundry write them. What they read differently is refused."""

import operator
import re
from dataclasses import replace
from itertools import accumulate
from math import ceil, log

from hardtack import limits
from hardtack.language.dice import DRAW_RANGE, Dice
from hardtack.language.rows import DIGIT_DICE

_POINT = r"(?:[<>]=?|=)?\d+"
_MODIFIER = (
    rf"(?:k[hl]?|d[hl]|d(?=\d)|min(?=\d)|max(?=\d))\d*|(?:!!|!(?!=)|xo|x)(?:{_POINT})?"
    rf"|(?:ro|rr|r)(?:{_POINT})?|(?:cs|cf|df){_POINT}|[<>=]\d+f{_POINT}"
)
DICE = (
    rf"(?<![\w.])(?:\d*d(?:\d+|%)|\d+df|\d+d(?! *[\d(%]))(?:{_MODIFIER})*(?:s[ad]?)?(?![\w.])"
    r"(?: +x *\d+(?![\w.]))?"
)
"""Matches a roll with its modifiers."""

COUNTED = r"\b(count|keep|reroll) *\( *$"
"""Matches the text before dice that are tested one by one."""
_COMPUTED = re.compile(r"(?<=\))d(?!66|88)(?=[\d(])|(?<![\w.])(\d+)d(?=\()")
_STRICT = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OR_EQUAL = _STRICT | {"<": operator.le, ">": operator.ge}
"""In Roll20, `<2` means 2 or less."""
_STEPS = {
    **dict.fromkeys(("ro", "rr", "!", "!!", "x", "xo"), "again"),
    **dict.fromkeys(("k", "kh", "kl", "d", "dl", "dh"), "keep"),
    **{name: name for name in ("min", "max", "cs", "df")},
    "": "target",
}
_IN_ORDER = re.compile(r"(again )?(keep )?((min )?(max )?|max min |cs (df )?|target )")
"""Foundry applies modifiers as written and Roll20 in a fixed order. In this one they agree."""
_LEAST_IGNORED = 1e-4
"""Exploding dice stop somewhere, and must be less likely than this to get there."""
_COMPUTED_EXPLOSIONS = 7
"""Enough for a d4 or any larger die."""


def multiplied(text: str) -> tuple[str, int | None]:
    """A roll without any closing `x10` that multiplies it, and that number."""
    if not (found := re.fullmatch(r"(\d*d(\d*|%).*?)( +x *|(?<!ma)x)(\d+)", text)):
        return text, None
    roll, sides, times = found[1], int(found[2].replace("%", "100") or 6), int(found[4])
    if found[3] == "x" and times <= sides:
        raise ValueError(
            f"{text} is ambiguous. A rulebook multiplies: write {roll} * {times}. Foundry rolls "
            f"another die for each {times}: write {roll}x={times}."
        )
    return roll, times


def ambiguous_digits(name: str, count: str = "1") -> str:
    return (
        f"d{name} is ambiguous. For one die to each digit, write {DIGIT_DICE[name]}. "
        f"For any number from 1 to {name}, write roll({count}, {name})."
    )


def with_computed_dice(source: str) -> str:
    """Some text, with a call to roll() for dice such as `(skill + 1)d6kh2` or `1d(size)`."""
    at = 0
    while found := _COMPUTED.search(source, at):
        before, after, at = source[: found.start()], source[found.end() :], found.end()
        count = found[1] or before[len(before) - _bracketed(before[::-1]) :]
        sides = after[: _bracketed(after)] if after[0] == "(" else re.split(r"\D", after)[0]
        before, after = before.removesuffix("" if found[1] else count), after[len(sides) :]
        ending = re.match(rf"(?:{_MODIFIER})*(?![\w.])", after)
        if not (count and sides and ending) or re.search(r"(#.*|[\w\])])\Z", before):
            continue
        dice, after = f"{count}d{sides}{ending[0]}", after[ending.end() :]
        alone = count != "1" and not re.search(rf"{COUNTED}|[-+*/] *$", before)
        if alone and re.match(r" *[<>=]|!=", after):
            raise ValueError(
                f"A target after {dice} is ambiguous. To count successes die by die, write "
                f"count({dice} >= 5). To test their total, write ({dice}) >= 5."
            )
        source, at = f"{before}roll({count}, {sides}{_as_options(ending[0])}){after}", len(before)
    return source


def _bracketed(text: str) -> int:
    """The length of the brackets that some text starts with, or 0 if they do not close."""
    depths = accumulate({"(": 1, ")": -1}.get(each, 0) for each in text.partition("\n")[0])
    return next((length for length, depth in enumerate(depths, 1) if not depth), 0)


def _as_options(modifiers: str) -> str:
    if kept := re.fullmatch(r"k([hl]?)(\d*)", modifiers):
        return f", {'lowest' if kept[1] == 'l' else 'highest'}={kept[2] or 1}"
    if modifiers not in ("", "!"):
        raise ValueError(
            f"Dice with a formula in them take only kh, kl or !, not {modifiers}. "
            "For more, see roll() and pool()."
        )
    return f", explode={_COMPUTED_EXPLOSIONS}" if modifiers else ""


def read_dice(text: str) -> Dice:
    """The dice that a match of DICE stands for. Raises ValueError with the remedy."""
    head = re.match(r"(\d*)d(\d+|%|f|)", text)
    assert head
    if head[2] in DIGIT_DICE:
        raise ValueError(ambiguous_digits(head[2], head[1] or "1"))
    sides = {"": 6, "%": 100, "00": 100, "f": 3}.get(head[2]) or int(head[2])
    tail = re.sub("s[ad]?$", "", text[head.end() :])  # s only sorts
    modifiers = re.findall(_MODIFIER, tail)
    try:
        dice = Dice(int(head[1] or 1), sides)
        if head[2] == "f":
            if modifiers:
                raise ValueError("Fate dice take no modifiers")
            return replace(dice, scores=(-1, 0, 1), typed=text)
        if "".join(modifiers) != tail:
            raise ValueError(
                f"{text} is ambiguous: the first number could be what to roll again on, or the "
                "target. Give both, as in 5d10!10>8f1 or 5d10x=10cs>=8df=1"
            )
        _check_combination([_name_of(modifier) for modifier in modifiers], text)
        for modifier in modifiers:
            dice = _modified(dice, modifier, text)
        plain = all(each[0] in "kd" and each[:2] != "df" for each in modifiers)
        return dice if plain else _finished(replace(dice, typed=text))
    except ValueError as error:
        raise ValueError(f"{error}.") from None


def _name_of(modifier: str) -> str:
    """Its letters. Roll20's `>8f1` has none in front."""
    return re.split(r"[<>=\d]", modifier)[0]


def _check_combination(names: list[str], text: str) -> None:
    """Refuses modifiers that Roll20 and Foundry combine differently, or that we cannot."""
    if "cf" in names or names.count("cs") > 1:
        raise ValueError(
            f"{text} is ambiguous. Roll20 only colours the dice: leave out cs and cf. Foundry "
            "counts by the last of them alone. For successes less failures, write 5d10cs>=8df=1. "
            "For other counts, name `dice = pool(5d10)` and add up count(dice >= 8) and the like"
        )
    if "cs" in names and {"!", "!!", "ro"}.intersection(names):
        raise ValueError(
            f"{text} mixes Roll20's ! or ro with cs, which counts only in Foundry. For a total, "
            "leave out cs. For a count, write 5d10xcs>=8 or 5d10rr1cs>=8"
        )
    if not _IN_ORDER.fullmatch("".join(f"{_STEPS[name]} " for name in names if name != "r")):
        raise ValueError(
            f"{text} cannot be read in that order. Write one reroll or one explosion first, then "
            "what is kept, then min and max or a count. For more, see pool()"
        )


def _faces(point: str, sides: int, roll20: bool) -> tuple[int, ...]:
    sign = point.rstrip("0123456789")
    test = (_OR_EQUAL if roll20 else _STRICT).get(sign, operator.eq)
    return tuple(face for face in range(1, sides + 1) if test(face, int(point[len(sign) :])))


def _modified(dice: Dice, modifier: str, text: str) -> Dice:
    name = _name_of(modifier)
    point, sides, plain = modifier[len(name) :], dice.sides, f"{dice.count}d{dice.sides}"
    kept = dice.highest or dice.lowest
    if name in ("k", "kh", "kl", "d", "dl", "dh"):
        keep = int(point or 1) if name[0] == "k" else dice.count - int(point or 1)
        if not 1 <= keep <= dice.count:
            raise ValueError(f"{text} must keep from 1 to {dice.count} dice")
        low = name in ("kl", "dh")
        return replace(dice, lowest=keep) if low else replace(dice, highest=keep)
    if name in ("min", "max"):
        bound, shown = (max if name == "min" else min), dice.scores or range(1, sides + 1)
        is_in_reach = int(point) <= max(shown) if name == "min" else int(point) >= min(shown)
        if dice.compounds or not is_in_reach:
            raise ValueError(
                f"{text} has a {name} that no single die can meet. For a bound on the total, "
                "use max(a, b) or min(a, b)"
            )
        return replace(dice, scores=tuple(bound(face, int(point)) for face in shown))
    if not name:
        hit, _, miss = point.partition("f")
        hits, misses = _faces(hit, sides, True), _faces(miss, sides, True)
        return _scored(_scored(dice, hits, 1, text), misses, -1, text)
    if name == "r":
        rest = text.partition(modifier)[2]
        roll20, foundry = (_faces(point or "1", sides, each) for each in (True, False))
        raise ValueError(
            f"{text} is ambiguous. Roll20 rerolls until the die shows something else: write "
            f"{plain}rr{_point(roll20)}{rest}. Foundry rerolls once: write "
            f"{plain}ro{_point(foundry)}{rest}"
        )
    if name == "cs" and ("=" not in point or ((kept or dice.count) == 1 and not dice.bursts)):
        raise ValueError(
            f"{text} is ambiguous. Roll20 only colours those dice, and adds all up: write {plain}. "
            f"Foundry counts them: write {_as_count(dice, _point(_faces(point, sides, False)))}"
        )
    rerolls = name in ("ro", "rr")
    faces = _faces(point or str(1 if rerolls else sides), sides, name in ("ro", "!", "!!"))
    if name in ("cs", "df"):
        return _scored(dice, faces, -1 if name == "df" else 1, text)
    if not 0 < len(faces) < sides:
        raise ValueError(f"{text} must reroll or explode on some faces and not all")
    if rerolls:
        return replace(dice, rerolled=faces, rerolls_once=name == "ro")
    return replace(dice, bursts=faces, explode=int(name == "xo"), compounds=name == "!!")


def _point(faces: tuple[int, ...]) -> str:
    """Some faces, written so that Roll20 and Foundry agree."""
    if len(faces) <= 1:
        return f"={faces[0] if faces else 0}"
    return f"<={faces[-1]}" if faces[0] == 1 else f">={faces[0]}"


def _as_count(dice: Dice, point: str) -> str:
    """How to count the dice that meet a point. One die is simply tested."""
    if (dice.highest or dice.lowest or dice.count) == 1 and not dice.bursts:
        return f"({dice}) {re.sub(r'^=', '==', point)}"
    return f"{dice.count}d{dice.sides}cs{point}"


def _scored(dice: Dice, faces: tuple[int, ...], score: int, text: str) -> Dice:
    if dice.compounds:
        raise ValueError(f"{text} cannot be counted. Write it as 5d10cs>=8 or 5d10xcs>=8df=1")
    before = dice.scores or (0,) * dice.sides
    if any(before[face - 1] for face in faces):
        raise ValueError(f"{text} has a face that both succeeds and fails. Keep them apart")
    scores = tuple(score if face in faces else was for face, was in enumerate(before, 1))
    return replace(dice, scores=scores, counts=True)


def _finished(dice: Dice) -> Dice:
    """Dice that explode as often as luck could ever tell, or as the limits allow."""
    kept = dice.highest or dice.lowest
    if dice.bursts and kept and not dice.compounds:
        raise ValueError("To keep some exploding dice, add each die's rolls up with !!: 2d6!!kh1")
    if not dice.bursts or dice.explode:
        return dice
    chance = len(dice.bursts) / dice.sides
    most = limits.KEPT_DICE_TIMES_SIDES if kept else limits.DICE_TIMES_SIDES
    depth = min(limits.EXPLODE, most // max(dice.count * dice.sides, 1) - 1)
    if chance**depth > _LEAST_IGNORED:
        raise ValueError(f"{dice} explodes too far. Write roll(count, sides, explode=2)")
    return replace(dice, explode=min(depth, ceil(log(DRAW_RANGE) / -log(chance))))


def ambiguity_in(dice: Dice, before: str, after: str) -> str:
    """Why `5d6>=5` is no number, if the text after some dice may be a target for each die.

    Raises ValueError where, as a test of the total, it could only ever go one way.
    """
    if re.search(r"(rr|xo)\d+$", dice.typed) and (limit := re.match(r"[<>]=?\d+", after)):
        raise ValueError(
            f"In Foundry, {dice}{limit[0]} limits how many dice are rolled again, which cannot be "
            "done here. To test the total, leave a gap before the sign."
        )
    if (burst := re.match(r"!=(\d+)", after)) and int(burst[1]) <= dice.sides:
        ambiguity = (
            f"{dice}!={burst[1]} is ambiguous. To explode on that face, like Roll20, write "
            f'{dice}!{burst[1]}. For "is not", write {dice} != {burst[1]}.'
        )
        if re.match(r"!=\d+ *[-+*/<>=]", after):
            raise ValueError(ambiguity)
        return ambiguity
    found = re.match(r"( *)([<>]=?|==)( *)(\d+)(?![\w.]| *[-+*/])", after)
    count = dice.highest or dice.lowest or dice.count
    if not found or dice.counts or count < 2 or not 1 < (target := int(found[4])) <= dice.sides:
        return ""
    sign, tight = found[2], not (found[1] or found[3])
    each = f"{sign}=" if tight and len(sign) == 1 else sign
    ambiguity = (
        f"{dice}{found[0]} is ambiguous. To count successes die by die, like Roll20, write "
        f"count({dice} {each} {target}). To test their total, write ({dice}) {sign} {target}."
    )
    beyond_count = count + 1 if sign in (">=", "<") else count
    if target < beyond_count and not dice.scores and (tight or sign[0] == ">"):
        raise ValueError(ambiguity)
    alone = not re.search(r"[-+*/] *$", before)
    return ambiguity if tight or (sign[0] == ">" and count > 2 and alone) else ""
