use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sonde_analyst::{Next, Question, Run};
use sonde_crds::DEFAULT_MAX_ATTEMPTS;
use sonde_protocol::{Approach, Place, Program};
use sonde_report::RunView;

use super::conversation;
use super::input::{Input, LimitFlags, ReadingFlags};
use super::model::ApproachFlags;
use super::session::Session;
use crate::terminal;

const SHOWN_ROWS: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// A file, folder, glob or URL.
    file: String,
    /// The question, in plain words. Without one, Sonde suggests a few.
    question: Option<String>,
    /// Follow on from the questions that this file holds, and add this one. It is made if it is missing.
    #[arg(long, value_name = "PATH")]
    conversation: Option<PathBuf>,
    /// Save the answer's chart: as SVG if Sonde drew it, or as PNG if a program did.
    #[arg(long, value_name = "PATH")]
    chart: Option<PathBuf>,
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
    whole_table: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    approach: ApproachFlags,
}

pub async fn run(arguments: Arguments) -> Result<()> {
    let program = arguments
        .program
        .as_deref()
        .map(|path| read_program(path).with_context(|| path.display().to_string()))
        .transpose()?;
    let input = Input { is_live: arguments.live, ..arguments.reading.input(&arguments.file)? };
    ensure!(!input.is_live || matches!(input.ingest.place, Place::Postgres { .. }), "--live needs a Postgres URL");
    let spinner = terminal::spinner(&format!("Reading {}", input.name));
    let session = Session::open(input, true, arguments.approach.over(Approach::default())).await?;
    let Some(text) = arguments.question else {
        spinner.finish_and_clear();
        let suggestions = sonde_analyst::suggestions(&session.snapshot.profile);
        return if arguments.json { terminal::say_json(&suggestions) } else { terminal::say(&suggestions.join("\n")) };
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
    tell(&run, arguments.json)?;
    arguments.chart.map_or(Ok(()), |path| save_chart(&run, &path))
}

fn save_chart(run: &Run, asked: &Path) -> Result<()> {
    let (extension, bytes) = sonde_report::image(run.chart().context("the answer has no chart")?)?;
    let path = asked.with_extension(extension);
    if path != asked {
        eprintln!("The chart is in {}.", path.display());
    }
    std::fs::write(&path, bytes).with_context(|| path.display().to_string())
}

fn tell(run: &Run, as_json: bool) -> Result<()> {
    if as_json {
        terminal::say_json(&RunView::of(run))?;
    }
    match run.next() {
        Next::Failed(failure) => {
            bail!("{}", format!("{}: {failure}\n{}", failure.reason, failure.traceback).trim_end())
        }
        Next::Answered(insight) if !as_json => {
            terminal::say(&insight.summary.to_string())?;
            insight.takeaways.iter().try_for_each(|takeaway| terminal::say(&format!("- {takeaway}")))?;
            if let Some(table) =
                run.output().and_then(|output| output.table.as_ref()).filter(|table| table.rows.len() > 1)
            {
                let shown = &table.rows[..table.rows.len().min(SHOWN_ROWS)];
                let rest = if shown.len() < table.total_rows {
                    format!("\n… of {} rows", table.total_rows)
                } else {
                    String::new()
                };
                terminal::say(&format!("\n{}{rest}", terminal::table(&table.columns, shown)))?;
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

fn read_program(path: &Path) -> Result<Program> {
    let mut text = String::new();
    std::io::Read::read_to_string(
        &mut encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(std::fs::File::open(path)?),
        &mut text,
    )?;
    Ok(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("py") => Program::Python(text),
        Some("sql") => Program::Sql(text),
        Some("json") => Program::Recipe(serde_json::from_str(&text).context("this is not a recipe")?),
        _ => bail!("a program's name ends in .py, .sql or .json"),
    })
}
