use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use indicatif::ProgressBar;
use sonde_analyst::{Narrative, Next, Plan, Run, check_expectations, propose, summarise};
use sonde_crds::{DatasetSpec, JobLimits};
use sonde_protocol::{Expectation, RUNNER_VERSION, Reason, key_of};
use sonde_report::{Asked, Author, Report, Setting};
use sonde_runner::Purpose;

use super::input::{LimitFlags, ReadingFlags};
use super::manifest::{self, Listed, Manifest};
use super::memory::Memory;
use super::model::{ANALYST, ApproachFlags};
use super::session::Session;
use super::state::State;
use crate::terminal::{self, Format};

#[derive(clap::Args)]
pub struct Arguments {
    /// A file, folder, glob, URL or Postgres URL.
    #[arg(required_unless_present = "manifest", conflicts_with = "manifest")]
    file: Option<String>,
    /// YAML with a Dataset, its ConfigMap or Secret, and any ResearchQuestions.
    #[arg(short = 'f', long)]
    manifest: Option<PathBuf>,
    /// The folder to write the report into.
    #[arg(long, default_value = "sonde-report")]
    out: PathBuf,
    /// The most questions that Sonde asks; 0 only profiles [default: 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=50))]
    questions: Option<u8>,
    /// Leave out a finding, by its id or its question. May be repeated.
    #[arg(long, value_name = "ID")]
    mute: Vec<String>,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    approach: ApproachFlags,
    /// Do not show the model insights from other data.
    #[arg(long)]
    no_memory: bool,
}

pub async fn run(arguments: Arguments, format: Option<Format>) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let Manifest { input, dataset, questions } = arguments.manifest(scratch.path())?;
    let (name, spinner) = (input.name.clone(), terminal::spinner(&format!("Reading {}", input.name)));
    let model = if dataset.model.as_deref() == Some("none") { None } else { ANALYST.model(None)? };
    let session = Session::open(input, Purpose::Exploring, model, arguments.approach.over(dataset.analyst)).await?;
    let (state, memory) = (State::open(&arguments.out)?, Memory::open(&name).await);
    let revision = key_of(&(
        &session.snapshot.digest,
        session.model.as_ref().map(|capped| &capped.model.settings),
        session.approach,
        RUNNER_VERSION,
    ));
    let work = Work { session: &session, state: &state, revision, spinner: &spinner };
    spinner.set_message("Choosing questions");
    let muted = [&dataset.questions.mute[..], &arguments.mute].concat();
    let recalled = memory.as_ref().filter(|_| dataset.questions.memory && !arguments.no_memory);
    let plan = work.plan(arguments.questions.unwrap_or(dataset.questions.count).into(), &muted, recalled).await?;
    let attempts = |own| arguments.limits.max_attempts.unwrap_or(own);
    let limits = |own: &JobLimits| arguments.limits.limits().or(own).or(&dataset.limits);
    let own = plan.questions.iter().map(|question| {
        (Author::Sonde, Run::new(question.clone(), attempts(dataset.questions.max_attempts)), limits(&dataset.limits))
    });
    spinner.set_length((plan.questions.len() + questions.len()) as u64);
    spinner.set_message("Answering questions");
    let mut asked = try_join_all(own.map(|(author, run, limits)| work.answer(author, run, limits))).await?;
    let narrative = work.narrative(&plan, &asked).await?;
    let mut unmet = Vec::new();
    for Listed { spec, follows } in &questions {
        let earlier = follows.map(|place| asked[plan.questions.len() + place].run.turns()).unwrap_or_default();
        let run = Run { earlier, ..Run::new(sonde_controller::question_of(spec), attempts(spec.max_attempts)) };
        let mut own = work.answer(Author::Person, run, limits(&spec.limits)).await?;
        unmet.extend(judge(&mut own, &spec.expect));
        asked.push(own);
    }
    let report = Report::new(
        &name,
        &session.snapshot,
        sonde_report::Work { plan: &plan, asked: &asked, narrative: &narrative, changes: &[], left_out: 0 },
    );
    let setting = Setting {
        approach: session.approach,
        memory: recalled.is_some(),
        ..sonde_controller::setting_of(&name, &dataset)
    };
    let files = report.files(setting)?;
    sonde_report::save(&files, &arguments.out)?;
    state.prune()?;
    if let Some(memory) = memory {
        memory.remember(&session.snapshot.profile, &report.runs()).await;
    }
    spinner.finish_and_clear();
    let failures = asked.iter().filter_map(|asked| match asked.run.next() {
        Next::Failed(failure) => Some(format!("No answer to {:?}: {failure}", asked.run.question.text)),
        _ => {
            asked.run.halt.as_ref().map(|outage| format!("Plain facts answer {:?}: {outage}", asked.run.question.text))
        }
    });
    plan.shortfall
        .iter()
        .map(ToString::to_string)
        .chain(failures)
        .for_each(|problem| eprintln!("warning: {}", terminal::plain(&problem)));
    terminal::show(&report, format, || {
        let findings = report.summaries().zip(1..).map(|(summary, number)| format!("{number}. {summary}"));
        let place = format!("Report: {}", arguments.out.join("report.html").display());
        report.notices().map(str::to_owned).chain(findings).chain([place]).collect::<Vec<_>>().join("\n")
    })?;
    ensure!(unmet.is_empty(), unmet.join("\n"));
    Ok(())
}

