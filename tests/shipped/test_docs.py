"""The manual's examples run, its links lead somewhere, and its references are complete.

On each page, in a folder that holds a copy of scenarios/, these blocks are taken in order:
one whose first line is a comment naming a file is written to it; `python` is run; and in `sh`,
each line that starts with `hardtack` is run, and must succeed unless its comment says "exits with".
"""

import re
import runpy
import shlex
import shutil
import tomllib
from copy import copy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import hardtack
from hardtack.compiler.symbols import BUILT_IN_NAME
from hardtack.files.export import standalone
from hardtack.files.pack import merged
from hardtack.questions.odds.command import odds_result
from hardtack.questions.shared.load import program_of
from hardtack.results.metrics import AMOUNTS, Prominence, measure
from helpers import ROOT, SCENARIOS, cli, run, trip

DOCS = ROOT / "docs"
PAGES = sorted(DOCS.rglob("*.md"))
GENERATOR = runpy.run_path(str(DOCS / "generate.py"))
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_FILE = re.compile(r"# ([\w./-]+\.(?:toml|txt))\n")


def text_of(page):
    return (DOCS / page).read_text("utf-8")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def write_files(page, folder):
    for _, code in _BLOCK.findall(text_of(page)):
        if file := _FILE.match(code):
            (folder / file[1]).write_text(code, "utf-8")


def run_command(line):
    words, into = shlex.split(line, comments=True)[1:], None
    if ">" in words:
        words, into = words[: words.index(">")], Path(words[-1])
    done = cli(*words)
    status = re.search(r"#.*exits with (\d)", line)
    assert done.returncode == (int(status[1]) if status else 0), f"{line}\n{done.stderr}"
    if into:
        into.write_text(done.stdout, "utf-8")


_ODDS = {}


def odds_once(scenario, everywhere=True):
    """Several examples print the same odds in different ways, and they take seconds to work out."""
    key = repr(standalone(loaded := hardtack.load(scenario)))
    if key not in _ODDS:
        _ODDS[key] = odds_result(loaded)
    return copy(_ODDS[key])


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_examples_run(page, here, monkeypatch, no_report):
    monkeypatch.setattr("hardtack.questions.odds.command.odds_result", odds_once)
    shutil.copytree(SCENARIOS, here / "scenarios")
    write_files(page, here)
    names = {"__name__": "__docs__"}
    for language, code in _BLOCK.findall(text_of(page)):
        if language == "toml":
            tomllib.loads(code)
        elif language == "python":
            exec(compile(code, str(page), "exec"), names)
        elif language == "sh":
            for line in re.findall(r"(?m)^hardtack .*", code.replace("\\\n", " ")):
                run_command(line)
    plt.close("all")


@pytest.mark.parametrize(
    "page", ["reference/scenarios.md", "reference/formulas.md", "guides/road.md"]
)
def test_each_recipe_works_when_added_to_a_scenario(page):
    base = trip(max_days=3, members=[{"name": "Ada"}, {"name": "Bram"}], party={"rations": 9})
    base["party"]["food_lb"] = {"meat": 13}
    base["route"].append({"terrain": "urban", "distance": 5})
    recipes = [code for language, code in _BLOCK.findall(text_of(page)) if language == "toml"]
    assert recipes
    for recipe in recipes:
        assert run(merged(base, tomllib.loads(recipe)), 5).about.notes == [], recipe


@pytest.mark.parametrize("page", [*PAGES, ROOT / "README.md", ROOT / "CHANGELOG.md"], ids=name_of)
def test_the_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", _BLOCK.sub("", text_of(page))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", _BLOCK.sub("", text_of(target)))
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def missing(names, page):
    """The names that a page does not have in code type."""
    spans = " ".join(re.findall(r"`([^`]+)`", _BLOCK.sub("", text_of(page))))
    return set(names) - set(re.findall(r"[\w-]+", spans))


@pytest.mark.parametrize(
    ("page", "file", "words"),
    [
        ("scenario", "trip", "starves in {}"),
        ("map", "vale", "{} of runs"),
        ("pack", "camp", "{} of runs"),
    ],
)
def test_the_tutorial_says_how_many_starve(page, file, words, tmp_path):
    write_files(f"tutorial/{page}.md", tmp_path)
    runs = hardtack.run(tmp_path / f"{file}.toml", log_runs=0).runs
    assert words.format(f"{(runs.starving_days > 0).mean():.0%}") in text_of(f"tutorial/{page}.md")


def test_the_usage_die_lasts_as_the_guide_says(tmp_path):
    write_files("guides/writing-rules.md", tmp_path)
    table = hardtack.sweep(tmp_path / "fires.toml", {"party.firewood": [4, 6, 8]}, runs=1_000).table
    assert list(table.fires.round()) == [2, 5, 9]


def test_the_index_leads_to_every_page():
    linked = {DOCS / link for link in re.findall(r"\]\((.+?)\)", text_of("index.md"))}
    assert linked == set(PAGES) - {DOCS / "index.md"}


@pytest.mark.parametrize("page", sorted(DOCS.glob("reference/*.md")), ids=name_of)
def test_the_tables_match_the_source(page):
    assert text_of(page) == GENERATOR["refreshed"](text_of(page)), "run docs/generate.py"


def test_a_table_that_has_drifted_is_put_right():
    page = text_of("reference/scenarios.md")
    drifted = page.replace("Default: `365`", "Default: `100`")
    assert drifted != page and GENERATOR["refreshed"](drifted) == page


def test_every_key_is_in_the_reference():
    pages = text_of("reference/scenarios.md") + text_of("reference/packs.md")
    tabled = ",".join(re.findall(r"<!--keys:(.+)-->", pages)).split(",")
    assert len(tabled) == len(set(tabled))
    in_a_sentence = {"Setting", "Procedure", "_Starting"}
    models = {name: m for name, m in GENERATOR["MODELS"].items() if name not in in_a_sentence}
    for model in models.values():
        parents = [parent.__name__ for parent in model.__mro__ if parent.__name__ in tabled]
        rows = {key.strip("`") for key, _ in list(GENERATOR["keys"](*parents))[1:]}
        assert rows == set(model.model_fields), model


@pytest.mark.parametrize("scenario", ["desert-crossing", "polar", "wagon-trail", "delve-season"])
def test_every_metric_is_in_the_reference(scenario):
    for column in run(SCENARIOS / f"{scenario}.toml", 5).about.columns:
        declared = measure(column)
        if declared.prominence == Prominence.PLACES or column.name in ("outcome", column.of):
            continue  # a column of a table, or the designer's own name
        doc = declared.doc or AMOUNTS[column.measures].doc
        pattern = re.sub("[A-Z]+", ".+", doc.name)
        assert re.fullmatch(pattern, column.name) or f"`{column.name}`" in doc.meaning, column


def test_every_name_and_function_is_in_the_reference():
    context = program_of(hardtack.load(trip())).parties[0].context
    names = {name for name, symbol in context.symbols.names.items() if symbol.home == BUILT_IN_NAME}
    names -= {f"hours_{activity}" for activity in context.rules.activities}
    assert not missing(
        {*names, "hours_ACTIVITY", *context.symbols.functions} - {*context.rules.checks},
        "reference/formulas.md",
    )


def test_every_shipped_scenario_is_listed():
    assert not missing((file.stem for file in SCENARIOS.glob("*.toml")), "reference/scenarios.md")
