"""Checks of a party: its stops, the keys that the pack adds, its members and its orders."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from hardtack import limits
from hardtack.errors import near, nearly, show, suggest
from hardtack.files import fields
from hardtack.files.check_cache import Extra, SetAside
from hardtack.files.checker import Checker, Mentions
from hardtack.files.draft import Draft
from hardtack.files.facts import Holds, Model, keys_holding
from hardtack.files.hints import belongs, known_as
from hardtack.files.land_review import LandChecks
from hardtack.files.land_schema import Leg, NamedPlace, Site, Stop, not_negative
from hardtack.files.pack import built_in, built_in_names
from hardtack.files.pack_schema import Option, Rules
from hardtack.files.scenario_schema import Member, Order, Party, people_of, positions_by_name
from hardtack.files.toml import Keys, TomlValue
from hardtack.files.value_review import form
from hardtack.language.syntax import bare_word
from hardtack.language.words import number, whole, word

Validator = Callable[[TomlValue], TomlValue]
"""Returns the value to keep, or raises a ValueError with the remedy."""

_OWNERS: dict[str, type[Model]] = {"stat": Member, "party key": Party, "option": Order}
"""The model among whose own keys each kind of further key is given."""


class PartyChecks(LandChecks):
    def party(
        self,
        keys: Keys,
        party: Party,
        shared_route: list[Leg] | None,
        places: Mapping[str, NamedPlace],
        has_ways_or_map: bool,
        weights: TomlValue | None,
        mentioned: Mentions,
    ) -> None:
        run, extras, route = self.run, party.model_extra or {}, party.route or shared_route
        if party.journey:
            run(self._stops, keys, party.journey, party.members)
        if not (route or has_ways_or_map):
            raise self.place("route").error(
                "is missing. Add [[route]] with a terrain and distance, or [[ways]], or a [map]."
            )
        if party.route:
            run(self.stretches, (*keys, "route"), party.route)
        run(self._headcount, keys, party.members)
        if "coins" not in extras:
            run(self._without_coins, keys, party.name, party.members, route, places, mentioned)
        if party.retire is not None and party.expeditions is None:
            remedy = "Say how many there may be, as in expeditions = 10."
            raise self.place(*keys, "retire").error(f"ends a season of expeditions. {remedy}")
        refuse_doubles(self, (*keys, "orders"), [each.name for each in party.orders if each.name])
        for key, value in extras.items():
            run(self._party_key, (*keys, key), value)
        run(self._gear, keys, party.gear, weights, mentioned)
        run(self._members, keys, party.members)
        run(self._orders, keys, party.orders, party.members)

    def _stops(self, keys: Keys, stops: list[Stop], members: list[Member]) -> None:
        for nth, stop in enumerate(stops):
            for key in keys_holding(Stop, Holds.STOCKS):
                if amounts := getattr(stop, key):
                    self.stocks((*keys, "journey", nth, key), amounts)
        self._comings_and_goings((*keys, "journey"), stops, members)

    def _comings_and_goings(self, keys: Keys, stops: list[Stop], members: list[Member]) -> None:
        naming = keys_holding(Stop, Holds.MEMBERS)
        if not any(getattr(stop, key) for stop in stops for key in naming):
            return
        people, positions = people_of(members), positions_by_name(members)
        away = {position for position, (_, member) in enumerate(people) if member.joins_later}
        for nth, stop in enumerate(stops):
            for key in naming:
                for name in getattr(stop, key):
                    if word(name) not in positions:
                        hint = suggest(name, [member.name for member in members])
                        remedy = f"There is no such member. {hint}"
                        raise self.place(*keys, nth, key).wrong(name, remedy)
            for name in stop.dismiss:
                away.update(positions[word(name)])
            for name in stop.join:
                if positions[word(name)] and away.isdisjoint(positions[word(name)]):
                    remedy = "That member is there from the start. Give them `joins_later = true`."
                    raise self.place(*keys, nth, "join").wrong(name, remedy)

    def _headcount(self, keys: Keys, members: list[Member]) -> None:
        keys = (*keys, "members")
        if sum(member.count for member in members) > limits.MEMBERS:
            raise self.place(*keys).error(f"has more than {limits.MEMBERS:,}, the limit.")
        if all(member.joins_later for member in members if member.count):
            raise self.place(*keys).error("has nobody to set out. It needs at least one.")
        groups = [member.name for member in members if member.count != 1]
        refuse_doubles(self, keys, [*(name for each in members for name in each.names), *groups])

    def _without_coins(
        self,
        _: Keys,
        party: str,
        members: list[Member],
        route: list[Leg] | None,
        places: Mapping[str, NamedPlace],
        mentioned: Mentions,
    ) -> None:
        sites: list[Site] = [*(route or ()), *places.values()]
        has_wages = any("wage" in (member.model_extra or {}) for member in members)
        # A `wage` that any other rule reads may be paid in something else.
        if has_wages and mentioned.times("wage") == 1 and self.pack.key_of("coins") == "coins":
            self.note(f"{party} pays no wages: give it coins under [party].")
        if any(site.prices for site in sites):
            self.note(f"{party} pays no prices: give it coins under [party].")
        if any(site.sell for site in sites):
            self.note(f"{party} sells nothing: give it coins = 0 under [party].")

    def _party_key(self, keys: Keys, value: TomlValue) -> None:
        key = str(keys[-1])
        if self._is_known(key, keys, value, _party_keys, "party key"):
            self._keep(keys, _party_validator(self.rules, key), value)

    def _gear(
        self, _: Keys, gear: list[str], weights: TomlValue | None, mentioned: Mentions
    ) -> None:
        for item, count in Counter(gear).items():
            if count > 1:
                self.note(
                    f'The gear "{item}" is listed {count} times, but counts once: a party has an '
                    "item or lacks it. For an amount, use a stock or a marker."
                )
            if not (mentioned.times(item) or (isinstance(weights, dict) and item in weights)):
                hint = f" {near(item, self.base.gear)}".rstrip()
                self.note(f'No rule in {self.base.name} uses the gear "{item}".{hint}')

    def _members(self, keys: Keys, members: list[Member]) -> None:
        for position, member in enumerate(members):
            self.run(self._member, (*keys, "members", position), member)

    def _member(self, keys: Keys, member: Member) -> None:
        terrains = self.context.terrains
        for key, value in (member.model_extra or {}).items():
            if self._is_known(key, (*keys, key), value, _member_keys, "stat"):
                self._keep((*keys, key), self._member_validator(key), value)
                if key in self.rules.stats:
                    self._note_near_words(member.name, key, value)
        for skill, score in member.skills.items():
            self._is_known(skill, (*keys, "skills", skill), score, lambda r: r.skills, "skill")
            if not isinstance(score, dict):
                continue
            for terrain in score:
                if terrain not in terrains:
                    remedy = f"There is no such terrain. {suggest(terrain, terrains, in_full=True)}"
                    raise self.place(*keys, "skills", skill, terrain).wrong(score[terrain], remedy)

    def _note_near_words(self, member: str, stat: str, given: TomlValue) -> None:
        """Notes a word, such as a trait, that the rules ask about only in another spelling."""
        asked = self.pack.mentioned
        if isinstance(given, list) or self._is_word_stat(stat):
            items = given if isinstance(given, list) else [given]
            for item in items:
                if not asked[name := word(str(item))] and nearly(name, asked):
                    self.note(f'{member} has "{item}" as {stat}. {near(name, asked)}')

    def _is_word_stat(self, name: str) -> bool:
        return _has_word_default(self.rules, name, self.pack.named, self.context.new_values)

    def _member_validator(self, name: str) -> Validator:
        if not (stat := self.rules.stats.get(name)):
            return fields.formula
        if isinstance(stat.default, list):
            return _a_list
        if isinstance(stat.default, bool):
            return fields.flag
        if self._is_word_stat(name):
            return fields.key

        def check(value: TomlValue) -> TomlValue:
            given = fields.formula(value) if isinstance(value, str) else value
            return given if isinstance(given, str) else _at_least(stat.min, given)

        return check

    def _orders(self, keys: Keys, orders: list[Order], members: list[Member]) -> None:
        for position, order in enumerate(orders):
            named = members if isinstance(order.who, list) else ()
            self.run(self._order, (*keys, "orders", position), order, named)

    def _order(self, keys: Keys, order: Order, members: Sequence[Member]) -> None:
        def options(rules: Rules) -> Iterable[str]:
            return rules.activities[order.do].options if order.do in rules.activities else ()

        if isinstance(order.who, list):
            known = positions_by_name(members)
            for name in order.who:
                if word(name) not in known:
                    hint = suggest(name, [own for own, _ in people_of(members)])
                    remedy = f'There is no such member. {hint} For everyone, write who = "all".'
                    raise self.place(*keys, "who").wrong(name, remedy)
        doable = self._is_known(order.do, (*keys, "do"), order.do, _activities, "activity")
        for key, value in (order.model_extra or {}).items():
            if self._is_known(key, (*keys, key), value, options, "option") and doable:
                option = self.rules.activities[order.do].options[key]
                self._keep((*keys, key), self._option_validator(option), value)

    def _option_validator(self, option: Option) -> Validator:
        if isinstance(option.among, list):
            return fields.one_of([*option.among, str(option.default)])
        if option.among:
            if not isinstance(words := self.context.choices[option.among], list):
                remedy = "An activity's option chooses from it, so it must be a list or a table."
                raise self.value_place(option.among).wrong(words, remedy)
            return fields.one_of([*words, str(option.default)])
        if isinstance(option.default, float):
            return lambda value: _at_least(option.min, whole(value) if option.whole else value)
        return fields.flag if isinstance(option.default, bool) else fields.any_value

    def _is_known(
        self,
        name: str,
        keys: Keys,
        value: object,
        names: Callable[[Rules], Iterable[str]],
        what: str,
    ) -> bool:
        """Whether this pack knows a name. If only another does, sets it aside."""
        if name in names(self.rules):
            return True
        is_built_in = any(name in names(built_in(game).rules) for game in built_in_names())
        if not (is_built_in or any(name in names(pack.rules) for pack in self.other_packs)):
            owner = _OWNERS.get(what)
            known = [*names(self.rules), *(owner.model_fields if owner else ())]
            home = belongs(name, self.rules) if owner else ""
            hint = known_as(name, value, known) or home or suggest(name, known)
            remedy = f"There is no such {'key' if owner else what}. {hint}"
            raise self.place(*keys).wrong(value, remedy)
        skipped = "the order is skipped" if what == "activity" else "it is ignored"
        self.note(f'{self.base.name} has no {what} "{name}", so {skipped}.')
        aside = keys[:-1] if what == "activity" else keys
        self.cache.add(SetAside(aside, ignored=True, borrowed=not is_built_in))
        return False

    def _keep(self, keys: Keys, validator: Validator, value: TomlValue) -> None:
        try:
            self.cache.add(Extra(keys, validator(value)))
        except ValueError as error:
            raise self.place(*keys).wrong(value, str(error)) from None


def refuse_doubles(checker: Checker, keys: Keys, names: Iterable[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if word(name) in seen:
            raise checker.place(*keys).error(
                f"has two called {show(name)}. Give each its own name."
            )
        seen.add(word(name))


def is_word_stat(scenario: Draft, name: str) -> bool:
    """Whether a stat's default is a word, and not a formula that is only a name."""
    return _has_word_default(scenario.rules, name, scenario.values)


