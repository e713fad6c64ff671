//! From files to typed tables.
//!
//! [`files`] finds the files and [`unpack`] opens archives. Each format then yields [`Part`]s. Parquet has types
//! of its own; every other format becomes a [`Sheet`] of delimited text, so that one piece of code in [`text`]
//! decides what the cells mean. Like parts are joined into one table.

mod excel;
mod files;
mod grid;
mod json;
mod json_layouts;
pub(crate) mod names;
mod parquet;
mod partitions;
mod sqlite;
mod text;
mod unpack;

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
pub use files::{Choice, Listing, Pattern, SourceFile, find};
use itertools::Itertools;
pub(crate) use parquet::ParquetFile;
use sonde_protocol::{FileFormat, Hints, Keys, NONE};
use text::Sheet;
pub use text::{DeclaredColumn, NULL_MARK};

use crate::{Shelf, Table};

pub const MAX_BYTES: u64 = 100 << 30;
pub const MAX_COLUMNS: usize = 2000;
pub const MAX_TABLES: usize = 1000;
pub const MAX_FILES: usize = 10_000;
pub const MAX_ROW_BYTES: usize = 16 << 20;
pub const MAX_NESTING: usize = 32;

/// One file's share of one table.
pub struct Part {
    /// The sheet, database table or JSON array, where a file can hold several.
    inner_name: Option<String>,
    description: Option<String>,
    keys: Keys,
    content: Content,
    /// From the source's root, for messages and partitions.
    file: String,
}

enum Content {
    /// Sheets that may differ in their columns.
    Text(Vec<Sheet>),
    Parquet(ParquetFile),
}

impl Part {
    fn new(inner_name: Option<String>, content: Content) -> Self {
        Self { inner_name, description: None, keys: Keys::default(), content, file: String::new() }
    }

    /// A database table that was exported as CSV with no header, and [`NULL_MARK`] for null.
    pub fn exported(
        name: String,
        description: Option<String>,
        keys: Keys,
        columns: Vec<DeclaredColumn>,
        csv: std::fs::File,
    ) -> Result<Self> {
        let content = Content::Text(vec![Sheet::declared(csv, columns).with_context(|| name.clone())?]);
        Ok(Self { file: name.clone(), inner_name: Some(name), description, keys, content })
    }

    fn column_names(&self) -> HashSet<&str> {
        match &self.content {
            Content::Text(sheets) => sheets.iter().flat_map(Sheet::names).collect(),
            Content::Parquet(file) => file.names().collect(),
        }
    }
}

/// Reads every table in the files.
pub fn read(listing: Listing, hints: &Hints, shelf: &Shelf) -> Result<Vec<Table>> {
    let (unpacked, mut passed_over) = (unpack::all(listing.files, shelf.folder())?, listing.passed_over);
    let mut parts = Vec::new();
    for file in &unpacked.files {
        // A job with nothing to write still leaves its part.
        if unpacked.files.len() > 1 && file.first_bytes()?.is_empty() {
            passed_over.push(file.name.clone());
            continue;
        }
        let found = open(file, hints, shelf).with_context(|| file.name.clone())?;
        parts.extend(found.into_iter().map(|part| Part { file: file.name.clone(), ..part }));
    }
    let mut tables = assemble(&listing.name, parts, hints, shelf)?;
    passed_over.extend(unpacked.passed_over);
    let such_as = passed_over.iter().take(3).join(", ");
    let note = format!(
        "Files that are empty or of no known format were passed over: {}, such as {such_as}.",
        passed_over.len()
    );
    tables[0].notes.extend((!passed_over.is_empty()).then_some(note));
    Ok(tables)
}

fn open(file: &SourceFile, hints: &Hints, shelf: &Shelf) -> Result<Vec<Part>> {
    let (path, reading) = (&file.path, &hints.reading);
    Ok(match reading.format.map_or_else(|| file.format(), Ok)? {
        FileFormat::Csv => vec![Part::new(None, Content::Text(vec![Sheet::open(path, reading, shelf)?]))],
        FileFormat::Parquet => vec![Part::new(None, Content::Parquet(ParquetFile::open(path)?))],
        FileFormat::Excel => excel::parts(path, reading, shelf)?,
        FileFormat::Json => json::parts(file, reading, shelf)?,
        FileFormat::Sqlite => sqlite::parts(path, reading, shelf)?,
    })
}

