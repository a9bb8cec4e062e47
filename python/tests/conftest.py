import os
import subprocess
import sys
from pathlib import Path

import pytest

from glassgraph import Embedder

CORES = ["c1ccccc1", "C1CCCCC1", "c1ccncc1", "c1ccc2ccccc2c1", "C1CCOC1", "CCCC"]
GROUPS = ["O", "N", "Cl", "C(=O)O", "[N+](=O)[O-]", "C#N", "S(=O)(=O)N", "OC"]


@pytest.fixture(scope="session")
def smiles():
    return [core + link + group for core in CORES for group in GROUPS for link in ("", "CC")]


@pytest.fixture(scope="session")
def model(smiles):
    return Embedder(dim=32, epochs=3).fit(smiles)


@pytest.fixture(scope="session")
def command():
    def run(*words, status=0):
        line = [sys.executable, "-m", "glassgraph", *map(str, words)]
        done = subprocess.run(line, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture(scope="session")
def sample():
    """The path of a public dataset."""

    def find(name):
        folder = os.environ.get("GLASSGRAPH_DATA")
        if folder is None:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no GLASSGRAPH_DATA")
        return Path(folder) / name

    return find
