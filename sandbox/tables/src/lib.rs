//! Everything that touches rows.
//!
//! [`read`] turns files into typed [`Table`]s. [`profile`] and [`screen`] summarise them, and [`save`] writes
//! them as a Parquet snapshot. Recipes and SQL then run on that snapshot.

mod analysis;
mod chunk;
mod profile;
pub mod read;
mod shelf;
mod snapshot;
mod sql;
mod table;
mod vocabulary;

pub use analysis::{relate, run_recipe, screen};
pub use profile::profile;
pub use shelf::Shelf;
pub use snapshot::{Saved, save};
pub use sql::run_sql;
pub use table::Table;
