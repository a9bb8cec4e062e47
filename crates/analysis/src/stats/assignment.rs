//! The Hungarian algorithm.

/// The one-to-one `[row, column]` pairs of largest total weight, by rising row. `weights` has rows
/// of `columns`; a pair of weight zero is no pair.
pub fn best_assignment(weights: &[f64], columns: usize) -> Vec<[usize; 2]> {
    let rows = weights.len().checked_div(columns).unwrap_or(0);
    // Spare columns let every row have one. Column `size` is where each search starts.
    let size = columns.max(rows);
    let weight = |row, column| if column < columns { weights[row * columns + column] } else { 0.0 };
    let (mut row_price, mut column_price) = (vec![0.0; rows], vec![0.0; size + 1]);
    let mut owners: Vec<Option<usize>> = vec![None; size + 1];
    for row in (0..rows).filter(|&row| (0..columns).any(|column| weight(row, column) > 0.0)) {
        let (mut slack, mut came_from) = (vec![f64::INFINITY; size], vec![size; size]);
        let mut visited = vec![false; size + 1];
        let mut at = size;
        owners[at] = Some(row);
        while let Some(owner) = owners[at] {
            visited[at] = true;
            let (mut step, mut next) = (f64::INFINITY, size);
            for column in (0..size).filter(|&column| !visited[column]) {
                let cost = -weight(owner, column) - row_price[owner] - column_price[column];
                if cost < slack[column] {
                    (slack[column], came_from[column]) = (cost, at);
                }
                if slack[column] < step {
                    (step, next) = (slack[column], column);
                }
            }
            for column in 0..=size {
                if let Some(owner) = owners[column].filter(|_| visited[column]) {
                    row_price[owner] += step;
                    column_price[column] -= step;
                } else {
                    slack[column] -= step;
                }
            }
            at = next;
        }
        while at != size {
            owners[at] = owners[came_from[at]];
            at = came_from[at];
        }
    }
    let owned = (0..columns).filter_map(|column| Some([owners[column]?, column]));
    let mut pairs: Vec<_> = owned.filter(|&[row, column]| weight(row, column) > 0.0).collect();
    pairs.sort_unstable();
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_trying_all(weights: &[f64], columns: usize, taken: u32) -> f64 {
        let Some((row, rest)) = weights.split_at_checked(columns) else { return 0.0 };
        let free = (0..columns).filter(|column| taken & 1 << column == 0);
        free.map(|column| row[column] + by_trying_all(rest, columns, taken | 1 << column))
            .fold(by_trying_all(rest, columns, taken), f64::max)
    }

    #[test]
    fn no_assignment_weighs_more() {
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..300 {
            let (rows, columns) = (random.usize(1..6), random.usize(1..6));
            let weights: Vec<f64> =
                (0..rows * columns).map(|_| (random.f64() - 0.4).max(0.0)).collect();
            let pairs = best_assignment(&weights, columns);
            let total: f64 =
                pairs.iter().map(|[row, column]| weights[row * columns + column]).sum();
            assert!((total - by_trying_all(&weights, columns, 0)).abs() < 1e-12);
        }
    }
}
