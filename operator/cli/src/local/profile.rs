use anyhow::Result;
use sonde_analyst::spell;
use sonde_protocol::{ColumnProfile, TableProfile, Value};

use super::input::ReadingFlags;
use crate::terminal::{self, Format};

#[derive(clap::Args)]
pub struct Arguments {
    /// A file, folder, glob, URL or Postgres URL.
    file: String,
    /// Print the whole profile as JSON.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: ReadingFlags,
}

pub async fn run(arguments: Arguments, format: Option<Format>) -> Result<()> {
    let input = arguments.reading.input(&arguments.file)?;
    let spinner = terminal::spinner(&format!("Reading {}", input.name));
    let profile = sonde_runner::profile(input.ingest, &input.credentials, tempfile::tempdir()?.path()).await?;
    spinner.finish_and_clear();
    terminal::show(&profile, arguments.json.then_some(Format::Json).or(format), || {
        profile.tables.iter().map(describe).collect::<Vec<_>>().join("\n\n")
    })
}

fn describe(table: &TableProfile) -> String {
    let row = |column: &ColumnProfile| {
        let words = [column.name.clone(), column.kind.to_string(), column.role.to_string()].map(Value::from);
        let figures = [
            column.nulls.into(),
            column.distinct.into(),
            column.min.clone(),
            column.max.clone(),
            column.mean.map(Value::from).unwrap_or_default(),
        ];
        words.into_iter().chain(figures).collect()
    };
    let header = ["column", "type", "role", "nulls", "distinct", "min", "max", "mean"];
    let mut lines = vec![
        format!("{}: {} rows, {} columns", table.name, spell(&table.rows.into()), table.columns.len()),
        terminal::table(&header, &table.columns.iter().map(row).collect::<Vec<_>>()),
    ];
    lines.extend(table.notes.iter().map(|note| format!("note: {note}")));
    lines.extend(table.warnings.iter().map(|warning| format!("warning: {}", warning.message)));
    lines.join("\n")
}
