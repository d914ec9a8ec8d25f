"""What the words on a hex mean."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from hardtack.errors import Place, nearly, suggest
from hardtack.language.terrains import EVERYDAY
from hardtack.language.words import word
from hardtack.map.graph import CLOSED, Ground
from hardtack.map.sketch import LINES

WORDS = {
    "impassable": "impassable lava",
    "sea": "sea ocean reef shoal kelp",
    "large_lake": "large_lake",
    "lake": "lake",
    "mountains": "peak",
    "swamp": "swamp",
    "lush_forest": "lush_forest",
    "hills": "foothill highland badland broken_land",
    "woods": "tree fir pine",
    "desert": "desert dune",
    "tundra": "tundra snow snowfield ice glacier",
    "scrub": "scrub bushes brushland coast beach",
    "field": "field",
    "meadow": "meadow",
    "grassland": "grassland grazing pasture",
    "urban": "urban",
}
"""Maps' words for each terrain, besides its everyday names. Each is also known with a final s.

Of several on a hex, the first wins.
"""
_EVERYDAY = {terrain: names for terrain, names in EVERYDAY.items() if terrain != "urban"}
BUILDINGS = (
    *("city", "town", "village", "thorp", "hamlet", "keep", "castle", "fort", "tower", "house"),
    *("shrine", "temple", "law", "chaos"),
)
_LANDMARKS = (
    ("mountains", "volcano volcanoes"),
    ("hills", "crag"),
    ("woods", "forested wooded"),
    ("desert", "waste wasteland"),
    ("field", "paddy paddies"),
    ("grassland", "countryside"),
)
"""Like buildings, these words are tags, and name a hex's terrain only if nothing in WORDS does."""
_BACKGROUNDS = (("desert", "sand dust"), ("hills", "rock"), ("field", "soil"))
LAST_RESORTS = (
    ("urban", " ".join(BUILDINGS)),
    ("lake", "water"),
    *_LANDMARKS,
    *_BACKGROUNDS,
    ("blank", "blank empty"),
)
_COLOUR = re.compile(
    r"(?:(?:light|dark|blue)_)?(?:green|gr[ae]y|white|black|blue|brown|yellow|red)"
)
WATER_WORDS = {"river": "river", "stream": "stream", "coast": "sea", "beach": "sea"}
_FRESH = ("river", "large_lake", "lake", "stream")

_WITH_EVERYDAY = {ours: f"{names} {_EVERYDAY.get(ours, '')}" for ours, names in WORDS.items()}
_BUILT_IN = {
    name + plural: (rank, terrain)
    for rank, (terrain, names) in enumerate([*_WITH_EVERYDAY.items(), *LAST_RESORTS])
    for name in names.split()
    for plural in ("", "" if name.endswith("s") else "s")
}
_ROADS = [name for name, kind in LINES.items() if kind == "road"]
_TAGS = {*_ROADS, *BUILDINGS}
"""These are tags even as parts of words."""
_PLAIN = _BUILT_IN.keys() - {
    name + plural for _, names in _LANDMARKS for name in names.split() for plural in ("", "s")
}
"""A word that has one of these as a part is not itself a tag."""
_FAINT = {name for _, names in _BACKGROUNDS for name in names.split()}
_OWN_WORD, _OWN_PART, _OWN_LAST = -2, -1, len(WORDS) + len(LAST_RESORTS)


class HexFeatures(NamedTuple):
    """What a hex's words say."""

    ground: Ground
    word: str
    """The word, or part of one, that gave the terrain."""
    unknown: tuple[str, ...]
    """The words that mean nothing but a tag."""
    on_road: bool
    is_any_water: bool
    """Whether it is `water`, which may be a lake or the sea."""


def map_word(text: str) -> str:
    """One word for a terrain's name: "Classic/Flat Beach" is `flat_beach`."""
    return re.sub(r"[\W_]+", "_", word(text).removeprefix("classic/")).strip("_")


