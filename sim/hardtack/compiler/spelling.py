"""The names and words that a formula may have, and what to say of one that it may not."""

import re
from collections.abc import Callable, Iterable, Sequence

from hardtack.compiler import tables
from hardtack.compiler.scoping import Resolver
from hardtack.compiler.terms import (
    MisuseError,
    Scope,
    SourceValue,
    Term,
)
from hardtack.errors import Absent, ScenarioError, near, nearly, suggest
from hardtack.files.land import graph_of, stretches_of
from hardtack.ir.builder import Builder
from hardtack.language.mentions import table_keys
from hardtack.language.syntax import Node
from hardtack.language.terrains import everyday_names
from hardtack.language.words import in_figures, word
from hardtack.map.graph import place_key

_OF_A_PARTY = ("terrain", "water", "road", "tags", "leg", "distance", "distance_left", "alive")
_OF_THE_GROUND = ("season", "water", "terrain")


class Speller:
    def __init__(self, resolver: Resolver, builder: Builder) -> None:
        self.resolver, self.builder = resolver, builder
        self.batch, self.symbols = resolver.batch, resolver.symbols

    def known_names(self) -> list[str]:
        """Every name that a formula might have meant."""
        readable = (name for name, symbol in self.symbols.names.items() if symbol.read)
        return [*readable, *self.batch.scenario.values]

    def vocabulary(self, name: str, built_in: bool = False) -> Sequence[str]:
        """All the words that a name can stand for, if they are known."""
        symbol = self.resolver.meaning(name, built_in).symbol
        return symbol.words() if symbol and symbol.words else ()

    def spellings(self, name: str, built_in: bool = True) -> list[str]:
        """A name's vocabulary, with the everyday names of any terrains in it."""
        known = self.vocabulary(name, built_in)
        return [*known, *(everyday_names(known) if name == "terrain" else ())]

    def _usable(self, name: str, scope: Scope) -> bool:
        """Whether a name can stand here. A member's own cannot in a formula for the party."""
        try:
            with self.builder.capture(possible=False):
                if (symbol := self.resolver.symbol(name, scope)) and symbol.read:
                    symbol.read(scope)
        except (MisuseError, ScenarioError):
            return False
        return True

    def check_comparison(self, left: Node, right: Node, scope: Scope) -> None:
        """Refuses a comparison such as `season == 'sumer'`, which could never hold."""
        for name, other in ((left, right), (right, left)):
            if _is_where_a_party_is(name) and not self.resolver.is_own("parties", scope):
                name, scope = Node("name", value="at"), scope.but(names={}, built_in=True)
            if name.kind != "name" or name.value in scope.names:
                continue
            for typed in other.parts if other.kind == "list" else [other]:
                known = self.vocabulary(name.value, scope.built_in) if typed.kind == "word" else ()
                if known and typed.value not in self.spellings(name.value, scope.built_in):
                    symbol = self.resolver.symbol(name.value, scope)
                    if name.value in self.batch.rules.markers and symbol and symbol.read:
                        known = sorted(self._akin(symbol.read(scope).words))
                    hint = suggest(typed.value, known, in_full=name.value == "terrain")
                    noun = "place" if name.value == "at" else name.value
                    problem = f"There is no {noun} called {typed.value}. {hint}"
                    raise MisuseError(problem, absent=_absent(noun, typed.value, known))

    def _akin(self, words: Sequence[str]) -> set[str]:
        """Some words, and those that stand beside them as the keys of a table."""
        entries = (entry for _, entry in table_keys(self.batch.scenario.values))
        homes = (e for e in entries if isinstance(e, dict) and len(e.keys() & set(words)) > 1)
        return set(words).union(*homes) - {"otherwise"}

    def check_keys(self, table: Term, name: str, built_in: bool) -> None:
        """Refuses a key such as `sumer`, whose season would quietly go to `otherwise`."""
        if name not in _OF_THE_GROUND or (name in self.resolver.own and not built_in):
            for each in tables.tables_in(table):
                _refuse_joined_keys(each, self.vocabulary(name, built_in), all)
            return
        known = self.spellings(name)
        if name == "season":
            known += self.batch.pack.season_words
        mentioned = self.batch.scenario.review.mentioned
        for each in tables.tables_in(table):
            _refuse_joined_keys(each, known, any)
            if "otherwise" in each.entries:
                unused = [word for word in known if word not in each.entries]
                for key in each.entries.keys() - {*known}:
                    if nearly(key, unused) and not mentioned[key]:
                        raise (each.place / key).error(f"is no {name}. {near(key, unused)}")

    def unknown(self, name: str, scope: Scope) -> MisuseError:
        """The error for a name that means nothing."""
        rules = self.batch.rules
        own = (*_OF_A_PARTY, *rules.stocks, *rules.stats, *rules.tracks, *rules.markers)
        if self.symbols.members is None and name in own:
            return MisuseError(
                f"[world] is shared by all parties, so it cannot see a party's {name}. Put the "
                "script under [dawn]. If it sets a shared marker, such as the weather, also write "
                "`markers.weather.shared = false` and `world.weather = ''`."
            )
        remedy = self._meant_otherwise(name, scope)
        hint = remedy or self._guess(name, scope)
        is_a_slip = nearly(name, [*scope.names, *self.known_names()])
        absent = None if is_a_slip or remedy else Absent("value", name)
        if scope.place.key.startswith("scripts."):
            hint = f"{hint} A named script sees its caller's names only if it `takes` them.".strip()
        hint = hint or f"Define it under [values], or write '{name}' in quotes if it is a word."
        return MisuseError(f"There is nothing called {name}. {hint}", absent=absent)

    def _namesake(self, name: str) -> str:
        """How a formula speaks of something else in the scenario that has a name, or ""."""
        trip, rules = self.batch.scenario.trip, self.batch.rules
        tags = {tag for p in trip.party for each in stretches_of(trip, p) for tag in each.tags}
        tags.update(*(place.tags for place in trip.places.values()))
        graphs = [graph_of(self.batch.scenario, party) for party in trip.party]
        if any(word(party.name) == name for party in trip.party):
            return f"To see how a party stands, write parties.{name}.at, .alive or .rations."
        if any(party.lists(name) for party in trip.party):
            return (
                f"To ask whether a member is there, write '{name}' in members. To single one out, "
                "give them a `background` and test that."
            )
        if any(name == place_key(place) for graph in graphs for place in graph.places):
            return f"Put a place in quotes, as in at == '{name}'."
        if name in self.batch.pack.gear or any(name in party.gear for party in trip.party):
            return f"For gear, write '{name}' in gear."
        if name in tags:
            return f"For a tag, write '{name}' in tags."
        if name in rules.skills:
            return f"For a member's skill, write skills.{name}."
        if name in rules.checks:
            return f"Call a check, as in {name}({', '.join(rules.checks[name].takes)})."
        if name in rules.activities:
            return f"For the hours spent on it today, write hours_{name}."
        if name in trip.record:
            return "A record is only a result. For a number that rules read, use [markers]."
        return ""

    def _meant_otherwise(self, name: str, scope: Scope) -> str:
        """The remedy for a name that is known, but not as a value."""
        text = str(scope.text).strip().lower()
        if name in ("l", "h") and (dropped := re.search(rf"(\d+d\d+) *- *{name}\b", text)):
            return f"To drop a die, write {dropped[1]}d{name}1."
        if any(name in self.spellings(of) for of in _OF_THE_GROUND) and not in_figures(text):
            return f"Put words in quotes, as in '{name}'."
        return self._namesake(name)

    def _guess(self, name: str, scope: Scope) -> str:
        similar = [n for n in self.known_names() if near(name, [n]) and self._usable(n, scope)]
        return in_figures(name) or near(name, [*scope.names, *similar])


def _absent(noun: str, name: str, known: Sequence[str]) -> Absent | None:
    """A terrain that is nearly a known one is taken for a slip."""
    if noun == "terrain" and not nearly(name, known):
        return Absent("terrain", name)
    return Absent("place", name) if noun == "place" else None


def _refuse_joined_keys(
    table: SourceValue, known: Sequence[str], enough: Callable[[Iterable[bool]], bool]
) -> None:
    """Refuses one entry for several words, such as "woods, hills", which none of them would find.

    A marker's word may itself be "Clear, hot", so there it is only `enough` if all parts are known.
    """
    for key in table.entries.keys() - {*known}:
        parts = [part.strip("_") for part in re.split(r"[,/&;]|_or_|_and_", str(key))]
        if parts[1:] and enough(part in known and part not in table.entries for part in parts):
            raise (table.place / key).error(
                f"names several things. Give {' and '.join(parts)} an entry each."
            )


def _is_where_a_party_is(node: Node) -> bool:
    """Whether it is `parties.NAME.at`."""
    if node.kind != "entry" or node.parts[1].value != "at":
        return False
    return node.parts[0].kind == "entry" and node.parts[0].parts[0].value == "parties"
