use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde_json::{Value as Json, json};
use sonde_analyst::{Plan, Question, Run, propose, spell};
use sonde_crds::DEFAULT_MAX_ATTEMPTS;
use sonde_eval::{Comparison, Design, LastStep};
use sonde_protocol::{Approach, RUNNER_VERSION, key_of};
use sonde_report::{Author, Setting, Trial};
use sonde_runner::Purpose;

use super::judging::{JudgeFlags, judge_log};
use super::question_set::{self, beside, check_exists, public_name};
use super::{answers, embed, frozen_memory, load, save};
use crate::local::input::{ReadingFlags, read_text};
use crate::local::model::ANALYST;
use crate::local::session::Session;
use crate::local::state::State;
use crate::terminal::{self, Format};

#[derive(clap::Args)]
pub struct Arguments {
    /// YAML that names the datasets, the arms and the repetitions.
    file: PathBuf,
    /// The folder for the log and the report. A second run there goes on where the first stopped.
    #[arg(long, default_value = "sonde-experiment")]
    out: PathBuf,
    /// Start no dataset after this long, and report on those that are done.
    #[arg(long)]
    minutes: Option<u32>,
    #[command(flatten)]
    judge: JudgeFlags,
}

pub async fn run(arguments: Arguments, format: Option<Format>) -> Result<()> {
    let read = || {
        let design: Design = serde_saphyr::from_str(&read_text(&arguments.file)?)?;
        design.check().map(|()| design)
    };
    let design = read().with_context(|| arguments.file.display().to_string())?;
    let mut log = arguments.out.join("trials.jsonl");
    conduct(&design, &arguments, &log).await?;
    if design.judge {
        log = judge_log(&log, arguments.judge).await?;
    }
    let (trials, arms) = (load(&log)?.trials, design.arms.keys().map(String::as_str).collect_vec());
    let (comparison, report) =
        (Comparison::of(&trials, &arms, &embed(&trials).await), arguments.out.join("experiment.html"));
    std::fs::write(&report, comparison.html(&arguments.file.file_stem().unwrap_or_default().to_string_lossy())?)?;
    std::fs::write(report.with_extension("json"), serde_json::to_vec_pretty(&comparison)?)?;
    terminal::show(&comparison, format, || {
        let rows = comparison.differences.iter().map(|own| {
            let interval = format!("{} to {}", spell(&own.paired.low.into()), spell(&own.paired.high.into()));
            let figures = [
                own.control_mean.into(),
                own.paired.difference.into(),
                interval.into(),
                own.t_test_adjusted.into(),
                own.wilcoxon_adjusted.into(),
            ];
            [own.metric.as_str().into(), own.arm.into()].into_iter().chain(figures).collect()
        });
        let header = ["metric", "arm", arms[0], "difference", "95% interval", "t-test", "Wilcoxon"];
        format!(
            "{}\nThe p-values are corrected for their number.\nReport: {}",
            terminal::table(&header, &rows.collect_vec()),
            report.display()
        )
    })
}

