use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Exactly one kind of analysis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Recipe {
    /// How one column's values are distributed.
    Describe(Describe),
    /// How a measure differs between groups.
    Compare(Compare),
    /// How two measures move together.
    Correlate(Correlate),
    /// How a measure, or the number of rows, changes over time.
    Trend(Trend),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Describe {
    /// The table to read. The default is the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    /// The column to describe.
    pub column: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Compare {
    /// The table to read. The default is the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    /// A numeric or boolean column.
    pub measure: String,
    /// The column whose values are the groups.
    pub by: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Correlate {
    /// The table to read. The default is the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    /// A numeric column.
    pub x: String,
    /// Another numeric column.
    pub y: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Trend {
    /// The table to read. The default is the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    /// A date or datetime column.
    pub time: String,
    /// A numeric column. Without one, rows are counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<String>,
}

impl Recipe {
    pub fn table(&self) -> Option<&str> {
        match self {
            Self::Describe(Describe { table, .. })
            | Self::Compare(Compare { table, .. })
            | Self::Correlate(Correlate { table, .. })
            | Self::Trend(Trend { table, .. }) => table.as_deref(),
        }
    }

    pub fn columns(&self) -> Vec<&str> {
        match self {
            Self::Describe(recipe) => vec![&recipe.column],
            Self::Compare(recipe) => vec![&recipe.measure, &recipe.by],
            Self::Correlate(recipe) => vec![&recipe.x, &recipe.y],
            Self::Trend(recipe) => recipe.measure.iter().chain([&recipe.time]).map(String::as_str).collect(),
        }
    }
}
