"""How many GPUs and threads each job asks for."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from stillhouse.plan.plan import Plan
from stillhouse.plan.steps import CommandScore, Export, Similarity, Step, Train, Translate
from stillhouse.running.snapshot import Snapshot

_MOST_THREADS, _CLUSTER_THREADS = 8, 4


@dataclass
class Resources:
    plan: Plan
    snapshot: Snapshot

    def gpus(self, step: Step) -> int:
        # A cluster's job asks again, without the run's limits.
        return 0 if self.snapshot.gpus == [] else self._gpus_wanted(step)

    def gpus_given(self, step: Step, resources: Mapping[str, Any]) -> int:
        """Where a cluster takes only `--gres`, the job has `gpu=0`, and `gres` has its GPUs."""
        gres = re.fullmatch(r"gpu(?::[\w.]+?)??(?::(\d+))?", str(resources.get("gres")))
        if gres and self.plan.config.compute.device != "cpu" and self._gpus_wanted(step):
            return resources.get("gpu") or int(gres[1] or 1)
        return resources.get("gpu", 0)

    def _gpus_wanted(self, step: Step) -> int:
        if isinstance(step, Train):
            return self.plan.config.compute.gpus_per_training
        if isinstance(step, Similarity):
            return 1
        if isinstance(step, CommandScore):
            return self.plan.config.metrics[step.metrics[0]].gpus
        return int(isinstance(step, Translate) and not isinstance(step.models[0], Export))

    def threads(self, step: Step) -> int:
        compute = self.plan.config.compute
        if isinstance(step, CommandScore):
            return self.plan.config.metrics[step.metrics[0]].threads
        if self.snapshot.gpus and self.gpus(step):
            return self.gpus(step)  # a thread for each, so that a lack of cores leaves no GPU idle
        if not isinstance(step, Train):
            return compute.translation_threads
        if compute.training_threads or not self.snapshot.cores:
            return compute.training_threads or _CLUSTER_THREADS
        # Trainings side by side use cores better than one training with many threads.
        return min(max(self.snapshot.cores // self.concurrent[step.key], 1), _MOST_THREADS)

    @cached_property
    def concurrent(self) -> dict[str, int]:
        """For each training, how many wait for as long a chain of trainings as it does."""
        depths: dict[str, int] = {}
        for key, step in self.plan.steps.items():
            before = max((depths[other.key] for other in step.inputs), default=0)
            depths[key] = before + isinstance(step, Train)
        trainings = [key for key, step in self.plan.steps.items() if isinstance(step, Train)]
        counts = Counter(depths[key] for key in trainings)
        return {key: counts[depths[key]] for key in trainings}
