"""The ground in each hex, from its own words and from the hexes round it."""

from itertools import islice

import numpy as np

from hardtack import limits
from hardtack.errors import Place, show
from hardtack.map.graph import Ground
from hardtack.map.grid import NONE
from hardtack.map.hexes import Hex, hex_name
from hardtack.map.sketch import LINES, Sketch, some
from hardtack.map.terrain import HexFeatures, Lexicon, is_colour

_SEAS = ("sea", "ocean")
"""Rules may have a terrain of their own called ocean."""
_BODIES = ("lake", "large_lake", "sea")
_MOST_SPELLED = 2_000
"""How many unknown words are checked for slips, which is slow."""


class Cover:
    """Each array has a row for each hex of `order`."""

    def __init__(
        self, sketch: Sketch, order: list[Hex], beside: np.ndarray, lexicon: Lexicon, where: Place
    ) -> None:
        self.order, self.beside, self.waters = order, beside, lexicon.waters
        self.notes: list[str] = []
        first = {sketch.words[at]: at for at in reversed(order)}
        meanings = _meanings(first, lexicon, sketch.where, where)
        self.doubtful = _doubtful(meanings, first, lexicon)
        """Tags that may have been meant as terrains, each with a note."""
        positions = {words: at for at, words in enumerate(meanings)}
        which = np.array([positions[sketch.words[at]] for at in order])

        self.kinds: dict[Ground, int] = {}
        """The distinct grounds, numbered. Their water is only that of their words."""
        self.kind = np.array([self._number(m.ground) for m in meanings.values()])[which]
        self.on_road = np.array([m.on_road for m in meanings.values()])[which]
        """Whether a hex's words say that a road runs through it."""
        self._join_seas(np.array([m.is_any_water for m in meanings.values()])[which])

    def _number(self, ground: Ground) -> int:
        return self.kinds.setdefault(ground, len(self.kinds))

    def among(self, terrains: tuple[str, ...] | frozenset[str]) -> np.ndarray:
        """Whether each hex has one of some terrains."""
        return np.array([ground.terrain in terrains for ground in self.kinds])[self.kind]

    def _join_seas(self, any_water: np.ndarray) -> None:
        """Text Mapper's `water` is a lake, except where it joins the sea."""
        if not any_water.any():
            return
        inward = any_water[self.beside]
        sea = _nearest(self.among(_SEAS), self.beside, inward)
        self.kind = self._taking_terrain(any_water & (sea != NONE), sea)
        lakes = any_water & (sea == NONE)
        rim = np.flatnonzero(lakes & (self.beside == NONE).any(axis=1))
        if len(rim) > 2:
            hexes = some([hex_name(self.order[node]) for node in rim], 3)
            self.notes.append(
                f"the water at the edge of the map ({hexes}) joins no ocean, so it is a fresh "
                'lake. Under [map], terrain = { water = "sea" } or "lake" settles it.'
            )

    def _taking_terrain(self, hexes: np.ndarray, source: np.ndarray, *tags: str) -> np.ndarray:
        """Each hex's kind, if some took the terrain of their source, and more tags."""
        kinds, kind = list(self.kinds), self.kind.copy()
        pairs = list(zip(kind[hexes].tolist(), kind[source[hexes]].tolist(), strict=True))
        taken = {
            (own, other): self._number(
                kinds[own]._replace(
                    terrain=kinds[other].terrain, tags=tuple(sorted({*kinds[own].tags, *tags}))
                )
            )
            for own, other in dict.fromkeys(pairs)
        }
        kind[hexes] = [taken[pair] for pair in pairs]
        return kind

    def decks(self, road: np.ndarray, closed: frozenset[str]) -> np.ndarray:
        """Each hex's kind for a party on the road. A bridge has its nearest bank's terrain."""
        wet = self.among(_BODIES)
        banks = ~wet & ~self.among(closed) & road.any(axis=1)
        bank = _nearest(banks, self.beside, road & wet[self.beside])
        return self._taking_terrain(wet & (bank != NONE), bank, "bridge")

    def water(self, river: np.ndarray, stream: np.ndarray) -> np.ndarray:
        """Each hex's best water, as a position in `waters`. A lake or sea has only its own."""
        rank = {name: at for at, name in enumerate(self.waters)}
        dry = rank["none"]
        bodies = rank | dict.fromkeys(_SEAS, rank["sea"])
        gives = np.array([bodies.get(ground.terrain, dry) for ground in self.kinds])[self.kind]
        best = np.minimum.reduce([
            np.array([rank[ground.water] for ground in self.kinds])[self.kind],
            np.where(self.beside == NONE, dry, gives[self.beside]).min(axis=1),
            np.where(river.any(axis=1), rank["river"], dry),
            np.where(stream.any(axis=1), rank["stream"], dry),
        ])  # fmt: skip
        return np.where(self.among((*_BODIES, *_SEAS)), gives, best)


