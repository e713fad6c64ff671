//! The commands that measure the analyst.

mod answers;
pub mod experiment;
mod frozen_memory;
mod judging;
mod question_set;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
use judging::JudgeFlags;
use sonde_eval::{Log, Summary, Trial, Vectors};
use sonde_protocol::Value;

use crate::local::input::read_text;
use crate::local::provision;
use crate::terminal::{self, Format};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Summarise a trial log. It needs no chat model, data or database.
    Trials {
        /// A trial log.
        file: PathBuf,
        /// Print the figures as JSON.
        #[arg(long)]
        json: bool,
    },
    /// Have a model score a log's questions and programs, into NAME_judged.jsonl. It goes on where it stopped.
    #[command(after_help = "SONDE_JUDGE_URL, SONDE_JUDGE_MODEL and SONDE_JUDGE_API_KEY name the judge.")]
    Judge {
        /// A trial log.
        file: PathBuf,
        #[command(flatten)]
        flags: JudgeFlags,
    },
    /// Answer a set of questions, and score the answers against its references.
    Answers(answers::Arguments),
}

impl Command {
    pub async fn run(self, format: Option<Format>) -> Result<()> {
        match self {
            Self::Trials { file, json } => summarise(&file, json.then_some(Format::Json).or(format)).await,
            Self::Judge { file, flags } => summarise(&judging::judge_log(&file, flags).await?, format).await,
            Self::Answers(arguments) => answers::run(arguments, format).await,
        }
    }
}

fn load(path: &Path) -> Result<Log> {
    read_text(path).and_then(|text| Log::parse(&text)).with_context(|| path.display().to_string())
}

/// Replaces the file whole, so that an interrupt leaves the last good one.
fn save(path: &Path, lines: &[serde_json::Value]) -> Result<()> {
    let draft = path.with_extension("part");
    let text = lines.iter().map(|line| line.to_string() + "\n").join("");
    std::fs::write(&draft, text)
        .and_then(|()| std::fs::rename(&draft, path))
        .with_context(|| path.display().to_string())
}

async fn embed(trials: &[Trial]) -> Vectors {
    let questions = trials.iter().map(|trial| trial.question.clone()).unique().collect_vec();
    if trials.len() < 2 {
        return Vectors::new();
    }
    let vectors = provision::embedder().embed(questions.clone()).await;
    let vectors = vectors.inspect_err(|error| eprintln!("note: semantic_diversity is left out: {error:#}"));
    questions.into_iter().zip(vectors.unwrap_or_default()).collect()
}

async fn summarise(path: &Path, format: Option<Format>) -> Result<()> {
    let trials = load(path)?.trials;
    let summary = Summary::of(&trials.iter().collect_vec(), &embed(&trials).await);
    terminal::show(&summary, format, || {
        let measured = summary.metrics.iter().filter_map(|(name, value)| Some((name.clone(), value.as_f64()?)));
        let failures = summary.failures.iter().map(|(reason, &count)| (format!("failures: {reason}"), count as f64));
        let counts = [("runs".into(), summary.runs as f64)].into_iter().chain(measured).chain(failures);
        let judging = [("unscored", summary.unscored as f64), ("judge_tokens", summary.judge_tokens as f64)];
        let counts = counts.chain(judging.into_iter().filter(|own| own.1 > 0.0).map(|own| (own.0.into(), own.1)));
        let rows = counts.map(|(name, value): (String, f64)| vec![name.into(), value.into()]).collect_vec();
        let steps = summary.steps.iter().map(|(step, cost)| {
            let figures = [cost.calls, cost.prompt_tokens, cost.completion_tokens, cost.retries]
                .map(|own| Value::from(own as usize));
            [step.to_string().into()].into_iter().chain(figures).collect()
        });
        let steps = Some(steps.collect_vec()).filter(|rows| !rows.is_empty());
        let steps =
            steps.map(|rows| terminal::table(&["step", "calls", "prompt tokens", "reply tokens", "retries"], &rows));
        [terminal::table(&["metric", "value"], &rows)].into_iter().chain(steps).join("\n\n")
    })
}
