//! A picture of the vectors, and each one's nearest neighbours.

use rayon::prelude::*;

use super::components::principal_components;
use super::pacmap::pacmap;
use super::{Neighbour, search, some_rows, squared_distance};
use crate::Matrix;

const COMPONENTS: usize = 64;
/// PaCMAP chooses among this many neighbours of each item.
const CANDIDATES: usize = 50;
/// The most multiplications that exact neighbours may take: some seconds' worth.
const EXACT_WORK: usize = 120_000_000_000;

/// Items laid out in a plane by PaCMAP, so that those with near vectors are near.
#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    /// The rows that are on the map, rising: all of them, or a uniform sample.
    pub items: Vec<usize>,
    /// The place of each of `items`. Both axes have one scale, and span at most 0 to 1.
    pub points: Vec<[f32; 2]>,
    /// For each of `items`, up to [`Map::NEIGHBOURS`] others among them, nearest first. Each is
    /// named by its row among the vectors, not by its place in `items`.
    pub neighbours: Vec<Vec<Neighbour>>,
    /// Whether the neighbours are sure to be the nearest. If many wide vectors make that too slow,
    /// they are the nearest of those that principal components suggest and of their neighbours.
    /// Distances are always exact.
    pub is_exact: bool,
}

impl Map {
    /// The most items that are mapped in a few seconds.
    pub const MOST_ITEMS: usize = 50_000;
    /// The neighbours that each item gets.
    pub const NEIGHBOURS: usize = 10;

    /// Maps the vectors or, if there are over `most`, a sample of them.
    pub fn new(vectors: Matrix, most: usize, seed: u64) -> Self {
        let (width, (items, values)) = (vectors.width(), some_rows(vectors, most.max(1), seed));
        let vectors = Matrix::new("", &values, width).expect("they were a matrix");
        let narrow = width.clamp(2, COMPONENTS);
        let components = principal_components(vectors, narrow, seed);
        let is_exact = width <= COMPONENTS || items.len().pow(2) * width <= EXACT_WORK;
        let (searched, searched_width) =
            if is_exact { (&values, width) } else { (&components, narrow) };
        let mut near = search(searched, searched, searched_width, CANDIDATES + 1);
        (0..).zip(&mut near).for_each(|(own, near)| near.retain(|other| other.item != own));
        if !is_exact {
            near = improved(vectors, &improved(vectors, &near, 0), Self::NEIGHBOURS);
        }
        let points = framed(pacmap(&components, narrow, &near, seed));
        let by_row = |other: &Neighbour| Neighbour { item: items[other.item], ..*other };
        let first =
            |near: &Vec<Neighbour>| near.iter().take(Self::NEIGHBOURS).map(by_row).collect();
        Self { neighbours: near.iter().map(first).collect(), items, points, is_exact }
    }
}

/// Each row's nearest, by true distance, among its `near` rows and the first `reach` of those of
/// its own first `reach`.
fn improved(vectors: Matrix, near: &[Vec<Neighbour>], reach: usize) -> Vec<Vec<Neighbour>> {
    let of_row = |own: usize| {
        let further =
            near[own].iter().take(reach).flat_map(|other| near[other.item].iter().take(reach));
        let mut items = Vec::from_iter(near[own].iter().chain(further).map(|other| other.item));
        items.sort_unstable();
        items.dedup();
        let measure = |item| Neighbour {
            item,
            distance: squared_distance(vectors.row(own), vectors.row(item)).sqrt(),
        };
        let mut all = Vec::from_iter(items.into_iter().filter(|&item| item != own).map(measure));
        all.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        all.truncate(CANDIDATES);
        all
    };
    (0..near.len()).into_par_iter().map(of_row).collect()
}

/// The points, centred in the unit square.
fn framed(points: Vec<[f32; 2]>) -> Vec<[f32; 2]> {
    let [x, y] = [0, 1].map(|axis| {
        let values = points.iter().map(|point| point[axis]);
        (values.clone().fold(f32::MAX, f32::min), values.fold(f32::MIN, f32::max))
    });
    let side = (x.1 - x.0).max(y.1 - y.0).max(f32::MIN_POSITIVE);
    let place = |value: f32, (low, high): (f32, f32)| {
        (0.5 + (value - (low + high) / 2.0) / side).clamp(0.0, 1.0)
    };
    points.into_iter().map(|point| [place(point[0], x), place(point[1], y)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_neighbours_neighbour_is_found() {
        let vectors = Matrix::new("z", &[0.0, 1.0, 5.0], 1).unwrap();
        let guesses = [2, 2, 1].map(|item| vec![Neighbour { item, distance: 0.0 }]);
        let wanted = [(1, 1.0), (2, 5.0)].map(|(item, distance)| Neighbour { item, distance });
        assert_eq!(improved(vectors, &guesses, 1)[0], wanted);
    }
}
