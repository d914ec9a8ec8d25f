"""What users do with any result: save it, plot it, and see it in Jupyter.

Matplotlib is slow to import, so whatever draws is imported only when it is needed.
"""

from collections.abc import Sequence
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hardtack.display.page import Presented, charts_of
from hardtack.errors import Place, brief, suggest
from hardtack.results.disk import Files
from hardtack.results.folder import save

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Shown(Presented):
    """The base of every result that a question returns."""

    def save(self, folder: str | Path, overwrite: bool = False) -> Path:
        """Writes the tables, charts, report and scenario to a folder that `hardtack.read` opens."""
        self.folder = save(self, Path(folder), overwrite, self._report())
        return self.folder

    def _report(self) -> Files:
        from hardtack.display.report import report_files

        yield from report_files(self)

    def plot(
        self,
        name: str | None = None,
        ax: "Axes | Sequence[Axes] | np.ndarray | None" = None,
        **options: object,
    ) -> "Figure":
        """The main chart, or the one named.

        `ax` is an Axes of your own for the chart's first panel, or several for as many panels.
        `options` narrow a chart down, such as `party=`, `metric=` or `run=`.
        """
        from hardtack.display import canvas

        known = list(signature(self.view_charts).parameters)
        for option in options:
            if option not in known:
                raise brief(
                    TypeError(f"plot has no option {option!r} here. {suggest(option, known)}")
                )
        charts = {c.name: c for c in charts_of(self, **options)}
        if not charts:
            raise Place("plot").error("this result has nothing to chart.")
        if name is not None and name not in charts:
            raise Place("plot", "name").wrong(
                name, f"There is no such chart. {suggest(name, charts)}"
            )
        chart = charts[name or next(iter(charts))]
        if ax is None:
            return canvas.figure(chart)
        axes = np.array(ax, object).ravel()
        for panel, own in zip(chart.panels, axes, strict=False):
            canvas.draw(panel, own)
        return axes[0].figure.figure  # the whole figure, if the axes are on a subfigure

    def _repr_html_(self) -> str:
        from hardtack.display.notebook import result_html

        return result_html(self)
