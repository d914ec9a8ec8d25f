"""Each kind of report.html in real browsers. Run with `pytest -m browser`.

They need `chromium` and `firefox-esr` on the PATH.
"""

import io
import re
import unicodedata
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

import hardtack
from browsers import Chromium, Firefox
from hardtack.display.report import report_files
from hardtack.questions.odds.command import odds_result
from helpers import SCENARIOS, leg, run, trip
from questions import QUIET, one_hunt, ten_days

pytestmark = pytest.mark.browser
NAME = "</text></script><script>document.title = 'ran'</script> " + "Unbroken" * 8
SCRIPTS = ["उत्तर का कारवां", "กองคาราวาน", "北の隊商"]
WAYS = ["north", "south", "east", "west"]
PHONE, A4_INSIDE_MARGINS = 390, 688


def named(scenario):
    return hardtack.load(scenario, {"name": NAME, "party.name": NAME})


def race():
    parties = [{"name": n, "rations": 3, "gallons": 2, "members": [{"name": n}]} for n in SCRIPTS]
    return run({**trip(name=NAME, route=[leg(distance=96)], max_days=5), "party": parties}, 4)


def sweep():
    """With 8 rations at a pace of 24, two of the ten days are hungry. At 30 it takes eight."""
    vary = {"party.rations": [8, 2, 12], "party.pace": [24, 30], "season": "winter,fall"}
    metrics = ["starving_days", "days", "rations_left", "eaten", "distance", "peak_fatigue"]
    return hardtack.sweep(
        named(ten_days(expect=["hungry <= 0"])), vary, 2, metrics=metrics, **QUIET
    )


def crawl():
    """Three hexes in a row, with a place at each end."""
    hexes = f'0101 grassland "{SCRIPTS[0]}"\n0201 hills\n0301 woods "{SCRIPTS[2]}"'
    tables = trip(party={"rations": 1, "from": SCRIPTS[0], "journey": [SCRIPTS[2]]}, max_days=5)
    del tables["route"]
    return named({**tables, "map": {"hexes": hexes, "hex": 6}})


def long_names():
    """Legs, stocks and parties whose names start and end alike, in narrow and wide letters."""
    legs = [f"The long road through the {way} marches of the old kingdom" for way in WAYS]
    legs += [f"北の山からやって来た商人たちの第{n}の長い長い街道の果て" for n in "一二"]
    legs = ["WORMWOOD MOOR", "MAMMOTH MEADOW", *legs]
    party = {"rations": 2, "members": [{"name": "Ada"}]}
    parties = [{**party, "name": name * 3} for name in legs[-2:]]
    route = [leg(distance=24, name=name) for name in legs]
    return run({**trip(name=NAME, route=route, max_days=9), "party": parties}, 2)


