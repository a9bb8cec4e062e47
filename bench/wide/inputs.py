"""Seeded inputs in every format. Nothing was tuned on them.

python -m wide.inputs FOLDER MOLECULES NODES
"""

import csv
import json
import os
import pickle
import random
import sys
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import polars as pl
import scipy.sparse as sp
import xlsxwriter
from rdkit import Chem, RDLogger

CLASSES, FEATURES, EDGES_PER_NODE, LAYER_WIDTH = 6, 24, 5, 64


def molecules(folder: Path, count: int) -> None:
    """Each joins two of Tox21's small molecules. The label is whether it has an aromatic N."""
    with (Path(os.environ["GLASSGRAPH_DATA"]) / "moleculenet/tox21.csv").open() as file:
        halves = [row["smiles"] for row in csv.DictReader(file) if len(row["smiles"]) < 32]
    draw, made = random.Random(count), dict[str, Any]()
    while len(made) < count:
        text = "".join(draw.sample(halves, 2))
        if mol := Chem.MolFromSmiles(text):
            made[text] = mol
    names, labels = [f"m{at}" for at in range(count)], [int("n" in text) for text in made]
    table = pl.DataFrame({"id": names, "smiles": list(made), "label": labels})
    table.write_csv(folder / "molecules.csv")
    table.select("smiles", "id").write_csv(
        folder / "molecules.smi", separator=" ", include_header=False
    )
    with Chem.SDWriter(str(folder / "molecules.sdf")) as writer:
        for mol in made.values():
            # Coordinates take long to find, and no longer to read.
            mol.AddConformer(Chem.Conformer(mol.GetNumAtoms()))
            writer.write(mol)
    collections(folder, list(made.values()), np.array(labels))


def collections(folder: Path, mols: list[Any], labels: Any) -> None:
    """The same molecules in the benchmarks' layouts."""
    grids = [Chem.GetAdjacencyMatrix(mol) for mol in mols]
    arcs, sizes = [np.argwhere(grid) for grid in grids], np.array(list(map(len, grids)))
    elements = np.array([atom.GetAtomicNum() % 12 for mol in mols for atom in mol.GetAtoms()])
    starts = np.cumsum(sizes) - sizes
    once = [own[own[:, 0] < own[:, 1]] for own in arcs]
    files = {
        "tu/M_A.txt": np.vstack([own + at + 1 for own, at in zip(arcs, starts, strict=True)]),
        "tu/M_graph_indicator.txt": np.repeat(np.arange(len(mols)) + 1, sizes),
        "tu/M_node_labels.txt": elements,
        "tu/M_graph_labels.txt": labels,
        "tu/M_edge_gt.txt": np.concatenate([own.max(axis=1) < 6 for own in arcs]),
        "ogb/raw/edge.csv.gz": np.vstack(once),
        "ogb/raw/num-node-list.csv.gz": sizes,
        "ogb/raw/num-edge-list.csv.gz": np.array(list(map(len, once))),
        "ogb/raw/node-feat.csv.gz": np.eye(12)[elements],
        "ogb/raw/graph-label.csv.gz": labels,
    }
    for name, values in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(folder / name, values, fmt="%d", delimiter=",")
    padded = np.stack([np.pad(grid, (0, 25))[:25, :25] for grid in grids]).astype(np.float32)
    features = np.full((len(mols), 25, 10), 0.1, np.float32)
    (folder / "BA-2motif.pkl").write_bytes(pickle.dumps((padded, features, np.eye(2)[labels])))


