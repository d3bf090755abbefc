"""OpenCV's remap, for the CPU cases of flat views and spheres."""

import functools
import re
import statistics
import time

import cv2
import numpy as np
from peer_maps import sweep_map

VIEW = re.compile(
    r"cpu: sweep warp (nv12|rgba|rgb|gray8|rgbp-f32) (\d+)x(\d+) to (flat|sphere) (\d+)x(\d+) (\w+)"
)
FRAMES, ROUNDS = 3, 5


@functools.cache
def remap_plane(
    shape: tuple[int, int, int],
    sample: str,
    size: tuple[int, int],
    view: str,
    filter_name: str,
) -> float:
    """Microseconds for one plane of `shape` rows, columns and channels."""
    mode = getattr(cv2, "INTER_" + filter_name.upper().replace("LANCZOS", "LANCZOS4"))
    floats = sweep_map(size, view, (shape[1], shape[0]))
    fixed = cv2.convertMaps(
        floats, None, cv2.CV_16SC2, nninterpolation=mode == cv2.INTER_NEAREST
    )
    noise = np.random.default_rng().integers(0, 256, (FRAMES, *shape), np.uint8)
    frames = noise.astype(sample)
    medians = []
    for maps in ((floats, None), fixed):
        outputs = [cv2.remap(frame, *maps, mode) for frame in frames]
        seconds = []
        for i in range(ROUNDS):
            start = time.perf_counter()
            cv2.remap(frames[i % FRAMES], *maps, mode, outputs[i % FRAMES])
            seconds.append(time.perf_counter() - start)
        medians.append(statistics.median(seconds))
    return min(medians) * 1e6


def remap(case: re.Match[str]) -> float:
    """Microseconds for all planes of a case's frame."""
    width, height, to_width, to_height = (int(case[i]) for i in (2, 3, 5, 6))

    def plane(channels: int, step: int = 1, sample: str = "uint8") -> float:
        shape = (height // step, width // step, channels)
        size = (to_width // step, to_height // step)
        return remap_plane(shape, sample, size, case[4], case[7])

    if case[1] == "nv12":
        return plane(1) + min(plane(2, 2), 2 * plane(1, 2))
    if case[1] == "rgbp-f32":
        return plane(3, sample="float32")
    return plane({"rgba": 4, "rgb": 3, "gray8": 1}[case[1]])


def times(line: str) -> dict[str, float]:
    """The columns to add to a line of the sweep."""
    return {"cv2.remap": remap(case)} if (case := VIEW.match(line)) else {}
