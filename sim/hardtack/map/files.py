"""Opens a map file with the reader for its type."""

import re
from pathlib import Path

from hardtack import limits
from hardtack.errors import Place
from hardtack.map.sketch import FORMATS, Sketch
from hardtack.map.spreadsheet import read_spreadsheet
from hardtack.map.text_mapper import read_text_mapper

_RETYPE = (
    "Files from HexFriend, Hex Kit, Tiled and other editors are not read. "
    "List the hexes in a spreadsheet, with columns called hex and terrain, "
    "and save it as CSV UTF-8."
)
_OTHER_TYPES = {
    "Save the sheet as CSV UTF-8.": (".xlsx", ".xls", ".ods", ".numbers"),
    "Terrain cannot be read from a picture.": (".png", ".jpg", ".jpeg", ".webp", ".svg", ".pdf"),
    "Open it in Worldographer, and save it from there.": (".hxm",),
    _RETYPE: (".hexfriend", ".tmx", ".tmj", ".json"),
    "Save it as plain text.": (".doc", ".docx", ".rtf", ".odt"),
}


def map_bytes(name: str, folder: Path, where: Place) -> bytes:
    """A map's file, whose path is from `folder`. `where` is the key that names it."""
    # Windows would send the user's login to the host in a path such as \\host\share.
    if re.match(r"\s*([\\/][\\/?]|[A-Za-z][\w+.-]+:[\\/])", name):
        raise where.wrong(name, "Maps are not read over a network. Copy it beside the scenario.")
    path, file = folder / name.replace("\\", "/"), Place(name)
    suffix = path.suffix.lower()
    for remedy, suffixes in _OTHER_TYPES.items():
        if suffix in suffixes:
            raise where.wrong(name, f"{FORMATS} {remedy}")
    try:
        if not path.is_file():
            raise where.wrong(
                name, "There is no such file. Paths start from the scenario's folder."
            )
        with path.open("rb") as stream:
            data = stream.read(limits.MAP_BYTES + 1)
    except OSError as error:
        raise file.error(f"cannot be read: {error.strerror}.") from None
    if len(data) > limits.MAP_BYTES:
        raise file.error(f"is too large. The limit is {limits.MAP_BYTES:,} bytes.")
    return data


def read_map(name: str, data: bytes) -> Sketch:
    """The map in a file."""
    file, suffix = Place(name), Path(name).suffix.lower()
    if suffix == ".wxx":
        from hardtack.map.worldographer import read_worldographer

        return read_worldographer(data, file)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise file.error(f"line {line} is not UTF-8 text. Save it as UTF-8. {FORMATS}") from None
    if re.match(r'\s*(\{\s*"|<\?xml|<map\b)', text):
        raise file.error(f"is JSON or XML. {FORMATS} {_RETYPE}")
    if suffix in (".csv", ".tsv"):
        return read_spreadsheet(text, file)
    return read_text_mapper(text, file)
