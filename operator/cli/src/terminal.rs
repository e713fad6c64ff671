//! Output for a person.

use std::io::Write;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::Result;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use sonde_analyst::spell;
use sonde_protocol::{Value, head};

/// Users' text with nothing in it that a terminal would obey.
pub fn plain(text: &str) -> String {
    text.chars().map(|letter| if letter.is_control() && letter != '\n' { ' ' } else { letter }).collect()
}

pub fn say(text: &str) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", plain(text))?)
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Json,
    Yaml,
}

/// The value for a program, or else the text for a person.
pub fn show(value: &impl serde::Serialize, format: Option<Format>, text: impl FnOnce() -> String) -> Result<()> {
    let output = match format {
        Some(Format::Json) => serde_json::to_string_pretty(value)? + "\n",
        Some(Format::Yaml) => serde_saphyr::to_string(value)?,
        None => return say(&text()),
    };
    Ok(std::io::stdout().write_all(output.as_bytes())?)
}

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Hides progress while something else writes to the terminal.
pub fn aside<T>(write: impl FnOnce() -> T) -> T {
    BARS.suspend(write)
}

/// Shows on a terminal only, and clears itself.
pub fn spinner(message: &str) -> ProgressBar {
    let spinner =
        BARS.add(ProgressBar::new_spinner()).with_message(plain(message)).with_finish(ProgressFinish::AndClear);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner
}

/// The same for work of a known length.
pub fn progress(message: &str, steps: usize) -> ProgressBar {
    let bar = spinner(message);
    bar.set_length(steps as u64);
    bar.with_style(
        ProgressStyle::with_template("{spinner} {pos} of {len}, about {eta} left: {wide_msg}")
            .expect("the template is valid"),
    )
}

/// Aligned columns, with numbers to the right.
pub fn table(header: &[impl AsRef<str>], rows: &[Vec<Value>]) -> String {
    let cell = |value: &Value| {
        (if value.is_null() { String::new() } else { head(&spell(value), 32) }, value.as_number().is_some())
    };
    let header = header
        .iter()
        .enumerate()
        .map(|(index, name)| (head(name.as_ref(), 32), rows.iter().all(|row| !matches!(row[index], Value::Text(_)))));
    let lines: Vec<Vec<_>> =
        std::iter::once(header.collect()).chain(rows.iter().map(|row| row.iter().map(cell).collect())).collect();
    let widths: Vec<_> = (0..lines[0].len())
        .map(|index| lines.iter().map(|line| line[index].0.chars().count()).max().unwrap_or(0))
        .collect();
    let pad = |((text, is_number), width): (&(String, bool), &usize)| {
        if *is_number { format!("{text:>width$}") } else { format!("{text:<width$}") }
    };
    let line = |cells: &Vec<_>| cells.iter().zip(&widths).map(pad).collect::<Vec<_>>().join("  ").trim_end().to_owned();
    lines.iter().map(line).collect::<Vec<_>>().join("\n")
}
