"""The result of `rules` for one pack."""

from dataclasses import dataclass

import pandas as pd

from hardtack.results.about import DOUBTFUL
from hardtack.results.phrases import counted, listing

WATCHED, RELIEF = 120, 10
"""The days for which a hungry traveller is watched, and from which any penalty brings relief."""
BITES = ("first_penalty", "half_speed", "death", "days_to_recover")
_FATES = {"first_penalty": "weakens", "half_speed": "is at half speed", "death": "dies"}


@dataclass(frozen=True, repr=False, eq=False)
class RulebookData:
    """What a pack holds, and where each of its numbers comes from."""

    name: str
    title: str
    credits: list[str]
    values: pd.DataFrame
    """A row for each value: its `path` under `values`, `value`, `origin` and any `note`."""
    activities: pd.DataFrame
    """A row for each activity, with what it needs and the options of its orders."""
    keys: pd.DataFrame
    """A row for each skill, stat and further key that the pack gives members and parties."""
    hunger: pd.DataFrame
    """A row for each `diet`, with the typical day of each of BITES; NaN if it does not come."""
    needs: pd.DataFrame
    """The `kind` and `name` of each thing that its rules name and a scenario must give."""

    @property
    def answer(self) -> list[str]:
        """How hard the pack is on a traveller, and how far its numbers can be trusted."""
        sentences = self._needs(), self._hardship(), self._origins()
        return [sentence for sentence in sentences if sentence]

    def _needs(self) -> str:
        said = []
        for kind, names in self.needs.groupby("kind", sort=False)["name"]:
            noun = kind if len(names) == 1 else "parties" if kind == "party" else f"{kind}s"
            quoted = listing([f"“{name}”" for name in names])
            said.append("a start date" if kind == "date" else f"the {noun} {quoted}")
        return f"A scenario must give it {listing(said)}." if said else ""

    def _hardship(self) -> str:
        if self.hunger.empty:
            return ""
        days, fates = self.hunger.set_index("diet"), []
        for diet in ("no food", "no water"):
            comes = {verb: days[bite][diet] for bite, verb in _FATES.items()}
            said = [f"{verb} on day {day:.0f}" for verb, day in comes.items() if day == day]
            if said and pd.isna(days["death"][diet]):
                said.append(f"is still alive on day {WATCHED}")
            fates.append(listing(said) or "comes to no harm")
        return f"With no food, a typical traveller {fates[0]}. With no water, one {fates[1]}."

    def _origins(self) -> str:
        names = self.values["path"].str.partition(".")[0] if len(self.values) else pd.Series()
        counts = {
            kind: names[self.values["origin"] == origin].nunique()
            for origin, kind in DOUBTFUL.items()
        }
        doubts = [counted(count, kind) for kind, count in counts.items() if count]
        among = f", among them {listing(doubts)}" if doubts else ""
        return f"The pack has {counted(names.nunique(), 'values')} that you can change{among}."

    def to_json(self) -> dict[str, object]:
        tables = {
            name: table.astype(object).where(table.notna(), None).to_dict("records")
            for name, table in vars(self).items()
            if isinstance(table, pd.DataFrame)
        }
        return {
            "name": self.name,
            "title": self.title,
            "credits": self.credits,
            "answer": self.answer,
            **tables,
        }

    def __repr__(self) -> str:
        return "\n".join(
            [f"{self.name}: {self.title}", *self.answer, self.values.to_string(), *self.credits]
        )