/// Notes the expectations that an answer misses. Gives the cause, if a pipeline should not go on.
fn judge(asked: &mut Asked, expectations: &[Expectation]) -> Option<String> {
    let cause = match asked.run.output().map(|output| check_expectations(expectations, output)) {
        None => expectations.iter().any(|own| !own.warn_only).then(|| "has expectations and no answer".into()),
        Some(Err(failure)) => Some(format!("has a bad expectation: {failure}")),
        Some(Ok(misses)) => {
            asked.missed = misses.messages;
            misses.stalls.then(|| format!("misses an expectation: {}", asked.missed.join("; ")))
        }
    };
    Some(format!("{:?} {}", asked.run.question.text, cause?))
}

impl Arguments {
    fn manifest(&self, scratch: &Path) -> Result<Manifest> {
        let Some(path) = &self.manifest else {
            let input = self.reading.input(self.file.as_deref().unwrap_or_default())?;
            return Ok(Manifest { input, dataset: DatasetSpec::default(), questions: Vec::new() });
        };
        let mut manifest = manifest::load(path, scratch).with_context(|| path.display().to_string())?;
        manifest.input.ingest.hints = self.reading.over(manifest.input.ingest.hints);
        Ok(manifest)
    }
}

struct Work<'a> {
    session: &'a Session,
    state: &'a State,
    revision: String,
    spinner: &'a ProgressBar,
}

impl Work<'_> {
    async fn plan(&self, count: usize, muted: &[String], memory: Option<&Memory>) -> Result<Plan> {
        let (key, Session { snapshot, model, .. }) =
            (key_of(&(&self.revision, count, muted, memory.is_some())), self.session);
        if let Some(plan) = self.state.get::<Plan>(&key).filter(|plan| model.is_some() && plan.shortfall.is_none()) {
            return Ok(plan);
        }
        let remembered = match memory.filter(|_| model.is_some()) {
            Some(memory) => memory.recall(&snapshot.profile).await,
            None => Vec::new(),
        };
        let plan = propose(self.session.briefing(), count, muted, model.as_deref(), &remembered).await;
        self.state.put(&key, &plan)?;
        Ok(plan)
    }

    async fn narrative(&self, plan: &Plan, asked: &[Asked]) -> Result<Narrative> {
        let Some(model) = self.session.model.as_deref().filter(|_| !plan.calls.is_empty()) else {
            return Ok(Narrative::default());
        };
        let runs: Vec<_> = asked.iter().map(|asked| &asked.run).collect();
        let key = key_of(&(&self.revision, runs.iter().map(|run| &run.insight).collect::<Vec<_>>()));
        if let Some(narrative) = self.state.get::<Narrative>(&key).filter(|own| !own.is_awaited) {
            return Ok(narrative);
        }
        let narrative = summarise(&runs, model).await;
        self.state.put(&key, &narrative)?;
        Ok(narrative)
    }

    async fn answer(&self, author: Author, fresh: Run, limits: JobLimits) -> Result<Asked> {
        let key = key_of(&(&self.revision, &fresh, &limits));
        // Only a model's work is worth keeping. What this machine or the model lacked may be there now.
        let stored =
            self.state.get::<Run>(&key).filter(|run| !run.calls.is_empty() && !self.session.briefing().is_live);
        let mut run = stored.unwrap_or(fresh);
        run.resume();
        if let Some(last) = run.attempts.last_mut().filter(|last| last.reason() == Reason::SandboxUnavailable) {
            last.result = None;
        }
        let whole_table = self.state.whole_table(&key);
        let keep = |run: &Run| if run.calls.is_empty() { Ok(()) } else { self.state.put(&key, run) };
        self.session.finish(&mut run, &limits, Some(&whole_table), keep).await?;
        self.spinner.inc(1);
        self.spinner.set_message(format!(
            "Answered {} of {} questions",
            self.spinner.position(),
            self.spinner.length().unwrap_or(0)
        ));
        Ok(Asked { author, run, failure: None, missed: Vec::new(), resource: None })
    }
}
