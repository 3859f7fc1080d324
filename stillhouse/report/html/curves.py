"""How each stage of training went."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from stillhouse.evaluation.metrics import METRICS
from stillhouse.model.training.history import History
from stillhouse.plan.plan import Trained
from stillhouse.plan.steps import Train
from stillhouse.report.html.charts import COLOURS, MARKERS, Chart, Key, chart, sparkline
from stillhouse.report.measurements import Machine, Measurements
from stillhouse.report.summaries import grouped

MOST_CHARTS, MOST_POINTS = 6, 200
OVERFITTED_RISE = 0.05  # of the dev loss, from its lowest to the end
IMPROVING_FALL = 0.01  # of the dev loss, in the last fifth of the updates

Curve = dict[int, float]  # by update


@dataclass(frozen=True)
class Stage:
    step: Train
    machine: Machine
    history: History

    @property
    def metric(self) -> str:
        """The dev score that is shown: the one that picked the checkpoint, unless loss did."""
        return "bleu" if self.history.selected_by == "loss" else self.history.selected_by

    @property
    def label(self) -> str:
        return METRICS[self.metric].label

    def scores(self, metric: str) -> Curve:
        return {each.update: each.score(metric) for each in self.history.validations}

    @property
    def best(self) -> float:
        return max(self.scores(self.metric).values(), key=METRICS[self.metric].merit)

    @property
    def parent_score(self) -> float | None:
        return self.scores(self.metric).get(0)

    @property
    def train_loss(self) -> Curve:
        curve = {each.update: each.train for each in self.history.losses}
        coarse = {v.update: v.train_loss for v in self.history.validations if v.train_loss}
        return curve or coarse

    @property
    def dev_loss(self) -> Curve:
        between = {each.update: each.dev for each in self.history.losses if each.dev}
        return dict(sorted((between | self.scores("loss")).items()))

    @property
    def only_got_worse(self) -> bool:
        """No dev score beat the parent's, so its weights were kept."""
        return self.history.chosen_updates == [0]

    @property
    def flag(self) -> str | None:
        losses, updates = self.dev_loss, self.history.updates
        last, lowest = losses[max(losses)], min(losses.values())
        if self.only_got_worse:
            return "only got worse"
        if last > (1 + OVERFITTED_RISE) * lowest:
            return "overfitted"
        earlier = [loss for update, loss in losses.items() if update <= 0.8 * updates]
        improving = earlier and last < (1 - IMPROVING_FALL) * min(earlier)
        return "still improving" if improving and updates in self.history.chosen_updates else None

    @property
    def sparkline(self) -> str:
        return sparkline(list(self.dev_loss), list(self.dev_loss.values()))


@dataclass(frozen=True)
class Run:
    trained: Trained
    stages: list[Stage]

    @property
    def name(self) -> str:
        return self.trained.system.name


def read_runs(measurements: Measurements) -> list[Run]:
    def read(step: Train) -> Stage:
        record = measurements.record(step, "history.json")
        machine = Machine(record["hardware"], record["threads"])
        return Stage(step, machine, measurements.history(step))

    return [Run(trained, list(map(read, trained.stages))) for trained in measurements.plan.trained]


def learning_curves(runs: Sequence[Run]) -> list[Chart]:
    """One chart for a small experiment, else one for the first systems of each family."""
    firsts = [seeds[0] for seeds in grouped(runs, lambda run: run.name).values()]
    if len(firsts) <= len(COLOURS):
        return [_chart("Each system, first seed", firsts)] if firsts else []
    families = grouped(firsts, lambda run: run.trained.system.family)
    alone = [members[0] for members in families.values() if len(members) == 1]
    groups = {"Systems without a grid": alone} if alone else {}
    groups |= {name: members for name, members in families.items() if len(members) > 1}
    charts = []
    for name, members in list(groups.items())[:MOST_CHARTS]:
        shown = members[: len(COLOURS)]
        part = f", {len(shown)} of {len(members)} systems" if len(shown) < len(members) else ""
        charts.append(_chart(f"{name}{part}, first seed", shown))
    return charts


def _chart(title: str, runs: Sequence[Run]) -> Chart:
    stages = [stage for run in runs for stage in run.stages]
    metric = stages[0].metric if len({stage.metric for stage in stages}) == 1 else "bleu"
    looks = list(zip(runs, COLOURS, MARKERS, strict=False))

    def panel(curve_of: Callable[[Stage], Curve], label: str, axes: Axes) -> None:
        for run, colour, marker in looks:
            start = 0
            for stage in run.stages:
                curve = curve_of(stage)
                shown = list(curve)[::-1][:: len(curve) // MOST_POINTS + 1]
                shown = sorted({*shown, *(set(stage.history.chosen_updates) & curve.keys())})
                xs, ys = [start + update for update in shown], [curve[update] for update in shown]
                line, every = "-" if stage is run.stages[-1] else "--", len(xs) // 6 + 1
                marked = list(range(len(xs) - 1, -1, -every))
                axes.plot(xs, ys, marker + line, color=colour, markersize=4, markevery=marked)
                kept = [n for n, at in enumerate(shown) if at in stage.history.chosen_updates]
                axes.plot(xs, ys, "o", color=colour, ms=10, fillstyle="none", markevery=kept)
                start += stage.history.updates
        axes.set(xlabel="Updates", ylabel=label)
        axes.set_xlim(left=0)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))

    legend = [Key(run.name, colour, MARKERS[marker]) for run, colour, marker in looks]
    legend += [Key("checkpoint kept", symbol="◯")]
    legend += [Key("earlier stage", symbol="╍")] if any(run.stages[1:] for run in runs) else []
    panels = [
        partial(panel, lambda stage: stage.train_loss, "Training loss"),
        partial(panel, lambda stage: stage.dev_loss, "Dev loss"),
        partial(panel, lambda stage: stage.scores(metric), f"Dev {METRICS[metric].label} (greedy)"),
    ]
    return chart(title, panels, legend)
