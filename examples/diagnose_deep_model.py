"""Find out where a too-deep PyG model goes wrong, and how deep it should be."""

import torch
from torch_geometric.data import Data
from torch_geometric.nn import GCN
from torch_geometric.utils import stochastic_blockmodel_graph

import glassgraph

# Four communities, which show faintly in the features and clearly in the edges.
torch.manual_seed(0)
y = torch.arange(600) // 150
edge_index = stochastic_blockmodel_graph([150] * 4, 0.008 + 0.03 * torch.eye(4))
x = torch.randn(600, 16) + 0.7 * torch.eye(4).repeat(1, 4)[y]
part = torch.arange(600) % 5
data = Data(x, edge_index, y=y, train_mask=part < 3, val_mask=part == 3, test_mask=part == 4)

model = GCN(16, 32, num_layers=16, out_channels=4, dropout=0.5)
optimizer = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
for _ in range(40):
    optimizer.zero_grad()
    out = model(data.x, data.edge_index)
    torch.nn.functional.cross_entropy(out[data.train_mask], y[data.train_mask]).backward()
    optimizer.step()

result = glassgraph.inspect(model, data)
print(result, end="\n\n")
for layer in result.layers:
    print(f"{layer['layer']:>8}  effective rank {layer['effective_rank']:5.1f}")

sweep = glassgraph.inspect(data, depths=[1, 2, 4, 8], seeds=5, epochs=60)
print(f"\nRecommended depth: {sweep.recommended_depth}")

result.save("layers.html")
