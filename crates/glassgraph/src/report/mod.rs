//! From a job's results to its `report.html`.

mod embedding;
mod evaluation;

pub use embedding::Sources;
pub use evaluation::with_evaluation;
pub(crate) use glassgraph_report::FILE_NAME as REPORT;
