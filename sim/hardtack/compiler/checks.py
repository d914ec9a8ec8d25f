"""The checks that packs define: dice that are rolled once, and the named parts of the result."""

from collections.abc import Iterator
from functools import partial

from hardtack.compiler.formulas import Compiler
from hardtack.compiler.pools import Pools
from hardtack.compiler.symbols import arguments
from hardtack.compiler.terms import Compound, Named, Scope, SourceValue, Term, alone, constant
from hardtack.ir.builder import is_rolled
from hardtack.ir.statements import is_parameter_read, unguarded
from hardtack.language.mentions import mentions
from hardtack.language.syntax import Node, parse_formula


def check(pools: Pools, compiler: Compiler, call: Node, scope: Scope) -> Compound:
    """Works out each part of a check in turn. Later parts see the earlier ones by name."""
    rule = compiler.batch.rules.checks[call.value]
    place = partial(compiler.batch.pack.place, "checks", call.value)
    parts = zip(rule.takes, arguments(call, *rule.takes), strict=True)
    texts = " ".join(map(str, rule.parts.values()))
    given = {
        name: compiler.term(p, scope.but(wants_table=f"{name}[" in texts)) for name, p in parts
    }
    names: dict[str, Named] = dict(given)
    outcome, builder = Compound({}), compiler.builder
    inside = scope.but(names=names, reports_tests=False)
    for key, formula in rule.parts.items():
        name = "roll" if key == "dice" else key.removeprefix("dice.")
        entry = SourceValue(formula, place(key))
        built_in = compiler.batch.pack.is_built_in(entry.place, formula)
        inside = inside.but(built_in=built_in, results={} if built_in else dict.fromkeys(names, ()))
        inner = inside.but(address=f"{scope.at(call)}/{name}")
        if name == "success":
            telling = inner.but(narrated=False)
        with builder.capture() as block:
            part: Term | Compound
            if isinstance(formula, str) and pools.is_pool(parse_formula(formula), inner):
                with compiler.explaining(inner := compiler.entered(entry, inner)):
                    part = compiler.result(parse_formula(formula), inner)
            else:
                part = compiler.written(constant(entry), inner)
        if "success" in outcome.fields:
            earlier = [s for n in mentions(formula) for s in outcome.parameter_reads.get(n, ())]
            outcome.parameter_reads[name] = [
                *earlier,
                *(unguarded(s) for s in block if is_parameter_read(s)),
            ]
            block = [statement for statement in block if not is_parameter_read(statement)]
        builder.add(block)
        names[name] = part
        outcome.fields[name] = Term(alone(part).truth) if name == "success" else part
    rolled = outcome.fields.get("roll")
    total = {"total": rolled} if isinstance(rolled, Term) else {}
    compiler.roller.test(outcome.term.truth, scope, **(total | given))
    if compiler.roller.has_diary and scope.narrated and scope.reports_tests:
        _narrate(compiler, rule.success, outcome, given, telling, scope)
    return outcome


def _narrate(
    compiler: Compiler,
    success: object,
    outcome: Compound,
    given: dict[str, Term],
    inner: Scope,
    scope: Scope,
) -> None:
    """Tells a diary of the comparison that sets the dice against what the check was given."""
    margin = outcome.fields.get("margin")
    more = {"margin": margin} if isinstance(margin, Term) and not margin.options else {}
    tree = parse_formula(success) if isinstance(success, str) else Node("number")
    for test in _comparisons_in(tree):
        if not (test is tree or test.mentions("name") & given.keys()):
            continue
        with compiler.builder.capture() as block:
            left, right = (compiler.term(side, inner) for side in test.parts)
        needed = [statement for statement in block if not is_parameter_read(statement)]
        # A later part of `and` or `or` may be one that could fail in this run.
        if (test is tree or not needed) and (is_rolled(left.expr) or is_rolled(right.expr)):
            compiler.builder.add(needed)
            sign, passed = test.value[0] if test is tree else "against", outcome.term.truth
            compiler.narrate_test(passed, left, sign, right, scope, of_check=True, **more)
            return
    compiler.roller.narrate("test", scope.member, {"of_check": True}, success=outcome.term, **more)


def _comparisons_in(tree: Node, depth: int = 0) -> Iterator[Node]:
    """The comparisons of two numbers that a condition is, or joins with `and` and `or`."""
    if (depth, tree.kind) in ((0, "or"), (0, "and"), (1, "and")):
        for part in tree.parts:
            yield from _comparisons_in(part, depth + 1)
    elif tree.kind == "compare" and len(tree.parts) == 2:
        is_membership = "in" in tree.value[0] or tree.parts[1].kind == "range"
        if not is_membership:
            yield tree
