//! Small models, built by hand, that the tests alter and analyse.

use glassgraph_analysis::*;
use glassgraph_data::{Features, Part};

#[derive(Clone, Default)]
pub struct Case {
    /// Each layer's values and width.
    pub layers: Vec<(Vec<f32>, usize)>,
    pub predictions: Option<Predictions>,
    pub labels: Option<Vec<u32>>,
    pub parts: Option<Vec<Part>>,
    pub class_names: Option<Vec<String>>,
    pub edges: Option<Vec<[u32; 2]>>,
    pub weights: Option<Vec<f32>>,
    pub features: Option<Features>,
    pub degrees_only: bool,
    pub settings: Settings,
}

/// A layer with a row per class in `classes`, whose values come from `value(class, neuron)`.
pub fn layer(
    classes: &[u32],
    width: usize,
    mut value: impl FnMut(u32, u32) -> f32,
) -> (Vec<f32>, usize) {
    let cells =
        classes.iter().flat_map(|&class| (0..width as u32).map(move |neuron| (class, neuron)));
    (cells.map(|(class, neuron)| value(class, neuron)).collect(), width)
}

/// A noisy ReLU layer in which neuron `j` stands for class `j % count`.
pub fn trained_layer(classes: &[u32], count: u32, seed: u64) -> (Vec<f32>, usize) {
    let mut random = fastrand::Rng::with_seed(seed);
    layer(classes, 16, |class, neuron| {
        (f32::from(neuron % count == class) + 2.0 * random.f32() - 1.0).max(0.0)
    })
}

pub fn cycle(rows: u32, classes: u32) -> Vec<u32> {
    (0..rows).map(|row| row % classes).collect()
}

pub fn predicting(classes: &[u32]) -> Option<Predictions> {
    Some(Predictions::from_classes(classes.to_vec()).unwrap())
}

pub fn logits(values: impl Iterator<Item = f32>) -> Option<Predictions> {
    let values: Vec<f32> = values.collect();
    Some(Predictions::from_logits(Matrix::new("logits", &values, 1).unwrap()).unwrap())
}

#[track_caller]
pub fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "no “{words}” in: {text}");
}

pub fn random_classes(rows: usize, classes: u32, seed: u64) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..rows).map(|_| random.u32(..classes)).collect()
}

#[track_caller]
pub fn assert_near(found: impl Into<Option<f64>>, wanted: f64, tolerance: f64) {
    let found = found.into().expect("a defined figure");
    assert!((found - wanted).abs() <= tolerance, "{found} is not {wanted}");
}

impl Case {
    /// A model that predicts every label, with a 60/20/20 split.
    pub fn perfect(labels: &[u32], layers: Vec<(Vec<f32>, usize)>) -> Self {
        let (predictions, parts) = (predicting(labels), Some(stratified_split(labels, 0)));
        Self { layers, predictions, labels: Some(labels.to_vec()), parts, ..Self::default() }
    }

    /// Two good layers for four classes, on a graph that chains each class's nodes together.
    pub fn healthy() -> Self {
        let labels = cycle(800, 4);
        let layers = vec![trained_layer(&labels, 4, 1), trained_layer(&labels, 4, 2)];
        Self {
            edges: Some((4..800).map(|node| [node - 4, node]).collect()),
            ..Self::perfect(&labels, layers)
        }
    }

    /// A model that finds the rare class, which has every 50th of 2,000 rows.
    pub fn rare() -> Self {
        let labels: Vec<u32> = (0..2000).map(|row| u32::from(row % 50 == 0)).collect();
        let predictions = logits(labels.iter().map(|&class| 4.0 * class as f32 - 2.0));
        Self { predictions, ..Self::perfect(&labels, vec![trained_layer(&labels, 2, 0)]) }
    }

    /// Gives class 0 to the rows of one part, but for the first `kept` of other classes.
    pub fn thinned(mut self, part: Part, kept: usize) -> Self {
        let rows = self.labels.iter_mut().flatten().zip(self.parts.iter().flatten());
        rows.filter(|row| *row.0 > 0 && *row.1 == part).skip(kept).for_each(|row| *row.0 = 0);
        self
    }

    /// Only what every user has: activations and predictions.
    pub fn bare(&self) -> Self {
        Self {
            layers: self.layers.clone(),
            predictions: self.predictions.clone(),
            ..Self::default()
        }
    }

    pub fn inspect<T>(&self, work: impl FnOnce(&Inspector, Model) -> Result<T>) -> Result<T> {
        let names: Vec<String> = (1..=self.layers.len()).map(|at| format!("layer_{at}")).collect();
        let layers = names
            .iter()
            .zip(&self.layers)
            .map(|(name, (values, width))| Matrix::new(name, values, *width));
        let layers = layers.collect::<Result<Vec<_>>>()?;
        let rows = layers[0].rows();
        let topology = self
            .edges
            .as_ref()
            .map(|edges| Topology::new(rows, edges, self.weights.as_deref()))
            .transpose()?;
        let task = Task {
            level: None,
            labels: self.labels.as_deref(),
            parts: self.parts.as_deref(),
            class_names: self.class_names.as_deref(),
            topology: topology.as_ref(),
            features: self.features.as_ref(),
            degrees_only: self.degrees_only,
        };
        let model =
            Model { layers: &layers, predictions: self.predictions.as_ref(), untrained: None };
        work(&Inspector::new(rows, task, &self.settings)?, model)
    }

    pub fn try_analyse(&self) -> Result<Analysis> {
        self.inspect(|inspector, model| inspector.analyse(model, Detail::Full))
    }

    /// Analyses in full, and checks that no figure is NaN or infinite.
    pub fn analyse(&self) -> Analysis {
        let analysis = self.try_analyse().unwrap();
        let inspection =
            Inspection::of_model(analysis.clone(), Experiments::default(), &self.settings);
        let text = format!("{inspection:?}{:?}", inspection.tables(&glassgraph_data::Ids::From(0)));
        for word in ["NaN", "inf)", "inf,", "inf "] {
            assert_eq!(text.find(word).map(|at| &text[at.saturating_sub(60)..at + 4]), None);
        }
        analysis
    }

    /// Each finding's kind and layer.
    pub fn findings(&self) -> Vec<(Kind, Option<usize>)> {
        let number = |name: String| name["layer_".len()..].parse().unwrap();
        self.analyse().findings.into_iter().map(|own| (own.kind, own.layer.map(number))).collect()
    }

    pub fn inspection(&self) -> Inspection {
        Inspection::of_model(self.analyse(), Experiments::default(), &self.settings)
    }
}
