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
MUTED, RULE, GRID, PAPER = "#5b6570", "#b9c0c7", "#edf0f2", "#ffffff"
# Matplotlib's markers, and the characters that look like them.
MARKERS = {"o": "●", "s": "■", "^": "▲", "D": "◆", "v": "▼", "P": "✚", "X": "✖", "*": "★"}
# The page's style sheet gives these other values in dark mode.
_VARIABLES = {MUTED: "muted", RULE: "line", GRID: "grid", PAPER: "paper"}
_VARIABLES |= {colour: f"series{number}" for number, colour in enumerate(COLOURS, 1)}
_PANEL_INCHES = (3.5, 2.7)  # about a phone's width, so that its text keeps its size there
_STYLE = {
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "text.parse_math": False,
    "font.size": 9,
    "figure.facecolor": "none",
    "axes.facecolor": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": GRID,
    "text.color": MUTED,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "lines.linewidth": 1.5,
}


@dataclass(frozen=True)
class Key:
    """An entry of a legend."""

    label: str
    colour: str = MUTED
    symbol: str = "●"

    @property
    def css(self) -> str:
        return _themed(self.colour)


@dataclass(frozen=True)
class Panel:
    description: str
    svg: Markup


@dataclass(frozen=True)
class Chart:
    title: str
    panels: Sequence[Panel]
    legend: Sequence[Key]


def chart(title: str, panels: Sequence[Callable[[Axes], None]], legend: Sequence[Key]) -> Chart:
    """Each panel is a picture of its own, so that a narrow page can stack them."""
    return Chart(title, [_panel(f"{title} {n}", draw) for n, draw in enumerate(panels)], legend)


def _panel(name: str, draw: Callable[[Axes], None]) -> Panel:
    # The salt keeps ids apart within the page, and the same from run to run.
    style = {**_STYLE, "svg.hashsalt": name}
    with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=_PANEL_INCHES, layout="constrained")
        draw(axes := figure.subplots())
        text = io.StringIO()
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Type", "Format"))
        )
    svg = text.getvalue()
    description = f"{axes.get_ylabel()} against {axes.get_xlabel().lower()}"
    return Panel(description, Markup(_themed(svg[svg.index("<svg") :])))


def _themed(text: str) -> str:
    for colour, variable in _VARIABLES.items():
        text = text.replace(colour, f"var(--{variable})")
    return text


def sparkline(xs: Sequence[float], ys: Sequence[float]) -> str:
    """The points of a 100 x 20 polyline. Unlike a chart, it is cheap enough for every row."""
    kept = sorted({*range(0, len(xs), len(xs) // 30 + 1), len(xs) - 1}) if xs else []

    def scaled(values: Sequence[float]) -> list[float]:
        low, high = min(values, default=0), max(values, default=0)
        return [(values[i] - low) / (high - low) if high > low else 0.5 for i in kept]

    points = zip(scaled(xs), scaled(ys), strict=True)
    return " ".join(f"{100 * x:.0f},{19 - 18 * y:.1f}" for x, y in points)
