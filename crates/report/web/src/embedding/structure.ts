// From a SMILES string or a molfile to a flat molecule whose atoms remember where they were written.
import * as d3 from "d3";
import { Molecule, SmilesParser } from "openchemlib";

/** Stands in for plain hydrogen while parsing, since the library moves that to the end. */
const PLACEHOLDER_MASS = 7;

export interface Structure {
  molecule: Molecule;
  /** Each atom's place among the written ones, from 0, as in `edges.csv`. */
  positions: number[];
}

/** Throws if the library cannot read it. Plain hydrogens are folded into their atoms. */
export function readStructure(text: string): Structure {
  const isMolfile = text.includes("\n");
  const molecule = isMolfile ? fromMolfile(text) : fromSmiles(text);
  const atoms = () => d3.range(molecule.getAllAtoms());
  const written = molecule.getAllAtoms();
  const isFlat = atoms().every((atom) => molecule.getAtomZ(atom) === 0);
  const places = new Set(atoms().map((at) => `${molecule.getAtomX(at)} ${molecule.getAtomY(at)}`));
  molecule.removeExplicitHydrogens();
  // A flat molfile is a chemist's own drawing, unless it was laid out around its hydrogens.
  const isDrawn = isFlat && places.size === written && molecule.getAllAtoms() === written;
  if (!isDrawn) molecule.inventCoordinates({ keepHydrogens: true });
  if (!isDrawn || !isMolfile) turnLevel(molecule);
  crossMisdrawnBonds(molecule);
  return { molecule, positions: atoms().map((atom) => molecule.getAtomMapNo(atom) - 1) };
}

function fromSmiles(text: string): Molecule {
  const parser = new SmilesParser({ noCactvs: true });
  parser.setRandomSeed(1);
  const molecule = parser.parseMolecule(text.replace(/\[H(?=[\]:])/g, `[${PLACEHOLDER_MASS}H`));
  for (let atom = 0; atom < molecule.getAllAtoms(); atom++) {
    molecule.setAtomMapNo(atom, atom + 1, false);
    if (molecule.getAtomicNo(atom) === 1 && molecule.getAtomMass(atom) === PLACEHOLDER_MASS) {
      molecule.setAtomMass(atom, 0);
    }
  }
  return molecule;
}

function fromMolfile(text: string): Molecule {
  const { molecule, map } = Molecule.fromMolfileWithAtomMap(text);
  for (const [written, atom] of map.entries()) molecule.setAtomMapNo(atom, written + 1, false);
  return molecule;
}

/** A large ring may not close with each double bond cis or trans as it should be. */
function crossMisdrawnBonds(molecule: Molecule) {
  molecule.ensureHelperArrays(Molecule.cHelperRings);
  const known = [Molecule.cBondParityEor1, Molecule.cBondParityZor2];
  const bonds = d3.range(molecule.getAllBonds());
  const meant = bonds.map((bond) => molecule.getBondParity(bond));
  const doubtful = bonds.filter((bond) => molecule.isRingBond(bond) && known.includes(meant[bond]));
  if (doubtful.length === 0) return;
  const drawn = Molecule.fromMolfile(molecule.toMolfile());
  drawn.ensureHelperArrays(Molecule.cHelperParities);
  for (const bond of doubtful) {
    if (drawn.getBondParity(bond) !== meant[bond])
      molecule.setBondType(bond, Molecule.cBondTypeCross);
  }
}

/** Turns it so that its bonds run as on hexagonal paper, with its long side across. */
export function turnLevel(molecule: Molecule) {
  const points = d3
    .range(molecule.getAllAtoms())
    .map((at) => [molecule.getAtomX(at), molecule.getAtomY(at)]);
  const angles = d3
    .range(molecule.getAllBonds())
    .map((bond) =>
      molecule.getBondAngle(molecule.getBondAtom(0, bond), molecule.getBondAtom(1, bond)),
    );
  const turned = (by: number) =>
    points.map(([x, y]) => [
      x * Math.cos(by) + y * Math.sin(by),
      y * Math.cos(by) - x * Math.sin(by),
    ]);
  // The library measures angles from the vertical.
  const aligned = (by: number) =>
    d3.sum(angles, (angle) => Math.max(0, Math.cos(6 * (angle + by))) ** 9);
  const base = -(d3.greatest(angles, (angle) => aligned(-angle)) ?? 0);
  const room = (by: number) => {
    const [across, down] = d3
      .transpose<number>(turned(by))
      .map((all) => Math.max(...all) - Math.min(...all));
    return Math.max(across, 1.6 * down) + 0.1 * down;
  };
  const best =
    d3.least(
      [0, 1, 2].map((step) => base + (step * Math.PI) / 3),
      room,
    ) ?? 0;
  for (const [atom, [x, y]] of turned(best).entries()) {
    molecule.setAtomX(atom, x);
    molecule.setAtomY(atom, y);
  }
}
