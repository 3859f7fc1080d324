"""How each stage of training went."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

from matplotlib.axes import Axes

from stillhouse.files import read_json
from stillhouse.plan.plan import Plan, Trained
from stillhouse.plan.steps import Train
from stillhouse.report.html.charts import COLOURS, Chart, Key, chart, sparkline
from stillhouse.report.measurements import Machine
from stillhouse.report.summaries import grouped

MOST_CHARTS = 6


@dataclass(frozen=True)
class Stage:
    step: Train
    machine: Machine
    seconds: float
    updates: int
    chosen_updates: list[int]
    validated_at: list[int]
    dev_bleu: list[float]
    dev_loss: list[float]

    @property
    def parent_bleu(self) -> float | None:
        return self.dev_bleu[0] if self.step.parent and self.validated_at[:1] == [0] else None

    @property
    def only_got_worse(self) -> bool:
        """No dev score beat the parent's, so its weights were kept."""
        return self.chosen_updates == [0]

    @property
    def sparkline(self) -> str:
        return sparkline(self.validated_at, self.dev_bleu)


@dataclass(frozen=True)
class Run:
    trained: Trained
    stages: list[Stage]

    @property
    def name(self) -> str:
        return self.trained.system.name


def read_runs(plan: Plan) -> list[Run]:
    read = cache(partial(_read_stage, plan))
    return [Run(trained, [read(step) for step in trained.stages]) for trained in plan.trained]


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


def _read_stage(plan: Plan, step: Train) -> Stage:
    history = read_json(plan.folder(step) / "history.json")
    validations = history["validations"]
    return Stage(
        step=step,
        machine=Machine(history["hardware"], history["threads"]),
        seconds=history["seconds"],
        updates=history["updates"],
        chosen_updates=history["chosen_updates"],
        validated_at=[validation["update"] for validation in validations],
        dev_bleu=[validation["dev_bleu"] for validation in validations],
        dev_loss=[validation["dev_loss"] for validation in validations],
    )


def _chart(title: str, runs: Sequence[Run]) -> Chart:
    def panel(measure: str, label: str, axes: Axes) -> None:
        for run, colour in zip(runs, COLOURS, strict=False):
            start = 0
            for stage in run.stages:
                updates = [start + update for update in stage.validated_at]
                values = getattr(stage, measure)
                style = "-" if stage is run.stages[-1] else "--"
                axes.plot(updates, values, style, color=colour)
                kept = [i for i, at in enumerate(stage.validated_at) if at in stage.chosen_updates]
                axes.plot(updates, values, "o", color=colour, markersize=4.5, markevery=kept)
                start += stage.updates
        axes.set(xlabel="Updates", ylabel=label)
        axes.set_xlim(left=0)

    legend = [Key(run.name, colour, "▬") for run, colour in zip(runs, COLOURS, strict=False)]
    legend += [Key("checkpoint kept")]
    legend += [Key("earlier stage", symbol="╍")] if any(run.stages[1:] for run in runs) else []
    panels = [
        partial(panel, "dev_bleu", "Dev BLEU (greedy)"),
        partial(panel, "dev_loss", "Dev loss"),
    ]
    return chart(title, panels, legend)
