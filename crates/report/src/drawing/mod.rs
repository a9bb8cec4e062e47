//! One item with its edge scores, as a small picture that needs no script.

mod layout;

use std::collections::HashMap;
use std::fmt::Write;

use glassgraph_data::{Column, Dataset, Level, Values};

use self::layout::{Point, centre, layout};

/// The most nodes and edges that are drawn of a graph, and of a node's surroundings.
const MOST_NODES: [usize; 2] = [150, 16];
const MOST_EDGES: [usize; 2] = [400, 24];
/// An edge's length in pixels.
const UNIT: [f32; 2] = [30.0, 100.0];
const MARGIN: f32 = 34.0;
const KEPT: &str = "#e8590c";

/// An SVG picture of a graph, or of a node with those of its `links` that come first. Of a large
/// graph, the highest edges are drawn.
pub fn drawing(dataset: &Dataset, scores: &[f32], item: usize, links: &[usize]) -> String {
    let (graphs, is_node) = (&dataset.graphs, dataset.level == Level::Node);
    let (mut nodes, mut wanted) = (vec![item], links.to_vec());
    if !is_node {
        let all = graphs.node_range(item);
        nodes = if all.len() <= MOST_NODES[0] { all.collect() } else { Vec::new() };
        wanted = graphs.edge_range(item).collect();
        wanted.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    }
    let mut places: HashMap<usize, usize> = nodes.iter().copied().zip(0..).collect();
    let (mut edges, mut ends) = (Vec::new(), Vec::new());
    for &edge in &wanted {
        let own = graphs.edges()[edge].map(|node| node as usize);
        let new = own.iter().filter(|node| !places.contains_key(node)).count();
        if nodes.len() + new <= MOST_NODES[usize::from(is_node)]
            && edges.len() < MOST_EDGES[usize::from(is_node)]
        {
            let mut place =
                |node| *places.entry(node).or_insert_with(|| (nodes.len(), nodes.push(node)).0);
            ends.push(own.map(&mut place));
            edges.push(edge);
        }
    }
    let (points, rings) = layout(nodes.len(), &ends);
    let unit = UNIT[usize::from(is_node)];
    let low = [0, 1].map(|axis| points.iter().map(|at| at[axis]).fold(0.0, f32::min));
    let points = Vec::from_iter(
        points.iter().map(|at| [0, 1].map(|axis| MARGIN + unit * (at[axis] - low[axis]))),
    );
    let [width, height] =
        [0, 1].map(|axis| points.iter().map(|at| at[axis] + MARGIN).fold(2.0 * MARGIN, f32::max));
    let (width, height) = (width.max(250.0), height + 10.0);

    let id = |node: usize| escaped(&dataset.node_ids.get(node).to_string());
    let (mut glow, mut lines, mut marks) = (String::new(), String::new(), String::new());
    for ((&edge, ends), ring) in edges.iter().zip(&ends).zip(&rings) {
        let ([from, to], score) = (ends.map(|end| points[end]), scores[edge]);
        // The caller may number a molecule's atoms in another way.
        let name = if dataset.is_molecules() {
            "score".into()
        } else {
            ends.map(|end| id(nodes[end])).join(", ")
        };
        let _ = write!(
            glow,
            r#"<path d="{}" stroke-opacity="{:.2}"><title>{name}: {score:.3}</title></path>"#,
            path(from, to),
            0.85 * score
        );
        let order =
            category(&dataset.edge_columns, "bond_order", edge).filter(|_| dataset.is_molecules());
        let inside = (!ring.is_empty()).then(|| centre(ring.iter().map(|&node| points[node])));
        lines += &strokes(from, to, order, inside, graphs.is_directed() || order == Some("dative"));
    }
    for (place, (&node, &[x, y])) in nodes.iter().zip(&points).enumerate() {
        let title = format!("<title>{}</title>", id(node));
        let _ = if dataset.is_molecules() {
            let is_alone = !ends.as_flattened().contains(&place);
            atom(dataset, node, is_alone).iter().try_for_each(|name| {
                write!(marks, r#"<text x="{x:.1}" y="{:.1}" font-size="13">{name}</text>"#, y + 4.5)
            })
        } else {
            let name = if is_node {
                escaped(&format!("{:.14}", dataset.node_ids.get(node).to_string()))
            } else {
                String::new()
            };
            let radius = if is_node && node == item { 7 } else { 3 };
            write!(
                marks,
                r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" stroke="none">{title}</circle><text x="{x:.1}" y="{:.1}">{name}</text>"#,
                y - 10.0
            )
        };
    }
    let left_out = match wanted.len() - edges.len() {
        0 => String::new(),
        more => format!(" {more} not drawn."),
    };
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}" role="img" style="max-width:100%;height:auto" font-family="sans-serif" font-size="10" stroke-linecap="round"><rect width="100%" height="100%" fill="#fff"/><g fill="none" stroke="{KEPT}" stroke-width="10">{glow}</g><g fill="none" stroke="#222" stroke-width="1.2" pointer-events="none">{lines}</g><g fill="#222" stroke="#fff" stroke-width="4" stroke-linejoin="round" paint-order="stroke" text-anchor="middle">{marks}</g><text x="6" y="{:.0}" fill="#555">Darker edges score higher.{left_out}</text></svg>"##,
        height - 6.0
    )
}

