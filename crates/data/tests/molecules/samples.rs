//! Public datasets, against their published counts.

use glassgraph_data::{Dataset, Id, Labels, Values};

use crate::common::sample;
use crate::{classes, options};

fn load(name: &str, json: &str) -> Option<Dataset> {
    Some(glassgraph_data::read(&sample(name)?, &options(json), None).unwrap())
}

/// Molecules, rejected records, atoms and bonds.
fn counts(dataset: &Dataset) -> [usize; 4] {
    let graphs = &dataset.graphs;
    [graphs.len(), dataset.reading.rejected.len(), graphs.node_count(), graphs.edges().len()]
}

fn class_sizes(dataset: &Dataset) -> Vec<usize> {
    let Some(Labels::Classes(classes)) = &dataset.labels else { panic!("no classes") };
    classes.counts()
}

/// One feature of every atom.
fn feature<'a>(dataset: &'a Dataset, name: &str) -> Vec<&'a str> {
    let column = dataset.node_columns.iter().find(|column| column.name == name).unwrap();
    let Values::Categories(found) = &column.values else { panic!("not categories") };
    found.codes.iter().map(|&code| found.names[code as usize].as_str()).collect()
}

#[test]
fn benzene() {
    let Some(dataset) = load("benzene/benzene_smiles.csv", "{}") else { return };
    assert_eq!(counts(&dataset), [12_000, 0, 246_993, 261_921]);
    assert_eq!(class_sizes(&dataset), [5_999, 6_001]);

    // The published benzene atoms are aromatic carbons under our numbering.
    let truth =
        std::fs::read_to_string(sample("benzene/benzene_rationale_atoms.csv").unwrap()).unwrap();
    let (elements, aromatic) = (feature(&dataset, "element"), feature(&dataset, "aromatic"));
    for (graph, row) in truth.lines().skip(1).enumerate() {
        let cells: Vec<&str> = row.split(',').collect();
        assert_eq!(dataset.graph_ids.get(graph), Id::Text(cells[0]));
        for position in cells[3].split_whitespace() {
            let id = Id::Number(position.parse().unwrap());
            let atom =
                dataset.graphs.node_range(graph).find(|&atom| dataset.node_ids.get(atom) == id);
            assert_eq!(
                atom.map(|atom| (elements[atom], aromatic[atom])),
                Some(("C", "true")),
                "{row}"
            );
        }
    }
}

#[test]
fn moleculenet() {
    // RDKit rejects as many records of each file.
    for (name, label, records, rejects, positives) in [
        ("HIV", "HIV_active", 41_127, 7, 1_443),
        ("BBBP", "p_np", 2_050, 11, 1_560),
        ("tox21", "NR-AR", 7_831, 8, 308),
    ] {
        let json = format!(r#"{{"label": "{label}"}}"#);
        let Some(dataset) = load(&format!("moleculenet/{name}.csv"), &json) else { return };
        assert_eq!(counts(&dataset)[..2], [records - rejects, rejects], "{name}");
        assert_eq!(class_sizes(&dataset)[1], positives, "{name}");
        assert_eq!(classes(&dataset).contains(&"?"), name == "tox21");
    }
}

#[test]
fn sdf_files() {
    let Some(cdk2) = load("sdf/cdk2.sdf", "{}") else { return };
    // The file's 816 hydrogen atoms, and their bonds, are folded.
    assert_eq!(counts(&cdk2), [47, 0, 1_968 - 816, 2_089 - 816]);
    let hydrogens =
        feature(&cdk2, "hydrogens").into_iter().map(|count| count.parse::<usize>().unwrap());
    assert_eq!(hydrogens.sum::<usize>(), 816);
    assert_eq!(cdk2.graph_ids.get(0), Id::Text("ZINC03814457"));

    let solubility = load("sdf/solubility.test.sdf", r#"{"label": "SOL_classification"}"#).unwrap();
    // It has two hydrogen atoms.
    assert_eq!(counts(&solubility), [257, 0, 3_348 - 2, 3_450 - 2]);
    assert_eq!(class_sizes(&solubility), [102, 115, 40]);
}
