"""What is timed. All of it runs in the folder of inputs.

python -m wide.cases NAME python|peer    prints the seconds of one side, without its preparation
"""

import json
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from . import peers
from .peers import Work

Side = Callable[[], Work]


@dataclass
class Case:
    name: str
    command: str | None = None
    python: Side | None = None
    peer: tuple[str, Side] | None = None
    stage: str | None = None
    """The only stage of the command that counts, among the timings in its `run.json`."""


DATA = {"molecules": "molecules.csv", "network": "edges.csv --nodes nodes.csv", "TU": "tu"}
PREPARATION = [f"embed {data} -o {name}-run --no-report" for name, data in DATA.items()]
PREPARATION += [f"inspect {DATA['network']} --depths 2 --seeds 1 --epochs 30 -o classifier"]
METRICS = ["probe", "kept", "faithfulness", "strict", "continuity", "sparsity"]


def package() -> Any:
    import glassgraph

    [getattr(glassgraph, name) for name in glassgraph.__all__]
    return glassgraph


def dataset(words: str) -> Any:
    path, _, nodes = words.partition(" --nodes ")
    return package().Dataset(path, nodes=nodes or None)


def model(name: str) -> Any:
    return package().Embedder.load(f"{name}-run", errors="nan")


def timed(work: Callable[..., object], *given: Callable[[], object]) -> Side:
    """What is `given` to the work is made before the clock starts."""
    return lambda: (package(), partial(work, *(make() for make in given)))[1]


def whole(found: Any) -> object:
    """All that the command works out for its files."""
    return found.vectors, found.explanations.scores, found.clusters, found.motifs()


def readers() -> Iterator[Case]:
    def reader(name: str, words: str, peer: str, side: Callable[..., Work], *given: str) -> Case:
        python = timed(lambda: dataset(words).info)
        return Case(f"read {name}", f"data info {words}", python, (peer, partial(side, *given)))

    for name, ending in {"SMILES CSV": "csv", "SMILES lines": "smi", "SDF": "sdf"}.items():
        yield reader(name, f"molecules.{ending}", "RDKit", peers.rdkit, f"molecules.{ending}")
    for name, ending in {"CSV": "csv", "Parquet": "parquet"}.items():
        words = f"edges.{ending} --nodes nodes.{ending}"
        yield reader(f"{name} tables", words, "Polars", peers.polars, ending)
    yield reader("xlsx", "network.xlsx", "Polars", peers.polars, "xlsx")
    yield reader("GraphML", "network.graphml", "igraph", peers.igraph, "network.graphml")
    yield reader("GML", "network.gml", "igraph", peers.igraph, "network.gml")
    yield reader("node-link JSON", "network.json", "NetworkX", peers.node_link)
    yield reader("TU", "tu", "PyG", peers.pyg_reader, "read_tu_data", "tu", "M")
    yield reader(
        "Planetoid", "planetoid", "PyG", peers.pyg_reader, "read_planetoid_data", "planetoid", "n"
    )
    yield reader("CSR npz", "network.npz", "PyG", peers.pyg_reader, "read_npz", "network.npz")
    yield reader("LINQS", "linqs", "Polars", peers.polars_grids, "linqs/*", "\t")
    yield reader("OGB", "ogb", "Polars", peers.polars_grids, "ogb/raw/*", ",")
    yield reader("pickle", "BA-2motif.pkl", "NumPy", peers.unpickle)


def objects() -> Iterator[Case]:
    def tables(library: str, reader: str) -> Any:
        read = getattr(__import__(library, fromlist=[reader]), reader)
        return package().Dataset(read("edges.parquet"), nodes=read("nodes.parquet"))

    def networkx() -> Any:
        import networkx as nx

        return package().Dataset(nx.node_link_graph(json.loads(Path("network.json").read_text())))

    def scipy() -> Any:
        import numpy as np
        from scipy.sparse import csr_array

        parts = np.load("network.npz")
        return package().Dataset(
            csr_array(tuple(parts[f"adj_{own}"] for own in ("data", "indices", "indptr")))
        )

    def rdkit() -> Any:
        from rdkit import Chem

        return package().Dataset(iter(Chem.SmilesMolSupplier("molecules.smi", titleLine=False)))

    kinds: dict[str, Callable[[], object]] = {
        "pandas": partial(tables, "pandas", "read_parquet"),
        "Polars": partial(tables, "polars", "read_parquet"),
        "Arrow": partial(tables, "pyarrow.parquet", "read_table"),
        "SciPy": scipy,
        "PyG network": lambda: package().Dataset(dataset(DATA["network"]).to_pyg()),
        "PyG graphs": lambda: package().Dataset(dataset("tu").to_pyg()),
    }
    for name, make in kinds.items():
        yield Case(f"take {name}", python=timed(len, make))
    yield Case("take NetworkX", python=timed(len, networkx), peer=("PyG", peers.from_networkx))
    yield Case("take RDKit", python=timed(len, rdkit), peer=("PyG", peers.from_rdkit))


