//! Chooses what to ask about a snapshot.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sonde_llm::{Chat, Request, Step};
use sonde_protocol::{FORMAT_VERSION, Failure, Profile, Program, Reason, Snapshot, masked};

use crate::prompts::{json_in, messages, object_schema, quoted, with_data};
use crate::{Call, wording};

const MAX_QUESTION_BYTES: usize = 500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    /// None if a model is to write one.
    pub program: Option<Program>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub version: u32,
    /// The built-in analyst's, best first, then the model's.
    pub questions: Vec<Question>,
    pub calls: Vec<Call>,
    /// Why the model added no questions.
    pub shortfall: Option<Failure>,
}

/// What a dataset is about, in the words by which similar insights are looked up.
pub fn subject(profile: &Profile) -> String {
    let columns = profile.tables.iter().flat_map(|table| &table.columns).take(60);
    columns.map(|column| format!("{} ({})", column.name, column.kind)).join(", ")
}

/// Up to `count` questions. A model gets half of them, and the built-in analyst whatever is left.
pub async fn propose(
    snapshot: &Snapshot,
    count: usize,
    muted: &[String],
    model: Option<&impl Chat>,
    remembered: &[String],
) -> Plan {
    let screened =
        snapshot.screening.candidates.iter().filter(|candidate| !muted.contains(&candidate.recipe.id())).map(
            |candidate| Question {
                text: wording::question(&candidate.recipe, &snapshot.profile),
                program: Some(Program::Recipe(candidate.recipe.clone().into())),
            },
        );
    let screened = screened
        .filter(|question| !muted.contains(&question.text))
        .unique_by(|question| question.text.clone())
        .take(count);
    let mut plan = Plan { version: FORMAT_VERSION, questions: screened.collect(), calls: Vec::new(), shortfall: None };
    let Some(model) = model.filter(|_| count > 0) else { return plan };
    let asked = plan.questions.iter().take(count / 2).map(|question| quoted(&question.text)).collect_vec();
    let remembered = remembered.iter().map(|insight| quoted(&masked(insight))).collect_vec();
    let values = json!({"goal": snapshot.profile.goal.as_deref().map(quoted), "count": count.div_ceil(2), "asked": asked, "remembered": remembered});
    let item = object_schema(
        &json!({"question": {"type": "string"}, "columns": {"type": "array", "items": {"type": "string"}}}),
    );
    let request = Request {
        step: Step::Propose,
        messages: messages("propose.md", &with_data(&snapshot.profile, values)),
        schema: Some(object_schema(
            &json!({"questions": {"type": "array", "items": item, "maxItems": count.div_ceil(2)}}),
        )),
    };
    match Call::make(model, request, &mut plan.calls).await {
        Ok(reply) => {
            let own = usable(&reply.text, &snapshot.profile, &plan.questions)
                .filter(|question| !muted.contains(&question.text))
                .take(count.div_ceil(2))
                .collect_vec();
            let none = || Failure::new(Reason::MalformedResult, "the model proposed no usable question");
            plan.shortfall = own.is_empty().then(none);
            plan.questions.truncate(count - own.len());
            plan.questions.extend(own);
        }
        Err(failure) => plan.shortfall = Some(failure),
    }
    plan
}

#[derive(Deserialize)]
struct Proposals {
    questions: Vec<Proposal>,
}

#[derive(Deserialize)]
struct Proposal {
    question: String,
    #[serde(default)]
    columns: Vec<String>,
}

/// Drops what repeats another question or names a column that does not exist.
fn usable<'a>(reply: &str, profile: &'a Profile, asked: &[Question]) -> impl Iterator<Item = Question> + use<'a> {
    let plain = |text: &str| text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let mut seen: std::collections::HashSet<_> = asked.iter().map(|question| plain(&question.text)).collect();
    let exists = move |name: &String| {
        let mut columns =
            profile.tables.iter().flat_map(|table| table.columns.iter().map(move |column| (table, column)));
        columns.any(|(table, column)| {
            [plain(&column.name), plain(&format!("{}{}", table.name, column.name))].contains(&plain(name))
        })
    };
    let proposals = json_in::<Proposals>(reply).into_iter().flat_map(|reply| reply.questions);
    proposals.filter_map(move |Proposal { question, columns }| {
        let text = question.split_whitespace().join(" ");
        let is_usable = (10..=MAX_QUESTION_BYTES).contains(&text.len()) && columns.iter().all(exists);
        (is_usable && seen.insert(plain(&text))).then_some(Question { text, program: None })
    })
}
