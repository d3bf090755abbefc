"""PyTorch's grid_sample, for the GPU cases of views to a tensor."""

import functools
import re
import statistics
from collections.abc import Callable, Sequence

import numpy as np
import torch
from peer_maps import rotation, view_grid

TENSOR = re.compile(r"cuda: sweep warp nv12 (\d+)x(\d+) to (\d+) views to tensor")
FRAMES, ROUNDS = 8, 5


def time_in_graph(calls: Sequence[Callable[[], object]]) -> float:
    """Microseconds a call: the median of a few replays of a CUDA graph of them all."""
    calls[0]()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for call in calls:
            call()
    done = [torch.cuda.Event(enable_timing=True) for _ in range(ROUNDS + 1)]
    for event in done:
        graph.replay()
        event.record()
    torch.cuda.synchronize()
    replays = map(torch.cuda.Event.elapsed_time, done, done[1:])
    return float(statistics.median(replays)) * 1000 / len(calls)


@functools.cache
def grid_sample(width: int, height: int, views: int) -> float:
    """Microseconds from float RGB to the views of bench/warp.c."""
    poses = [
        rotation(60 * (i % 6) + 3.5 * (i // 12), 30 if i // 6 % 2 else -30, 0)
        for i in range(views)
    ]
    grids = np.concatenate([view_grid(640, 640, 90, pose) for pose in poses])
    grid = torch.from_numpy(grids).cuda().unsqueeze(0)

    def call_on_noise(layout: torch.memory_format) -> Callable[[], object]:
        frame = torch.rand(1, 3, height, width, device="cuda").to(memory_format=layout)
        return lambda: torch.nn.functional.grid_sample(frame, grid, align_corners=False)

    return min(
        time_in_graph([call_on_noise(layout) for _ in range(FRAMES)])
        for layout in (torch.contiguous_format, torch.channels_last)
    )


def times(line: str) -> dict[str, float]:
    """The columns to add to a line of the sweep."""
    case = TENSOR.match(line)
    return {"grid_sample": grid_sample(*map(int, case.groups()))} if case else {}
