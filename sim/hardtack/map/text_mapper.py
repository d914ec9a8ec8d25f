"""Reads Text Mapper's format, alone or in a Markdown note."""

import re
from functools import lru_cache

from hardtack import limits
from hardtack.errors import Place, show
from hardtack.language.words import label, plain_signs
from hardtack.map.hexes import NAME_HELP, Hex, HexLayout
from hardtack.map.sketch import FORMATS, LINES, Sketch, line_kind, some
from hardtack.map.terrain import map_word, slip_for

# A hex, in three spellings: 01.01, 0101 and 101. The first two may go on to give a level.
_POINT = re.compile(
    r"(?:(-?\d{2,4})\.(-?\d{2,4})(?:\.(\d{2,4}))?|(-?\d\d)(-?\d\d)(\d\d)?|(\d)(\d\d))(?:-(?=.)|$)",
    re.ASCII,
)
_LIKE_A_HEX = re.compile(r"-?\d|[-*+•>]\s*\d{3}|[OolI]\d{3}\b")
_DRAWING = re.compile(r"(?:attributes|path|lib|xml)\s+(?:attributes\b|<|[\w-]+=|[Mm][\s\d-])")
_PIECE = re.compile(
    r"""(?:([a-z]+)=)?["“„]([^"“”]*)["”“]\s*\d*((?:\s*[a-z]+\([^()]*\))*)|(#.*)|([^\s"“”„#]+)|(\S)"""
)
_FENCE = re.compile(r"[\s>]*(?:`{3,}|~{3,})\s*(.*)")
_TABLE_RULE = re.compile(r"\|?[ :]*-{3,}[ :]*\|[-:| ]*")
_ICON_SETS = re.compile(
    r"(.*/)?(default|gnomeyland|apocalypse|black-and-white|bright|gazetteer|game-icons)\.txt"
)
"""Text Mapper's own files to include, which hold drawings and no hexes."""
_MOST_MENTIONS = limits.HEXES + limits.MAP_LINE_STEPS
_MOST_NOTES = 10
_TOO_LONG = f"is too long. The limit is {limits.HEXES:,} hexes, with their roads and rivers."


def read_text_mapper(text: str, where: Place) -> Sketch:
    """The map in some text. Of several levels, it is the first."""
    levels: dict[int, Sketch] = {}
    options, count = set(), 0
    included: list[str] = []
    unread: dict[str, list[int]] = {}
    rows = _rows(text, where)
    for number, row in rows:
        first, rest = [*row.split(None, 1), ""][:2]
        if first == "option":
            options.update(rest.lower().split()[:1])
        if first == "include" and not _ICON_SETS.fullmatch(rest):
            included.append(show(rest))
        if not _LIKE_A_HEX.match(row) or _DRAWING.match(rest):
            continue
        try:
            points, level = parse_points(first)
            words, name = _words_and_label(rest)
            if len(points) > 1 and not words:
                raise ValueError("Say what the line is, such as road or river.")
        except ValueError as remedy:
            _refuse_a_table(rows, where)
            raise where.error(f"line {number} is {show(row)}. {remedy}") from None
        if level not in levels:
            levels[level] = Sketch(where)
        sketch = levels[level]
        if len(points) == 1:
            sketch.add(points[0], words)
            if name:
                sketch.name(points[0], name)
        elif kind := line_kind("_".join(words)):
            sketch.lines.append((kind, points))
        elif "border" not in words[0]:
            unread.setdefault(words[0], []).append(number)
        if (count := count + len(points)) > _MOST_MENTIONS:
            raise where.error(_TOO_LONG)
    drawn = [level for level, sketch in levels.items() if sketch.words]
    if not drawn:
        _refuse_a_table(rows, where)
        raise where.error(
            f'has no hexes. {FORMATS} Text Mapper has a line for each hex: 0101 forest "Inn"'
        )
    sketch = levels[min(drawn)]
    sketch.layout = HexLayout("horizontal" in options, "swap-even-odd" in options)
    if len(drawn) > 1:
        sketch.notes.append(f"only the first of its {len(drawn)} levels is read.")
    if included:
        sketch.notes.append(
            f"what it includes is not read: {some(included)}. Copy in any hexes or lines."
        )
    for name, numbers in list(unread.items())[:_MOST_NOTES]:
        meant = slip_for(name, LINES)
        hint = f'Did you mean "{meant}"?' if meant else "Barriers go under [[map.edges]]."
        sketch.notes.append(
            f"{show(name)} on line {some(numbers)} is not a road or river, so is left out. {hint}"
        )
    return sketch


def _refuse_a_table(rows: list[tuple[int, str]], where: Place) -> None:
    if any(_TABLE_RULE.fullmatch(row) for _, row in rows):
        raise where.error(
            f"holds a Markdown table. {FORMATS} Paste the table into a spreadsheet, with "
            "columns called hex and terrain, and save it as CSV UTF-8."
        )


def parse_points(text: str) -> tuple[tuple[Hex, ...], int]:
    """The hexes of `0101-0203`, and their level. Raises ValueError with the remedy."""
    text = text if text.isascii() else plain_signs(text.replace("—", "-"))
    points: list[Hex] = []
    at = level = 0
    while at < len(text) or not points:
        if not (found := _POINT.match(text, at)):
            raise ValueError(f"{NAME_HELP} Join the hexes of a line with hyphens: 0507-0609.")
        if len(points) > limits.MAP_LINE_STEPS:
            raise ValueError("It joins too many hexes.")
        column, row, *levels = map(int, filter(None, found.groups()))
        points.append((column, row))
        at, level = found.end(), max([level, *levels])
    return tuple(points), level


def _rows(text: str, where: Place) -> list[tuple[int, str]]:
    """The numbered lines that are not blank: in a note, only those of its `text-mapper` block."""
    lines = text.splitlines()
    if len(lines) > 2 * _MOST_MENTIONS:
        raise where.error(_TOO_LONG)
    rows = [
        (number, row.strip() if row.isascii() else label(row))
        for number, row in enumerate(lines, 1)
        if row
    ]
    fences = [(at, found[1]) for at, (_, row) in enumerate(rows) if (found := _FENCE.match(row))]
    starts = [at for at, language in fences if language.lower().startswith("text-mapper")]
    if len(starts) > 1:
        both = " and ".join(str(rows[at][0]) for at in starts[:2])
        raise where.error(f"has text-mapper blocks at lines {both}. Keep one map in a file.")
    if starts:
        end = next((at for at, _ in fences if at > starts[0]), len(rows))
        rows = [(number, row.lstrip("> \t")) for number, row in rows[starts[0] + 1 : end]]
    return [(number, row) for number, row in rows if row]


@lru_cache(maxsize=4096)
def _words_and_label(text: str) -> tuple[tuple[str, ...], str]:
    if len(text) > 2_000:
        raise ValueError("It is too long for one hex. Start a new line for each.")
    words: list[str] = []
    names: list[str] = []
    for key, quoted, moved, _, bare, stray in _PIECE.findall(text):
        if stray:
            raise ValueError("A label needs a quote at each end.")
        if re.fullmatch(r"-?\d{4}(-.*)?|\d\d+\.\d\d+(-.*)?", bare):
            raise ValueError(
                "Give each hex its own line, or join hexes with hyphens and no spaces."
            )
        if key == "name":
            names.insert(0, quoted)
        elif quoted and not key and not moved:
            names.append(quoted)
        words.append(map_word(bare))
    return tuple(dict.fromkeys(filter(None, words))), names[0] if names else ""
