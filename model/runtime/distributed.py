"""The processes that share one training: all of torch.distributed's, or this one alone."""

from datetime import timedelta

import torch
from torch import Tensor, distributed


class Ranks:
    def __init__(self) -> None:
        joined = distributed.is_available() and distributed.is_initialized()
        self.rank = distributed.get_rank() if joined else 0
        self.count = distributed.get_world_size() if joined else 1
        self.leads = self.rank == 0
        if self.count > 1:
            # Votes go between CPUs: they never wait for a GPU, and may wait out a long validation.
            group = distributed.new_group(backend="gloo", timeout=timedelta(days=1))
            assert isinstance(group, distributed.ProcessGroup)  # every rank is a member
            self.voters = group

    def add_up(self, *tensors: Tensor) -> None:
        if self.count > 1:
            for tensor in tensors:
                distributed.all_reduce(tensor)

    def any(self, *votes: bool) -> list[bool]:
        """For each question, whether any rank says yes."""
        if self.count == 1:
            return list(votes)
        counts = torch.tensor(votes, dtype=torch.int32)
        distributed.all_reduce(counts, group=self.voters)
        return counts.bool().tolist()

    def wait(self) -> None:
        if self.count > 1:
            distributed.barrier(self.voters)
