"""Adds peers that live in Python to the sweep's output: python_peers.py [torch] [cvcuda] [opencv] < IN > OUT

Each gets its best case: its maps are ready, it has the layout that suits it, and where it has several ways the
fastest counts. Their output is not checked.
"""

import importlib
import sys

PEERS = {"torch", "cvcuda", "opencv"}


def main() -> None:
    """Copies the lines, once the benchmark has ended, with more columns on some."""
    if not PEERS.issuperset(sys.argv[1:]):
        sys.exit(__doc__)
    lines = sys.stdin.read().splitlines()
    peers = [importlib.import_module("peer_" + name) for name in sys.argv[1:]]
    for line in lines:
        times = [column for peer in peers for column in peer.times(line).items()]
        print(line + "".join(f" | {name} {time:.1f}" for name, time in times))


if __name__ == "__main__":
    main()
