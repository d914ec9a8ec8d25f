"""Figures as they are said in an answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from math import floor, isfinite, log10

from hardtack.results.labels import is_share

_PLURALS_WITHOUT_S = {"men", "women", "children", "people", "folk", "geese", "oxen", "mice"}
_NAMES_ENDING_IN_S = """
    achilles adams agnes amos anders andres ares carlos charles davies dolores edwards evans frances
    georges giles gladys hades hans hercules hermes holmes hughes ines jacques james jens jones
    jules lars mads marcos mercedes miles moses myles niels nils oates piers ramses rhys roberts
    socrates ulysses williams xerxes yves
"""
"""People's names that are spelt like plurals."""


def rounded(value: float, digits: int = 0) -> float:
    """Rounded as by hand, whatever the float's last bits: 0.525 is 0.53, and 1.575 is 1.58."""
    if not isfinite(value):
        return value
    scaled = Decimal(f"{value:.12g}").scaleb(digits)
    return float(scaled.to_integral_value(ROUND_HALF_UP).scaleb(-digits)) + 0.0


def fixed(value: float, digits: int = 0) -> str:
    """A quantity with this many decimals."""
    return f"{rounded(value, digits):,.{digits}f}"


def percent(share: float) -> str:
    """A share, with enough digits that a rare thing never reads as 0% or a likely one as 100%."""
    if share != share:
        return "n/a"
    rare = min(abs(share), abs(1 - abs(share)))
    rare = rounded(rare, 12)  # 1 - 0.9999 is a little under 0.0001
    if not rare:
        digits = 0
    elif rare >= 0.001:
        digits = 1
    else:
        digits = -floor(log10(rare)) - 2
    return f"{fixed(100 * share, digits)}%"


def amount(value: float) -> str:
    """A quantity, to three or four figures."""
    if value != value:
        return "n/a"
    if abs(value) >= 1000:
        return fixed(value)
    value, figures = rounded(value, 9), 4 if abs(value) >= 10 else 3
    said = f"{rounded(value, figures - 1 - Decimal(str(value)).adjusted()):.{figures}g}"
    return f"{Decimal(said):f}" if "e-" in said else said


def counted(number: float, plural: str) -> str:
    """An amount with its unit, as in "2 torches" or "1 torch"."""
    one = re.sub(r"(?:(?<=[cs]h)|(?<=x))es$|(?<!s)s$", "", re.sub(r"ies$", "y", plural))
    return f"{amount(number)} {one if amount(number) == '1' else plural}"


def retimed(text: str, hour: str) -> str:
    """Our own words about hours, in a game's unit of time: "a watch's work", "2 watches"."""
    if hour == "hour":
        return text
    one = hour.replace("_", " ")
    many = re.sub(r"(?<=[^aeiou])y$", "ie", one) + ("es" if re.search("(s|x|[cs]h)$", one) else "s")
    said = {"an hour": f"{'an' if one[0] in 'aeiou' else 'a'} {one}", "hours": many, "hour": one}
    return re.sub(r"\b(an hour|hours?)\b", lambda found: said[found[0]], text)


def about_percent(share: float) -> str:
    """A share as it is said aloud: "42%", but "0.3%" and "99.6%", which are not none and all."""
    return f"{fixed(100 * share)}%" if 0.0095 <= share <= 0.9905 else percent(share)


def figure(metric: str, value: float) -> str:
    return percent(value) if is_share(metric) else amount(value)


def with_interval(metric: str, value: float, low: float, high: float) -> str:
    """Such as "42.1% (41.1% to 43.1%)"."""
    shown = figure(metric, value)
    return f"{shown} ({figure(metric, low)} to {figure(metric, high)})" if low < high else shown


def figures(metric: str, change: float, low: float, high: float, sign: str = "+") -> list[str]:
    """A change and the ends of its interval, to as many places as the interval bears out.

    A rate's are in percentage points. `sign` is as in a format: "-" leaves the plus off.
    """
    scaled = [each * (100 if is_share(metric) else 1) for each in (change, low, high)]
    if not high - low > 1e-9:
        return [("+" if sign == "+" and change > 0 else "") + amount(scaled[0])]
    places = max(-floor(log10((scaled[2] - scaled[1]) / 6)), 0)
    return [f"{each:{sign},.{places}f}" if round(each, places) else "0" for each in scaled]


def change_with_interval(
    metric: str, change: float, low: float, high: float, sign: str = "+"
) -> str:
    """Such as "-3.1 points (-3.9 to -2.3)"."""
    size, *ends = figures(metric, change, low, high, sign)
    said = f"{size} points" if is_share(metric) else size
    return f"{said} ({' to '.join(ends)})" if ends else said


def singular(plural: str) -> str:
    """What one party does: "goes hungry" for "go hungry"."""
    first, space, rest = plural.partition(" ")
    if irregular := {"are": "is", "have": "has"}.get(first):
        return irregular + space + rest
    return first + ("es" if first.endswith(("o", "sh", "ch", "s")) else "s") + space + rest


@dataclass(frozen=True)
class Subject:
    """A party as the subject of a sentence: "Polar starves", but "Hares starve"."""

    name: str

    @property
    def is_plural(self) -> bool:
        """By the noun that the name rests on: "Sons of Thunder" are, and a "Band of Hares" is."""
        head = re.split(r" (?:of|from|in|on|at|with|under|by) ", self.name.casefold())[0].split()
        if "and" in head or "&" in head:
            return True
        noun = head[-1] if head else ""
        if noun in _NAMES_ENDING_IN_S.split():
            return False
        return noun in _PLURALS_WITHOUT_S or bool(re.search(r"[^\Wsuia]s$", noun))

    @property
    def pronoun(self) -> str:
        return "they" if self.is_plural else "it"

    @property
    def possessive(self) -> str:
        return "their" if self.is_plural else "its"

    def does(self, plural: str) -> str:
        """A verb, such as "go hungry", made to agree."""
        return plural if self.is_plural else singular(plural)


def with_article(place: str) -> str:
    """A line's ends are "the start" and "the end"."""
    return f"the {place}" if place in ("start", "end") else place


def place_name(name: str) -> str:
    """A place's name as it follows "at": the end of a leg called "To the hut" is "the hut"."""
    return re.sub(r"^[Tt]o +(?=\S)", "", with_article(name))


def listing(items: Sequence[str], joint: str = "and") -> str:
    """Such as "a, b and c"."""
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if len(items) > 1 else "".join(items)
