"""CUDA graphs: these models are so small that a GPU would spend its time waiting for launches."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

Function = Callable[..., Sequence[Tensor]]


def on_device(function: Function, device: torch.device) -> Function:
    """Lets a function of tensors on `device` take tensors on the CPU, in the fastest way."""
    return CudaGraphed(function, device) if device.type == "cuda" else function


class CudaGraphed:
    """Runs a function plainly when it first meets a shape, and from then on as a graph.

    The function's results must keep their shapes. They are overwritten by the next call.
    """

    def __init__(self, function: Function, device: torch.device) -> None:
        self.function, self.device = function, device
        self.inputs: dict[tuple[torch.Size, ...], list[Tensor]] = {}
        self.graphs: dict[tuple[torch.Size, ...], torch.cuda.CUDAGraph] = {}
        self.results: list[Tensor] = []
        self.stream = torch.cuda.Stream(device)
        self.pool = torch.cuda.graph_pool_handle()  # graphs run in turn, so they can share memory

    def __call__(self, *arguments: Tensor) -> Sequence[Tensor]:
        shapes = tuple(argument.shape for argument in arguments)
        if shapes not in self.inputs:
            self.inputs[shapes] = [argument.to(self.device) for argument in arguments]
            self._run(self.inputs[shapes])
            return self.results
        for fixed, argument in zip(self.inputs[shapes], arguments, strict=True):
            fixed.copy_(argument.pin_memory(), non_blocking=True)
        if shapes not in self.graphs:
            self.graphs[shapes] = self._capture(self.inputs[shapes])
        self.graphs[shapes].replay()
        return self.results

    def _run(self, inputs: list[Tensor]) -> None:
        results = list(self.function(*inputs))
        if results:
            self.results = self.results or [torch.empty_like(result) for result in results]
            for dtype in {result.dtype for result in results}:  # one kernel for each
                torch._foreach_copy_(
                    [result for result in self.results if result.dtype == dtype],
                    [result for result in results if result.dtype == dtype],
                )

    def _capture(self, inputs: list[Tensor]) -> torch.cuda.CUDAGraph:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, self.pool, self.stream, capture_error_mode="thread_local"):
            self._run(inputs)
        return graph
