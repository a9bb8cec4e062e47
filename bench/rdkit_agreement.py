"""Compare glassgraph's atoms and bonds with RDKit's, and with its own for other spellings.

    python bench/rdkit_agreement.py HIV.csv [--spellings]

The file is a CSV table with a `smiles` column, or has a SMILES string at the start of each line.
"""

import argparse
import csv
import random
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rdkit import Chem, rdBase

ATOM_FEATURES = (
    "element",
    "degree",
    "charge",
    "hydrogens",
    "hybridisation",
    "aromatic",
    "in ring",
)
BOND_FEATURES = ("order", "conjugated", "in ring")
DESCRIBE = ("cargo", "run", "--quiet", "-p", "glassgraph-chem", "--example", "describe")
EXAMPLES = 3

Features = tuple[str, ...]
Mol = Any


@dataclass
class Graph:
    atoms: list[Features]
    bonds: dict[frozenset[int], Features]

    def fingerprint(self) -> int:
        """A hash of everything that message passing can see, whatever the atom order."""
        colours = [hash(atom) for atom in self.atoms]
        while True:
            around: list[list[int]] = [[] for _ in colours]
            for (a, b), bond in self.bonds.items():
                around[a].append(hash((bond, colours[b])))
                around[b].append(hash((bond, colours[a])))
            refined = [
                hash((own, *sorted(near))) for own, near in zip(colours, around, strict=True)
            ]
            if len(set(refined)) == len(set(colours)):
                return hash(tuple(sorted(refined)))
            colours = refined


def read_smiles(path: Path) -> list[str]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        if path.suffix == ".csv":
            return [row["smiles"] for row in csv.DictReader(file)]
        return [line.split()[0] for line in file if line.strip()]


def describe(texts: list[str]) -> list[str]:
    """glassgraph's line for each SMILES string or molfile."""
    records = "".join(f"{text}\0" for text in texts)
    root = Path(__file__).parent.parent
    lines = subprocess.check_output(DESCRIBE, input=records, encoding="utf-8", cwd=root)
    return lines.splitlines()


def from_line(line: str) -> Graph | None:
    if line.startswith("!"):
        return None
    atoms, bonds = ([item.split(",") for item in part.split()] for part in line.split("|"))
    return Graph(
        [tuple(atom) for atom in atoms],
        {frozenset(map(int, bond[:2])): tuple(bond[2:]) for bond in bonds},
    )


def from_rdkit(mol: Mol) -> Graph:
    def words(*values: object) -> Features:
        return tuple(str(value).lower().replace("unspecified", "other") for value in values)

    graph = Graph([], {})
    for atom in map(mol.GetAtomWithIdx, range(mol.GetNumAtoms())):
        counts = words(atom.GetTotalDegree(), atom.GetFormalCharge(), atom.GetTotalNumHs())
        state = words(atom.GetHybridization(), atom.GetIsAromatic(), atom.IsInRing())
        graph.atoms.append((atom.GetSymbol(), *counts, *state))
    for bond in map(mol.GetBondWithIdx, range(mol.GetNumBonds())):
        ends = frozenset((bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()))
        graph.bonds[ends] = words(bond.GetBondType(), bond.GetIsConjugated(), bond.IsInRing())
    return graph


def differences(ours: Graph | None, theirs: Graph | None) -> set[str]:
    if ours is None or theirs is None:
        return set() if ours is theirs else {f"only {'RDKit' if ours else 'glassgraph'} rejects"}
    if len(ours.atoms) != len(theirs.atoms) or ours.bonds.keys() != theirs.bonds.keys():
        return {"other atoms or bonds"}
    pairs: list[tuple[str, Features, Features, Features]]
    pairs = [
        ("atom", ATOM_FEATURES, *atoms) for atoms in zip(ours.atoms, theirs.atoms, strict=True)
    ]
    pairs += [("bond", BOND_FEATURES, ours.bonds[ends], theirs.bonds[ends]) for ends in ours.bonds]
    return {
        f"{kind} {name}: {our}, RDKit {their}"
        for kind, names, our_values, their_values in pairs
        if our_values != their_values
        for name, our, their in zip(names, our_values, their_values, strict=True)
        if our != their
    }


