import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn.exceptions
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import glassgraph
from glassgraph import Embedder, InputError, UnreadableError


def pipeline(**params):
    return make_pipeline(
        Embedder(dim=32, epochs=2, **params), StandardScaler(), LogisticRegression()
    )


@pytest.mark.parametrize(
    "check",
    [
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_valid_tag_types",
        "check_do_not_raise_errors_in_init_or_set_params",
    ],
)
def test_scikit_learns_own_checks_that_need_no_matrix(check):
    getattr(estimator_checks, check)("Embedder", Embedder())


def test_grid_search_in_worker_processes(smiles):
    y = ["N" in own for own in smiles]
    grid = {"embedder__keep": np.array([0.2, 0.5]), "embedder__dim": np.arange(16, 17)}
    search = GridSearchCV(pipeline(), grid, cv=2, n_jobs=2, error_score="raise").fit(smiles, y)
    assert search.best_score_ > 0.7
    chosen = search.best_estimator_[0].settings_
    assert (chosen["dim"], chosen["keep"]["end"]) == (16, search.best_params_["embedder__keep"])


def test_a_dataset_can_be_cross_validated():
    data = glassgraph.generate("ba2motifs", size=80)
    assert cross_val_score(pipeline(), data, data.labels, cv=2, error_score="raise").min() > 0.9


def test_a_clone_has_the_parameters_and_no_model(model):
    twin = clone(model)
    assert twin.get_params() == model.get_params()
    assert repr(twin) == "Embedder(dim=32, epochs=3)"
    for error in (sklearn.exceptions.NotFittedError, glassgraph.NotFittedError):
        with pytest.raises(error) as raised:
            twin.transform(["C"])
    assert isinstance(pickle.loads(pickle.dumps(raised.value)), glassgraph.NotFittedError)


def test_copies_give_the_same_vectors(model, smiles, tmp_path):
    loaded = Embedder.load(model.save(tmp_path / "model.safetensors"))
    for twin in (
        pickle.loads(pickle.dumps(model)),
        copy.deepcopy(model),
        loaded,
        clone(loaded).fit(smiles),
    ):
        assert_array_equal(twin.transform(smiles), model.transform(smiles))
    assert [path.name for path in tmp_path.iterdir()] == ["model.safetensors"]


def test_rows_depend_on_neither_order_nor_company_nor_threads_nor_labels(model, smiles):
    vectors = model.transform(smiles)
    assert (vectors.shape, vectors.dtype) == ((len(smiles), 32), np.float32)
    assert_array_equal(model.transform(smiles[5:6]), vectors[5:6])
    other = clone(model).set_params(threads=1)
    assert_array_equal(other.fit_transform(smiles[::-1], np.arange(len(smiles)) % 2), vectors[::-1])


def test_an_unreadable_molecule_is_named_by_its_position(model):
    with pytest.raises(UnreadableError, match=r"position 1 .*never closed.* 2 more") as raised:
        model.transform(["CCO", "C1CC", None, "CC", float("nan")])
    assert pickle.loads(pickle.dumps(raised.value)).positions == [1, 2, 4]


def test_or_gets_a_row_of_nan(model, smiles):
    lenient = clone(model).set_params(errors="nan")
    vectors = lenient.fit_transform(["oops", *smiles, ""])
    assert np.isnan(vectors[[0, -1]]).all()
    assert_array_equal(vectors[1:-1], model.transform(smiles))
    assert_array_equal(lenient.transform(["oops"]), np.full((1, 32), np.nan))
    with pytest.raises(UnreadableError):
        lenient.fit(["oops", None])


def test_frames_come_out_when_asked_for(model, smiles):
    frame = pd.DataFrame({"s": smiles, "mass": 1.0}, index=np.arange(len(smiles)) + 100)
    both = ColumnTransformer([("g", clone(model), ["s"])], remainder="passthrough")
    out = both.set_output(transform="pandas").fit_transform(frame)
    assert list(out.columns[[0, -1]]) == ["g__z0", "remainder__mass"]
    assert out.index.equals(frame.index)
    assert_array_equal(out.iloc[:, :32], model.transform(smiles))
    assert isinstance(
        copy.copy(model).set_output(transform="polars").transform(smiles), pl.DataFrame
    )


def test_gsat_alone_learns_from_y(smiles):
    y = np.where(["N" in own for own in smiles], "with", "without")
    taught = Embedder(method="gsat", epochs=60, dim=16, settings={"learning_rate": 0.01}).fit(
        smiles, y
    )
    assert (taught.embed(smiles).predictions == y).mean() > 0.85
    with pytest.raises(InputError, match="no labels"):
        clone(taught).fit(smiles)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"keep": 2}, "keep"),
        ({"keep": 0}, "above 0"),
        ({"dim": -1}, "dim"),
        ({"seed": "a"}, "seed"),
        ({"method": "pca"}, "pca"),
        ({"level": "node"}, "one network"),
        ({"level": "edge"}, "`graph` or `node`"),
        ({"errors": "skip"}, "'raise' or 'nan'"),
        ({"threads": 0}, "threads"),
        ({"device": "cuda"}, "`cpu` or `gpu`"),
        ({"settings": {"colour": 1}}, "colour"),
    ],
)
def test_a_bad_parameter_is_named(smiles, params, message):
    with pytest.raises(InputError, match=message):
        Embedder(**params).fit(smiles)


def test_a_damaged_model_file_is_refused(model, tmp_path):
    path = model.save(tmp_path / "model.safetensors")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="model.safetensors"):
        Embedder.load(path)
    with pytest.raises(FileNotFoundError):
        Embedder.load(tmp_path / "none")


def test_unseen_elements_are_reported(model):
    with pytest.warns(glassgraph.UnseenWarning, match="Br") as caught:
        model.transform(["CCBr"])
    assert caught[0].filename == __file__


def test_parameters_override_settings_and_a_loaded_model_has_only_its_own(model, smiles, tmp_path):
    assert Embedder(seed=0, epochs=1, settings={"seed": 4}).fit(smiles).settings_["seed"] == 0
    loaded = Embedder.load(model.save(tmp_path / "model"))
    assert repr(loaded) == "Embedder(dim=32, epochs=3, level='graph')"
    y = np.arange(len(smiles)) % 2
    assert set(loaded.set_params(method="gsat").fit(smiles, y).embed(smiles).predictions) <= {0, 1}


def test_work_that_cannot_fit_is_refused_until_the_limit_is_raised():
    network = glassgraph.generate("tree-cycles")
    model = Embedder(dim=8, epochs=1).fit(network)
    with pytest.raises(InputError, match="memory_gb=1"):
        model.set_params(memory_gb=0.001).transform(network)
    assert len(model.set_params(memory_gb=1).transform(network)) == len(network)