/// Joins like parts, and types them.
pub fn assemble(name: &str, parts: Vec<Part>, hints: &Hints, shelf: &Shelf) -> Result<Vec<Table>> {
    for wanted in &hints.reading.tables {
        let found = parts.iter().any(|part| part.inner_name.as_ref() == Some(wanted));
        ensure!(found, "there is no sheet or table called {wanted:?}");
    }
    let groups = group_like(parts)?;
    ensure!(!groups.is_empty(), "there is no table in {name}");
    let table_names = names::unique(groups.iter().map(|group| match (&group[0].inner_name, group.len()) {
        (Some(inner), _) => inner.clone(),
        (None, 1) => names::stem(&group[0].file),
        (None, _) => names::shared(group.iter().map(|part| part.file.as_str())).unwrap_or_else(|| name.to_owned()),
    }));
    for hint in &hints.columns {
        let has = |part: &Part, table: &str| {
            let partitions = partitions::of(&part.file).map(|(name, _)| name);
            part.column_names().into_iter().chain(partitions).any(|column| hint.names(table, column))
        };
        if !groups.iter().zip(&table_names).any(|(group, table)| group.iter().any(|part| has(part, table))) {
            let known = groups.iter().flatten().flat_map(Part::column_names);
            bail!("there is no column {:?}{}", hint.name, names::suggestion(&hint.name, known));
        }
    }
    let named = [&hints.target, &hints.time, &hints.entity].into_iter().flatten().filter(|name| *name != NONE);
    for name in named.chain(hints.columns.iter().filter_map(|hint| hint.denominator.as_ref())) {
        let known = || {
            groups.iter().flatten().flat_map(|part| {
                part.column_names().into_iter().chain(partitions::of(&part.file).map(|(name, _)| name))
            })
        };
        ensure!(known().any(|own| own == name), "there is no column {name:?}{}", names::suggestion(name, known()));
    }
    groups.into_iter().zip(table_names).map(|(group, name)| typed(name, group, hints, shelf)).collect()
}

/// Parts are alike when they come from different files and share most of their columns.
fn group_like(parts: Vec<Part>) -> Result<Vec<Vec<Part>>> {
    let mut groups: Vec<Vec<Part>> = Vec::new();
    for part in parts {
        let names = part.column_names();
        let is_like = |group: &Vec<Part>| {
            let first = &group[0];
            let same_kind = match (&first.content, &part.content) {
                (Content::Text(theirs), Content::Text(own)) => {
                    theirs.iter().any(Sheet::has_semicolons) == own.iter().any(Sheet::has_semicolons)
                }
                (Content::Parquet(_), Content::Parquet(_)) => true,
                _ => false,
            };
            same_kind && first.inner_name == part.inner_name && first.file != part.file && {
                let theirs = first.column_names();
                4 * names.intersection(&theirs).count() >= 3 * names.union(&theirs).count()
            }
        };
        match groups.iter().position(is_like) {
            Some(index) => groups[index].push(part),
            None => groups.push(vec![part]),
        }
        ensure!(
            groups.len() <= MAX_TABLES,
            "there are more than {MAX_TABLES} tables; name those to read in reading.tables"
        );
    }
    Ok(groups)
}

fn typed(name: String, parts: Vec<Part>, hints: &Hints, shelf: &Shelf) -> Result<Table> {
    let (description, keys) = (parts[0].description.clone(), parts[0].keys.clone());
    let files = parts.iter().map(|part| part.file.clone()).collect_vec();
    let (mut sheets, mut parquet_files) = (Vec::new(), Vec::new());
    for (index, part) in parts.into_iter().enumerate() {
        match part.content {
            Content::Text(own) => sheets.extend(own.into_iter().map(|sheet| (index, sheet))),
            Content::Parquet(file) => parquet_files.push(file),
        }
    }
    let hint = |column: &str| hints.column(&name, column);
    let (mut table, file_of_chunk) = if parquet_files.is_empty() {
        text::read(sheets, &files, &hint, shelf)?
    } else {
        parquet::read(&parquet_files, &files, &hint, shelf)?
    };
    partitions::add(&mut table, &files, &file_of_chunk, &hint, shelf)?;
    ensure!(!table.columns.is_empty(), "{name} has no columns left to read");
    if files.len() > 1 {
        table.notes.insert(0, format!("{} files with like columns were read as one table.", files.len()));
    }
    for column in &mut table.columns {
        column.description = hint(&column.name).description.or(column.description.take());
    }
    let kept = |columns: &[String], table: &str| columns.iter().all(|column| !hints.column(table, column).exclude);
    table.keys = Keys {
        primary: if kept(&keys.primary, &name) { keys.primary } else { Vec::new() },
        foreign: (keys.foreign.into_iter())
            .filter(|key| kept(&key.columns, &name) && kept(&key.parent_columns, &key.parent))
            .collect(),
    };
    Ok(Table { name, description, ..table })
}

pub(crate) use names::suggestion;

fn check_width(columns: usize) -> Result<()> {
    ensure!(columns <= MAX_COLUMNS, "there are more than {MAX_COLUMNS} columns, which is the limit");
    Ok(())
}

fn check_row(bytes: usize) -> Result<()> {
    ensure!(bytes <= MAX_ROW_BYTES, "a row is longer than {} MiB, which is the limit", MAX_ROW_BYTES >> 20);
    Ok(())
}

fn is_wanted(name: &str, reading: &sonde_protocol::Reading) -> bool {
    reading.tables.is_empty() || reading.tables.iter().any(|wanted| wanted == name)
}