def report(title: str, smiles: list[str], kinds_of_each: list[set[str]]) -> None:
    agreeing = kinds_of_each.count(set())
    print(f"{title}: {agreeing:,} of {len(smiles):,} ({agreeing / len(smiles):.3%})")
    by_kind = defaultdict(list)
    for text, kinds in zip(smiles, kinds_of_each, strict=True):
        for kind in kinds:
            by_kind[kind].append(text)
    for kind, texts in sorted(by_kind.items()):
        print(f"  {len(texts):,} with {kind}")
        for text in sorted(texts, key=len)[:EXAMPLES]:
            print(f"      {text}")


def shuffled(mol: Mol, generator: random.Random) -> Mol:
    count = mol.GetNumAtoms()
    return Chem.RenumberAtoms(mol, generator.sample(range(count), count))


def kekule_smiles(mol: Mol) -> str:
    # Without canonical ranking, the Kekulé form follows the shuffled atom order.
    Chem.Kekulize(mol, clearAromaticFlags=True, canonical=False)
    return str(Chem.MolToSmiles(mol, canonical=False))


def molfile(mol: Mol, v3000: bool) -> str:
    mol.AddConformer(Chem.Conformer(mol.GetNumAtoms()))  # Spares RDKit the layout.
    return str(Chem.MolToMolBlock(mol, includeStereo=False, forceV3000=v3000))


SPELLINGS: dict[str, Callable[[Mol], str]] = {
    "shuffled SMILES": lambda mol: Chem.MolToSmiles(mol, canonical=False),
    "Kekulé SMILES": kekule_smiles,
    "SMILES with hydrogen atoms": lambda mol: Chem.MolToSmiles(Chem.AddHs(mol), canonical=False),
    "molfile": lambda mol: molfile(mol, v3000=False),
    "V3000 molfile with hydrogen atoms": lambda mol: molfile(Chem.AddHs(mol), v3000=True),
}


def compare_spellings(smiles: list[str], mols: list[Mol], lines: list[str]) -> None:
    def fingerprint(line: str) -> int | None:
        graph = from_line(line)
        return graph.fingerprint() if graph else None

    expected = [fingerprint(line) for line in lines]
    generator = random.Random(0)
    for name, spell in SPELLINGS.items():
        respelled = describe([spell(shuffled(mol, generator)) for mol in mols])
        kinds = [
            set() if fingerprint(line) == wanted else {"another graph"}
            for line, wanted in zip(respelled, expected, strict=True)
        ]
        report(f"Same graph from {name}", smiles, kinds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--spellings", action="store_true", help="also respell each molecule")
    arguments = parser.parse_args()
    rdBase.DisableLog("rdApp.*")

    smiles = read_smiles(arguments.file)
    lines = describe(smiles)
    mols = [Chem.MolFromSmiles(text) for text in smiles]
    totals: Counter[str] = Counter()
    kinds = []
    for line, mol in zip(lines, mols, strict=True):
        ours, theirs = from_line(line), mol and from_rdkit(mol)
        kinds.append(differences(ours, theirs))
        if ours and theirs:
            totals.update(atoms=len(ours.atoms), bonds=len(ours.bonds))
        totals["both reject"] += ours is theirs
    report(f"Agree in every feature with RDKit {rdBase.rdkitVersion}", smiles, kinds)
    print(", ".join(f"{name}: {count:,}" for name, count in totals.items()))
    if arguments.spellings:
        read = [row for row in zip(smiles, mols, lines, strict=True) if row[1]]
        compare_spellings(*map(list, zip(*read, strict=True)))


if __name__ == "__main__":
    main()
