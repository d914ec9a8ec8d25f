"""The commands for writing scenarios and packs: new, rules and schema."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hardtack
from hardtack.cli import options as o
from hardtack.cli import output


def new(
    file: Annotated[Path | None, Argument(help="The file to write.  [default: trip.toml]")] = None,
    pack: Annotated[bool, Option("--pack", help="Write a rule pack, not a scenario.")] = False,
    example: Annotated[
        str | None,
        Option(
            "--from",
            metavar="NAME",
            help="Copy a shipped scenario, such as long-road; with --pack, a built-in pack.",
        ),
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the file if it is there.")
    ] = False,
    as_json: o.AsJson = False,
) -> None:
    """Write a commented scenario or rule pack to start from."""
    written = hardtack.new(file, pack, example, overwrite)
    if as_json:
        output.print_json({"kind": "new", "ok": True, "file": written})
    else:
        from hardtack.questions.shared.command_line import command_line

        command = command_line("rules" if pack else "run", written.as_posix())
        print(f"Wrote {written}. Edit it, then try: {command}")


def rules(
    pack: Annotated[str | None, Argument(help="A built-in pack, or a pack file.")] = None,
    full: o.Full = False,
    as_json: o.AsJson = False,
) -> None:
    """List the rule packs, or show one pack's values and their origins."""
    from hardtack.questions.rules import view

    if pack is None:
        packs = hardtack.rules()
        if as_json:
            output.print_json({"kind": "rules", "ok": True, "packs": packs.to_dict("records")})
        else:
            view.show_packs(packs)
    elif as_json:
        output.print_json({"kind": "rules", "ok": True, **hardtack.rules(pack).to_json()})
    else:
        view.show_rulebook(hardtack.rules(pack), full)


def schema(
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write it to this file, such as hardtack.schema.json."),
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Let --out replace a file of another name.")
    ] = False,
    as_json: Annotated[bool, Option("--json", hidden=True)] = False,
) -> None:
    """Print or write the JSON Schema for scenario and pack files, for TOML editors."""
    from hardtack.questions.new.command import write_schema

    if out is None:
        output.print_json(hardtack.schema())
    elif as_json:
        output.print_json({"kind": "schema", "ok": True, "file": write_schema(out, overwrite)})
    else:
        print(f"Wrote {write_schema(out, overwrite)}.")


COMMANDS = (new, rules, schema)
