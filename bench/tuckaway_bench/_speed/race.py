"""Runs the workloads for each contender.

Compressors remember what they have seen, so every workload starts a new process. The contenders take turns,
so that a busy machine slows them alike, and each one's best round counts.
"""

import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from tuckaway import TuckawayError

from .._methods.methods import OURS
from .._methods.peers import HEADROOM, RESULT_PEERS, Install, find_peers, started
from .._progress import progress
from .._scoring.scores import Figures
from .workloads import FOR_HEADROOM, PARTS, Given, measure

_BASELINE = "Baseline"


def contenders(baseline: Path | None, peers: Path | None) -> list[Install]:
    found = [Install(OURS, Path(sys.executable), os.environ.get("PYTHONPATH", ""))]
    if baseline and baseline.is_file():
        found.append(Install(_BASELINE, baseline.absolute()))
    elif baseline and (baseline / "compressor" / "tuckaway").is_dir():
        packages = os.pathsep.join(str(baseline.absolute() / part) for part in ("compressor", "cache"))
        found.append(Install(_BASELINE, Path(sys.executable), packages))
    elif baseline:
        raise TuckawayError(
            f"{baseline} is not a checkout of Tuckaway. Give one, or a python that has it installed."
        )
    return found + [peer for peer in find_peers(peers, RESULT_PEERS) if peer.name == HEADROOM]


def race(installs: Sequence[Install], parts: Sequence[str], given: Given, rounds: int) -> list[Figures]:
    """A row for each step. Less is better in every unit."""
    best: defaultdict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    workloads = [(part, number) for part in parts for number in range(len(PARTS[part]))]
    for (part, number), _, install in progress(list(product(workloads, range(rounds), installs)), "Timing"):
        by_headroom = install.name == HEADROOM
        if by_headroom and PARTS[part][number] not in FOR_HEADROOM:
            continue
        its_own = Given(given.files if part == "files" else [], given.scale, by_headroom)
        with started(install, measure) as measured:
            for name, unit, value in measured(part, number, its_own):
                best[name, unit][install.name] = min(value, best[name, unit].get(install.name, value))
    return [{"name": name, "unit": unit, "values": values} for (name, unit), values in best.items()]
