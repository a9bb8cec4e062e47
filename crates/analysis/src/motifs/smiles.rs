//! Molecules and their fragments as SMILES, from a dataset's columns.

use glassgraph_data::{Categories, Column, Dataset, Values};
use rayon::prelude::*;

/// The elements that need no brackets, with the valences from which their hydrogens follow.
const ORGANIC: [(&str, &[usize]); 10] = [
    ("B", &[3]),
    ("C", &[4]),
    ("N", &[3, 5]),
    ("O", &[2]),
    ("P", &[3, 5]),
    ("S", &[2, 4, 6]),
    ("F", &[1]),
    ("Cl", &[1]),
    ("Br", &[1]),
    ("I", &[1]),
];

fn column<'a>(columns: &'a [Column], name: &str) -> Option<&'a Categories> {
    match &columns.iter().find(|column| column.name == name)?.values {
        Values::Categories(categories) => Some(categories),
        _ => None,
    }
}

fn cell(column: &Categories, row: usize) -> &str {
    &column.names[column.codes[row] as usize]
}

/// The columns from which atoms are spelt.
pub(super) struct Atoms<'a>([&'a Categories; 4]);

impl<'a> Atoms<'a> {
    /// `None` unless the dataset is of molecules.
    pub(super) fn of(dataset: &'a Dataset) -> Option<Self> {
        let of = |name| column(&dataset.node_columns, name).filter(|_| dataset.is_molecules());
        Some(Self([of("element")?, of("aromatic")?, of("charge")?, of("hydrogens")?]))
    }

    /// The same for atoms that are spelt the same.
    pub(super) fn codes(&self, atom: usize) -> [u32; 4] {
        self.0.map(|column| column.codes[atom])
    }

    /// Hydrogens are left open on carbon, and written on other atoms, since an amine is no amide.
    pub(super) fn in_fragment(&self, atom: usize) -> String {
        self.spell(atom, |element, _, hydrogens| element == "C" || hydrogens == 0)
    }

    /// Hydrogens are written unless they follow from the sum of the atom's `bonds`.
    fn in_molecule(&self, atom: usize, bonds: usize) -> String {
        self.spell(atom, |_, valences, hydrogens| match cell(self.0[1], atom) {
            "true" => hydrogens == valences[0].saturating_sub(bonds + 1),
            _ => hydrogens == valences.iter().find_map(|own| own.checked_sub(bonds)).unwrap_or(0),
        })
    }

    fn spell(&self, atom: usize, is_implied: impl Fn(&str, &[usize], usize) -> bool) -> String {
        let [element, aromatic, charge, hydrogens] = self.0.map(|column| cell(column, atom));
        let symbol = if aromatic == "true" { element.to_lowercase() } else { element.into() };
        let (charge, hydrogens) = (charge.parse().unwrap_or(0), hydrogens.parse().unwrap_or(0));
        let organic = ORGANIC.iter().find(|organic| organic.0 == element);
        if charge == 0 && organic.is_some_and(|organic| is_implied(element, organic.1, hydrogens)) {
            return symbol;
        }
        let times = |sign: &str, count: usize| match count {
            0 => String::new(),
            1 => sign.into(),
            _ => format!("{sign}{count}"),
        };
        let charge = times(if charge < 0 { "-" } else { "+" }, isize::unsigned_abs(charge));
        format!("[{symbol}{}{charge}]", times("H", hydrogens))
    }
}