def methods() -> Iterator[Case]:
    def train(name: str, params: dict[str, Any]) -> object:
        data = dataset(DATA[name])
        return whole(package().Embedder(errors="nan", **params).fit(data).embed(data))

    def apply(name: str) -> object:
        return whole(model(name).embed(dataset(DATA[name])))

    recipes: dict[str, dict[str, Any]] = {"default": {}, "paper": {"preset": "paper"}}
    recipes |= {method: {"method": method} for method in ("gsat", "adgcl", "mega")}
    recipes["feature gates"] = {"feature_gates": True}
    for name in ("molecules", "network"):
        for title, params in recipes.items():
            if name == "network" and title in ("adgcl", "mega"):
                continue
            params = params | ({"epochs": 1 if name == "molecules" else 3} if params else {})
            flags = [
                f"--{key.replace('_', '-')} {own}".removesuffix(" True")
                for key, own in params.items()
            ]
            words = f"embed {DATA[name]} {' '.join(flags)} --no-report -o out"
            yield Case(f"embed {name}, {title}", words, timed(partial(train, name, params)))
        words = f"embed {DATA[name]} --model {name}-run/model.safetensors"
        peer = ("RDKit Morgan", peers.morgan) if name == "molecules" else None
        yield Case(
            f"apply to {name}", f"{words} --no-report -o out", timed(partial(apply, name)), peer
        )
        report = timed(lambda found: found.report(), partial(embedded, name))
        yield Case(f"report on {name}", f"{words} -o out", report, stage="report")


def embedded(name: str) -> Any:
    found = model(name).embed(dataset(DATA[name]))
    found.similar("row:0")
    return found


def questions() -> Iterator[Case]:
    def evaluate(name: str, metric: str) -> object:
        return (
            model(name)
            .embed(dataset(DATA[name]))
            .evaluate(only=metric, baselines=metric != "probe")
        )

    pairs = [(name, metric) for name in ("molecules", "network") for metric in METRICS]
    for name, metric in [*pairs, ("TU", "edges")]:
        words, peer = f"evaluate {name}-run --no-report --only {metric}", None
        if metric == "probe":
            table = "nodes.csv" if name == "network" else "molecules.csv"
            words, peer = (
                f"{words} --no-baselines",
                ("scikit-learn", partial(peers.probe, f"{name}-run", table)),
            )
        if (name, metric) != ("network", "continuity"):
            yield Case(
                f"evaluate {name}, {metric}", words, timed(partial(evaluate, name, metric)), peer
            )
    similar = timed(lambda found: found.similar("row:5"), partial(embedded, "molecules"))
    yield Case(
        "similar",
        "similar molecules-run row:5",
        similar,
        ("NumPy", partial(peers.search, "molecules-run")),
    )
    explain = timed(lambda found: found.explanations[77].influence, partial(embedded, "network"))
    yield Case("explain a node", "explain network-run acct77", explain)


def inspections() -> Iterator[Case]:
    def arrays() -> object:
        import numpy as np

        return package().inspect(dict(np.load("layers.npz")))

    def sweep() -> object:
        return package().inspect(dataset(DATA["network"]), depths=range(1, 4), seeds=1, epochs=30)

    def saved() -> object:
        return package().inspect(Path("classifier/model.safetensors"), dataset(DATA["network"]))

    def gcn() -> Any:
        from torch_geometric.nn import GCN

        return GCN(24, 64, 3, 6)

    words = f"inspect {DATA['network']} --no-report -o out"
    yield Case("inspect a sweep", f"{words} --depths 1-3 --seeds 1 --epochs 30", timed(sweep))
    yield Case(
        "inspect a saved model", f"{words} --model classifier/model.safetensors", timed(saved)
    )
    words, peer = "inspect --activations layers.npz -o out", ("SciPy, scikit-learn", peers.layers)
    yield Case("inspect activations", f"{words} --no-report", timed(arrays), peer)
    yield Case("inspect with a report", words, timed(arrays))
    hooks = timed(
        lambda *given: package().inspect(*given), gcn, lambda: dataset(DATA["network"]).to_pyg()
    )
    yield Case("inspect a torch model", python=hooks)


CASES = {
    case.name: case
    for group in (readers, objects, methods, questions, inspections)
    for case in group()
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    case = CASES[sys.argv[1]]
    side = case.peer[1] if sys.argv[2] == "peer" and case.peer else case.python
    assert side
    work = side()
    start, busy = time.perf_counter(), time.process_time()
    work()
    print(json.dumps({"seconds": time.perf_counter() - start, "cpu": time.process_time() - busy}))
