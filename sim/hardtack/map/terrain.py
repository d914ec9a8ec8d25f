"""What the words on a hex mean."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from hardtack.errors import Place, suggest
from hardtack.language.terrains import EVERYDAY
from hardtack.language.words import word
from hardtack.map.graph import CLOSED, Ground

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
LAST_RESORTS = {
    "urban": "city town village thorp hamlet keep castle fort tower house shrine temple law chaos",
    "lake": "water",
    "desert": "sand dust",
    "hills": "rock",
    "field": "soil",
    "blank": "blank empty",
}
"""Buildings and backgrounds, which name a hex's terrain only if nothing in WORDS does."""
_COLOUR = re.compile(
    r"(?:(?:light|dark|blue)_)?(?:green|gr[ae]y|white|black|blue|brown|yellow|red)"
)
WATER_WORDS = {"river": "river", "stream": "stream", "coast": "sea", "beach": "sea"}
_FRESH = ("river", "large_lake", "lake", "stream")

_BUILT_IN = {
    name + plural: (rank, terrain)
    for rank, (terrain, names) in enumerate([*WORDS.items(), *LAST_RESORTS.items()])
    for name in f"{names} {_EVERYDAY.get(terrain, '') * (rank < len(WORDS))}".split()
    for plural in ("", "s")
}
_BUILDINGS = LAST_RESORTS["urban"].split()
_OWN_WORD, _OWN_PART, _OWN_COLOUR = -2, -1, len(WORDS) + len(LAST_RESORTS)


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

    def ground(self, words: Sequence[str]) -> Ground | None:
        """The ground of a hex with these words, or None if they name no terrain."""
        meanings = [] if words else [(0, "blank")]
        if len(words) > 1 and (phrase := self.own.get("_".join(words))):
            meanings.append((_OWN_WORD, phrase))
        tags: set[str] = set()
        waters, wet = {"none"}, self._water_words
        for name in words:
            if name.startswith("by_") and name in wet:
                waters.add(wet[name])
                continue
            parts = _parts(name)
            built_in = [_BUILT_IN[part] for part in parts if part in _BUILT_IN]
            meanings += [self._own(part, name) for part in parts if part in self.own]
            meanings += [_BUILT_IN[p] for p in parts if p in _BUILT_IN and p not in self.own]
            waters.update(wet[part] for part in parts if part in wet)
            tags.update(part for part in parts if part in _BUILDINGS)
            if not built_in and not _COLOUR.fullmatch(name):
                tags.add(name)
        if not meanings:
            return None
        terrain = min(meanings, key=lambda meaning: meaning[0])[1]
        water = min(waters, key=self.waters.index)
        return Ground(terrain, water, False, tuple(sorted(tags - {terrain, *wet})))

    def _own(self, part: str, name: str) -> tuple[int, str]:
        """The rank and terrain of one of the user's words, found as a part of `name`."""
        if _COLOUR.fullmatch(part):
            return _OWN_COLOUR, self.own[part]
        if part == name:
            return _OWN_WORD, self.own[part]
        return _BUILT_IN.get(part, (_OWN_PART,))[0], self.own[part]


def _parts(name: str) -> list[str]:
    """A word, each pair of its parts, and each part: `fir_hill2` has `fir` and `hill`."""
    parts = [part.rstrip("0123456789") for part in name.split("_")]
    return [name, *map("_".join, pairwise(parts)), *parts]