/// Each molecule as a model sees it, without stereochemistry or isotopes; none for other data. A
/// molecule with alternating bonds, such as cyclooctatetraene, has `~` for those.
pub fn molecule_smiles(dataset: &Dataset) -> Option<Vec<String>> {
    let (atoms, orders) = (Atoms::of(dataset)?, column(&dataset.edge_columns, "bond_order")?);
    let graphs = &dataset.graphs;
    let of_graph = |graph| {
        let bonds: Vec<[u32; 2]> = graphs.local_edges(graph).collect();
        let orders: Vec<&str> = graphs.edge_range(graph).map(|bond| cell(orders, bond)).collect();
        let mut sums = vec![0; graphs.node_range(graph).len()];
        for (&[a, b], &order) in bonds.iter().zip(&orders) {
            let share = ["double", "triple", "quadruple"].iter().position(|&own| own == order);
            sums[a as usize] += share.map_or(usize::from(order != "dative"), |at| at + 2);
            sums[b as usize] += share.map_or(1, |at| at + 2);
        }
        let spelt =
            graphs.node_range(graph).zip(sums).map(|(atom, sum)| atoms.in_molecule(atom, sum));
        write(&Vec::from_iter(spelt), &bonds, &orders)
    };
    Some((0..graphs.len()).into_par_iter().map(of_graph).collect())
}

/// Joins atoms that are already spelt, depth first and in their own order.
pub(super) fn write(atoms: &[String], bonds: &[[u32; 2]], orders: &[impl AsRef<str>]) -> String {
    let mut links = vec![Vec::new(); atoms.len()];
    for (bond, ends) in bonds.iter().enumerate() {
        let [a, b] = ends.map(|end| end as usize);
        links[a].push((b, bond));
        links[b].push((a, bond));
    }
    links.iter_mut().for_each(|links| links.sort_unstable());
    // The atoms as they are written, and the atom and bond from which each is reached.
    let (mut order, mut entries) = (Vec::new(), vec![None; atoms.len()]);
    let mut last_branch = vec![None; atoms.len()];
    let mut waiting: Vec<(usize, Option<(usize, usize)>)> =
        (0..atoms.len()).rev().map(|atom| (atom, None)).collect();
    while let Some((atom, entry)) = waiting.pop() {
        if entries[atom].is_none() {
            entries[atom] = Some(entry);
            order.push(atom);
            entry.iter().for_each(|&(from, _)| last_branch[from] = Some(atom));
            waiting
                .extend(links[atom].iter().rev().map(|&(other, bond)| (other, Some((atom, bond)))));
        }
    }
    let is_aromatic =
        |atom: u32| atoms[atom as usize].trim_start_matches('[').starts_with(char::is_lowercase);
    let symbol = |bond: usize, from: usize| match orders[bond].as_ref() {
        "single" if bonds[bond].into_iter().all(is_aromatic) => "-",
        "double" => "=",
        "triple" => "#",
        "quadruple" => "$",
        "alternating" => "~",
        "dative" if bonds[bond][0] as usize == from => "->",
        "dative" => "<-",
        _ => "",
    };
    let enters_by =
        |atom: usize, bond| entries[atom].flatten().is_some_and(|entry| entry.1 == bond);
    let (mut text, mut branches, mut rings) = (String::new(), Vec::new(), Vec::new());
    for atom in order {
        let entry = entries[atom].flatten();
        // A branch ends when the atom that it left has another.
        if let Some((from, bond)) = entry {
            if branches.pop_if(|open| *open == from).is_some() {
                text.push(')');
            }
            if last_branch[from] != Some(atom) {
                branches.push(from);
                text.push('(');
            }
            text += symbol(bond, from);
        } else if !text.is_empty() {
            text.push('.');
        }
        text += &atoms[atom];
        let mut closed = Vec::new();
        for &(other, bond) in &links[atom] {
            if enters_by(atom, bond) || enters_by(other, bond) {
                continue;
            }
            let number = if let Some(at) = rings.iter().position(|&open| open == Some(bond)) {
                closed.push(at);
                at + 1
            } else {
                let at = rings.iter().position(Option::is_none).unwrap_or(rings.len());
                rings.resize(rings.len().max(at + 1), None);
                rings[at] = Some(bond);
                text += symbol(bond, atom);
                at + 1
            };
            text += &match number {
                ..10 => number.to_string(),
                10..100 => format!("%{number}"),
                _ => format!("%({number})"),
            };
        }
        closed.into_iter().for_each(|at| rings[at] = None);
    }
    text
}
