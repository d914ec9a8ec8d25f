"""The plays that a search opens with, and the ways from one play to others like it."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from hardtack.questions.optimize.feeding import Gathering, HalfMeals, Rationing
from hardtack.questions.optimize.pacing import Overtime
from hardtack.questions.optimize.parts import Numbers
from hardtack.questions.optimize.plays import Family, Play
from hardtack.questions.optimize.stopping import Stopping

T = TypeVar("T")

_REACH = 2
"""How many rungs of its ladder a number may move in one step."""


class Moves:
    def __init__(self, family: Family, seed: int) -> None:
        self.family, self._parts, self._random = family, family.parts, random.Random(seed)
        self._routes = family.route_positions

    def openings(self, count: int) -> list[Play]:
        """Doing nothing, each part alone, overtime on each diet, and `count` mixtures."""
        plain, meals, pick = self.family.plain, self.family.meals, self._random.choice
        idle = [self.family.careless, plain, plain.doing(meals, HalfMeals.always)]
        plays = [play._replace(route=route) for play in idle for route in self._routes]
        for n, part in enumerate(self._parts):
            for setting in map(part.settled, part.starts):
                alone = plain.doing(n, setting)._replace(route=pick(self._routes))
                plays.append(
                    alone.doing(meals, pick([None, HalfMeals.always])) if n < meals else alone
                )
        for n, part in enumerate(self._parts[:meals]):
            if isinstance(part, Overtime):
                eating = [plain.doing(meals, each) for each in self._parts[meals].starts]
                plays += [
                    play.doing(n, part.settled(start))._replace(route=pick(self._routes))
                    for play in eating
                    for start in part.starts
                ]
        chances = [part.share_of_openings for part in self._parts]
        for n in self.family.positions(Gathering):
            chances[n] = min(2.5 / meals, 0.6)
        for _ in range(count):
            settings = (
                part.settled(pick(part.starts)) if self._random.random() < chance else part.usual
                for part, chance in zip(self._parts, chances, strict=True)
            )
            plays.append(Play(tuple(settings), pick(self._routes)))
        return plays

    def _any(self, position: int) -> Numbers | None:
        """A likely setting, with some of its numbers at random."""
        part, pick = self._parts[position], self._random.choice
        numbers = list(start := pick(part.starts))
        for d in part.in_use(start):
            numbers[d] = pick([start[d], start[d], pick(part.dials[d].ladder)])
        return part.settled(tuple(numbers))

    def fewer(self, play: Play) -> list[Play]:
        """A play with each of its activities left out."""
        return [play.doing(n, None) for n in range(self.family.meals) if play.settings[n]]

    def plainer(self, play: Play) -> Iterator[Play]:
        """A play with one part left out, or as written, or with an exception fewer."""
        for n, (part, setting) in enumerate(zip(self._parts, play.settings, strict=True)):
            yield from (play.doing(n, own) for own in (None, part.usual) if own != setting)
            if setting and isinstance(part, Stopping):
                yield from (play.doing(n, own) for own in part.with_fewer_exceptions(setting))

    def trims(self, play: Play) -> Iterator[Play]:
        """A plainer play, or one with a clause of its orders left out, or with its meals fixed."""
        yield from self.plainer(play)
        yield play.doing(self.family.meals, HalfMeals.always)
        for n, (part, setting) in enumerate(zip(self._parts, play.settings, strict=True)):
            for d in part.in_use(setting) if setting else ():
                if (idle := part.dials[d].idle) is not None:
                    yield self._turned(play, n, d, idle)

    def steps(self, play: Play) -> Iterator[Play]:
        """The plays that differ from one in a single small way."""
        yield from self.trims(play)
        yield from (play._replace(route=route) for route in self._routes)
        for n, (part, setting) in enumerate(zip(self._parts, play.settings, strict=True)):
            if setting is None:
                yield from (play.doing(n, self._any(n)) for _ in range(3))
                continue
            for d in part.in_use(setting):
                yield from (self._turned(play, n, d, each) for each in self._near(n, d, setting[d]))

    def leaps(self, play: Play, count: int) -> list[Play]:
        """Some of the plays with one number anywhere on its ladder, or with a part begun afresh."""
        plays: list[Play] = []
        for n, (part, setting) in enumerate(zip(self._parts, play.settings, strict=True)):
            if not isinstance(part, Gathering):
                plays += [play.doing(n, part.settled(start)) for start in part.starts]
            for d in part.in_use(setting) if setting else ():
                plays += [self._turned(play, n, d, number) for number in part.dials[d].ladder]
        plays = list(dict.fromkeys(plays))
        return self._random.sample(plays, min(count, len(plays)))

    def swaps(self, play: Play) -> Iterator[Play]:
        """A play with each way to get food in place of all that it has."""
        gathering = self.family.positions(Gathering)
        bare = _without(play, gathering)
        for n in gathering:
            yield from (
                bare.doing(n, each) for each in self._random.sample(self._parts[n].starts, 4)
            )

    def marches(self, plays: Sequence[Play], count: int) -> Iterator[Play]:
        """Some plays with any overtime at all. Its best settings lie in several spots far apart."""
        positions = self.family.positions(Overtime)
        for _ in range(count if positions else 0):
            n = self._random.choice(positions)
            play = self._random.choice(plays).doing(n, self._any(n))
            meals = self.family.meals
            yield play.doing(meals, self._random.choice([play.settings[meals], self._any(meals)]))

    def reworkings(self, play: Play, count: int) -> Iterator[Play]:
        """In a generation of `count` new plays. A part that the play lacks gets fewer."""
        for n, (part, setting) in enumerate(zip(self._parts, play.settings, strict=True)):
            for _ in range(round(count * part.reworkings * (1 if setting else 0.15))):
                reworked = part.reworked(setting or part.off, self._random)
                yield play.doing(n, part.settled(reworked))

    def unlike(self, ranked: Iterable[Play], count: int) -> list[Play]:
        """The first play of each of a few styles of marching, resting and turning back."""
        firsts: dict[object, Play] = {}
        for play in ranked:
            done = self.family.done(play)
            style = tuple(
                (part, part.style(own))
                for part, own in done
                if not isinstance(part, Gathering | HalfMeals | Rationing)
            )
            firsts.setdefault((style, play.route), play)
            if len(firsts) == count:
                break
        return list(firsts.values())

    def stopping(self, play: Play) -> Iterator[Play]:
        """A play with each likely rule for turning back, or for leaving off harmful work."""
        positions = self.family.positions(Stopping)
        never = _without(play, positions)
        yield never
        for n in positions:
            yield from (never.doing(n, setting) for setting in self._parts[n].starts)

    def _near(self, position: int, dial: int, number: float) -> Sequence[float]:
        """Its neighbours on the ladder. One that is idle has none, so any may come in."""
        own = self._parts[position].dials[dial]
        near = own.near(number, _REACH)
        if number == own.idle:
            near = [*near, *own.ladder[self._random.randrange(3) :: 3]]
        return [each for each in near if each != number]

    def _turned(self, play: Play, position: int, dial: int, number: float) -> Play:
        setting = play.settings[position] or ()
        changed = (*setting[:dial], number, *setting[dial + 1 :])
        return play.doing(position, self._parts[position].settled(changed))

    def children(
        self, parents: Sequence[tuple[T, Sequence[Play]]], count: int
    ) -> Iterator[tuple[T, Play]]:
        """Each is of two plays from one group, with a step or two of its own."""
        pick = self._random.choice
        for _ in range(count):
            group, leaders = pick(parents)
            play = self._crossed(pick(leaders), pick(leaders))
            for _ in range(pick((0, 1, 1, 2, 2, 3))):
                play = self._step(play)
            yield group, play

    def _crossed(self, first: Play, second: Play) -> Play:
        pick, settings = self._random.choice, []
        for part, a, b in zip(self._parts, first.settings, second.settings, strict=True):
            if a and b:
                settings.append(part.settled(tuple(map(pick, zip(a, b, strict=True)))))
            else:
                settings.append(pick((a, b)))
        return Play(tuple(settings), pick((first.route, second.route)))

    def _step(self, play: Play) -> Play:
        """One small change at random, most often to a number that is in use."""
        pick, settings = self._random.choice, play.settings
        dials = [
            (n, d, own[d])
            for n, own in enumerate(settings)
            if own
            for d in self._parts[n].in_use(own)
        ]
        if dials and self._random.random() < 0.8:
            n, d, number = pick(dials)
            return self._turned(play, n, d, pick(self._near(n, d, number) or [number]))
        if self._routes[1:] and self._random.random() < 0.3:
            return play._replace(route=pick(self._routes))
        n = self._random.randrange(len(settings))
        return play.doing(n, None if settings[n] else self._any(n))

    def apart(self, play: Play, other: Play) -> tuple[int, ...]:
        """How much there is to say of how one play differs from another."""
        changed = sum(a != b for a, b in zip(play.settings, other.settings, strict=True))
        return changed + (play.route != other.route), *self.family.fuss(play)[:2]


def _without(play: Play, positions: Sequence[int]) -> Play:
    settings = (None if n in positions else own for n, own in enumerate(play.settings))
    return Play(tuple(settings), play.route)
