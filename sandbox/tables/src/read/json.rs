//! JSON and JSON Lines, flattened into rows.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;
use rayon::prelude::*;
use regex::{Captures, Regex};
use serde_json::value::RawValue;
use sonde_protocol::Reading;

use super::json_layouts::{self, Fields, Records, check_path, joined, parse};
use super::text::{Sheet, Spool, utf8_file};
use super::{Content, DeclaredColumn, Part, SourceFile, check_width, is_wanted};
use crate::Shelf;

const RECORDS_PER_SHEET: usize = 4096;

pub fn parts(source: &SourceFile, reading: &Reading, shelf: &Shelf) -> Result<Vec<Part>> {
    let (file, note) = utf8_file(&source.path, reading, shelf)?;
    #[allow(unsafe_code, reason = "a map lets the kernel page a large file in and out")]
    // SAFETY: the map is read-only; a source that is cut short meanwhile ends the process.
    let bytes = unsafe { memmap2::Mmap::map(&file) }?;
    let text = str::from_utf8(&bytes)?.trim_start_matches('\u{feff}');
    let is_lines = ["jsonl", "ndjson"].contains(&&*source.extension()) && !text.trim_start().starts_with('[');
    let mended;
    let mut tables = match json_layouts::find(text, is_lines) {
        Err(_) if text.contains("NaN") || text.contains("Infinity") => {
            mended = with_numbers_quoted(text)?;
            json_layouts::find(&mended, is_lines)
        }
        found => found,
    }
    .context("the JSON is broken")?;
    let is_alone = tables.len() == 1 && reading.tables.is_empty();
    tables.retain(|(name, _)| is_wanted(name, reading));
    let part = |(name, records): (String, Records)| {
        let mut sheets = into_sheets(&records, shelf)?;
        sheets.first_mut().into_iter().for_each(|first| first.notes.extend(note.clone()));
        Ok(Part::new((!is_alone).then_some(name), Content::Text(sheets)))
    };
    tables.into_iter().map(part).collect()
}

/// Python writes NaN and Infinity bare, which JSON does not allow.
fn with_numbers_quoted(text: &str) -> Result<Cow<'_, str>> {
    let strings_and_numbers = Regex::new(r#""(?:[^"\\]|\\.)*"|(-?Infinity|NaN)"#)?;
    Ok(strings_and_numbers.replace_all(text, |found: &Captures| {
        found.get(1).map_or_else(|| found[0].to_owned(), |bare| format!("\"{}\"", bare.as_str()))
    }))
}

fn into_sheets(records: &Records, shelf: &Shelf) -> Result<Vec<Sheet>> {
    match records {
        Records::Objects(records) => sheets(records, shelf, |row, record| row.add("", record, 0)),
        Records::Keyed(records) => sheets(records, shelf, |row, (key, record)| {
            row.set("key", Cell::Text(Cow::Borrowed(key)))?;
            row.add("", record, 0)
        }),
        Records::Lists(names, rows) => sheets(rows, shelf, |row, values| {
            let name =
                |index: usize| names.get(index).cloned().unwrap_or_else(|| format!("column_{}", index + 1).into());
            values.iter().enumerate().try_for_each(|(index, value)| row.add(&name(index), value, 0))
        }),
    }
}

fn sheets<'a, T: Sync>(
    records: &'a [T],
    shelf: &Shelf,
    fill: impl Fn(&mut Row<'a>, &'a T) -> Result<()> + Sync,
) -> Result<Vec<Sheet>> {
    let sheet = |batch: &'a [T]| {
        let (mut row, mut spool) = (Row::default(), Spool::new(shelf));
        for record in batch {
            fill(&mut row, record)?;
            for cell in &mut row.cells {
                match cell.take() {
                    Some(Cell::Text(text)) => spool.text(&text),
                    Some(Cell::Plain(text)) => spool.spelled(text),
                    None => spool.spelled(""),
                }
            }
            row.next = 0;
            spool.end_row()?;
        }
        spool.into_declared_sheet(row.names.iter().map(|name| DeclaredColumn::named(name)).collect())
    };
    records.par_chunks(RECORDS_PER_SHEET).map(sheet).collect()
}

enum Cell<'a> {
    Text(Cow<'a, str>),
    /// A number or a boolean.
    Plain(&'a str),
}

/// One record, flattened onto the columns seen so far.
#[derive(Default)]
struct Row<'a> {
    names: IndexSet<String>,
    cells: Vec<Option<Cell<'a>>>,
    /// Records mostly repeat their keys in order, so this is the likely next column.
    next: usize,
}

impl<'a> Row<'a> {
    fn add(&mut self, name: &str, value: &'a RawValue, depth: usize) -> Result<()> {
        let raw = value.get();
        let cell = match raw.as_bytes()[0] {
            b'{' => {
                check_path(name, depth)?;
                let Fields(fields): Fields = parse(value)?;
                return fields.into_iter().try_for_each(|(key, inner)| self.add(&joined(name, key), inner, depth + 1));
            }
            b'n' if name.is_empty() => return Ok(()),
            b'n' => Cell::Plain(""),
            b'"' if raw.contains('\\') => Cell::Text(Cow::Owned(parse(value)?)),
            b'"' => Cell::Text(raw[1..raw.len() - 1].into()),
            b'[' => Cell::Text(raw.into()),
            _ => Cell::Plain(raw),
        };
        self.set(if name.is_empty() { "value" } else { name }, cell)
    }

    fn set(&mut self, name: &str, cell: Cell<'a>) -> Result<()> {
        let index = match self.names.get_index(self.next) {
            Some(expected) if expected == name => self.next,
            _ => self.names.get_index_of(name).unwrap_or_else(|| self.names.insert_full(name.to_owned()).0),
        };
        if index == self.cells.len() {
            check_width(index + 1)?;
            self.cells.push(None);
        }
        ensure!(self.cells[index].is_none(), "a record has the key {name:?} twice");
        (self.cells[index], self.next) = (Some(cell), index + 1);
        Ok(())
    }
}
