//! Delimited text, and all that is spelled as text.
//!
//! A [`Sheet`] is UTF-8 cut into blocks of whole records, with a [`layout`] that says which records are data.
//! [`typing`] tries [`format`]s on the blocks in parallel until each column has one that fits all of its cells.

mod cells;
mod dates;
mod dialect;
mod encoding;
mod format;
mod layout;
mod notes;
mod numbers;
mod records;
mod sheet;
mod spool;
mod totals;
mod typing;

pub use cells::{retype, type_cells};
pub use encoding::utf8_file;
pub use sheet::{DeclaredColumn, Sheet};
pub use spool::Spool;
pub use typing::read;

/// Before a cell that its source holds as text, though it starts like a number.
const TEXT_MARK: u8 = 2;
/// Null in a database's export, where an empty text is a value of its own.
pub const NULL_MARK: &str = "\u{1}";
