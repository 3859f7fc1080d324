"""Quality against decoding time and size."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from stillhouse.report.html.charts import COLOURS, Chart, Key, chart
from stillhouse.report.summaries import Summary, grouped

MOST_CHARTS = 8
# Matplotlib's markers, and the characters that look like them.
MARKERS = {"o": "●", "s": "■", "^": "▲", "D": "◆", "v": "▼", "P": "✚", "X": "✖", "*": "★"}


def tradeoffs(summaries: Sequence[Summary]) -> list[Chart]:
    by_test_set = list(grouped(summaries, lambda s: s.first.test_set).items())
    return [_chart(name, points) for name, points in by_test_set[:MOST_CHARTS]]


def frontier(points: Sequence[Summary], cost: str) -> list[Summary]:
    """The results that no other beats in both BLEU and cost, cheapest first."""
    kept: list[Summary] = []
    for point in sorted(points, key=lambda point: (point.values[cost], -point.bleu)):
        if not kept or point.bleu > kept[-1].bleu:
            kept.append(point)
    return kept


def _chart(test_set: str, points: Sequence[Summary]) -> Chart:
    few = len({point.first.system.name for point in points}) <= len(COLOURS)
    series = grouped(points, lambda p: p.first.system.name if few else p.first.system.family)
    colours = dict(zip(series, cycle(COLOURS)))
    markers = dict(zip(grouped(points, lambda point: point.first.decoding), cycle(MARKERS)))

    def panel(cost: str, label: str, axes: Axes) -> None:
        def place(members: Sequence[Summary]) -> tuple[list[float], list[float]]:
            return [point.values[cost] for point in members], [point.bleu for point in members]

        axes.step(*place(frontier(points, cost)), where="post", color="#c5ccd3", linewidth=1)
        for name, members in series.items():
            for decoding, alike in grouped(members, lambda point: point.first.decoding).items():
                axes.plot(
                    *place(alike),
                    markers[decoding],
                    color=colours[name],
                    markersize=7 if len(points) < 60 else 4,
                    markeredgecolor="white",
                    markeredgewidth=0.5,
                )
        axes.set(xlabel=label, ylabel="BLEU")
        _scale(axes, place(points)[0])

    panels = [
        partial(panel, "decode_seconds", "Seconds to translate the test set"),
        partial(panel, "size", "Weights on disk (MB)"),
    ]
    legend = [Key(name, colour, "▬") for name, colour in colours.items()]
    legend += [Key(name, symbol=MARKERS[marker]) for name, marker in markers.items()]
    return chart(f"Test set {test_set}", panels, legend)


def _scale(axes: Axes, costs: Sequence[float]) -> None:
    if max(costs) > 10 * min(costs) > 0:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_xlim(0, 1.08 * max(costs) or 1)
