//! General numerical tools, which know nothing of neurons or classes.

pub mod assignment;
pub mod interval;
pub mod lbfgs;
pub mod linear;
pub mod louvain;
pub mod mantel;
pub mod moments;
pub mod products;
pub mod ranks;
pub mod significance;
pub mod spectrum;

/// A quotient, unless it is undefined.
pub fn ratio(numerator: f64, denominator: f64) -> Option<f64> {
    Some(numerator / denominator).filter(|ratio| ratio.is_finite())
}

/// The mean, unless there are no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    ratio(sum, count)
}

/// The largest value, unless there is none.
pub fn largest(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    values.into_iter().reduce(f64::max)
}

/// `values` less their mean, scaled to length one. `None` if they are constant up to rounding.
pub fn centred_unit(values: &[f64]) -> Option<Vec<f64>> {
    let mean = mean(values.iter().copied())?;
    let centred: Vec<f64> = values.iter().map(|value| value - mean).collect();
    let length = linear::dot(&centred, &centred).sqrt();
    (length > 1e-9 * mean.abs()).then(|| centred.iter().map(|value| value / length).collect())
}

/// Pearson's correlation, unless either side is constant.
pub fn pearson(left: &[f64], right: &[f64]) -> Option<f64> {
    Some(linear::dot(&centred_unit(left)?, &centred_unit(right)?).clamp(-1.0, 1.0))
}

/// Every `[a, b]` with `a < b < count`, in rising order.
pub fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> + Clone {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| [a, b]))
}

/// At most `count` of `items`, chosen uniformly and left in their order.
pub fn choose<T: Copy>(items: &[T], count: usize, random: &mut fastrand::Rng) -> Vec<T> {
    let mut chosen = Vec::with_capacity(count.min(items.len()));
    for (at, &item) in items.iter().enumerate() {
        if random.u64(..(items.len() - at) as u64) < (count - chosen.len()) as u64 {
            chosen.push(item);
        }
    }
    chosen
}

/// Each vertex's connected part, with parts numbered by their first vertex.
pub fn connected_parts<I: Iterator<Item = usize>>(
    vertices: usize,
    neighbours: impl Fn(usize) -> I,
) -> Vec<usize> {
    let (mut parts, mut count) = (vec![usize::MAX; vertices], 0);
    for first in 0..vertices {
        if parts[first] != usize::MAX {
            continue;
        }
        parts[first] = count;
        let mut waiting = vec![first];
        while let Some(vertex) = waiting.pop() {
            for other in neighbours(vertex) {
                if parts[other] == usize::MAX {
                    parts[other] = count;
                    waiting.push(other);
                }
            }
        }
        count += 1;
    }
    parts
}
