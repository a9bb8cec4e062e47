//! A name for a motif that is not part of a molecule.

use super::Motif;

/// Such as `ring of 5 nodes; role: buyer ×2, seller ×3`. `columns` gave the kinds of the nodes
/// and of the edges.
pub(super) fn describe(motif: &Motif, columns: [&str; 2], is_directed: bool) -> String {
    let count = motif.nodes.len();
    let mut pairs: Vec<_> = motif.edges.iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let degree = |node: u32| pairs.as_flattened().iter().filter(|&&end| end == node).count();
    let degrees: Vec<usize> = (0..count as u32).map(degree).collect();
    let (least, most) = degrees.iter().fold((count, 0), |(a, b), &own| (own.min(a), own.max(b)));
    let is_path = pairs.len() < count && most <= 2;
    let is_star = pairs.len() < count && !is_path && most == count - 1;
    let forks_touch = pairs.iter().any(|ends| ends.iter().all(|&end| degree(end) == 3));
    let mut name = match (count, pairs.len()) {
        (2, _) => "pair".into(),
        (3, 3) => "triangle".into(),
        (5, 6) if (least, most) == (2, 3) && forks_touch => "house".into(),
        _ if is_path => format!("path of {count} nodes"),
        _ if is_star => format!("star with {most} leaves"),
        _ if least == count - 1 => format!("clique of {count} nodes"),
        _ if most == 2 => format!("ring of {count} nodes"),
        (_, edges) if edges < count => format!("tree of {count} nodes"),
        (_, edges) if edges == count => {
            let ring = ring_size(pairs.clone());
            format!("ring of {ring} nodes with {} more attached", count - ring)
        }
        (_, edges) => format!("{count} nodes with {edges} links"),
    };
    let centre = degrees.iter().position(|&own| own == most).filter(|_| is_star);
    if is_directed && is_path {
        let arrow =
            |&[a, b]: &[u32; 2]| match [[a, b], [b, a]].map(|ends| motif.edges.contains(&ends)) {
                [true, true] => '↔',
                [true, false] => '→',
                _ => '←',
            };
        name += &format!(" ({})", String::from_iter(pairs.iter().map(arrow)));
    } else if let Some(centre) = centre.filter(|_| is_directed) {
        let out = motif.edges.iter().filter(|ends| ends[0] as usize == centre).count();
        name += &format!(" ({} in, {out} out)", motif.edges.len() - out);
    }
    if !columns[0].is_empty() {
        let mut kinds = motif.nodes.clone();
        let kinds = match centre {
            Some(centre) => format!("{} with {}", kinds.remove(centre), tally(kinds)),
            None if is_path => kinds.join(" – "),
            None => tally(kinds),
        };
        name += &format!("; {}: {kinds}", columns[0]);
    }
    if !columns[1].is_empty() {
        name += &format!("; {}: {}", columns[1], tally(motif.edge_kinds.clone()));
    }
    name
}

/// The edges that are left once all branches are pruned.
fn ring_size(mut pairs: Vec<[u32; 2]>) -> usize {
    loop {
        let ends = pairs.as_flattened().to_vec();
        pairs.retain(|pair| {
            pair.iter().all(|end| ends.iter().filter(|&own| own == end).count() > 1)
        });
        if 2 * pairs.len() == ends.len() {
            return pairs.len();
        }
    }
}

fn tally(mut kinds: Vec<String>) -> String {
    kinds.sort();
    let counted = |same: &[String]| match same.len() {
        1 => same[0].clone(),
        count => format!("{} ×{count}", same[0]),
    };
    Vec::from_iter(kinds.chunk_by(|a, b| a == b).map(counted)).join(", ")
}
