"""Scores the default recipe of `embed` with `evaluate`, and prints a Markdown table.

    GLASSGRAPH_DATA=FOLDER python bench/quality.py [--seeds N] [--set SETTING] [DATASET ...]

Figures are means over seeds, with the lowest in brackets. The probes of the baselines and of
the kept edges are those of seed 0. `--set` changes a setting, and then only the probe and the edge
AUC are measured.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path
from typing import Any

import planted
from run import RELEASE, data, glassgraph, run

BINARY = RELEASE / "glassgraph"
FOLDS, TENTH = ["--folds", "5"], ["--train-share", "0.1"]
# The path, the figure that a probe is judged by, and the options of `evaluate`.
DATASETS: dict[str, tuple[str, str, list[str]]] = {
    "BA2Motifs": ("ba2motif", "accuracy", []),
    "SPMotif": ("", "accuracy", FOLDS),
    **{kind: ("", "accuracy", []) for kind in planted.KINDS},
    "Mutagenicity": ("mutagenicity", "accuracy", ["--truth-class", "0"]),
    "BBBP": ("moleculenet/BBBP.csv", "roc_auc", ["--label", "p_np"]),
    "ENZYMES": ("ENZYMES", "accuracy", []),
    "PROTEINS": ("PROTEINS", "accuracy", []),
    "MUTAG": ("MUTAG", "accuracy", []),
    "DD": ("DD", "accuracy", []),
    "Tox21": ("moleculenet/tox21.csv", "roc_auc", ["--label", "NR-*,SR-*"]),
    "HIV": ("moleculenet/HIV.csv", "roc_auc", ["--label", "HIV_active"]),
    "benzene": ("benzene/benzene_smiles.csv", "accuracy", ["--label", "label", *FOLDS]),
    "Tree-Cycles": ("pgexplainer_syn/datasets.zip/syn3.pkl", "accuracy", FOLDS),
    "Tree-Grid": ("pgexplainer_syn/datasets.zip/syn4.pkl", "accuracy", FOLDS),
    "Cora": ("planetoid_cora", "accuracy", []),
    "CiteSeer": ("planetoid_citeseer", "accuracy", []),
    "Photo": ("amazon_photo/amazon_electronics_photo.npz", "accuracy", TENTH),
    "Computers": ("amazon_computers/amazon_electronics_computers.npz", "accuracy", TENTH),
}
HEADER = "Data|Seeds|Probe|Untrained|WL|Morgan|Kept edges|Edge AUC|Untrained|Strict|Seeds agree"


def find(name: str, scratch: Path) -> Path:
    if name in planted.KINDS:
        return planted.write(scratch, name)
    if name == "SPMotif":
        glassgraph(scratch / name, "data", "generate", "spmotif", "--size", "6000", "--seed", "1")
        return scratch / name
    return data(DATASETS[name][0])


def evaluate(folders: list[Path], *options: str | Path) -> list[Any]:
    run(BINARY, "evaluate", *folders, *options, "--quiet")
    return [json.loads((folder / "metrics.json").read_text()) for folder in folders]


def cell(runs: list[Any], *keys: str) -> str:
    for key in keys:
        runs = [(own or {}).get(key) for own in runs]
    if None in runs:
        return ""
    return f"{statistics.mean(runs):.3f}" + (f" ({min(runs):.3f})" if len(runs) > 1 else "")


def row(name: str, seeds: int, settings: list[str], scratch: Path) -> list[str]:
    path, (_, figure, given) = find(name, scratch), DATASETS[name]
    options: list[str | Path] = [*given]
    if name == "benzene":
        options += ["--truth", path.with_name("benzene_rationale_atoms.csv")]
    config, folders = scratch / "config.toml", [scratch / str(seed) for seed in range(seeds)]
    config.write_text("\n".join(settings))
    for folder in folders:
        glassgraph(folder, "embed", path, "--seed", folder.name, "--config", config, "--no-report")
    only = "probe,edges" if settings else "probe,edges,strict"
    runs = evaluate(folders, *options, "--only", only, "--no-baselines")
    # An untrained mask is as likely to be upside down as not, so one seed says little.
    masks = [None] if settings else evaluate(folders, *options, "--only", "edges")
    first = [None] if settings else evaluate(folders[:1], *options, "--only", "probe,kept")
    return [
        name,
        str(seeds),
        cell(runs, figure),
        *(cell(first, "baselines", other, figure) for other in ["untrained", "wl", "morgan"]),
        cell(first, "kept_edges", figure),
        cell(runs, "edge_auc"),
        cell(masks, "baselines", "untrained", "edge_auc"),
        cell(runs, "strict_ratio"),
        cell(runs[:1], "agreement", "edge_spearman"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", metavar="DATASET", default=list(DATASETS))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--set", action="append", default=[], metavar="SETTING")
    given = parser.parse_args()
    print(f"| {HEADER.replace('|', ' | ')} |\n|" + "---|" * (HEADER.count("|") + 1))
    for name in given.datasets:
        with tempfile.TemporaryDirectory() as scratch:
            print(
                "|", " | ".join(row(name, given.seeds, given.set, Path(scratch))), "|", flush=True
            )


if __name__ == "__main__":
    main()
