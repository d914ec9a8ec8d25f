"""A scenario's `[record]`: formulas that are worked out each night, and summed up over a run."""

from collections.abc import Collection
from math import nan

from hardtack.compiler.terms import Scope, SourceValue
from hardtack.day.context import PartyContext, as_number, as_truth
from hardtack.ir.values import Expr, Slot, const, load, maximum, minimum, number, select
from hardtack.language.words import qualified

_RELIED_ON = """run runs party day season leg terrain marched fatigue alive outcome arrived perished
    timed_out hungry starved lost_someone days days_to_arrive distance rations_left half_days
    starving_days peak_fatigue deaths gathered eaten wasted hours_worked hours_lost"""
RELIED_ON = frozenset(_RELIED_ON.split())
"""What every answer and every saved folder knows by name. A new column never goes here."""


def column_name(context: PartyContext, name: str, of: str) -> str:
    """What to call a built-in column about something: `common_NAME` if the user has the name.

    A record has its name, and so does a marker of the user's that is a result.
    """
    marker = context.rules.markers.get(name)
    is_own_marker = ("markers", name) in context.scenario.own and of != name
    taken = name in context.scenario.trip.record or (marker and marker.result and is_own_marker)
    return qualified(name) if taken and name not in RELIED_ON else name


def refuse_taken(context: PartyContext, stocks: Collection[str], columns: Collection[str]) -> None:
    """Refuses a record whose name the tables cannot give up."""
    shares = (rule.share for rule in context.rules.stocks.values() if rule.share)
    taken = {*RELIED_ON, *stocks, *shares}
    taken |= {f"{name}_{end}" for name in (*taken, *columns) for end in ("low", "high")}
    for name in context.scenario.trip.record:
        if name in taken:
            place = context.scenario.place("record", name)
            raise place.error("is already a column. Choose another name.")


class Record:
    def __init__(self, context: PartyContext, name: str) -> None:
        self.context, self.name, written = context, name, context.scenario.trip.record[name]
        self._place = context.scenario.place("record", name)
        self.how, self._formula = "sum", written
        if isinstance(written, dict):
            ((self.how, self._formula),) = written.items()
            self._place /= self.how
        self.today, self._kept = Slot(f"record {name} today"), Slot(f"record {name}")

    def keep(self) -> None:
        """Takes in the day that is ending."""
        context, kept, day = self.context, load(self._kept), load(self.context.day)
        need = as_truth if self.how in ("ever", "first_day") else as_number
        scope = Scope(self._place, address=f"record/{self.name}")
        now = number(context.formula([SourceValue(self._formula, self._place)], scope, need))
        if self.how != "sum":
            context.builder.store(self.today, now)
            now = load(self.today)
        after = {
            "sum": kept + now,
            "last": now,
            "ever": maximum(kept, now),
            "highest": select(day > 1, maximum(kept, now), now),
            "lowest": select(day > 1, minimum(kept, now), now),
            "first_day": select(kept > 0, kept, now * number(day)),
        }
        context.builder.store(self._kept, after[self.how])

    @property
    def value(self) -> Expr:
        """Its figure for the run so far. A first day that has not come is blank."""
        kept = load(self._kept)
        if self.how == "first_day":
            return select(kept > 0, kept, const(nan))
        return kept > 0 if self.how == "ever" else kept
