use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use sonde_protocol::{Approach, Hints, is_default};

use crate::{Health, JobLimits, Placement, Source, default_max_attempts};

/// The data to explore, and how.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "sonde.dev",
    version = "v1alpha1",
    kind = "Dataset",
    namespaced,
    status = "DatasetStatus",
    shortname = "sds",
    category = "sonde",
    doc = "Data for Sonde to explore. It is Ready when its report is built.",
    printcolumn(name = "Ready", type_ = "string", json_path = ".status.conditions[?(@.type=='Ready')].status"),
    printcolumn(name = "Reason", type_ = "string", json_path = ".status.conditions[?(@.type=='Ready')].reason"),
    printcolumn(name = "Rows", type_ = "integer", json_path = ".status.snapshot.rows"),
    printcolumn(name = "Answered", type_ = "integer", json_path = ".status.questions.answered"),
    printcolumn(name = "Failed", type_ = "integer", json_path = ".status.questions.failed"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(name = "Message", type_ = "string", json_path = ".status.conditions[?(@.type=='Ready')].message")
)]
#[serde(rename_all = "camelCase")]
pub struct DatasetSpec {
    pub source: Source,
    #[serde(flatten)]
    pub hints: Hints,
    /// The questions that Sonde asks by itself.
    #[serde(default)]
    pub questions: Questions,
    /// The name of one of the administrator's model providers, or none. The default is the administrator's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 63))]
    pub model: Option<String>,
    /// How the model goes about a question.
    #[serde(default, skip_serializing_if = "is_default")]
    pub analyst: Approach,
    /// What the ingest Job and each attempt may use.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits: JobLimits,
    /// Where the Jobs run, within what the administrator allows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub jobs: Placement,
    /// How often to look for a change in the source, such as 15m or 24h. Unchanged data costs one short Job.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 20), pattern("^([0-9]{1,6}(s|m|h))+$"), extend("x-kubernetes-validations" = [
        {"rule": "duration(self) >= duration('5s')", "message": "the interval is at least 5s"},
    ]))]
    pub refresh_interval: Option<String>,
    /// Start no read, Job or model call. The answers and the report stay.
    #[serde(default, skip_serializing_if = "is_default")]
    pub suspend: bool,
}

impl DatasetSpec {
    /// Refuses a misspelled field, as the API server would. serde alone cannot, beside flattened ones.
    pub fn strictly<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (given, schema) = (serde_json::Map::deserialize(deserializer)?, schemars::schema_for!(Self));
        if let Some(name) = given.keys().find(|name| schema.as_value()["properties"].get(name).is_none()) {
            return Err(D::Error::custom(format!("unknown field {name:?}")));
        }
        serde_json::from_value(given.into()).map_err(D::Error::custom)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Questions {
    /// The most questions to ask. With 0 the data is only profiled.
    #[serde(default = "default_count")]
    #[schemars(range(max = 50))]
    pub count: u8,
    /// How many programs are tried for each.
    #[serde(default = "default_max_attempts")]
    #[schemars(range(min = 1, max = 10))]
    pub max_attempts: u8,
    /// Findings not to ask about again, each by its id in the report or by its question.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 200))]
    pub mute: Vec<String>,
    /// Whether a model that proposes questions is shown insights from similar Datasets of this namespace.
    #[serde(default = "default_memory")]
    pub memory: bool,
}

fn default_memory() -> bool {
    true
}

fn default_count() -> u8 {
    10
}

impl Default for Questions {
    fn default() -> Self {
        Self {
            count: default_count(),
            max_attempts: default_max_attempts(),
            mute: Vec::new(),
            memory: default_memory(),
        }
    }
}

/// How far the exploration has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DatasetStatus {
    #[serde(flatten)]
    pub health: Health,
    /// The data as it was read for the current spec.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<SnapshotSummary>,
    /// All questions about this Dataset, Sonde's and people's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub questions: Option<QuestionCounts>,
    /// The last report that was built. Fetch it with `sonde report`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<ReportSummary>,
    /// Up to four questions to start from. They need no model.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suggestions: Vec<String>,
    /// The model provider that answers its questions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// When the data last differed from the read before. The report says how.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_change: Option<ChangeSummary>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SnapshotSummary {
    /// Names the snapshot together with the settings that answers depend on.
    pub revision: String,
    /// The number of tables.
    pub tables: i64,
    /// The number of rows, in all tables.
    pub rows: i64,
    /// The number of columns, in all tables.
    pub columns: i64,
    /// When these rows were first read.
    pub read_at: Time,
    /// When a check last found the source unchanged.
    pub checked_at: Time,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ChangeSummary {
    /// When the new data was read.
    pub at: Time,
    /// Whether it gave an Event and a message to the webhook.
    pub material: bool,
    /// The number of differences.
    pub count: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct QuestionCounts {
    /// The number of questions.
    pub total: i64,
    /// How many have an answer.
    pub answered: i64,
    /// How many are stalled.
    pub failed: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ReportSummary {
    /// Changes whenever the report does.
    pub revision: String,
}
