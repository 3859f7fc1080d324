"""What a person watching a training sees, and the same as TensorBoard curves."""

import logging
import time
from datetime import timedelta
from typing import Any

from stillhouse.model.training.loop import Progress
from stillhouse.plan.steps import Train
from stillhouse.report.progress import Running
from stillhouse.running.job import Job
from stillhouse.running.status import announce

log = logging.getLogger(__name__)

_QUIET_SECONDS = 20


class ProgressLog:
    def __init__(self, job: Job[Train]) -> None:
        self.job, self.shown_at = job, time.monotonic()
        self.began, self.dev = self.shown_at, ""
        self.board: Any = None

    def close(self) -> None:
        if self.board:
            self.board.close()

    def __call__(self, progress: Progress) -> None:
        if self.job.plan.config.compute.tensorboard:
            self._draw(progress)
        self._announce(progress)
        if not progress.validation and time.monotonic() - self.shown_at < _QUIET_SECONDS:
            return
        self.shown_at = time.monotonic()
        parts = [f"update {progress.update:,}/{progress.updates:,}"]
        if progress.update:
            parts.append(f"loss {progress.loss:.2f}")
        if dev := progress.validation:
            parts += [f"dev loss {dev.dev_loss:.2f}", f"dev BLEU {dev.dev_bleu:.1f}"]
        if progress.update:
            left = timedelta(seconds=round(progress.seconds_left))
            parts += [f"{progress.tokens_per_second:,.0f} tokens/s", f"{left} left"]
        is_last = progress.validation and progress.update == progress.updates
        log.log(logging.DEBUG if self.job.quiet and not is_last else logging.INFO, ", ".join(parts))

    def _announce(self, progress: Progress) -> None:
        if dev := progress.validation:
            self.dev = f", dev BLEU {dev.dev_bleu:.1f}"
        step, seconds = self.job.step, time.monotonic() - self.began
        detail = f"update {progress.update:,}/{progress.updates:,}{self.dev}"
        announce(
            self.job.plan,
            step,
            Running("train", step.label, detail, seconds, progress.seconds_left),
        )

    def _draw(self, progress: Progress) -> None:
        if self.board is None:
            from torch.utils.tensorboard import SummaryWriter

            step = self.job.step
            folder = self.job.plan.output / "tensorboard" / f"{step.label} {step.key}"
            # Hides what an interrupted run drew past the state that it saved.
            self.board = SummaryWriter(str(folder), purge_step=progress.update)
        values = {"train/loss": progress.loss} if progress.update else {}
        if dev := progress.validation:
            values |= {"dev/loss": dev.dev_loss, "dev/bleu": dev.dev_bleu}
        for name, value in values.items():
            self.board.add_scalar(name, value, progress.update)
