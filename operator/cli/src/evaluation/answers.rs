use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde_json::{Value as Json, json};
use sonde_analyst::{Question, Run};
use sonde_crds::{DEFAULT_MAX_ATTEMPTS, JobLimits};
use sonde_eval::{Scoring, Verdict, judge};
use sonde_protocol::{Approach, RUNNER_VERSION, Reason, Value, key_of};
use sonde_report::{Author, Setting, Trial};
use sonde_runner::Purpose;

use super::judging::JudgeFlags;
use super::question_set::{self, Entry, public_name};
use crate::local::input::ReadingFlags;
use crate::local::model::{ANALYST, ApproachFlags, Model};
use crate::local::session::Session;
use crate::local::state::State;
use crate::terminal::{self, Format};

#[derive(clap::Args)]
pub struct Arguments {
    /// An xlsx, CSV or JSON table with the column question, and optionally reference, data, scoring and tolerance.
    questions: PathBuf,
    /// The source for questions that name none.
    #[arg(long, value_name = "SOURCE")]
    data: Option<String>,
    /// The folder for answers.xlsx and trials.jsonl. A second run there goes on where the first stopped.
    #[arg(long, default_value = "sonde-answers")]
    out: PathBuf,
    #[command(flatten)]
    judge: JudgeFlags,
    #[command(flatten)]
    approach: ApproachFlags,
}

pub async fn run(arguments: Arguments, format: Option<Format>) -> Result<()> {
    let entries = question_set::load(&arguments.questions, arguments.data.as_deref()).await?;
    let (model, approach) = (ANALYST.model(None)?, arguments.approach.over(Approach::default()));
    let judge = needs_judge(&entries)
        .then(|| arguments.judge.judge(model.iter().flat_map(|own| own.model.settings.models())))
        .transpose()?;
    let (state, progress) = (State::open(&arguments.out)?, terminal::progress("Answering", entries.len()));
    let mut lines = vec![Json::Null; entries.len()];
    for (name, source) in entries.iter().map(|entry| &entry.data).unique() {
        let dataset = &public_name(name);
        let session =
            Session::open(ReadingFlags::default().input(source)?, Purpose::Answering, model.clone(), approach)
                .await
                .with_context(|| dataset.clone())?;
        let setting = Setting { dataset, arm: None, repetition: None, approach, memory: false };
        for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.data.0 == *name) {
            lines[index] = answer(entry, &session, setting, judge.as_ref(), &state).await?;
            progress.inc(1);
        }
    }
    let (log, book) = (arguments.out.join("trials.jsonl"), arguments.out.join("answers.xlsx"));
    super::save(&log, &lines)?;
    let rows = entries.iter().zip(&lines).map(|(entry, line)| row(entry, line)).collect_vec();
    let header = ["question", "data", "answer", "reference", "verdict", "failure", "attempts", "program"];
    std::fs::write(&book, sonde_eval::workbook(&header, &rows)?).with_context(|| book.display().to_string())?;
    drop(progress);
    eprintln!("Answers: {}", book.display());
    super::summarise(&log, format).await
}

pub fn needs_judge(entries: &[Entry]) -> bool {
    entries.iter().filter_map(|entry| entry.reference.as_ref()).any(|reference| reference.scoring == Scoring::Judge)
}

/// Takes a question to its end, unless that was done before. A model that is away is no result, and so an error.
pub async fn finished(question: Question, session: &Session, setting: Setting<'_>, state: &State) -> Result<Run> {
    let model = session.model.as_ref().map(|own| &own.model.settings);
    let key = key_of(&(&question, setting, &session.snapshot.digest, model, session.is_worded, RUNNER_VERSION));
    let mut run = state.get(&key).unwrap_or_else(|| Run::new(question, DEFAULT_MAX_ATTEMPTS));
    let keep = |run: &Run| match run.halt.as_ref().or_else(|| run.attempts.last()?.failure()) {
        Some(failure) if failure.reason.awaits_model() || failure.reason == Reason::SandboxUnavailable => {
            bail!("{failure}; run this again to go on")
        }
        _ => state.put(&key, run),
    };
    session.finish(&mut run, &JobLimits::default(), None, keep).await?;
    Ok(run)
}

/// The entry's line of the trial log.
pub async fn answer(
    entry: &Entry,
    session: &Session,
    setting: Setting<'_>,
    judge: Option<&Model>,
    state: &State,
) -> Result<Json> {
    let run =
        finished(Question { text: entry.question.clone(), ..Question::default() }, session, setting, state).await?;
    let mut line = json!(Trial::of(&run, Author::Person, setting, &session.snapshot.profile));
    if entry.is_repeat {
        (line["calls"], line["usage"]) = (json!([]), json!({}));
    }
    let Some(reference) = &entry.reference else { return Ok(line) };
    let key = key_of(&(reference, &line, judge.map(|own| &own.model.settings.model)));
    let (verdict, tokens) = match (reference.verdict(&run).map(|own| (own, 0)).or_else(|| state.get(&key)), judge) {
        (Some(scored), _) => scored,
        (None, Some(judge)) if run.insight.as_ref().is_none_or(|insight| !insight.is_personal) => {
            let (answer, mut tokens) = (line["answer"].as_str().unwrap_or_default(), 0);
            let verdict = judge::agreement(&entry.question, &reference.text, answer, &**judge, &mut tokens).await?;
            state.put(&key, &(verdict, tokens)).map(|()| (verdict, tokens))?
        }
        (None, _) => (Verdict::Unscored, 0),
    };
    line["judge_tokens"] = tokens.into();
    (line["reference"], line["verdict"]) = (json!(reference), json!(verdict));
    Ok(line)
}

fn row(entry: &Entry, line: &Json) -> Vec<Value> {
    let attempts = line["attempts"].as_array().map_or(&[][..], Vec::as_slice);
    let text = |value: &Json| Value::Text(value.as_str().unwrap_or_default().into());
    let told = [&line["answer"], &line["reference"]["text"], &line["verdict"], &line["message"]].map(text);
    let program = attempts.last().map(|last| text(&last["program"])).unwrap_or_default();
    [text(&line["question"]), public_name(&entry.data.0).into()]
        .into_iter()
        .chain(told)
        .chain([attempts.len().into(), program])
        .collect()
}
