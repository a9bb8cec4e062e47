"""Times glassgraph beside its peers, one after the other, and prints Markdown tables.

    pip install -r bench/requirements.txt .
    GLASSGRAPH_DATA=FOLDER python bench/run.py [PART ...]

The parts are embed, apply, tables, inspect and spearman, which share a table, and package, stream,
scale and wide, which also run by themselves and have options there. Both sides use every core, so
run it on an idle machine.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
RELEASE = BENCH.parent / "target" / "release"
OTHER_PARTS = ["package", "stream", "scale", "wide"]
NETWORKS = {
    "Cora": "citation_npz/cora.npz",
    "Photo": "amazon_photo/amazon_electronics_photo.npz",
    "Computers": "amazon_computers/amazon_electronics_computers.npz",
    "Coauthor CS": "coauthor_cs/ms_academic_cs.npz",
}


@dataclass
class Run:
    seconds: float
    peak_mb: int
    printed: str
    cpu_seconds: float

    def own_time(self, key: str = "seconds") -> "Run":
        """With the time that the program printed, which leaves out its start-up."""
        return replace(self, seconds=json.loads(self.printed)[key])


Rows = Iterator[tuple[str, Run, str, Run]]


def run(*command: str | Path) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    per_megabyte = 1 << (20 if sys.platform == "darwin" else 10)
    peak, busy = usage.ru_maxrss // per_megabyte, usage.ru_utime + usage.ru_stime
    return Run(time.perf_counter() - start, peak, printed, busy)


def median(runs: Iterator[Run]) -> Run:
    ordered = sorted(runs, key=lambda timed: timed.seconds)
    return ordered[len(ordered) // 2]


def peer(script: str, *arguments: str | Path) -> Run:
    return run(sys.executable, BENCH / script, *arguments)


def glassgraph(out: Path, *arguments: str | Path) -> tuple[Run, Any]:
    """A run and its record."""
    timed = run(RELEASE / "glassgraph", *arguments, "-o", out, "--force", "--quiet")
    return timed, json.loads((out / "run.json").read_text())


def data(name: str) -> Path:
    return Path(os.environ["GLASSGRAPH_DATA"]) / name


def embed(scratch: Path) -> Rows:
    for name in ["ba2motif", "mutagenicity", "PROTEINS"]:
        options = data(name), "--epochs", "5"
        ours, record = glassgraph(
            scratch / "out", "embed", *options, "--preset", "paper", "--no-report"
        )
        ours.seconds = statistics.median(record["epoch_seconds"])
        theirs = peer("pyg_peer.py", "ingenious", *options, "--tuned").own_time("seconds_per_epoch")
        yield f"An epoch of `--preset paper`, {name}", ours, "tuned PyG", theirs
        ours, _ = glassgraph(scratch / "out", "embed", data(name))
        theirs = replace(theirs, seconds=150 * theirs.seconds)
        yield f"A whole default run of `embed`, {name}", ours, "150 such epochs", theirs


def apply(scratch: Path) -> Rows:
    molecules, model = data("moleculenet/HIV.csv"), scratch / "model" / "model.safetensors"
    theirs = peer("small_peers.py", "morgan", molecules).own_time()
    for preset in ["default", "paper"]:
        options = "--preset", preset, "--epochs", "1", "--no-report"
        glassgraph(model.parent, "embed", data("moleculenet/BBBP.csv"), *options)
        ours, _ = glassgraph(scratch / "out", "embed", molecules, "--model", model, "--no-report")
        yield f"`embed --model`, {preset}, HIV.csv", ours, "RDKit, Morgan fingerprints", theirs


def tables(scratch: Path) -> Rows:
    for ids in ["numbers", "text"]:
        table = scratch / "edges.csv"
        peer("pandas_peer.py", table, "--make", ids)
        ours = median(run(RELEASE / "glassgraph", "data", "info", table) for _ in range(3))
        theirs = median(peer("pandas_peer.py", table).own_time() for _ in range(3))
        yield f"Reading 10 million edges, ids as {ids}", ours, "pandas and SciPy", theirs


def inspect(scratch: Path) -> Rows:
    config = scratch / "config.toml"
    config.write_text("seeds = 1\npenalties = []")
    for name, path in NETWORKS.items():
        ours, record = glassgraph(scratch / "out", "inspect", data(path), "--config", config)
        ours.seconds = record["timings"]["training depths"]
        theirs = peer("pyg_peer.py", "fsam", data(path), "--tuned").own_time("training_seconds")
        yield f"Training GCNs of depth 1 to 5, {name}", ours, "tuned PyG", theirs


def spearman(_: Path) -> Rows:
    size = "1000000", "256"
    ours = run(RELEASE / "examples" / "spearman", *size).own_time()
    theirs = peer("small_peers.py", "spearman", *size).own_time()
    yield "The Spearman matrix of 1,000,000 × 256", ours, "SciPy", theirs


def main() -> None:
    jobs: list[Callable[[Path], Rows]] = [embed, apply, tables, inspect, spearman]
    by_name = {job.__name__: job for job in jobs}
    names = sys.argv[1:] or [*by_name, *OTHER_PARTS]
    chosen = [by_name[name] for name in names if name not in OTHER_PARTS]
    build = "cargo", "build", "--release", "--workspace", "--bins", "--examples"
    os.environ["GLASSGRAPH_DATA"] = str(data("").resolve())
    subprocess.run(build, cwd=BENCH.parent, check=True)
    print("| Work | Seconds | Peak MB | Peer | Its seconds | Its peak MB | Times faster |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for job in chosen:
            for work, ours, name, theirs in job(Path(scratch)):
                cells = [work, f"{ours.seconds:.2f}", f"{ours.peak_mb:,}", name]
                cells += [f"{theirs.seconds:.2f}", f"{theirs.peak_mb:,}"]
                print(
                    "|", " | ".join(cells), f"| {theirs.seconds / ours.seconds:.1f} |", flush=True
                )
    for name in (own for own in names if own in OTHER_PARTS):
        print(flush=True)
        subprocess.run([sys.executable, "-m", name], cwd=BENCH, check=True)


if __name__ == "__main__":
    main()
