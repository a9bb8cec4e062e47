//! Which correlations are more than chance.

use statrs::function::beta::beta_reg;

/// The two-sided p-value of the t test for a correlation among `rows` rows.
pub fn p_value(correlation: f64, rows: usize) -> f64 {
    if rows < 3 {
        return 1.0;
    }
    beta_reg((rows - 2) as f64 / 2.0, 0.5, (1.0 - correlation * correlation).max(0.0))
}

/// The Benjamini–Hochberg q-values of one family of correlations among `rows` rows.
pub fn q_values(correlations: &[f64], rows: usize) -> Vec<f64> {
    let mut values: Vec<f64> = correlations.iter().map(|&r| p_value(r, rows)).collect();
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut least = 1.0f64;
    for (position, &at) in order.iter().enumerate().rev() {
        least = least.min(values[at] * order.len() as f64 / (position + 1) as f64);
        values[at] = least;
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_million_rows_give_the_normal_tails() {
        for (z, wanted) in
            [(0.674_490, 0.5), (1.644_854, 0.1), (1.959_964, 0.05), (3.290_527, 0.001)]
        {
            assert!((p_value(z / 1000.0, 1_000_000) / wanted - 1.0).abs() < 1e-3);
        }
    }
}
