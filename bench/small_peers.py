"""RDKit's fingerprints and SciPy's Spearman matrix. Each prints one JSON line.

small_peers.py morgan MOLECULES.csv
small_peers.py spearman ROWS NEURONS

Times leave out imports, and the making of the random layer.
"""

import csv
import json
import sys
import time


def morgan(path: str) -> float:
    from rdkit import Chem, RDLogger
    from rdkit.Chem import rdFingerprintGenerator

    RDLogger.DisableLog("rdApp.*")
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
    start = time.perf_counter()
    with open(path, newline="") as file:
        molecules = (Chem.MolFromSmiles(row["smiles"]) for row in csv.DictReader(file))
        fingerprints = [generator.GetFingerprint(molecule) for molecule in molecules if molecule]
    assert fingerprints
    return time.perf_counter() - start


def spearman(rows: int, neurons: int) -> float:
    import numpy as np
    import scipy.stats

    random = np.random.default_rng(0)
    shared = random.random((rows, 1), np.float32)
    layer = np.maximum(shared - random.random((rows, neurons), np.float32), 0)
    start = time.perf_counter()
    scipy.stats.spearmanr(layer)
    return time.perf_counter() - start


if __name__ == "__main__":
    job, *arguments = sys.argv[1:]
    seconds = morgan(*arguments) if job == "morgan" else spearman(*map(int, arguments))
    print(json.dumps({"seconds": seconds}))
