//! Search, clusters and the map, on vectors whose layout is known.

use glassgraph_analysis::*;

/// `rows` vectors around `count` far centres, in turn, all shifted by `offset`.
fn blobs(rows: usize, count: usize, width: usize, offset: f32, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut value = |row: usize, at| offset + 20.0 * f32::from(row % count == at) + random.f32();
    (0..rows * width).map(|cell| value(cell / width, cell % width)).collect()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn search_is_exact_even_far_from_the_origin() {
    // Whole numbers tie often, and their distances are exact; at 3,000 the squares cancel badly.
    for (offset, width, queries) in [(0.0, 5, 1), (0.0, 37, 140), (3000.0, 37, 9)] {
        let vectors: Vec<f32> =
            blobs(1300, 3, width, offset, 0).iter().map(|x| (3.0 * x).round()).collect();
        let found = search(&vectors, &vectors[..queries * width], width, 7);
        assert_eq!(found.len(), queries);
        for (query, found) in vectors.chunks(width).zip(found) {
            let neighbour = |(item, row): (usize, &[f32])| Neighbour {
                item,
                distance: row.iter().zip(query).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt(),
            };
            let mut all: Vec<_> = vectors.chunks(width).enumerate().map(neighbour).collect();
            all.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            assert_eq!(found, all[..7]);
        }
    }
    assert_eq!(search(&[1.0, f32::NAN], &[4.0], 1, 5), [[Neighbour { item: 0, distance: 3.0 }]]);
}

#[test]
fn the_number_of_clusters_follows_from_the_data() {
    for count in [2, 5, 12] {
        let values = blobs(600, count, 70, 100.0, 1);
        let vectors = Matrix::new("z", &values, 70).unwrap();
        let clusters = Clusters::fit(vectors, 0);
        let members = clusters.assign(vectors);
        assert_eq!(clusters.count(), count);
        assert!((0..600).all(|row| members[row].cluster == members[row % count].cluster));
        assert!(Clusters::silhouette(vectors, &members).unwrap() > 0.8);
    }
}

#[test]
fn rounding_makes_neither_clusters_nor_novelty() {
    let values: Vec<f32> = (0..400).map(|at| 5.0 + (at % 7) as f32 * 5e-7).collect();
    let vectors = Matrix::new("z", &values, 4).unwrap();
    let clusters = Clusters::fit(vectors, 0);
    assert_eq!(clusters.count(), 1);
    assert!(clusters.assign(vectors).iter().all(|member| member.novelty == 0.0));
}

#[test]
fn novelty_is_even_on_like_data_and_one_on_strange_data() {
    let [old, like, strange] =
        [(0.0, 1), (0.0, 2), (1.0, 3)].map(|(offset, seed)| blobs(3000, 3, 8, offset, seed));
    let (centres, percentiles) = Clusters::fit(Matrix::new("z", &old, 8).unwrap(), 0).into_rows();
    assert!(Clusters::from_rows(centres.clone(), percentiles.clone(), 9).is_err());
    let clusters = Clusters::from_rows(centres, percentiles, 8).unwrap();
    let share_from = |values: &[f32], least: f32| {
        let members = clusters.assign(Matrix::new("z", values, 8).unwrap());
        members.iter().filter(|member| member.novelty >= least).count() as f32 / 3000.0
    };
    assert!((share_from(&old, 0.99) - 0.01).abs() < 0.001 && share_from(&old, 1.0) == 0.0);
    assert!(
        (share_from(&like, 0.5) - 0.5).abs() < 0.04 && (share_from(&like, 0.9) - 0.1).abs() < 0.03
    );
    assert_eq!(share_from(&strange, 1.0), 1.0);
}

#[test]
fn a_map_keeps_groups_apart_and_ignores_the_threads() {
    let values = blobs(1500, 4, 80, 0.0, 4);
    let vectors = Matrix::new("z", &values, 80).unwrap();
    let work = || (Map::new(vectors, 1200, 0), Clusters::fit(vectors, 0));
    let [one, three] = [1, 3].map(|threads| on_threads(threads, work));
    assert!(one == three);
    let Map { items, points, neighbours, .. } = one.0;
    assert_eq!(items.len(), 1200);
    assert!(points.as_flattened().iter().all(|place| (0.0..=1.0).contains(place)));
    let on_map = search(points.as_flattened(), points.as_flattened(), 2, 100);
    for ((&item, on_map), neighbours) in items.iter().zip(on_map).zip(neighbours) {
        assert!(on_map.iter().all(|other| items[other.item] % 4 == item % 4));
        assert_eq!(neighbours.len(), Map::NEIGHBOURS);
        assert!(neighbours.iter().all(|other| other.item != item && other.item % 4 == item % 4));
    }
}

#[test]
fn a_few_or_equal_vectors_still_get_a_map() {
    for (values, width) in
        [(vec![1.0], 1), (vec![1.0, 2.0], 1), (vec![3.0; 90], 3), (blobs(3, 3, 5, 0.0, 0), 5)]
    {
        let vectors = Matrix::new("z", &values, width).unwrap();
        let map = Map::new(vectors, Map::MOST_ITEMS, 0);
        assert!(map.points.as_flattened().iter().all(|place| (0.0..=1.0).contains(place)));
        assert_eq!(map.neighbours[0].len(), (vectors.rows() - 1).min(Map::NEIGHBOURS));
        assert_eq!(Clusters::fit(vectors, 0).count(), 1);
    }
}
