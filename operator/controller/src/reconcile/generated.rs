//! The ResearchQuestions that a Dataset makes of its plan.

use anyhow::{Context as _, Result};
use kube::ResourceExt;
use sonde_analyst::{Plan, Question};
use sonde_crds::{Dataset, QuestionSpec, ResearchQuestion};
use sonde_protocol::{Formula, Program};
use sonde_store::{Kind, Record};

use super::children;
use crate::revision::question_of;
use crate::{Settings, names};

/// In the spec of a question that is kept in the record.
const WITHHELD: &str = "A question that may quote the data. The app and the report show it.";

pub async fn questions(
    dataset: &Dataset,
    plan: &Plan,
    record: &Record,
    settings: &Settings,
) -> Result<Vec<ResearchQuestion>> {
    let (parent, max_attempts) = (dataset.name_any(), dataset.spec.questions.max_attempts);
    let mut questions = Vec::new();
    for question in &plan.questions {
        let spec = QuestionSpec {
            category: question.category.clone(),
            columns: question.columns.clone(),
            program: question.program.clone(),
            max_attempts,
            ..QuestionSpec::new(&parent, &question.text)
        };
        let (name, spec) = if settings.answers_in_status || !may_quote_data(question) {
            (names::child(&parent, &spec), spec)
        } else {
            // With the record's id in the hash, a label cannot be guessed from the name.
            let name = names::child(&parent, &(&record.id, &spec));
            record.put(Kind::Question, &name, question).await?;
            (name, QuestionSpec { max_attempts, ..QuestionSpec::new(&parent, WITHHELD) })
        };
        questions.push(ResearchQuestion { metadata: children::metadata(dataset, name), spec, status: None });
    }
    Ok(questions)
}

/// What a ResearchQuestion asks, whether or not its spec says so.
pub async fn asked_by(question: &ResearchQuestion, record: &Record) -> Result<Question> {
    if names::is_ours(question) && question.spec.question == WITHHELD {
        record.get(Kind::Question, &question.name_any()).await?.context("the question is not in its Dataset's record")
    } else {
        Ok(question_of(&question.spec))
    }
}

/// A model's words may hold any value that it was shown.
fn may_quote_data(question: &Question) -> bool {
    let Some(Program::Recipe(recipe)) = &question.program else { return true };
    recipe.only.is_some()
        || !recipe.omit.is_empty()
        || !recipe.doubt.is_empty()
        || recipe.derive.iter().any(|column| matches!(column.formula, Formula::Equals(_)))
}
