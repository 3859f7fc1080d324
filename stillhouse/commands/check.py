"""`stillhouse check`: is the config right, can its data be read, and what would it cost?"""

from typing import Annotated

import typer

from stillhouse.running.installed import find_config


def check(config: Annotated[str, typer.Argument(help="A config file or a recipe's name.")]) -> None:
    """Validate a config and its local data, and print what would be trained."""
    from stillhouse.config.load import load_config
    from stillhouse.plan.build import build_plan
    from stillhouse.report.overview import print_overview

    print_overview(build_plan(load_config(find_config(config))))
