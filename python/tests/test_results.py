import copy
import json
from html import unescape
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import glassgraph
from glassgraph import Embedder, InputError

SVG = "{http://www.w3.org/2000/svg}"
MARKUP = '</script><img src=x onerror="alert(1)">'


@pytest.fixture(scope="module")
def gapped(model, smiles):
    """An embedding whose first row is unreadable."""
    return copy.copy(model).set_params(errors="nan").embed(["oops", *smiles])


@pytest.fixture(scope="module")
def run(command, smiles, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    frame = pd.DataFrame({"smiles": smiles, "label": ["N" in own for own in smiles]})
    frame.to_csv(folder / "in.csv", index=False)
    command("embed", folder / "in.csv", "-o", folder / "out", "--dim", 32, "--epochs", 3)
    return folder / "out", frame


def test_clusters_and_motifs_are_the_commands(run, model):
    folder, frame = run
    found, clusters = model.embed(frame), pd.read_csv(folder / "clusters.csv")
    assert_array_equal(found.clusters, clusters.cluster)
    assert_allclose(found.records()["novelty"], clusters.novelty, atol=1e-6)
    motifs = pd.read_csv(folder / "motifs.csv")
    assert len(motifs) > 3
    assert_array_equal(pd.DataFrame(found.motifs())[["name", "count"]], motifs[["smiles", "count"]])


def test_evaluate_gives_the_commands_figures(run, model, command):
    folder, frame = run
    command("evaluate", folder, "--split", "scaffold", "--folds", 3)
    known = json.loads((folder / "metrics.json").read_text())
    found = glassgraph.evaluate(model, frame.smiles, frame.label, split="scaffold", folds=3)
    for name in ("accuracy", "strict_ratio", "faithfulness_gap", "baselines"):
        assert found[name] == known[name] is not None
    assert found.records()["of"].tolist() == ["model", *known["baselines"]]
    assert f"{known['accuracy']:.3f}" in repr(found)


def test_answers_follow_the_users_rows(gapped, smiles):
    y = np.array([0, *("N" in own for own in smiles)])
    split = np.where(np.arange(len(y)) % 3, "train", "test")
    scores = gapped.explanations.scores
    found = gapped.evaluate(y, split=split, truth=scores > 0.3, only=["probe", "edges"])
    assert found["accuracy"] > 0.8 and found["edge_auc"] == 1
    with pytest.raises(InputError, match="y has 96 rows, but the data has 97"):
        gapped.evaluate(y[1:])
    with pytest.raises(InputError, match="choose one"):
        gapped.evaluate(y, split=split, folds=3)
    assert gapped.evaluate(np.arange(97) / 7, only="probe", baselines=False)["r2"] is not None


def test_similar_is_exact_and_names_the_users_rows(gapped, smiles):
    distances = np.linalg.norm(gapped.vectors - gapped.vectors[9], axis=1)
    for query in (9, "row:9"):
        found = gapped.similar(query, 4)
        assert_array_equal(found["row"], np.argsort(distances)[1:5])
        assert_array_equal(found["id"], found["row"])
        assert_allclose(found["distance"], np.sort(distances)[1:5], rtol=1e-4)
    both = gapped.similar([smiles[3], smiles[8]], k=1)
    assert [(own["query"], own["row"]) for own in both] == [(smiles[3], 4), (smiles[8], 9)]
    with pytest.raises(InputError, match="no id"):
        gapped.similar("nothing")


def test_similar_takes_other_graphs():
    graphs = [nx.cycle_graph(6), nx.star_graph(5), nx.path_graph(6), nx.wheel_graph(6)]
    model = Embedder(dim=8, epochs=2).fit(graphs)
    assert glassgraph.similar(model, graphs, graphs[::-1], k=1)["row"].tolist() == [3, 2, 1, 0]


def test_an_unreadable_row_has_nothing(gapped):
    assert gapped.clusters[0] == -1 and gapped.clusters[1:].min() == 0
    assert gapped.records()[0]["motifs"] is None
    assert gapped.explanations[0].scores.shape == (0,)
    assert gapped.explanations.records()[0]["graph"] == 1


def test_vectors_outlive_their_embedding_and_cannot_be_changed(model, smiles):
    vectors = model.embed(smiles).vectors
    model.embed(smiles[::-1])
    assert_array_equal(vectors, model.transform(smiles))
    with pytest.raises(ValueError, match="read-only"):
        vectors[0] = 0


def test_a_molecule_draws_each_bond_as_dark_as_its_score(model):
    found = model.explain(["c1ccccc1[N+](=O)[O-]"])[0]
    picture = ElementTree.fromstring(found._repr_svg_())
    shades = [float(path.get("stroke-opacity")) for path in picture.find(f"{SVG}g")]
    assert_allclose(sorted(shades), np.sort(found.scores) * 0.85, atol=0.006)
    assert {"N⁺", "O", "O⁻"} <= {text.text for text in picture.iter(f"{SVG}text")}


def test_a_node_draws_on_its_reach_alone():
    graph = nx.path_graph(30)
    found = Embedder(dim=8, epochs=2, settings={"layers": 2}).fit(graph).explain(graph)[0]
    assert found.influence[0] > 0 and not found.influence[4:].any()
    assert (found.records()[0]["source"], found.records()[0]["hops"]) == (0, 1)
    assert found.neighbours()[0]["id"] == 1


def test_users_text_stays_text():
    graph = nx.relabel_nodes(nx.karate_club_graph(), {0: MARKUP})
    found = Embedder(dim=8, epochs=2).fit(graph).embed(graph)
    picture = ElementTree.fromstring(found.explanations[0].to_svg())
    assert MARKUP in {title.text for title in picture.iter(f"{SVG}title")}
    report = found.report(title=MARKUP, colour_by={MARKUP: range(34)})
    for page in (found.records()._repr_html_(), report.html, report._repr_html_()):
        assert "onerror" in page and "<img src=x" not in page


def test_a_report_holds_what_it_is_given(run, model, tmp_path):
    _, frame = run
    found = model.embed(frame.assign(price="secret"))
    evaluation = found.evaluate(only="probe")
    report = found.report(colour_by={"length": frame.smiles.str.len()}, evaluation=evaluation)
    page = report.save(tmp_path / "report.html").read_text()
    data = json.loads(page.split('id="data">')[1].split("</script>")[0])
    assert [own["name"] for own in data["colourings"]] == ["cluster", "label", "length"]
    assert sorted(data["items"]["structures"]) == sorted(frame.smiles)
    assert data["evaluation"]["findings"] == evaluation["findings"]
    assert "secret" not in page
    assert page in unescape(report._repr_html_())
