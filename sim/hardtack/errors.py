"""The one error that bad input raises, and the pieces its messages are made of."""

import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from types import TracebackType
from typing import Literal, NamedTuple, TypeVar

E = TypeVar("E", bound=BaseException)
T = TypeVar("T")
V = TypeVar("V")

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


_TERRAINS = {
    "lush_forest": "dense_forest heavy_forest dark_forest",
    "grassland": "open",
    "tundra": "ice snow glacier barrens",
    "desert": "sand wasteland",
    "hills": "downs broken badlands",
    "scrub": "coast beach shore",
}
_EVERYDAY = {each: ours for ours, everyday in _TERRAINS.items() for each in everyday.split()}
"""The packs' nearest terrain to each of some that are not quite the same thing."""


class ScenarioError(ValueError):
    """A mistake in a scenario, a pack or an option. The message says where, and what to do."""

    def __str__(self) -> str:
        """The message, with any control character that a file put in it spelled out."""
        return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], super().__str__())

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows in place of a traceback."""
        return [str(self)]


class TooManyWaysError(ScenarioError):
    """Rules that can be simulated, but not worked out exactly."""


class Absent(NamedTuple):
    """Something that a rule names, and that a scenario could give it but has not."""

    kind: Literal["place", "terrain", "member", "party", "value", "date"]
    name: str


class AbsentError(ScenarioError):
    """A mistake in a scenario, but none in a pack by itself."""

    def __init__(self, message: str, absent: Absent) -> None:
        super().__init__(message)
        self.absent = absent

    def __reduce__(self) -> tuple[type[ScenarioError], tuple[str]]:
        return ScenarioError, (str(self),)


class HeadcountsDifferError(Exception):
    """Some dice go by the size of the party, so cells in which it differs cannot share them."""


class ScenarioWarning(UserWarning):
    """Something doubtful in a valid scenario, such as an order that can never run."""


def brief(error: E, message: str = "") -> E:
    """An error of Python's own, made to show in Jupyter as a message with no traceback."""
    vars(error)["_render_traceback_"] = lambda: [message or str(error)]
    return error


def be_brief_in_jupyter() -> None:
    """Cuts our warnings, and interrupts of our work, to a line each. Others stay as they are."""
    if not (shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython()):
        return
    usual = warnings.formatwarning

    def worded(
        message: Warning | str,
        category: type[Warning],
        filename: str,
        lineno: int,
        line: str | None = None,
    ) -> str:
        if issubclass(category, ScenarioWarning):
            return f"Warning: {message}\n"
        return usual(message, category, filename, lineno, line)

    def stopped(
        _: object, kind: type, error: BaseException, trace: TracebackType, **__: int
    ) -> None:
        modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(trace))
        if any(name.partition(".")[0] == "hardtack" for name in modules):
            brief(error, " ".join(["Interrupted.", *getattr(error, "__notes__", ())]))
        shell.showtraceback((kind, error, trace))

    warnings.formatwarning = worded
    if not shell.custom_exceptions:
        shell.set_custom_exc((KeyboardInterrupt,), stopped)


@dataclass(frozen=True)
class Place:
    """A key in a file."""

    file: str
    key: str = ""

    def __truediv__(self, key: object) -> "Place":
        return Place(self.file, f"{self.key}.{key}" if self.key else str(key))

    def __str__(self) -> str:
        return f"{self.file}: {_cut(self.key, 250)}" if self.key else f"{self.file}:"

    def error(self, problem: str) -> ScenarioError:
        """An error that reads `file: key problem`."""
        return ScenarioError(f"{self} {problem}")

    def wrong(self, value: object, remedy: str) -> ScenarioError:
        """An error that reads `file: key is value. remedy`."""
        return self.error(f"is {show(value)}. {remedy}")

    def checked(self, check: Callable[[V], T], value: V) -> T:
        """What a check makes of the value here. Any ValueError that it raises gives the remedy."""
        try:
            return check(value)
        except ValueError as remedy:
            raise self.wrong(value, str(remedy)) from None


def show(value: object, with_tables: bool = False) -> str:
    """A value as it would be typed in TOML, cut short if it is long."""
    match value:
        case bool():
            return str(value).lower()
        case dict() if with_tables:
            pairs = (f"{key} = {show(item, with_tables)}" for key, item in value.items())
            text = f"{{{', '.join(pairs)}}}"
        case dict():
            return "a table"
        case list() | tuple():
            items = [show(item, with_tables) for item in value[:8]]
            text = f"[{', '.join([*items, '...'] if len(value) > 8 else items)}]"
        case str():
            text = '"' + " ".join(value.split("\n")).strip() + '"'
        case int() if abs(value) >= 10**30:
            return "a huge number"
        case float():
            text = f"{value:.12g}"
        case _:
            text = str(value)
    return _cut(text, 120)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 4] + "..." + text[-1]


def near(typed: object, known: Iterable[str]) -> str:
    """The remedy for a name that is nearly a known one, if it is."""
    names = {name.casefold(): name for name in known}
    typed = str(typed).casefold()[:100]
    likeliest = [name for name in names if sorted(name) == sorted(typed) or name == f"{typed}_left"]
    close = likeliest or get_close_matches(typed, names, n=1)
    return f'Did you mean "{names[close[0]]}"?' if close else ""


def nearly(name: str, names: Iterable[str]) -> bool:
    """Whether a name is one slip from another. Long ones, like boat_speed, must be more alike."""
    return bool(get_close_matches(name, list(names), cutoff=0.8 if len(name) < 8 else 0.85))


def everyday(typed: object, known: Iterable[str]) -> str:
    """The remedy for a terrain that is much like a known one, if it is one."""
    meant = _EVERYDAY.get(str(typed))
    return f'Did you mean "{meant}"?' if meant in set(known) else ""


def suggest(typed: object, known: Iterable[str], in_full: bool = False) -> str:
    """The remedy for an unknown name: the nearest known one, or else the list of them.

    `in_full` gives both, for names such as terrains, where the nearest in spelling may not be the
    nearest in sense.
    """
    listed = sorted(set(known))
    if not listed:
        return "There are none to choose from."
    choices = f"Choose from: {', '.join(listed[:30])}{', ...' if len(listed) > 30 else '.'}"
    hint = everyday(typed, listed) or near(typed, listed)
    return f"{hint} {choices}" if hint and in_full else hint or choices
