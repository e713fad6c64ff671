//! Words what a program found.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sonde_llm::{Chat, Step};
use sonde_protocol::{Chart, Facts, Failure, Output, Profile, Program, Value};

use crate::briefing::View;
use crate::prompts::{json_in, messages, object_schema};
use crate::text::{cell_name, citable, is_wholly_citable};
use crate::{Briefing, Call, Run, Text, anomalies, gate, sketch, spell, wording};

const MAX_TAKEAWAYS: usize = 3;
const MAX_SHOWN_FACTS: usize = 150;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Insight {
    pub summary: Text,
    pub takeaways: Vec<Text>,
    /// The source columns that the program names.
    pub columns: Vec<String>,
    /// Of the result table, where the program drew none.
    pub chart: Option<Chart>,
    /// False where the words come from a template.
    pub is_by_model: bool,
    /// Its words may hold a personal value, so no model is shown them.
    pub is_personal: bool,
}

/// Gives a run that has an output its insight. If the model is unavailable, that is a plain one, beside the error.
pub async fn conclude(run: &mut Run, briefing: Briefing<'_>, model: Option<&impl Chat>) -> Result<(), Failure> {
    let (Some(output), profile) = (run.output().cloned(), &briefing.snapshot.profile) else { return Ok(()) };
    let columns = run.program().map(|program| columns_in(program, profile)).unwrap_or_default();
    let is_personal = View { briefing, shows_values: true }.is_personal(&output, run.source_program());
    if let Some(Program::Recipe(recipe)) = run.program() {
        run.insight = Some(Insight { columns, is_personal, ..wording::insight(recipe, &output.facts, profile) });
        return Ok(());
    }
    let worded = match model {
        Some(model) => by_model(run, &output, View::new(briefing, model), model).await,
        None => Ok(None),
    };
    let plain = || Insight { summary: listing(&output), ..Insight::default() };
    let mut insight = worded.clone().ok().flatten().unwrap_or_else(plain);
    insight.takeaways.extend(anomalies::remarks(&output));
    let chart = output.table.as_ref().filter(|_| output.chart.is_none()).and_then(sketch::chart);
    run.insight = Some(Insight { columns, chart, is_personal, ..insight });
    worded.map(drop)
}

#[derive(Deserialize)]
struct Draft {
    summary: String,
    #[serde(default)]
    takeaways: Vec<String>,
}

/// None if the model may see none of the facts, or misses at the number gate twice.
pub async fn by_model(
    run: &mut Run,
    output: &Output,
    view: View<'_>,
    model: &impl Chat,
) -> Result<Option<Insight>, Failure> {
    let facts: Facts = citable(output).into_iter().take(MAX_SHOWN_FACTS).collect();
    let shown = view.facts(&facts, run.source_program());
    if shown.is_empty() {
        return Ok(None);
    }
    let question = run.earlier.iter().map(|turn| &turn.question).chain([&run.question.text]).tail(3).join(" Then: ");
    let messages = messages(
        "conclude.md",
        &json!({"question": question, "facts": shown, "is_partial": !is_wholly_citable(output)}),
    );
    let takeaways = json!({"type": "array", "items": {"type": "string"}, "maxItems": MAX_TAKEAWAYS});
    let schema = object_schema(&json!({"summary": {"type": "string"}, "takeaways": takeaways}));
    let (is_personal, passes) =
        (view.is_personal(output, run.source_program()), |reply: &str| gated(reply, &facts, &question));
    let worded = Call::until(model, Step::Conclude, messages, schema, &mut run.calls, passes).await?;
    Ok(worded.map(|insight| Insight { is_personal, ..insight }))
}

pub fn has_only_facts(prose: &str, output: &Output, question: &str) -> bool {
    gate::pass(prose, &citable(output), question).is_ok()
}

/// The same of a model's reply. None if that is not the JSON that was asked for.
pub fn draft_has_only_facts(reply: &str, output: &Output, question: &str) -> Option<bool> {
    let draft: Draft = json_in(reply)?;
    Some(draft.takeaways.iter().chain([&draft.summary]).all(|prose| has_only_facts(prose, output, question)))
}

fn gated(reply: &str, facts: &Facts, question: &str) -> Result<Insight, String> {
    let draft: Draft = json_in(reply).ok_or(gate::NOT_JSON)?;
    let summary = gate::sentence(&draft.summary, facts, question)?;
    let points = draft.takeaways.iter().filter(|point| !point.trim().is_empty()).unique().take(MAX_TAKEAWAYS);
    let takeaways = points.map(|point| gate::sentence(point, facts, question)).try_collect()?;
    let words = summary.to_string();
    let names_a_label = facts.values().any(|value| value.as_number().is_none() && words.contains(&spell(value)));
    if !names_a_label && summary.0.iter().all(|span| span.fact.is_none()) {
        return Err("The summary cites no fact. Try again, citing the fact that answers the question.".into());
    }
    Ok(Insight { summary, takeaways, is_by_model: true, ..Insight::default() })
}

/// The result as it is, for a program whose meaning Sonde does not know.
fn listing(output: &Output) -> Text {
    const FACTS: usize = 8;
    const ROWS: usize = 3;
    let mut text = Text::default();
    let mut list = |opening: &str, entries: &mut dyn Iterator<Item = (&String, String, &Value)>| {
        for (index, (label, fact, value)) in entries.take(FACTS).enumerate() {
            text.say(if index == 0 { opening } else { ", " });
            text.say(&format!("{} is ", spoken(label)));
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
        Some(first) if first.text.starts_with("the ") => first.text.replace_range(..1, "T"),
        Some(_) => {}
        None => text.say("The answer is the chart"),
    }
    text.say(if has_more { "; and more in the full result." } else { "." });
    text
}

fn spoken(label: &str) -> String {
    match label.split_once(' ') {
        None if label == "result" => "the answer".into(),
        None if label == "rows" || label == "columns" => format!("the number of {label}"),
        Some((count @ ("missing" | "distinct" | "unique"), column)) => {
            format!("the number of {count} values of {column}")
        }
        _ => label.into(),
    }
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
