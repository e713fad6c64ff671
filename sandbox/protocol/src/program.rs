use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Recipe;

/// One analysis: exactly one of a recipe, SQL or Python.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Program {
    /// A typed description of an analysis, run by Sonde's own code.
    Recipe(Box<Recipe>),
    /// One read-only query. It sees each table by name, and a lone table also as `data`.
    Sql(#[schemars(length(min = 1, max = 65536))] String),
    /// A script that sees `tables` and `df`, and sets `result` or defines `analyze(df)`.
    Python(#[schemars(length(min = 1, max = 65536))] String),
}

impl Program {
    pub fn language(&self) -> &'static str {
        match self {
            Self::Recipe(_) => "recipe",
            Self::Sql(_) => "sql",
            Self::Python(_) => "python",
        }
    }

    /// The program as a person would save it.
    pub fn text(&self) -> String {
        match self {
            Self::Recipe(recipe) => serde_json::to_string_pretty(recipe).expect("a recipe is plain data"),
            Self::Sql(text) | Self::Python(text) => text.clone(),
        }
    }

    pub fn file_name(&self) -> &'static str {
        match self {
            Self::Recipe(_) => "program.json",
            Self::Sql(_) => "program.sql",
            Self::Python(_) => "program.py",
        }
    }
}
