//! The few sentences that open a report.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sonde_llm::{Chat, Step};
use sonde_protocol::{FORMAT_VERSION, Facts, masked};

use crate::prompts::{json_in, messages, object_schema, quoted};
use crate::text::citable;
use crate::{Call, Run, Text, gate};

const MAX_FINDINGS: usize = 6;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Narrative {
    pub version: u32,
    /// Its facts are named `N.name`, after the Nth of the runs. None if no reply passed the gate.
    pub text: Option<Text>,
    pub calls: Vec<Call>,
    /// The model could not be reached, so another try may give a text.
    pub is_awaited: bool,
}

#[derive(Deserialize)]
struct Draft {
    summary: String,
}

pub async fn summarise(runs: &[&Run], model: &impl Chat) -> Narrative {
    let mut narrative = Narrative { version: FORMAT_VERSION, ..Narrative::default() };
    let told = runs.iter().zip(1..).filter_map(|(run, number)| {
        Some((&run.insight.as_ref().filter(|insight| !insight.is_personal)?.summary, run.output()?, number))
    });
    let told = told.take(MAX_FINDINGS).collect_vec();
    if told.len() < 2 || model.is_schema_only() {
        return narrative;
    }
    let cited = told.iter().flat_map(|&(summary, output, number)| {
        let is_cited = |name: &String| summary.0.iter().any(|span| span.fact.as_ref() == Some(name));
        citable(output)
            .into_iter()
            .filter(move |(name, _)| is_cited(name))
            .map(move |(name, value)| (format!("{number}.{name}"), value))
    });
    let facts: Facts = cited.collect();
    let findings = told.iter().map(|(summary, ..)| quoted(&masked(&summary.to_string()))).collect_vec();
    let passes = |reply: &str| gate::sentence(&json_in::<Draft>(reply).ok_or(gate::NOT_JSON)?.summary, &facts, "");
    let (messages, schema) = (
        messages("summarise.md", &json!({"findings": findings})),
        object_schema(&json!({"summary": {"type": "string"}})),
    );
    let text = Call::until(model, Step::Summarise, messages, schema, &mut narrative.calls, passes).await;
    Narrative { is_awaited: text.is_err(), text: text.ok().flatten(), ..narrative }
}