async fn conduct(design: &Design, arguments: &Arguments, log: &Path) -> Result<()> {
    let (started, source) = (Instant::now(), |name: &String| beside(&arguments.file, name));
    let entries = match &design.question_set {
        Some(set) => question_set::load(source(set).as_ref(), None).await?,
        None => Vec::new(),
    };
    let named = design.datasets.iter().map(|name| (name.clone(), source(name)));
    let datasets = named.chain(entries.iter().map(|entry| entry.data.clone())).unique().collect_vec();
    ensure!(datasets.len() >= 2, "the dataset is the unit of pairing, so an experiment needs two or more");
    ensure!(datasets.iter().map(|own| public_name(&own.0)).all_unique(), "two datasets differ only in a user or query");
    let remembered = design.datasets.iter().chain(&design.memory).map(source).unique().collect_vec();
    remembered.iter().try_for_each(|own| check_exists(own))?;
    let models: HashMap<_, _> = design
        .arms
        .iter()
        .map(|(name, arm)| anyhow::Ok((name, ANALYST.required(arm.model.as_deref())?)))
        .try_collect()?;
    let authors = models.values().flat_map(|own| own.model.settings.models());
    let judge = (design.judge || answers::needs_judge(&entries)).then(|| arguments.judge.judge(authors)).transpose()?;
    let state = State::open(&arguments.out)?;
    let recalled =
        if design.needs_memory() { frozen_memory::recall(&remembered, &state).await? } else { HashMap::new() };
    let total = design.repetitions as usize * datasets.len();
    let (progress, mut lines) = (terminal::progress("", total * design.arms.len()), Vec::<Json>::new());
    let logged: HashSet<_> = read_text(log).unwrap_or_default().lines().map(str::to_owned).collect();
    for (done, (repetition, (place, (name, source)))) in
        (1..=design.repetitions).cartesian_product(datasets.iter().enumerate()).enumerate()
    {
        // To stop among what is done already would shorten the log.
        let is_ahead = lines.last().is_some_and(|line| !logged.contains(&line.to_string()));
        if is_ahead && arguments.minutes.is_some_and(|most| started.elapsed() >= Duration::from_mins(most.into())) {
            eprintln!("The time is up after {done} of {total}. Run this again to go on.");
            break;
        }
        let dataset = &public_name(name);
        let purpose = if entries.is_empty() { Purpose::Exploring } else { Purpose::Answering };
        let mut session = Session::open(ReadingFlags::default().input(source)?, purpose, None, Approach::default())
            .await
            .with_context(|| dataset.clone())?;
        session.is_worded = design.until == LastStep::Conclude;
        for (label, arm) in design.arms_in_turn(place + repetition as usize - 1) {
            progress.set_message(terminal::plain(&format!("{dataset}, {label}")));
            (session.model, session.approach) = (Some(models[label].clone()), arm.approach());
            let setting = Setting {
                dataset,
                arm: Some(label),
                repetition: Some(repetition),
                approach: arm.approach(),
                memory: arm.memory,
            };
            for entry in entries.iter().filter(|entry| entry.data.0 == *name) {
                lines.push(answers::answer(entry, &session, setting, judge.as_ref(), &state).await?);
            }
            if entries.is_empty() {
                let recalled = recalled.get(source).filter(|_| arm.memory).map_or(&[][..], Vec::as_slice);
                lines.extend(explore(design, &session, setting, recalled, &state).await?);
            }
            progress.inc(1);
        }
        save(log, &lines)?;
        if progress.is_hidden() {
            eprintln!("{} of {total}: {}", done + 1, terminal::plain(dataset));
        }
    }
    Ok(())
}

/// The trials of the model's own questions. The built-in analyst's would be the same in every arm.
async fn explore(
    design: &Design,
    session: &Session,
    setting: Setting<'_>,
    recalled: &[String],
    state: &State,
) -> Result<Vec<Json>> {
    let model = session.model.as_deref();
    let key = key_of(&(
        setting,
        design.questions,
        recalled,
        &session.snapshot.digest,
        model.map(|own| &own.model.settings),
        RUNNER_VERSION,
    ));
    let plan: Plan = match state.get(&key) {
        Some(plan) => plan,
        None => propose(session.briefing(), 2 * usize::from(design.questions), &[], model, recalled).await,
    };
    if let Some(failure) = plan.shortfall.as_ref().filter(|failure| failure.reason.awaits_model()) {
        bail!("{failure}; run this again to go on");
    }
    state.put(&key, &plan)?;
    let mut runs = Vec::new();
    for question in plan.questions.iter().filter(|question| question.program.is_none()).cloned() {
        runs.push(match design.until {
            LastStep::Propose => Run::new(question, DEFAULT_MAX_ATTEMPTS),
            _ => answers::finished(question, session, setting, state).await?,
        });
    }
    runs.extend(plan.shortfall.clone().map(|failure| Run { halt: Some(failure), ..Run::new(Question::default(), 0) }));
    let mut overhead = plan.calls.iter().collect();
    let line = |run| {
        let mut trial = Trial::of(run, Author::Sonde, setting, &session.snapshot.profile);
        trial.overhead = std::mem::take(&mut overhead);
        json!(trial)
    };
    Ok(runs.iter().map(line).collect())
}
