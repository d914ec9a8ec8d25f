"""The result of `check`."""

from dataclasses import asdict, dataclass
from typing import NamedTuple

from hardtack.results.labels import words
from hardtack.results.phrases import counted, listing


class Flaw(NamedTuple):
    gist: str
    """What is wrong, in a few words."""
    detail: str
    """What follows that, from its first mark of punctuation."""


@dataclass(frozen=True)
class Findings:
    """What is doubtful in a scenario that has no outright mistake."""

    file: str
    description: str
    warnings: list[str]
    """Orders that can never run, and whatever the pack ignores."""
    flaws: list[str]
    """Better rolls that give less, and targets that nobody can reach or miss."""
    name: str = ""
    """The scenario's."""
    gist: str = ""
    """That of the first flaw."""

    @property
    def answer(self) -> list[str]:
        """The finding, in a few plain sentences."""
        sorts = {"flaws": self.flaws, "warnings": self.warnings}
        counts = [counted(len(found), sort) for sort, found in sorts.items() if found]
        verdict = f"but has {listing(counts)}" if counts else "and no flaws were found in its rules"
        lines = [f"{self.name} is valid, {verdict}."]
        if self.flaws:
            gist = words(self.gist)
            lines.append(f"{gist[0].upper()}{gist[1:]}.")
        return [*lines, f"{self.description}."]

    def text(self, most: int | None = None) -> str:
        """The answer, and then at most this many flaws and warnings."""
        found = [f"Flaw: {flaw}" for flaw in self.flaws]
        found += [f"Warning: {warning}" for warning in self.warnings]
        if most is not None and len(found) > most:
            found[most:] = [f"And {len(found) - most:,} more. --full shows them all."]
        return "\n".join([" ".join(self.answer), "", *found]).rstrip()

    def to_json(self) -> dict[str, object]:
        own = {name: value for name, value in asdict(self).items() if name != "gist"}
        return {"kind": "check", "ok": True, "answer": self.answer, **own}

    def __repr__(self) -> str:
        return self.text()
