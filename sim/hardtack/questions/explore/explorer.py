"""The widget that `explore` returns."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import ipywidgets as widgets
from IPython.display import display

from hardtack.display import html
from hardtack.display.canvas import Sheet
from hardtack.display.page import caveat, setting, small_print
from hardtack.errors import Place, ScenarioError, suggest
from hardtack.files import editing, grid
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable, TomlValue
from hardtack.questions.explore import controls, drawing
from hardtack.questions.explore.kept import KeptCopy
from hardtack.questions.explore.panels import panels
from hardtack.questions.explore.variants import Player, Snapshot
from hardtack.questions.run.command import run
from hardtack.questions.run.view import RunResult
from hardtack.results.disk import refuse_unusable
from hardtack.results.phrases import listing
from hardtack.results.settings import setting_label, setting_labels


class Picture(bytes):
    """A PNG that shows itself in Jupyter."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return bytes(self), {"width": 940}

    def __repr__(self) -> str:
        return "<the chart, as a PNG>"


@dataclass(frozen=True)
class _State:
    """All that a move changes. It is replaced whole, so an interrupt cannot split it."""

    wanted: TomlTable
    """Every move, including those that the pack in force has no use for."""
    changes: TomlTable
    snapshot: Snapshot
    moved: str = ""
    """The last setting to be moved."""
    unmoved: "_State | None" = None
    """How things would stand with that setting left alone, unless it has been."""

    @cached_property
    def settings(self) -> TomlTable:
        return controls.movable(self.snapshot.scenario)


