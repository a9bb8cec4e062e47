//! The usual measures of oversmoothing, which ignore the neuron basis.

use serde::Serialize;

use super::probing::Performance;
use super::vectors::{BLOCK, Centred, Vectors};
use crate::fsam::task::Labelled;
use crate::stats::linear::{dot, map_blocks, sum_blocks};
use crate::stats::products::cross_products;
use crate::stats::spectrum::{eigenvalues, largest_eigenvalue};
use crate::stats::{centred_unit, largest, mean, ratio};
use crate::{Matrix, Probe, Topology};

/// Past this width the whole spectrum, which the effective rank and CKA need, is not computed.
const WIDEST_SPECTRUM: usize = 1024;
/// The input's probe reads at most this many columns: those that vary most.
const WIDEST_PROBED: usize = 1024;

/// Measures of a layer, or of the input. A light analysis has only the ranks and the probe.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Companions {
    /// Σσ²/σ₁², from the singular values.
    pub numerical_rank: Option<f64>,
    /// The exponential of the entropy of σ/Σσ; undefined past 1,024 columns.
    pub effective_rank: Option<f64>,
    /// tr(Hᵀ(I − Â)H)/‖H‖²: 0 where neighbours agree entirely.
    pub dirichlet_energy: Option<f64>,
    /// The mean cosine distance between rows that are not zero.
    pub mad: Option<f64>,
    /// That between remote nodes, less that between near ones.
    pub mad_gap: Option<f64>,
    /// The columns' mean absolute correlation with the root of the degree.
    pub degree_correlation: Option<f64>,
    /// Linear CKA with the layer before, or with the input; undefined past 1,024 columns.
    pub cka: Option<f64>,
    /// How well a linear probe reads the labels.
    pub probe: Option<Performance>,
}

/// The second moments of some vectors.
#[derive(Clone, Debug)]
pub(crate) struct Geometry<'a> {
    vectors: Vectors<'a>,
    row_count: usize,
    moments: Vec<(f64, f64)>,
    /// ‖UᵀU‖ of the centred vectors.
    gram_norm: Option<f64>,
}

impl<'a> Geometry<'a> {
    /// Measures the two ranks on `rows`.
    pub fn new(vectors: Vectors<'a>, rows: &[usize]) -> (Self, Companions) {
        let (width, count) = (vectors.width(), rows.len() as f64);
        let mut geometry = Self {
            vectors,
            row_count: rows.len(),
            moments: vectors.column_moments(rows),
            gram_norm: None,
        };
        let total: f64 =
            geometry.moments.iter().map(|(mean, variance)| count * (mean * mean + variance)).sum();
        let mut measures = Companions::default();
        if total == 0.0 {
            return (geometry, measures);
        }
        if width > WIDEST_SPECTRUM {
            let multiply = |vector: &[f64]| {
                vectors.column_sums(rows, |row| vectors.dot(row, vector) / total, |value| value)
            };
            measures.numerical_rank = ratio(1.0, largest_eigenvalue(width, multiply));
            return (geometry, measures);
        }
        let centred = geometry.centred(rows);
        let gram = cross_products(&centred, &centred);
        geometry.gram_norm = Some(dot(&gram, &gram).sqrt());
        let mean = |column: usize| geometry.moments[column].0;
        let uncentred = gram
            .iter()
            .enumerate()
            .map(|(at, sum)| (sum + count * mean(at / width) * mean(at % width)) / total);
        let squares = eigenvalues(uncentred.collect(), width);
        let singular = squares.iter().filter(|&&square| square > 1e-14).map(|square| square.sqrt());
        let sum: f64 = singular.clone().sum();
        measures.effective_rank =
            Some(singular.map(|value| -value / sum * (value / sum).ln()).sum::<f64>().exp());
        measures.numerical_rank = largest(squares).and_then(|top| ratio(1.0, top));
        (geometry, measures)
    }

    fn centred<'b>(&'b self, rows: &'b [usize]) -> Centred<'b> {
        Centred { vectors: self.vectors, rows, moments: &self.moments }
    }

    /// Linear CKA on `rows`, if both were measured on those.
    pub fn cka(&self, other: &Geometry, rows: &[usize]) -> Option<f64> {
        let norms =
            self.gram_norm? * other.gram_norm.filter(|_| other.row_count == self.row_count)?;
        let cross = cross_products(&self.centred(rows), &other.centred(rows));
        Some(ratio(dot(&cross, &cross), norms)?.min(1.0))
    }
}

