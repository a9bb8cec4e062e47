//! SMILES strings and MDL molfiles, read into one normal form.
//!
//! [`Molecule::from_smiles`] and [`Molecule::from_molfile`] give the same [`Atom`]s and [`Bond`]s
//! for every spelling of a structure: aromatic or Kekulé, with hydrogens written or implied, and
//! in any atom order. Valences, aromaticity, conjugation and hybridisation follow RDKit's rules.
//!
//! ```
//! use glassgraph_chem::Molecule;
//!
//! let pyrrole = Molecule::from_smiles("[H]N1C=CC=C1")?;
//! assert!(pyrrole.atoms.iter().all(|atom| atom.aromatic && atom.hydrogens == 1));
//! // The hydrogen is folded into the nitrogen, which keeps its place in the string.
//! assert_eq!((pyrrole.atoms.len(), pyrrole.atoms[0].position), (5, 1));
//! # Ok::<(), glassgraph_chem::Error>(())
//! ```

mod aromaticity;
mod conjugation;
mod cycles;
mod draft;
mod element;
mod error;
mod graph;
mod kekule;
mod limits;
mod matching;
mod molecule;
mod molfile;
mod smiles;
mod valence;

pub use element::Element;
pub use error::Error;
pub use molecule::{Atom, Bond, BondOrder, Hybridisation, Molecule};
pub use molfile::molfile_title;