class Explorer(widgets.VBox):
    """Controls for a scenario's settings, beside a chart that follows them."""

    def __init__(
        self,
        scenario: Scenario,
        choices: Mapping[str, Sequence[TomlValue] | None],
        runs: int,
        seed: int,
    ) -> None:
        self._original, self._player = scenario, Player(scenario, runs, seed)
        self._run = partial(run, runs=runs, seed=seed)
        self._state = self._start = _State({}, {}, self._player.play({}))
        self._result: RunResult | None = None
        self._copy = KeptCopy()
        self._offered: dict[str, str] = {}
        self.preparing: Future[None] | None = None
        """The work that makes the next move quick. It starts once the explorer is on show."""
        self.controls: dict[str, controls.Control] = {}
        """The widgets for each setting on show."""
        super().__init__(self._laid_out())
        self.add_class("hardtack-explorer")
        for path in choices or controls.first_settings(scenario, self._start.settings):
            self._add(path, choices.get(path))
        self._show()

    def _laid_out(self) -> list[object]:
        wide = {"flex": "1", "width": "auto", "min_width": "0"}
        self._rows = widgets.VBox().add_class("hardtack-rows")
        self.search = widgets.Combobox(placeholder="Search for a setting", layout=wide)
        self.search.observe(lambda change: self._found(change.new), "value")
        self.text = widgets.HTML()
        self.file_name = widgets.Text(str(editing.spare_name(self._original.source)), layout=wide)
        self.saver = widgets.Button(description="Save as", layout={"width": "auto"})
        self.saver.on_click(lambda _: self._save_clicked())
        self.saved = widgets.HTML()
        reset = widgets.Button(description="Reset", layout={"width": "auto"})
        reset.on_click(lambda _: self._guarded({}))
        above, below = [self.search, reset], [self.saver, self.file_name]
        left = widgets.VBox([widgets.HBox(above), self._rows, widgets.HBox(below), self.saved])
        look = html.render("explorer-style.html", key=self._copy.key)
        return [
            widgets.HTML(look, layout={"height": "0"}),
            *self._copy.widgets,
            widgets.Box([left, self.text]).add_class("hardtack-sides"),
        ]

    def __repr__(self) -> str:
        return f"<Explorer of {self.scenario.name!r}, with changes {self.changes}>"

    def _ipython_display_(self) -> None:
        """Shows the widgets, and under them a plain copy for when the kernel is gone."""
        display({**self._repr_mimebundle_(), "text/plain": ""}, raw=True)
        self._copy.display(self._kept(self._page()))
        self._prepare()

    @property
    def scenario(self) -> Scenario:
        """The scenario with the chosen settings."""
        return self._state.snapshot.scenario

    @property
    def changes(self) -> TomlTable:
        """The settings that have been moved, by key path."""
        return dict(self._state.changes)

    @property
    def result(self) -> RunResult:
        """What `run` gives for the chosen settings."""
        if self._result is None or self._result.scenario is not self.scenario:
            self._result = self._run(self.scenario)
        return self._result

    @property
    def figure(self) -> Sheet:
        now = self._state.snapshot
        return drawing.figure(panels(self._start.snapshot, now), small_print(now.result.about))

    @property
    def toml(self) -> str:
        """The original file with the chosen settings written in, to save beside it."""
        return editing.edited(self.scenario, self._original.source.folder)

    def save(self, path: str | Path, overwrite: bool = False) -> Path:
        """Writes the scenario with the chosen settings, so that it runs from where it is saved."""
        path = Path(path)
        refuse_unusable(path.parent, path.name)
        return editing.save(self.scenario, path, overwrite)

    def _save_clicked(self) -> None:
        path = Path(self.file_name.value.strip())
        try:
            self.save(path)
            self.file_name.value = str(editing.next_free(path))
            self.saved.value = controls.label(f"Saved {path}.")
        except ScenarioError as error:
            self.saved.value = controls.label(f"Not saved. {error}")

    def add(self, path: str, choices: Sequence[TomlValue] | None = None) -> None:
        """Shows a control for one more setting."""
        self._add(path, choices)
        self._show()

    def _add(self, path: str, choices: Sequence[TomlValue] | None = None) -> None:
        if path not in self._state.settings:
            hint = suggest(path, self._state.settings)
            raise self._original.place_of(path).error(f"is not a setting that can be moved. {hint}")
        self.controls[path] = controls.Control(path, choices, self._moved, self._removed)

    def _found(self, text: str) -> None:
        if path := self._offered.get(text):
            self.search.value = ""
            self._add(path)
            # At the top, it is in view without scrolling.
            self.controls = {path: self.controls[path], **self.controls}
            self._show()

    def _removed(self, path: str) -> None:
        self._guarded({key: v for key, v in self._state.wanted.items() if key != path})
        if path not in self._state.wanted:
            del self.controls[path]
            self._show()

    def set(self, path: str, value: object) -> bytes:
        """Moves a setting as its control would, and returns the redrawn chart as a PNG."""
        try:
            if path not in self.controls:
                self._add(path)
            plain = grid.plain(value, Place(self._original.file, path))
            self._apply({**self._state.wanted, path: plain}, path)
        finally:
            self._show()
        return Picture(self.figure.png())

    def reset(self) -> None:
        """Puts every setting back where it started."""
        self._state = self._start
        self._show()

    def _moved(self, path: str, value: TomlValue) -> None:
        self._guarded({**self._state.wanted, path: value}, path)

    def _guarded(self, wanted: TomlTable, moved: str = "") -> None:
        """Makes a move for a widget, which has no cell to show an error in."""
        try:
            self._apply(wanted, moved)
            self._show(moved=moved)
        except ScenarioError as error:
            self._show(f"Not changed. {error}")
        except KeyboardInterrupt:
            self._show("Interrupted. The controls show the settings that these figures are for.")

    def _apply(self, wanted: TomlTable, moved: str) -> None:
        changes = self._in_force(wanted, moved)
        snapshot = self._player.play(changes, moved, wanted.get(moved))
        unmoved = self._without(wanted, moved) if moved in changes else None
        self._state = _State(wanted, changes, snapshot, moved, unmoved)

    def _in_force(self, wanted: TomlTable, moved: str = "") -> TomlTable:
        """The moves that mean something under the chosen pack. The rest are kept aside."""
        changes = {"rules": wanted["rules"]} if "rules" in wanted else {}
        if changes.get("rules") == self._start.settings["rules"]:
            changes = {}
        scenario = self._original.variant(changes)
        unmoved = controls.movable(scenario) if changes else self._start.settings
        for path, value in wanted.items():
            if path == "rules" or path not in unmoved or _same(value, unmoved[path]):
                continue
            try:
                scenario = scenario.variant({path: value})
                changes[path] = value
            except ScenarioError:
                if path == moved:
                    raise
        if moved and moved not in unmoved:
            raise self._original.place_of(moved).error(f"is no setting of {scenario.base.name}.")
        return changes

    def _without(self, wanted: TomlTable, moved: str) -> _State | None:
        """The state with every move but one, if it can be played. A whole drag shares one."""
        others = {path: value for path, value in wanted.items() if path != moved}
        changes = self._in_force(others)
        for known in (self._start, self._state, self._state.unmoved):
            if known and known.changes == changes:
                return replace(known, unmoved=None) if known.unmoved else known
        try:
            return _State(others, changes, self._player.play(changes))
        except ScenarioError:
            return None

    def _show(self, message: str = "", moved: str = "") -> None:
        """Makes all that is on screen agree with the state, starting with the answer."""
        scenario, page = self.scenario, self._page()
        self.text.value = page(kept=False, message=message)
        names = setting_labels([*self.controls, *self._state.settings], scenario)
        for path, control in self.controls.items():
            control.show(scenario, names[path], self._state.settings.get(path))
        self._rows.children = list(self.controls.values())
        self._offered = {name: path for path, name in names.items() if path not in self.controls}
        self.search.options = tuple(self._offered)
        self.saved.value = ""
        if self._copy.shown:
            self._copy.update(self._kept(page), at_once=not moved)
            self._prepare(moved)

    def _prepare(self, first: str = "") -> None:
        sliders = {path: each.stops for path, each in self.controls.items() if each.stops}
        if not self.scenario.code:  # the user's Python must not run unasked
            in_turn = dict(sorted(sliders.items(), key=lambda each: each[0] != first))
            self.preparing = self._player.prepare(self.changes, in_turn)

    def _notes(self) -> list[str]:
        state, scenario = self._state, self.scenario
        notes = list(state.snapshot.result.about.notes)
        name = partial(setting_label, scenario=scenario)
        for path, value in state.wanted.items():
            if path not in state.changes and not _same(value, state.settings.get(path)):
                notes.append(f"Set aside under {scenario.base.name}: {name(path)}.")
        if state.unmoved and state.snapshot.same_as(state.unmoved.snapshot):
            path = state.moved
            was, now = (_said(each.settings.get(path, "")) for each in (state.unmoved, state))
            notes.append(f"Changing {name(path)} from {was} to {now} has no effect on these runs.")
        return notes

    def _page(self) -> Callable[..., str]:
        """Gives the answer and chart as HTML."""
        now = self._state.snapshot
        result, drawn = now.result, panels(self._start.snapshot, now)
        return partial(
            html.render,
            "explorer.html",
            answer=result.answer,
            notes=self._notes(),
            panels=drawn,
            pictures={title: drawing.svg(title, lines) for title, lines in drawn.bands.items()},
            caveat=caveat(result),
            doubts=listing(result.about.doubts),
        )

    def _kept(self, page: Callable[..., str]) -> dict[str, str]:
        """The copy that the notebook keeps."""
        state, start = self._state, self._start.settings
        settings = [
            (name, _said(now), "" if _same(now, start.get(path, now)) else _said(start[path]))
            for path, name in setting_labels(self.controls, self.scenario).items()
            if (now := state.settings.get(path)) is not None
        ]
        kept = page(kept=True, key=self._copy.key, title=self.scenario.name, settings=settings)
        return {"text/html": kept, "text/plain": repr(self)}


def _said(value: object) -> str:
    return setting(value) or "none"


def _same(one: object, other: object) -> bool:
    """Equal, and not just as Python has 1 equal to true."""
    return one == other and isinstance(one, bool) == isinstance(other, bool)
