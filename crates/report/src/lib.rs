//! Results in, one self-contained HTML page out.
//!
//! A page is a shell, built from the TypeScript in `web/` and committed in `web/dist`, with its
//! data filled in as JSON. `README.md` says how the two sides fit together.

mod drawing;
mod embedding;
mod inspection;
mod packed;
mod page;
mod reproduction;

pub use drawing::drawing;
pub use embedding::{EmbeddingReport, Named, Totals, Training};
pub use inspection::inspection_page;
pub use page::Page;
pub use reproduction::{OverSeeds, ReproducedCell, ReproducedLine, ReproducedTable, Reproduction};

/// What a run's report is called.
pub const FILE_NAME: &str = "report.html";
