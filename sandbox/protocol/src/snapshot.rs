use serde::{Deserialize, Serialize};

use crate::{Profile, Recipe};

/// The data at one moment: a Parquet file for each table, their profile, and what screening found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {
    /// Of the files and the profile. Equal data has an equal digest, wherever it came from.
    pub digest: String,
    pub profile: Profile,
    pub screening: Screening,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Screening {
    /// How many hypotheses the false discovery rate is controlled over.
    pub tests: usize,
    /// Best first.
    pub candidates: Vec<Candidate>,
}

/// Something worth asking about, and the recipe that answers it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Candidate {
    pub recipe: Recipe,
    pub score: f64,
    /// The p-value, adjusted for everything screened. A candidate that only describes has none.
    pub q_value: Option<f64>,
}

/// The Parquet file of the table at this place in the profile. Names are users' text and make no paths.
pub fn table_file(index: usize) -> String {
    format!("table-{index}.parquet")
}
