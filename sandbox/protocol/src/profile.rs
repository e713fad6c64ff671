use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Rows, Value};

/// What is known of the data without asking a question. The same data always gives the same profile.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Profile {
    pub version: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<String>,
    pub tables: Vec<TableProfile>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TableProfile {
    pub name: String,
    pub rows: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Each reading decision that a person would want to know.
    pub notes: Vec<String>,
    pub columns: Vec<ColumnProfile>,
    pub keys: Keys,
    /// Rows that repeat an earlier row.
    pub duplicate_rows: usize,
    /// Rows that repeat an earlier row in every column but the ids.
    pub duplicate_rows_ignoring_ids: usize,
    /// The strongest pairs of numeric columns, strongest first.
    pub correlations: Vec<Correlation>,
    pub warnings: Vec<Warning>,
    pub sample: Rows,
}

/// Keys that the source declares.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Keys {
    pub primary: Vec<String>,
    pub foreign: Vec<ForeignKey>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ForeignKey {
    pub columns: Vec<String>,
    pub parent: String,
    pub parent_columns: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ColumnType {
    Integer,
    Float,
    Boolean,
    #[default]
    String,
    Date,
    Datetime,
}

impl ColumnType {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Integer | Self::Float)
    }

    pub fn is_temporal(self) -> bool {
        matches!(self, Self::Date | Self::Datetime)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Id,
    Measure,
    Category,
    Time,
    Text,
    #[default]
    Constant,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ColumnProfile {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,
    pub role: Role,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The currency or percent sign that the cells carried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// The values look like contact details or card or identity numbers, so none is shown.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sensitive: bool,
    pub nulls: usize,
    pub distinct: usize,
    pub min: Value,
    pub max: Value,
    pub mean: Option<f64>,
    #[serde(flatten)]
    pub distribution: Option<Distribution>,
    pub commonest: Vec<Frequency>,
}

/// The shape of a numeric column's finite values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Distribution {
    pub sum: f64,
    pub std: Option<f64>,
    pub skewness: Option<f64>,
    pub kurtosis: Option<f64>,
    pub quantiles: Quantiles,
    pub histogram: Histogram,
    /// Values more than 1.5 interquartile ranges outside the quartiles.
    pub outliers: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Quantiles {
    pub p01: f64,
    pub p05: f64,
    pub p25: f64,
    pub p50: f64,
    pub p75: f64,
    pub p95: f64,
    pub p99: f64,
}

/// Bins of equal width; the last includes its upper edge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Histogram {
    pub start: f64,
    pub width: f64,
    pub counts: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Frequency {
    pub value: Value,
    pub count: usize,
}

/// Pearson's r over the rows where both columns have a finite value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Correlation {
    pub a: String,
    pub b: String,
    pub r: f64,
    pub rows: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Warning {
    pub kind: WarningKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// The sentinel or cap.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub value: Value,
    pub rows: usize,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WarningKind {
    Sentinel,
    Cap,
    Missing,
    Constant,
    Infinite,
    Spellings,
    Units,
    Duplicates,
}

impl Profile {
    /// The named table, or else the first.
    pub fn table(&self, name: Option<&str>) -> Option<&TableProfile> {
        self.tables.iter().find(|table| name.is_none_or(|name| table.name == name))
    }
}

impl TableProfile {
    /// Whether another column gives this one a different unit from row to row.
    pub fn mixes_units(&self, name: &str) -> bool {
        self.warnings.iter().any(|own| own.kind == WarningKind::Units && own.column.as_deref() == Some(name))
    }

    pub fn column(&self, name: &str) -> Option<&ColumnProfile> {
        self.columns.iter().find(|column| column.name == name)
    }
}
