use serde::{Deserialize, Serialize};

/// One provider, as its administrator describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Settings {
    /// The API's base, ending in `/v1` or the like.
    pub url: String,
    pub model: String,
    /// The environment variable that holds the key.
    pub api_key_env: Option<String>,
    pub max_tokens: u32,
    pub token_cap_field: TokenCapField,
    pub timeout_seconds: u64,
    /// The most calls at once.
    pub concurrency: usize,
    /// The namespaces that may use it. Empty means all.
    pub namespaces: Vec<String>,
}

/// Some APIs ignore one of these, and some refuse the other or both together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TokenCapField {
    MaxTokens,
    MaxCompletionTokens,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            url: String::new(),
            model: String::new(),
            api_key_env: None,
            max_tokens: 2048,
            token_cap_field: TokenCapField::MaxTokens,
            timeout_seconds: 600,
            concurrency: 4,
            namespaces: Vec::new(),
        }
    }
}
