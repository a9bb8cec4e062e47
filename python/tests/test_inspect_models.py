"""What `inspect` concludes about torch models, and what it leaves behind."""

import copy
import json
import random
import signal
import threading

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import torch_geometric.nn as pyg
from inspect_support import FEATURES, Gcn, ResidualGat, graphs, inspect, network, recorded, trained
from torch import nn
from torch_geometric.loader import DataLoader

from glassgraph.errors import InputError

DATA = network()


@pytest.fixture(scope="module")
def gat():
    torch.manual_seed(0)
    return trained(ResidualGat(), DATA)


def kinds(result):
    return {(finding["kind"], finding["layer"]) for finding in result.findings}


def relabelled(y):
    data = DATA.clone()
    data.y = y
    return data


def test_a_healthy_gat_has_no_findings_and_beats_its_untrained_self(gat):
    result = inspect(gat, DATA)
    assert result.findings == []
    figures = result.figures
    assert figures["test"]["accuracy"] > 0.8 and figures["untrained"]["accuracy"] < 0.5
    assert [own["what"] for own in figures["unavailable"]] == ["a recommended depth"]


def test_planted_dead_neurons_are_found_in_their_layer(gat):
    model = ResidualGat().requires_grad_(False)
    model.load_state_dict(gat.state_dict())
    model.norms[1].bias[:26] = -100
    assert {own for own in kinds(inspect(model, DATA)) if own[0] == "dead_neurons"} == {
        ("dead_neurons", "layer_3")
    }


def test_a_planted_collapse_is_found_in_its_layer(gat):
    # A bias this large drowns all that differs between nodes but one direction.
    model = ResidualGat()
    model.load_state_dict(gat.state_dict())
    model.norms[2].register_forward_hook(
        lambda _, x, out: 3 + out[:, :1] * torch.linspace(1, 2, 32) / 9
    )
    assert ("collapse", "layer_4") in kinds(inspect(model, DATA))


@pytest.fixture(scope="module")
def twins():
    torch.manual_seed(0)
    y = torch.where((DATA.y == 3) & (torch.rand(len(DATA.y)) < 0.5), 4, DATA.y)
    data = relabelled(y)
    return trained(ResidualGat(out=5), data).eval(), data


def test_planted_twin_classes_are_found(twins):
    result = inspect(*twins, class_names=list("abcde"))
    assert [own["classes"] for own in result.findings if own["kind"] == "entangled"] == [["d", "e"]]


def test_shuffled_labels_are_found():
    torch.manual_seed(0)
    data = relabelled(DATA.y[torch.randperm(len(DATA.y))])
    assert "not_trained" in {kind for kind, _ in kinds(inspect(trained(ResidualGat(), data), data))}


def test_ablation_reports_what_the_model_then_does(twins):
    model, data = twins
    result = inspect(model, data)
    model(data.x, data.edge_index)
    assert result.figures["ablations"]
    for ablation in result.figures["ablations"]:
        h, neurons = model.hidden[-1].detach().clone(), ablation["neurons"]
        h[:, neurons] = h[:, neurons].mean(0)
        right = (model.head(h).argmax(1) == data.y)[data.test_mask]
        assert ablation["score"][1] == pytest.approx(right.double().mean().item())


def test_the_numbers_are_the_commands(gat, command, tmp_path):
    result = inspect(gat, DATA, untrained=False, ablation=False, settings={})
    with torch.no_grad():
        logits = gat.eval()(DATA.x, DATA.edge_index)
    arrays = {f"layer_{at}": layer for at, layer in enumerate(gat.hidden, 1)}
    arrays |= {name: DATA[name] for name in ("edge_index", "train_mask", "val_mask", "test_mask")}
    arrays |= {"logits": logits, "labels": DATA.y, "features": DATA.x}
    np.savez(tmp_path / "layers.npz", **{name: own.numpy() for name, own in arrays.items()})
    command("inspect", "--activations", tmp_path / "layers.npz", "-o", tmp_path / "out")
    fsam = json.loads((tmp_path / "out/fsam.json").read_text())
    assert inspect(arrays, None, settings={}).figures == fsam
    # Only the paragraph that lists the modules is new.
    assert result.figures["diagnosis"][:-1] == fsam["diagnosis"]
    assert result.figures | {"diagnosis": None} == fsam | {"diagnosis": None}


def state(model):
    modules = [
        {
            name: (id(value), copy.copy(value) if isinstance(value, dict) else None)
            for name, value in vars(module).items()
        }
        for module in model.modules()
    ]
    tensors = [*model.parameters(), *model.buffers()]
    values = [(own.tolist(), own._version, own.requires_grad, id(own.grad)) for own in tensors]
    generators = (
        torch.get_rng_state().tolist(),
        np.random.get_state()[1].tolist(),
        random.getstate(),
    )
    return modules, values, generators, torch.is_grad_enabled()


class Restless(Gcn):
    """It changes itself whenever it runs, even in eval mode."""

    def __init__(self, fail_at):
        super().__init__(cached=True)
        self.norm, self.calls, self.fail_at = nn.BatchNorm1d(FEATURES), [], fail_at
        self.register_buffer("count", torch.zeros(1))

    def forward(self, x, edge_index):
        self.count += 1
        self.calls.append((random.random(), np.random.rand()))
        if len(self.calls) == self.fail_at:
            raise ZeroDivisionError("planted")
        return super().forward(F.dropout(self.norm(x), 0.1), edge_index)