fn path([x, y]: Point, to: Point) -> String {
    if [x, y] == to {
        return format!("M{x:.1} {y:.1}c-18 26 18 26 0 0");
    }
    format!("M{x:.1} {y:.1}L{:.1} {:.1}", to[0], to[1])
}

/// An edge's line, with the further lines of its bond `order`, which lie towards `inside`.
fn strokes(
    from: Point,
    to: Point,
    order: Option<&str>,
    inside: Option<Point>,
    has_arrow: bool,
) -> String {
    let run = [to[0] - from[0], to[1] - from[1]];
    let length = run[0].hypot(run[1]).max(1.0);
    let is_right = |[x, y]: Point| run[0] * (y - from[1]) < run[1] * (x - from[0]);
    let side = if inside.is_some_and(is_right) { -4.5 } else { 4.5 } / length;
    let at = |along: f32, across: f32| {
        [
            from[0] + along * run[0] - across * side * run[1],
            from[1] + along * run[1] + across * side * run[0],
        ]
    };
    let beside = |across, inset| path(at(inset, across), at(1.0 - inset, across));
    let (mut solid, mut dashed) = (path(from, to), String::new());
    match order {
        Some("double") if inside.is_none() => solid = beside(0.45, 0.0) + &beside(-0.45, 0.0),
        Some("double") => solid += &beside(1.0, 0.15),
        Some("triple" | "quadruple") => solid += &(beside(0.8, 0.1) + &beside(-0.8, 0.1)),
        Some("aromatic" | "alternating") => {
            dashed = format!(r#"<path d="{}" stroke-dasharray="2 3"/>"#, beside(1.0, 0.15));
        }
        _ if has_arrow && from != to => {
            solid.extend(
                [0.8, -0.8].map(|across| path(at(0.7 - 7.0 / length, across), at(0.7, 0.0))),
            );
        }
        _ => {}
    }
    format!(r#"<path d="{solid}"/>{dashed}"#)
}

/// Such as `NH₂`; none for a plain carbon.
fn atom(dataset: &Dataset, node: usize, is_alone: bool) -> Option<String> {
    let feature = |name| category(&dataset.node_columns, name, node);
    let (element, hydrogens) = (feature("element")?, feature("hydrogens")?.parse::<u32>().ok()?);
    let charge = feature("charge")?.parse::<i32>().ok()?;
    let digit = |digits: &str, count: u32| digits.chars().nth(count as usize).filter(|_| count > 1);
    let mut name = escaped(element) + if hydrogens > 0 { "H" } else { "" };
    name.extend(
        digit("₀₁₂₃₄₅₆₇₈₉", hydrogens)
            .into_iter()
            .chain(digit("⁰¹²³⁴⁵⁶⁷⁸⁹", charge.unsigned_abs())),
    );
    name.extend((charge != 0).then_some(if charge > 0 { '⁺' } else { '⁻' }));
    (element != "C" || charge != 0 || is_alone).then_some(name)
}

fn category<'a>(columns: &'a [Column], name: &str, row: usize) -> Option<&'a str> {
    match &columns.iter().find(|column| column.name == name)?.values {
        Values::Categories(all) => Some(&all.names[all.get(row)?]),
        _ => None,
    }
}

/// As text between tags, where XML allows no control characters.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(char::is_control, " ")
}
