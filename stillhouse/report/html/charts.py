"""Charts as inline SVG. Their legends are left to HTML, which can wrap long names."""

import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import matplotlib
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#999933")
MUTED = "#66707a"
_STYLE = {
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#b9c0c7",
    "axes.labelcolor": MUTED,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#edf0f2",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "lines.linewidth": 1.6,
}


@dataclass(frozen=True)
class Key:
    """An entry of a legend."""

    label: str
    colour: str = MUTED
    symbol: str = "●"


@dataclass(frozen=True)
class Chart:
    title: str
    svg: Markup
    legend: Sequence[Key]


def chart(title: str, panels: Sequence[Callable[[Axes], None]], legend: Sequence[Key]) -> Chart:
    """Draws the panels side by side."""
    # The salt keeps ids apart within the page, and the same from run to run.
    style = {**_STYLE, "svg.hashsalt": title}
    with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(5.2 * len(panels), 3.3), layout="constrained")
        for draw, axes in zip(
            panels, figure.subplots(1, len(panels), squeeze=False)[0], strict=True
        ):
            draw(axes)
        text = io.StringIO()
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Type", "Format"))
        )
    svg = text.getvalue()
    return Chart(title, Markup(svg[svg.index("<svg") :]), legend)


def sparkline(xs: Sequence[float], ys: Sequence[float]) -> str:
    """The points of a 100 x 20 polyline. Unlike a chart, it is cheap enough for every row."""
    kept = sorted({*range(0, len(xs), len(xs) // 30 + 1), len(xs) - 1}) if xs else []

    def scaled(values: Sequence[float]) -> list[float]:
        low, high = min(values, default=0), max(values, default=0)
        return [(values[i] - low) / (high - low) if high > low else 0.5 for i in kept]

    points = zip(scaled(xs), scaled(ys), strict=True)
    return " ".join(f"{100 * x:.0f},{19 - 18 * y:.1f}" for x, y in points)
