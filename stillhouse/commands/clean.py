"""`stillhouse clean`."""

from typing import Annotated

import typer

from stillhouse.commands.check import ConfigName, open_experiment
from stillhouse.commands.status import OutputName, size_of
from stillhouse.errors import UserError


def clean(
    config: ConfigName,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", "-n", help="Only say what would go.")
    ] = False,
    output: OutputName = None,
) -> None:
    """Free the work that a config no longer needs. Published results and your own files stay."""
    from stillhouse.report.progress import megabytes
    from stillhouse.running.cleanup import remove, unneeded
    from stillhouse.running.status import lock_output, running_jobs

    folder = open_experiment(config, output)
    plan, store = folder.plan, folder.store
    if not plan.work.is_dir():
        print(f"{plan.output} holds no work to free.")
        return
    with lock_output(plan):
        if running_jobs(plan):
            raise UserError(f"jobs of an earlier run are still working in {plan.output}.")
        files = unneeded(store)
        size = size_of(files)
        if dry_run:
            for each in sorted({file.parent for file in files if file.is_relative_to(plan.work)}):
                record = store.record(str(each.relative_to(plan.work)))
                print(f"{each}{f': {record.label}' if record else ''}")
        else:
            remove(files, plan.output)
            store.index_all()  # an entry may have named a copy that is now gone
    print(f"{'Would free' if dry_run else 'Freed'} {megabytes(size)} in {len(files):,} files.")
    if not all(map(store.is_finished, plan.lasting_steps)):
        print("The run is unfinished, so what it might reuse is kept. Clean again after it.")
