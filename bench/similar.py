"""Judges `glassgraph similar` and the motifs beside RDKit and NumPy. Each job prints Markdown.

    similar.py retrieval RUN MOLECULES.csv LABEL   same-class neighbours, beside Morgan/Tanimoto
    similar.py motifs RUN MOLECULES.csv            whether RDKit reads and finds each motif
    similar.py speed [ITEMS]                       one query among a million 256-wide vectors

RUN is a folder that `embed` made of MOLECULES.csv, which has a column `smiles`.
"""

import csv
import json
import random
import sys
import tempfile
from pathlib import Path
from typing import Any

from run import RELEASE, median, run

BINARY = RELEASE / "glassgraph"
NEIGHBOURS = 10
QUERIES_PER_CLASS = 1000
NUMPY_SEARCH = """
import sys, numpy as np
vectors = np.load(sys.argv[1], mmap_mode="r")
gaps = np.einsum("ij,ij->i", vectors, vectors) - 2 * (vectors @ vectors[5])
near = np.argpartition(gaps, 11)[:11]
print(near[np.argsort(gaps[near])])
"""


def table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def embedded(folder: Path, path: Path) -> list[tuple[dict[str, str], Any]]:
    """Each of the run's records, with its molecule if RDKit can read that."""
    from rdkit import Chem, RDLogger

    RDLogger.DisableLog("rdApp.*")
    listed = folder / "rejected.csv"
    rejected = {int(row["line"]) for row in table(listed)} if listed.exists() else set()
    with path.open(newline="") as file:
        reader = csv.DictReader(file)
        rows = [row for row in reader if reader.reader.line_num not in rejected]
    assert len(rows) == len(table(folder / "clusters.csv")), "the run is of other data"
    return [(row, Chem.MolFromSmiles(row["smiles"])) for row in rows]


def retrieval(folder: Path, path: Path, label: str) -> None:
    import numpy as np
    from rdkit import DataStructs
    from rdkit.Chem import rdFingerprintGenerator

    records = embedded(folder, path)
    known = [at for at, (row, molecule) in enumerate(records) if molecule and row[label]]
    classes = {at: records[at][0][label] for at in known}
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
    prints = {at: generator.GetFingerprint(records[at][1]) for at in known}
    # Files are often sorted by class, so ties must not go to the earlier row.
    random.Random(0).shuffle(known)
    library = [prints[at] for at in known]

    def morgan(query: int) -> list[int]:
        similarity = np.array(DataStructs.BulkTanimotoSimilarity(prints[query], library))
        return [known[at] for at in np.argsort(-similarity, kind="stable")[: NEIGHBOURS + 1]]

    def ours(queries: list[int]) -> list[list[int]]:
        with tempfile.NamedTemporaryFile("w", suffix=".txt") as file:
            file.write("".join(f"row:{query}\n" for query in queries))
            file.flush()
            # More than are needed, since some have no label.
            count = str(10 * NEIGHBOURS)
            found = run(BINARY, "similar", folder, "--queries", file.name, "-n", count, "--json")
        place = {item: at for at, item in enumerate(known)}
        lists = []
        for answer in json.loads(found.printed):
            near = [own for own in answer["neighbours"] if own["row"] in place]
            near.sort(key=lambda own: (own["distance"], place[own["row"]]))
            lists.append([own["row"] for own in near])
        return lists

    def precision(queries: list[int], lists: list[list[int]]) -> float:
        hits = [
            classes[other] == classes[query]
            for query, near in zip(queries, lists, strict=True)
            for other in [other for other in near if other != query][:NEIGHBOURS]
        ]
        return sum(hits) / len(hits)

    print(f"| {label} | Queries | Chance | glassgraph | Morgan/Tanimoto |\n|---|---|---|---|---|")
    for name in sorted(set(classes.values())):
        members = [at for at in known if classes[at] == name]
        queries = members[:QUERIES_PER_CLASS]
        figures = [
            (len(members) - 1) / (len(known) - 1),
            precision(queries, ours(queries)),
            precision(queries, [morgan(query) for query in queries]),
        ]
        print(f"| {name} | {len(queries):,} |", " | ".join(f"{x:.3f}" for x in figures), "|")


def motifs(folder: Path, path: Path) -> None:
    from rdkit import Chem

    molecules = [molecule for _, molecule in embedded(folder, path)]
    names = [row["smiles"] for row in table(folder / "motifs.csv")]
    patterns = [Chem.MolFromSmarts(name) for name in names]
    found = [
        bool(patterns[int(motif)]) and molecule.HasSubstructMatch(patterns[int(motif)])
        for molecule, row in zip(molecules, table(folder / "clusters.csv"), strict=True)
        for motif in row["motifs"].split(";")
        if molecule and motif
    ]
    checks = {
        "Motifs that are valid SMARTS": [bool(pattern) for pattern in patterns],
        "Motifs that are valid SMILES, unsanitised": [
            bool(Chem.MolFromSmiles(name, sanitize=False)) for name in names
        ],
        "Motifs that are also molecules": [bool(Chem.MolFromSmiles(name)) for name in names],
        "Occurrences that RDKit finds too": found,
    }
    print("| Check | Passed | Of |\n|---|---|---|")
    for check, passed in checks.items():
        print(f"| {check} | {sum(passed):,} | {len(passed):,} |")


def speed(items: int) -> None:
    """Tiny molecules and a shallow model make the run quickly; a scan costs the same for any."""
    draw = random.Random(0)
    ends = ["C", "N", "O", "F", "Cl", "Br", "I", "S", "P", "B", "[SiH3]", "[SeH]", "[O-]", "[NH3+]"]
    rows = [
        f"M{item},{draw.choice(ends)}C({draw.choice(ends)}){draw.choice(ends)}\n"
        for item in range(items)
    ]
    with tempfile.TemporaryDirectory() as name:
        few, many, config = (Path(name, own) for own in ["few.csv", "many.csv", "shallow.toml"])
        trained, out = Path(name, "trained"), Path(name, "out")
        few.write_text("id,smiles\n" + "".join(rows[:1000]))
        many.write_text("id,smiles\n" + "".join(rows))
        config.write_text("layers = 1\ndim = 256\nepochs = 2\n")
        embed: list[str | Path] = [BINARY, "embed", "-q", "--no-report", "--format", "parquet"]
        run(*embed, few, "--preset", "paper", "--config", config, "-o", trained)
        run(*embed, many, "--model", trained / "model.safetensors", "-o", out)
        batch = Path(name, "batch.txt")
        batch.write_text("".join(f"M{item}\n" for item in range(100)))
        commands: dict[str, list[str | Path]] = {
            "`similar`, an id": [BINARY, "similar", out, "M5"],
            "`similar`, a new SMILES": [BINARY, "similar", out, "OCCN"],
            "`similar`, 100 ids": [BINARY, "similar", out, "--queries", batch],
            "NumPy, a row": [sys.executable, "-c", NUMPY_SEARCH, out / "embeddings.npy"],
        }
        print(f"| Among {items:,} vectors | Seconds, with start-up |\n|---|---|")
        for words, command in commands.items():
            print(f"| {words} | {median(run(*command) for _ in range(5)).seconds:.2f} |")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["retrieval", folder, path, label]:
            retrieval(Path(folder), Path(path), label)
        case ["motifs", folder, path]:
            motifs(Path(folder), Path(path))
        case ["speed", *items]:
            speed(int(items[0]) if items else 1_000_000)
        case _:
            sys.exit(__doc__)
