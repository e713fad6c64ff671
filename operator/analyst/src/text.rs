//! Prose whose numbers lead back to facts.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sonde_protocol::{Facts, Output, Rows, Value, head};

/// The rows of a result table that prose may cite.
pub(crate) const CITED_ROWS: usize = 20;
const CITED_CELLS: usize = 120;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Text(pub Vec<Span>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Span {
    pub text: String,
    /// The fact that this spells.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fact: Option<String>,
}

impl Text {
    pub(crate) fn say(&mut self, words: &str) {
        match self.0.last_mut() {
            Some(Span { text, fact: None }) => text.push_str(words),
            _ if words.is_empty() => {}
            _ => self.0.push(Span { text: words.to_owned(), fact: None }),
        }
    }

    pub(crate) fn cite(&mut self, fact: &str, spelled: String) {
        self.0.push(Span { text: spelled, fact: Some(fact.to_owned()) });
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|span| formatter.write_str(&span.text))
    }
}

pub(crate) fn cell_name(column: &str, row: usize) -> String {
    format!("{column}[{}]", row + 1)
}

/// An output's named facts, and its table's first cells under names such as `revenue[1]`.
pub fn citable(output: &Output) -> Facts {
    let mut facts = output.facts.clone();
    for table in output.table.iter().filter(|table| table.rows.len() > 1 || output.facts.is_empty()) {
        for (index, row) in table.rows.iter().take(cited_rows(table)).enumerate() {
            facts.extend(table.columns.iter().map(|column| cell_name(column, index)).zip(row.iter().cloned()));
        }
    }
    facts
}

/// Whether [`citable`] leaves out no row.
pub(crate) fn is_wholly_citable(output: &Output) -> bool {
    output.table.as_ref().is_none_or(|table| table.total_rows <= cited_rows(table))
}

fn cited_rows(table: &Rows) -> usize {
    (CITED_CELLS / table.columns.len().max(1)).clamp(1, CITED_ROWS)
}

/// A value as a reader wants it: grouped, and rounded to what matters.
pub fn spell(value: &Value) -> String {
    match *value {
        Value::Null => "missing".into(),
        Value::Integer(whole) if (1800..=2100).contains(&whole) => whole.to_string(),
        Value::Integer(whole) => grouped(&whole.to_string()),
        Value::Float(real) if real.fract() == 0.0 && real.abs() < 1e15 => spell(&Value::Integer(real as i64)),
        Value::Float(real) => match real.abs() {
            1e15.. | ..1e-4 => format!("{real:.2e}"),
            1e6.. => grouped(&format!("{real:.0}")),
            1.0.. => grouped(&format!("{real:.2}")),
            size => format!("{real:.*}", (2.0 - size.log10().floor()) as usize)
                .trim_end_matches('0')
                .trim_end_matches('.')
                .into(),
        },
        Value::Text(ref text) => head(&text.split_whitespace().collect::<Vec<_>>().join(" "), 120),
        Value::Boolean(truth) => truth.to_string(),
    }
}

pub fn spell_share(share: f64) -> String {
    match 100.0 * share {
        percent if percent.abs() >= 0.1 && !(99.95..100.0).contains(&percent) => {
            format!("{}%", grouped(format!("{percent:.1}").trim_end_matches(".0")))
        }
        percent if percent.abs() >= 0.1 => format!("{:.2}%", (percent * 100.0).floor() / 100.0),
        percent => format!("{}%", spell(&percent.into())),
    }
}

pub fn grouped(number: &str) -> String {
    let (sign, end) = (usize::from(number.starts_with('-')), number.find('.').unwrap_or(number.len()));
    let mut text = number.to_owned();
    (sign + 1..end).rev().skip(2).step_by(3).for_each(|place| text.insert(place, ','));
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_and_rounded_but_years_are_left_alone() {
        let spelled =
            [2328.6, -123_456.789, 0.012_345, 2024.0, 0.999_9, 1_234_567.8, 0.0].map(|real| spell(&real.into()));
        assert_eq!(spelled, ["2,328.60", "-123,456.79", "0.0123", "2024", "1", "1,234,568", "0"]);
        assert_eq!([0.475, 0.35, 0.9999, 0.0].map(spell_share), ["47.5%", "35%", "99.99%", "0%"]);
    }
}
