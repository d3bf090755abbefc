"""Adds the peers that live in Python to the sweep's output: python_peers.py torch|opencv < IN > OUT

PyTorch's grid_sample joins the GPU cases of views to a tensor, and OpenCV's remap the CPU cases of flat views
and spheres. Each gets its best case: its maps are ready, it has the layout that suits it, and where it has
two ways the faster counts. Neither anti-aliases, and their output is not checked.
"""

import functools
import math
import re
import statistics
import sys
import time

import numpy as np

TENSOR = re.compile(r"cuda: sweep warp nv12 (\d+)x(\d+) to (\d+) views to tensor")
VIEW = re.compile(
    r"cpu: sweep warp (nv12|rgba|rgb|gray8|rgbp-f32) (\d+)x(\d+) to (flat|sphere) (\d+)x(\d+) (\w+)"
)
FRAMES, ROUNDS = 3, 5


def rotation(yaw: float, pitch: float, roll: float) -> np.ndarray:
    """From a view's rays to the panorama's; x is right, y down and z ahead."""
    matrix = np.eye(3, dtype=np.float32)
    for first, second, angle in ((0, 1, roll), (1, 2, pitch), (2, 0, yaw)):
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        turn = np.array([[cos, -sin], [sin, cos]])
        matrix[[first, second]] = turn @ matrix[[first, second]]
    return matrix


def view_grid(width: int, height: int, fov: float, turn: np.ndarray) -> np.ndarray:
    """Where each pixel of a flat view, or with no `fov` of a sphere, lies in the panorama, from -1 to 1."""
    half = math.tan(math.radians(fov / 2)) if fov else math.pi
    x, y = np.meshgrid(
        (np.arange(1 - width, width, 2) * half / width).astype(np.float32),
        (np.arange(1 - height, height, 2) * half / width).astype(np.float32),
    )
    if fov:
        rays = np.stack((x, y, np.ones_like(x)))
    else:
        rays = np.stack((np.cos(y) * np.sin(x), np.sin(y), np.cos(y) * np.cos(x)))
    x, y, z = np.tensordot(turn, rays, 1)
    latitude = np.arctan2(y, np.hypot(x, z))
    return np.stack((np.arctan2(x, z) / math.pi, latitude * 2 / math.pi), axis=-1)


@functools.cache
def grid_sample(width: int, height: int, views: int) -> float:
    """Microseconds from float RGB to the views of bench/warp.c, timed from a CUDA graph."""
    import torch

    poses = [
        rotation(60 * (i % 6) + 3.5 * (i // 12), 30 if i // 6 % 2 else -30, 0)
        for i in range(views)
    ]
    grids = np.concatenate([view_grid(640, 640, 90, pose) for pose in poses])
    grid = torch.from_numpy(grids).cuda().unsqueeze(0)
    medians = []
    for layout in (torch.contiguous_format, torch.channels_last):
        frames = [
            torch.rand(1, 3, height, width, device="cuda").to(memory_format=layout)
            for _ in range(FRAMES)
        ]
        torch.nn.functional.grid_sample(frames[0], grid, align_corners=False)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            for frame in frames:
                torch.nn.functional.grid_sample(frame, grid, align_corners=False)
        done = [torch.cuda.Event(enable_timing=True) for _ in range(ROUNDS + 1)]
        for event in done:
            graph.replay()
            event.record()
        torch.cuda.synchronize()
        medians.append(
            statistics.median(map(torch.cuda.Event.elapsed_time, done, done[1:]))
        )
    return float(min(medians)) * 1000 / FRAMES


@functools.cache
def remap_plane(
    shape: tuple[int, int, int],
    sample: str,
    size: tuple[int, int],
    fov: float,
    filter_name: str,
) -> float:
    """Microseconds for one plane of `shape` rows, columns and channels, at the pose of bench/warp_sweep.c."""
    import cv2

    mode = getattr(cv2, "INTER_" + filter_name.upper().replace("LANCZOS", "LANCZOS4"))
    grid = view_grid(*size, fov, rotation(30, 20, 10))
    floats = ((grid + 1) * (shape[1], shape[0]) / 2 - 0.5).astype(np.float32)
    fixed = cv2.convertMaps(
        floats, None, cv2.CV_16SC2, nninterpolation=mode == cv2.INTER_NEAREST
    )
    noise = np.random.default_rng().integers(0, 256, (FRAMES, *shape), np.uint8)
    frames = noise.astype(sample)
    medians = []
    for maps in ((floats, None), fixed):
        outputs = [cv2.remap(frame, *maps, mode) for frame in frames]
        times = []
        for i in range(ROUNDS):
            start = time.perf_counter()
            cv2.remap(frames[i % FRAMES], *maps, mode, outputs[i % FRAMES])
            times.append(time.perf_counter() - start)
        medians.append(statistics.median(times))
    return min(medians) * 1e6


def remap(case: re.Match[str]) -> float:
    """Microseconds for all planes of a case's frame."""
    width, height, to_width, to_height = (int(case[i]) for i in (2, 3, 5, 6))

    def plane(channels: int, step: int = 1, sample: str = "uint8") -> float:
        shape = (height // step, width // step, channels)
        size = (to_width // step, to_height // step)
        return remap_plane(shape, sample, size, 100 * (case[4] == "flat"), case[7])

    if case[1] == "nv12":
        return plane(1) + min(plane(2, 2), 2 * plane(1, 2))
    if case[1] == "rgbp-f32":
        return plane(3, sample="float32")
    return plane({"rgba": 4, "rgb": 3, "gray8": 1}[case[1]])


def main() -> None:
    """Copies the lines, once the benchmark has ended, with one more column on some."""
    if sys.argv[1:] not in (["torch"], ["opencv"]):
        sys.exit(__doc__)
    for line in sys.stdin.read().splitlines():
        if sys.argv[1] == "torch" and (case := TENSOR.match(line)):
            line += f" | grid_sample {grid_sample(*map(int, case.groups())):.1f}"
        elif sys.argv[1] == "opencv" and (case := VIEW.match(line)):
            line += f" | cv2.remap {remap(case):.1f}"
        print(line)


if __name__ == "__main__":
    main()