# It fails while it is traced, recorded, run untrained and ablated.
@pytest.mark.parametrize("fail_at", [None, 2, 3, 4, 6])
def test_the_model_is_left_exactly_as_it_was(fail_at):
    torch.manual_seed(0)
    model = trained(Restless(None), DATA, epochs=10)
    model.calls, model.fail_at = [], fail_at
    model.conv2.eval()
    model.conv1.register_forward_hook(lambda *_: None)
    pending = model(DATA.x, DATA.edge_index).sum()
    model.conv1._cached_edge_index = None
    before = state(model)
    if fail_at is None:
        assert "is random even in eval mode" in str(inspect(model, DATA))
    else:
        with pytest.raises(ZeroDivisionError, match="planted"):
            inspect(model, DATA)
    assert state(model) == before
    assert len(model.calls) == 1
    pending.backward()


def test_ctrl_c_in_an_ablation_stops_it_and_restores_the_model(twins):
    (model, data), passes = twins, []

    def forward(model, data):
        passes.append(threading.current_thread())
        if len(passes) == 6:
            signal.raise_signal(signal.SIGINT)
        return model(data.x, data.edge_index)

    before = state(model)
    with pytest.raises(KeyboardInterrupt):
        inspect(model, data, forward=forward)
    assert state(model) == before
    assert passes == [threading.main_thread()] * 6


def test_weights_with_no_reset_are_not_left_trained_in_the_control():
    class Bare(nn.Module):
        def __init__(self):
            super().__init__()
            self.conv, self.weight = pyg.GCNConv(FEATURES, 16), nn.Parameter(torch.randn(16, 4))

        def forward(self, x, edge_index):
            return self.conv(x, edge_index).relu() @ self.weight

    assert "shuffled weight" in str(inspect(Bare(), DATA))


@pytest.mark.parametrize(
    ("task", "columns", "y"),
    [
        ("regression", 1, DATA.x[:, 0]),
        ("regression", 1, DATA.y),
        ("regression", 3, DATA.x[:, :3]),
        ("multilabel", 3, (DATA.x[:, :3] > 0).long()),
        ("multilabel", 4, F.one_hot(DATA.y).float()),
        (None, 4, None),
    ],
)
def test_other_outputs_are_never_classes(task, columns, y):
    result = inspect(Gcn(out=columns), relabelled(y))
    assert result.task == task
    assert (result.figures["class_names"], result.figures["test"]) == ([], None)
    assert [layer["layer"] for layer in result.layers] == ["layer_1", "layer_2"]


def test_an_output_that_may_be_either_is_asked_about():
    with pytest.raises(InputError, match="gives 9 columns, but the labels go up to 3"):
        inspect(Gcn(out=9), DATA)
    result = inspect(Gcn(out=9), DATA, task="embedding")
    assert len(result.layers) == 3 and result.figures["predicted_by_probe"]
    assert inspect(Gcn(out=9), DATA, task="regression").figures["class_names"] == []
    one_hot = inspect(Gcn(), relabelled(F.one_hot(DATA.y)), task="classification")
    assert one_hot.figures["label_counts"] == [100] * 4


@pytest.mark.parametrize("finish", [lambda x: x, lambda x: x.view(-1), lambda x: x.sigmoid()[:, 0]])
def test_one_logit_is_two_classes(finish):
    torch.manual_seed(1)
    model, data = Gcn(out=1).eval(), relabelled((DATA.y < 2).float())
    logits = model(DATA.x, DATA.edge_index).detach()
    model.finish = finish
    np.testing.assert_allclose(recorded(model, data)["logits"], logits, atol=1e-5)
    ones = int((logits > 0).sum())
    assert inspect(model, data).figures["predicted_counts"] == [len(logits) - ones, ones]


class GraphClassifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.gnn, self.head = pyg.GIN(FEATURES, 16, 2), nn.Linear(16, 3)

    def forward(self, x, edge_index, batch):
        return self.head(pyg.global_add_pool(self.gnn(x, edge_index).relu(), batch)).squeeze()


def test_a_loader_gives_the_same_however_it_shuffles_or_drops():
    model, dataset = GraphClassifier().eval(), graphs()
    plain = inspect(model, DataLoader(dataset, batch_size=32))
    generator = torch.Generator().manual_seed(1)
    before = generator.get_state()
    shuffled = DataLoader(dataset, batch_size=32, shuffle=True, drop_last=True, generator=generator)
    assert inspect(model, shuffled).figures == plain.figures
    assert torch.equal(before, generator.get_state())
    assert (plain.figures["level"], plain.figures["rows"]) == ("graph", 90)
    singly = inspect(model, DataLoader(dataset, batch_size=1), ablation=False)
    assert singly.figures["test"]["confusion"] == plain.figures["test"]["confusion"]


def test_loaders_by_part_hold_graphs_out_and_name_them():
    model, dataset = GraphClassifier().eval(), graphs()
    test = DataLoader(
        dataset, batch_size=8, sampler=torch.utils.data.SubsetRandomSampler(range(60, 90))
    )
    result = inspect(model, {"test": test, "train": dataset[:60]})
    answers = [model(own.x, own.edge_index, None).argmax() for own in dataset]
    wrong = {f"test[{at}]" for at in range(60, 90) if answers[at] != dataset[at].y}
    assert result.figures["held_out"]
    assert {row["id"] for row in result.tables["misclassified"]} == wrong != set()


def test_wrapped_and_unusable_models():
    model = Gcn()
    assert inspect(nn.DataParallel(model), DATA).figures == inspect(model, DATA).figures
    with torch.inference_mode():
        assert inspect(model, DATA).figures["untrained"] is not None
    with pytest.raises(InputError, match="has no shape yet"):
        inspect(pyg.GCN(-1, 8, 2, 4), DATA)
    with pytest.raises(InputError, match="needs PyG `Data`"):
        inspect(model, "edges.csv")
    with pytest.raises(TypeError, match="`depths` does not apply to a torch model"):
        inspect(model, DATA, depths=[1, 2])
