"""What is shown of a result, said once for the terminal, the report and notebooks alike."""

import re
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, TypeAlias, TypedDict

from hardtack.errors import Place, show, suggest
from hardtack.language.words import word
from hardtack.results.about import About
from hardtack.results.disk import Content
from hardtack.results.phrases import listing
from hardtack.results.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PARTIES = 6
"""How many parties a report gives charts and diaries for."""
_MOST_SMALL_PRINT = 240
"""The letters in two lines under the narrowest chart."""

Panel: TypeAlias = Callable[["Axes"], None]


@dataclass(frozen=True)
class Table:
    """A table of finished text. Renderers escape it."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    _: KW_ONLY
    keys: int = 1
    """How many columns name a row. A narrow terminal splits the table and repeats these."""
    note: str = ""
    detail: bool = False
    """Whether only the report shows it."""
    brief: bool = False
    """Whether the report leaves it out, having a fuller one."""
    whole: bool = False
    """Whether it is shown whole, however long."""
    ranks: Sequence[int] = ()
    """For each row, how readily it is left out when the table is cut. Otherwise the last go."""

    def is_numeric(self, column: int) -> bool:
        """Whether it holds figures. A date that goes on in words, after a comma, is none."""
        blanks = "", "-", "n/a", "cannot", "shut"
        cells = [row[column] for row in self.rows if row[column] not in blanks]
        return all(
            cell.lstrip("+-")[:1].isdigit() and not re.search(", [a-z]", cell) for cell in cells
        )

    def cut(
        self, most: int, hint: str = "Its CSV, once the result is saved, has them all."
    ) -> "Table":
        """At most this many rows, with a note if any are left out."""
        if len(self.rows) <= most or self.whole:
            return self
        ranks = self.ranks or range(len(self.rows))
        kept = sorted(sorted(range(len(self.rows)), key=ranks.__getitem__)[:most])
        left_out = (
            f"{'' if self.ranks else 'The first '}{most:,} of {len(self.rows):,} rows. {hint}"
        )
        note = f"{self.note} {left_out}".strip()
        return replace(self, rows=[self.rows[n] for n in kept], ranks=(), note=note)


@dataclass(frozen=True)
class Code:
    """Text to copy as it stands, such as TOML. It goes in a view's list of tables."""

    title: str
    text: str
    detail: bool = False
    brief: bool = False


@dataclass(frozen=True)
class Chart:
    """One picture. Nothing is drawn until it is asked for."""

    name: str
    """Its name in `result.plot(name)`, and its file's."""
    caption: str
    """How to read it."""
    panels: Sequence[Panel]
    """Functions that each draw on one Axes."""
    _: KW_ONLY
    columns: int = 1
    height: float = 2.3
    """Of each panel's plotting area, in inches."""
    footer: str = ""
    """Small print under the panels."""
    on_request: bool = False
    """Whether only `plot` draws it, since another chart in the report shows the same."""


@dataclass(frozen=True)
class Diary:
    title: str
    summary: str
    lines: list[tuple[int, str]]


class Dials(TypedDict):
    """Sliders over a study's cells, in finished text."""

    sliders: list[dict[str, object]]
    """Each setting's `label`, `path` and `values`."""
    parties: list[str]
    metrics: list[str]
    cells: dict[str, list[str]]
    """Each metric's figure, by the positions of the sliders and then of the party, as "2,0,0"."""


class Presented(Result):
    """A result with the tables, charts and diaries that its question's `view` makes of it."""

    view_charts: Callable[..., list[Chart]]
    """A method whose parameters are the options of `plot`. The first chart is the main one."""

    def view_tables(self) -> Sequence[Table | Code]:
        raise NotImplementedError

    def view_diaries(self) -> list[Diary]:
        return []

    def view_files(self) -> dict[str, Content]:
        """Further pages and pictures to save, by path."""
        return {}

    def view_dials(self) -> Dials | None:
        return None


def charts_of(result: Presented, **options: object) -> list[Chart]:
    """A result's charts, each with its footer."""
    footer = small_print(result.about)
    return [replace(each, footer=footer) for each in result.view_charts(**options)]


def small_print(about: About) -> str:
    """A chart's footer. Caveats or credits that would crowd the chart are left to the report."""
    caveats, credits = " ".join(about.caveats), " ".join(about.credits)
    if len(caveats) > _MOST_SMALL_PRINT:
        caveats = f"Rests on {listing(about.doubts)}, which the report lists."
    if len(credits) > _MOST_SMALL_PRINT and len(about.packs) > 1:
        credits = f"The report gives the credits for the rules of {listing(about.packs)}."
    return f"{caveats} {credits}".strip()


def blocks(result: Presented, most_rows: int, detail: bool = False) -> list[Table | Code]:
    """A result's tables and code, without any that are empty."""
    return [
        block.cut(most_rows) if isinstance(block, Table) else block
        for block in result.view_tables()
        if not (block.brief if detail else block.detail)
        and (block.rows if isinstance(block, Table) else block.text)
    ]


def subtitle(result: Result) -> str:
    about = result.about
    dice = "exact" if result.kind == "odds" else f"seed {about.seed}"
    return f"{result.kind} under {listing(about.packs)}, {dice}"


def remedy(about: About) -> str:
    """How to look up and replace the values that the caveats name, if they name any."""
    if not about.caveats:
        return ""
    if len(about.packs) > 1:
        return "The report and --json list them all. Set your own under [under.PACK]."
    pack = "PACK" if about.own_packs else about.packs[0]
    return f"`hardtack rules {pack} --full` gives their values. Set your own under [values]."


def caveat(result: Result) -> str:
    """A result's footer as one paragraph."""
    about = result.about
    return " ".join([*about.caveats, remedy(about), *about.credits]).strip()


def setting(value: object) -> str:
    """A setting's value as a label."""
    if hasattr(value, "item"):
        value = value.item()
    return value if isinstance(value, str) else show(value, with_tables=True)


def chosen(option: str, wanted: str | None, known: Sequence[str]) -> list[str]:
    """What an option of `plot` such as `party=` narrows some names down to."""
    found = [name for name in known if wanted is None or word(name) == word(str(wanted))]
    if not found:
        raise Place("plot", option).wrong(wanted, suggest(wanted, known))
    return found
