//! What to read, from the command line.

use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use sonde_crds::{JobLimits, Size};
use sonde_protocol::{
    ColumnHint, ColumnType, DateOrder, Decimal, FileFormat, Hints, Ingest, Limits, Place, Reading, Role,
};
use sonde_runner::Credentials;

/// A laptop is not a Job: reading may use this much before it turns to the disk.
const READING_MEMORY: u64 = 4 << 30;

/// A source, with its credentials.
#[derive(Clone)]
pub struct Input {
    pub name: String,
    pub ingest: Ingest,
    pub credentials: Credentials,
    /// SQL runs on the source's own database.
    pub is_live: bool,
}

/// Each flag mirrors a field of the Dataset's `spec.reading` or `spec.columns`.
#[derive(Default, clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadingFlags {
    /// What the data is about.
    #[arg(long)]
    description: Option<String>,
    /// What you want to learn. Findings about what it names rank higher.
    #[arg(long)]
    goal: Option<String>,
    /// The column that matters most.
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// The column that says when each row happened, or none.
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// The column that names what has one row for each time, or none.
    #[arg(long, value_name = "COLUMN")]
    entity: Option<String>,
    /// csv, json, excel, parquet or sqlite.
    #[arg(long, value_parser = named::<FileFormat>)]
    format: Option<FileFormat>,
    /// Read only this sheet or table. May be repeated.
    #[arg(long = "table", value_name = "NAME")]
    tables: Vec<String>,
    /// The text encoding, such as windows-1252.
    #[arg(long)]
    encoding: Option<String>,
    /// The character between fields; \t for a tab.
    #[arg(long)]
    delimiter: Option<String>,
    /// The line that holds the column names; 0 for none.
    #[arg(long, value_name = "LINE")]
    header_line: Option<u16>,
    /// How many rows at the end are not data; 0 keeps all.
    #[arg(long, value_name = "ROWS")]
    footer_rows: Option<u16>,
    /// Read short rows as if their last fields were empty.
    #[arg(long)]
    pad_short_rows: bool,
    /// point or comma.
    #[arg(long, value_parser = named::<Decimal>)]
    decimal: Option<Decimal>,
    /// dayFirst, monthFirst or yearFirst.
    #[arg(long, value_parser = named::<DateOrder>)]
    date_order: Option<DateOrder>,
    /// The only spellings of a missing value, separated by commas.
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    null_values: Option<Vec<String>>,
    /// Leave a column out of everything. May be repeated.
    #[arg(long, value_name = "COLUMN")]
    exclude: Vec<String>,
    /// Read a column as integer, float, boolean, string, date or datetime. May be repeated.
    #[arg(long = "type", value_name = "COLUMN=TYPE", value_parser = assigned::<ColumnType>)]
    types: Vec<(String, ColumnType)>,
    /// Use a column as id, measure, category, time or text. May be repeated.
    #[arg(long = "role", value_name = "COLUMN=ROLE", value_parser = assigned::<Role>)]
    roles: Vec<(String, Role)>,
    /// Show values that look personal in the profile, and in what the model sees of it.
    #[arg(long)]
    show_sensitive_values: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// The seconds that one program may run [default: 120]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    /// The memory that one program may use [default: 1Gi]
    #[arg(long, value_name = "SIZE")]
    memory: Option<Size>,
    /// How many programs are tried for each question [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=10))]
    pub max_attempts: Option<u8>,
}

impl LimitFlags {
    pub fn limits(&self) -> JobLimits {
        JobLimits { memory: self.memory, disk: None, timeout_seconds: self.timeout }
    }
}

/// By the name that it has in a manifest.
pub fn named<T: DeserializeOwned>(text: &str) -> Result<T> {
    Ok(serde_json::from_value(text.into())?)
}

fn assigned<T: DeserializeOwned>(text: &str) -> Result<(String, T)> {
    let (column, value) = text.rsplit_once('=').context("write it as COLUMN=VALUE")?;
    Ok((column.to_owned(), named(value)?))
}

pub fn reading_limits() -> Limits {
    Limits { memory_bytes: READING_MEMORY, disk_bytes: u64::MAX, ..sonde_controller::DEFAULT_LIMITS }
}

impl ReadingFlags {
    /// The flags, over what a manifest says.
    pub fn over(&self, mut hints: Hints) -> Hints {
        let hint = |name: &String| ColumnHint { name: name.clone(), ..ColumnHint::default() };
        hints.columns.extend(self.exclude.iter().map(|name| ColumnHint { exclude: true, ..hint(name) }));
        hints.columns.extend(self.types.iter().map(|(name, kind)| ColumnHint { kind: Some(*kind), ..hint(name) }));
        hints.columns.extend(self.roles.iter().map(|(name, role)| ColumnHint { role: Some(*role), ..hint(name) }));
        let given = hints.reading;
        hints.reading = Reading {
            format: self.format.or(given.format),
            tables: if self.tables.is_empty() { given.tables } else { self.tables.clone() },
            encoding: self.encoding.clone().or(given.encoding),
            delimiter: self.delimiter.as_ref().map(|delimiter| delimiter.replace("\\t", "\t")).or(given.delimiter),
            header_line: self.header_line.or(given.header_line),
            footer_rows: self.footer_rows.or(given.footer_rows),
            pad_short_rows: self.pad_short_rows || given.pad_short_rows,
            decimal: self.decimal.or(given.decimal),
            date_order: self.date_order.or(given.date_order),
            null_values: self.null_values.clone().or(given.null_values),
            show_sensitive_values: self.show_sensitive_values || given.show_sensitive_values,
        };
        hints.goal = self.goal.clone().or(hints.goal);
        hints.target = self.target.clone().or(hints.target);
        hints.time = self.time.clone().or(hints.time);
        hints.entity = self.entity.clone().or(hints.entity);
        hints.description = self.description.clone().or(hints.description);
        hints
    }

    /// `source` is a file, a folder, a glob, a URL or a Postgres URL.
    pub fn input(&self, source: &str) -> Result<Input> {
        let mut hints = self.over(Hints::default());
        let (place, credentials) = match source.split_once("://") {
            Some(("postgres" | "postgresql", _)) => {
                let place = Place::Postgres { tables: std::mem::take(&mut hints.reading.tables), query: None };
                (place, Credentials::new([("url".to_owned(), source.to_owned())]))
            }
            Some(_) => (Place::Url(source.to_owned()), Credentials::from_environment()),
            None => {
                let path = std::path::absolute(Path::new(source))?.to_string_lossy().into_owned();
                (Place::Path { root: "/".into(), path, digest: None }, Credentials::default())
            }
        };
        // A URL's query and user may hold secrets, and the name goes into the report.
        let path = if source.contains("://") { source.split('?').next().unwrap_or_default() } else { source };
        let name =
            path.rsplit(['/', '@']).find(|part| !part.is_empty() && !part.contains('*')).unwrap_or("data").to_owned();
        Ok(Input {
            name,
            ingest: Ingest { place, hints, limits: reading_limits(), metadata_identity: false },
            credentials,
            is_live: false,
        })
    }
}

/// As any editor saves it.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(std::io::read_to_string(
        encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(std::fs::File::open(path)?),
    )?)
}
