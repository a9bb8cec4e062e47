"""Every kind of input gives the command's numbers, and its scores line up with the user's edges."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
import torch
from numpy.testing import assert_allclose, assert_array_equal
from rdkit import Chem
from sklearn.base import clone
from torch_geometric.data import Batch, Data, HeteroData
from torch_geometric.datasets import FakeDataset, KarateClub
from torch_geometric.loader import DataLoader

import glassgraph
from glassgraph import Dataset, Embedder, InputError, UnreadableError

QUICK = ["--dim", 32, "--epochs", 3, "--no-report"]


def quick(**params):
    return Embedder(dim=32, epochs=3, **params)


def close(a, b):
    assert_allclose(a, b, atol=2e-5)


@pytest.fixture(scope="module")
def payments():
    rng = np.random.default_rng(0)
    times = pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(rng.integers(0, 9999, 400), "h")
    edges = pd.DataFrame(
        {
            "payer": rng.integers(100, 160, 400),
            "payee": rng.integers(100, 160, 400),
            "amount": rng.lognormal(3, 1, 400).round(2),
            "channel": rng.choice(["card", "wire", None], 400),
            "when": times,
        }
    )
    nodes = pd.DataFrame({"id": rng.permutation(np.arange(100, 160)), "age": rng.random(60)})
    return edges, nodes


def test_molecules_give_the_commands_model_and_numbers(model, smiles, command, tmp_path):
    pd.DataFrame({"smiles": smiles}).to_csv(tmp_path / "in.csv", index=False)
    command("embed", tmp_path / "in.csv", "-o", tmp_path / "a", *QUICK)
    command(
        "embed", tmp_path / "in.csv", "--model", model.save(tmp_path / "m"), "-o", tmp_path / "b"
    )
    assert (tmp_path / "m").read_bytes() == (tmp_path / "a/model.safetensors").read_bytes()
    for run in (tmp_path / "a", tmp_path / "b"):
        assert_array_equal(np.load(run / "embeddings.npy"), model.transform(smiles))
        assert_array_equal(
            Embedder.load(run).transform(tmp_path / "in.csv"), model.transform(smiles)
        )
        ours = pd.DataFrame(model.explain(smiles).records())
        pd.testing.assert_frame_equal(ours, pd.read_csv(run / "edges.csv"), atol=1e-6)


@pytest.mark.parametrize(
    "form",
    [
        tuple,
        iter,
        np.array,
        pd.Series,
        pl.Series,
        pa.array,
        lambda all: pd.Series(all, dtype="category"),
        lambda all: np.array(all, object)[:, None],
        lambda all: pd.DataFrame(all),
        lambda all: pd.DataFrame({"c": all, "label": 1}),
        lambda all: pl.LazyFrame({"mass": 1.5, "SMILES": all}),
        lambda all: {"structure": all, "name": range(len(all))},
    ],
)
def test_any_container_of_smiles(model, smiles, form):
    assert_array_equal(model.transform(form(smiles)), model.transform(smiles))


def test_rdkit_molecules_keep_their_own_atoms_and_bonds(model, smiles):
    plain = Chem.MolFromSmiles(smiles[28])
    order = np.random.default_rng(0).permutation(plain.GetNumAtoms()).tolist()
    mol = Chem.AddHs(Chem.RenumberAtoms(plain, order))
    properties = list(mol.GetPropNames(True, True))
    frame = pd.DataFrame({"ROMol": [plain, mol], "name": ["a", "b"]})
    for data in ([smiles[28], mol], frame):
        close(*model.transform(data))
        known, found = model.explain(data)
        scores = {
            frozenset(ends): score
            for ends, score in zip(
                known.edges.tolist() and map(tuple, known.edges), known.scores, strict=True
            )
        }
        for bond, ends, score in zip(
            mol.GetBonds(), found.edges.tolist(), found.scores, strict=True
        ):
            assert ends == [bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()]
            is_to_hydrogen = max(ends) >= len(order)
            close(
                score, np.nan if is_to_hydrogen else scores[frozenset(order[end] for end in ends)]
            )
    assert list(mol.GetPropNames(True, True)) == properties


@pytest.mark.filterwarnings("ignore::glassgraph.UnseenWarning")
def test_the_bonds_of_a_smiles_string_are_in_rdkits_order(model, sample):
    every = pd.read_csv(sample("moleculenet/BBBP.csv")).smiles.dropna()
    mols = {text: Chem.MolFromSmiles(text) for text in every if "[H" not in text}
    mols = {text: mol for text, mol in mols.items() if mol is not None}
    assert len(mols) > 1500
    for mol, found in zip(mols.values(), model.explain(list(mols)), strict=True):
        bonds = [{bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()} for bond in mol.GetBonds()]
        assert list(map(set, found.edges.tolist())) == bonds


@pytest.mark.parametrize("form", [lambda own: own, pl.from_pandas, pa.Table.from_pandas])
def test_tables_give_the_commands_numbers(payments, form, command, tmp_path):
    edges, nodes = payments
    edges.to_csv(tmp_path / "edges.csv", index=False)
    nodes.to_csv(tmp_path / "nodes.csv", index=False)
    command(
        "embed",
        tmp_path / "edges.csv",
        "--nodes",
        tmp_path / "nodes.csv",
        "-o",
        tmp_path / "out",
        *QUICK,
    )
    data = Dataset(form(edges), nodes=form(nodes))
    found = quick().fit(data).embed(data)
    assert_array_equal(found.vectors, np.load(tmp_path / "out/embeddings.npy"))
    assert_array_equal(found.ids, nodes.id)
    assert_array_equal(found.explanations.edges, edges[["payer", "payee"]])
    close(found.explanations.scores, pd.read_csv(tmp_path / "out/edges.csv").score)


@pytest.mark.parametrize("name", ["id", None])
def test_node_ids_may_be_the_index(payments, name):
    edges, nodes = payments
    indexed = Dataset(edges, nodes=nodes.set_index("id").rename_axis(name))
    assert_array_equal(
        quick().fit_transform(indexed), quick().fit_transform(Dataset(edges, nodes=nodes))
    )


def test_rows_that_are_mirrored_blank_or_out_of_order_keep_their_places():
    rows = [(graph, *ends) for graph in range(6) for ends in nx.lollipop_graph(3, graph + 1).edges]
    clean = pd.DataFrame(rows, columns=["graph", "source", "target"])
    mirrored = clean.rename(columns={"source": "target", "target": "source"})
    messy = pd.concat([clean, mirrored, pd.DataFrame({"graph": [1], "source": [0]})])
    messy = messy.sample(frac=1, random_state=0).astype("Int64")
    model = quick().fit(clean)
    with pytest.raises(UnreadableError, match=f"position {messy.target.isna().argmax()} "):
        model.explain(messy)
    found = model.set_params(errors="nan").explain(messy)
    known = pd.concat([clean, mirrored]).assign(score=np.tile(model.explain(clean).scores, 2))
    close(found.scores, messy.merge(known.astype({"target": "Int64"}), how="left").score)
    own = messy.iloc[found.by_id(4).rows]
    assert (own.graph == 4).all() and len(own) == 16
    assert_array_equal(found.by_id(4).edges, own[["source", "target"]])


def test_scores_line_up_with_edge_index_in_any_order():
    data = KarateClub()[0]
    model = quick().fit(KarateClub())
    order = torch.randperm(data.num_edges, generator=torch.Generator().manual_seed(0))
    shuffled = Data(x=data.x, edge_index=data.edge_index[:, order])
    known, found = model.explain(data), model.explain(shuffled)
    assert len(np.unique(known.scores)) > 30
    close(found.scores, known.scores[order])
    assert_array_equal(found.edges.T, shuffled.edge_index)
    for explanation in (found.to_pyg(), found[3].to_pyg()):
        assert explanation.validate() and explanation.edge_index is shuffled.edge_index
    assert found[3].to_pyg().edge_mask.max() == 1


def test_collections_of_pyg_graphs():
    torch.manual_seed(0)
    dataset = FakeDataset(num_graphs=12, avg_num_nodes=15, avg_degree=3, num_channels=4, edge_dim=2)
    model = quick().fit(dataset)
    vectors, found = model.transform(dataset), model.explain(dataset)
    for form in (
        list(dataset),
        Batch.from_data_list(dataset),
        DataLoader(dataset, 5, shuffle=True),
    ):
        assert_array_equal(model.transform(form), vectors)
    assert_array_equal(model.transform(dataset[4]), vectors[4:5])
    for graph, own in zip(dataset, found, strict=True):
        assert_array_equal(own.edges.T, graph.edge_index)
        assert_array_equal(own.to_pyg().edge_mask, own.scores)
    assert_array_equal(Dataset(dataset).labels, dataset.y)


def test_direction_follows_from_the_arcs_and_their_values():
    ends = torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])
    graphs = [
        Data(edge_index=ends, num_nodes=3),
        Data(edge_index=ends[:, :3], num_nodes=3),
        Data(edge_index=ends, num_nodes=3, edge_attr=torch.tensor([1.0, 1, 2, 3])),
    ]
    assert [Dataset(own).info["directed"] for own in graphs] == [False, True, True]
    with pytest.raises(InputError, match="pass directed=False"):
        quick().fit(graphs[0]).transform(graphs[1])


def test_a_benchmark_means_the_same_through_pyg(sample):
    path = sample("planetoid_cora")
    close(quick().fit_transform(Dataset(path).to_pyg()), quick().fit_transform(path))


def test_networkx_is_read_as_its_graphml_is(tmp_path):
    graph = nx.les_miserables_graph()
    nx.set_node_attributes(graph, {node: len(node) / 3 for node in graph}, "age")
    nx.write_graphml(graph, tmp_path / "graph.graphml")
    graph = nx.relabel_nodes(graph, {"Valjean": (24601, "a"), "Javert": 7})
    found = quick().fit(graph).embed(graph)
    assert_array_equal(found.vectors, quick().fit_transform(tmp_path / "graph.graphml"))
    assert found.ids.tolist() == list(graph)
    assert list(map(tuple, found.explanations.edges)) == list(graph.edges)
    assert found.similar((24601, "a"), 2)["id"][0] in graph


def test_a_list_of_multigraphs():
    graphs = [
        nx.MultiDiGraph([(0, 1), (0, 1), (1, 0), *nx.path_graph(size).edges])
        for size in range(3, 9)
    ]
    found = quick().fit(graphs).explain(graphs)
    assert [own.id for own in found] == list(range(6))
    assert [list(map(tuple, own.edges)) for own in found] == [list(own.edges()) for own in graphs]


def test_sparse_matrices():
    matrix = nx.to_scipy_sparse_array(nx.karate_club_graph()).tocoo()
    x = np.random.default_rng(0).random((34, 3))
    model = quick().fit(Dataset(matrix.tocsr(), x=x))
    data = Data(
        x=torch.tensor(x),
        edge_index=torch.tensor(np.stack(matrix.coords)),
        edge_weight=torch.tensor(matrix.data),
    )
    known = model.embed(data)
    halves = np.append(np.tile(matrix.data / 2, 2), 0)
    ends = [np.append(np.tile(own, 2), 9) for own in matrix.coords]
    found = model.embed(Dataset(sp.coo_matrix((halves, ends)), x=sp.csr_array(x)))
    close(found.vectors, known.vectors)
    close(found.explanations.scores, np.append(np.tile(known.explanations.scores, 2), np.nan))


def test_a_file_keeps_a_row_for_each_record(model, tmp_path):
    (tmp_path / "in.smi").write_text("CCO ethanol\n\nC1C broken\nCCN amine\n")
    with pytest.raises(UnreadableError, match=r"position 1 \(line 3\)"):
        model.transform(tmp_path / "in.smi")
    found = (
        clone(model).set_params(errors="nan").fit(tmp_path / "in.smi").embed(tmp_path / "in.smi")
    )
    assert found.ids.tolist() == ["ethanol", "broken", "amine"]
    assert np.isnan(found.vectors[:, 0]).tolist() == [False, True, False]


ARCS = torch.tensor([[0, 1], [1, 0]])


@pytest.mark.parametrize(
    ("data", "error", "message"),
    [
        ([], InputError, "empty"),
        (pd.DataFrame({"smiles": []}), InputError, "empty"),
        ("CCO", FileNotFoundError, "in a list"),
        (None, TypeError, "NoneType"),
        ([1, 2], TypeError, "list of int"),
        ({"CC", "CO"}, TypeError, "no order"),
        (np.eye(3), TypeError, "sparse"),
        ([nx.path_graph(2), "CC"], InputError, "position 1"),
        ([nx.path_graph(2), nx.Graph()], InputError, "graph 1 has no nodes"),
        (sp.eye(2, 3), InputError, "square"),
        (-sp.eye(2), InputError, "negative"),
        (HeteroData(), InputError, "to_homogeneous"),
        (Data(edge_index=ARCS, num_nodes=1), InputError, "names others"),
        (Data(edge_index=ARCS, x=torch.tensor([[1.0], [torch.nan]])), InputError, "row 1"),
        (Data(edge_index=ARCS, num_nodes=2, edge_attr=torch.ones(3)), InputError, "edge_attr"),
        (pd.DataFrame({"x": [1.5], "z": [2.5]}), InputError, "source= and target="),
        (Dataset(["CC"], directed=True), InputError, "directed= does not apply"),
        (Dataset({"smiles": ["CC"], "a": [1]}, label="--b"), InputError, "label= names `--b`"),
        ({"source": [1, 2], "target": [1]}, InputError, "equally long"),
    ],
)
def test_bad_input_is_refused_with_its_cause(data, error, message):
    with pytest.raises(error, match=message):
        quick().fit(data)


def test_generators_come_with_their_answers():
    data = glassgraph.generate("ba2motifs", size=10, seed=1)
    graphs = data.to_pyg()
    assert len(graphs) == 10 and all(own.validate() and own.is_undirected() for own in graphs)
    assert {(int(own.y), int(own.edge_gt.sum())) for own in graphs} in (
        {(0, 10), (1, 12)},
        {(0, 12), (1, 10)},
    )
    with pytest.raises(InputError, match="tree-grid"):
        glassgraph.generate("nothing")


RING = pd.DataFrame({"source": [0, 1, 2, 3], "target": [1, 2, 3, 0]})


def test_the_numbers_of_a_node_tables_rows_are_no_ids():
    nodes = pd.DataFrame({"account": [3, 1, 2, 7], "age": [30.5, 41, 52, 63]})
    assert Dataset(RING, nodes=nodes).ids.tolist() == [3, 1, 2, 7, 0]
    assert Dataset(RING, nodes=nodes[["age"]]).ids.tolist() == [0, 1, 2, 3]
    with pytest.raises(InputError, match="index or its column `account`"):
        len(Dataset(RING, nodes=nodes.set_axis([2, 3, 0, 1])))


def test_a_column_of_cores_is_not_taken_for_the_molecules(model, smiles):
    frame = pd.DataFrame({"core": [Chem.MolFromSmiles("c1ccccc1")] * len(smiles), "smiles": smiles})
    frame["rings"] = [((0, 1), (2, 3, 4))] * len(smiles)
    assert_array_equal(model.transform(frame), model.transform(smiles))
    with pytest.raises(InputError, match="smiles="):
        quick().fit(frame.rename(columns={"smiles": "whole"}))


def test_a_column_of_graphs_keeps_its_index():
    frame = pd.DataFrame({"g": pd.Series(map(nx.path_graph, range(2, 6)))}).set_axis([3, 2, 1, 0])
    for data in (frame, frame.g):
        assert quick().set_output(transform="pandas").fit_transform(data).index.equals(frame.index)


def test_values_that_are_indexed_by_id_are_matched_by_it(payments):
    edges, nodes = payments
    odd = (nodes.id % 2).set_axis(nodes.id)
    for data in (edges, Dataset(edges, nodes=nodes)):
        model = quick().fit(data)
        for y in (odd[::-1], odd.to_dict()):
            found = model.embed(data, y).similar(100, k=59)
            assert_array_equal(found["label"].astype(int), found["id"] % 2)
    found = model.embed(data, nodes.id % 2).similar(100, k=59)
    assert_array_equal(found["label"].astype(int), found["id"] % 2)
    with pytest.raises(InputError, match="not distinct ids"):
        model.embed(edges.pipe(Dataset, nodes=nodes), odd.rename(str).add_prefix("x"))


def test_a_label_that_is_also_a_feature_is_refused(payments):
    edges, nodes = payments
    data = Dataset(edges, nodes=nodes.assign(churned=nodes.age > 0.5))
    with pytest.raises(InputError, match='label="churned"'):
        glassgraph.inspect(data, labels=nodes.age > 0.5)
    with pytest.raises(InputError, match='label="churned"'):
        quick(method="gsat").fit(data, nodes.age > 0.5)


def test_parts_of_a_collection_keep_their_own_edges(model, smiles):
    graphs = glassgraph.generate("ba2motifs", size=8).to_pyg()
    mols = [Chem.AddHs(Chem.MolFromSmiles(own)) for own in smiles[:8]]
    for fitted, items in ((quick().fit(graphs), graphs), (model, mols)):
        known, found = fitted.explain(items), fitted.explain(Dataset(items)[[5, 2, 2]])
        for at, own in zip([5, 2, 2], found, strict=True):
            assert own.id == at
            assert_array_equal(own.edges, known[at].edges)
            close(own.scores, known[at].scores)
    loader = DataLoader(graphs, 2, sampler=torch.utils.data.SubsetRandomSampler([6, 1, 3]))
    assert_array_equal(Dataset(loader).labels, [graphs[at].y.item() for at in (1, 3, 6)])


def test_answers_of_pyg():
    def labels(*ys):
        return Dataset([Data(edge_index=ARCS, num_nodes=2, y=torch.tensor([y])) for y in ys]).labels

    assert_array_equal(labels(0, 1, -1, -100), [0, 1, np.nan, np.nan])
    assert_array_equal(labels(-2, -1, 0), [-2, -1, 0])
    data = Data(edge_index=ARCS, num_nodes=4, train_mask=torch.tensor([0, 3]))
    data.test_mask = torch.tensor([[0, 1], [1, 0], [0, 0], [0, 0]]).bool()
    assert Dataset(data).info["split"] == [2, 0, 1]


def test_types_of_ids_and_columns_are_kept(model):
    big = 2**63 + 5
    assert Dataset(RING.astype("uint64") + np.uint64(big)).ids.tolist()[0] == big
    assert Dataset(RING.astype(float)).ids.tolist() == [0, 1, 2, 3]
    with pytest.raises(InputError, match="too large"):
        len(Dataset(RING * 4e16))
    frame = pd.DataFrame({"smiles": ["CCN", "CC", "CCO"], "id": pd.array([5, None, 1])})
    assert model.explain(frame).by_id(1).edges.shape == (2, 2)
    edges = pd.concat([RING] * 3).assign(tier=pd.Categorical([1, 2, 30] * 4))
    edges["wait"] = pd.array(pd.to_timedelta(np.arange(12), "h"), "duration[us][pyarrow]")
    roles = {own["name"]: own["role"] for own in Dataset(edges).info["columns"]}
    assert (roles["tier"], roles["wait"]) == ("feature: category", "feature: number")