def network(folder: Path, count: int) -> None:
    """Communities with skewed degrees and noisy features."""
    rng, size = np.random.default_rng(count), count * EDGES_PER_NODE
    labels = np.arange(count) % CLASSES
    sources = rng.integers(0, count, size)
    groups = np.where(rng.random(size) < 0.75, labels[sources], rng.integers(0, CLASSES, size))
    targets = (rng.random(size) ** 2 * (count // CLASSES)).astype(int) * CLASSES + groups
    ends = np.unique(np.sort(np.stack([sources, targets], 1)[sources != targets]), axis=0)
    ends = rng.permutation(ends)
    x = (
        rng.normal(size=(CLASSES, FEATURES))[labels] / 4 + rng.normal(size=(count, FEATURES))
    ).round(3)

    ids = np.array([f"acct{at}" for at in range(count)])
    amounts = rng.lognormal(3, 1, len(ends)).round(2)
    edges = pl.DataFrame({"source": ids[ends[:, 0]], "target": ids[ends[:, 1]], "amount": amounts})
    nodes = pl.DataFrame(
        {"id": ids, "label": labels, **{f"f{at}": own for at, own in enumerate(x.T)}}
    )
    with xlsxwriter.Workbook(folder / "network.xlsx") as book:
        for name, table in {"edges": edges, "nodes": nodes}.items():
            table.write_csv(folder / f"{name}.csv")
            table.write_parquet(folder / f"{name}.parquet")
            table.write_excel(book, name)
    graph = nx.Graph()
    graph.add_nodes_from((row.pop("id"), row) for row in nodes[:, :6].to_dicts())
    graph.add_weighted_edges_from(edges.iter_rows(), weight="amount")
    nx.write_graphml(graph, folder / "network.graphml")
    nx.write_gml(
        nx.convert_node_labels_to_integers(nx.Graph(graph.edges(data=True))), folder / "network.gml"
    )
    (folder / "network.json").write_text(json.dumps(nx.node_link_data(graph)))

    adjacency = sp.csr_array((np.ones(len(ends), np.float32), ends.T), (count, count))
    citations(folder, adjacency + adjacency.T, labels, rng)
    layers = {
        f"layer_{at}": np.maximum(x @ rng.normal(size=(FEATURES, LAYER_WIDTH)), 0).astype("f4")
        for at in (1, 2, 3)
    }
    logits = 2 * np.eye(CLASSES)[labels] + rng.normal(size=(count, CLASSES))
    np.savez(folder / "layers.npz", labels=labels, logits=logits, edge_index=ends.T, **layers)  # type: ignore[arg-type]


def citations(folder: Path, adjacency: Any, labels: Any, rng: np.random.Generator) -> None:
    """The same edges with bags of words, in the benchmarks' layouts."""
    count = len(labels)
    places = (
        np.repeat(np.arange(count), 15),
        (rng.integers(0, 300, (count, 15)) + 30 * labels[:, None]).ravel(),
    )
    words = (sp.csr_matrix((np.ones(15 * count), places), (count, 500)) > 0).astype(np.float32)
    parts = {
        f"{name}_{part}": getattr(matrix, part)
        for name, matrix in {"adj": adjacency, "attr": words}.items()
        for part in ("data", "indices", "indptr", "shape")
    }
    np.savez(folder / "network.npz", labels=labels, **parts)

    for name in ("linqs", "planetoid"):
        (folder / name).mkdir()
    np.savetxt(folder / "linqs/n.cites", np.transpose(sp.triu(adjacency).nonzero()), "%d", "\t")
    content = np.column_stack([np.arange(count), words.toarray().astype(np.int32), labels])
    pl.DataFrame(content).write_csv(
        folder / "linqs/n.content", separator="\t", include_header=False
    )
    y, known = np.eye(CLASSES, dtype=np.int32)[labels], count * 4 // 5
    lists = np.split(adjacency.indices, adjacency.indptr[1:-1])
    pickles = {"x": words[:60], "allx": words[:known], "tx": words[known:]}
    pickles |= {"y": y[:60], "ally": y[:known], "ty": y[known:]}
    pickles["graph"] = {node: own.tolist() for node, own in enumerate(lists)}
    for name, value in pickles.items():
        (folder / f"planetoid/ind.n.{name}").write_bytes(pickle.dumps(value, 4))
    np.savetxt(folder / "planetoid/ind.n.test.index", np.arange(known, count), "%d")


if __name__ == "__main__":
    RDLogger.DisableLog("rdApp.*")
    molecules(Path(sys.argv[1]), int(sys.argv[2]))
    network(Path(sys.argv[1]), int(sys.argv[3]))
