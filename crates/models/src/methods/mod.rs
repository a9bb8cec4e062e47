//! Each method's training step, with its losses.

pub(crate) mod adgcl;
pub(crate) mod affinity;
pub(crate) mod gsat;
pub(crate) mod ingenious;
mod losses;
pub(crate) mod mega;
mod terms;

use burn::module::Module;
use burn::tensor::Tensor;
use glassgraph_data::Level;
use glassgraph_nn::{Batch, Noise, pick, to_vec};

pub use terms::{Losses, Term};

use crate::networks::{Gated, Look};
use crate::optimizer::Optimizer;
use crate::{Error, Result, Settings};

/// What one training step is taken on. It holds no labels.
pub(crate) struct Step<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) level: Level,
    pub(crate) batch: &'a Batch,
    /// The graphs of the batch or, in a network, the nodes that losses are taken over.
    pub(crate) items: &'a [usize],
    /// `[graphs, 10]`, if the watchman is on.
    pub(crate) spectra: Option<Tensor<2>>,
    /// One for each feature, if they are gated.
    pub(crate) feature_priors: &'a [f32],
    pub(crate) epoch: usize,
    pub(crate) noise: Noise,
    pub(crate) optimizer: &'a mut Optimizer,
    /// The terms that the step has computed so far.
    pub(crate) terms: Terms,
}

/// Unweighted terms; `None` for one that is turned off or undefined.
pub(crate) type Terms = Vec<(Term, Option<Tensor<1>>)>;

impl Step<'_> {
    /// A row per item, from a row per node.
    fn vectors(&self, h: Tensor<2>) -> Tensor<2> {
        match self.level {
            Level::Graph => self.batch.pool(h),
            Level::Node => pick(h, self.batch.rows_of(self.items)),
        }
    }

    /// Notes the terms, and returns their weighted sum if there are any.
    fn record(&mut self, terms: Terms) -> Option<Tensor<1>> {
        let value = |loss: &Option<Tensor<1>>| loss.clone().map(Tensor::without_autodiff);
        self.terms.extend(terms.iter().map(|(term, loss)| (*term, value(loss))));
        let weighted = |(term, loss): (Term, Option<Tensor<1>>)| {
            Some(loss? * term.weight(&self.settings.loss))
        };
        terms.into_iter().filter_map(weighted).reduce(Tensor::add)
    }

    /// Moves `model` down the weighted sum of the terms.
    fn minimise(&mut self, model: &mut impl Module, terms: Terms) {
        if let Some(total) = self.record(terms) {
            self.optimizer.descend(model, &total);
        }
    }

    /// The values of the terms, which must be finite. This is a step's only wait for a GPU.
    pub(crate) fn losses(self) -> Result<Losses> {
        let defined: Vec<_> = self.terms.iter().filter_map(|(_, loss)| loss.clone()).collect();
        let values = if defined.is_empty() { vec![] } else { to_vec(Tensor::cat(defined, 0)) };
        let (mut values, mut losses) = (values.into_iter().map(f64::from), Losses::default());
        for (term, loss) in self.terms {
            let value = loss.and_then(|_| values.next());
            if value.is_some_and(|value| !value.is_finite()) {
                let epoch = self.epoch + 1;
                return Err(Error::NotFinite(format!("in epoch {epoch}, the {term} loss")));
            }
            losses.0.insert(term, value);
        }
        Ok(losses)
    }

    /// The terms that INGENIOUS and GSAT share. The watchman, if there is one, reads `watched`.
    fn regularisers(
        &self,
        network: &Gated,
        look: &Look,
        gates: Option<Tensor<2>>,
        watched: impl FnOnce() -> Tensor<2>,
    ) -> Terms {
        let (on, keep) = (&self.settings.loss, &self.settings.keep);
        let info = (gates.filter(|_| on.info > 0.0))
            .map(|gates| losses::info(gates, keep.at(self.epoch), self.batch));
        let watchman =
            network.watchman.as_ref().zip(self.spectra.clone()).map(|(watchman, spectra)| {
                losses::watchman(watchman.predict(watched()), spectra, on.watchman_pairs)
            });
        let mut terms = vec![(Term::Info, info), (Term::Watchman, watchman)];
        if let Some(gates) = look.feature_gates.clone() {
            terms.push((Term::FeatureInfo, Some(losses::feature_info(gates, self.feature_priors))));
        }
        terms
    }
}

#[cfg(test)]
mod tests;
