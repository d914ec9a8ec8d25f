"""What every kind of result has: its provenance, an answer in words, and tables."""

import json
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import ClassVar

import pandas as pd
from pydantic import JsonValue

from hardtack.files.scenario import Scenario
from hardtack.results import undeclared
from hardtack.results.about import About
from hardtack.results.settings import setting_label

_BULKY = ("files", "columns", "calendar", "sites")


@dataclass(kw_only=True, repr=False, eq=False)
class Result:
    """A study's result. A subclass's fields are DataFrames, or plain data that JSON can hold."""

    kind: ClassVar[str]
    """The command that makes it."""
    long_tables: ClassVar[tuple[str, ...]] = ()
    """Tables that `to_json` leaves out."""

    about: About
    scenario: Scenario | None = None
    """The scenario whose runs a report tells as diaries. It is not saved as such."""
    folder: Path | None = None
    """Where it was last saved, or read from."""

    def __post_init__(self) -> None:
        if not self.about.columns:
            columns = undeclared.columns(self.tables.values(), self.about.files)
            self.about = replace(self.about, columns=columns)
        vars(self).update({name: self._marked(fact) for name, fact in self.facts.items()})

    def _marked(self, fact: object) -> object:
        """A fact in which each name of a metric carries its column, as JSON cannot."""
        if isinstance(fact, list):
            return [self._marked(item) for item in fact]
        if isinstance(fact, dict):
            return {key: self._marked(value) for key, value in fact.items()}
        return self.about.marked(fact) if isinstance(fact, str) else fact

    def label(self, metric: str) -> str:
        """A metric in words."""
        return self.about.glossary.label(self.about.marked(metric))

    def heading(self, metric: str) -> str:
        """A metric over a column of its figures."""
        return self.about.glossary.heading(self.about.marked(metric))

    def setting_label(self, path: str) -> str:
        """A key path in words."""
        return setting_label(path, self.scenario)

    @property
    def answer(self) -> list[str]:
        """The finding, in a few plain sentences."""
        raise NotImplementedError

    @property
    def ok(self) -> bool:
        """False if a stated expectation failed or no solution exists."""
        return True

    @property
    def documents(self) -> dict[str, str]:
        """Further text files to save, by name."""
        return {}

    def _own_fields(self) -> dict[str, object]:
        own = fields(self)[len(fields(Result)) :]
        return {each.name: getattr(self, each.name) for each in own}

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {k: v for k, v in self._own_fields().items() if isinstance(v, pd.DataFrame)}

    @property
    def facts(self) -> dict[str, object]:
        """The fields that are not tables."""
        return {k: v for k, v in self._own_fields().items() if not isinstance(v, pd.DataFrame)}

    def to_json(self) -> dict[str, JsonValue]:
        """The answer, facts and short tables, as data that strict JSON can hold."""
        about = {k: v for k, v in asdict(self.about).items() if k not in _BULKY}
        short = {k: v for k, v in self.tables.items() if k not in self.long_tables}
        tables = {name: table.to_dict("records") for name, table in short.items()}
        outcome = {"kind": self.kind, "ok": self.ok, "answer": self.answer}
        whole = outcome | about | self.facts | tables
        return json.loads(json.dumps(whole, default=str), parse_constant=lambda _: None)

    def __repr__(self) -> str:
        notes = (f"Warning: {note}" for note in self.about.notes)
        title = f"{self.about.name} ({self.kind})"
        return "\n".join([title, *self.answer, *notes, *self.about.footer])
