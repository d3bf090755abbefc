"""Turns the sweep's output into Markdown tables, worst first, and a plot."""

import argparse
import math
import re
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

LABEL = re.compile(r"(\w+): sweep (.*) \[(.*)\]")
COLUMN = re.compile(r"(.+?) +(\d[\d.]*|WRONG|FAILED)\b")
LIMIT = "flat copy"
OUTLIER = 3  # Times the neighbours' cost per sample.
# What they time is less work than an anti-aliased case, or than a stitch.
PLAIN_PEERS = ("nppiRemap", "v360", "cv2.remap", "cvcuda.remap", "grid_sample")


@dataclass
class Case:
    """One line of the sweep. Times are microseconds."""

    device: str
    name: str
    factor: str
    ours: float
    first: float
    plan: float
    samples: float
    limit: float
    peers: dict[str, float] = field(default_factory=dict)
    cost: float = math.nan  # Per sample, over the median of its neighbours'.

    @property
    def operation(self) -> str:
        """Such as "cuda warp"."""
        return f"{self.device} {self.name.split()[0]}"

    @property
    def lead(self) -> float:
        """The best peer's time over ours; infinite with no peer."""
        return min(self.peers.values(), default=math.inf) / self.ours

    def does_less(self, peer: str) -> bool:
        """Whether the peer leaves out the anti-aliasing or the blending that we do."""
        if peer == "nppiResize":
            source, target = map(int, re.findall(r"(\d+)x\d+", self.name))
            return self.name.endswith(("cubic", "lanczos")) and source > target
        if peer == "cudascale":
            return "antialias=false" not in self.name
        if peer == "ffmpeg":
            return "stitch" in self.name and "--blend none" not in self.name
        return peer in PLAIN_PEERS and (
            "antialiased" in self.name or self.name.startswith("stitch")
        )

    @property
    def like_lead(self) -> float:
        """The same as `lead`, among the peers that do as much work."""
        like = (time for peer, time in self.peers.items() if not self.does_less(peer))
        return min(like, default=math.inf) / self.ours

    @property
    def peer(self) -> str:
        """The best peer, starred if it does less work."""
        name = min(self.peers, key=self.peers.__getitem__, default="")
        return name + "*" * self.does_less(name)


def case_of(label: tuple[str, ...], columns: dict[str, float]) -> Case:
    """The columns that are not our own are peers."""
    own = ("ours", "first", "plan", "samples", LIMIT)
    ours, first, plan, samples, limit = (columns.pop(key, math.nan) for key in own)
    columns.pop("a call a tile", None)  # That is ours too.
    device, name, factor = label
    return Case(device, name, factor, ours, first, plan, samples, limit, columns)


def read_cases(lines: Iterable[str]) -> tuple[list[Case], list[str]]:
    """The cases, and a sentence for each entrant that has no time. Of several runs, each entrant's best counts."""
    times: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
    faults = []
    for line in lines:
        if not (label := LABEL.match(line)):
            continue
        columns = times[label.groups()]
        for text in line.split(" | ")[1:]:
            column = COLUMN.match(text)
            if column and column[2][0].isdigit():
                earlier = columns.get(column[1], math.inf)
                columns[column[1]] = min(float(column[2]), earlier)
            else:
                faults.append(f"{label[0]}: {text.strip()}")
    return [case_of(*entry) for entry in times.items() if "ours" in entry[1]], faults


def grouped(cases: list[Case], key: Callable[[Case], str]) -> dict[str, list[Case]]:
    """In the order in which the keys first appear."""
    groups = defaultdict(list)
    for case in cases:
        groups[key(case)].append(case)
    return groups


def compare_neighbours(cases: list[Case]) -> None:
    """Sets each case's cost. Neighbours differ only in the factor that their labels name."""
    sized = [case for case in cases if case.samples > 0]
    for group in grouped(sized, lambda case: case.operation + case.factor).values():
        usual = statistics.median_low(case.ours / case.samples for case in group)
        for case in group:
            case.cost = case.ours / case.samples / usual


def figure(value: float, unit: str = "") -> str:
    """Three digits or all those before the point; empty for no value."""
    if not math.isfinite(value):
        return ""
    return f"{value:.0f}{unit}" if value >= 100 else f"{value:.3g}{unit}"


def print_table(heading: str, columns: list[str], rows: Iterable[list[str]]) -> None:
    """Prints it as Markdown."""
    print(f"### {heading}\n")
    for row in (columns, ["---"] * len(columns), *rows):
        print("| " + " | ".join(row) + " |")
    print()


