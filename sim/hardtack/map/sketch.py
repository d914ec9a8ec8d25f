"""What a map file says, before its words are given meanings. Every reader makes one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from hardtack import limits
from hardtack.errors import Place
from hardtack.language.words import label
from hardtack.map.hexes import Hex, HexLayout, hex_name

LINES = {
    **dict.fromkeys(("road", "trail", "path", "track", "highway", "bridge", "causeway"), "road"),
    "river": "river",
    "stream": "stream",
    "creek": "stream",
}
"""The types of line that matter to travel, and what each is."""
HIGHWAY = "highway"
"""A road that also gives its hexes this tag."""
FORMATS = "A map is Text Mapper text (.txt or .md), a Worldographer .wxx, or a .csv."


def line_kind(name: str) -> str | None:
    """What a line with some word is, if it matters to travel. A `river_road` is a road."""
    parts = [part.removesuffix("s") for part in name.split("_")]
    kinds = [HIGHWAY if part == HIGHWAY else LINES.get(part) for part in parts]
    return next((kind for kind in (HIGHWAY, "road", "river", "stream") if kind in kinds), None)


def some(things: Sequence[object], most: int = 5) -> str:
    """The first few of a list, for a message."""
    listed = ", ".join(map(str, things[:most]))
    return f"{listed} and {len(things) - most:,} more" if len(things) > most else listed


@dataclass
class Sketch:
    where: Place
    """The file or key that it came from, for messages."""
    layout: HexLayout = field(default_factory=HexLayout)
    words: dict[Hex, tuple[str, ...]] = field(default_factory=dict)
    labels: dict[Hex, tuple[str, ...]] = field(default_factory=dict)
    """The names of each hex that has any. The first is the one that is shown."""
    lines: list[tuple[str, tuple[Hex, ...]]] = field(default_factory=list)
    """Each highway, road, river or stream, with its points."""
    waters: dict[str, Hex] = field(default_factory=dict, compare=False)
    """Words that the file says are waters, each with the first hex that has it."""
    notes: list[str] = field(default_factory=list, compare=False)
    """What the reader left out or had to settle, as sentences that follow the file's name."""
    hides_gaps: bool = field(default=False, compare=False)
    """Whether the file is never drawn, so that its author may not know of hexes that it lacks."""
    two_numberings: str = field(default="", compare=False)
    """If a hex's number could be taken in two ways, the remedy for a scenario that gives one."""

    def add(self, at: Hex, words: tuple[str, ...]) -> None:
        """Adds a hex, or more words to one."""
        if at in self.words:
            words = tuple(dict.fromkeys(self.words[at] + words))
        if len(words) > limits.HEX_WORDS:
            raise self.where.error(f"hex {hex_name(at)} has more than {limits.HEX_WORDS} words.")
        self.words[at] = words
        self.check_size(len(self.words))

    def name(self, at: Hex, text: str) -> None:
        """Gives a hex a name, or another. Double quotes would end a label, so become single."""
        text = label(re.sub('["“”„]', "'", text))[: limits.NAME_LENGTH].strip()
        names = self.labels.get(at, ())
        if text and text.casefold() not in map(str.casefold, names):
            if len(names) >= limits.HEX_WORDS:
                raise self.where.error(f"hex {hex_name(at)} has over {limits.HEX_WORDS} names.")
            self.labels[at] = (*names, text)

    def check_size(self, hexes: int) -> None:
        if hexes > limits.HEXES:
            raise self.where.error(f"has more than {limits.HEXES:,} hexes, which is the limit.")

    def extent(self) -> tuple[range, range]:
        """The columns and the rows, from the first that has a hex to the last."""
        columns, rows = (range(min(each), max(each) + 1) for each in zip(*self.words, strict=True))
        return columns, rows

    def filled(self) -> "Sketch":
        """The map with a blank hex wherever its extent has none."""
        columns, rows = self.extent()
        self.check_size(len(columns) * len(rows))
        return replace(self, words={at: self.words.get(at, ()) for at in product(columns, rows)})

    def numbered_from(self, top_left: Hex) -> "Sketch":
        """The same map, with its columns and rows counted from another hex."""
        columns, rows = self.extent()
        across, down = top_left[0] - columns[0], top_left[1] - rows[0]
        if not (across or down):
            return self

        def moved(hexes: Iterable[Hex]) -> list[Hex]:
            return [(column + across, row + down) for column, row in hexes]

        return replace(
            self,
            layout=self.layout.moved(across, down),
            words=dict(zip(moved(self.words), self.words.values(), strict=True)),
            labels=dict(zip(moved(self.labels), self.labels.values(), strict=True)),
            lines=[(kind, tuple(moved(points))) for kind, points in self.lines],
        )

    def text(self) -> str:
        """The map as Text Mapper text, which reads back as the same sketch."""
        rows = []
        if self.layout.pointy:
            rows.append("option horizontal")
        if self.layout.odd:
            rows.append("option swap-even-odd")
        for at, words in sorted(self.words.items()):
            names = [f'"{name}"' for name in self.labels.get(at, ())]
            rows.append(" ".join([hex_name(at), *(w.replace("_", "-") for w in words), *names[:1]]))
            rows += [f"{hex_name(at)} {name}" for name in names[1:]]
        for kind, points in sorted(set(self.lines)):
            names = [hex_name(at) for at in points]
            if any("." in name for name in names):
                names = [name if "." in name else f"{name[:2]}.{name[2:]}" for name in names]
            rows.append(f"{'-'.join(names)} {kind}")
        return "\n".join(rows) + "\n"
