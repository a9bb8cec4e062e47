"""Runs glassgraph on a large generated network, and compares sampled training with whole batches.

    cargo build --release
    GLASSGRAPH_DATA=FOLDER python bench/scale.py [--nodes N] [million paper hub photo encoders]

Each part prints a Markdown table. A million nodes take 8 GB of memory and 6 GB of disk.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from run import NETWORKS, RELEASE, Run, data, glassgraph, run

PROGRAM = RELEASE / "glassgraph"
Arguments = tuple[str | Path, ...]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    print("|---" * len(names) + "|")


def report(work: str, timed: Run, estimate: str = "") -> None:
    row(work, f"{timed.seconds:.1f}", f"{timed.peak_mb * 2**20 / 1e9:.2f}", estimate)


def measure(work: str, out: Path, *arguments: str | Path) -> None:
    """Runs a job, beside the estimate with which it is refused when it may use no memory."""
    command = PROGRAM, *arguments, "-o", out.with_name("refused"), "--memory", "0"
    refusal = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    estimate = re.findall(r"about ([\d.]+) GB", refusal)[0]
    report(work, glassgraph(out, *arguments)[0], estimate)


def network(scratch: Path, nodes: int) -> Path:
    folder = scratch / "communities"
    if not folder.exists():
        run(PROGRAM, "data", "generate", "communities", "--size", str(nodes), "-o", folder)
    header(f"{nodes:,} nodes", "Seconds", "Peak GB", "Estimate")
    return folder


def million(scratch: Path, nodes: int) -> None:
    folder, out, model = network(scratch, nodes), scratch / "out", scratch / "model.safetensors"
    for job in ["embed", "inspect"]:
        measure(f"`{job}`", out, job, folder)
        (out / "model.safetensors").replace(model)
        measure(f"`{job} --model`", out, job, folder, "--model", model)


def paper(scratch: Path, nodes: int) -> None:
    folder = network(scratch, nodes)
    for options in ["--preset paper", "--method gsat"]:
        measure(f"`embed {options}`", scratch / "out", "embed", folder, *options.split())


def hub(scratch: Path, _: int) -> None:
    """Node 0 is linked to 100,000 others, which also form a ring of three classes."""
    draw, leaves = random.Random(0), range(1, 100_001)
    edges, nodes, out = scratch / "edges.csv", scratch / "nodes.csv", scratch / "out"
    lines = (f"0,{leaf}\n{leaf},{leaf % len(leaves) + 1}\n" for leaf in leaves)
    edges.write_text("source,target\n" + "".join(lines))
    kinds = (node // 100 % 3 for node in range(len(leaves) + 1))
    lines = (f"{node},{kind + draw.gauss(0, 1):.3f},c{kind}\n" for node, kind in enumerate(kinds))
    nodes.write_text("id,size,kind\n" + "".join(lines))
    given: Arguments = edges, "--nodes", nodes, "--label", "kind"
    header("A hub with 100,000 links", "Seconds", "Peak GB", "Estimate")
    for options in ["", "--preset paper"]:
        measure(f"`embed {options}`".replace(" `", "`"), out, "embed", *given, *options.split())
        for node, name in [("0", "the hub"), ("1", "a leaf")]:
            report(f"`explain` {name}", run(PROGRAM, "explain", out, node))
    measure("`inspect`", out, "inspect", *given)


def photo(scratch: Path, _: int) -> None:
    config, out = scratch / "config.toml", scratch / "out"
    header("Test accuracy on Photo, 3 seeds", *(f"Depth {depth}" for depth in range(1, 6)))
    for architecture in ["gcn", "sage", "gin"]:
        for sampling in ["never", "always"]:
            config.write_text(f"seeds = 3\npenalties = []\nmodel.sampling = '{sampling}'")
            options = "--architecture", architecture, "--config", config, "--no-report"
            glassgraph(out, "inspect", data(NETWORKS["Photo"]), *options)
            depths = json.loads((out / "fsam.json").read_text())["depths"]
            row(f"{architecture}, {sampling}", *(f"{own['accuracy']:.3f}" for own in depths))


def encoders(scratch: Path, _: int) -> None:
    config, out = scratch / "config.toml", scratch / "out"
    header("A probe's accuracy on Photo, 3 seeds", "never", "always")

    def accuracy(sampling: str, seed: int) -> float:
        config.write_text(f"preset = 'paper'\nseed = {seed}\nsampling = '{sampling}'")
        glassgraph(out, "embed", data(NETWORKS["Photo"]), "--config", config, "--no-report")
        run(PROGRAM, "evaluate", out, "--only", "probe", "--no-baselines", "--quiet")
        return float(json.loads((out / "metrics.json").read_text())["accuracy"])

    choices = "never", "always"
    means = (statistics.mean(accuracy(own, seed) for seed in range(3)) for own in choices)
    row("`--preset paper`", *(f"{mean:.3f}" for mean in means))


def main() -> None:
    parts: list[Callable[[Path, int], None]] = [million, paper, hub, photo, encoders]
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(by_name))
    parser.add_argument("--nodes", type=int, default=1_000_000)
    options = parser.parse_args()
    for name in options.parts or by_name:
        with tempfile.TemporaryDirectory() as scratch:
            by_name[name](Path(scratch), options.nodes)


if __name__ == "__main__":
    main()
