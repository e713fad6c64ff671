//! Whole columns for statistics: where they come from, how more are derived, and which rows are in view.

mod derive;
mod frame;
mod source;
mod variable;

pub use frame::{Frame, spread};
pub use source::{Files, Source};
pub use variable::{Groups, Variable};
