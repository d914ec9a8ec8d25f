"""Turning formulas into the form. The symbol table supplies what the names mean."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TypeAlias, TypeVar

import numpy as np

from hardtack import limits
from hardtack.compiler import dates, pitfalls, tables
from hardtack.compiler.arithmetic import between, calculate, compare
from hardtack.compiler.periods import days_in, period_of
from hardtack.compiler.rolls import Roller
from hardtack.compiler.scoping import Resolver
from hardtack.compiler.spelling import Speller
from hardtack.compiler.symbols import CellBatch, Symbols
from hardtack.compiler.terms import (
    EPS,
    FAILED,
    Compound,
    Missing,
    MisuseError,
    Scope,
    SourceValue,
    Term,
    TermOption,
    Variable,
    alike,
    alone,
    constant,
)
from hardtack.errors import AbsentError, ScenarioError, near, suggest
from hardtack.files.pack import BUILT_IN
from hardtack.ir.builder import Builder, is_rolled
from hardtack.ir.grids import fixed
from hardtack.ir.statements import Fault, ParameterRead, Statement
from hardtack.ir.values import FALSE, Expr, chosen, folded, lookup, search, select
from hardtack.language.dice import Dice
from hardtack.language.syntax import Node, bare_word, is_phrase, is_script, parse_formula
from hardtack.language.terrains import everyday_names
from hardtack.language.words import QUALIFIER, in_figures, word

T = TypeVar("T")
Reading: TypeAlias = Callable[[Node, Scope], Term]


_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Compiler:
    """Compiles formulas. Any statement that a formula needs goes into the block being built."""

    def __init__(self, batch: CellBatch, builder: Builder, roller: Roller) -> None:
        self.batch, self.builder, self.roller = batch, builder, roller
        self.symbols = Symbols(batch.scenario.own)
        self.resolver = Resolver(batch, self.symbols)
        self.speller = Speller(self.resolver, builder)
        self._word_sources: dict[str, SourceValue] = {}
        """Where each word was written, in case a number was meant."""
        self._depth = self._parts = 0

    def note_read(self, entries: Iterable[TermOption]) -> None:
        """Notes that the runs which get here rest on some named values."""
        paths = (entry.place.key for entry in entries if isinstance(entry, SourceValue))
        if named := frozenset(path for path in paths if path.startswith("values.")):
            self.builder.emit(ParameterRead(named))

    def written(
        self, entries: Term, scope: Scope, words: bool = False, read: Reading | None = None
    ) -> Term:
        """The term for what a file wrote. With `words`, an unknown name is a word.

        `read` compiles each formula, if `term` should not.
        """
        build = partial(self._entry, scope=scope, words=words, read=read or self.term)
        with self.explaining(scope):
            return self._choose(entries.expr, build, self.present(entries))

    def named_value(self, node: Node, scope: Scope, suits: Callable[[object], bool]) -> Term | None:
        """The value that a node names, as written, if every cell writes it in a way that suits."""
        if node.kind != "name" or node.value in scope.names:
            return None
        key = self.resolver.meaning(node.value, scope.built_in).key
        suited = all(suits(cell.values.get(key)) for cell in self.batch.cells)
        return self.resolver.value(node.value, scope) if suited else None

    def present(self, entries: Term) -> Sequence[TermOption]:
        """The entries that runs may read. A run that comes to a missing one fails."""
        options = entries.options or ()
        missing = {n: each.message for n, each in enumerate(options) if isinstance(each, Missing)}
        if missing:
            lacking = lookup(np.isin(np.arange(len(options)), list(missing)), entries.expr)
            self.builder.emit(Fault(lambda at: missing[int(at)]), entries.expr, when=lacking)
        self.note_read(
            e for e in options if isinstance(e, SourceValue) and not isinstance(e.value, dict)
        )
        return options

    def _choose(self, position: Expr, build: Callable[[T], Term], choices: Sequence[T]) -> Term:
        """The term of the choice at each run's position. Its statements run only in those runs."""
        terms, blocks = [], []
        for choice in choices:
            with self.builder.capture() as block:
                terms.append(build(choice))
            blocks.append(block)
        if len(terms) == 1:
            self.builder.add(blocks[0])
            return terms[0]
        if all(term is FAILED for term in terms):
            return FAILED
        exprs, options = alike(terms)
        exprs = [self.builder.carried_out(e, block) for e, block in zip(exprs, blocks, strict=True)]
        takers: dict[tuple[Statement, ...], list[int]] = {}
        for option, block in enumerate(blocks):
            takers.setdefault(tuple(block), []).append(option)
        for statements, own in takers.items():
            if statements:
                is_taken = lookup(np.isin(np.arange(len(terms)), own), position)
                self.builder.branch(is_taken, statements)
        typed_as = max(term.typed_as for term in terms)
        return Term(chosen(position, exprs), options, typed_as=typed_as)

    def _entry(self, entry: TermOption, scope: Scope, words: bool, read: Reading) -> Term:
        if not isinstance(entry, SourceValue):
            return FAILED
        if not scope.wants_table and (key := self.goes_by(entry)):
            return self.written(self.today(constant(entry), key, scope), scope, words, read)
        if not isinstance(entry.value, str):
            return constant(entry.value if isinstance(entry.value, int | float) else entry)
        if words and (name := self._as_word(entry, self.resolver.within(entry, scope))):
            self._word_sources[name] = entry
            return constant(name)
        inner = self.entered(entry, scope)
        with self.explaining(inner):
            if entry.in_table and is_script(entry.value):
                raise MisuseError("It gives no value. To run it, look it up on a line by itself.")
            return read(parse_formula(entry.value), inner)

    def goes_by(self, entry: SourceValue) -> str | None:
        """Whether a named value, or an entry of one, is a table by "season" or by "terrain"."""
        keys = entry.entries.keys() - {"otherwise"}
        if not (keys and entry.place.key.startswith("values.")):
            return None
        return next(
            (by for by in ("season", "terrain") if keys <= {*self.speller.spellings(by)}), None
        )

    def _as_word(self, entry: SourceValue, scope: Scope) -> str | None:
        """The word that some text is, unless it is a formula."""
        text, in_table = str(entry.value), entry.in_table
        if name := bare_word(text):
            meaning = self.resolver.meaning(name, scope.built_in)
            readable = name in scope.names or (meaning.symbol and meaning.symbol.read)
            meant = meaning.is_value or (readable and not in_table)
            return name if not meant or self.resolver.is_used_as_word(name, entry) else None
        if not (in_table and is_phrase(text)):
            return None
        # Text such as "Rain (light)" or "Wind and snow" only looks like a formula.
        tree = parse_formula(text)
        known = {*scope.names, *self.speller.known_names(), *self.symbols.prefixes}
        known |= {*self.symbols.functions, *self.symbols.checks}
        names = tree.mentions("name", "call")
        unknown = names and known.isdisjoint(names) and not tree.mentions("number", "entry")
        return word(text) if unknown else None

    def entered(self, entry: SourceValue, scope: Scope) -> Scope:
        """The scope of a named formula or script, which must not lead back to itself."""
        within = (*scope.within, entry.place.key)
        if entry.place.key in scope.within:
            cycle = " -> ".join(within)
            remedy = "Break the cycle."
            if entry.in_table:
                remedy += " A row can roll on its own table with a die that cannot reach that row."
            raise entry.place.wrong(entry.value, f"It depends on itself: {cycle}. {remedy}")
        address = scope.address + entry.address
        inner = self.resolver.within(entry, scope)
        return inner.but(place=entry.place, text=entry.value, address=address, within=within)

    @contextmanager
    def explaining(self, scope: Scope) -> Iterator[None]:
        """Turns a misuse into an error that says where it is."""
        try:
            yield
        except ScenarioError as error:
            if str(error).startswith(BUILT_IN) and not scope.place.file.startswith(BUILT_IN):
                raise ScenarioError(f"{scope.where}\nIn {error}") from None
            raise
        except (MisuseError, ValueError) as error:
            if isinstance(error, MisuseError):
                self._refuse_words_for_numbers(error.found, scope)
                if error.absent:
                    raise AbsentError(f"{scope.where} {error}", error.absent) from None
            raise ScenarioError(f"{scope.where} {error}") from None
        except RecursionError:
            raise ScenarioError(f"{scope.where} It is too deeply nested. Simplify it.") from None

    def _refuse_words_for_numbers(self, found: Sequence[TermOption], scope: Scope) -> None:
        """Blames the place where the user wrote a word, if one stood in a number's place."""
        for name in (each for each in found if isinstance(each, str)):
            source = self._word_sources.get(name)
            if not source or source.place.file.startswith(BUILT_IN):
                continue
            known = self.speller.known_names()
            if name in known:
                hint = f'Here a lone name is a word. Write "1 * {name}".'
            else:
                hint = tables.rolling_again(source, " + ") or in_figures(name) or near(name, known)
            remedy = f"{scope.place.key} needs a number or formula there."
            hint = hint or "Write one, such as 12 or 1d6."
            raise source.place.wrong(source.value, f"{remedy} {hint}") from None

    def term(self, node: Node, scope: Scope) -> Term:
        """A formula's term. A check standing alone means its `success`."""
        return alone(self.result(node, scope))

    def result(self, node: Node, scope: Scope) -> Term | Compound:
        self._parts = self._parts + 1 if self._depth else 0
        if self._depth > limits.FORMULA_DEPTH or self._parts > limits.FORMULA_PARTS:
            raise MisuseError(
                f"With the formulas that it names, it is more than {limits.FORMULA_DEPTH} deep "
                f"or has more than {limits.FORMULA_PARTS:,} parts. Simplify it."
            )
        self._depth += 1
        try:
            return self._result(node, scope)
        finally:
            self._depth -= 1

    def _result(self, node: Node, scope: Scope) -> Term | Compound:
        if scope.wants_table and node.kind not in ("name", "entry", "either"):
            scope = scope.but(wants_table=False)
        if (
            scope.member is not None
            and pitfalls.counts_heads(node)
            and not self.resolver.is_own("alive", scope)
        ):
            raise MisuseError(
                "Here alive is one member's, so it is 1 or 0. For how many are living, write "
                "party.alive."
            )
        match node.kind:
            case "range":
                die = Node("dice", value=pitfalls.die_for_range(*node.value), tag=node.tag)
                return replace(self.term(die, scope), typed_as="range")
            case "digits":
                return self._result(node.parts[0], scope)
            case "number" | "word":
                return _as_typed(constant(node.value))
            case "name":
                return self._name(node, scope)
            case "dice":
                rolled = self.roller.roll(node.value, scope.but(address=scope.at(node)))
                bursts = re.search(r"[!x]o?[<>]=?\d+$", node.value.typed)
                return Term(rolled, typed_as="explosion" if bursts else "")
            case "sign" if (period := period_of(node, scope)) and not self.resolver.is_own(
                period, scope
            ):
                amount = self.term(node.parts[0], scope).number
                return Term(amount / days_in(period, self.symbols, scope, self.batch.scenario))
            case "sign" if node.value == "not":
                return Term(~self.term(node.parts[0], scope).truth)
            case "sign":
                numbers = [self.term(part, scope).number for part in node.parts]
                power = fixed(numbers[1]) if node.value == "**" and self.builder.live else 0
                if abs(power or 0) > limits.POWER:
                    raise MisuseError(f"Its power is too large. The limit is ** {limits.POWER}.")
                result = Term(calculate(self.builder, node.value, *numbers, where=scope.where))
                fraction = node.value == "/" and all(p.kind == "number" for p in node.parts)
                return _as_typed(result) if fraction else result
            case "and" | "or":
                join = self.builder.any_of if node.kind == "or" else self.builder.all_of
                return Term(join([partial(self._test, part, scope) for part in node.parts]))
            case "either":
                test = self.term(node.parts[0], scope).truth
                return self.either(test, *(partial(self.term, p, scope) for p in node.parts[1:]))
            case "compare":
                holds = self._comparisons(node, 0, self.term(node.parts[0], scope), scope)
                return Term(holds, ambiguity=pitfalls.ambiguity_before_a_sign(node.parts[0]))
            case "entry":
                return self._look_up(node, scope)
            case "call":
                return self._call(node, scope)
        raise MisuseError("A list comes after `in` or before [1d6], and `name=` inside roll().")

    def _call(self, call: Node, scope: Scope) -> Term | Compound:
        symbols = self.symbols
        if check := self.resolver.called("checks", call.value, scope):
            return symbols.checks[check](replace(call, value=check), scope)
        call = replace(call, value=call.value.removeprefix(QUALIFIER))
        if pooled := symbols.of_pools(call, scope):
            return pooled
        if call.value in symbols.functions:
            return symbols.functions[call.value](call, scope)
        if call.value in (*self.batch.rules.scripts, *symbols.procedures):
            raise MisuseError(f"{call.value} is a script. Call it on a line by itself.")
        hint = suggest(call.value, [*symbols.functions, *symbols.checks])
        raise MisuseError(f"There is no function or check called {call.value}. {hint}")

    def _test(self, node: Node, scope: Scope) -> Expr:
        return self.term(node, scope).truth

    def either(self, test: Expr, *sides: Callable[[], Term]) -> Term:
        """The first term where the test holds and the second elsewhere."""
        taken, terms, blocks = fixed(test), [], []
        for side, untaken in zip(sides, (False, True), strict=True):
            with self.builder.capture(taken is not untaken) as block:
                terms.append(side())
            blocks.append(block)
        exprs, options = alike(terms)
        if taken is None:
            exprs = [self.builder.carried_out(e, b) for e, b in zip(exprs, blocks, strict=True)]
        self.builder.branch(test, *blocks)
        if taken is None:
            return Term(select(test, *exprs), options)
        return terms[0] if taken else terms[1]

    def _name(self, node: Node, scope: Scope) -> Term | Compound:
        name = node.value
        if name in scope.names:
            if (named := scope.names[name]) is None:
                raise MisuseError(f"{name} has no value here. Give it one before the `if`.")
            return named.term if isinstance(named, Variable) else named
        if (symbol := self.resolver.symbol(name, scope)) and symbol.read:
            return symbol.read(scope)
        if (entries := self.resolver.value(name, scope)) is not None:
            return self.written(entries, scope.but(address=scope.at(node)), words=True)
        raise self.speller.unknown(name, scope)

    def _comparisons(self, node: Node, at: int, left: Term, scope: Scope) -> Expr:
        """A chain such as `1 <= day < 5`, from its sign at some position on."""
        sign, after = node.value[at], node.parts[at + 1]
        self.speller.check_comparison(node.parts[at], after, scope)
        if sign in ("in", "not in") or (sign in ("==", "!=") and after.kind == "range"):
            right, found = left, self._contains(after, left, scope)
            result = found if sign in ("in", "==") else ~found
        elif after.kind == "range":
            raise MisuseError("Compare with one end of the range, or write `in`: 1d6 in 1-2.")
        else:
            right = self.term(after, scope)
            pitfalls.check_target(node.parts[at], right)
            result = self._compared(sign, left, right)
            if left.options is None and (is_rolled(left.expr) or is_rolled(right.expr)):
                self._report_test(node, at, result, left, right, scope)
        if at + 1 == len(node.value):
            return result
        rest = partial(self._comparisons, node, at + 1, right, scope)
        return self.builder.either(result, rest, lambda: FALSE)

    def _report_test(
        self, node: Node, at: int, success: Expr, left: Term, right: Term, scope: Scope
    ) -> None:
        """Tells exact odds and diaries of a comparison in which something is rolled."""
        # A check has had its test; comparing its margin is only reading the result.
        if any(isinstance(scope.names.get(name), Compound) for name in node.mentions("name")):
            return
        self.roller.test(success, scope, total=left, target=right)
        # `if sixes == 0` sorts a result that has been narrated, and is nobody's aim.
        sign = node.value[at]
        sorts = sign in ("==", "!=") or (sign[0] == "<" and right.fixed in (0, 1))
        if not (sorts and node.parts[at].kind in ("name", "call")):
            self.narrate_test(success, left, sign, right, scope)

    def narrate_test(
        self,
        success: Expr,
        left: Term,
        sign: str,
        right: Term,
        scope: Scope,
        *,
        of_check: bool = False,
        **more: Term,
    ) -> None:
        """Tells a diary of a comparison, with the side that was rolled as its total."""
        if is_rolled(right.expr) and not is_rolled(left.expr):
            left, sign, right = right, _MIRRORED.get(sign, sign), left
        if scope.narrated and scope.reports_tests:
            told = {"total": left, "target": right, **more}
            facts = {
                "sign": sign,
                "of_check": of_check,
                "bare": left.expr is self.roller.last_narrated,
            }
            self.roller.narrate("test", scope.member, facts, success=success, **told)

    def _contains(self, collection: Node, item: Term, scope: Scope) -> Expr:
        if item is FAILED:
            return FALSE
        if collection.kind == "list":
            tests = [
                self._contains(part, item, scope)
                if part.kind == "range"
                else self._compared("==", item, self.term(part, scope))
                for part in collection.parts
            ]
            return folded(Expr.__or__, tests, FALSE)
        if collection.kind == "range":
            return between(item.number, *collection.value)
        if collection.kind == "name":
            symbol = self.resolver.symbol(collection.value, scope)
            if symbol and symbol.holds:
                return symbol.holds(item)
        holder = self.term(collection, scope.but(wants_table=True))
        return tables.contains(holder, dates.as_key(self.batch.scenario.calendar, item, holder))

    def _compared(self, sign: str, left: Term, right: Term) -> Expr:
        if FAILED in (left, right):
            return FALSE
        if (dated := dates.compared(self.batch.scenario.calendar, sign, left, right)) is not None:
            return dated
        if sign in ("==", "!=") and (left.options is not None or right.options is not None):
            same = tables.same_words(left, right)
            return same if sign == "==" else ~same
        return compare(left.number, sign, right.number)

    def _look_up(self, node: Node, scope: Scope) -> Term | Compound:
        owner, key = node.parts
        plain = owner.kind == "name" and key.kind == "word" and owner.value not in scope.names
        prefixed = plain and self.symbols.prefixes.get(owner.value.removeprefix(QUALIFIER))
        if prefixed and not self.named_value(owner, scope, lambda value: isinstance(value, dict)):
            return prefixed(self.resolver.meaning(key.value, scope.built_in).key, scope)
        if owner.kind == "list":
            return self._in_list(owner.parts, self.term(key, scope).number, scope)
        table = self.result(owner, scope.but(wants_table=True))
        if isinstance(table, Compound):
            if key.kind != "word" or key.value not in table.fields:
                raise MisuseError(table.lacking(key.value))
            self.builder.add(table.parameter_reads.get(key.value, ()))
            return table.fields[key.value]
        entries = self.entries(table, key, scope)
        if entries is FAILED:
            return FAILED
        return self.written(entries, scope.but(address=scope.at(node)), words=True)

    def entries(self, table: Term, key: Node, scope: Scope) -> Term:
        """What a key finds in a table, as written. A plain word or roll must find something."""
        if FAILED in (position := self.term(key, scope.but(wants_table=False)), table):
            return FAILED
        position = dates.as_key(self.batch.scenario.calendar, position, table)
        if position.options is None:
            if by := self.all_go_by(table):  # a number looks in today's table
                table = self.written(self.today(table, by, scope), scope.but(wants_table=True))
        elif key.kind == "word" and self.all_go_by(table) == "terrain":
            # Two everyday names, such as town and village, may well be two things.
            names = everyday_names(self.speller.vocabulary("terrain", built_in=True)).items()
            listed = all(key.value in each.entries for each in tables.tables_in(table))
            aliases = {} if listed else dict(pair for pair in names if key.value in pair)
            position = replace(position, aliases=aliases)
        elif key.kind == "name" and key.value not in scope.names:
            self.speller.check_keys(table, key.value, scope.built_in)
        if key.kind == "digits":
            tables.require_digits(table, key.value)
        if key.kind == "dice" and key.value == Dice(1, key.value.sides):
            position = tables.read_from_zero(table, position, key.value.sides)
        is_roll = key.kind in ("dice", "digits")
        if is_roll:
            self.roller.unranked.update(scope.at(n) for n in key.walk() if n.kind == "dice")
        entries = tables.look_up(table, position)
        if self.builder.live and (is_roll or key.kind == "word"):
            sure_to_come = entries.options if is_roll and table.fixed else [entries.fixed]
            for entry in sure_to_come or ():
                if isinstance(entry, Missing):
                    raise ScenarioError(f"{scope.where} {entry.message}")
        return entries

    def all_go_by(self, table: Term) -> str | None:
        ways = {
            self.goes_by(e) if isinstance(e, SourceValue) else None for e in table.options or ()
        }
        return ways.pop() if len(ways) == 1 else None

    def today(self, table: Term, by: str, scope: Scope) -> Term:
        """The entries, as written, for today's season or terrain."""
        ground = self.term(Node("name", value=by), scope.but(names={}, built_in=True))
        return tables.look_up(table, ground)

    def _in_list(self, items: Sequence[Node], position: Expr, scope: Scope) -> Term:
        """The item at a position, from 1, of a list in the formula itself."""
        if not items:
            raise MisuseError("It looks something up in an empty list.")
        outside = compare(position, "<", 1) | compare(position, ">=", len(items) + 1)
        self.builder.refuse(
            outside, f"{scope.where} Its list has positions 1 to {len(items)} only."
        )
        edges = tuple(n - EPS for n in range(2, len(items) + 1))
        return self._choose(search(edges, position), partial(self.term, scope=scope), items)


def _as_typed(term: Term) -> Term:
    fraction = isinstance(value := term.fixed, float) and 0 < value < 1
    return replace(term, typed_as="chance") if fraction else term
