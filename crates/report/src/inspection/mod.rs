//! The inspection page's data. Its shape is in `web/src/inspection/data.ts`.

mod layer;
mod model;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use glassgraph_analysis::{Analysis, Depth, Depths, Inspection};
use glassgraph_data::Ids;
use serde_json::{Value, json};

use crate::Page;

const MOST_CLASSES: usize = 40;
/// A sweep's further models are left out once there are this many layers.
const MOST_LAYERS: usize = 160;
/// The most misclassified rows, over all models.
const MOST_MISTAKES: usize = 3000;

/// The page of an inspection. `title` names the data, and `ids` its rows.
pub fn inspection_page(title: &str, inspection: &Inspection, ids: &Ids) -> String {
    let Inspection { model, sweep, experiments, settings, .. } = inspection;
    let (classes, models) = (Classes::new(model), shown_models(inspection));
    let mut rows = BTreeSet::new();
    let each = MOST_MISTAKES / models.len();
    let describe = |(depth, own): (Option<&Depth>, &Analysis)| {
        let mut data = model::describe(own, &classes, each, &mut rows);
        data["depth"] = json!(depth.map(|own| own.depth));
        data["seed"] = json!(depth.map(|own| own.seed));
        data
    };
    let models: Vec<Value> = models.into_iter().map(describe).collect();
    let ids: BTreeMap<usize, String> =
        rows.into_iter().map(|row| (row, ids.get(row).to_string())).collect();
    let faults = model.findings.iter().map(|own| json!({"kind": own.kind, "depth": own.depth}));
    let data = json!({
        "title": title,
        "diagnosis": Vec::from_iter(inspection.topics.iter().zip(&inspection.diagnosis)),
        "findings": Vec::from_iter(faults),
        "noun": model.level.noun(),
        "rows": model.rows,
        "sampled_rows": model.sampled_rows,
        "held_out": model.held_out,
        "rare_labels": model.rare_labels,
        "predicted_by_probe": model.predicted_by_probe,
        "metric": model.metric(),
        "alpha": settings.alpha,
        "edge_threshold": settings.edge_threshold,
        "subset_neurons": settings.subset_neurons,
        "class_names": Vec::from_iter(classes.order.iter().map(|&own| &model.class_names[own])),
        "shown_classes": classes.shown().len(),
        "sweep": sweep.as_ref().map(|sweep| describe_sweep(sweep, &classes)),
        "ablations": Vec::from_iter(experiments.ablations.iter().flatten().map(|own| {
            let mut data = json!(own);
            data["classes"] = json!(own.classes.map(|class| classes.places[class]));
            data
        })),
        "widths": experiments.widths,
        "history": experiments.history,
        "models": models,
        "ids": ids,
    });
    Page::new(include_bytes!("../../web/dist/inspection.html.gz")).html(&data)
}

/// The page numbers the classes that it shows first.
struct Classes {
    order: Vec<usize>,
    /// Each class's place in `order`.
    places: Vec<usize>,
}

impl Classes {
    /// Of too many, those are shown that the diagnosis names, and then the largest.
    fn new(model: &Analysis) -> Self {
        let names = &model.class_names;
        let at_fault: BTreeSet<&String> =
            model.findings.iter().flat_map(|own| &own.classes).collect();
        let mut order = Vec::from_iter(0..names.len());
        order.sort_by_key(|&class| {
            let is_confused = model.confused_pairs.as_flattened().contains(&class);
            let size = model.label_counts.get(class).or(model.predicted_counts.get(class));
            Reverse((is_confused, at_fault.contains(&names[class]), size))
        });
        order[..names.len().min(MOST_CLASSES)].sort_unstable();
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &class)| places[class] = place);
        Self { order, places }
    }

    fn shown(&self) -> &[usize] {
        &self.order[..self.order.len().min(MOST_CLASSES)]
    }

    fn are_shown(&self, pair: [usize; 2]) -> bool {
        pair.iter().all(|&class| self.places[class] < MOST_CLASSES)
    }

    /// A value for each class that is shown.
    fn each<T>(&self, value: impl Fn(usize) -> T) -> Vec<T> {
        self.shown().iter().map(|&class| value(class)).collect()
    }
}

/// The one model; or the recommended one, and others from the shallowest while there is room.
fn shown_models(inspection: &Inspection) -> Vec<(Option<&Depth>, &Analysis)> {
    let Some(sweep) = &inspection.sweep else { return vec![(None, &inspection.model)] };
    let mut layers = sweep.recommended_depth;
    let fits = |own: &&Depth| {
        own.depth == sweep.recommended_depth || {
            layers += own.depth;
            layers <= MOST_LAYERS
        }
    };
    sweep.depths.iter().filter(fits).map(|own| (Some(own), &own.model)).collect()
}

fn describe_sweep(sweep: &Depths, classes: &Classes) -> Value {
    let depth = |own: &Depth| {
        json!({
            "depth": own.depth,
            "score": own.score,
            "topology_alone": own.topology_alone,
            "untrained_probe": own.untrained_probe,
            "input_probe": own.input_probe,
            "quality": own.quality,
            "untrained_quality": own.untrained_quality,
            "mean_abs_spearman": own.mean_abs_spearman,
            "mean_jaccard": own.mean_jaccard,
            "recall": classes.each(|class| own.recall[class]),
        })
    };
    json!({
        "recommended_depth": sweep.recommended_depth,
        "inconclusive": sweep.inconclusive.is_some(),
        "seeds": sweep.seeds,
        "depths": Vec::from_iter(sweep.depths.iter().map(depth)),
    })
}

/// Three decimals, for figures of which there are thousands.
fn brief(value: f64) -> f64 {
    (value * 1e3).round() / 1e3
}
