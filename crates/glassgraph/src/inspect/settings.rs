use std::str::FromStr;

use glassgraph_models::{ClassifierSettings, Device};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// What `inspect` trains, and how it analyses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct InspectSettings {
    /// The first seed. Each fixes one split and one start, which all depths share.
    pub seed: u64,
    /// The number of seeds.
    pub seeds: usize,
    /// The depths to train.
    pub depths: DepthChoice,
    /// Widths to compare at the recommended depth.
    pub widths: Vec<usize>,
    /// The epochs between snapshots of the recommended model in training; 0 takes none.
    pub snapshots: usize,
    /// Strengths of the overlap penalty to try at the recommended depth.
    pub penalties: Vec<f64>,
    /// How nodes are split, unless the data has a split.
    pub split: SplitRule,
    /// Of a model that is already trained, the only layers to analyse, from 1; if empty, all.
    pub layers: Vec<usize>,
    /// To stay below this, fewer models run at once and training samples neighbours. Work that
    /// would still need more is refused.
    pub memory_gb: f64,
    /// Where models compute. It is in no file, so a run may be resumed on another.
    #[serde(skip)]
    pub device: Device,
    /// The classifiers.
    pub model: ClassifierSettings,
    /// The analysis.
    pub analysis: glassgraph_analysis::Settings,
}

impl Default for InspectSettings {
    fn default() -> Self {
        Self {
            seed: 0,
            seeds: 10,
            depths: DepthChoice::These((1..=5).collect()),
            widths: Vec::new(),
            snapshots: 0,
            penalties: vec![1.0, 10.0],
            split: SplitRule::Stratified,
            layers: Vec::new(),
            memory_gb: 8.0,
            device: Device::CPU,
            model: ClassifierSettings::default(),
            analysis: glassgraph_analysis::Settings::default(),
        }
    }
}

impl InspectSettings {
    pub(super) fn check(&self) -> Result<()> {
        self.analysis.validate()?;
        for &width in self.widths.iter().chain([&self.model.width]) {
            ClassifierSettings { width, ..self.model.clone() }.check(1)?;
        }
        let fault = if !(1..=1000).contains(&self.seeds) {
            "`seeds` must be from 1 to 1000"
        } else if !self.penalties.iter().all(|strength| (1e-6..=1e6).contains(strength)) {
            "each of `penalties` must be from 0.000001 to 1000000"
        } else if self.memory_gb.is_nan() {
            "`memory_gb` must be a number"
        } else {
            return Ok(());
        };
        Err(Error::Input(fault.into()))
    }
}

/// How labelled nodes are divided into training, validation and test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SplitRule {
    /// 60%, 20% and 20% of each class.
    Stratified,
    /// 20 nodes of each class, 30, and the rest.
    PerClass,
}

/// The depths of a sweep. As text it is `auto`, or a list such as `1-5` or `1,2,4,8`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum DepthChoice {
    /// From 1 up, until further layers stop changing the recommendation.
    Auto,
    /// Exactly these.
    These(Vec<usize>),
}

impl FromStr for DepthChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("auto") {
            return Ok(Self::Auto);
        }
        let deepest = ClassifierSettings::DEEPEST;
        let range = |part: &str| {
            let (first, last) = part.split_once(['-', '–']).unwrap_or((part, part));
            let (first, last) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
            (1 <= first && first <= last && last <= deepest).then_some(first..=last)
        };
        let ranges: Option<Vec<_>> = text.split(',').map(range).collect();
        let advice =
            || format!("give `auto`, or depths from 1 to {deepest}, such as 1-5 or 1,2,4,8");
        let depths: std::collections::BTreeSet<usize> =
            ranges.ok_or_else(advice)?.into_iter().flatten().collect();
        Ok(Self::These(depths.into_iter().collect()))
    }
}

impl TryFrom<String> for DepthChoice {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<DepthChoice> for String {
    fn from(choice: DepthChoice) -> Self {
        match choice {
            DepthChoice::Auto => "auto".into(),
            DepthChoice::These(depths) => {
                depths.iter().map(usize::to_string).collect::<Vec<_>>().join(",")
            }
        }
    }
}
