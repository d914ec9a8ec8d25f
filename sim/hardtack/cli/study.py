"""What the commands that study a scenario share: most of their options, and all that they do
before and after asking their question."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from dataclasses import dataclass
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

from hardtack.cli import options as o
from hardtack.cli import output
from hardtack.errors import ScenarioError
from hardtack.results import claim, disk

if TYPE_CHECKING:
    from hardtack.display.base import Shown
    from hardtack.files.scenario import Scenario


R = TypeVar("R", bound="Shown")


class _How(TypedDict):
    """The arguments that every question's function takes."""

    seed: int
    workers: int | None
    scheduler: str | None


@dataclass
class Study:
    """The shared options, as they were given."""

    seed: o.Seed = 0
    changes: o.Set = None
    workers: o.Workers = None
    scheduler: o.Scheduler = None
    out: o.Out = None
    overwrite: o.Overwrite = False
    full: o.Full = False
    as_json: o.AsJson = False

    @property
    def how(self) -> _How:
        return {"seed": self.seed, "workers": self.workers, "scheduler": self.scheduler}

    def answer(
        self,
        file: Path,
        ask: Callable[["Scenario"], R],
        usual: Path | None = None,
        text: Callable[[R], str] | None = None,
        load: Callable[[Path, list[str] | None], "Scenario"] = o.loaded,
    ) -> None:
        """Loads a scenario, asks about it, and prints and saves the result, even if one fails.

        Without --out, it is saved in the first free folder named after `usual`, if there is one.
        `text` gives what to print in place of the result.
        """
        with ExitStack() as stack:
            with output.working():
                scenario = load(file, self.changes)
                stack.enter_context(self._reserved(scenario))
                result = ask(scenario)
            # Charts take longer than most answers, so only JSON, which names the folder, waits.
            try:
                if not self.as_json:
                    saving = bool(self.out or usual)
                    output.tell(result, False, text(result) if text else None, self.full, saving)
            finally:
                self._save_and_say_where(result, usual, apart=text is not None)
        output.conclude(result)

    def _save_and_say_where(self, result: "Shown", usual: Path | None, apart: bool) -> None:
        try:
            with output.working():
                self._save(result, usual)
        finally:
            if self.as_json:
                output.tell(result, as_json=True)
            else:
                output.tell_folder(result, apart)

    def _reserved(self, scenario: "Scenario") -> AbstractContextManager[object]:
        """Claims --out for this command, or refuses it before any work is done."""
        from hardtack.files.export import standalone
        from hardtack.results.folder import reserved

        return (
            reserved(self.out, self.overwrite, standalone(scenario)) if self.out else nullcontext()
        )

    def _save(self, result: "Shown", usual: Path | None) -> None:
        if self.out:
            try:
                result.save(self.out, self.overwrite)
            except (OSError, ScenarioError):
                # The work is done, so it is kept elsewhere if it can be.
                spare = Path("results", self.out.resolve().name or result.kind)
                with suppress(OSError, ScenarioError), claim.first_free(spare) as folder:
                    if folder.resolve() != self.out.resolve():
                        result.save(folder)
                raise
        elif usual:
            with claim.first_free(usual) as folder:
                result.save(folder)


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the options of a `Study`, which it receives as its first argument."""
    shared = signature(Study).parameters
    _, *own = signature(command).parameters.values()

    @wraps(command)
    def with_them(**given: Any) -> None:  # as Typer gives them
        command(Study(**{name: given.pop(name) for name in shared}), **given)

    vars(with_them)["__signature__"] = Signature([*own, *shared.values()])
    with_them.__annotations__ = {each.name: each.annotation for each in (*own, *shared.values())}
    return with_them


def usual_folder(file: Path, suffix: str = "") -> Path:
    """Where a scenario's results go without --out, before any number is added."""
    return Path("results", disk.portable(file.stem + suffix))
