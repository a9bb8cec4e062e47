//! Which tables an inspection has, and their columns.

use glassgraph_data::Ids;

use super::table::{Builder, Table};
use crate::{Analysis, Depths, Estimate, History, Inspection, Layer, Width};

/// An item of one layer of one model.
struct Placed<'a, T> {
    depth: Option<usize>,
    model: &'a Analysis,
    layer: &'a Layer,
    item: T,
}

impl<T> Placed<'_, T> {
    fn class(&self, class: usize) -> String {
        self.model.class_names[class].clone()
    }

    fn classes(&self, classes: &[usize]) -> String {
        joined(classes.iter().map(|&class| self.class(class)))
    }
}

fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join("; ")
}

impl Inspection {
    /// All results as tables, with rows named by their `ids`. Those without rows are left out.
    pub fn tables(&self, ids: &Ids) -> Vec<Table> {
        let mut tables = vec![
            self.layers(),
            self.neurons(),
            self.links(),
            self.classes(),
            self.class_pairs(),
            self.communities(ids),
            self.community_mistakes(),
            self.tracking(),
            self.misclassified(ids),
        ];
        tables.extend(self.sweep.as_ref().map(depths));
        tables.extend(self.experiments.widths.as_deref().map(widths));
        tables.extend(self.experiments.history.as_ref().map(snapshots));
        tables.retain(|table| table.rows > 0);
        tables
    }

