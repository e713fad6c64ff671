//! Chooses what to ask about a snapshot.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sonde_llm::{Chat, Request, Step};
use sonde_protocol::{FORMAT_VERSION, Facts, Failure, Profile, Program, Reason, Snapshot, masked};

use crate::briefing::View;
use crate::prompts::{json_in, messages, object_schema, quoted};
use crate::{Briefing, Call, gate, wording};

const MAX_QUESTION_BYTES: usize = 500;
/// Each proposal, and each column that it names, is held against the whole profile.
const MAX_PROPOSALS: usize = 200;
const MAX_NAMED_COLUMNS: usize = 20;

pub const CATEGORIES: [&str; 6] = ["comparison", "relation", "trend", "distribution", "anomaly", "quality"];
/// A question may ask for the top few of anything. Its other numbers must be in the profile.
const HARMLESS: &str = "two three five ten 3 5 10 20";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    /// None if a model is to write one.
    pub program: Option<Program>,
    pub category: Option<String>,
    /// Those that it is about.
    pub columns: Vec<String>,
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

/// The built-in analyst's questions, best first.
pub fn screened<'a>(snapshot: &'a Snapshot, muted: &'a [String]) -> impl Iterator<Item = Question> + 'a {
    let candidates = snapshot.screening.candidates.iter().filter(|candidate| !muted.contains(&candidate.recipe.id()));
    let questions = candidates.map(|candidate| Question {
        text: wording::question(&candidate.recipe, &snapshot.profile),
        program: Some(Program::Recipe(candidate.recipe.clone().into())),
        ..Question::default()
    });
    questions.filter(|question| !muted.contains(&question.text)).unique_by(|question| question.text.clone())
}

impl Plan {
    /// The model's questions, about newer data of the same columns.
    pub fn carried_to(self, snapshot: &Snapshot, count: usize, muted: &[String]) -> Self {
        let own = self.questions.into_iter().filter(|question| question.program.is_none()).collect_vec();
        Self { questions: screened(snapshot, muted).take(count.saturating_sub(own.len())).chain(own).collect(), ..self }
    }
}

/// Up to `count` questions. A model gets half of them, and the built-in analyst whatever is left.
pub async fn propose(
    briefing: Briefing<'_>,
    count: usize,
    muted: &[String],
    model: Option<&impl Chat>,
    remembered: &[String],
) -> Plan {
    let snapshot = briefing.snapshot;
    let mut plan = Plan {
        version: FORMAT_VERSION,
        questions: screened(snapshot, muted).take(count).collect(),
        calls: Vec::new(),
        shortfall: None,
    };
    let Some(model) = model.filter(|_| count > 0) else { return plan };
    let view = View::new(briefing, model);
    let asked = plan
        .questions
        .iter()
        .take(count / 2)
        .map(|question| view.question(&question.text, question.program.as_ref()))
        .collect_vec();
    let remembered =
        remembered.iter().filter(|_| view.shows_values).map(|insight| quoted(&masked(insight))).collect_vec();
    let values = json!({"goal": snapshot.profile.goal.as_deref().map(quoted), "count": count.div_ceil(2), "asked": asked, "categories": CATEGORIES, "remembered": remembered});
    let item = object_schema(
        &json!({"question": {"type": "string"}, "category": {"type": "string", "enum": CATEGORIES}, "columns": {"type": "array", "items": {"type": "string"}}}),
    );
    let request = Request {
        step: Step::Propose,
        messages: messages("propose.md", &view.with_data(&[], values)),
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
    category: Option<String>,
    #[serde(default)]
    columns: Vec<String>,
}

/// Drops what repeats another question, names a column that does not exist, or has a number from nowhere.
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
    let proposals = json_in::<Proposals>(reply).into_iter().flat_map(|reply| reply.questions).take(MAX_PROPOSALS);
    let columns = profile.tables.iter().flat_map(|table| &table.columns);
    let labels = columns.flat_map(|column| {
        let values = column.commonest.iter().map(|common| &common.value).chain([&column.min, &column.max]);
        values.map(ToString::to_string).chain([column.name.clone()])
    });
    let known = labels.chain([HARMLESS.to_owned()]).chain(profile.goal.clone()).join(" ");
    proposals.filter_map(move |Proposal { question, category, mut columns }| {
        columns.truncate(MAX_NAMED_COLUMNS);
        let text = question.split_whitespace().join(" ");
        let is_usable = (10..=MAX_QUESTION_BYTES).contains(&text.len())
            && columns.iter().all(exists)
            && gate::pass(&text, &Facts::new(), &known).is_ok();
        let category = category.filter(|own| CATEGORIES.contains(&own.as_str()));
        (is_usable && seen.insert(plain(&text))).then_some(Question { text, program: None, category, columns })
    })
}
