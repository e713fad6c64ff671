//! Chat with any OpenAI-compatible API.
//!
//! The analyst sees only [`Chat`]. A [`Provider`] implements it over HTTP, and the operator wraps that so that no
//! reply is paid for twice.

mod budget;
mod provider;
mod response;
mod settings;

pub use budget::{Budget, Capped};
pub use provider::Provider;
use serde::{Deserialize, Serialize};
pub use settings::{Preset, Settings, TokenCapField};

/// The analyst's steps that use a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Step {
    Propose,
    Route,
    Plan,
    Write,
    Correct,
    Conclude,
    Summarise,
    /// Of the other steps, afterwards.
    Judge,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", content = "content", rename_all = "lowercase")]
pub enum Message {
    System(String),
    User(String),
    Assistant(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub step: Step,
    pub messages: Vec<Message>,
    /// The JSON schema of the reply. Not every model obeys it, so the prompt repeats it and the caller checks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<serde_json::Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub model: String,
    pub text: String,
    /// The token cap ended the reply.
    pub is_cut: bool,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// Requests that were sent again after a rate limit or a passing fault.
    pub retries: u32,
    pub milliseconds: u64,
}

/// Why there is no reply. The text is for people, and never holds the key.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unavailable {
    #[error("{0}")]
    Fault(String),
    /// For this request's length or content, so a later try would fare no better.
    #[error("{0}")]
    Refused(String),
    #[error("{whose} has spent its budget of {tokens} tokens")]
    Budget { whose: &'static str, tokens: u64 },
}

impl Reply {
    pub fn tokens(&self) -> u64 {
        self.prompt_tokens.saturating_add(self.completion_tokens)
    }
}

impl Message {
    pub fn text(&self) -> &str {
        let (Self::System(text) | Self::User(text) | Self::Assistant(text)) = self;
        text
    }
}

pub trait Chat: Sync {
    /// Whether the model may be shown no value from the data.
    fn is_schema_only(&self) -> bool;

    fn complete(&self, request: &Request) -> impl Future<Output = Result<Reply, Unavailable>> + Send;
}
