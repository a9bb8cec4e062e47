"""The fastest ways that were found to do the same work in Python.

Each imports and prepares, and returns the work to be timed. It runs in the folder of inputs.
"""

import json
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

Work = Callable[[], object]


def _rdkit(name: str) -> Any:
    from rdkit import Chem, RDLogger

    RDLogger.DisableLog("rdApp.*")
    if name.endswith(".sdf"):
        return Chem.MultithreadedSDMolSupplier(name, numWriterThreads=2)
    is_table = name.endswith(".csv")
    options = {"delimiter": ",", "smilesColumn": 1, "nameColumn": 0} if is_table else {}
    return Chem.MultithreadedSmilesMolSupplier(
        name, titleLine=is_table, numWriterThreads=2, **options
    )


def rdkit(name: str) -> Work:
    import rdkit.Chem  # noqa: F401

    return lambda: sum(mol is not None for mol in _rdkit(name))


def morgan() -> Work:
    from rdkit.Chem import rdFingerprintGenerator

    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
    return lambda: [generator.GetFingerprint(mol) for mol in _rdkit("molecules.csv") if mol]


def polars(ending: str) -> Work:
    import numpy as np
    import polars as pl
    from scipy.sparse import csr_array

    def read(name: str) -> Any:
        if ending == "xlsx":
            return pl.read_excel("network.xlsx", sheet_name=name)
        return getattr(pl, f"read_{ending}")(f"{name}.{ending}")

    def work() -> object:
        edges, nodes = read("edges"), read("nodes")
        ids = pl.Enum(nodes["id"])
        ends = [edges[end].cast(ids).to_physical().to_numpy() for end in ("source", "target")]
        matrix = csr_array((edges["amount"].to_numpy(), ends), (len(nodes),) * 2)
        return matrix, nodes.drop("id").to_numpy().astype(np.float32)

    return work


def igraph(name: str) -> Work:
    import igraph

    return lambda: igraph.Graph.Read(name)


def node_link() -> Work:
    import networkx as nx

    return lambda: nx.node_link_graph(json.loads(Path("network.json").read_text()))


def pyg_reader(reader: str, *arguments: str) -> Work:
    import torch_geometric.io

    return lambda: getattr(torch_geometric.io, reader)(*arguments)


def polars_grids(pattern: str, separator: str) -> Work:
    import polars as pl

    paths = sorted(Path().glob(pattern))
    return lambda: [
        pl.read_csv(own, has_header=False, separator=separator).to_numpy() for own in paths
    ]


def unpickle() -> Work:
    import numpy as np

    return lambda: np.nonzero(pickle.loads(Path("BA-2motif.pkl").read_bytes())[0])


def from_networkx() -> Work:
    import networkx as nx
    from torch_geometric.utils import from_networkx

    graph = nx.node_link_graph(json.loads(Path("network.json").read_text()))
    return lambda: from_networkx(graph)


def from_rdkit() -> Work:
    from rdkit.Chem.Descriptors import NumRadicalElectrons
    from torch_geometric.utils import from_rdmol

    # It fails on a few metals.
    mols = [mol for mol in _rdkit("molecules.csv") if mol and NumRadicalElectrons(mol) < 4]
    return lambda: list(map(from_rdmol, mols))


def _one_thread() -> None:
    """On two cores the thread pools of scikit-learn and NumPy fight, and are many times slower."""
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)


def probe(run: str, table: str) -> Work:
    """Five folds, each choosing among five penalties on a fifth of its rows."""
    import numpy as np
    import polars as pl
    from sklearn.linear_model import LogisticRegressionCV
    from sklearn.model_selection import ShuffleSplit, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    _one_thread()
    x, y = np.load(f"{run}/embeddings.npy"), pl.read_csv(table)["label"].to_numpy()
    fifth = ShuffleSplit(1, test_size=0.2, random_state=0)
    model = LogisticRegressionCV(Cs=np.logspace(-3, 0, 5), cv=fifth, max_iter=300)
    return lambda: cross_val_score(make_pipeline(StandardScaler(), model), x, y, cv=5)


def search(run: str) -> Work:
    import numpy as np

    def work() -> object:
        vectors = np.load(f"{run}/embeddings.npy", mmap_mode="r")
        gaps = np.einsum("ij,ij->i", vectors, vectors) - 2 * (vectors @ vectors[5])
        return np.argpartition(gaps, 11)[:11]

    return work


def layers() -> Work:
    """Only the correlations, communities and probes of the analysis."""
    import networkx as nx
    import numpy as np
    from scipy.stats import spearmanr
    from sklearn.linear_model import LogisticRegression

    _one_thread()

    def work() -> None:
        arrays = np.load("layers.npz")
        for layer in (arrays[name] for name in arrays if name.startswith("layer")):
            rho = spearmanr(layer).statistic
            np.corrcoef(layer.T, np.eye(6)[arrays["logits"].argmax(1)].T)
            nx.community.louvain_communities(nx.from_numpy_array(np.triu(rho * (rho >= 0.3), 1)))
            LogisticRegression(max_iter=300).fit(layer, arrays["labels"])

    return work
