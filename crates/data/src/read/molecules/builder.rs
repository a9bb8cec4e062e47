//! Molecules as graphs with features.

use std::fmt::Display;

use glassgraph_chem::{BondOrder, Element, Hybridisation, Molecule};

use crate::{Categories, Column, Dataset, Graphs, Ids, Level, Values};

/// Collects molecules into a [`Dataset`], keeping only their graphs and features.
///
/// ```
/// use glassgraph_chem::Molecule;
/// use glassgraph_data::MoleculeBuilder;
///
/// let mut builder = MoleculeBuilder::default();
/// builder.push(&Molecule::from_smiles("CCO")?);
/// assert_eq!(builder.finish().graphs.edges(), [[0, 1], [1, 2]]);
/// # Ok::<(), glassgraph_chem::Error>(())
/// ```
#[derive(Debug)]
pub struct MoleculeBuilder {
    graphs: Graphs,
    positions: Vec<u32>,
    atoms: AtomFeatures,
    bonds: BondFeatures,
}

#[derive(Debug, Default)]
struct AtomFeatures {
    element: Feature<Element>,
    degree: Feature<u8>,
    charge: Feature<i8>,
    hydrogens: Feature<u8>,
    hybridisation: Feature<Hybridisation>,
    aromatic: Feature<bool>,
    in_ring: Feature<bool>,
}

#[derive(Debug, Default)]
struct BondFeatures {
    order: Feature<BondOrder>,
    conjugated: Feature<bool>,
    in_ring: Feature<bool>,
}

impl Default for MoleculeBuilder {
    fn default() -> Self {
        let (atoms, bonds) = Default::default();
        Self { graphs: Graphs::new(false), positions: Vec::new(), atoms, bonds }
    }
}

impl MoleculeBuilder {
    /// Adds a molecule as the next graph.
    pub fn push(&mut self, molecule: &Molecule) {
        self.graphs.push(molecule.atoms.len(), molecule.bonds.iter().map(|bond| bond.ends));
        for atom in &molecule.atoms {
            self.positions.push(atom.position);
            self.atoms.element.push(atom.element);
            self.atoms.degree.push(atom.degree);
            self.atoms.charge.push(atom.charge);
            self.atoms.hydrogens.push(atom.hydrogens);
            self.atoms.hybridisation.push(atom.hybridisation);
            self.atoms.aromatic.push(atom.aromatic);
            self.atoms.in_ring.push(atom.in_ring);
        }
        for bond in &molecule.bonds {
            self.bonds.order.push(bond.order);
            self.bonds.conjugated.push(bond.conjugated);
            self.bonds.in_ring.push(bond.in_ring);
        }
    }

    /// The molecules, numbered from 0. Each atom's id is its position in its SMILES or molfile.
    pub fn finish(self) -> Dataset {
        let Self { graphs, positions, atoms, bonds } = self;
        let mut dataset = Dataset::new(Level::Graph, graphs);
        dataset.node_ids = Ids::Numbers(positions);
        dataset.node_columns = vec![
            atoms.element.into_column("element"),
            atoms.degree.into_column("degree"),
            atoms.charge.into_column("charge"),
            atoms.hydrogens.into_column("hydrogens"),
            atoms.hybridisation.into_column("hybridisation"),
            atoms.aromatic.into_column("aromatic"),
            atoms.in_ring.into_column("in_ring"),
        ];
        dataset.edge_columns = vec![
            bonds.order.into_column("bond_order"),
            bonds.conjugated.into_column("conjugated"),
            bonds.in_ring.into_column("ring_bond"),
        ];
        dataset.reading.format = "SMILES".into();
        dataset.reading.direction_reason = "bonds have no direction".into();
        dataset
    }
}

/// A column whose few categories are numbered as they appear, and sorted at the end.
#[derive(Debug)]
struct Feature<T> {
    seen: Vec<T>,
    codes: Vec<u32>,
}

impl<T> Default for Feature<T> {
    fn default() -> Self {
        Self { seen: Vec::new(), codes: Vec::new() }
    }
}

impl<T: Copy + Ord + Display> Feature<T> {
    fn push(&mut self, value: T) {
        let code = self.seen.iter().position(|&seen| seen == value).unwrap_or_else(|| {
            self.seen.push(value);
            self.seen.len() - 1
        });
        self.codes.push(code as u32);
    }

    fn into_column(mut self, name: &str) -> Column {
        let Categories { names, codes: ranks } = Categories::sorted(&self.seen);
        self.codes.iter_mut().for_each(|code| *code = ranks[*code as usize]);
        self.codes.shrink_to_fit();
        Column {
            name: name.into(),
            values: Values::Categories(Categories { names, codes: self.codes }),
        }
    }
}