    /// Starts a table with the `items` of every layer, placed by depth (in a sweep) and layer.
    fn per_layer<'a, I: IntoIterator>(
        &'a self,
        name: &'static str,
        items: impl Fn(&'a Analysis, &'a Layer) -> I,
    ) -> Builder<Placed<'a, I::Item>> {
        let layers = self
            .models()
            .into_iter()
            .flat_map(|(depth, model)| model.layers.iter().map(move |layer| (depth, model, layer)));
        let rows = layers.flat_map(|(depth, model, layer)| {
            items(model, layer).into_iter().map(move |item| Placed { depth, model, layer, item })
        });
        let mut table = Builder::new(name, rows);
        if self.sweep.is_some() {
            table = table.integers("depth", |row| row.depth.unwrap_or(0));
        }
        table.text("layer", |row| row.layer.name.clone())
    }

    fn layers(&self) -> Table {
        self.per_layer("layers", |_, layer| [&layer.companions])
            .integers("live_neurons", |row| row.layer.live_neurons)
            .integers("dead_neurons", |row| row.layer.dead_neurons)
            .integers("constant_neurons", |row| row.layer.constant_neurons)
            .integers("rare_neurons", |row| row.layer.rare_neurons)
            .numbers("mean_abs_spearman", |row| row.layer.mean_abs_spearman)
            .numbers("mean_abs_point_biserial", |row| row.layer.mean_abs_point_biserial)
            .numbers("selectivity", |row| row.layer.selectivity)
            .integers("edges", |row| row.layer.edges.len())
            .integers("communities", |row| row.layer.communities.len())
            .numbers("modularity", |row| row.layer.modularity)
            .numbers("mean_jaccard", |row| row.layer.mean_jaccard)
            .numbers("overlap_correlation", |row| {
                Some(row.layer.overlap_test.as_ref()?.counts?.correlation)
            })
            .numbers("overlap_p_value", |row| row.layer.overlap_test.as_ref()?.counts?.p_value)
            .numbers("topology_correlation", |row| {
                Some(row.layer.overlap_test.as_ref()?.topology?.correlation)
            })
            .numbers("quality", |row| row.layer.headline().quality)
            .numbers("untrained_quality", |row| row.layer.untrained?.quality)
            .numbers("probe_accuracy", |row| Some(row.item.probe?.accuracy))
            .numbers("untrained_probe_accuracy", |row| Some(row.layer.untrained?.probe?.accuracy))
            .numbers("probe_average_precision", |row| row.item.probe?.average_precision)
            .numbers("untrained_probe_average_precision", |row| {
                row.layer.untrained?.probe?.average_precision
            })
            .numbers("numerical_rank", |row| row.item.numerical_rank)
            .numbers("effective_rank", |row| row.item.effective_rank)
            .numbers("dirichlet_energy", |row| row.item.dirichlet_energy)
            .numbers("mad", |row| row.item.mad)
            .numbers("mad_gap", |row| row.item.mad_gap)
            .numbers("degree_correlation", |row| row.item.degree_correlation)
            .numbers("cka", |row| row.item.cka)
            .table
    }

    fn neurons(&self) -> Table {
        self.per_layer("neurons", |_, layer| layer.neurons.iter().enumerate())
            .integers("neuron", |row| row.item.0)
            .variants("status", |row| row.item.1.status)
            .numbers("mean", |row| Some(row.item.1.mean))
            .numbers("deviation", |row| Some(row.item.1.deviation))
            .counts("community", |row| row.item.1.community)
            .text("best_class", |row| row.classes(row.item.1.best_class().as_slice()))
            .table
    }

    fn links(&self) -> Table {
        let links = self.per_layer("neuron_classes", |_, layer| {
            layer.neurons.iter().enumerate().flat_map(|(column, neuron)| {
                neuron
                    .links
                    .iter()
                    .enumerate()
                    .filter_map(move |(class, &link)| Some((column, class, link?)))
            })
        });
        links
            .integers("neuron", |row| row.item.0)
            .text("class", |row| row.class(row.item.1))
            .numbers("r_pb", |row| Some(row.item.2.r_pb))
            .numbers("r_pooled", |row| row.item.2.r_pooled)
            .numbers("b", |row| Some(row.item.2.b))
            .numbers("q", |row| Some(row.item.2.q))
            .integers("kept", |row| row.item.2.kept.into())
            .table
    }

    fn classes(&self) -> Table {
        let quality = |row: &Placed<usize>| row.layer.quality.as_ref()?.classes[row.item];
        self.per_layer("classes", |model, _| 0..model.predicted_counts.len())
            .text("class", |row| row.class(row.item))
            .integers("predicted", |row| row.model.predicted_counts[row.item])
            .counts("test_rows", |row| Some(row.model.test.as_ref()?.size(row.item)))
            .numbers("recall", |row| row.model.test.as_ref()?.recall[row.item])
            .numbers("quality", |row| Some(quality(row)?.score))
            .numbers("alignment", |row| Some(quality(row)?.alignment))
            .numbers("overlap", |row| Some(quality(row)?.overlap))
            .table
    }

    fn class_pairs(&self) -> Table {
        self.per_layer("class_pairs", |_, layer| &layer.pairs)
            .text("class_a", |row| row.class(row.item.classes[0]))
            .text("class_b", |row| row.class(row.item.classes[1]))
            .numbers("jaccard", |row| row.item.jaccard)
            .numbers("soft_jaccard", |row| row.item.soft_jaccard)
            .numbers("separation", |row| row.item.separation)
            .numbers("untrained_separation", |row| row.item.untrained_separation)
            .counts("mistakes", |row| row.item.mistakes)
            .numbers("mistake_rate", |row| row.item.mistake_rate)
            .numbers("topology_mistake_rate", |row| row.item.topology_mistake_rate)
            .counts("edges", |row| row.item.edges)
            .text("shared_neurons", |row| {
                joined(row.item.shared.iter().map(|suspect| suspect.neuron))
            })
            .table
    }

    fn communities(&self, ids: &Ids) -> Table {
        self.per_layer("communities", |_, layer| layer.communities.iter().enumerate())
            .integers("community", |row| row.item.0)
            .text("neurons", |row| joined(&row.item.1.neurons))
            .text("classes", |row| row.classes(&row.item.1.classes))
            .text("most_active", |row| joined(row.item.1.top_rows.iter().map(|&at| ids.get(at))))
            .table
    }

    fn community_mistakes(&self) -> Table {
        self.per_layer("community_mistakes", |_, layer| {
            layer.community_mistakes.iter().flat_map(|own| &own.groups)
        })
        .counts("community", |row| row.item.community)
        .text("classes", |row| row.classes(&row.item.classes))
        .integers("within", |row| row.item.within)
        .integers("outside", |row| row.item.outside)
        .table
    }

    /// Flows from the layer before and, for the last layer of a depth, from the depth before.
    fn tracking(&self) -> Table {
        let flows = self.per_layer("tracking", |model, layer| {
            let steps =
                self.sweep.iter().flat_map(|sweep| sweep.steps.iter().zip(&sweep.depths[1..]));
            let mut arriving =
                steps.filter(|(_, to)| std::ptr::eq(&to.model, model) && is_last(model, layer));
            let sources = [
                ("layer", layer.tracking.as_ref()),
                ("depth", arriving.next().map(|(step, _)| &step.tracking)),
            ];
            sources.into_iter().flat_map(|(across, own)| {
                own.into_iter().flat_map(|own| &own.flows).map(move |flow| (across, flow))
            })
        });
        flows
            .text("across", |row| row.item.0.to_owned())
            .counts("from_community", |row| row.item.1.from)
            .counts("to_community", |row| row.item.1.to)
            .numbers("correlation", |row| row.item.1.correlation)
            .variants("change", |row| row.item.1.change)
            .table
    }

    fn misclassified(&self, ids: &Ids) -> Table {
        let (names, mistakes) = (&self.model.class_names, &self.model.misclassified);
        Builder::new("misclassified", mistakes)
            .text("id", |own| ids.get(own.row).to_string())
            .text("label", |own| names[own.label].clone())
            .text("predicted", |own| names[own.predicted].clone())
            .counts("neighbours_with_label", |own| Some(own.neighbour_labels.as_ref()?[own.label]))
            .counts("neighbours_with_predicted", |own| {
                Some(own.neighbour_labels.as_ref()?[own.predicted])
            })
            .text("neighbour_labels", |own| {
                let counts = own
                    .neighbour_labels
                    .iter()
                    .flatten()
                    .zip(names)
                    .filter(|(count, _)| **count > 0);
                joined(counts.map(|(count, name)| format!("{name}: {count}")))
            })
            .table
    }
}

