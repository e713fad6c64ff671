//! Every figure that is known of a set of trials. docs/evaluation.md defines each.

mod code;
mod insights;
mod questions;

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Map, Value};
use sonde_llm::Step;
use sonde_protocol::{FORMAT_VERSION, Reason};

use crate::log::Status;
use crate::{Trial, Verdict, judge};

/// Each question's embedding. It is empty where there is no embedding model.
pub type Vectors = HashMap<String, Vec<f32>>;
/// None where the trials have nothing to measure it on.
type Metrics = Vec<(&'static str, Option<f64>)>;

#[derive(Serialize)]
pub struct Summary {
    version: u32,
    pub runs: usize,
    #[serde(flatten)]
    pub metrics: Map<String, Value>,
    /// Replies of a judge that could not be scored.
    pub unscored: usize,
    /// What judging cost. It is no part of the analyst's cost.
    pub judge_tokens: u64,
    /// Of attempts, and of runs that ended with none failing.
    pub failures: BTreeMap<Reason, usize>,
    pub steps: BTreeMap<Step, Cost>,
}

#[derive(Default, Serialize)]
pub struct Cost {
    pub calls: u64,
    pub tokens: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    pub retries: u64,
}

pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn share(cases: impl IntoIterator<Item = bool>) -> Option<f64> {
    mean(cases.into_iter().map(f64::from))
}

fn words(text: &str) -> Vec<String> {
    text.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// Whether the text has the name in it as whole words, whatever their case and whatever stands between them.
pub fn mentions(text: &str, name: &str) -> bool {
    let (text, name) = (words(text), words(name).concat());
    let spelled_from = |start: usize| (start..text.len().min(start + 12)).any(|end| text[start..=end].concat() == name);
    (0..text.len()).any(|start| name.starts_with(&text[start]) && spelled_from(start))
}

impl Summary {
    pub fn of(all: &[&Trial], vectors: &Vectors) -> Self {
        let runs = all.iter().copied().filter(|trial| !trial.question.is_empty()).collect_vec();
        let mut steps = BTreeMap::<_, Cost>::new();
        for call in all.iter().flat_map(|trial| trial.all_calls()) {
            let own = steps.entry(call.request.step).or_default();
            own.calls += 1;
            own.tokens += call.reply.tokens();
            own.prompt_tokens += call.reply.prompt_tokens;
            own.completion_tokens += call.reply.completion_tokens;
            own.retries += u64::from(call.reply.retries);
        }
        let groups = [
            execution(&runs),
            cost(&steps, &runs),
            questions::metrics(all, vectors),
            code::metrics(&runs),
            insights::metrics(&runs),
            judged(&runs),
        ];
        let number = |value: f64| if value.fract() == 0.0 { Value::from(value as i64) } else { value.into() };
        let failures = runs.iter().flat_map(|trial| {
            let attempts = trial.attempts.iter().map(|attempt| attempt.reason);
            let halt = trial.reason.filter(|&reason| trial.attempts.last().is_none_or(|last| last.reason != reason));
            attempts.chain(halt).filter(|reason| !matches!(reason, Reason::Succeeded | Reason::Running))
        });
        let unscored = |trial: &&Trial| {
            trial.judgement.values().filter(|score| score.is_none()).count()
                + usize::from(trial.verdict == Some(Verdict::Unscored))
        };
        Self {
            version: FORMAT_VERSION,
            runs: runs.len(),
            metrics: groups
                .into_iter()
                .flatten()
                .map(|(name, value)| (name.to_owned(), value.map_or(Value::Null, number)))
                .collect(),
            unscored: runs.iter().map(unscored).sum(),
            judge_tokens: all.iter().map(|trial| trial.judge_tokens).sum(),
            failures: failures.counts().into_iter().collect(),
            steps,
        }
    }
}

fn execution(runs: &[&Trial]) -> Metrics {
    let ended = || runs.iter().filter(|trial| trial.status != Status::Running);
    let verdicts = || runs.iter().filter_map(|trial| trial.verdict).filter(|&verdict| verdict != Verdict::Unscored);
    vec![
        ("first_pass_rate", share(ended().map(|trial| trial.status == Status::Succeeded && trial.attempts.len() <= 1))),
        ("eventual_rate", share(ended().map(|trial| trial.status == Status::Succeeded))),
        ("mean_attempts", mean(ended().map(|trial| trial.attempts.len() as f64))),
        ("right_rate", share(verdicts().map(|verdict| verdict == Verdict::Right))),
        ("wrong_rate", share(verdicts().map(|verdict| verdict == Verdict::Wrong))),
    ]
}

fn cost(steps: &BTreeMap<Step, Cost>, runs: &[&Trial]) -> Metrics {
    let total = |part: fn(&Cost) -> u64| steps.values().map(part).sum::<u64>() as f64;
    let insights = runs.iter().filter(|trial| trial.status == Status::Succeeded).count();
    let each = |total: f64| (insights > 0).then(|| total / insights as f64);
    let (calls, tokens) = (total(|own| own.calls), total(|own| own.tokens));
    vec![
        ("calls", Some(calls)),
        ("tokens", Some(tokens)),
        ("retries", Some(total(|own| own.retries))),
        ("calls_per_insight", each(calls)),
        ("tokens_per_insight", each(tokens)),
    ]
}

fn judged(runs: &[&Trial]) -> Metrics {
    let scores = |name| runs.iter().filter_map(move |trial| Some(f64::from((*trial.judgement.get(name)?)?)));
    judge::OF_QUESTION.iter().chain(judge::OF_CODE).map(|&name| (name, mean(scores(name)))).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_is_mentioned_only_as_whole_words() {
        let mentioned = ["order_value", "OrderValue", "AGE", "order", "value by", "rage", "", "orders"]
            .map(|name| super::mentions("Does order value vary by age?", name));
        assert_eq!(mentioned, [true, true, true, true, false, false, false, false]);
    }
}
