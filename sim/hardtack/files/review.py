"""The review of a scenario against its pack: names that are unknown, doubled or out of range."""

from collections import Counter
from functools import cached_property

from hardtack.errors import suggest
from hardtack.files.check_cache import CheckCache, Extra, SetAside
from hardtack.files.checker import Checker, Mentions, ReviewContext
from hardtack.files.draft import Draft
from hardtack.files.labels import without_labels
from hardtack.files.land import check_ground, sites_of
from hardtack.files.map_review import MapChecks, check_numbering
from hardtack.files.party_review import PartyChecks, refuse_doubles
from hardtack.files.toml import Keys, TomlValue
from hardtack.files.unused_names import refuse_unused_names
from hardtack.files.value_review import GEAR_LB, review_values
from hardtack.language.mentions import mentions


class Review:
    """Refuses a scenario that has a mistake, and notes what its pack has no use for.

    A skill, stat or activity that another game has is no mistake, so that one trip can run under
    any pack. It is set aside, with a note. `like` is the review of a similar scenario.
    """

    def __init__(self, scenario: Draft, like: "Review | None" = None) -> None:
        _check_dates(scenario)
        self._pack, self._context = scenario.pack, ReviewContext.of(scenario)
        is_alike = like and like._pack is self._pack and like._context == self._context
        self._cache: CheckCache = CheckCache(like._cache if like and is_alike else None)
        self._mentions = self._count_mentions(scenario)
        self._check(scenario)
        self._findings = self._cache.finish()

    def _count_mentions(self, scenario: Draft) -> Mentions:
        cache = self._cache

        def count(_: Keys, texts: list[str]) -> Mentions:
            own = scenario.source.mentioned + mentions(texts)
            return cache.interned("mentions", Mentions(own, scenario.base, scenario.own))

        return cache.run(count, (), cache.interned("texts", without_labels(scenario.overrides)))

    def _check(self, scenario: Draft) -> None:
        trip, cache, context, mentioned = scenario.trip, self._cache, self._context, self._mentions
        checks, run = PartyChecks(scenario, context, cache), cache.run
        if len(trip.party) > 1:
            refuse_doubles(checks, ("party",), [party.name for party in trip.party])
        run(checks.stretches, ("route",), trip.route)
        graph = None
        if trip.ways or trip.map or trip.places:
            graph = check_ground(scenario)
            run(checks.stretches, ("ways",), trip.ways)
            run(checks.places, ("places",), trip.places)
        has_ways_or_map, weights = bool(trip.ways or trip.map), scenario.built_in_value(GEAR_LB)
        for position, party in enumerate(trip.party):
            ground = (trip.route, trip.places, has_ways_or_map)
            run(checks.party, ("party", position), party, *ground, weights, mentioned)
        if trip.caches:
            parties = range(len(trip.party))
            placed = {site.cache for party in parties for _, site in sites_of(trip, party)}
            checks.caches(trip.caches, placed)
        if trip.map and graph:
            check_numbering(scenario, mentioned, cache)
            unread = MapChecks(scenario, context, cache).note_what_is_unread
            run(unread, ("map",), trip.map, graph, mentioned)
        review_values(scenario, context, cache, mentioned, graph)
        if scenario.pack is not scenario.base:
            run(_RuleChecks(scenario, context, cache).unused_names, (), mentioned)

    @property
    def terrains(self) -> list[str]:
        return self._context.terrains

    @property
    def mentioned(self) -> Counter[str]:
        """How often the pack and the scenario mention each name."""
        return self._mentions.all

    def times_mentioned(self, name: str) -> int:
        return self._mentions.times(name)

    @cached_property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(each for each in self._findings if isinstance(each, str)))

    @cached_property
    def ignored(self) -> list[Keys]:
        """What was set aside, as table keys and list positions."""
        return [each.keys for each in self._findings if isinstance(each, SetAside) and each.ignored]

    @cached_property
    def borrowed(self) -> list[Keys]:
        """What would be a mistake if the scenario named no other pack."""
        set_aside = (each for each in self._findings if isinstance(each, SetAside))
        return [each.keys for each in set_aside if each.borrowed]

    @cached_property
    def extras(self) -> dict[Keys, TomlValue]:
        """The checked values of the keys that the pack adds to parties, members and orders."""
        return {each.keys: each.value for each in self._findings if isinstance(each, Extra)}


class _RuleChecks(Checker):
    def unused_names(self, _: Keys, mentioned: Mentions) -> None:
        refuse_unused_names(self.base, self.pack, mentioned.all, last=not self.context.has_code)


def _check_dates(scenario: Draft) -> None:
    trip, seasons = scenario.trip, scenario.rules.seasons
    if trip.season and trip.start:
        raise scenario.place("season").error("and start are both given. Keep one of them.")
    if trip.season and trip.season not in seasons:
        hint = f"{suggest(trip.season, seasons)} Seasons of your own go under [seasons]."
        raise scenario.place("season").wrong(trip.season, hint)
    if trip.deadline is not None:
        for party in trip.party:
            if scenario.last_day(party) < 1:
                raise scenario.place("deadline").error(f"comes before {party.name} sets out.")
