"""What if? The other conditions in which a question sets a party down."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

TURNING_POINT = "farthest point"
"""The name by which a journey makes for a probe's `turning_point`."""


class TurningPoint(NamedTuple):
    """A place partway along a leg of one party's line. Rules still see one leg."""

    party: int
    leg: int
    distance: float
    """From the start of the leg."""


class Diet(NamedTuple):
    """Short commons. The runs report when they begin to tell, in place of the usual columns."""

    shares: Mapping[str, float]
    """The share of its need that the party has of some stocks at each meal."""
    relief_day: int
    """Relief comes when the party is at half speed, or is ailing on or after this day."""
    is_relieved: bool
    """Whether it has its fill from then on."""


@dataclass(frozen=True)
class Probe:
    """The compiler reads a scenario through its probe. The default changes nothing."""

    # Where and when.

    ground: Mapping[str, object] = field(default_factory=dict)
    """Keys of a leg, such as `terrain`, that are the same on all ground."""
    season: str | None = None
    """The season of every day. Any dates go round and round it."""
    lap: int | None = None
    """In how many days the dates go round, if not one a day."""
    endless: bool = False
    """Whether parties march for good over that ground, far from home and from any place."""
    turning_point: TurningPoint | None = None

    # What it lives on.

    supplied: frozenset[str] = frozenset()
    """The stocks that are made up each dusk to what it set out with, or to three days' need."""
    packs_by_argument: int | None = None
    """The party, if any, that sets out with as much food as its job's first argument."""
    diet: Diet | None = None
    orders: Mapping[int, float] | None = None
    """The only orders to carry out, by position and in turn, each until so many days of food."""

    # How an order is carried out. Exact odds vary these from one order to the next.

    marches: bool = True
    attempts: int | None = None
    """The most attempts that it makes."""
    one_worker: bool = False
    """Whether one chosen member rolls, in place of the order's own workers."""
    equipped: bool = False
    """Whether an activity's needs for gear or water count as met."""
    in_need: bool = False
    """Whether conditions that wait on a want of food count as met."""

    # How it plays.

    picked: tuple[str, ...] = ()
    """Named lists that each stand for one entry, which a job's arguments pick in turn."""

    # What is reported.

    tells_tests: bool = False
    """Whether exact odds hear of each roll against a target."""
    settling: int | None = None
    """If given, runs report how they fare after so many days, in place of the usual columns."""

    @property
    def structure(self) -> Hashable:
        """What probes must have in common to share a program."""
        point = self.turning_point and self.turning_point[:2]
        reported = self.tells_tests, self.settling, self.diet and tuple(self.diet.shares)
        arguments = self.packs_by_argument, self.picked
        where_and_when = self.endless, point, self.season is None
        return where_and_when, self.orders is None, arguments, reported
