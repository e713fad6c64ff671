//! Reads a table of questions, as any other table is read.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde::Serialize;
use sonde_crds::JobLimits;
use sonde_eval::{Reference, Scoring};
use sonde_protocol::{Approach, ColumnHint, ColumnType, MAX_TABLE_ROWS, MAX_TEXT_BYTES, Program, Value};
use sonde_runner::Purpose;

use crate::local::input::ReadingFlags;
use crate::local::session::Session;

/// Each column, by its accepted names.
const COLUMNS: [&[&str]; 5] =
    [&["question"], &["reference", "answer", "expected"], &["data", "dataset", "file"], &["scoring"], &["tolerance"]];

/// Below the length at which a result's cell is cut.
const MAX_CELL_BYTES: usize = MAX_TEXT_BYTES - 96;

#[derive(Clone, Serialize)]
pub struct Entry {
    pub question: String,
    pub reference: Option<Reference>,
    /// As it is written, and as a source.
    pub data: (String, String),
    /// An earlier entry asks the same of the same data, and they share one answer.
    pub is_repeat: bool,
}

/// A path in a file is from that file's folder.
pub fn beside(file: &Path, source: &str) -> String {
    if source.contains("://") { source.to_owned() } else { file.with_file_name(source).to_string_lossy().into_owned() }
}

/// What a source is called in logs and reports. A URL's user and query may hold secrets.
pub fn public_name(source: &str) -> String {
    let Some((scheme, rest)) = source.split_once("://") else { return source.to_owned() };
    let place = rest.split('?').next().unwrap_or_default();
    format!("{scheme}://{}", place.rsplit('@').next().unwrap_or_default())
}

/// Finds a mistyped path before any model is paid.
pub fn check_exists(source: &str) -> Result<()> {
    let is_path = !source.contains("://") && !source.contains(['*', '?', '[', '{']);
    ensure!(!is_path || Path::new(source).exists(), "{source} does not exist");
    Ok(())
}

/// `data` is for the questions that name none.
pub async fn load(path: &Path, data: Option<&str>) -> Result<Vec<Entry>> {
    let read = async {
        let rows = rows(path).await?.into_iter().zip(1..).filter(|(row, _)| row.iter().any(Option::is_some));
        let mut entries: Vec<Entry> = rows
            .map(|(row, number)| entry(row, path, data).with_context(|| format!("question {number}")))
            .collect::<Result<_>>()?;
        ensure!(!entries.is_empty(), "it has no questions");
        entries.iter().try_for_each(|own| check_exists(&own.data.1))?;
        if entries.iter().all(|own| own.reference.is_none()) {
            eprintln!("note: no question has a reference, so no answer is scored");
        }
        let mut seen = HashSet::new();
        for own in &mut entries {
            own.is_repeat = !seen.insert((own.question.clone(), own.data.0.clone()));
        }
        anyhow::Ok(entries)
    };
    read.await.with_context(|| path.display().to_string())
}

async fn rows(path: &Path) -> Result<Vec<[Option<String>; 5]>> {
    let mut input = ReadingFlags::default().input(&path.to_string_lossy())?;
    // "None" may be an answer, and a last question about a total is not a footer.
    (input.ingest.hints.reading.null_values, input.ingest.hints.reading.footer_rows) = (Some(Vec::new()), Some(0));
    let profile = sonde_runner::profile(input.ingest.clone(), &input.credentials, tempfile::tempdir()?.path()).await?;
    let place = |names: &[&str], columns: &[sonde_protocol::ColumnProfile]| {
        names.iter().find_map(|name| columns.iter().position(|own| own.name.eq_ignore_ascii_case(name)))
    };
    let table = profile
        .tables
        .iter()
        .find(|table| place(COLUMNS[0], &table.columns).is_some())
        .context("there is no column called question")?;
    let places = COLUMNS.map(|names| place(names, &table.columns));
    // A reference's last digit says how it was rounded, so it is kept as it is written.
    let text = |place: &usize| ColumnHint {
        name: table.columns[*place].name.clone(),
        kind: Some(ColumnType::String),
        ..ColumnHint::default()
    };
    input.ingest.hints.columns = places[..4].iter().flatten().map(text).collect();
    let (session, mut rows) = (Session::open(input, Purpose::Answering, None, Approach::default()).await?, Vec::new());
    while rows.len() < table.rows {
        let sql = format!(
            "SELECT * FROM \"{}\" LIMIT {MAX_TABLE_ROWS} OFFSET {}",
            table.name.replace('"', "\"\""),
            rows.len()
        );
        let page = session
            .execute(&Program::Sql(sql), &JobLimits::default(), None)
            .await??
            .table
            .context("the table has no rows")?;
        let cell = |row: &[Value], place: Option<usize>| {
            Some(row[place?].to_string().trim().to_owned()).filter(|text| !text.is_empty())
        };
        rows.extend(page.rows.iter().map(|row| places.map(|place| cell(row, place))));
    }
    let tolerance = places[4].map(|place| &table.columns[place]);
    ensure!(tolerance.is_none_or(|column| column.unit.is_none()), "write a tolerance as a share, such as 0.01 for 1%");
    Ok(rows)
}

/// A JSON list stands for its values.
fn unlisted(text: String) -> String {
    let Ok(values) = serde_json::from_str::<Vec<serde_json::Value>>(&text) else { return text };
    values.iter().map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).join("; ")
}

fn entry(
    [question, reference, data, scoring, tolerance]: [Option<String>; 5],
    path: &Path,
    usual: Option<&str>,
) -> Result<Entry> {
    let is_short = [&question, &reference].into_iter().flatten().all(|text| text.len() <= MAX_CELL_BYTES);
    ensure!(is_short, "a question or a reference is at most {MAX_CELL_BYTES} bytes long");
    let scoring = match scoring.map(|text| text.to_lowercase()).as_deref() {
        None | Some("numeric") => Scoring::Numeric,
        Some("exact") => Scoring::Exact,
        Some("judge") => Scoring::Judge,
        Some(other) => bail!("the scoring is {other:?}, and not exact, numeric or judge"),
    };
    let tolerance = tolerance.map(|text| {
        text.parse().ok().filter(|share| (0.0..1.0).contains(share)).context("a tolerance is a share, such as 0.01")
    });
    let (tolerance, own) = (tolerance.transpose()?, data.map(|name| (name.clone(), beside(path, &name))));
    let reference = reference.map(|text| Reference { text: unlisted(text), scoring, tolerance });
    reference.iter().try_for_each(Reference::check)?;
    Ok(Entry {
        question: question.context("it has no text")?,
        reference,
        is_repeat: false,
        data: own
            .or(usual.map(|source| (source.into(), source.into())))
            .context("it names no data; add a column called data, or pass --data")?,
    })
}
