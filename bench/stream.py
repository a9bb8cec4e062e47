"""Embeds a long file of molecules with a saved model, and prints its rate and its peak memory.

    pip install -r bench/requirements.txt
    cargo build --release
    GLASSGRAPH_DATA=FOLDER python bench/stream.py [--count 2000000] [-- OPTIONS OF EMBED]

Two million molecules need about 17 GB of scratch space, which TMPDIR can move.
"""

import argparse
import csv
import itertools
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from run import RELEASE, data, glassgraph

# Each ends in an atom with a free valence.
GROUPS = ["C", "CC", "CO", "N", "O", "F", "Cl", "N#C", "CC(=O)", "FC(F)(F)", "C1CC1", "CN(C)"]
LINKERS = ["", "C", "CC", "CCC", "C(C)", "CO", "CN", "C(=O)", "CC(=O)N", "CS"]
# A terminal carbon, or a terminal oxygen with a single bond: either has a hydrogen to replace.
OPEN_START = re.compile(r"C[A-Zc](?![a-bd-z])|O[Cc](?!l)")
STAGE = re.compile(r"Embedding all (\d+)/")


def molecules(count: int) -> Iterator[str]:
    """The HIV set's molecules, each under many small substituents, so that nearly all differ."""
    with data("moleculenet/HIV.csv").open() as file:
        cores = [row["smiles"] for row in csv.DictReader(file) if OPEN_START.match(row["smiles"])]
    prefixes = [group + linker for linker in LINKERS for group in GROUPS]
    # The cores are taken in a stride, so that every stretch of the file has the same mix of sizes.
    for at in range(count):
        core, turn = at * 7919 % len(cores), at // len(cores)
        yield prefixes[(core + turn) % len(prefixes)] + cores[core]


def measure(*arguments: str | Path) -> None:
    start = time.perf_counter()
    marks: list[tuple[int, float]] = []
    with subprocess.Popen(
        [RELEASE / "glassgraph", *arguments], stderr=subprocess.PIPE, text=True
    ) as child:
        assert child.stderr
        # Without a terminal, the command prints a line at each tenth.
        for line in child.stderr:
            if found := STAGE.match(line):
                marks.append((int(found[1]), time.perf_counter() - start))
            elif line.startswith("error"):
                print(line, end="", file=sys.stderr)
        _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if status or not marks:
        sys.exit("the run failed" if status else "the file is too short to be streamed")
    print("\n| Molecules done | Seconds | Molecules a second |\n|---|---|---|")
    print(f"| The survey and the sample | {marks[0][1]:.1f} | |")
    for (before, then), (done, now) in itertools.pairwise(marks):
        print(f"| {done:,} | {now:.1f} | {(done - before) / (now - then):,.0f} |")
    peak = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    busy = usage.ru_utime + usage.ru_stime
    print(f"\n{seconds:.1f} s in all, {busy:.1f} s of processor time, and {peak:,} MB at the peak.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2_000_000)
    parser.add_argument("options", nargs="*", help="more options for embed")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        glassgraph(scratch / "model", "embed", data("moleculenet/BBBP.csv"), "--no-report")
        with (scratch / "long.csv").open("w") as file:
            file.write("id,smiles\n")
            file.writelines(f"M{at:09},{own}\n" for at, own in enumerate(molecules(given.count)))
        model = "--model", scratch / "model" / "model.safetensors"
        measure("embed", scratch / "long.csv", *model, "-o", scratch / "out", *given.options)


if __name__ == "__main__":
    main()
