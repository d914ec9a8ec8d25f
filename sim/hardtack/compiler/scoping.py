"""What a name means where it stands. The user's text sees their own names before built-in ones."""

import re
from dataclasses import dataclass
from functools import cached_property

from hardtack.compiler.symbols import CellBatch, Symbol, Symbols
from hardtack.compiler.terms import Scope, SourceValue, Term
from hardtack.files.pack_schema import NAMED
from hardtack.files.precedence import NAMES
from hardtack.language.mentions import texts_in
from hardtack.language.words import QUALIFIER, qualified


@dataclass(slots=True)
class Meaning:
    key: str
    """What it is kept under, which for a built-in pack's name may be the qualified one."""
    section: str | None
    """Where a file declares it, if one does."""
    symbol: Symbol | None
    """None for a named value, and for a name that means nothing."""

    @property
    def is_value(self) -> bool:
        return self.section in NAMED

    def __bool__(self) -> bool:
        return self.is_value or self.symbol is not None


class Resolver:
    def __init__(self, batch: CellBatch, symbols: Symbols) -> None:
        self.batch, self.symbols, self.pack = batch, symbols, batch.pack
        own = sorted(batch.scenario.own)
        self.own = {name: section for section, name in own if section in NAMES}
        """The section of each name that the user's files declare for formulas to read."""
        self._homes = {name: at for at, name in sorted(self.pack.inherited) if at in NAMES}
        activities = batch.rules.activities.values()
        self._options = {name for activity in activities for name in activity.options}

    def meaning(self, name: str, built_in: bool) -> Meaning:
        """What a name stands for in the user's text or in built-in text, if no script has it."""
        if name in self.own and not built_in:
            return Meaning(name, self.own[name], self.symbols.own.get(name))
        name = name.removeprefix(QUALIFIER)
        key = self.pack.key_of(name)
        return Meaning(key, self._homes.get(name), self.symbols.built_in.get(key))

    def is_own(self, name: str, scope: Scope) -> bool:
        """Whether the user's script or files have given a name a meaning."""
        return name in scope.names or name in self.own

    def symbol(self, name: str, scope: Scope) -> Symbol | None:
        return None if name in scope.names else self.meaning(name, scope.built_in).symbol

    def value(self, name: str, scope: Scope) -> Term | None:
        """A named value, as written."""
        meaning = self.meaning(name, scope.built_in)
        return self.batch.value(meaning.key) if meaning.is_value else None

    def called(self, section: str, name: str, scope: Scope) -> str | None:
        """The check or script of a file's that a call means, if any."""
        if (section, name) in self.batch.scenario.own:
            return None if scope.built_in else name
        name = name.removeprefix(QUALIFIER)
        return name if (section, name) in self.pack.inherited else None

    def is_used_as_word(self, name: str, entry: SourceValue) -> bool:
        """Whether `state = "blocked"` gives a word, as the user tests `state == 'blocked'`."""
        if name in self.own:
            return False
        holder = re.sub(r"\.(start|default)$", "", entry.place.key).rpartition(".")[2]
        test = rf"\b{re.escape(holder)} *([=!]?=|(not )?in *\[[^]]*) *['\"]{re.escape(name)}['\"]"
        return any(re.search(test, text, re.IGNORECASE) for text in self._own_texts)

    @cached_property
    def _own_texts(self) -> list[str]:
        files = (layer.tables for layer in self.pack.layers if not layer.built_in)
        return [*texts_in([self.batch.scenario.tables, *files])]

    def within(self, entry: SourceValue, scope: Scope) -> Scope:
        """The scope for some text, without the caller's names that would hide what it means."""
        names, results = scope.names, scope.results
        if built_in := self.pack.is_built_in(entry.place, entry.value, entry.in_table):
            hidden = {name for name in results if name in names and self.meaning(name, True)}
            if hidden or any(name.startswith(QUALIFIER) for name in names):
                kept = (name for name in names if name not in hidden)
                names = {name.removeprefix(QUALIFIER): names[name] for name in kept}
            results = {}
        elif hidden := (names.keys() & self.own.keys()) - results.keys() - self._options:
            names = {qualified(name) if name in hidden else name: names[name] for name in names}
        return scope.but(built_in=built_in, names=names, results=results)
