"""Generated graphs, and small models of the kinds that people write."""

import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric.data import Data
from torch_geometric.nn import GATConv, GCNConv

import glassgraph
from glassgraph.inspection import _recording, _sandbox

torch.set_num_threads(1)
CLASSES, FEATURES = 4, 12
#: Ablation then reruns a model a few times, not hundreds.
QUICK = {"analysis": {"control_sets": 3}}


def network(nodes=400, signal=0.8):
    """Four communities, which show in both the features and the edges."""
    torch.manual_seed(0)
    y, part = torch.arange(nodes) % CLASSES, torch.arange(nodes) // CLASSES % 5
    source = torch.arange(nodes).repeat(3)
    group = torch.where(
        torch.rand(3 * nodes) < 0.6, y[source], torch.randint(CLASSES, (3 * nodes,))
    )
    edges = torch.stack([source, CLASSES * torch.randint(nodes // CLASSES, (3 * nodes,)) + group])
    x = torch.randn(nodes, FEATURES) + signal * torch.eye(CLASSES).repeat(1, 3)[y]
    masks = {"train_mask": part < 2, "val_mask": part == 2, "test_mask": part > 2}
    return Data(x, torch.cat([edges, edges.flip(0)], 1), y=y, **masks)


def graphs(count=90):
    """Rings of several sizes, in three classes that show in their features."""
    torch.manual_seed(0)
    made = []
    for at in range(count):
        nodes = torch.arange(6 + at % 5)
        ring = torch.stack([nodes, nodes.roll(1)])
        x = torch.randn(len(nodes), FEATURES) + 0.4 * torch.eye(3).repeat(1, 4)[at % 3]
        made.append(Data(x, torch.cat([ring, ring.flip(0)], 1), y=torch.tensor([at % 3])))
    return made


def trained(model, data, epochs=40, lr=0.01):
    optimizer = torch.optim.Adam(model.parameters(), lr=lr, weight_decay=5e-4)
    for _ in range(epochs):
        optimizer.zero_grad()
        out = model(data.x, data.edge_index)
        F.cross_entropy(out[data.train_mask], data.y[data.train_mask]).backward()
        optimizer.step()
    return model


class Gcn(nn.Module):
    """PyG's introductory model, with a further layer. It keeps its hidden layers."""

    def __init__(self, out=CLASSES, finish=lambda x: x, **options):
        super().__init__()
        self.conv1, self.conv2 = GCNConv(FEATURES, 16, **options), GCNConv(16, 16, **options)
        self.conv3, self.finish = GCNConv(16, out, **options), finish

    def forward(self, x, edge_index):
        first = F.dropout(self.conv1(x, edge_index).relu(), 0.3, self.training)
        second = torch.tanh(self.conv2(first, edge_index))
        self.hidden = [first, second]
        return self.finish(self.conv3(second, edge_index))


class ResidualGat(nn.Module):
    def __init__(self, out=CLASSES, depth=3):
        super().__init__()
        self.embed, self.head = nn.Linear(FEATURES, 32), nn.Linear(32, out)
        self.convs = nn.ModuleList(GATConv(32, 8, heads=4) for _ in range(depth))
        self.norms = nn.ModuleList(nn.LayerNorm(32) for _ in range(depth))

    def forward(self, x, edge_index):
        self.hidden = [x := self.embed(x)]
        for conv, norm in zip(self.convs, self.norms, strict=True):
            x = F.relu(norm(x + F.elu(conv(F.dropout(x, 0.5, self.training), edge_index))))
            self.hidden.append(x)
        return self.head(x)


def inspect(model, data, **options):
    return glassgraph.inspect(model, data, **{"settings": QUICK, "progress": False, **options})


def recorded(model, data, rerun=None, **options):
    """The arrays that the analysis would be given, or the logits of a rerun."""
    defaults = {"layers": None, "follow": True, "forward": None, "forward_kwargs": {}}
    defaults |= {"output": None, "task": None, "labels": None, "seed": 0}
    with _sandbox.stand_in(model):
        recorder = _recording.Recorder(model, data, _recording.Options(**defaults | options), print)
        return recorder.rerun(*rerun) if rerun else recorder.layers("")
