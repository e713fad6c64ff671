use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Why something is in the state that it is. Conditions, events, attempts and the docs share this list.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumIter,
    strum::EnumMessage,
)]
#[schemars(with = "String")]
pub enum Reason {
    /// The work is done.
    Succeeded,
    /// A Job is reading and profiling the source.
    Ingesting,
    /// The analyst is choosing questions.
    Proposing,
    /// Some questions have no answer yet.
    Answering,
    /// The Dataset has no snapshot yet.
    WaitingForDataset,
    /// The model is writing or correcting a program.
    Writing,
    /// An attempt's Job is running.
    Running,
    /// The program has succeeded and its insight is being worded.
    Concluding,
    /// Sonde's limit on running Jobs is reached. The work starts by itself.
    Queued,
    /// The Dataset has `spec.suspend`, so no new work starts.
    Suspended,
    /// The Job's pod has not started. The message gives Kubernetes' own cause.
    Pending,

    /// The ConfigMap, key, volume, Secret, file or object does not exist. Create it or correct its name.
    SourceNotFound,
    /// The source did not answer, or refused the credentials. Sonde tries again.
    SourceUnavailable,
    /// The source's address is one that Jobs may not reach.
    SourceRefused,
    /// The file is broken, or past a limit. The message names the line and the cause.
    Unreadable,
    /// No Dataset has the name in `spec.datasetRef`. Create it or correct the name.
    DatasetNotFound,
    /// The question's Dataset is stalled. Mend the Dataset.
    DatasetStalled,
    /// No ResearchQuestion has the name in `spec.questionRef` or `spec.followUp`. Create it or correct the name.
    QuestionNotFound,
    /// The spec asks for more than the administrator allows, or a name it needs is taken.
    NotAllowed,
    /// The question needs a model. Configure one, or give a program.
    NoModel,
    /// The model did not answer, or refused the key. Sonde tries again.
    ModelUnavailable,
    /// The model's provider refused the prompt, as too long or for its content.
    PromptRefused,
    /// The Dataset or its namespace has spent its tokens for the day. Sonde goes on when there are more.
    BudgetSpent,
    /// The data does not hold what the question asks about.
    Unanswerable,
    /// The answer does not meet a rule in `spec.expect`.
    ExpectationMissed,
    /// A rule in `spec.expect` does not parse, or cannot be evaluated on the answer's facts.
    BadExpectation,
    /// The run has `spec.cancel`.
    Cancelled,
    /// A new read of the source differs from the last by more than chance.
    DataChanged,

    /// The program does not parse.
    SyntaxError,
    /// The program is of a kind that Sonde does not run, such as SQL that writes.
    Rejected,
    /// The program names a table that the Dataset does not have.
    UnknownTable,
    /// The program names a column that the table does not have.
    UnknownColumn,
    /// The program used a value as a type that it is not.
    TypeError,
    /// The program raised some other error.
    RuntimeError,
    /// The program gave no answer, or there were too few rows for one.
    EmptyResult,
    /// The program's answer is too large or cannot be turned into facts.
    MalformedResult,
    /// The program ran past its time limit. Raise `limits.timeoutSeconds`.
    Timeout,
    /// The Job ran out of memory. Raise `limits.memory`.
    OutOfMemory,
    /// The Job wrote more than its folder may hold. Raise `limits.disk` for a large source.
    DiskFull,
    /// The program printed more than 1 MiB.
    OutputFlood,
    /// The program tried to open a socket.
    NetworkDenied,
    /// The program tried to read or write outside its folder.
    FileAccessDenied,
    /// The program tried to read the runner's environment, memory or token.
    CredentialAccessDenied,
    /// The program tried to start or signal a process.
    ProcessDenied,
    /// The program left a link or a special file among its outputs.
    UnsafeOutput,
    /// The machine cannot confine programs, or has no Python with the libraries. A cluster tries again.
    SandboxUnavailable,
    /// The Job was evicted or deleted, or Sonde's own storage failed. The same work is tried again.
    Infrastructure,
}

impl Reason {
    /// Whether the same request to the model may succeed later.
    pub fn awaits_model(self) -> bool {
        matches!(self, Self::ModelUnavailable | Self::BudgetSpent)
    }

    /// Whether a message with this reason may hold a value from the data.
    pub fn may_quote_data(self) -> bool {
        // These pass on what a pod printed last, or a provider's error, which may repeat the prompt.
        let is_passed_on = matches!(
            self,
            Self::Infrastructure | Self::SandboxUnavailable | Self::ModelUnavailable | Self::PromptRefused
        );
        self.is_program_fault()
            || is_passed_on
            || matches!(self, Self::Unreadable | Self::Unanswerable | Self::BadExpectation)
    }

    /// Whether the same program could succeed under higher limits.
    pub fn is_past_limit(self) -> bool {
        matches!(self, Self::Timeout | Self::OutOfMemory | Self::DiskFull)
    }

    /// Whether a different program could succeed where this one failed.
    pub fn is_program_fault(self) -> bool {
        (Self::SyntaxError..=Self::UnsafeOutput).contains(&self)
    }
}

/// A classified failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(deny_unknown_fields)]
#[error("{message}")]
pub struct Failure {
    pub reason: Reason,
    pub message: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub traceback: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub printed: String,
}

impl Failure {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), traceback: String::new(), printed: String::new() }
    }

    /// Cut to sizes that fit a status, an event and a prompt.
    pub fn bounded(self) -> Self {
        Self {
            reason: self.reason,
            message: crate::head(&self.message, 900),
            traceback: crate::tail(&self.traceback, 4000),
            printed: crate::tail(&self.printed, crate::MAX_PRINTED_BYTES),
        }
    }
}

impl From<&std::io::Error> for Failure {
    fn from(error: &std::io::Error) -> Self {
        use std::io::ErrorKind::{FileTooLarge, OutOfMemory, PermissionDenied, QuotaExceeded, StorageFull};
        let reason = match error.kind() {
            FileTooLarge | QuotaExceeded | StorageFull => Reason::DiskFull,
            OutOfMemory => Reason::OutOfMemory,
            PermissionDenied => Reason::FileAccessDenied,
            _ => Reason::RuntimeError,
        };
        Self::new(reason, error.to_string())
    }
}
