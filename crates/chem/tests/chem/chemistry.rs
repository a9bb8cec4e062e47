//! Known answers. They are RDKit's too, except where `docs/molecules.md` says otherwise.

use glassgraph_chem::{BondOrder, Molecule};

use crate::{atoms, read, unnamed};

fn count(smiles: &str, order: BondOrder) -> usize {
    read(smiles).bonds.iter().filter(|bond| bond.order == order).count()
}

#[test]
fn hydrogens_are_implied_by_valence() {
    for (smiles, expected) in [
        ("CC(=O)N", "3 0 0 2"),
        ("C#N", "1 0"),
        ("CS(=O)", "3 1 0"),
        ("OP(=O)O", "1 1 0 1"),
        ("[CH2]C", "2 3"),
        ("B.Cl.[Na+].[Cl].*C", "3 1 0 0 0 3"),
        ("c1cc[nH]c1", "1 1 1 1 1"),
        ("Cn1ccnc1", "3 0 1 1 0 1"),
        ("c1=cc=cc=c1", "1 1 1 1 1 1"),
    ] {
        assert_eq!(atoms(&read(smiles), |atom| atom.hydrogens), expected, "{smiles}");
    }
}

#[test]
fn written_hydrogens_fold_and_leave_gaps() {
    for (smiles, expected) in [
        ("[H]OC([2H])([3H])Cl", "1:O:1 2:C:2 5:Cl:0"),
        ("[H+].[Cl-]", "0:H:0 1:Cl:0"),
        ("[H][H]", "0:H:1"),
        ("[H]", "0:H:0"),
        ("[Na+].[H-]", "0:Na:0 1:H:0"),
    ] {
        let found = atoms(&read(smiles), |atom| {
            format!("{}:{}:{}", atom.position, atom.element, atom.hydrogens)
        });
        assert_eq!(found, expected, "{smiles}");
    }
}

#[test]
fn aromatic_bonds_follow_huckel() {
    for (name, smiles, expected) in [
        ("benzene", "C1=CC=CC=C1", 6),
        ("selenophene", "C1=CC=C[Se]1", 5),
        ("2-pyridone", "O=C1C=CC=CN1", 6),
        ("tropylium", "C1=CC=C[CH+]C=C1", 7),
        ("cyclopropenylium", "C1=C[CH+]1", 3),
        ("cyclopentadienide", "C1=CC=C[CH-]1", 5),
        ("naphthalene", "C1=CC=C2C=CC=CC2=C1", 11),
        ("azulene, on its rim alone", "C1=CC2=CC=CC=CC2=C1", 10),
        ("biphenylene", "C1=CC2=C3C=CC=CC3=C2C=C1", 12),
        ("biphenyl", "c1ccccc1c1ccccc1", 12),
        ("[18]annulene", "C1=CC=CC=CC=CC=CC=CC=CC=CC=C1", 18),
        ("porphine", "C1=CC2=CC3=CC=C(N3)C=C4C=CC(=N4)C=C5C=CC(N5)=CC1=N2", 22),
        ("benzyne", "C1=CC#CC=C1", 5),
        ("benzoquinone", "O=C1C=CC(=O)C=C1", 0),
        ("fulvene", "C=C1C=CC=C1", 0),
        ("cyclopentadiene", "C1=CC=CC1", 0),
        ("cyclobutadiene", "c1ccc1", 0),
        ("thiophene oxide", "O=S1C=CC=C1", 0),
        ("oxonin", "O1C=CC=CC=CC=C1", 0),
        ("methano[10]annulene, whose rim is a sum of smaller rings", "C1=CC=C2C=CC=CC(=C1)C2", 0),
    ] {
        assert_eq!(count(smiles, BondOrder::Aromatic), expected, "{name}");
    }
}

#[test]
fn bonds_alternate_only_if_kekule_forms_differ() {
    assert_eq!(count("C1=CC=CC=CC=C1", BondOrder::Alternating), 8);
    assert_eq!(count("c1ccc2c(c1)-c1ccccc1-2", BondOrder::Alternating), 2);
    assert_eq!(count("C1=CC2=CC=CC2=C1", BondOrder::Alternating), 8);
    for fixed in ["C1=CC=CC=CC1", "C=CC=C", "c1ccc2c(c1)Cc1ccccc12", "C1=Cc2cccc3cccc1c23"] {
        assert_eq!(count(fixed, BondOrder::Alternating), 0, "{fixed}");
    }
}