KINDS = {
    "names": long_names,
    "map": lambda: run(crawl(), 2),
    "run": lambda: run(named(SCENARIOS / "desert-crossing.toml"), 100),
    "reach": lambda: hardtack.reach(crawl(), "hungry <= 0.5", 2, **QUIET),
    "calibrate": lambda: hardtack.calibrate(
        named(one_hunt()), {"values.hunt_target": "2:20"}, "terrain", {"pace_share": {"woods": 0.8}}
    ),
    "race": race,
    "sweep": sweep,
    "compare": lambda: hardtack.compare(
        named(one_hunt()), variants={NAME: {"party.rations": 2}}, runs=20, **QUIET
    ),
    "solve": lambda: hardtack.solve(
        named(ten_days()), {"party.rations": "6:12"}, "hungry <= 0", runs=4, **QUIET
    ),
    "sensitivity": lambda: hardtack.sensitivity(named(one_hunt()), runs=40, **QUIET),
    "optimize": lambda: hardtack.optimize(named(ten_days(10)), runs=20, **QUIET),
    "replay": lambda: hardtack.replay(named(ten_days(5)), 0),
    "odds": lambda: odds_result(named(one_hunt())),
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Gives the report of a kind, alone in a folder."""

    @cache
    def made(kind):
        file = tmp_path_factory.mktemp(kind) / "report.html"
        file.write_bytes(dict(report_files(KINDS[kind]()))["report.html"])
        return file

    return made


@pytest.fixture(scope="module", params=[Chromium, Firefox], ids=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    with request.param.started(tmp_path_factory.mktemp("profile")) as started:
        yield started


only_chromium = pytest.mark.parametrize("browser", [Chromium], ids=["chromium"], indirect=True)


def every(browser, selector, expression):
    return browser.evaluate(f"[...document.querySelectorAll({selector!r})].map(e => {expression})")


BOX = """(({ left, top, right, bottom }) => [left, top + scrollY, right, bottom + scrollY])(
    e.getBoundingClientRect())"""


def rgb(colour):
    return np.array(re.findall(r"[\d.]+", colour)[:3], float)


def contrast(one, other):
    """The ratio between two colours, as the Web Content Accessibility Guidelines define it."""
    both = np.array([one, other]) / 255
    linear = np.where(both <= 0.04045, both / 12.92, ((both + 0.055) / 1.055) ** 2.4)
    darker, lighter = np.sort(linear @ [0.2126, 0.7152, 0.0722]) + 0.05
    return lighter / darker


def point_at(browser, chart, tip):
    """Moves the mouse to the middle of one of a chart's tips, and gives the text that shows."""
    x, y = browser.evaluate(f"""(() => {{
        const svg = document.querySelector({chart!r});
        svg.scrollIntoView();
        const [left, top, right, bottom] = JSON.parse(svg.dataset.tips).at({tip});
        const middle = new DOMPoint((left + right) / 2, (top + bottom) / 2);
        const at = middle.matrixTransform(svg.getScreenCTM());
        return [at.x, at.y];
    }})()""")
    # Until a scroll has been painted, Firefox sends the mouse to what was there before.
    for attempt in range(50):
        browser.point(x + attempt % 2, y)
        browser.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 50)))")
        if browser.evaluate(f"!!document.querySelector({chart!r}).querySelector('.mark')"):
            break
    (text,) = every(browser, "#tip:not([hidden])", "e.textContent")
    return text


@pytest.mark.parametrize("kind", KINDS)
def test_it_stands_alone_fits_a_phone_and_gives_figures(browser, report, kind):
    browser.open(report(kind), PHONE)
    assert every(browser, "h1", "e.textContent") == [NAME]
    assert browser.evaluate("document.title") != "ran"
    assert browser.evaluate("document.documentElement.scrollWidth") <= PHONE
    assert every(browser, "#answer", "e.getBoundingClientRect().top")[0] < 400
    assert min(every(browser, "svg", "e.getBoundingClientRect().width")) > PHONE - 20
    outside = """{
        const own = e.getBoundingClientRect(), chart = e.ownerSVGElement.getBoundingClientRect();
        return own.left < chart.left - 1 || own.right > chart.right + 1 ? e.textContent : "";
    }"""
    texts = every(browser, "svg text", outside)
    assert texts and not any(texts), list(filter(None, texts))
    assert re.search(r"\d", point_at(browser, "svg", -1))
    assert not browser.complaints
    assert not [url for url in browser.requests if not url.startswith(("data:", "file:"))]


@pytest.mark.parametrize("kind", KINDS)
def test_it_prints_on_a4_in_7_points_with_every_column_and_the_scenario(browser, report, kind):
    from pypdf import PdfReader

    browser.open(report(kind), 1000)
    last_cells = every(browser, ".block tr > :last-child", "e.textContent")
    (scenario,) = every(browser, "details pre", "e.textContent")[:1]
    sizes = {}

    def measure(text, page_matrix, text_matrix, _, size):
        if text.strip():
            scales = (np.linalg.det(np.reshape(m[:4], (2, 2))) for m in (page_matrix, text_matrix))
            sizes[size * abs(np.prod(list(scales))) ** 0.5] = text

    pages = PdfReader(io.BytesIO(browser.pdf())).pages
    printed = "".join(page.extract_text(visitor_text=measure) for page in pages)
    assert 7 <= min(sizes) < 10, sizes[min(sizes)]

    def letters(text):
        return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKC", text).lower())

    printed = letters(printed)
    assert not [
        text for text in [*last_cells, *scenario.splitlines()] if letters(text) not in printed
    ]
    if isinstance(browser, Chromium):
        browser.open(report(kind), A4_INSIDE_MARGINS, media="print")
        rights = every(browser, "table, svg, pre", "e.getBoundingClientRect().right")
        assert max(rights) <= A4_INSIDE_MARGINS + 1
        if kind in ("reach", "map"):
            assert every(browser, "svg", "e.getBoundingClientRect().width")[0] > 680


