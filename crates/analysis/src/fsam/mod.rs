//! Functional Semantic Activation Mapping: what the neurons of each layer stand for.

mod analysis;
mod compare;
mod findings;
mod inspector;
mod layer;
mod report;
mod settings;
mod standing;
mod task;
mod tracking;
mod whole;
mod words;

pub use analysis::{Analysis, Mistake};
pub use compare::ablation::{Ablation, Outcome};
pub use compare::depths::{Depth, DepthSweep, Depths, Step, Verdict};
pub use compare::penalty::{Penalty, PenaltySweep};
pub use compare::recommendation::Doubt;
pub use compare::runs::Metric;
pub use compare::training::{Grokking, History, Snapshot};
pub use compare::widths::{Width, WidthSweep};
pub use findings::{Finding, Kind};
pub use inspector::{Detail, Inspector, Model};
pub use layer::communities::Community;
pub use layer::companions::Companions;
pub use layer::edges::Edge;
pub use layer::neurons::{Link, Neuron, Status};
pub use layer::overlap::{CommunityMistakes, GroupMistakes, OverlapTest, Pair, Suspect};
pub use layer::probing::Performance;
pub use layer::quality::{ClassQuality, Quality};
pub use layer::{Headline, Layer, Sensitivity};
pub use report::table::{Cells, Table};
pub use report::{Experiments, Inspection, Unavailable};
pub use settings::Settings;
pub use task::Task;
pub use tracking::{Change, Flow, Tracking};
pub use whole::{LayerPair, WholeModel};
