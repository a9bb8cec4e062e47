"""Arrays, sweeps and saved models, none of which needs torch."""

import json
import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from glassgraph import Dataset, Embedder, InputError, inspect

RNG = np.random.default_rng(0)
LABELS = np.arange(240) % 3
LAYER = RNG.normal(size=(240, 12)) + 2 * (np.arange(12) % 3 == LABELS[:, None])
SWEEP = {"depths": [1, 2], "seeds": 2, "epochs": 20}


@pytest.fixture(scope="module")
def tables():
    source = np.tile(np.arange(240), 2)
    edges = pd.DataFrame(
        {"source": source, "target": (source + 3 * RNG.integers(1, 39, 480)) % 240}
    )
    nodes = pd.DataFrame(LAYER.round(2)).add_prefix("f").assign(id=range(240))
    return edges, nodes.assign(kind=np.array(["ant", "bee", "cat"])[LABELS])


def test_arrays_are_read_whatever_their_type_and_order():
    plain = inspect({"layer_1": LAYER.astype(np.float32), "labels": LABELS})
    odd = inspect([np.asfortranarray(LAYER).astype(">f8")], labels=LABELS.tolist())
    assert odd.figures == plain.figures
    assert plain.findings == [] and plain.layers["probe_accuracy"][0] > 0.9
    assert list(pd.DataFrame(plain.tables["neurons"])["neuron"]) == list(range(12))


def test_a_result_prints_shows_saves_and_pickles(tmp_path):
    dead = np.where(np.arange(12) < 10, 0, LAYER)
    result = inspect([LAYER, dead], labels=LABELS, class_names=["<a>", "b", "c"])
    assert ("dead_neurons", "layer_2") in zip(
        result.findings["kind"], result.findings["layer"], strict=True
    )
    assert result.findings[0]["message"] in str(result)
    assert result._repr_html_().startswith("<iframe")
    assert result.save(tmp_path / "page.html").read_text(encoding="utf-8") == result.report().html
    assert pickle.loads(pickle.dumps(result)).tables == result.tables
    with pytest.raises(InputError, match="only a sweep"):
        result.save_model(tmp_path / "model")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": LAYER[:, 0]}, "`labels`.*not a whole number"),
        ({"labels": LAYER > 0}, "`labels` has shape"),
        ({"labels": LABELS[1:]}, "`labels` has 239 rows"),
        ({"labels": [[1], [1, 2]]}, "`labels` is no array"),
        ({"layers": 3}, "no layer 3"),
        ({"layers": ["conv"]}, "should be numbers"),
        ({"settings": {"analysis": {"alfa": 1}}}, "unknown field `alfa`"),
    ],
)
def test_bad_arrays_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        inspect([LAYER], **options)


def test_nan_is_reported_in_the_layer_where_it_starts():
    with pytest.raises(InputError, match="`layer_2` holds NaN"):
        inspect({"layer_1": LAYER, "layer_2": LAYER * np.nan, "logits": LAYER * np.nan})


def test_nothing_is_ignored_silently():
    with pytest.warns(UserWarning, match="ignored: lables"):
        inspect({"layer_1": LAYER, "lables": LABELS})
    with pytest.raises(TypeError, match="`seeds` does not apply to arrays"):
        inspect([LAYER], seeds=3)


def test_a_sweep_gives_the_commands_numbers_and_a_model_to_reuse(tables, command, tmp_path):
    edges, nodes = (tmp_path / f"{name}.csv" for name in ("edges", "nodes"))
    tables[0].to_csv(edges, index=False), tables[1].to_csv(nodes, index=False)
    flags = ["--label", "kind", "--depths", "1,2", "--seeds", "2", "--epochs", "20"]
    command("inspect", edges, "--nodes", nodes, *flags, "-o", tmp_path / "out")
    data = Dataset(tables[0], nodes=tables[1], label="kind")
    result = inspect(data, **SWEEP)
    assert result.figures == json.loads((tmp_path / "out/fsam.json").read_text())
    written = pd.read_csv(tmp_path / "out/predictions.csv")
    assert result.ids.tolist() == written["id"].tolist()
    columns = [f"p_{name}" for name in result.classes]
    np.testing.assert_allclose(result.probabilities, written[columns], atol=1e-6)
    for model in (result, result.save_model(tmp_path / "model")):
        again = inspect(model, data)
        assert again.figures["test"] == result.figures["test"]
        np.testing.assert_array_equal(again.probabilities, result.probabilities)


def test_a_sweep_takes_any_network():
    result = inspect(Dataset(nx.karate_club_graph(), label="club"), **SWEEP)
    assert result.tables["depths"]["depth"].tolist() == [1, 2]
    with pytest.raises(InputError, match="no labels"):
        inspect(nx.path_graph(9))


def test_an_embedder_is_inspected_beside_its_untrained_self(smiles):
    model = Embedder(dim=16, epochs=1, preset="paper").fit(smiles)
    result = inspect(model, smiles, labels=["c" in own for own in smiles])
    assert result.figures["level"] == "graph"
    assert not np.isnan(result.layers["untrained_probe_accuracy"]).any()


def test_torch_is_not_imported():
    script = """
import sys, numpy, glassgraph
glassgraph.inspect([numpy.random.rand(50, 4)])
glassgraph.inspect(glassgraph.generate("tree-cycles"), depths=1, seeds=1, epochs=1)
assert not {"torch", "ray", "pandas", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
