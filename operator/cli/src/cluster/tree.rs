use std::collections::BTreeMap;
use std::io::IsTerminal;

use anyhow::{Context, Result, bail};
use futures::TryStreamExt;
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use kube::ResourceExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sonde_crds::{AnalysisRun, Dataset, Phase, ResearchQuestion, Verdict};
use sonde_protocol::head;
use sonde_web::Update;

use super::remote::{Remote, message};
use crate::terminal::{self, Format};

const MAX_TEXT: usize = 100;

#[derive(clap::Args)]
pub struct Arguments {
    /// The Dataset's name.
    pub dataset: String,
    /// Follow it until it is Ready, and fail if it stalls.
    #[arg(short, long)]
    pub watch: bool,
}

#[derive(Serialize)]
struct Tree {
    dataset: Dataset,
    questions: Vec<ResearchQuestion>,
    runs: Vec<AnalysisRun>,
}

/// Objects by kind and name.
type Known = BTreeMap<String, BTreeMap<String, Value>>;

pub async fn run(Arguments { dataset, watch }: &Arguments, remote: &Remote, format: Option<Format>) -> Result<()> {
    // A watch starts from a cache, which may not have the latest spec yet.
    let generation = remote.api::<Dataset>().get_metadata(dataset).await.map_err(message)?.metadata.generation;
    let (mut updates, mut known) = (sonde_web::follow(&remote.client, &remote.namespace, dataset), Known::new());
    let live = if std::io::stderr().is_terminal() { ProgressBar::no_length() } else { ProgressBar::hidden() };
    live.set_style(ProgressStyle::with_template("{msg}")?);
    let tree = loop {
        let name = |object: &Value| object["metadata"]["name"].to_string();
        match updates.try_next().await?.context("the watch ended")? {
            Update::Reset { kind, items } => {
                drop(known.insert(kind, items.into_iter().map(|own| (name(&own), own)).collect()))
            }
            Update::Applied { kind, object } => drop(known.entry(kind).or_default().insert(name(&object), object)),
            Update::Deleted { kind, .. } if kind == "Dataset" => bail!("the Dataset was deleted"),
            Update::Deleted { kind, object } => drop(known.entry(kind).or_default().remove(&name(&object))),
        }
        let Some(tree) = Tree::of(&known).filter(|tree| tree.dataset.metadata.generation >= generation) else {
            continue;
        };
        if !watch || tree.has_settled() {
            break tree;
        }
        live.set_message(terminal::plain(&tree.text()));
    };
    live.finish_and_clear();
    terminal::show(&tree, format, || tree.text())?;
    match tree.verdict().filter(|verdict| *watch && verdict.phase == Phase::Stalled) {
        Some(verdict) => bail!("{}: {}", verdict.reason, verdict.message),
        None => Ok(()),
    }
}

fn question_verdict(question: &ResearchQuestion) -> Option<Verdict> {
    question.status.as_ref()?.health.verdict(question.metadata.generation)
}

fn run_verdict(run: &AnalysisRun) -> Option<Verdict> {
    run.status.as_ref()?.health.verdict(run.metadata.generation)
}

fn label(kind: &str, object: &impl ResourceExt, verdict: Option<&Verdict>) -> String {
    let mark = match verdict.map(|own| own.phase) {
        Some(Phase::Ready) => '✓',
        Some(Phase::Stalled) => '✗',
        _ => '…',
    };
    format!("{mark} {kind}/{}  {}", object.name_any(), verdict.map(|own| own.reason.to_string()).unwrap_or_default())
}

fn line(text: &str) -> String {
    head(text.lines().next().unwrap_or_default(), MAX_TEXT)
}

fn branch(own: String, children: &[String]) -> String {
    children.iter().enumerate().fold(own, |text, (index, child)| {
        let (fork, rail) = if index + 1 == children.len() { ("└─ ", "\n   ") } else { ("├─ ", "\n│  ") };
        format!("{text}\n{fork}{}", child.replace('\n', rail))
    })
}

impl Tree {
    fn of(known: &Known) -> Option<Self> {
        fn all<K: DeserializeOwned>(known: &Known, kind: &str) -> Option<Vec<K>> {
            known.get(kind)?.values().map(|object| K::deserialize(object).ok()).collect()
        }
        Some(Self {
            dataset: all(known, "Dataset")?.pop()?,
            questions: all(known, "ResearchQuestion")?,
            runs: all(known, "AnalysisRun")?,
        })
    }

    fn verdict(&self) -> Option<Verdict> {
        self.dataset.status.as_ref()?.health.verdict(self.dataset.metadata.generation)
    }

    fn has_settled(&self) -> bool {
        let is_settled = |verdict: Option<Verdict>| verdict.is_some_and(|own| own.phase != Phase::Reconciling);
        is_settled(self.verdict())
            && self.questions.iter().all(|own| is_settled(question_verdict(own)))
            && self.runs.iter().all(|own| is_settled(run_verdict(own)))
    }

    fn text(&self) -> String {
        let run = |run: &AnalysisRun| {
            let attempts = run.status.iter().flat_map(|status| &status.attempts).map(|own| {
                format!("attempt {}, {}  {}  {}", own.number, own.language, own.reason, line(&own.message))
                    .trim_end()
                    .to_owned()
            });
            branch(label("analysisrun", run, run_verdict(run).as_ref()), &attempts.collect_vec())
        };
        let questions = self.questions.iter().map(|question| {
            let standing = question_verdict(question);
            let runs = self.runs.iter().filter(|run| run.spec.question_ref.name == question.name_any()).map(run);
            let said = [Some(&question.spec.question), standing.as_ref().map(|own| &own.message)];
            let said = said.into_iter().flatten().map(|text| format!("\n  {}", line(text))).join("");
            branch(label("researchquestion", question, standing.as_ref()) + &said, &runs.collect_vec())
        });
        let standing = self.verdict();
        let own = format!(
            "{}  {}",
            label("dataset", &self.dataset, standing.as_ref()),
            line(&standing.map(|own| own.message).unwrap_or_default())
        );
        branch(own, &questions.collect_vec())
    }
}
