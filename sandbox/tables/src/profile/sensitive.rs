//! Spots columns of contact details and card or identity numbers, to keep them out of profiles and so out of prompts.

use sonde_protocol::{ColumnProfile, ColumnType, MASK, Value, head, masked};

const NAMES: [&str; 16] = [
    "email",
    "mail",
    "phone",
    "telephone",
    "tel",
    "mobile",
    "fax",
    "address",
    "street",
    "ssn",
    "passport",
    "iban",
    "nino",
    "card",
    "pan",
    "tin",
];

/// A cell as a message may quote it.
pub fn shown(text: &str) -> String {
    head(&masked(&head(text, 400)), 60)
}

pub fn is_sensitive(column: &ColumnProfile, rows: usize, values: &[Value]) -> bool {
    let words = sonde_protocol::words(&column.name);
    let subject = words
        .iter()
        .rfind(|word| !["number", "no", "nr", "num"].contains(&word.as_str()) && word.parse::<u8>().is_err());
    let is_long = column.kind == ColumnType::String || column.max.as_number().is_some_and(|max| max >= 1e6);
    let is_varied = column.distinct > 30
        || column.distinct * 2 > rows - column.nulls
        || values.iter().all(|value| value.to_string().contains(|letter: char| letter.is_ascii_digit()));
    let is_named = subject
        .is_some_and(|word| NAMES.contains(&word.trim_end_matches(|last: char| last.is_ascii_digit())))
        && is_long
        && is_varied;
    let is_personal = |value: &&Value| masked(&head(&value.to_string(), 100)) == MASK;
    is_named || 2 * values.iter().filter(is_personal).count() > values.len()
}
