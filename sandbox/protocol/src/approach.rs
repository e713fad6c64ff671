use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How a model goes about a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Approach {
    /// With auto the model chooses a way to each answer. With sql or python it starts in that language.
    pub route: Routing,
    /// Whether the model plans first, and whether its Python is a script or a function.
    pub strategy: Strategy,
    /// How many rows of each table the model is shown.
    #[schemars(range(max = 5))]
    pub sample_rows: u8,
    /// Whether the model is shown the descriptions of tables and columns.
    pub descriptions: bool,
}

impl Default for Approach {
    fn default() -> Self {
        Self { route: Routing::Auto, strategy: Strategy::Script, sample_rows: 0, descriptions: true }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Routing {
    Auto,
    Sql,
    Python,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Strategy {
    Script,
    Function,
    PlannedScript,
    PlannedFunction,
}

impl Strategy {
    pub fn is_planned(self) -> bool {
        matches!(self, Self::PlannedScript | Self::PlannedFunction)
    }

    pub fn is_function(self) -> bool {
        matches!(self, Self::Function | Self::PlannedFunction)
    }
}
