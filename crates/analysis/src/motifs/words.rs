//! A name for a motif that is not part of a molecule.

use super::Motif;

/// Such as `ring of 5 nodes; role: buyer ×2, seller ×3`. `columns` gave the kinds of the nodes
/// and of the edges.
pub(super) fn describe(motif: &Motif, columns: [&str; 2], is_directed: bool) -> String {
    let count = motif.nodes.len();
    let mut pairs: Vec<_> = motif.edges.iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let most = (0..count as u32).map(|node| degree(&pairs, node)).max().unwrap_or(0);
    let is_path = pairs.len() < count && most <= 2;
    let is_star = pairs.len() < count && !is_path && most == count - 1;
    let mut name = match count {
        2 => "pair".into(),
        _ if is_path => format!("path of {count} nodes"),
        _ if is_star => format!("star with {most} leaves"),
        _ if pairs.len() < count => format!("tree of {count} nodes"),
        _ => with_cycles(&pairs, count),
    };
    let centre = (0..count).find(|&node| is_star && degree(&pairs, node as u32) == most);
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
    } else if is_directed {
        let is_mutual =
            |&&[a, b]: &&[u32; 2]| motif.edges.contains(&[a, b]) && motif.edges.contains(&[b, a]);
        let sends = |node| motif.edges.iter().any(|ends| ends[0] == node);
        match pairs.iter().filter(is_mutual).count() {
            0 if most == 2 && (0..count as u32).all(sends) => name += " (a one-way loop)",
            0 => {}
            mutual => name += &format!(" ({mutual} two-way)"),
        }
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

fn degree(pairs: &[[u32; 2]], node: u32) -> usize {
    pairs.as_flattened().iter().filter(|&&end| end == node).count()
}

/// A shape of `count` nodes, by the core that is left once all its branches are pruned.
fn with_cycles(pairs: &[[u32; 2]], count: usize) -> String {
    let mut core = pairs.to_vec();
    while let Some(twig) =
        core.iter().position(|ends| ends.iter().any(|&end| degree(&core, end) == 1))
    {
        core.swap_remove(twig);
    }
    let attached = pairs.len() - core.len();
    let joins_forks = |ends: &[u32; 2]| ends.iter().all(|&end| degree(&core, end) == 3);
    let name = match (count - attached, core.len()) {
        (3, 3) => "triangle".into(),
        (5, 6) if core.iter().any(joins_forks) => "house".into(),
        (nodes, links) if links == nodes => format!("ring of {nodes} nodes"),
        (nodes, links) if links == nodes * (nodes - 1) / 2 => format!("clique of {nodes} nodes"),
        (nodes, links) => format!("mesh of {nodes} nodes and {links} links"),
    };
    if attached == 0 { name } else { format!("{name} with {attached} more attached") }
}

fn tally(mut kinds: Vec<String>) -> String {
    kinds.sort();
    let counted = |same: &[String]| match same.len() {
        1 => same[0].clone(),
        count => format!("{} ×{count}", same[0]),
    };
    Vec::from_iter(kinds.chunk_by(|a, b| a == b).map(counted)).join(", ")
}