#[test]
fn conjugation_hybridisation_and_rings() {
    let molecule = read("N#CCC(=O)NC1CC1");
    assert_eq!(atoms(&molecule, |atom| atom.hybridisation), "sp sp sp3 sp2 sp2 sp2 sp3 sp3 sp3");
    assert_eq!(atoms(&molecule, |atom| atom.degree), "1 2 4 3 1 3 4 4 4");
    assert_eq!(atoms(&molecule, |atom| u8::from(atom.in_ring)), "0 0 0 0 0 0 1 1 1");
    let conjugated = molecule.bonds.iter().filter(|bond| bond.conjugated).map(|bond| bond.ends);
    assert_eq!(conjugated.collect::<Vec<_>>(), [[3, 4], [3, 5]]);
    let others = read("[Na+].S(F)(F)(F)(F)(F)F.*");
    assert_eq!(atoms(&others, |atom| atom.hybridisation), "s sp3d2 sp3 sp3 sp3 sp3 sp3 sp3 other");
    assert_eq!(read("C1CC1C1CC1").bonds.iter().filter(|bond| !bond.in_ring).count(), 1);
}

#[test]
fn spellings_of_one_structure_are_one_molecule() {
    for spellings in [
        &["CN(=O)=O", "C[N+](=O)[O-]", "[O-][N+](C)=O"][..],
        &["O=n1ccccc1", "O=N1=CC=CC=C1", "[O-][n+]1ccccc1"],
        &["CN=N#N", "CN=[N+]=[N-]"],
        &["CC=P(C)=O", "CC=[P+](C)[O-]"],
        &["[O-]Cl(=O)(=O)=O", "[O-][Cl+3]([O-])([O-])[O-]"],
        &["CC(N)C(=O)O", "C[C@H](N)C(=O)O", "[13CH3:7][C@@]([H])(N)C(=O)O", "C[C@TH1H](N)C(=O)O"],
        &["FC=CF", "F/C=C/F", "F/C=C\\F", "F/C=C\\\\F", " FC=CF |c:1,$;;;$| "],
        &["C1CC1", "C%10CC%10", "C%(100)CC%(100)", "C-1CC1", "C12.C13.C23", "C(C1)(C1)"],
        &["c1ccccc1", "C:1:C:C:C:C:C1", "[cH]1[cH][cH]ccc1"],
        &["[Fe+2]", "[Fe++]"],
        &["[H][H]", "[HH]"],
        &["CN(C)(C)[Pt]", "CN(C)(C)->[Pt]", "[Pt]<-N(C)(C)C", "CN->1(C)C.[Pt]1", "[Pt]1.CN->1(C)C"],
        &["[Pd]Cl[Pt]", "[Pd]Cl->[Pt]", "[Pd]<-Cl[Pt]"],
        &["CC1=CC=CC=CC=C1C", "CC1C=CC=CC=CC=1C", "Cc1ccccccc1C"],
    ] {
        for other in &spellings[1..] {
            assert_eq!(unnamed(&read(other)), unnamed(&read(spellings[0])), "{other}");
        }
    }
    assert_ne!(unnamed(&read("O=c1cccc[nH]1")), unnamed(&read("Oc1ccccn1")));
}

#[test]
fn faults_are_named() {
    for (smiles, expected) in [
        (" ", "the molecule is empty"),
        ("CC(C)(C)(C)C", "atom 1 (C, charge 0) cannot have a valence of 5"),
        ("[H]N(C)(C)C", "atom 1 (N, charge 0) cannot have a valence of 4"),
        ("c1ccnc1", "has no Kekulé form"),
        ("Cc", "atom 1 is written as aromatic but is in no ring"),
        ("C1CC", "ring 1, which is never closed, opens at character 2"),
        ("CC(C", "never closed opens at character 3"),
        ("CC)C", "`)` closes no branch at character 3"),
        ("C()C", "unexpected `)` at character 3"),
        ("C=", "it breaks off at character 2"),
        ("C.", "it breaks off"),
        ("C=1CC#1", "ring 1 closes with another bond"),
        ("C11", "atom 0 is bonded to itself"),
        ("C1C1", "atoms 0 and 1 are bonded twice"),
        ("C[Xx]", "unknown element `Xx` at character 3"),
        ("[fe]", "unknown element `fe`"),
        ("CC O", "unexpected space at character 3"),
        ("C–C", "unexpected `–` at character 2"),
        ("CC>>CO", "unexpected `>`"),
        ("NaCl", "unexpected `a`"),
    ] {
        let message = Molecule::from_smiles(smiles).expect_err(smiles).to_string();
        assert!(message.contains(expected), "{smiles}: {message}");
    }
}
