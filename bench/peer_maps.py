"""The maps that the peers in Python are given."""

import math

import numpy as np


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


def sweep_map(size: tuple[int, int], view: str, source: tuple[int, int]) -> np.ndarray:
    """The same in the source's pixels, for the "flat" view or the "sphere" of bench/warp_sweep.c."""
    grid = view_grid(*size, 100 * (view == "flat"), rotation(30, 20, 10))
    return np.asarray(((grid + 1) * source / 2 - 0.5).astype(np.float32))
