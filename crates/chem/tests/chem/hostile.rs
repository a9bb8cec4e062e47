//! Huge, entangled and corrupt input.

use fastrand::Rng;
use glassgraph_chem::{BondOrder, Error, Molecule};

use crate::molfiles::{v2000, v3000};
use crate::read;

/// A honeycomb of aromatic carbons, rolled into a tube along its rows.
fn tube(rows: usize, width: usize) -> String {
    let mut atoms = vec!["c".to_owned(); rows * width];
    let along = (0..rows * width).map(|atom| (atom, atom / width * width + (atom + 1) % width));
    let across =
        (0..(rows - 1) * width).filter(|atom| (atom / width + atom % width).is_multiple_of(2));
    for (number, (a, b)) in along.chain(across.map(|atom| (atom, atom + width))).enumerate() {
        [a, b].iter().for_each(|&end| atoms[end] += &format!("%({number})"));
    }
    atoms.join(".")
}

#[test]
fn huge_molecules_are_read() {
    let aromatic = |smiles: &str| {
        read(smiles).bonds.iter().filter(|bond| bond.order == BondOrder::Aromatic).count()
    };
    assert_eq!(read(&("C(".repeat(99_999) + "C" + &")".repeat(99_999))).bonds.len(), 99_999);
    assert_eq!(aromatic(&"c1ccc(cc1)".repeat(16_000)), 96_000);
    assert_eq!(aromatic(&format!("c1{}c1", "c".repeat(80_000))), 80_002);
    assert_eq!(aromatic(&tube(1000, 12)), 12_000 + 999 * 6);
}

#[test]
fn limits_are_enforced() {
    let error = |smiles: &str| Molecule::from_smiles(smiles).unwrap_err();
    assert_eq!(error(&"C".repeat(100_001)), Error::TooManyAtoms);
    assert_eq!(error(&format!("[U]{}", "(F)".repeat(65))), Error::TooManyNeighbours { atom: 0 });
    assert_eq!(error("[UH99]"), Error::TooManyNeighbours { atom: 0 });
    // A necklace of 40 benzene rings has 2⁴⁰ equally short ways round.
    let necklace = |rings: usize| format!("c12ccc(cc1){}c1ccc2cc1", "c1ccc(cc1)".repeat(rings - 2));
    assert_eq!(error(&necklace(40)), Error::TooEntangled);
    (5..=10).for_each(|rings| assert_eq!(read(&necklace(rings)).atoms.len(), 6 * rings));
}

#[test]
fn corrupt_text_never_panics() {
    let smiles = [
        "O=c1[nH]c(=O)c2c(ncn2C)n1C",
        "[2H][C@@]1(N(=O)=O)C/C=C\\C%12CC1[Fe+2]%12<-n1ccccc1.[Cl-] |x|",
        "c1cc2ccc3ccc4ccc5ccc1c1c2c3c4c51",
        "[cH-]1([Ti](Cl)([H])[Pd])cccc1I(=O)=O",
    ];
    let molfiles = [
        v2000(
            &[("N", 3, 0), ("C", 4, 3), ("H", 0, 0)],
            &[[1, 2, 2], [1, 3, 1]],
            "M  RAD  1   2   2\n",
        ),
        v3000("1 S 0 0 0 0 CHG=-1 VAL=3\n2 Fe 0 0 0 0 RA-\nD=2\n", "1 9 1 2\n"),
    ];
    let alphabet: Vec<char> = "CcNnOoSsHPFI*()[]=#$:.%+-<>@|0123456789 \n\0é".chars().collect();
    let (mut rng, mut readable) = (Rng::with_seed(2), 0);
    for round in 0..60_000 {
        let is_smiles = round % 3 > 0;
        let seed = if is_smiles { smiles[rng.usize(..4)] } else { &molfiles[rng.usize(..2)] };
        let mut text: Vec<char> = seed.chars().collect();
        for _ in 0..rng.usize(1..4) {
            let start = rng.usize(..text.len());
            let end = text.len().min(start + rng.usize(..3));
            text.splice(
                start..end,
                (0..rng.usize(..3)).map(|_| alphabet[rng.usize(..alphabet.len())]),
            );
        }
        let parse = if is_smiles { Molecule::from_smiles } else { Molecule::from_molfile };
        if let Ok(Molecule { atoms, bonds }) = parse(&String::from_iter(text)) {
            let links: usize =
                atoms.iter().map(|atom| usize::from(atom.degree - atom.hydrogens)).sum();
            assert_eq!(links, 2 * bonds.len());
            readable += 1;
        }
    }
    assert!(readable > 5000);
}
