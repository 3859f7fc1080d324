"""Quality against decoding time and size."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from stillhouse.report.html.charts import COLOURS, MARKERS, PAPER, RULE, Chart, Key, chart
from stillhouse.report.summaries import Summary, best, grouped

MOST_CHARTS, MOST_LABELS = 8, 30


def tradeoffs(summaries: Sequence[Summary]) -> list[Chart]:
    timed = (summary for summary in summaries if summary.machines)
    by_test_set = list(grouped(timed, lambda s: s.first.test_set).items())
    return [_chart(name, points) for name, points in by_test_set[:MOST_CHARTS]]


def frontier(points: Sequence[Summary], cost: str) -> list[Summary]:
    """The results that no other beats in both score and cost, cheapest first."""
    kept: list[Summary] = []
    for point in sorted(points, key=lambda point: (point.values[cost], -point.merit)):
        if not kept or point.merit > kept[-1].merit:
            kept.append(point)
    return kept


def _chart(test_set: str, points: Sequence[Summary]) -> Chart:
    few = len({point.first.system.name for point in points}) <= len(COLOURS)
    series = grouped(points, lambda p: p.first.system.name if few else p.first.system.family)
    colours = dict(zip(series, cycle(COLOURS)))
    markers = dict(zip(grouped(points, lambda point: point.first.decoding), cycle(MARKERS)))

    def panel(cost: str, label: str, axes: Axes) -> None:
        def place(members: Sequence[Summary]) -> tuple[list[float], list[float]]:
            return [point.values[cost] for point in members], [point.score for point in members]

        axes.step(*place(frontier(points, cost)), where="post", color=RULE, linewidth=1)
        for number, (name, members) in enumerate(series.items(), 1):
            # A number beside a point says what its colour does.
            labelled = members if len(points) <= MOST_LABELS else [best(members)]
            for spot in zip(*place(labelled), strict=True):
                axes.annotate(str(number), spot, xytext=(5, 2), textcoords="offset points")
            for decoding, alike in grouped(members, lambda point: point.first.decoding).items():
                axes.plot(
                    *place(alike),
                    markers[decoding],
                    color=colours[name],
                    markersize=7 if len(points) < 60 else 4,
                    markeredgecolor=PAPER,
                    markeredgewidth=0.5,
                )
        axes.margins(y=0.1)
        axes.set(xlabel=label, ylabel=points[0].metric.label)
        _scale(axes, place(points)[0])

    panels = [
        partial(panel, "decode_seconds", "Seconds to translate the test set"),
        partial(panel, "size", "Weights on disk (MB)"),
    ]
    legend = [Key(name, colours[name], str(number)) for number, name in enumerate(series, 1)]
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
