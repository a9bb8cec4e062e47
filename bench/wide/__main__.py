"""Prints a Markdown row for each feature, with its small, usual and large input side by side.

cd bench && python -m wide [PATTERN] [--sizes usual large] [--sides command peer] [--cpu]
"""

import argparse
import json
import os
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from run import BENCH, RELEASE, Run, median, run

from .cases import CASES, PREPARATION, Case

# Molecules, and nodes.
SIZES = {"small": (200, 1_000), "usual": (2_000, 10_000), "large": (20_000, 100_000)}
SIDES = ["command", "python", "peer"]
# A run that is shorter than this is made three times.
BRIEF_SECONDS = 0.3


def command(words: str) -> Run:
    extra = ["--force"] if " -o " in words else []
    return run(RELEASE / "glassgraph", *words.split(), *extra, "--quiet")


def prepare(size: str) -> Path:
    """Inputs are kept between runs of the benchmark."""
    folder = RELEASE.parent / "bench-inputs" / size
    if not (folder / "classifier").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        os.chdir(folder)
        run(sys.executable, "-m", "wide.inputs", folder, *map(str, SIZES[size]))
        for words in PREPARATION:
            command(words)
    return folder


def measure(case: Case, side: str, by_cpu: bool) -> Run:
    if side != "command":
        timed = run(sys.executable, "-m", "wide.cases", case.name, side)
        return timed.own_time("cpu" if by_cpu else "seconds")
    assert case.command
    timed = command(case.command)
    if case.stage:
        return replace(
            timed, seconds=json.loads(Path("out/run.json").read_text())["timings"][case.stage]
        )
    if timed.seconds < BRIEF_SECONDS:
        timed = median(iter([timed, command(case.command), command(case.command)]))
    return replace(timed, seconds=timed.cpu_seconds) if by_cpu else timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only features that match")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--sides", nargs="+", choices=SIDES, default=SIDES)
    parser.add_argument("--cpu", action="store_true", help="CPU seconds, for a busy machine")
    chosen = parser.parse_args()
    os.environ["PYTHONPATH"] = os.pathsep.join(
        filter(None, [str(BENCH), os.environ.get("PYTHONPATH")])
    )
    folders = list(map(prepare, chosen.sizes))
    print(
        "| Feature | Command, s | Python, s | Peer | Its seconds | Times faster | Peak MB, command / Python / peer |"
    )
    print("|---" * 7 + "|")
    for case in (own for own in CASES.values() if re.search(chosen.pattern, own.name)):
        runs: dict[str, list[Run]] = {side: [] for side in SIDES}
        for folder in folders:
            os.chdir(folder)
            for side in (own for own in chosen.sides if getattr(case, own)):
                runs[side].append(measure(case, side, chosen.cpu))
        ours, python, theirs = (
            " / ".join(
                f"{own.seconds:.3f}" if own.seconds < 1 else f"{own.seconds:.1f}"
                for own in runs[side]
            )
            for side in SIDES
        )
        pairs = zip(runs["command"] or runs["python"], runs["peer"], strict=False)
        ratios = " / ".join(f"{peer.seconds / own.seconds:.1f}" for own, peer in pairs)
        peaks = " / ".join(f"{own[-1].peak_mb:,}" if own else "–" for own in runs.values())
        cells = [case.name, ours, python, case.peer[0] if case.peer else "", theirs, ratios, peaks]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
