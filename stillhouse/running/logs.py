"""Logs are named by a step's key. These links find them by system and seed."""

from contextlib import suppress

from stillhouse.plan.plan import Plan
from stillhouse.plan.steps import Step


def link_logs(plan: Plan) -> None:
    folder, links = plan.output / "logs" / "systems", dict[str, Step]()
    for trained in plan.trained:
        for number, stage in enumerate(trained.stages, 1):
            which = f"-{number}" if len(trained.stages) > 1 else ""
            links[f"{trained.system.name}/seed{trained.seed}/train{which}.log"] = stage
    for result in plan.results:
        name = f"{result.place}/translate-{result.test_set}.{result.decoding}.log"
        links[name] = result.scores[0].translation
    with suppress(OSError):  # some file systems have no links
        for old in folder.glob("*/seed*/*.log"):
            if old.is_symlink() and old.readlink().is_relative_to("../../.."):
                old.unlink()
        for name, step in links.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(f"../../../{step.reference}.log")