def print_cases(heading: str, cases: list[Case]) -> None:
    """One row a case."""
    print_table(
        heading,
        [
            "Case",
            "µs",
            "Best peer",
            "Its time over ours",
            "At equal work",
            "Share of the limit",
            "Cost beside neighbours",
        ],
        (
            [
                f"{case.device}: {case.name} [{case.factor}]",
                figure(case.ours),
                case.peer,
                figure(case.lead, "x"),
                figure(case.like_lead, "x"),
                figure(round(100 * case.limit / case.ours, 1), "%"),
                figure(round(case.cost, 1), "x") + " (!)" * (case.cost > OUTLIER),
            ]
            for case in cases
        ),
    )


def spread(
    values: Iterable[float], worst: Callable[[list[float]], float], unit: str = ""
) -> str:
    """The median, and in brackets the worst."""
    known = [value for value in values if math.isfinite(value)]
    return (
        f"{figure(statistics.median(known), unit)} ({figure(worst(known), unit)})"
        if known
        else ""
    )


def print_summary(cases: list[Case]) -> None:
    """One row for each operation on each back end."""
    print_table(
        "Median (worst)",
        [
            "Operation",
            "Cases",
            "Best peer's time over ours",
            "The same, at equal work",
            "Share of the limit",
            "Plan, ms",
            "First frame, ms",
        ],
        (
            [
                operation,
                str(len(group)),
                spread((case.lead for case in group), min, "x"),
                spread((case.like_lead for case in group), min, "x"),
                spread((100 * case.limit / case.ours for case in group), min, "%"),
                spread((case.plan / 1000 for case in group), max),
                spread((case.first / 1000 for case in group), max),
            ]
            for operation, group in grouped(cases, lambda case: case.operation).items()
        ),
    )


def plot(cases: list[Case]) -> str:
    """An SVG with a row of dots for each operation: the best peer's time over ours, on a log scale."""
    rows = grouped([case for case in cases if case.peers], lambda case: case.operation)
    left, octave, octaves, step = 400, 56, 5, 22
    bottom = step * (len(rows) + 1)

    def x_of(lead: float) -> int:
        return round(left + octave * max(-octaves, min(math.log2(lead), octaves)))

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {bottom + 56}"',
        'font-family="sans-serif" font-size="12" text-anchor="middle">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{left}" y="{bottom + 32}">The best peer\'s time over ours: right of 1x we are faster. The ends hold all beyond them</text>',
        f'<text x="{left}" y="{bottom + 48}" fill="#c60">Orange: the peer does not anti-alias or blend</text>',
    ]
    for power in range(-octaves, octaves + 1):
        x, name = x_of(2**power), f"{2**power}x" if power >= 0 else f"1/{2**-power}"
        parts.append(
            f'<path d="M{x} 8V{bottom}" stroke="{"#ddd" if power else "#000"}"/>'
        )
        parts.append(f'<text x="{x}" y="{bottom + 14}">{name}</text>')
    for row, (operation, group) in enumerate(rows.items(), 1):
        parts.append(
            f'<text x="104" y="{step * row + 4}" text-anchor="end">{operation}</text>'
        )
        for starred, color in ((False, "#16a"), (True, "#c60")):
            dots = "".join(
                f"M{x_of(case.lead)} {step * row + i * 3 % 11 - 5}h0"
                for i, case in enumerate(group)
                if case.peer.endswith("*") == starred
            )
            if dots:
                parts.append(
                    f'<path d="{dots}" stroke="{color}" stroke-width="5" stroke-linecap="round" opacity=".7"/>'
                )
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    """Fails if an entrant was wrong, or there is no case."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "logs", nargs="+", type=Path, help="what bench/sweep.sh printed"
    )
    parser.add_argument(
        "--worst", type=int, help="list only this many cases, and the flagged ones"
    )
    parser.add_argument("--plot", type=Path, help="write the plot to this SVG file")
    options = parser.parse_args()
    cases, faults = read_cases(
        line for log in options.logs for line in log.read_text().splitlines()
    )
    if not cases:
        sys.exit("report.py: the logs hold no case of the sweep")
    compare_neighbours(cases)
    if options.plot:
        options.plot.write_text(plot(cases))
    print_summary(cases)
    ranked = sorted(cases, key=lambda case: (case.lead, case.limit / case.ours))
    print_cases("Worst first", ranked[: options.worst])
    flagged = sorted(
        (case for case in cases if case.cost > OUTLIER), key=lambda case: -case.cost
    )
    print_cases(f"Over {OUTLIER}x the neighbours' cost per sample", flagged)
    print("\\* The peer does not anti-alias or blend.")
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
