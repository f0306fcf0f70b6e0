"""Collects tables and plots into one Markdown page, and the outcome of each check."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from trials import Array


def spread(samples: Array, digits: int = 3) -> str:
    """The mean over seeds, with the standard deviation if there are several."""
    mean = f"{samples.mean():.{digits}f}"
    return f"{mean} ± {samples.std(ddof=1):.{digits}f}" if len(samples) > 1 else mean


class Report:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.page = folder / "results.md"
        self.failures: list[str] = []
        folder.mkdir(parents=True, exist_ok=True)
        self.page.write_text("")

    def write(self, text: str) -> None:
        print(text, end="\n\n", flush=True)
        with self.page.open("a") as page:
            page.write(text + "\n\n")

    def table(self, title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        lines = ["| " + " | ".join(row) + " |" for row in [header, ["---"] * len(header), *rows]]
        self.write("\n".join([f"## {title}", "", *lines]))

    def check(self, holds: bool, claim: str) -> None:
        if not holds:
            self.failures.append(claim)

    @contextmanager
    def plot(self, name: str, rows: int, columns: int) -> Iterator[Any]:
        """Gives a grid of axes to draw on, and saves it with the first one's legend."""
        figure = Figure(figsize=(11, 2.2 * rows + 0.6), layout="constrained")
        grid = figure.subplots(rows, columns, squeeze=False)
        yield grid
        for axes in figure.axes:
            axes.grid(alpha=0.3)
            axes.spines[["top", "right"]].set_visible(False)
        figure.axes[0].legend(fontsize="small")
        figure.savefig(self.folder / f"{name}.png", dpi=80)
        self.write(f"![{name}]({name}.png)")
