"""Hooks record the very tensors that a model passes from layer to layer."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import torch_geometric.nn as pyg
from inspect_support import CLASSES, FEATURES, Gcn, ResidualGat, graphs, inspect, network, recorded
from torch import nn
from torch_geometric.data import Batch
from torch_geometric.utils import scatter

from glassgraph.errors import InputError

DATA = network(120)


def assert_layers(arrays, expected):
    layers = [array for name, array in arrays.items() if name != "logits"]
    assert len(layers) == len(expected)
    for layer, tensor in zip(layers, expected, strict=True):
        np.testing.assert_allclose(layer, tensor.detach().flatten(1), atol=1e-6)


class Handmade(nn.Module):
    """Its `body` returns the logits and the layers."""

    def __init__(self, body):
        super().__init__()
        self.first, self.conv = pyg.GCNConv(FEATURES, 16), pyg.SAGEConv(16, 16)
        self.other, self.skip = pyg.GCNConv(FEATURES, 16), nn.Linear(FEATURES, 16)
        self.act, self.norm, self.spread = nn.ReLU(inplace=True), pyg.PairNorm(), pyg.APPNP(2, 0.1)
        self.head, self.wide_head = nn.Linear(16, CLASSES), nn.Linear(32, CLASSES)
        self.gru, self.virtual = nn.GRU(16, 16), nn.Embedding(1, 16)
        self.weight, self.body = nn.Parameter(torch.randn(16, CLASSES)), body

    def forward(self, x, edge_index):
        logits, self.hidden = self.body(self, x, edge_index)
        return logits


def shared_modules(m, x, edges):
    hidden = [m.act(m.first(x, edges))]
    for _ in range(2):
        hidden.append(m.act(m.norm(m.conv(hidden[-1], edges))))
    return m.head(hidden[-1]).log_softmax(1), hidden


def linear_skip_in_place(m, x, edges):
    skip, h = m.skip(x), m.first(x, edges)
    h += skip
    h.relu_()
    return m.head(h), [h]


def side_loss(m, x, edges):
    h = F.gelu(m.first(x, edges))
    m.penalty = (h**2).mean()
    return h @ m.weight, [h]


def joined_heads(m, x, edges):
    h = F.elu(torch.cat([m.first(x, edges), m.other(x, edges)], dim=1))
    return m.wide_head(h), [h]


def propagated_logits(m, x, edges):
    h = m.skip(x).relu()
    return m.spread(m.head(h), edges), [h]


def jumping(m, x, edges):
    first = m.first(x, edges).relu()
    second = m.conv(first, edges).relu()
    return m.wide_head(torch.cat([first, second], 1)), [first, second]


def by_hand(m, x, edges):
    h = scatter(m.skip(x)[edges[0]], edges[1], dim_size=len(x)).relu()
    return m.head(h), [h]


def recurrent(m, x, edges):
    messages = m.first(x, edges).relu()
    h = m.gru(messages.unsqueeze(0))[0].squeeze(0)
    return m.head(h), [messages, h]


def virtual_node(m, x, edges):
    first = m.first(x, edges).relu() + m.virtual(torch.zeros(len(x), dtype=torch.long))
    return m.head(first), [first]


BODIES = [shared_modules, linear_skip_in_place, side_loss, joined_heads, propagated_logits, jumping]
BODIES += [by_hand, recurrent, virtual_node]


@pytest.mark.parametrize("model", [Gcn(), ResidualGat(), *map(Handmade, BODIES)])
def test_layers_are_read_after_their_activations(model):
    arrays = recorded(model, DATA)
    logits = model.eval()(DATA.x, DATA.edge_index)
    assert_layers(arrays, model.hidden)
    np.testing.assert_allclose(arrays["logits"], logits.detach(), atol=1e-6)


@pytest.mark.parametrize("body", [side_loss, linear_skip_in_place])
def test_ablation_changes_the_neurons_that_the_head_reads(body):
    model = Handmade(body).eval()
    logits = recorded(model, DATA, rerun=(1, [(2, -3.0), (5, 7.0)]))["logits"]
    model(DATA.x, DATA.edge_index)
    h = model.hidden[0].detach().clone()
    h[:, 2], h[:, 5] = -3.0, 7.0
    expected = h @ model.weight if body is side_loss else model.head(h)
    np.testing.assert_allclose(logits, expected.detach(), atol=1e-5)


@pytest.mark.parametrize("kind", [pyg.GCN, pyg.GAT, pyg.GraphSAGE, pyg.GIN])
@pytest.mark.parametrize("jk", [None, "cat", "max", "lstm"])
def test_pygs_own_models(kind, jk):
    model = kind(FEATURES, 16, 3, CLASSES, norm="batch_norm", jk=jk)
    arrays, hidden = recorded(model, DATA), []
    model.dropout.register_forward_hook(lambda module, args, out: hidden.append(out))
    model.eval()(DATA.x, DATA.edge_index)
    assert len(hidden) == (3 if jk else 2)
    assert_layers(arrays, hidden)


def test_pygs_sequential_and_deep_blocks():
    block = pyg.DeepGCNLayer(pyg.GENConv(16, 16), nn.LayerNorm(16), nn.ReLU(), block="res")
    steps = [(pyg.GCNConv(FEATURES, 16), "x, edge_index -> x"), nn.ReLU(inplace=True)]
    steps += [(block, "x, edge_index -> x"), (nn.Linear(16, CLASSES), "x -> x")]
    model = pyg.Sequential("x, edge_index", steps).eval()
    first = model[0](DATA.x, DATA.edge_index).relu()
    assert_layers(recorded(model, DATA), [first, block(first, DATA.edge_index)])


def test_what_was_captured_is_listed():
    result = inspect(Handmade(shared_modules), DATA)
    rows = [(own["layer"], own["module"], own["call"], own["then"]) for own in result.captured]
    assert rows == [
        ("layer_1", "first", 1, "ReLU"),
        ("layer_2", "conv", 1, "PairNorm, ReLU"),
        ("layer_3", "conv", 2, "PairNorm, ReLU"),
        (None, "head", 1, "log_softmax"),
    ]
    assert result.captured[-1]["skipped"] == "the output"
    assert [layer["layer"] for layer in result.layers] == ["layer_1", "layer_2", "layer_3"]
    assert "layer_3 is conv (call 2), then PairNorm, ReLU" in str(result)


def test_layers_may_be_named():
    model = Gcn().eval()
    model(DATA.x, DATA.edge_index)
    assert_layers(recorded(model, DATA, layers=["conv2", model.conv3]), model.hidden[1:])
    bare = model.conv1(DATA.x, DATA.edge_index)
    assert_layers(recorded(model, DATA, layers=["conv1"], follow=False), [bare])
    gat = ResidualGat().eval()
    gat(DATA.x, DATA.edge_index)
    assert_layers(recorded(gat, DATA, layers=["convs"]), gat.hidden[1:])
    with pytest.raises(InputError, match="no module 'conv9'; it has conv1"):
        inspect(model, DATA, layers=["conv9"])
    with pytest.raises(InputError, match="no hidden layer.*conv3 is the output"):
        inspect(model, DATA, layers="conv3")


class TakesData(Gcn):
    def forward(self, data, scale):
        data.x *= scale
        out = super().forward(data.x, data.edge_index)
        return self.hidden[1], out


def test_extra_arguments_and_tuple_outputs():
    model, before = TakesData().eval(), DATA.x.clone()
    arrays = recorded(model, DATA, forward_kwargs={"scale": 2.0})
    assert torch.equal(DATA.x, before)
    np.testing.assert_array_equal(arrays["logits"], model(DATA.clone(), 2.0)[1].detach())
    assert_layers(arrays, model.hidden)
    assert_layers(recorded(model, DATA, forward=lambda m, data: m(data, 2.0)), model.hidden)
    with pytest.raises(InputError, match="takes `scale`.*forward_kwargs"):
        inspect(model, DATA)
    twice = Gcn(finish=lambda x: {"main": x, "reversed": -x})
    with pytest.raises(InputError, match="several outputs.*`output=`"):
        inspect(twice, DATA)
    main, other = (recorded(twice, DATA, output=key)["logits"] for key in ("main", "reversed"))
    np.testing.assert_array_equal(main, -other)


def test_a_tuple_of_arguments_is_like_data():
    model, masks = Gcn(), {name: DATA[name] for name in ("train_mask", "val_mask", "test_mask")}
    loose = inspect(model, (DATA.x, DATA.edge_index), labels=DATA.y, **masks)
    assert loose.tables == inspect(model, DATA).tables


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64])
def test_other_precisions(dtype):
    model = Gcn()
    exact = recorded(model, DATA)["layer_2"]
    np.testing.assert_allclose(recorded(model.to(dtype), DATA)["layer_2"], exact, atol=0.05)
    assert inspect(model, DATA).figures["untrained"] is not None


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_model_on_a_gpu():
    model = Gcn()
    exact, state = recorded(model, DATA)["layer_2"], torch.cuda.get_rng_state()
    np.testing.assert_allclose(recorded(model.cuda(), DATA)["layer_2"], exact, atol=1e-3)
    assert inspect(model, DATA).figures["ablations"] is not None
    assert torch.equal(state, torch.cuda.get_rng_state())


class Hierarchical(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = pyg.GraphConv(FEATURES, 16), pyg.GraphConv(16, 16)
        self.pool, self.head = pyg.TopKPooling(16, 0.5), pyg.MLP([16, 8, 3])

    def forward(self, data):
        first = self.conv1(data.x, data.edge_index).relu()
        x, edge_index, _, batch, _, _ = self.pool(first, data.edge_index, None, data.batch)
        second = pyg.global_mean_pool(self.conv2(x, edge_index).relu(), batch)
        self.hidden = [pyg.global_mean_pool(first, data.batch), second]
        return self.head(second)


def test_layers_are_averaged_per_graph_after_pooling_too():
    model, dataset = Hierarchical().eval(), graphs()
    result = inspect(model, dataset * 2)
    model(Batch.from_data_list(dataset))
    neurons = result.tables["neurons"]
    assert [own["neurons"] for own in result.captured if own["layer"]] == [16, 16, 8]
    for number, hidden in enumerate(model.hidden, 1):
        means = neurons["mean"][neurons["layer"] == f"layer_{number}"]
        np.testing.assert_allclose(means, hidden.detach().mean(0), atol=1e-5)


def test_a_second_head_is_no_layer_and_some_of_the_logits_are_no_embedding():
    def both(m, data):
        h = m.first(data.x, data.edge_index).relu()
        return m.head(h), m.conv(h, data.edge_index)

    model = Handmade(None)
    assert list(recorded(model, DATA, forward=both)) == ["logits", "layer_1"]
    with pytest.raises(InputError, match="none has 120 rows"):
        recorded(model, DATA, forward=lambda m, data: both(m, data)[0][:50])


def test_an_autoencoder_is_called_as_its_encoder_is():
    assert len(recorded(pyg.GAE(pyg.GCN(FEATURES, 16, 2)), DATA, task="embedding")) == 2
