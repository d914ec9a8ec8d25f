"""The commands that read the rules without simulating: check and odds."""

import sys
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Option

import hardtack
from hardtack.cli import options as o
from hardtack.cli import output
from hardtack.cli.study import Study
from hardtack.errors import Place

if TYPE_CHECKING:
    from hardtack.questions.odds.view import OddsResult

_MOST_FINDINGS = 16
"""As many as fit on a screen."""


def check(
    file: o.File, changes: o.Set = None, full: o.Full = False, as_json: o.AsJson = False
) -> None:
    """Validate a scenario and read its rules for flaws, without simulating."""
    with output.working():
        findings = hardtack.check(o.loaded(file, changes))
    if as_json:
        output.print_json(findings.to_json())
    else:
        print(findings.text(None if full else _MOST_FINDINGS))


def odds(
    file: o.File,
    changes: o.Set = None,
    markdown: Annotated[bool, Option("--markdown", help="Print the tables as Markdown.")] = False,
    csv: Annotated[bool, Option("--csv", help="Print every member's odds as CSV.")] = False,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    full: o.Full = False,
    as_json: o.AsJson = False,
) -> None:
    """Work out exact yields by activity, terrain and season, and the pace they can feed."""
    from hardtack.questions.odds.command import odds_result
    from hardtack.results import formats

    if [markdown, csv, as_json].count(True) > 1:
        raise Place("options").error("choose one of --markdown, --csv and --json.")

    def text(result: "OddsResult") -> str:
        if markdown:
            return result.markdown
        # The byte-order mark is for Excel, and a terminal would show it.
        content = formats.written(formats.csv, result.odds)
        return content.decode("utf-8-sig" if sys.stdout.isatty() else "utf-8")

    study = Study(changes=changes, out=out, overwrite=overwrite, full=full, as_json=as_json)
    ask = partial(odds_result, everywhere=any((markdown, csv, out, full, as_json)))
    study.answer(file, ask, text=text if markdown or csv else None)


COMMANDS = (check, odds)
