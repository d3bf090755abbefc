"""Times PyTorch's grid_sample on the benchmark's 12 views of 640x640 from an 8K panorama.

PyTorch gets its best case: the panorama is already float RGB, the grid is ready, and the faster
memory layout counts. Prints microseconds a call, timed from a CUDA graph as the benchmark does.
"""

import math
import statistics

import torch

WIDTH, HEIGHT = 7680, 3840
SIDE, FOV = 640, 90.0
POSES = [(60.0 * (i % 6), -30.0 if i < 6 else 30.0) for i in range(12)]
FRAMES, REPLAYS = 4, 15


def view_grid(yaw: float, pitch: float) -> torch.Tensor:
    """Where each pixel of a flat view lies in the panorama, from -1 to 1."""
    steps = (torch.arange(SIDE, device="cuda") * 2 + 1) / SIDE - 1
    steps *= math.tan(math.radians(FOV / 2))
    down, right = torch.meshgrid(steps, steps, indexing="ij")
    cos, sin = math.cos(math.radians(pitch)), math.sin(math.radians(pitch))
    y, z = down * cos - sin, down * sin + cos
    longitude = torch.atan2(right, z) + math.radians(yaw)
    latitude = torch.atan2(y, torch.hypot(right, z))
    return torch.stack(
        ((longitude / math.pi + 1) % 2 - 1, latitude * 2 / math.pi), dim=-1
    )


def microseconds(grid: torch.Tensor, layout: torch.memory_format) -> float:
    """The median time of one call, over distinct frames so that the cache flatters nobody."""
    frames = [
        torch.rand(1, 3, HEIGHT, WIDTH, device="cuda").contiguous(memory_format=layout)
        for _ in range(FRAMES)
    ]
    torch.nn.functional.grid_sample(frames[0], grid, align_corners=False)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for frame in frames:
            torch.nn.functional.grid_sample(frame, grid, align_corners=False)
    start, end = (
        torch.cuda.Event(enable_timing=True),
        torch.cuda.Event(enable_timing=True),
    )
    times = []
    for _ in range(REPLAYS):
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(float(start.elapsed_time(end)) * 1000 / FRAMES)
    return statistics.median(times)


def main() -> None:
    """Prints the card and the best time."""
    grid = torch.cat([view_grid(yaw, pitch) for yaw, pitch in POSES]).unsqueeze(0)
    best = min(
        microseconds(grid, layout)
        for layout in (torch.contiguous_format, torch.channels_last)
    )
    print(
        f"{torch.cuda.get_device_name()}: grid_sample, 12 views of 640x640: {best:.1f} us"
    )


if __name__ == "__main__":
    main()
