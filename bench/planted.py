"""Writes collections with planted motifs that have no rings, as TU files.

python bench/planted.py FOLDER
"""

import random
import sys
from collections.abc import Callable
from pathlib import Path

Edges = list[tuple[int, int]]
# Each node's parent, from node 1 on; and then each node's colour, if there are colours.
Motifs = list[tuple[list[int], list[int]]]
BASE = 20
COLOURS = 5
SHAPES: Motifs = [([0] * 6, []), ([0, 0, 0, 0, 1, 2, 3, 4], [])]
COLOURED: Motifs = [([0, 1, 2, 3, 4], [0, 1, 2, 3, 4, 0]), ([0, 1, 1, 3, 3], [2, 4, 1, 0, 3, 3])]


def tree(rng: random.Random) -> Edges:
    return [(node, rng.randrange(node)) for node in range(1, BASE)]


def ringed(rng: random.Random) -> Edges:
    return [(node, other) for node in range(2, BASE) for other in rng.sample(range(node), 2)]


def sparse(rng: random.Random) -> Edges:
    return rng.sample([(node, other) for node in range(BASE) for other in range(node)], 26)


KINDS: dict[str, tuple[Callable[[random.Random], Edges], Motifs]] = {
    "stars-on-trees": (tree, SHAPES),
    "stars-on-rings": (ringed, SHAPES),
    "coloured": (sparse, COLOURED),
}


def write(folder: Path, kind: str, graphs: int = 1000) -> Path:
    """A star or a spider, or one of two coloured trees, hangs from each random base."""
    (base, motifs), rng = KINDS[kind], random.Random(0)
    parts = "A", "edge_gt", "graph_indicator", "graph_labels", "node_labels"
    lines: dict[str, list[object]] = {part: [] for part in parts}
    for graph in range(graphs):
        (parents, colours), first = motifs[graph % 2], len(lines["graph_indicator"]) + 1
        motif = [(BASE + node, BASE + parent) for node, parent in enumerate(parents, 1)]
        for a, b in [*base(rng), (rng.randrange(BASE), BASE), *motif]:
            lines["A"] += [f"{first + a}, {first + b}", f"{first + b}, {first + a}"]
            lines["edge_gt"] += [int(min(a, b) >= BASE)] * 2
        lines["graph_indicator"] += [graph + 1] * (BASE + 1 + len(parents))
        lines["graph_labels"].append(graph % 2)
        if colours:
            lines["node_labels"] += [rng.randrange(COLOURS) for _ in range(BASE)] + colours
    (folder / kind).mkdir(parents=True)
    for part, own in lines.items():
        if own:
            (folder / kind / f"{kind}_{part}.txt").write_text("".join(f"{x}\n" for x in own))
    return folder / kind


if __name__ == "__main__":
    for name in KINDS:
        write(Path(sys.argv[1]), name)
