//! Words what a program found.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sonde_llm::{Chat, Message, Request, Step};
use sonde_protocol::{Facts, MASK, Output, Profile, Program, Value, head, masked};

use crate::prompts::{json_in, literal, messages, object_schema, quoted};
use crate::text::{cell_name, citable};
use crate::{Call, Run, Text, gate, spell, wording};

const MAX_TAKEAWAYS: usize = 3;
const MAX_SENTENCE_BYTES: usize = 800;
const MAX_SHOWN_FACTS: usize = 150;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Insight {
    pub summary: Text,
    pub takeaways: Vec<Text>,
    /// The source columns that the program names.
    pub columns: Vec<String>,
    /// False where the words come from a template.
    pub is_by_model: bool,
}

/// None unless the run's last attempt succeeded.
pub async fn conclude(run: &mut Run, profile: &Profile, model: Option<&impl Chat>) -> Option<Insight> {
    let attempt = run.attempts.last()?;
    let (program, output) = (&attempt.program, attempt.result.as_ref()?.as_ref().ok()?);
    let by_model = match model {
        Some(model) => by_model(&run.question.text, output, profile, model, &mut run.calls).await,
        None => None,
    };
    let insight = by_model.unwrap_or_else(|| match program {
        Program::Recipe(recipe) => wording::insight(recipe, &output.facts, profile),
        _ => Insight { summary: listing(output), ..Insight::default() },
    });
    Some(Insight { columns: columns_in(program, profile), ..insight })
}

#[derive(Deserialize)]
struct Draft {
    summary: String,
    #[serde(default)]
    takeaways: Vec<String>,
}

/// Asks once more after a miss at the number gate, then gives up.
async fn by_model(question: &str, output: &Output, profile: &Profile, model: &impl Chat, calls: &mut Vec<Call>) -> Option<Insight> {
    let facts: Facts = citable(output).into_iter().take(MAX_SHOWN_FACTS).collect();
    facts.first()?;
    // The model cites facts by name, so it loses little by not seeing a personal value.
    let columns = profile.tables.iter().flat_map(|table| &table.columns);
    let personal = columns.filter(|column| column.sensitive).map(|column| column.name.as_str()).collect_vec();
    let show = |name: &str, value: &Value| {
        let is_personal = personal.iter().any(|own| own.eq_ignore_ascii_case(name.split('[').next().unwrap_or(name)));
        let text = masked(&value.to_string());
        match value {
            _ if is_personal => quoted(MASK),
            Value::Float(_) => literal(value),
            _ if text == value.to_string() => literal(value),
            _ => literal(&text.into()),
        }
    };
    let named = facts.iter().filter(|(name, _)| masked(name) == **name);
    let shown = named.map(|(name, value)| (quoted(name).trim_matches('"').to_owned(), show(name, value))).collect_vec();
    let is_partial = output.table.as_ref().is_some_and(|table| {
        table.total_rows > 1
            && table.columns.last().is_some_and(|last| !facts.contains_key(&cell_name(last, table.total_rows - 1)))
    });
    let mut messages =
        messages("conclude.md", &json!({"question": question, "facts": shown, "is_partial": is_partial}));
    let takeaways = json!({"type": "array", "items": {"type": "string"}, "maxItems": MAX_TAKEAWAYS});
    let schema = object_schema(&json!({"summary": {"type": "string"}, "takeaways": takeaways}));
    for _ in 0..2 {
        let request = Request { step: Step::Conclude, messages: messages.clone(), schema: Some(schema.clone()) };
        let reply = Call::make(model, request, calls).await.ok()?;
        match gated(&reply.text, &facts, question) {
            Ok(insight) => return Some(insight),
            Err(objection) => messages.extend([Message::Assistant(head(&reply.text, 2000)), Message::User(objection)]),
        }
    }
    None
}

fn gated(reply: &str, facts: &Facts, question: &str) -> Result<Insight, String> {
    let draft: Draft = json_in(reply).ok_or("That was not the JSON that was asked for. Try again.")?;
    let pass = |prose: &String| {
        if prose.len() > MAX_SENTENCE_BYTES {
            return Err("That was too long. Try again, in short sentences.".to_owned());
        }
        let objection = |miss: String| {
            format!("{} is not one of the facts. Try again, citing facts by name in braces.", quoted(&miss))
        };
        gate::pass(&prose.split_whitespace().join(" "), facts, question).map_err(objection)
    };
    let summary = pass(&draft.summary)?;
    let takeaways: Vec<_> = draft
        .takeaways
        .iter()
        .filter(|point| !point.trim().is_empty())
        .unique()
        .take(MAX_TAKEAWAYS)
        .map(pass)
        .try_collect()?;
    let words = summary.to_string();
    let names_a_label = facts.values().any(|value| value.as_number().is_none() && words.contains(&spell(value)));
    if !names_a_label && summary.0.iter().all(|span| span.fact.is_none()) {
        return Err("The summary cites no fact. Try again, citing the fact that answers the question.".into());
    }
    Ok(Insight { summary, takeaways, columns: Vec::new(), is_by_model: true })
}

/// The result as it is, for a program whose meaning Sonde does not know.
fn listing(output: &Output) -> Text {
    const FACTS: usize = 8;
    const ROWS: usize = 3;
    let mut text = Text::default();
    let mut list = |opening: &str, entries: &mut dyn Iterator<Item = (&String, String, &Value)>| {
        for (index, (label, fact, value)) in entries.take(FACTS).enumerate() {
            text.say(if index == 0 { opening } else { ", " });
            text.say(&format!("{} is ", if label == "result" { "the answer" } else { label }));
            let is_id = ["_id", "Id", "ID"].iter().any(|end| label.ends_with(end)) || label == "id";
            text.cite(&fact, if is_id { value.to_string() } else { spell(value) });
        }
    };
    let has_more = match &output.table {
        Some(table) if output.facts.is_empty() => {
            for (index, row) in table.rows.iter().take(ROWS).enumerate() {
                let mut cells =
                    table.columns.iter().zip(row).map(|(column, value)| (column, cell_name(column, index), value));
                list(if index == 0 { "" } else { "; " }, &mut cells);
            }
            table.total_rows > ROWS || table.columns.len() > FACTS
        }
        _ => {
            list("", &mut output.facts.iter().map(|(name, value)| (name, name.clone(), value)));
            output.facts.len() > FACTS
        }
    };
    match text.0.first_mut() {
        Some(first) if first.text == "the answer is " => "The answer is ".clone_into(&mut first.text),
        Some(_) => {}
        None => text.say("The answer is the chart"),
    }
    text.say(if has_more { "; and more in the full result." } else { "." });
    text
}

fn columns_in(program: &Program, profile: &Profile) -> Vec<String> {
    let text = match program {
        Program::Recipe(recipe) => return recipe.columns().into_iter().map(str::to_owned).collect(),
        Program::Sql(text) | Program::Python(text) => text,
    };
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_named = |name: &&String| {
        text.match_indices(name.as_str())
            .any(|(start, _)| !text[..start].ends_with(is_word) && !text[start + name.len()..].starts_with(is_word))
    };
    profile
        .tables
        .iter()
        .flat_map(|table| &table.columns)
        .map(|column| &column.name)
        .filter(is_named)
        .unique()
        .cloned()
        .collect()
}
