use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sonde_analyst::{Next, Question, Run};
use sonde_crds::DEFAULT_MAX_ATTEMPTS;
use sonde_protocol::{Approach, Hints, Place, Program};
use sonde_report::RunView;
use sonde_runner::Purpose;

use super::conversation;
use super::input::{Input, LimitFlags, ReadingFlags, read_text};
use super::model::{ANALYST, ApproachFlags};
use super::session::Session;
use crate::answer;
use crate::terminal::{self, Format};

#[derive(clap::Args)]
pub struct Arguments {
    /// A file, folder, glob, URL or Postgres URL. With -n or --context, or as `kubectl sonde`, a Dataset on the cluster.
    #[arg(value_name = "SOURCE")]
    pub file: String,
    /// The question, in plain words. Without one, Sonde suggests a few.
    pub question: Option<String>,
    /// Follow on from the questions that this file holds, and add this one. It is made if it is missing.
    #[arg(long, value_name = "PATH")]
    conversation: Option<PathBuf>,
    /// On a cluster, follow on from the ResearchQuestion of this name.
    #[arg(long, value_name = "NAME")]
    pub follow_up: Option<String>,
    /// Save the answer's chart: as SVG if Sonde drew it, or as PNG if a program did.
    #[arg(long, value_name = "PATH")]
    pub chart: Option<PathBuf>,
    /// Your own program, in place of a written one: a .py, .sql or .json (recipe) file.
    #[arg(long)]
    program: Option<PathBuf>,
    /// With a Postgres URL, run SQL on the database itself and not on a snapshot.
    #[arg(long)]
    live: bool,
    /// Print the answer, its facts and every attempt as JSON.
    #[arg(long)]
    json: bool,
    /// If the result table is cut at 500 rows, write all of it here as CSV.
    #[arg(long, value_name = "PATH")]
    pub whole_table: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    pub limits: LimitFlags,
    #[command(flatten)]
    approach: ApproachFlags,
}

impl Arguments {
    pub fn program(&self) -> Result<Option<Program>> {
        self.program.as_deref().map(|path| read_program(path).with_context(|| path.display().to_string())).transpose()
    }

    /// Whether no flag was given that only a local run could obey.
    pub fn suits_a_cluster(&self) -> bool {
        let is_plain = self.reading.over(Hints::default()) == Hints::default()
            && self.approach.over(Approach::default()) == Approach::default();
        is_plain && !self.live && self.conversation.is_none()
    }

    pub fn format(&self, otherwise: Option<Format>) -> Option<Format> {
        self.json.then_some(Format::Json).or(otherwise)
    }
}

pub async fn run(arguments: Arguments, format: Option<Format>) -> Result<()> {
    let (program, format) = (arguments.program()?, arguments.format(format));
    ensure!(arguments.follow_up.is_none(), "--follow-up is for a cluster; use --conversation here");
    let input = Input { is_live: arguments.live, ..arguments.reading.input(&arguments.file)? };
    ensure!(!input.is_live || matches!(input.ingest.place, Place::Postgres { .. }), "--live needs a Postgres URL");
    let spinner = terminal::spinner(&format!("Reading {}", input.name));
    let mut session =
        Session::open(input, Purpose::Answering, ANALYST.model(None)?, arguments.approach.over(Approach::default()))
            .await?;
    if arguments.whole_table.is_some() {
        session.disk_bytes = sonde_controller::DEFAULT_LIMITS.disk_bytes;
    }
    let Some(text) = arguments.question else {
        spinner.finish_and_clear();
        let suggestions = sonde_analyst::suggestions(&session.snapshot.profile);
        return terminal::show(&suggestions, format, || suggestions.join("\n"));
    };
    let mut run = Run::new(
        Question { text, program, ..Question::default() },
        arguments.limits.max_attempts.unwrap_or(DEFAULT_MAX_ATTEMPTS),
    );
    if let Some(path) = &arguments.conversation {
        run.earlier = conversation::load(path, &session.snapshot.digest).with_context(|| path.display().to_string())?;
    }
    let show = |run: &Run| {
        spinner.set_message(match run.next() {
            Next::Route => "Choosing a way to the answer".into(),
            Next::Write => format!("Writing program {}", run.attempts.len() + 1),
            Next::Execute(_) => format!("Running attempt {}", run.attempts.len()),
            _ => "Wording the answer".into(),
        });
        Ok(())
    };
    show(&run)?;
    session.finish(&mut run, &arguments.limits.limits(), arguments.whole_table.as_deref(), show).await?;
    spinner.finish_and_clear();
    if let Some(path) = arguments.conversation.as_ref().filter(|_| run.insight.is_some()) {
        conversation::save(path, &session.snapshot.digest, run.turns()).with_context(|| path.display().to_string())?;
    }
    if let Some(outage) = run.halt.as_ref().filter(|_| run.insight.is_some()) {
        eprintln!("warning: the answer is given as plain facts: {}", terminal::plain(&outage.message));
    }
    answer::tell(&serde_json::to_value(RunView::of(&run))?, format)?;
    let Some(path) = arguments.chart else { return Ok(()) };
    answer::save_chart(run.chart().map(sonde_report::image).transpose()?, &path)
}

fn read_program(path: &Path) -> Result<Program> {
    let text = read_text(path)?;
    Ok(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("py") => Program::Python(text),
        Some("sql") => Program::Sql(text),
        Some("json") => Program::Recipe(serde_json::from_str(&text).context("this is not a recipe")?),
        _ => bail!("a program's name ends in .py, .sql or .json"),
    })
}
