"""`stillhouse check`: is the config right, can its data be read, and what would it cost?"""

from typing import TYPE_CHECKING, Annotated

import typer

from stillhouse.running.installed import find_config

if TYPE_CHECKING:
    from stillhouse.running.output_folder import OutputFolder

ConfigName = Annotated[str, typer.Argument(help="A config file or a recipe's name.")]


def check(config: ConfigName) -> None:
    """Validate a config and its local data, and print what it would train, and at what cost."""
    from stillhouse.report.overview import print_overview

    folder = open_experiment(config)
    print_overview(folder.plan, folder.store.is_finished)
    if to_do := folder.steps_to_do():
        print(_cost(folder, to_do))


def _cost(folder: "OutputFolder", to_do: set[str]) -> str:
    from stillhouse.model.runtime.processor import usable_cores
    from stillhouse.report.progress import duration, megabytes
    from stillhouse.training.estimate import estimate
    from stillhouse.training.sizes import NotDownloaded

    try:
        cost = estimate(folder.plan, to_do)
    except NotDownloaded as corpus:
        return f"Time and disk space can be estimated once `{corpus}` has been downloaded."
    return (
        f"That takes about {duration(cost.seconds)} on this machine's {usable_cores()} cores, "
        f"without a GPU, and {megabytes(cost.bytes)} on disk."
    )


def open_experiment(name: str, output: str | None = None) -> "OutputFolder":
    from stillhouse.config.load import load_config
    from stillhouse.plan.build import build_plan
    from stillhouse.running.output_folder import OutputFolder
    from stillhouse.running.store import Store

    config = load_config(path := find_config(name))
    plan = build_plan(config.model_copy(update={"output": output}) if output else config)
    folder = OutputFolder(Store(plan))
    folder.check(path)
    return folder
