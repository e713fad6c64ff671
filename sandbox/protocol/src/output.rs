use std::fmt;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Chart, Failure, Reason};

pub const MAX_FACTS: usize = 500;
pub const MAX_TABLE_ROWS: usize = 500;
pub const MAX_TABLE_COLUMNS: usize = 200;
pub const MAX_TEXT_BYTES: usize = 4096;
pub const MAX_PRINTED_BYTES: usize = 16 << 10;

/// One typed value. Dates are ISO 8601 text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Value {
    #[default]
    Null,
    Boolean(bool),
    Integer(i64),
    Float(f64),
    Text(String),
}

impl Value {
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Integer(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        *self == Self::Null
    }
}

impl From<f64> for Value {
    /// JSON has no infinities, so they travel as text. NaN is a missing value.
    fn from(value: f64) -> Self {
        match value {
            _ if value.is_finite() => Self::Float(value),
            _ if value.is_nan() => Self::Null,
            _ => Self::Text(value.to_string()),
        }
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Integer(count as i64)
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Boolean(value)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(crate::head(text, MAX_TEXT_BYTES))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Boolean(value) => value.fmt(formatter),
            Self::Integer(value) => value.fmt(formatter),
            Self::Float(value) => value.fmt(formatter),
            Self::Text(value) => value.fmt(formatter),
        }
    }
}

pub type Facts = IndexMap<String, Value>;

/// The first rows of a table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rows {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    /// More than `rows` holds when the table was cut.
    pub total_rows: usize,
}

impl Rows {
    pub fn is_cut(&self) -> bool {
        self.total_rows > self.rows.len()
    }
}

/// What every kind of program ends in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Output {
    pub facts: Facts,
    pub table: Option<Rows>,
    pub chart: Option<Chart>,
    /// Kept for people to read. Digits in it are not facts.
    pub printed: String,
}

impl Output {
    /// Outputs come from code that nobody reviewed, so nothing reads one that has not passed this.
    pub fn checked(self) -> Result<Self, Failure> {
        if let Some(fault) = self.fault() {
            return Err(Failure::new(Reason::MalformedResult, format!("the result {fault}")));
        }
        let has_rows = self.table.as_ref().is_some_and(|table| table.rows.iter().any(|row| !row.is_empty()));
        if self.facts.values().all(Value::is_null) && !has_rows && self.chart.is_none() {
            let failure = Failure::new(Reason::EmptyResult, "the result has no values, rows or chart");
            return Err(Failure { printed: self.printed, ..failure });
        }
        Ok(self)
    }

    fn fault(&self) -> Option<String> {
        let empty = Rows::default();
        let table = self.table.as_ref().unwrap_or(&empty);
        let texts = self.facts.values().chain(table.rows.iter().flatten()).filter_map(|value| match value {
            Value::Text(text) => Some(text),
            _ => None,
        });
        let longest = texts.chain(self.facts.keys()).chain(&table.columns).map(String::len).max().unwrap_or(0);
        if self.facts.len() > MAX_FACTS {
            Some(format!("has more than {MAX_FACTS} named values; return a table instead"))
        } else if table.rows.len() > MAX_TABLE_ROWS.min(table.total_rows) || table.columns.len() > MAX_TABLE_COLUMNS {
            Some(format!("has a table past {MAX_TABLE_ROWS} rows or {MAX_TABLE_COLUMNS} columns"))
        } else if table.rows.iter().any(|row| row.len() != table.columns.len()) {
            Some("has a table whose rows differ in length".into())
        } else if longest > MAX_TEXT_BYTES || self.printed.len() > MAX_PRINTED_BYTES {
            Some(format!("has a text longer than {MAX_TEXT_BYTES} bytes"))
        } else {
            self.chart.as_ref().and_then(Chart::fault).map(|fault| format!("has a chart that {fault}"))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn refusal(output: serde_json::Value) -> Option<Reason> {
        serde_json::from_value::<Output>(output).unwrap().checked().err().map(|failure| failure.reason)
    }

    #[test]
    fn an_output_is_refused_when_empty_ragged_oversized_or_not_a_picture() {
        assert_eq!(refusal(json!({"facts": {"mean": 1.5}})), None);
        assert_eq!(refusal(json!({"facts": {"mean": null}, "printed": "1.5"})), Some(Reason::EmptyResult));
        assert_eq!(
            refusal(json!({"table": {"columns": [], "rows": [[]], "total_rows": 1}})),
            Some(Reason::EmptyResult)
        );
        for malformed in [
            json!({"table": {"columns": ["a"], "rows": [[1, 2]], "total_rows": 1}}),
            json!({"facts": {"text": "x".repeat(MAX_TEXT_BYTES + 1)}}),
            json!({"chart": {"png": "PHN2ZyBvbmxvYWQ9YWxlcnQoMSk+"}}),
            json!({"chart": {"png": "\"><script>"}}),
        ] {
            assert_eq!(refusal(malformed), Some(Reason::MalformedResult));
        }
    }
}
