"""`stillhouse status`."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from stillhouse.commands.check import ConfigName, open_experiment

OutputName = Annotated[str | None, typer.Option(help="If the run had `--config output=FOLDER`.")]
_MOST_NAMED = 5


def status(config: ConfigName, output: OutputName = None) -> None:
    """Show what is finished, running and to do, the time left and the disk used."""
    from stillhouse.report.console import print_upgrade
    from stillhouse.report.progress import megabytes
    from stillhouse.running.cleanup import unneeded
    from stillhouse.running.status import is_held, running_jobs, training_time_left

    folder = open_experiment(config, output)
    plan, store, running = folder.plan, folder.store, running_jobs(folder.plan)
    print_upgrade(folder.upgraded_kinds(), sum(map(store.defaults_changed, plan.steps.values())))
    to_do = folder.steps_to_do()
    counts = Counter(
        (step.kind(), "running" if key in running else "to do" if key in to_do else "finished")
        for key, step in plan.steps.items()
    )
    working = is_held(plan.work / "locks" / "run")
    print(f"{plan.output}: {'a run is working here' if working else 'no run is working here'}")
    states = "finished", "running", "to do"
    print(f"{'':12}" + "".join(f"{state:>10}" for state in states))
    for kind in dict.fromkeys(kind for kind, _ in counts):
        print(f"{kind:12}" + "".join(f"{counts[kind, state]:>10,}" for state in states))
    _name("Running", map(str, running.values()))
    trainings = (step for step in plan.steps.values() if step.kind() == "train")
    _name("Trainings to do", (s.label for s in trainings if s.key in to_do - running.keys()))
    current = sum(map(folder.is_current, folder.outputs.values()))
    print(f"Models, tables and other results: {current} of {len(folder.outputs)} are current")
    _name("Out of date", (record.name for record in folder.outdated()))
    if left := training_time_left(plan, running):
        print(f"Time: {left}")
    elif to_do:
        print("Time left: not known until the next training has begun")
    published = [plan.output / name for each in folder.records.values() for name in each.files]
    print(
        f"Disk: {megabytes(size_of(published))} of results, "
        f"{megabytes(size_of(plan.output.glob('outdated/**/*')))} under outdated/, and "
        f"{megabytes(size_of(plan.work.rglob('*')))} under work/, of which `stillhouse clean` "
        f"frees {megabytes(size_of(unneeded(store)))}"
    )
    print(f"Logs: {plan.output / 'logs' / 'systems'}")


def size_of(paths: Iterable[Path]) -> int:
    total = 0
    for path in paths:
        with suppress(FileNotFoundError):  # a running job may move it
            total += path.stat().st_size * path.is_file()
    return total


def _name(title: str, names: Iterable[str]) -> None:
    if listed := list(names):
        more = [f"and {len(listed) - _MOST_NAMED:,} more"] * (len(listed) > _MOST_NAMED)
        print("\n  ".join([f"{title}:", *listed[:_MOST_NAMED], *more]))
