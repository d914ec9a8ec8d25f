"""Turning scripts into the form: naming results, changing the world, branching, loops and calls."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hardtack import limits
from hardtack.compiler.arithmetic import calculate, compare, storable
from hardtack.compiler.formulas import Compiler
from hardtack.compiler.symbols import USE_A_MARKER, Symbol, arguments
from hardtack.compiler.tables import rolling_again
from hardtack.compiler.terms import (
    ATTEMPTS_APART,
    ATTEMPTS_IN_ALL,
    EPS,
    FAILED,
    Compound,
    MisuseError,
    Named,
    Pool,
    Results,
    Scope,
    SourceValue,
    Term,
    Variable,
    alike,
    alone,
    constant,
)
from hardtack.errors import suggest
from hardtack.ir.builder import is_rolled, local
from hardtack.ir.grids import fixed
from hardtack.ir.statements import Let, Statement, Store
from hardtack.ir.values import ZERO, Expr, Kind, Slot, const, load, lookup, number, select
from hardtack.language.mentions import leading_from
from hardtack.language.results import is_switch, named_then_read
from hardtack.language.syntax import Node, bare_word, is_phrase, parse_script
from hardtack.language.words import QUALIFIER

Vocabularies = dict[str, list[str]]
"""The words that each variable can hold, as far as compiling has found. Compile until it stops."""

_VARYING_TURNS = 100
"""The most turns of a `repeat` whose count is a formula."""
_NOTHING = ("nothing", "none", "nothing_happens", "no_encounter", "no_event", "no_effect")


def named_slot(name: str, values: Sequence[Expr]) -> tuple[Slot, Let]:
    """A slot that an inner block sets to one of some values, and its declaration outside that."""
    slot = local(name, values[0].kind, values)
    slot.steady = True
    nearest_zero = const(max(min(0, slot.high), slot.low), slot.kind)
    return slot, Let((nearest_zero,), slot=slot)


class Scripts:
    """Compiles scripts into the block being built."""

    def __init__(self, compiler: Compiler, words: Vocabularies) -> None:
        self.compiler, self.builder, self.words = compiler, compiler.builder, words
        self.nested_member_loops = 0
        """How many loops over members have been built inside one member's own script."""
        self._calls = 0

    def script(self, scope: Scope, caller: dict[str, Named] | None = None) -> None:
        """The scope's text. What it names is left in the scope's names, or its caller's."""
        self._calls = self._calls + 1 if scope.within else 0
        with self.compiler.explaining(scope):
            if self._calls > limits.FORMULA_PARTS // 10:
                raise MisuseError("Its scripts and tables lead to too many others. Simplify it.")
            tree = parse_script(str(scope.text))
        inner = scope
        if not scope.within:
            inner = scope.but(results=self._named_first(scope))
            inner = self.compiler.resolver.within(SourceValue(scope.text, scope.place), inner)
        if not inner.built_in:
            inner = inner.but(results=inner.results | self._results(tree, scope))
        self._block(tree, inner)
        left = scope.names if caller is None else caller
        left |= {name: inner.names[name] for name in inner.results.keys() & inner.names.keys()}

    def _named_first(self, scope: Scope) -> Results:
        """For an activity's later scripts, the results that the user's `first` has named."""
        pack, source = self.compiler.batch.pack, scope.source
        if source.section != "activities":
            return {}
        activity = pack.rules.activities.get(source.name)
        place = pack.place("activities", source.name, "first")
        if not activity or pack.is_built_in(place, activity.first):
            return {}
        if scope.place == place or pack.is_built_in(scope.place, scope.text):
            return {}
        return self._results(parse_script(activity.first), scope.but(text=activity.first))

    def _results(self, tree: Node, scope: Scope) -> Results:
        """The names that a script of the user's may be giving to results.

        A built-in name is among them only if the script reads it back, and never before.
        """
        resolver, values = self.compiler.resolver, self.compiler.batch.scenario.values
        symbols = {name: resolver.meaning(name, False).symbol for name in tree.mentions("=")}
        found: Results = {name: () for name, symbol in symbols.items() if not symbol}
        if built_in := symbols.keys() - found.keys() - resolver.own.keys():
            own = {name: values[name] for name in resolver.own.keys() & values.keys()}
            later = map(parse_script, self._later(scope.text))
            read = named_then_read(tree, later, partial(leading_from, values=own))
            for name in (n for n in built_in & read.keys() if not n.startswith(QUALIFIER)):
                symbol = symbols[name]
                if symbol and not (symbol.change and is_switch(read[name])):
                    found[name] = read[name]
        return found

    def _later(self, script: object) -> list[str]:
        """The scripts that see what an activity's `first` has named, if this is one."""
        activities = self.compiler.batch.rules.activities.values()
        return [text for a in activities if a.first == script for text in (a.attempt, a.last)]

    def _can_keep(self, symbol: Symbol, line: Node, value: Term | Compound, scope: Scope) -> bool:
        """Whether a line can set something, and a later one get back what it set."""
        if line.value not in scope.results:  # it has made way, and is kept under another name
            return False
        if not (symbol.read and symbol.change and symbol.keeps(scope.results[line.value])):
            return False
        try:
            with self.builder.capture(possible=False):
                symbol.change(line, alone(value), scope)
        except MisuseError:
            return False
        return True

    def with_called(self, script: str) -> Node:
        """A script, with all that it may call."""
        trees = (cell.with_called(script) for cell in self.compiler.batch.wordings)
        calls = parse_script(script).mentions("do")
        return Node("block", tuple(dict.fromkeys(trees))) if calls else parse_script(script)

    def variable(self, key: str, first: Term, local: bool) -> Variable:
        """Somewhere to keep values of the same sort as a first one."""
        slot = Slot(key, first.expr.kind, local=local, calm=True)
        if first.options is None:
            return Variable(slot if slot.kind is Kind.NUMBER else replace(slot, low=0, high=1))
        if not all(isinstance(option, str) for option in first.options):
            raise MisuseError("It must be a number, a word or a truth, not a list or table.")
        known = self.words.setdefault(key, [])
        known.extend(word for word in first.words if word not in known)
        return Variable(replace(slot, low=0, high=len(known) - 1), known)

    def changed(self, line: Node, before: Term, amount: Term, scope: Scope) -> Term:
        """What something is once a line has set it, added to it or taken from it."""
        if line.kind == "=":
            return amount
        sign = line.kind[0]
        return Term(calculate(self.builder, sign, before.number, amount.number, where=scope.where))

    def stored(self, variable: Variable, value: Term, scope: Scope) -> Expr:
        stored = variable.stored(value, self.builder.live)
        return storable(self.builder, stored, scope.where) if stored.kind is Kind.NUMBER else stored

    def make_changeable(self, names: Iterable[str], lines: Node, scope: Scope) -> None:
        """Moves those of some named results that lines in a loop will change into variables."""
        tables = (name for n in lines.walk() if n.kind == "do" for name in n.mentions("name"))
        looked_up = sorted(set(tables).intersection(self.compiler.batch.scenario.values))
        lines = Node("block", (lines, self.with_called("\n".join(looked_up))))
        for name in sorted(lines.mentions("=", "+=", "-=").intersection(names)):
            first = scope.names[name]
            if type(first) is Pool:
                scope.names[name] = _HeldPool(first.remade(self._held).fields)
            elif isinstance(first, Term) and all(isinstance(o, str) for o in first.options or ()):
                sort = first if first.options else Term(ZERO)
                variable = self.variable(f"{scope.address}/{name}", sort, local=True)
                self.builder.add([Let((self.stored(variable, first, scope),), slot=variable.slot)])
                scope.names[name] = variable

    def _held(self, name: str, count: Term) -> Term:
        slot = self.builder.variable(name, count.expr, 0, limits.DICE)
        slot.rolled = True
        return Term(load(slot))

    def _block(self, block: Node, scope: Scope) -> None:
        kinds = {"if": self._if, "for": self._for, "repeat": self._repeat, "do": self._do}
        for line in block.parts:
            if line.kind != "block":
                text = str(scope.text).split("\n")[line.line - 1].strip()
                own = scope.but(text=text, address=scope.at(line))
                with self.compiler.explaining(own):
                    kinds.get(line.kind, self._set)(line, own, scope)

    def _set(self, line: Node, scope: Scope, outer: Scope) -> None:
        name, compiler = line.value, self.compiler
        result = compiler.result(
            line.parts[0], scope.but(wants_table=self._is_table(name, outer.text))
        )
        symbol = compiler.resolver.symbol(name, scope)
        keyed = replace(line, value=compiler.resolver.meaning(name, scope.built_in).key)
        if symbol and (name not in scope.results or self._can_keep(symbol, keyed, result, scope)):
            if symbol.change:
                if symbol is compiler.symbols.built_in.get("lb") and line.kind == "+=":
                    compiler.roller.narrate("weight", scope.member, lb=alone(result))
                return symbol.change(keyed, alone(result), scope)
            if symbol.read:
                naming = " To name a result, choose another name." if line.kind == "=" else ""
                raise MisuseError(f"Scripts cannot change {name}. {symbol.remedy}{naming}")
        mentioned = compiler.batch.scenario.review.mentioned
        if line.kind != "=":
            earlier = compiler.term(Node("name", value=name), scope)
            if name not in scope.names:
                problem = f"{name} is a fixed value, which scripts cannot change."
                raise MisuseError(f"{problem} {USE_A_MARKER}")
            result = self.changed(line, earlier, alone(result), scope)
        elif not (scope.built_in or name in scope.names) and mentioned[name] == 1:
            hint = suggest(name, compiler.speller.known_names())
            hint = hint if hint.startswith("Did") else "Declare it under [tracks] or [markers]."
            raise MisuseError(f"Nothing uses {name}. {hint}")
        return self._bind(name, result, scope)

    def _bind(self, name: str, result: Term | Compound, scope: Scope) -> None:
        """Gives a result a name. One that a loop changes is stored in its slots."""
        if isinstance(held := scope.names.get(name), _HeldPool):
            if not isinstance(result, Pool) or result.fields.keys() != held.fields.keys():
                raise MisuseError(f"{name} was named outside this loop. Keep to dice of its sort.")
            for key, count in result.remade(self.kept).fields.items():
                (slot,) = alone(held.fields[key]).expr.reads
                self.builder.store(slot, alone(count).expr)
        elif isinstance(variable := scope.names.get(name), Variable):
            if isinstance(result, Compound):
                raise MisuseError(f"{name} was named outside this loop. Give the check a new name.")
            self.builder.store(variable.slot, self.stored(variable, result, scope))
        elif isinstance(result, Compound):
            scope.names[name] = result.remade(self.kept)
        else:
            scope.names[name] = kept = self.kept(name, result)
            if is_rolled(kept.expr) and kept.options and isinstance(kept.options[0], str):
                self.compiler.roller.narrate("result", scope.member, {"name": name}, value=kept)

    def _named(self, name: str, result: Term | Compound) -> Term | Compound:
        return result.remade(self.kept) if isinstance(result, Compound) else self.kept(name, result)

    def _is_table(self, name: str, script: object) -> bool:
        """Whether a script, or an activity's later ones, look something up in a name."""
        used = rf"\b{re.escape(name)} *[\[.]|(pick *\(|\bin) *{re.escape(name)}\b"
        return bool(re.search(used, "\n".join([str(script), *self._later(script)]), re.IGNORECASE))

    def kept(self, name: str, term: Term) -> Term:
        """The term as it stands now, whatever later lines change."""
        return term if term is FAILED else replace(term, expr=self.builder.let(name, term.expr))

    def _for(self, line: Node, scope: Scope, outer: Scope) -> None:
        if (members := self.compiler.symbols.members) is None:
            raise MisuseError("A world script has no members. Put this under [dawn] instead.")
        self.make_changeable(list(scope.names), line.parts[1], scope)
        if scope.member:
            self.nested_member_loops += 1
            size = self.compiler.roller.headcount()
            scope, outer = (self._in_turn(each, scope.member, size) for each in (scope, outer))

        def body(member: Expr) -> None:
            self._loop_body(line.parts[1], outer.but(member=member))

        members(line.parts[0], scope, body)

    def _loop_body(self, body: Node, outer: Scope) -> Scope:
        inner = outer.but(names=dict(outer.names))
        self._block(body, inner)
        for name, was in outer.names.items():
            if was is not None and inner.names[name] is not was:
                raise MisuseError(f"It changes {name} from inside. Give the result a new name.")
        return inner

    def _in_turn(self, scope: Scope, turn: Expr, room: int) -> Scope:
        """The scope of one of a loop's turns, each of which has dice of its own."""
        if scope.stride * room > ATTEMPTS_IN_ALL:
            raise MisuseError(
                f"With the loops around it, it may turn more than "
                f"{ATTEMPTS_IN_ALL // ATTEMPTS_APART:,} times, the limit. A `repeat` whose count "
                f"is a formula counts as {_VARYING_TURNS}."
            )
        # Elsewhere `attempt` is only a step's number, and a day meets few of those.
        counted = scope.source.section in ("activities", "events")
        if counted and scope.stride == ATTEMPTS_APART <= scope.attempt.high:
            problem = f"It loops in more than {ATTEMPTS_APART:,} attempts a day, the limit."
            self.builder.refuse(scope.attempt >= ATTEMPTS_APART, f"{scope.where} {problem}")
        steps = lookup(np.arange(room, dtype=np.intp) * scope.stride, turn)
        return scope.but(attempt=scope.attempt + steps, stride=scope.stride * room)

    def _repeat(self, line: Node, scope: Scope, outer: Scope) -> None:
        (count, test, body), builder, compiler = line.parts, self.builder, self.compiler
        times = builder.let("times", compiler.term(count, scope).number)
        # The room depends on the text alone, so that every variant meets the same luck.
        room = min(_VARYING_TURNS, max(ATTEMPTS_IN_ALL // scope.stride, 2))
        room = max(int(count.value), 1) if count.kind == "number" else room
        problem = f"It repeats more than {room} times, the limit here. Cap the count with min()."
        if count.kind != "number" and times.high >= room + 1:
            builder.refuse(compare(times, ">=", room + 1), f"{scope.where} {problem}")
        self.make_changeable(list(scope.names), body, scope)
        going = builder.variable("going", compare(times, ">=", 1), 0, 1)
        cap = int(min(max(times.high + EPS, 1), room))
        with builder.loop("turn", cap, load(going)) as turn:
            inner = self._in_turn(outer, turn, room).but(names=dict(outer.names))
            taken = not isinstance(inner.names.get("turn"), _Turn | None)
            if not (taken or ("turn" in compiler.resolver.own and not scope.built_in)):
                inner.names["turn"] = _Turn(number(turn) + 1)
            heading = {"text": scope.text, "address": scope.address}
            if line.value == "while":
                builder.store(going, compiler.term(test, inner.but(**heading)).condition)
            with builder.when(load(going)):
                inner = self._loop_body(body, inner)
                more = compare(times, ">=", number(turn) + 2)
                if line.value == "until":
                    more &= ~compiler.term(test, inner.but(**heading)).condition
                builder.store(going, more)

    def _do(self, line: Node, scope: Scope, outer: Scope) -> None:
        """A line that calls a script, or runs the row that it looks up."""
        (node,), compiler, scripts = line.parts, self.compiler, self.compiler.batch.rules.scripts
        if node.kind == "entry":
            table = compiler.term(node.parts[0], scope.but(wants_table=True))
            entries = compiler.entries(table, node.parts[1], scope)
            if node.parts[1].kind in ("dice", "digits") and node.parts[0].kind == "name":
                compiler.roller.narrate("table", scope.member, {"name": node.parts[0].value})
            self._rows(entries, range(len(compiler.present(entries))), scope)
        elif key := compiler.resolver.called("scripts", node.value, scope):
            called = scripts[key]
            parts = zip(called.takes, arguments(node, *called.takes), strict=True)
            names: dict[str, Named] = {}
            for name, part in parts:
                given = compiler.result(
                    part, scope.but(wants_table=self._is_table(name, called.script))
                )
                names[name] = self._named(name, given)
            entry = SourceValue(called.script, compiler.batch.pack.place("scripts", key))
            inner = compiler.entered(entry, scope)
            results: Results = {} if inner.built_in else dict.fromkeys(names, ())
            self.script(inner.but(names=names, results=results))
        elif procedure := compiler.symbols.procedures.get(node.value.removeprefix(QUALIFIER)):
            procedure(replace(node, value=node.value.removeprefix(QUALIFIER)), scope)
        elif node.value not in _NOTHING:
            known = [*scripts, *compiler.symbols.procedures]
            hint = f" {suggest(node.value, known)}" if known else ""
            if isinstance(compiler.batch.scenario.values.get(node.value), dict | list):
                raise MisuseError(f"Say what is rolled on that table, as in {node.value}[1d6].")
            raise MisuseError(
                f"There is no script called {node.value}.{hint} A line, or a row that a line "
                "looks up, must do something, as `rations += 1` does, or be `nothing`. Words for "
                "people go after a #."
            )

    def _rows(self, entries: Term, among: Sequence[int], scope: Scope) -> None:
        """Runs whichever of some rows each run has come to."""
        if len(among) > 1:
            halves = among[: len(among) // 2], among[len(among) // 2 :]
            early = lookup(np.arange(len(entries.options or ())) < halves[1][0], entries.expr)
            sides = [partial(self._rows, entries, half) for half in halves]
            self._branch(early, sides, scope)
        elif among and isinstance(row := (entries.options or ())[among[0]], SourceValue):
            self._row(row, scope)

    def _row(self, row: SourceValue, scope: Scope) -> None:
        compiler, text = self.compiler, row.value
        if by := compiler.goes_by(row):
            today = compiler.today(constant(row), by, scope)
            self._rows(today, range(len(compiler.present(today))), scope)
            return
        if text == 0 or (isinstance(text, str) and bare_word(text.rstrip(".")) in _NOTHING):
            return
        is_only_words = bare_word(str(text)) not in (None, *compiler.batch.rules.scripts)
        if is_only_words and (remedy := rolling_again(row, "; ")):
            raise row.place.wrong(text, remedy)
        if not isinstance(text, str) or _is_remark(text):
            raise row.place.wrong(
                text,
                f"{scope.place.key} runs this row, so it must be a script such as "
                '"rations += 1", a look-up such as "other[1d6]", or "nothing". '
                "Words for people go after a #.",
            )
        if remark := re.fullmatch(r"[^#\n]*#\s*(\S.*?)[ .]*", text):
            compiler.roller.narrate("remark", scope.member, {"text": remark[1]})
        self.script(compiler.entered(row, scope), scope.names)

    def _if(self, line: Node, scope: Scope, outer: Scope) -> None:
        test = self.compiler.term(line.parts[0], scope).condition
        self._branch(test, [partial(self._block, block) for block in line.parts[1:]], outer)

    def _branch(self, test: Expr, builds: Sequence[Callable[[Scope], None]], outer: Scope) -> None:
        sides, bodies = [outer.but(names=dict(outer.names)) for _ in builds], []
        for side, build, untaken in zip(sides, builds, (False, True), strict=True):
            with self.builder.capture(fixed(test) is not untaken) as body:
                build(side)
            bodies.append(body)
        for name in {**sides[0].names, **sides[1].names}:
            versions = [side.names.get(name) for side in sides]
            outer.names[name] = self._merged(name, test, versions, bodies)
        self.builder.branch(test, *bodies)

    def _merged(
        self, name: str, test: Expr, versions: list[Named], bodies: list[list[Statement]]
    ) -> Named:
        """A name's value after an `if`, put together from both branches."""
        one, other = versions
        if one is None or other is None:
            return None
        if (taken := fixed(test)) is not None or one is other:
            return one if taken else other
        if isinstance(one, Compound) or isinstance(other, Compound):
            if not (isinstance(one, Compound) and isinstance(other, Compound)) or (
                one.fields.keys() != other.fields.keys()
            ):
                raise MisuseError(f"{name} is another kind of roll in each branch. Use two names.")
            merged = Pool({}) if isinstance(one, Pool) else Compound({})
            for key, part in one.fields.items():
                both = self._merged(key, test, [part, other.fields[key]], bodies)
                assert isinstance(both, Term | Compound)
                merged.fields[key] = both
                merged.parameter_reads[key] = [
                    *one.parameter_reads.get(key, ()),
                    *other.parameter_reads.get(key, ()),
                ]
            return merged
        exprs, options = alike([v.term if isinstance(v, Variable) else v for v in (one, other)])
        if not any(bodies):
            return self.kept(name, Term(select(test, *exprs), options))
        slot, declaration = named_slot(name, exprs)
        self.builder.add([declaration])
        for body, expr in zip(bodies, exprs, strict=True):
            body.append(Store((expr,), slot=slot))
        return Term(load(slot), options)


class _HeldPool(Pool):
    """A pool that a loop changes, and so keeps in slots."""


def _is_remark(text: str) -> bool:
    """Whether a row is only words, such as "No encounter"."""
    try:
        parse_script(text)
    except ValueError:
        return is_phrase(text)
    return False


class _Turn(Term):
    """The count that a `repeat` gives as `turn`, which a `repeat` inside it may hide."""
