"""Clusters a library of molecules, and explains each cluster by the substructures that it keeps.

Give it a file of your own, or it makes a small library by joining scaffolds to groups.
"""

import sys
from itertools import product
from pathlib import Path

from glassgraph import Embedder

SCAFFOLDS = ["c1ccccc1", "c1ccc2ccccc2c1", "c1ccncc1", "c1ccsc1", "C1CCCCC1", "C1CCOC1", "CC(C)C"]
LINKS = ["", "C", "CC", "CCC", "COC"]
GROUPS = ["[N+](=O)[O-]", "S(=O)(=O)N", "C(=O)O", "C(F)(F)F", "C#N", "N(C)C"]

made = ["".join(parts) for parts in product(SCAFFOLDS, LINKS, GROUPS)]
library = sys.argv[1] if len(sys.argv) > 1 else made

model = Embedder(errors="nan").fit(library)
found = model.embed(library)

motifs = found.motifs()
for cluster in range(found.clusters.max() + 1):
    typical = [
        own for own in motifs if own["clusters"] and own["clusters"][0]["group"] == str(cluster)
    ]
    names = ", ".join(own["name"] for own in typical[:3])
    print(f"Cluster {cluster}: {(found.clusters == cluster).sum()} molecules. {names}")

nitrobenzene = model.explain(["c1ccccc1[N+](=O)[O-]"])[0]
for (a, b), score in zip(nitrobenzene.edges, nitrobenzene.scores, strict=True):
    print(f"Nitrobenzene's bond {a}-{b} scores {score:.2f}")

Path("nitrobenzene.svg").write_text(nitrobenzene.to_svg(), encoding="utf-8")
found.report().save("molecules.html")
