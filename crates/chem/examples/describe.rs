//! Prints the atoms and bonds of each molecule on standard input, for `bench/rdkit_agreement.py`.
//!
//! Molecules are SMILES strings or molfiles, each ended by a NUL. Each gets one line: `!` and the
//! reason for rejecting it, or its atoms and its bonds with a `|` between them.

use std::io::{self, BufRead, BufWriter, Write};

use glassgraph_chem::{Atom, Bond, Molecule};

fn main() -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for record in io::stdin().lock().split(0) {
        let text = String::from_utf8(record?).map_err(io::Error::other)?;
        let read = if text.contains('\n') { Molecule::from_molfile } else { Molecule::from_smiles };
        match read(&text) {
            Ok(molecule) => describe(&molecule, &mut out)?,
            Err(reason) => write!(out, "!{reason}")?,
        }
        writeln!(out)?;
    }
    out.flush()
}

fn describe(molecule: &Molecule, out: &mut impl Write) -> io::Result<()> {
    for &Atom { element, degree, charge, hydrogens, hybridisation, aromatic, in_ring, .. } in
        &molecule.atoms
    {
        write!(
            out,
            "{element},{degree},{charge},{hydrogens},{hybridisation},{aromatic},{in_ring} "
        )?;
    }
    write!(out, "|")?;
    for &Bond { ends: [from, to], order, conjugated, in_ring } in &molecule.bonds {
        write!(out, "{from},{to},{order},{conjugated},{in_ring} ")?;
    }
    Ok(())
}
