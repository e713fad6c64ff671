//! From a snapshot and its runs to the files that people read.
//!
//! [`Report`] is `report.json`, and the HTML and Markdown are views of it. [`RunView`] is one run as `sonde ask` and
//! the trial log show it.

mod chart;
mod documents;
mod folder;
mod meaning;
mod report;
mod run_view;

pub use documents::image;
pub use folder::{File, save};
pub use report::{Asked, Author, Report, Work};
pub use run_view::RunView;
