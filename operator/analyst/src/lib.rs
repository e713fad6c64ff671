//! The analyst's steps. They know nothing of Kubernetes, databases or child processes.
//!
//! [`propose`] chooses questions about a snapshot. A [`Run`] answers one: its driver asks [`Run::next`], runs each
//! program itself, and calls [`Run::think`] for everything else. [`summarise`] opens the report. Words reach a reader
//! only as a [`Text`], in which every number is a fact.

mod anomalies;
mod briefing;
mod changes;
mod conclude;
mod expect;
mod gate;
mod gather;
mod known;
mod mend;
mod method;
mod plain_question;
mod prompts;
mod propose;
mod route;
mod run;
mod sketch;
mod stated;
mod suggest;
mod summarise;
mod text;
mod validate;
mod wording;
mod write;

pub use briefing::{Briefing, Turn};
pub use changes::{Change, Difference, differences};
pub use conclude::{Insight, draft_has_only_facts, has_only_facts};
pub use expect::{Misses, check_expectations};
pub use gather::{Embed, Embeddings};
pub use method::Method;
pub use prompts::{json_in, object_schema, quoted};
pub use propose::{CATEGORIES, Plan, Question, propose, screened};
pub use route::{Route, Way};
pub use run::{Attempt, Call, Next, Run};
pub use suggest::suggestions;
pub use summarise::{Narrative, summarise};
pub use text::{Span, Text, citable, grouped, spell, spell_share};
pub use wording::{Headline, headline};
