//! A model's opinion of a question, a program or an answer. It is never told the arm, the strategy or who wrote them.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Map, Value, json};
use sonde_analyst::{json_in, object_schema, quoted};
use sonde_llm::{Chat, Message, Request, Step, Unavailable};
use sonde_protocol::masked;

use crate::{Trial, Verdict};

pub(crate) const OF_QUESTION: &[&str] = &["relevance", "specificity", "actionability"];
pub(crate) const OF_CODE: &[&str] = &["correctness", "idiom", "robustness", "output_clarity", "style"];
const MAX_COLUMNS: usize = 100;

/// A score from 1 to 5 for each criterion that applies, or None where the reply has none. Adds to `tokens`.
pub async fn scores(
    trial: &Trial,
    judge: &impl Chat,
    tokens: &mut u64,
) -> Result<BTreeMap<&'static str, Option<u8>>, Unavailable> {
    let columns = trial.known_columns.iter().take(MAX_COLUMNS).map(|name| quoted(name)).join(", ");
    let subject = format!("Columns: {columns}\nQuestion: {}", quoted(&masked(&trial.question)));
    let code = trial.attempts.last().filter(|attempt| attempt.language != "recipe");
    let rubrics = [
        (!trial.question.is_empty()).then(|| (include_str!("../prompts/question.md"), OF_QUESTION, subject.clone())),
        code.map(|own| {
            (
                include_str!("../prompts/code.md"),
                OF_CODE,
                format!("{subject}\nProgram in {}: {}", own.language, quoted(&masked(&own.program))),
            )
        }),
    ];
    let mut scores = BTreeMap::new();
    for (rubric, criteria, subject) in rubrics.into_iter().flatten() {
        let fields = criteria.iter().map(|&name| (name, json!({"type": "integer", "enum": [1, 2, 3, 4, 5]}))).collect();
        let reply = ask(rubric, subject, &fields, judge, tokens).await?;
        let score = |name| {
            reply.get(name)?.as_f64().filter(|own| own.fract() == 0.0 && (1.0..=5.0).contains(own)).map(|own| own as u8)
        };
        scores.extend(criteria.iter().map(|&name| (name, score(name))));
    }
    Ok(scores)
}

pub async fn agreement(
    question: &str,
    reference: &str,
    answer: &str,
    judge: &impl Chat,
    tokens: &mut u64,
) -> Result<Verdict, Unavailable> {
    // Two different addresses would agree once they are masked.
    if [reference, answer].into_iter().any(|text| masked(text) != text) {
        return Ok(Verdict::Unscored);
    }
    let subject = format!(
        "Question: {}\nReference: {}\nAnswer: {}",
        quoted(&masked(question)),
        quoted(reference),
        quoted(answer)
    );
    let reply =
        ask(include_str!("../prompts/answer.md"), subject, &json!({"agrees": {"type": "boolean"}}), judge, tokens)
            .await?;
    Ok(reply.get("agrees").and_then(Value::as_bool).map_or(Verdict::Unscored, Verdict::of))
}

async fn ask(
    rubric: &str,
    subject: String,
    fields: &Value,
    judge: &impl Chat,
    tokens: &mut u64,
) -> Result<Map<String, Value>, Unavailable> {
    let messages = vec![Message::System(rubric.trim().into()), Message::User(subject)];
    let reply =
        match judge.complete(&Request { step: Step::Judge, messages, schema: Some(object_schema(fields)) }).await {
            // To stop here would be to stop at the same place each time.
            Err(Unavailable::Refused(_)) => return Ok(Map::new()),
            completed => completed?,
        };
    *tokens = tokens.saturating_add(reply.tokens());
    Ok(json_in(&reply.text).unwrap_or_default())
}