def _meanings(
    first: dict[tuple[str, ...], Hex], lexicon: Lexicon, file: Place, where: Place
) -> dict[tuple[str, ...], HexFeatures]:
    """What each set of words means. `first` has the first hex with each."""
    if len(first) > limits.HEX_KINDS:
        raise file.error(
            f"has more than {limits.HEX_KINDS:,} different sets of words. "
            "Put the names of places in quotes."
        )
    meanings = {words: meaning for words in first if (meaning := lexicon.meaning(words))}
    if unknown := sorted((at, words) for words, at in first.items() if words not in meanings):
        listed = [f"{' '.join(words).replace('_', '-')} ({hex_name(at)})" for at, words in unknown]
        example = ", ".join(f'{show(name)} = "grassland"' for name in _covering(unknown))
        raise file.error(
            f"has hexes whose words name no terrain: {some(listed, 200)}. "
            f"Say what they are under [{where.key}], as in terrain = {{ {example} }}. "
            'One part of a word is enough, and it may also be "impassable".'
        )
    return meanings


def _covering(unknown: list[tuple[Hex, tuple[str, ...]]]) -> list[str]:
    """Up to eight parts of words that between them are in as many unknown sets as may be."""
    sets = [("blank",) if is_colour(words) else words for _, words in unknown[:200]]
    left = [[part for name in words for part in name.split("_")][:20] for words in sets]
    # A word for water or a road is a poor guide to the terrain of a hex that has any other.
    left = [[part for part in parts if part not in (*LINES, "by")] or parts for parts in left]
    chosen: list[str] = []
    while left and len(chosen) < 8:
        shortest = min(left, key=len)
        chosen.append(max(shortest, key=lambda part: sum(part in each for each in left)))
        left = [parts for parts in left if chosen[-1] not in parts]
    return chosen


def _doubtful(
    meanings: dict[tuple[str, ...], HexFeatures],
    first: dict[tuple[str, ...], Hex],
    lexicon: Lexicon,
) -> dict[str, str]:
    """Tags that may have been meant as terrains, each with a note."""
    uses = (
        (tag, first[words], meanings[words])
        for words in sorted(meanings, key=first.__getitem__)
        for tag in meanings[words].unknown
    )
    notes: dict[str, str] = {}
    for tag, at, meaning in islice(uses, _MOST_SPELLED):
        if tag not in notes and (remedy := lexicon.remedy_for_unknown(tag, meaning)):
            notes[tag] = (
                f'"{tag.replace("_", "-")}" in hex {hex_name(at)} names no terrain, '
                f"so the hex is {meaning.ground.terrain}. {remedy}"
            )
    return notes


def _nearest(sources: np.ndarray, beside: np.ndarray, onward: np.ndarray) -> np.ndarray:
    """The nearest source to each hex, or NONE, going only across the sides that are `onward`."""
    onward = onward & (beside != NONE)
    found = np.where(sources, np.arange(len(sources)), NONE)
    front = np.flatnonzero(sources)
    while len(front):
        row, side = np.nonzero(onward[front] & (found[beside[front]] == NONE))
        reached, first = np.unique(beside[front[row], side], return_index=True)
        found[reached] = found[front[row[first]]]
        front = reached
    return found