class Lexicon:
    """The built-in words, under the user's own."""

    def __init__(
        self,
        own: Mapping[str, str],
        terrains: Collection[str],
        waters: Collection[str],
        where: Place,
    ) -> None:
        """`terrains` and `waters` are those that the rules know. `where` is the key of `own`."""
        added = [name for name in waters if name not in (*_FRESH, "sea", "none")]
        self.waters = (*_FRESH, *added, "sea", "none")
        """Of several on one hex, it has the first."""
        self._water_words = WATER_WORDS | {map_word(name): name for name in added}
        self._water_words |= {f"by_{map_word(name)}": name for name in self.waters[:-1]}
        known = {*WORDS, *CLOSED, *terrains}
        self.own = {map_word(name): name for name in terrains if name not in WORDS}
        for name, terrain in own.items():
            if word(terrain) not in known:
                raise (where / name).wrong(terrain, suggest(terrain, known, in_full=True))
            self.own[map_word(name)] = word(terrain)
        self.blank = self.own.pop("blank", "blank")
        """The terrain of a hex that is blank or missing, or has only a colour."""
        self._names = [*(n for n, (rank, _) in _BUILT_IN.items() if rank < len(WORDS)), *self.own]

    def meaning(self, words: Sequence[str]) -> HexFeatures | None:
        """What a hex with these words is, or None if they name no terrain."""
        meanings = [] if words else [(0, "blank", "")]
        if len(words) > 1 and (phrase := "_".join(words)) in self.own:
            meanings.append((_OWN_WORD, self.own[phrase], phrase))
        tags: set[str] = set()
        unknown = []
        waters, wet = {"none"}, self._water_words
        for name in words:
            if name.startswith("by_") and name in wet:
                waters.add(wet[name])
                continue
            parts = _parts(name)
            own = [(*self._own(part, name), part) for part in parts if part in self.own]
            meanings += own
            meanings += [(*_BUILT_IN[p], p) for p in parts if p in _BUILT_IN and p not in self.own]
            waters.update(wet[part] for part in parts if part in wet)
            tags.update(part for part in parts if part in _TAGS)
            if _PLAIN.isdisjoint(parts) and not _COLOUR.fullmatch(name):
                tags.add(name)
                if not (own or any(p in wet or p in _TAGS or p in _BUILT_IN for p in parts)):
                    unknown.append(name)
        if not meanings and self.blank != "blank" and is_colour(words):
            meanings.append((0, "blank", ""))
        if not meanings:
            return None
        _, terrain, giver = min(meanings, key=lambda meaning: meaning[0])
        terrain = self.blank if terrain == "blank" else terrain
        water = min(waters, key=self.waters.index)
        return HexFeatures(
            Ground(terrain, water, False, tuple(sorted(tags - {terrain, *wet}))),
            giver,
            tuple(unknown),
            on_road=not tags.isdisjoint(_ROADS),
            is_any_water=giver in ("water", "waters") and giver not in self.own,
        )

    def _own(self, part: str, name: str) -> tuple[int, str]:
        """The rank and terrain of one of the user's words, found as a part of `name`."""
        if _COLOUR.fullmatch(part) or part in LINES:
            return _OWN_LAST, self.own[part]
        if part == name:
            return _OWN_WORD, self.own[part]
        return _BUILT_IN.get(part, (_OWN_PART,))[0], self.own[part]

    def remedy_for_unknown(self, name: str, meaning: HexFeatures) -> str | None:
        """The remedy for one of a hex's unknown words, if it may have been meant as its terrain."""
        if meant := slip_for(name, self._names):
            return f'Did you mean "{meant}"?'
        if meaning.word in _FAINT or _COLOUR.fullmatch(meaning.word):
            return f'If it is one, say so under [map]: terrain = {{ "{name}" = "hills" }}.'
        return None


def is_colour(words: Sequence[str]) -> bool:
    return all(map(_COLOUR.fullmatch, words))


def slip_for(name: str, known: Collection[str]) -> str | None:
    """The known word that another is a misspelling of, if any. `mill` is none of `hill`."""
    letters = sorted(name)
    jumbled = (each for each in known if each[0] == name[0] and sorted(each) == letters)
    alike = (each for each in known if each[0] == name[0] and nearly(name, [each]))
    return next(jumbled, None) or next(alike, None)


def _parts(name: str) -> list[str]:
    """A word, each pair of its parts, and each part: `fir_hill2` has `fir` and `hill`."""
    parts = [part.rstrip("0123456789") for part in name.split("_")]
    return [name, *map("_".join, pairwise(parts)), *parts]
