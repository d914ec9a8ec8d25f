"""Which of a scenario's settings can be moved, and the widgets for one of them."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from itertools import dropwhile
from math import ceil, floor

import ipywidgets as widgets
import tomlkit

from hardtack.display import html
from hardtack.display.page import setting
from hardtack.files import export, grid, paths
from hardtack.files.facts import Label, OfferedIfUnset
from hardtack.files.fields import key_words
from hardtack.files.pack import built_in_names
from hardtack.files.path_facts import facts_at
from hardtack.files.scenario import Scenario
from hardtack.files.scenario_schema import Trip
from hardtack.files.toml import TomlTable, TomlValue, is_number
from hardtack.questions.shared.parameters import Parameters, tidy
from hardtack.questions.shared.span import round_step

_MOST_AT_FIRST, _MOST_STOPS = 12, 130
_OF_THE_TRIP = ("rules", "season", "route", "ways", "places", "party")

_PARTY = r"party\.([^.]+\.)?"


def movable(scenario: Scenario) -> TomlTable:
    """Every setting, by key path. Only playing a change can show that it makes no difference."""
    own = {k: v for k, v in scenario.tables.items() if k not in Trip.model_fields}
    rules: TomlTable = {
        **own,
        "values": scenario.values,
        "record": scenario.trip.record,
        "expect": scenario.trip.expect,
    }
    settings = export.every_key(scenario)
    formulas = {path: value for path, value in paths.flattened(rules) if path not in settings}
    unset = {
        path: ""
        for path, value in settings.items()
        if value is None and facts_at(key_words(path), OfferedIfUnset)
    }
    return {
        path: value
        for path, value in (settings | unset | formulas).items()
        if value is not None and _can_be_typed(value) and not _identifies(path)
    }


def _identifies(path: str) -> bool:
    return any(label.identifies for label in facts_at(key_words(path), Label))


def _can_be_typed(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_can_be_typed, value))
    return isinstance(value, bool | int | float | str | date)


def _typed(value: TomlValue) -> str:
    """A value as its box shows it, whole."""
    return tomlkit.item(value).as_string() if isinstance(value, list | tuple) else setting(value)


def first_settings(scenario: Scenario, settings: TomlTable) -> list[str]:
    """The few that most designers reach for: what the party sets out with, then how it goes."""
    extras = {key for party in scenario.trip.party for key in party.model_extra or ()}
    amounts = "|".join(map(re.escape, ["rations", *extras]))
    patterns = (
        rf"{_PARTY}({amounts}|food_lb\.\w+)",
        r"start|season|rules",
        rf"{_PARTY}pace",
        rf"{_PARTY}orders\..*\.hours",
    )
    given = [path for path, value in settings.items() if value != ""]
    first = [path for pattern in patterns for path in given if re.fullmatch(pattern, path)]
    own = (path for path in settings if path.startswith("values.") and ".bands." not in path)
    yours = [path for path in own if scenario.origin(path) == "yours"]
    # Values that the designer named come before the pack's.
    first += sorted(yours, key=lambda path: path.split(".")[1] in scenario.pack_values)
    return first[:_MOST_AT_FIRST]


def label(text: str, hint: str = "") -> str:
    return html.render("label.html", text=text, hint=hint)


class Control(widgets.VBox):
    """One setting: a tick box, a menu, or a box to type in, which for a number has a slider."""

    def __init__(
        self,
        path: str,
        choices: Sequence[TomlValue] | None,
        moved: Callable[[str, TomlValue], None],
        removed: Callable[[str], None],
    ) -> None:
        self.path, self._choices, self._moved, self._quiet = path, choices, moved, False
        self._label = widgets.HTML(layout={"flex": "1 1 0", "margin": "4px 2px 0"})
        self.remover = widgets.Button(
            icon="times",
            tooltip="Remove this control, and undo its change",
            layout={"width": "22px", "height": "18px", "margin": "0"},
        )
        self.remover.on_click(lambda _: removed(path))
        self.remover.style.font_size = "11px"
        self._inputs = widgets.HBox()
        self.box: widgets.ValueWidget = None
        self.slider: widgets.IntSlider = None
        self.stops: list[TomlValue] = []
        """The values that its slider can take, if it has one."""
        super().__init__([widgets.HBox([self._label, self.remover]), self._inputs])

    def show(self, scenario: Scenario, name: str, value: TomlValue | None) -> None:
        """Shows the value in force, or None if this pack has no such setting."""
        self._quiet = True
        try:
            self._label.value = label(name, self.path)
            if value is not None:
                self._show(scenario, value)
            for each in self._inputs.children:
                each.disabled = value is None
        finally:
            self._quiet = False

    def _show(self, scenario: Scenario, value: TomlValue) -> None:
        words = self._choices or _words_for(scenario, self.path)
        if words and not all(self._slides(scenario, each) for each in words):
            options = tuple((setting(each), each) for each in dict.fromkeys([*words, value]))
            self._use(widgets.Dropdown, options=options).value = value
        elif isinstance(value, bool):
            self._use(widgets.Checkbox, indent=False).value = value
        elif "\n" in _typed(value):
            self._use(widgets.Textarea, continuous_update=False, rows=4).value = value
        else:
            self._use(widgets.Text, continuous_update=False).value = _typed(value)
            self._slide_to(scenario, value)
        sliding = isinstance(self.box, widgets.Text) and bool(self.stops)
        beside = f"{len(_typed(value)) + 7}ch" if _is_date(scenario, self.path, value) else "72px"
        self.box.layout.width = beside if sliding else "calc(100% - 4px)"
        self._inputs.children = [self.slider, self.box] if sliding else [self.box]

    def _use(self, kind: type[widgets.ValueWidget], **options: object) -> widgets.ValueWidget:
        """Its box, which is made anew if it is of another kind."""
        if type(self.box) is not kind:
            self.box, self.stops = kind(layout={"flex": "none"}), []
            read = grid.typed if kind is widgets.Text else lambda value: value
            self.box.observe(lambda change: self._tell(read(change.new)), "value")
        for name, option in options.items():
            setattr(self.box, name, option)
        return self.box

    def _slides(self, scenario: Scenario, value: TomlValue) -> bool:
        return is_number(value) or _is_date(scenario, self.path, value)

    def _stops_around(self, scenario: Scenario, value: TomlValue) -> list[TomlValue]:
        """Those that were asked for, or that it has if they span the value, or else new ones."""
        is_date = _is_date(scenario, self.path, value)

        def order(stop: TomlValue) -> float:
            return stop if is_number(stop) else scenario.calendar.day(stop)

        def alike(stops: Sequence[TomlValue]) -> list[TomlValue]:
            """A deadline may be a date or a number, and another pack may have another calendar."""
            own = (stop for stop in stops if self._slides(scenario, stop))
            return [stop for stop in own if _is_date(scenario, self.path, stop) == is_date]

        old = alike(self.stops)
        is_within = old and order(old[0]) < order(value) < order(old[-1])
        usual = alike(self._choices or ()) or (
            old if is_within else _stops(scenario, self.path, value)
        )
        by_order = {order(stop): stop for stop in (*usual, value)}
        return [by_order[at] for at in sorted(by_order)]

    def _slide_to(self, scenario: Scenario, value: TomlValue) -> None:
        if (stop := _as_stop(scenario, self.path, value)) is None:
            self.stops = []
            return
        if stop not in self.stops:
            self.stops = self._stops_around(scenario, stop)
        if self.slider is None:
            # It holds a position among the stops. A browser would round any other number.
            self.slider = widgets.IntSlider(readout=False, layout={"flex": "1", "min_width": "0"})
            self.slider.observe(lambda change: self._tell(self.stops[change.new]), "value")
        with self.slider.hold_sync():
            self.slider.max = len(self.stops) - 1
            self.slider.value = self.stops.index(stop)

    def _tell(self, value: TomlValue) -> None:
        if not self._quiet:
            self._moved(self.path, value)


def _is_date(scenario: Scenario, path: str, value: object) -> bool:
    return grid.is_dated(path) and scenario.calendar.find(value) is not None


def _as_stop(scenario: Scenario, path: str, value: TomlValue) -> TomlValue | None:
    """A date or a number as a slider has it, however it was written. None for anything else."""
    if _is_date(scenario, path, value):
        return scenario.calendar.written([scenario.calendar.day(value)])[0]
    number = value if is_number(value) else Parameters(scenario).number(value)
    return None if number is None else tidy(number)


def _words_for(scenario: Scenario, path: str) -> Sequence[str]:
    key = path.rpartition(".")[2]
    if path.partition(".")[0] not in _OF_THE_TRIP:
        return ()
    if path == "rules":
        own = scenario.source.tables.get("rules", "osr")
        return list(dict.fromkeys([*built_in_names(), own, *scenario.source.packs]))
    terrains = [name for name in scenario.review.terrains if name != "otherwise"]
    menus: dict[str, Iterable[str]] = {
        "season": scenario.rules.seasons,
        "water": scenario.rules.waters,
        "terrain": terrains,
    }
    return list(menus.get(key, ()))


def _stops(scenario: Scenario, path: str, value: TomlValue) -> list[TomlValue]:
    """Values around one, as far as the rules allow. A date has 26 weeks each way."""
    parameters, calendar = Parameters(scenario), scenario.calendar
    stops: Sequence[TomlValue]
    if is_number(value):
        stops = _round_numbers(parameters, path, value)
    else:
        day, week = calendar.day(value), calendar.week_length
        stops = calendar.written([day + week * n for n in range(-26, 27)])

    def is_refused(stop: TomlValue) -> bool:
        return not parameters.allows(path, stop)

    from_the_top = list(dropwhile(is_refused, reversed(stops)))
    return list(dropwhile(is_refused, reversed(from_the_top)))


def _round_numbers(parameters: Parameters, path: str, value: float) -> list[float]:
    """From nothing to a few times the value."""
    scenario, key, size = parameters.scenario, path.rpartition(".")[2], abs(value)
    skill = ".skills." in path
    # A 1 is most often a factor, such as an appetite, but among the named values it may count days.
    factor = value == 1 and not (skill or key == "hours" or path.startswith("values."))
    if key in scenario.rules.stocks or ".food_lb." in path:
        top, least = max(4 * size, 100), 1.0
    elif (
        parameters.fractional(path)
        or "chance" in path
        or (factor and parameters.allows(path, 0.25))
    ):
        top, least = 1 if size < 1 else 2 * size, 0.5 if key == "hours" else 0.0
    else:
        top, least = max(2 * size, 8), 0.5 if key == "hours" else 1.0
    low = min(2 * value, -5 if skill and value < 5 else 0)
    step = round_step(max((top - low) / _MOST_STOPS, least))
    return [tidy(n * step) for n in range(floor(low / step), ceil(top / step) + 1)]
