"""Load an edge CSV as a Python user would: pandas, factorised ids and a SciPy CSR matrix.

    python bench/pandas_peer.py edges.csv --make numbers   write a table to time
    python bench/pandas_peer.py edges.csv                  print one JSON line

The time leaves out Python's start and imports; the peak memory includes them.
"""

import argparse
import json
import resource
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

ID_SPELLINGS = {"numbers": "{}", "text": "acct-{:09d}", "hashes": "{:032x}"}
ROWS_PER_BLOCK = 1_000_000


def make(path: Path, spelling: str, rows: int, amounts: bool) -> None:
    """Write random edges among a tenth as many nodes, with uniform sources and skewed targets."""
    random = np.random.default_rng(0)
    nodes = max(rows // 10, 1)
    mix = 0x9E3779B97F4A7C15F39CC0605CEDC835 if spelling == "hashes" else 1
    template = ID_SPELLINGS[spelling]
    ids = [template.format(int(node) * mix % 2**128) for node in random.permutation(nodes)]
    with path.open("w") as file:
        file.write("source,target,amount\n" if amounts else "source,target\n")
        for start in range(0, rows, ROWS_PER_BLOCK):
            count = min(ROWS_PER_BLOCK, rows - start)
            ends = (random.random(count), random.random(count) ** 2)
            columns = [[ids[node] for node in (end * nodes).astype(int).tolist()] for end in ends]
            if amounts:
                columns.append([f"{x:.2f}" for x in random.lognormal(4, 2, count).tolist()])
            file.writelines(",".join(row) + "\n" for row in zip(*columns, strict=True))


def load(path: Path) -> dict[str, float]:
    """Read the table, whose first two columns are the ends of each edge."""
    start = time.perf_counter()
    table = pd.read_csv(path)
    rows = len(table)
    codes, ids = pd.factorize(pd.concat([table.iloc[:, 0], table.iloc[:, 1]], ignore_index=True))
    ones = np.ones(rows, np.float32)
    matrix = csr_array((ones, (codes[:rows], codes[rows:])), shape=(len(ids), len(ids)))
    seconds = time.perf_counter() - start
    # Linux counts kilobytes, and macOS bytes.
    unit = 2**20 if sys.platform == "darwin" else 2**10
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
    return {
        "seconds": round(seconds, 3),
        "peak_mb": round(peak_mb),
        "rows": rows,
        "nodes": matrix.shape[0],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Time pandas and SciPy on an edge CSV.")
    parser.add_argument("csv", type=Path)
    parser.add_argument("--make", choices=ID_SPELLINGS, help="write the file, with such ids")
    parser.add_argument("--rows", type=int, default=10_000_000, help="with --make")
    parser.add_argument("--amounts", action="store_true", help="with --make, add a money column")
    arguments = parser.parse_args()
    if arguments.make:
        make(arguments.csv, arguments.make, arguments.rows, arguments.amounts)
    else:
        print(json.dumps(load(arguments.csv)))


if __name__ == "__main__":
    main()
