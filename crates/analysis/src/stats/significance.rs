//! Which correlations and counts are more than chance.

use statrs::function::beta::beta_reg;
use statrs::function::factorial::ln_binomial;

/// The two-sided p-value of the t test for a correlation among `rows` rows.
pub fn p_value(correlation: f64, rows: usize) -> f64 {
    if rows < 3 {
        return 1.0;
    }
    beta_reg((rows - 2) as f64 / 2.0, 0.5, (1.0 - correlation * correlation).max(0.0))
}

/// The Benjamini–Hochberg q-values of one family of correlations among `rows` rows.
pub fn q_values(correlations: &[f64], rows: usize) -> Vec<f64> {
    adjusted(correlations.iter().map(|&r| p_value(r, rows)).collect(), correlations.len())
}

/// The Benjamini–Hochberg q-values of some of a family's `tests`. The others count as having p = 1.
pub fn adjusted(mut values: Vec<f64>, tests: usize) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut least = 1.0f64;
    for (position, &at) in order.iter().enumerate().rev() {
        least = least.min(values[at] * tests as f64 / (position + 1) as f64);
        values[at] = least;
    }
    values
}

/// Fisher's one-sided test: the chance of at least `hits` marked items among `drawn`, when `marked`
/// of `all` are. `hits` must be above its mean.
pub fn fisher(hits: usize, drawn: usize, marked: usize, all: usize) -> f64 {
    let ways = |of: usize, chosen: usize| ln_binomial(of as u64, chosen as u64);
    let first = ways(marked, hits) + ways(all - marked, drawn - hits) - ways(all, drawn);
    let (mut term, mut sum) = (1.0, 1.0);
    for at in hits..drawn.min(marked) {
        term *= (marked - at) as f64 * (drawn - at) as f64
            / ((at + 1) as f64 * (all + at + 1 - marked - drawn) as f64);
        sum += term;
        if term < 1e-12 {
            break;
        }
    }
    (first.exp() * sum).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fishers_test_agrees_with_scipy() {
        // `hypergeom.sf(hits - 1, all, marked, drawn)`
        assert!((fisher(12, 20, 30, 100) / 1.830_609_424_724e-3 - 1.0).abs() < 1e-9);
        assert!((fisher(300, 5000, 1443, 41_127) / 2.387_890_543_97e-21 - 1.0).abs() < 1e-8);
    }

    #[test]
    fn a_million_rows_give_the_normal_tails() {
        for (z, wanted) in
            [(0.674_490, 0.5), (1.644_854, 0.1), (1.959_964, 0.05), (3.290_527, 0.001)]
        {
            assert!((p_value(z / 1000.0, 1_000_000) / wanted - 1.0).abs() < 1e-3);
        }
    }
}
