//! The analyst's steps. They know nothing of Kubernetes, databases or child processes.
//!
//! [`propose`] chooses questions about a snapshot. A [`Run`] answers one: its driver asks [`Run::next`], runs each
//! program itself, and calls [`Run::think`] for everything else. Words reach a reader only as a [`Text`], in which
//! every number is a fact.

mod conclude;
mod gate;
mod plain_question;
mod prompts;
mod propose;
mod run;
mod text;
mod validate;
mod wording;
mod write;

pub use conclude::Insight;
pub use propose::{Plan, Question, propose, subject};
pub use run::{Attempt, Call, Next, Run};
pub use text::{Span, Text, spell};
pub use wording::{Headline, headline};