impl Companions {
    /// Adds the measures of how alike rows are, which use every row.
    pub(crate) fn add_smoothness(&mut self, vectors: Vectors, topology: Option<&Topology>) {
        let (rows, width) = (Vec::from_iter(0..vectors.rows()), vectors.width());
        let lengths = map_blocks(&rows, BLOCK, |rows| {
            let mut zeros = vec![0.0; width];
            rows.iter()
                .map(|&row| vectors.with_row(row, &mut zeros, |own| vectors.dot(row, own).sqrt()))
                .collect()
        });
        // The sum of all cosines is the squared length of the sum of the unit vectors.
        let units = vectors.column_sums(
            &rows,
            |row| ratio(1.0, lengths[row]).unwrap_or(0.0),
            |value| value,
        );
        let count = lengths.iter().filter(|&&length| length > 0.0).count() as f64;
        self.mad = ratio(dot(&units, &units) - count, count * (count - 1.0))
            .map(|cosine| (1.0 - cosine).max(0.0));
        let Some(topology) = topology else { return };

        let agreement = sum_blocks(0..rows.len(), BLOCK, &|block| {
            let mut zeros = vec![0.0; width];
            let with_lower = |node: usize| {
                let lower = topology.links(node).iter().take_while(|link| link.0 as usize <= node);
                let both_ways = |other: u32| if other as usize == node { 1.0 } else { 2.0 };
                vectors.with_row(node, &mut zeros, |own| {
                    lower
                        .map(|&(other, weight)| {
                            both_ways(other) * weight * vectors.dot(other as usize, own)
                        })
                        .sum::<f64>()
                })
            };
            vec![block.map(with_lower).sum()]
        });
        self.dirichlet_energy =
            ratio(agreement[0], dot(&lengths, &lengths)).map(|share| (1.0 - share).max(0.0));

        let (mut near, mut remote, mut zeros) = (Vec::new(), Vec::new(), vec![0.0; width]);
        for pairs in topology.hop_pairs() {
            vectors.with_row(pairs.source, &mut zeros, |own| {
                let cosine = |&other: &usize| {
                    ratio(vectors.dot(other, own), lengths[pairs.source] * lengths[other])
                };
                near.extend(pairs.near.iter().filter_map(cosine));
                remote.extend(pairs.remote.iter().filter_map(cosine));
            });
        }
        self.mad_gap = mean(near).zip(mean(remote)).map(|(near, remote)| near - remote);

        self.degree_correlation = centred_unit(topology.root_degrees()).and_then(|degrees| {
            let products = vectors.column_sums(&rows, |row| degrees[row], |value| value);
            let columns = products.into_iter().zip(vectors.column_moments(&rows));
            let correlations = columns.filter_map(|(product, (_, variance))| {
                ratio(product, (variance * rows.len() as f64).sqrt())
            });
            mean(correlations.map(|correlation| correlation.abs().min(1.0)))
        });
    }
}

/// The probe of the input, which may be too wide to hold densely. `rows` decide which columns it reads.
pub(in crate::fsam) fn probe_input(
    input: Vectors,
    rows: &[usize],
    labelled: &Labelled,
) -> Option<Performance> {
    let (mut columns, moments) = (Vec::from_iter(0..input.width()), input.column_moments(rows));
    columns.sort_by(|&a, &b| moments[b].1.total_cmp(&moments[a].1));
    columns.truncate(WIDEST_PROBED);
    let dense = |rows: &[usize]| {
        let (mut values, mut zeros) = (Vec::new(), vec![0.0; input.width()]);
        for &row in rows {
            input.with_row(row, &mut zeros, |own| {
                values.extend(columns.iter().map(|&at| own[at] as f32))
            });
        }
        (values, Vec::from_iter(0..rows.len()))
    };
    let (values, all) = dense(&labelled.probe_fit);
    let training = Matrix::new("features", &values, columns.len()).ok()?;
    let probe = Probe::fit(training, &labelled.labels_of(&labelled.probe_fit), &all)?;
    let mut probabilities = Vec::new();
    for (values, all) in labelled.unseen_test.chunks(BLOCK).map(dense) {
        probabilities.extend(
            probe.probabilities(Matrix::new("features", &values, columns.len()).ok()?, &all),
        );
    }
    Performance::of_probe(&probe, &probabilities, labelled)
}
