"""What a user's Python sees of a party: in functions for its orders, and in processes."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike

from hardtack.compiler.terms import Scope, Source, SourceValue, Term
from hardtack.day.context import as_term
from hardtack.day.harm import Harm
from hardtack.day.markers import SPARE_WORDS, Markers
from hardtack.errors import Place, ScenarioError, suggest
from hardtack.files.scenario_schema import Party
from hardtack.ir.statements import Block, CallPython, Runs
from hardtack.ir.values import RUN, Expr, Slot, load
from hardtack.language.syntax import parse_script
from hardtack.language.words import word


class Policies:
    """Builds a party's own formulas, and what its user's Python asks for as the runs go by."""

    def __init__(self, harm: Harm, markers: Markers) -> None:
        self.harm, self.markers, self.context = harm, markers, harm.context
        self._formulas: dict[tuple[str, str], tuple[Block, Term]] = {}
        self._scripts: dict[str, Block] = {}

    def build(
        self,
        given: Callable[[Party], tuple[object, str]],
        scope: Scope,
        need: Callable[[Term], Expr],
    ) -> Expr:
        """A formula or function. `given` picks it out of a party, with its dice's own address."""
        context = self.context
        written = [given(context.party_in(cell)) for cell in context.batch.cells]
        if not callable(function := written[0][0]):
            if written.count(written[0]) == len(written):
                written = written[:1]
            entries = [SourceValue(text, scope.place, address) for text, address in written]
            return context.formula(entries, scope, need)
        scope = scope.but(address=scope.address + written[0][1])

        def ask(runs: Runs) -> ndarray:
            with np.errstate(all="warn"):
                answer = function(PartyView(self, lambda: runs, scope))
                return _for_each_run(answer, runs, scope.place)

        answer = Slot("answer", local=True, steady=True)
        context.builder.add([CallPython((scope.attempt,), slot=answer, function=ask)])
        return need(Term(load(answer)))

    def formula(self, text: str, scope: Scope) -> tuple[Block, Term]:
        if (key := (text, f"{scope.address}{id(scope.attempt)}")) not in self._formulas:
            with self.context.builder.capture() as block:
                term = self.context.formula([SourceValue(text, scope.place)], scope, as_term)
            self._formulas[key] = tuple(block), term
        return self._formulas[key]

    def script(self, scope: Scope) -> Block:
        """A script for the runs that Python chooses, in which someone is alive."""
        if (key := f"{scope.address}{id(scope.attempt)}") not in self._scripts:
            with self.context.compiler.explaining(scope):
                self._learn(parse_script(str(scope.text)).mentions("word"))
            builder = self.context.builder
            with builder.capture() as block, builder.when(self.harm.roster.anyone_alive()):
                self.harm.script(scope)
            self._scripts[key] = tuple(block)
        return self._scripts[key]

    def _learn(self, words: set[str]) -> None:
        """Gives each word that no rule has heard of one of the spare places in every marker."""
        for known in filter(None, (variable.words for variable in self.markers.on.values())):
            spare = [position for position, each in enumerate(known) if each in SPARE_WORDS]
            for new, position in zip(sorted(words - set(known)), spare, strict=False):
                known[position] = new
                self._formulas.clear()


class WordArray(ndarray):
    """An array of words, which compares as formulas do: "Autumn" is "fall", and typos fail."""

    known: Sequence[str] = ()

    def __eq__(self, other: object) -> ndarray:  # type: ignore[override]
        if isinstance(other, str):
            other = word(other)
            if self.known and other not in self.known:
                hint = suggest(other, self.known)
                raise ScenarioError(f'Python compares with "{other}", which is unknown. {hint}')
        return np.asarray(self) == other

    def __ne__(self, other: object) -> ndarray:  # type: ignore[override]
        return ~(self == other)


class PartyView:
    """A party in many runs at once. Every answer is a NumPy array with one element a run.

    Any name that a formula can use is an attribute: `party.food_days`, `party.terrain`.
    """

    def __init__(self, policies: Policies, runs: Callable[[], Runs], scope: Scope) -> None:
        self._policies, self._runs, self._scope = policies, runs, scope

    def __len__(self) -> int:
        return self._runs().size

    @property
    def name(self) -> str:
        return self._policies.context.party.name

    @property
    def run(self) -> ndarray:
        """Each run's number."""
        return self._runs().value((), load(RUN))

    def __getattr__(self, name: str) -> ndarray:
        if name.startswith("_"):
            raise AttributeError(name)
        return self.formula(name)

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise ScenarioError(f'party.{name} is a copy. Change it with party.do("{name} -= 1").')
        super().__setattr__(name, value)

    def formula(self, text: str, name: str | None = None) -> ndarray:
        """A formula's value. Its dice are fixed by the seed, run, day, party and `name`.

        The name is the text unless you give one, so give names to roll the same dice twice a day.
        """
        scope = self._scope.but(address=f"{self._scope.address}/{name or text}")
        block, term = self._policies.formula(text, scope)
        values = self._runs().value(block, term.expr)
        if term.options is None:
            return values
        words = np.array(term.options, object)[values].view(WordArray)
        context = self._policies.context
        words.known = (
            () if text in context.rules.markers else context.compiler.speller.vocabulary(text)
        )
        return words

    roll = formula

    def do(self, script: str, where: ArrayLike = True, name: str = "python") -> None:
        """Runs a script, such as "rations -= 1d4", in the runs where `where` is true.

        Any food that it gives is logged as `food_NAME`, and any death as `deaths_by_NAME`.
        """
        address = f"{self._scope.address}/{name}/{script}"
        source = Source(word(name), word(name), "python")
        scope = self._scope.but(text=script, address=address, source=source, names={})
        block = self._policies.script(scope)
        runs = self._runs()
        runs.play(block, _for_each_run(where, runs, self._scope.place) != 0)


def _for_each_run(answer: object, runs: Runs, place: Place) -> ndarray:
    try:
        values = np.full(runs.size, np.asarray(answer, float))
    except (TypeError, ValueError):
        values = None
    if values is None or not np.isfinite(values).all():
        raise place.error(
            "needs a finite number or truth from Python, or an array of one for each run."
        )
    return values
