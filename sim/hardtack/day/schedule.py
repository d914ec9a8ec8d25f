"""What a party's orders share on one day, such as who is busy and which have been done."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

from hardtack.day.harm import Harm
from hardtack.day.march import March
from hardtack.day.python import Policies
from hardtack.ir.values import Slot, index_slot, truth_slot


@dataclass
class Schedule:
    march: March
    harm: Harm
    policies: Policies
    _daily: dict[str, Slot] = field(default_factory=dict)
    """The slots that start each day at 0. Each is made only if some order needs it."""

    def _slot(self, name: str, make: Callable[[str], Slot]) -> Slot:
        return self._daily.setdefault(name, make(name))

    @property
    def busy(self) -> Slot:
        """Whether each member is at work, and so not free for an order that goes alongside."""
        return self._slot("busy", partial(truth_slot, length=self.march.roster.size))

    @property
    def side_by_side(self) -> Slot:
        """The hours taken by the longest of the orders that are going on at the same time."""
        return self._slot("hours side by side", Slot)

    def done(self, activity: str) -> Slot:
        """Whether an activity that is `once_a_day` has been done."""
        return self._slot(f"{activity} done", truth_slot)

    def count(self, activity: str, what: str, by_member: bool) -> Slot:
        """How often a part of an activity has been done, over all the orders for it."""
        length = self.march.roster.size if by_member else 0
        return self._slot(f"{activity} {what}", partial(index_slot, size=1 << 20, length=length))

    @cached_property
    def worker(self) -> Slot:
        """Who rolls, under a probe of `one_worker`."""
        return index_slot("worker", self.march.roster.size, uniform=True, steady=True)

    def clear(self) -> None:
        builder = self.march.builder
        for slot in self._daily.values():
            if slot.length:
                with builder.loop("member", slot.length) as member:
                    builder.store(slot, 0, member)
            else:
                builder.store(slot, 0)