def _has_word_default(rules: Rules, stat: str, *values: Collection[str]) -> bool:
    default = rules.stats[stat].default if stat in rules.stats else None
    lone = bare_word(default) if isinstance(default, str) else None
    names = (*values, rules.stats, rules.tracks)
    return lone is not None and not any(lone in each for each in names)


def _party_keys(rules: Rules) -> list[str]:
    markers = [name for name, marker in rules.markers.items() if not marker.shared]
    return [*rules.stocks, *rules.settings, *markers]


def _member_keys(rules: Rules) -> list[str]:
    return [*rules.stats, *rules.tracks]


def _activities(rules: Rules) -> Iterable[str]:
    return rules.activities


def _a_list(value: TomlValue) -> TomlValue:
    if not isinstance(value, list | str):
        raise ValueError('It must be a list, such as ["hardy", "scout"].')
    return fields.any_value(fields.listed(value))


def _party_validator(rules: Rules, name: str) -> Validator:
    if name in rules.stocks:
        return lambda value: not_negative(fields.formula(value))
    default = rules.settings[name].default if name in rules.settings else rules.markers[name].start

    def check(value: TomlValue) -> TomlValue:
        given = fields.any_value(value)
        if name == "keep" and isinstance(default, list):
            stocks = _a_list(value)
            assert isinstance(stocks, list | dict)
            return [fields.one_of(rules.stocks)(stock) for stock in stocks]
        if form(given) != form(default):
            raise ValueError(f"It must be {form(default)}.")
        return _at_least(0, given) if default is None and isinstance(given, float) else given

    return check


def _at_least(least: float | None, value: object) -> float:
    if least is not None and number(value) < least:
        raise ValueError(f"It must be at least {least:g}.")
    return number(value)
