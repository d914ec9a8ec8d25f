"""What can go in an entry: a value from each of the tables that are varied."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import inf, prod

import numpy as np

from hardtack import limits
from hardtack.files.scenario import Scenario
from hardtack.files.toml import TomlTable, TomlValue
from hardtack.questions.calibrate.table import TableKey, TableLayout
from hardtack.questions.shared.span import spans_of


class Options:
    """Every combination of the values, known by its position. The last table's change fastest."""

    def __init__(self, scenario: Scenario, vary: Mapping[str, object], by: Sequence[str]) -> None:
        self.spans = spans_of(scenario, vary)
        self.layouts = [TableLayout(scenario, span.key, by) for span in self.spans]
        keys = [layout.key for layout in self.layouts]
        if twice := next((key for key in keys if keys.count(key) > 1), None):
            raise scenario.place_of(twice).error("is varied twice. Keep one.")
        self._shape = [len(span.values) for span in self.spans]
        if len(keys) > 1 and (count := prod(self._shape)) > limits.COMBINATIONS:
            raise scenario.place_of("vary").error(
                f"gives {count:,} combinations, and the limit is {limits.COMBINATIONS:,}. "
                "Use narrower spans or larger steps."
            )
        self.values = list(product(*(span.values for span in self.spans)))
        self.entries = self.layouts[0].entries
        self._widths = [
            span.numbers[-1] - span.numbers[0] if span.numeric else 0 for span in self.spans
        ]

    @property
    def ends(self) -> list[int]:
        """The first option, and then that with each table in turn at its last value."""
        sizes = enumerate(self._shape)
        return [0, *((size - 1) * prod(self._shape[n + 1 :]) for n, size in sizes)]

    def around(self, option: int, width: int) -> list[int]:
        """Those within some steps of one in every table."""
        at = zip(map(int, np.unravel_index(option, self._shape)), self._shape, strict=True)
        near = (range(size)[max(n - width, 0) : n + width + 1] for n, size in at)
        return np.ravel_multi_index(np.ix_(*near), self._shape).ravel().tolist()

    def change(self, entry: TableKey, option: int) -> tuple[int, float]:
        """How many tables an option would change in an entry, and how far, as shares of spans."""
        count, far = 0, 0.0
        tables = zip(self.layouts, self._widths, self.values[option], strict=True)
        for layout, width, value in tables:
            moved = layout.change(entry, value)
            count += moved > 0
            far += 1 if moved == inf else moved / (width or 1)
        return count, far

    def chosen_in(self, table: int, chosen: Mapping[TableKey, int]) -> dict[TableKey, TomlValue]:
        """One table's value for each entry."""
        return {entry: self.values[option][table] for entry, option in chosen.items()}

    def replacing(self, chosen: Mapping[TableKey, int]) -> TomlTable:
        """The key paths that fill in every table. The entry `()` stands for all entries."""
        overrides: TomlTable = {}
        for table, layout in enumerate(self.layouts):
            overrides |= layout.replacing(self.chosen_in(table, chosen))
        return overrides
