"""CV-CUDA's resizes, colour conversions and remap, for the GPU cases. PyTorch holds its frames and times it."""

import functools
import math
import re
import sys
from collections.abc import Callable
from typing import NamedTuple

import cvcuda
import torch
from peer_maps import sweep_map
from peer_torch import FRAMES

SCALE = re.compile(
    r"cuda: sweep scale ([\w-]+) (\d+)x(\d+) to (\d+)x(\d+) (\w+)( aliased)? \["
)
CONVERSION = re.compile(r"cuda: sweep scale (\w+)>(\w+) (\d+)x(\d+) ")
VIEW = re.compile(
    r"cuda: sweep warp ([\w-]+) (\d+)x(\d+) to (flat|sphere) (\d+)x(\d+) (\w+)( antialiased)? \["
)
CONVERSIONS = {
    ("nv12", "rgb"): cvcuda.ColorConversion.YUV2RGB_NV12,
    ("nv12", "rgba"): cvcuda.ColorConversion.YUV2RGB_NV12,
    ("rgba", "nv12"): cvcuda.ColorConversion.RGB2YUV_NV12,
    ("rgba", "bgra"): cvcuda.ColorConversion.RGBA2BGRA,
}
PILLOW_FORMATS = {torch.uint8: cvcuda.Format.U8, torch.float32: cvcuda.Format.F32}

Operator = Callable[..., object]


class Batch(NamedTuple):
    """Planes of one size, which take one call."""

    planes: int
    height: int
    width: int
    channels: int
    sample: torch.dtype


def batches_of(name: str, width: int, height: int) -> list[Batch]:
    """The planes of a format, with chroma apart."""
    sample = torch.uint16 if name.endswith(("10", "16", "64")) else torch.uint8
    if name.startswith("rgbp"):
        floats = torch.float32 if name.endswith("32") else torch.float16
        return [Batch(3, height, width, 1, floats)]
    if name.startswith(("rgb", "bgr")):
        return [Batch(1, height, width, min(len(name), 4), sample)]
    if name.startswith(("gray", "yuv444")):
        return [Batch(1 if name.startswith("gray") else 3, height, width, 1, sample)]
    rows = height if name.startswith("yuv422") else height // 2
    return [Batch(1, height, width, 1, sample), Batch(2, rows, width // 2, 1, sample)]


def noise(batch: Batch) -> cvcuda.Tensor:
    """A new frame."""
    codes = torch.randint(256, batch[:4], dtype=torch.uint8, device="cuda")
    return cvcuda.as_tensor(codes.to(batch.sample), "NHWC")


def kernel_time(
    operator: Operator, frames: list[tuple[cvcuda.Tensor, cvcuda.Tensor]]
) -> float:
    """Microseconds a call. A graph cannot capture its calls, so only their kernels count, without the gaps."""
    torch.cuda.synchronize()
    with torch.profiler.profile(
        activities=[torch.profiler.ProfilerActivity.CUDA], acc_events=True
    ) as profile:
        for pair in frames:
            operator(*pair)
        torch.cuda.synchronize()
    return float(sum(event.self_device_time_total for event in profile.events())) / len(
        frames
    )


def fastest(operators: list[Operator], target: Batch, source: Batch) -> float:
    """Microseconds of the best of those that take such frames, or infinity."""
    frames = [(noise(target), noise(source)) for _ in range(FRAMES)]

    best = math.inf
    for operator in operators:
        try:
            operator(*frames[0])
        except RuntimeError as refusal:
            print(f"cvcuda, {source}: {refusal}", file=sys.stderr)
            continue
        best = min(best, kernel_time(operator, frames))
    return best


@functools.cache
def resize(target: Batch, source: Batch, filter_name: str, antialias: bool) -> float:
    """With the filter that we use."""
    mode = getattr(cvcuda.Interp, filter_name.upper())
    stretches = antialias and target.width < source.width and filter_name != "nearest"
    operators: list[Operator] = [
        functools.partial(
            cvcuda.hq_resize_into, antialias=stretches, interpolation=mode
        )
    ]
    if not stretches and filter_name != "lanczos":
        operators.append(functools.partial(cvcuda.resize_into, interp=mode))
    if (stretches or target.width > source.width) and source.sample in PILLOW_FORMATS:
        layout = PILLOW_FORMATS[source.sample]
        operators.append(
            functools.partial(cvcuda.pillowresize_into, format=layout, interp=mode)
        )
    return fastest(operators, target, source)


@functools.cache
def average(target: Batch, source: Batch) -> float:
    """Its area filter is half as wide as our linear one."""
    area = functools.partial(cvcuda.resize_into, interp=cvcuda.Interp.AREA)
    return fastest([area], target, source)


@functools.cache
def remap(target: Batch, source: Batch, view: str, filter_name: str) -> float:
    """A flat view crosses no seam, so it may also interpolate a map of an eighth of its size."""
    operators: list[Operator] = []
    for step in (1, 8) if view == "flat" else (1,):
        size = (target.width // step, target.height // step)
        places = torch.from_numpy(sweep_map(size, view, (source.width, source.height)))
        operators.append(
            functools.partial(
                cvcuda.remap_into,
                map=cvcuda.as_tensor(places.cuda().unsqueeze(0), "NHWC"),
                src_interp=getattr(cvcuda.Interp, filter_name.upper()),
                map_interp=cvcuda.Interp.LINEAR if step > 1 else cvcuda.Interp.NEAREST,
                map_type=cvcuda.Remap.ABSOLUTE,
                border=cvcuda.Border.REPLICATE,
            )
        )
    return fastest(operators, target, source)


def convert(source: str, target: str, width: int, height: int) -> float:
    """Between NV12 and RGB it repeats or averages chroma, where we filter it."""
    code = CONVERSIONS[source, target]
    operators: list[Operator] = [functools.partial(cvcuda.cvtcolor_into, code=code)]
    if "nv12" in (source, target):
        operators.append(
            functools.partial(
                cvcuda.advcvtcolor_into, code=code, spec=cvcuda.ColorSpec.BT709
            )
        )
    nv12 = Batch(1, height * 3 // 2, width, 1, torch.uint8)
    to, of = (
        nv12 if name == "nv12" else batches_of(name, width, height)[0]
        for name in (target, source)
    )
    return fastest(operators, to, of)


def pairs_of(name: str, sides: tuple[str, ...]) -> list[tuple[Batch, Batch]]:
    """Each batch of the target with the source's. The source's sides come first."""
    width, height, to_width, to_height = map(int, sides)
    return list(
        zip(batches_of(name, to_width, to_height), batches_of(name, width, height))
    )


def times(line: str) -> dict[str, float]:
    """The columns to add to a line of the sweep."""
    found = {}
    if case := SCALE.match(line):
        pairs = pairs_of(case[1], case.group(2, 3, 4, 5))
        found["cvcuda.resize"] = sum(
            resize(*pair, case[6], not case[7]) for pair in pairs
        )
        if case[6] == "linear" and not case[7] and int(case[4]) < int(case[2]):
            found["cvcuda.area"] = sum(average(*pair) for pair in pairs)
    elif (case := CONVERSION.match(line)) and case.group(1, 2) in CONVERSIONS:
        found["cvcuda.cvtcolor"] = convert(case[1], case[2], int(case[3]), int(case[4]))
    elif (case := VIEW.match(line)) and case[7] != "lanczos":
        pairs = pairs_of(case[1], case.group(2, 3, 5, 6))
        found["cvcuda.remap"] = sum(remap(*pair, case[4], case[7]) for pair in pairs)
    return {name: time for name, time in found.items() if math.isfinite(time)}
