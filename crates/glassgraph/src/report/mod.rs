//! From a job's results to its `report.html`.

mod embedding;
mod evaluation;
mod structures;

pub(crate) use embedding::Sources;
pub(crate) use evaluation::with_evaluation;
pub(crate) use glassgraph_report::FILE_NAME as REPORT;
