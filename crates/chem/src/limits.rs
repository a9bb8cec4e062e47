//! What keeps time and memory in proportion to the input.

use crate::error::{Error, Result};

/// Written atoms in one molecule, hydrogens included.
pub(crate) const MAX_ATOMS: usize = 100_000;
/// Neighbours of one atom, hydrogens included.
pub(crate) const MAX_DEGREE: u8 = 64;

const STEPS_PER_ATOM: usize = 20_000;
const MAX_STEPS: usize = 200_000_000;

/// The steps left for the searches whose worst case is not linear.
pub(crate) struct Budget(usize);

impl Budget {
    pub(crate) fn for_atoms(atoms: usize) -> Self {
        Self((atoms * STEPS_PER_ATOM).min(MAX_STEPS))
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Result<()> {
        self.0 = self.0.checked_sub(steps).ok_or(Error::TooEntangled)?;
        Ok(())
    }
}
