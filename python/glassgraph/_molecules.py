"""RDKit's molecules, which are read through SMILES and keep their own atoms and bonds."""

import sys
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ._arrays import Array, is_a
from ._source import Edges, Source


def is_mol(value: object) -> bool:
    """Whether it is one of RDKit's molecules."""
    return is_a(value, "rdkit.Chem.rdchem", "Mol")


def written(mol: Any) -> tuple[str, str]:
    """Its SMILES, and its atoms in the order of that string, as in `[2,0,1]`."""
    chem = sys.modules["rdkit.Chem"]
    # Writing leaves properties on a molecule.
    copy = chem.Mol(mol, True)
    smiles = chem.MolToSmiles(copy, canonical=False)
    return smiles, copy.GetProp("_smilesAtomOutputOrder") if smiles else ""


@dataclass
class MolSource(Source):
    """Molecules of which some or all are RDKit's."""

    mols: dict[int, tuple[Any, str]] = field(default_factory=dict)
    """By position: the molecule, and the order of its atoms in the SMILES that was read."""

    @cached_property
    def _lined_up(self) -> tuple[Array, Array, Edges]:
        positions = np.asarray(self.native.node_ids())
        owners, pairs = self.native.graph_of_each_node(), self.native.edges()
        bounds = np.arange(len(self.native) + 1)
        nodes, edges = np.searchsorted(owners, bounds), np.searchsorted(owners[pairs[:, 0]], bounds)
        ids: list[int] = []
        sizes, rows = [], []
        for place, item in enumerate(np.flatnonzero(self.places >= 0).tolist()):
            atoms = positions[nodes[place] : nodes[place + 1]].tolist()
            read = (pairs[edges[place] : edges[place + 1]] - nodes[place]).tolist()
            bonds, own = read, atoms
            if item in self.mols:
                mol, text = self.mols[item]
                order = [int(atom) for atom in text.strip("[],").split(",")]
                read = [[order[atoms[end]] for end in bond] for bond in read]
                every = map(mol.GetBondWithIdx, range(mol.GetNumBonds()))
                bonds = [[bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()] for bond in every]
                own = list(range(len(order)))
            numbers = {frozenset(bond): at for at, bond in enumerate(read, edges[place])}
            rows += [
                (numbers.get(frozenset((a, b)), -1), len(ids) + a, len(ids) + b) for a, b in bonds
            ]
            ids += own
            sizes.append(len(own))
        table = np.array(rows, np.int64).reshape(-1, 3)
        graphs = np.repeat(np.arange(len(sizes)), sizes)
        return np.array(ids, np.int64), graphs, Edges(table[:, 0], table[:, 1:])

    @cached_property
    def node_ids(self) -> Array:
        """Each atom's index in its molecule."""
        return self._lined_up[0]

    @cached_property
    def owners(self) -> Array:
        """The molecule of each of those atoms."""
        return self._lined_up[1]

    @cached_property
    def edges(self) -> Edges:
        """The bonds by their index. One to a hydrogen atom became no edge."""
        return self._lined_up[2]
