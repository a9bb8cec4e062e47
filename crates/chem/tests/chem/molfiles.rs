//! The fields of both molfile versions.

use glassgraph_chem::{Molecule, molfile_title};

use crate::{read, unnamed};

/// Atoms are a symbol, a charge code and a valence.
pub fn v2000(atoms: &[(&str, u8, u8)], bonds: &[[u8; 3]], properties: &str) -> String {
    let mut text =
        format!("title\n\n\n{:3}{:3}  0  0  0  0            999 V2000\n", atoms.len(), bonds.len());
    for (symbol, charge, valence) in atoms {
        text +=
            &format!("    1.0000   -2.5000    0.0000 {symbol:3} 0{charge:3}  0  0  0{valence:3}\n");
    }
    text.extend(bonds.iter().map(|[a, b, order]| format!("{a:3}{b:3}{order:3}\n")));
    text + properties + "M  END\n"
}

pub fn v3000(atoms: &str, bonds: &str) -> String {
    let [atom_count, bond_count] =
        [atoms, bonds].map(|block| block.lines().filter(|line| !line.ends_with('-')).count());
    let table = format!(
        "BEGIN CTAB\nCOUNTS {atom_count} {bond_count} 0 0 0\nBEGIN ATOM\n{atoms}END ATOM\nBEGIN BOND\n{bonds}END BOND\nEND CTAB"
    );
    let table: String = table.lines().map(|line| format!("M  V30 {line}\n")).collect();
    format!("title\n\n\n  0  0  0     0  0            999 V3000\n{table}M  END\n")
}

#[test]
fn fields_mean_what_smiles_says() {
    let pair = |first, second, properties| v2000(&[first, second], &[[1, 2, 1]], properties);
    let (carbon, oxygen) = (("C", 0, 0), ("O", 0, 0));
    for (molfile, smiles) in [
        (pair(carbon, ("N", 3, 0), ""), "C[NH3+]"),
        (pair(carbon, ("O", 5, 0), ""), "C[O-]"),
        (pair(("C", 4, 0), oxygen, ""), "[CH2]O"),
        (pair(("C", 3, 0), oxygen, "M  CHG  1   2  -1\n"), "C[O-]"),
        (pair(carbon, oxygen, "M  CHG  1   1   1\nM  CHG  1   2  -1\n"), "[CH2+][O-]"),
        (pair(carbon, oxygen, "M  RAD  2   1   3   2   2\n"), "[CH][O]"),
        (pair(carbon, oxygen, "M  ISO  1   1  13\nA    1\n1st\n"), "CO"),
        (pair(carbon, ("Sn", 0, 4), ""), "C[SnH3]"),
        (pair(("D", 0, 0), oxygen, ""), "O"),
        (pair(("T", 0, 0), ("CL", 0, 0), ""), "Cl"),
        (pair(("R#", 0, 0), oxygen, ""), "*O"),
        (v2000(&[("Na", 0, 15)], &[], ""), "[Na]"),
        (v2000(&[("H", 3, 0)], &[], ""), "[H+]"),
        (v3000("7 N 0 0 0 0 CH-\nG=1 MASS=15\n3 C 0 0 0 0 RAD=2\n", "1 1 3 7\n"), "[NH3+][CH2]"),
        (v3000("1 N 0 0 0 0\n2 Pt 0 0 0 0\n3 K 0 0 0 0 VAL=-1\n", "1 9 1 2\n"), "N->[Pt].[K]"),
        (
            v3000(
                "1 S 0 0 0 0 CHG=-1 VAL=2\n2 Pt 0 0 0 0\n3 Pd 0 0 0 0\n4 C 0 0 0 0\n",
                "1 9 1 2\n2 1 1 3\n3 1 1 4\n",
            ),
            "[Pt][S-](C)[Pd]",
        ),
    ] {
        let molecule = Molecule::from_molfile(&molfile).expect(smiles);
        assert_eq!(unnamed(&molecule), unnamed(&read(smiles)), "{smiles}");
    }
}

#[test]
fn the_header_may_gain_or_lose_blank_lines() {
    let clean = v2000(&[("O", 0, 0)], &[], "");
    for (text, title) in [
        (format!("\n\n{clean}"), "title"),
        (clean.replace('\n', "\r\n"), "title"),
        (clean.replace(" V2000", ""), "title"),
        (clean.replace("title", "2 in V2000"), "2 in V2000"),
        (clean.replace("title\n", ""), ""),
    ] {
        assert_eq!((Molecule::from_molfile(&text), molfile_title(&text)), (Ok(read("O")), title));
    }
}

#[test]
fn faults_name_their_line() {
    let atoms = [("C", 0, 0), ("Cl", 0, 0)];
    let clean = v2000(&atoms, &[[1, 2, 1]], "");
    for (text, expected) in [
        (v2000(&[], &[], ""), "the molecule is empty"),
        (v2000(&atoms, &[[1, 3, 1]], ""), "there is no atom 3, on line 7"),
        (v2000(&atoms, &[[1, 2, 8]], ""), "bond type 8 is not a definite covalent bond, on line 7"),
        (v2000(&atoms, &[], "  1  2  1\n"), "more bonds than the counts line says"),
        (v2000(&atoms, &[], "M  CHG  2   1   1\n"), "`M  CHG` should list 2 atoms"),
        (v2000(&[("Q", 0, 0)], &[], ""), "`Q` is not an element, on line 5"),
        (clean.replace("M  END\n", ""), "breaks off before `M  END`"),
        (clean.replace("0.0000 Cl", "0.000 Cl"), "symbol in column 32, on line 6"),
        (v3000("1 C 0 0 0 0\n1 C 0 0 0 0\n", ""), "there are two atoms 1"),
        (v3000("1 C 0 0 0 0\n", "").replace("COUNTS 1", "COUNTS 99999999999"), "not as many as"),
    ] {
        let message = Molecule::from_molfile(&text).expect_err(expected).to_string();
        assert!(message.contains(expected), "{message}");
    }
}