fn is_last(model: &Analysis, layer: &Layer) -> bool {
    std::ptr::eq(model.last_layer(), layer)
}

fn mean(estimate: Option<Estimate>) -> Option<f64> {
    Some(estimate?.mean)
}

fn depths(sweep: &Depths) -> Table {
    let step_to = |depth: usize| sweep.steps.iter().find(|step| step.depths[1] == depth);
    Builder::new("depths", &sweep.depths)
        .integers("depth", |own| own.depth)
        .numbers("accuracy", |own| Some(own.accuracy))
        .numbers("accuracy_low", |own| Some(own.accuracy_interval?[0]))
        .numbers("accuracy_high", |own| Some(own.accuracy_interval?[1]))
        .numbers("macro_f1", |own| mean(own.macro_f1))
        .variants("metric", |_| sweep.metric)
        .numbers("score", |own| mean(own.score))
        .numbers("validation_score", |own| mean(own.validation_score))
        .numbers("topology_alone", |own| mean(own.topology_alone))
        .numbers("untrained_probe", |own| mean(own.untrained_probe))
        .numbers("input_probe", |own| mean(own.input_probe))
        .numbers("quality", |own| mean(own.quality))
        .numbers("quality_low", |own| Some(own.quality?.interval?[0]))
        .numbers("quality_high", |own| Some(own.quality?.interval?[1]))
        .numbers("untrained_quality", |own| mean(own.untrained_quality))
        .numbers("mean_abs_spearman", |own| mean(own.mean_abs_spearman))
        .numbers("mean_jaccard", |own| mean(own.mean_jaccard))
        .numbers("overlap_correlation", |own| mean(own.overlap_correlation))
        .numbers("win_share", |own| own.win_share)
        .variants("verdict", |own| step_to(own.depth).map(|step| step.verdict))
        .numbers("similarity_to_depth_before", |own| step_to(own.depth)?.similarity)
        .numbers("similarity_between_seeds", |own| own.seed_similarity)
        .table
}

fn widths(widths: &[Width]) -> Table {
    Builder::new("widths", widths)
        .integers("width", |own| own.width)
        .numbers("accuracy", |own| mean(own.accuracy))
        .numbers("average_precision", |own| mean(own.average_precision))
        .numbers("quality", |own| mean(own.quality))
        .numbers("subset_quality", |own| mean(own.subset_quality))
        .numbers("mean_abs_spearman", |own| mean(own.mean_abs_spearman))
        .numbers("live_neurons", |own| mean(own.live_neurons))
        .table
}

fn snapshots(history: &History) -> Table {
    Builder::new("snapshots", &history.snapshots)
        .integers("epoch", |own| own.epoch)
        .numbers("loss", |own| own.loss)
        .variants("metric", |_| history.metric)
        .numbers("training_score", |own| own.training_score)
        .numbers("validation_score", |own| own.validation_score)
        .numbers("quality", |own| own.last_layer.quality)
        .numbers("mean_abs_spearman", |own| own.last_layer.mean_abs_spearman)
        .integers("live_neurons", |own| own.last_layer.live_neurons)
        .numbers("similarity_to_snapshot_before", |own| own.tracking.as_ref()?.similarity)
        .table
}