@pytest.mark.parametrize("kind", ["names", "run", "race"])
def test_no_text_in_a_chart_overprints_another(browser, report, kind):
    browser.open(report(kind), 1280)
    texts = every(browser, "svg text", f"[e.textContent, {BOX}]")
    for (one, a), (other, b) in combinations(texts, 2):
        across, down = np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])
        # A font's box is up to half as tall again as its letters.
        assert across < 1 or down < (a[3] - a[1]) / 3, (one, other)


def test_names_in_other_scripts_are_text_in_the_charts(browser, report):
    browser.open(report("race"), 1280)
    assert set(SCRIPTS) <= set(every(browser, "svg text", "e.textContent"))
    browser.open(report("reach"), 1280)
    assert set(SCRIPTS[::2]) <= set(every(browser, "svg text", "e.textContent"))


def test_pointing_gives_the_figures_of_that_cell(browser, report):
    browser.open(report("sweep"), 1280)
    told = point_at(browser, "svg[aria-label^='Starving days']", 0)
    assert told == "rations at the start: 8\npace: 24\nstarving days: 2"


@only_chromium
def test_pointing_at_a_hex_gives_its_figures(browser, report):
    browser.open(report("reach"), 1280)
    assert point_at(browser, "svg", -1) == f"{SCRIPTS[2]}, 0301, woods\nRuns that go hungry: 0%"


def test_sliders_move_over_a_sweeps_cells(browser, report):
    def move(slider, key):
        browser.evaluate(f"document.querySelectorAll('#cells input')[{slider}].focus()")
        browser.press(key)
        return every(browser, "#cells output, #cells td", "e.textContent")[:6]

    browser.open(report("sweep"), PHONE)
    assert move(1, "Home") == ["8", "24", "winter", "2", "10", "0"]
    assert move(1, "End") == ["8", "30", "winter", "0", "8", "0"]
    assert move(0, "End") == ["12", "30", "winter", "0", "8", "4"]


@only_chromium
@pytest.mark.parametrize("colours", ["dark", "light"])
@pytest.mark.parametrize("kind", KINDS)
def test_chart_text_stands_out_from_what_is_behind_it(browser, report, kind, colours):
    browser.open(report(kind), 1280, colours=colours)
    look = "getComputedStyle(e)"
    texts = every(browser, "svg text", f"[e.textContent, {look}.fill, {look}.stroke, {BOX}]")
    every(browser, "svg text", "e.style.visibility = 'hidden'")
    page = Image.open(io.BytesIO(browser.page.screenshot(full_page=True))).convert("RGB")
    ratios = {}
    for text, fill, halo, box in texts:
        if text.strip():
            behind = np.median(page.crop(box), axis=(0, 1)) if halo == "none" else rgb(halo)
            ratios[contrast(rgb(fill), behind)] = text
    assert min(ratios) >= 4.5, ratios[min(ratios)]


@only_chromium
def test_a_faded_band_shows_on_a_dark_page(browser, report):
    browser.open(report("run"), 1280, colours="dark")
    paper = rgb(every(browser, "body", "getComputedStyle(e).backgroundColor")[0])
    look = (
        "(({ fill, opacity, fillOpacity }) => [fill, opacity * fillOpacity])(getComputedStyle(e))"
    )
    shapes = every(browser, "svg[aria-label^=Rations] :is(g > path, use)", look)
    bands = [
        paper + (rgb(fill) - paper) * alpha for fill, alpha in shapes if "rgb" in fill and alpha < 1
    ]
    assert len(bands) >= 4 and min(contrast(band, paper) for band in bands) >= 1.3


@only_chromium
def test_dark_mode_does_not_reach_the_printer(browser, report):
    browser.open(report("run"), PHONE, "print", "dark")
    assert every(browser, "body", "getComputedStyle(e).backgroundColor") == ["rgb(255, 255, 255)"]
    assert (
        max(rgb(ink).max() for ink in every(browser, "svg text", "getComputedStyle(e).fill")) < 110
    )
