use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Toleration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sonde_protocol::is_default;

/// Where a Dataset's Jobs run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Placement {
    /// Node labels, added to the administrator's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub node_selector: BTreeMap<String, String>,
    /// Taints to tolerate, added to the administrator's.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 20))]
    pub tolerations: Vec<Toleration>,
    /// A PriorityClass in place of the administrator's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority_class_name: Option<String>,
    /// A RuntimeClass in place of the administrator's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runtime_class_name: Option<String>,
    /// The Kueue LocalQueue that admits the Jobs.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 63), pattern(crate::NAME_PATTERN))]
    pub queue_name: Option<String>,
}
