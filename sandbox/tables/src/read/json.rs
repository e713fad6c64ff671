//! JSON and JSON Lines. Values stay as they were written until they are typed, so a long id loses no digit.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use sonde_protocol::Reading;

use super::text::{Sheet, Spool, utf8_file};
use super::{Content, DeclaredColumn, MAX_NESTING, Part, check_width, is_wanted};
use crate::Shelf;

const RECORDS_PER_SHEET: usize = 8192;

pub fn parts(path: &Path, reading: &Reading, shelf: &Shelf) -> Result<Vec<Part>> {
    let (file, note) = utf8_file(path, reading, shelf)?;
    #[allow(unsafe_code, reason = "a map lets the kernel page a large file in and out")]
    // SAFETY: the map is read-only and private; a source that is cut short meanwhile ends the process.
    let bytes = unsafe { memmap2::Mmap::map(&file) }?;
    let text = str::from_utf8(&bytes)?.trim_start_matches('\u{feff}');
    let mut tables = find_tables(text, reading).context("the JSON is broken")?;
    if let [(name, _)] = &mut tables[..] {
        name.take_if(|_| reading.tables.is_empty());
    }
    let part = |(name, records): (Option<String>, Records)| {
        let mut sheets = records.into_sheets(shelf)?;
        if let Some(first) = sheets.first_mut() {
            first.notes.extend(note.clone());
        }
        Ok(Part::new(name, Content::Text(sheets)))
    };
    tables.into_iter().map(part).collect()
}

enum Records<'a> {
    Objects(Vec<&'a RawValue>),
    /// Objects under keys of their own, which become a column.
    Keyed(Vec<(String, &'a RawValue)>),
    /// Each row's values, in the order of the names.
    Lists(Vec<Cow<'a, str>>, Vec<Vec<&'a RawValue>>),
}

fn find_tables<'a>(text: &'a str, reading: &Reading) -> Result<Vec<(Option<String>, Records<'a>)>> {
    // One array is by far the commonest whole document, and splitting it at once saves a pass.
    let lone_array = text.trim_start().starts_with('[').then(|| serde_json::from_str(text).ok()).flatten();
    let values: Vec<&RawValue> = match lone_array {
        Some(items) => return Ok(listed(items)?.map(|records| (None, records)).into_iter().collect()),
        None => serde_json::Deserializer::from_str(text).into_iter().try_collect()?,
    };
    let [document] = values[..] else {
        return Ok(listed(values)?.map(|records| (None, records)).into_iter().collect());
    };
    ensure!(starts(document, '{'), "it holds one value and no records");
    let mut tables = Vec::new();
    find_arrays("", document, 0, &mut tables)?;
    if tables.is_empty() {
        return Ok(vec![(None, reshaped(document)?)]);
    }
    let wanted = tables.into_iter().filter(|(name, _)| is_wanted(name, reading));
    Ok(wanted.map(|(name, records)| (Some(name), Records::Objects(records))).collect())
}

fn starts(value: &RawValue, mark: char) -> bool {
    value.get().starts_with(mark)
}

fn parse<'a, T: Deserialize<'a>>(value: &'a RawValue) -> serde_json::Result<T> {
    serde_json::from_str(value.get())
}

fn check_depth(depth: usize) -> Result<()> {
    ensure!(depth < MAX_NESTING, "objects are nested more than {MAX_NESTING} deep, which is the limit");
    Ok(())
}

/// Arrays of objects inside a wrapper, by their path.
fn find_arrays<'a>(
    path: &str,
    value: &'a RawValue,
    depth: usize,
    found: &mut Vec<(String, Vec<&'a RawValue>)>,
) -> Result<()> {
    check_depth(depth)?;
    if starts(value, '{') {
        for (key, inner) in parse::<Fields>(value)?.0 {
            find_arrays(&joined(path, key), inner, depth + 1, found)?;
        }
    } else if value.get().strip_prefix('[').is_some_and(|items| items.trim_start().starts_with('{')) {
        found.push((path.to_owned(), parse(value)?));
    }
    Ok(())
}

/// A list of records, or of rows whose first holds the names.
fn listed(items: Vec<&RawValue>) -> Result<Option<Records<'_>>> {
    let Some(first) = items.first() else { return Ok(None) };
    if !items.iter().all(|item| starts(item, '[')) {
        return Ok(Some(Records::Objects(items)));
    }
    let names: Option<Vec<Cow<str>>> = parse(first).ok();
    let rows = items[usize::from(names.is_some())..].iter().map(|row| parse(row)).try_collect()?;
    Ok(Some(Records::Lists(names.unwrap_or_default(), rows)))
}

/// An object with no array of records in it: one of pandas' layouts, or a single record.
fn reshaped(document: &RawValue) -> Result<Records<'_>> {
    let Fields(fields) = parse(document)?;
    let field = |name| fields.iter().find(|(key, _)| key == name).map(|(_, value)| *value);
    if let (Some(Ok(names)), Some(Ok(rows))) = (field("columns").map(parse), field("data").map(parse)) {
        return Ok(Records::Lists(names, rows));
    }
    let all = |mark| !fields.is_empty() && fields.iter().all(|(_, value)| starts(value, mark));
    let is_number = |key: &str| key.bytes().all(|byte| byte.is_ascii_digit());
    let mut columns: Vec<Vec<&RawValue>> = Vec::new();
    if all('[') {
        columns = fields.iter().map(|(_, values)| parse(values)).try_collect()?;
    } else if all('{') {
        let inner: Vec<Fields> = fields.iter().map(|(_, values)| parse(values)).try_collect()?;
        let keys = |index: usize| inner[index].0.iter().map(|(key, _)| key);
        if !(keys(0).all(|key| is_number(key)) && (1..inner.len()).all(|index| keys(index).eq(keys(0)))) {
            let keyed = |(key, record): &(Cow<'_, str>, _)| (key.to_string(), *record);
            return Ok(Records::Keyed(fields.iter().map(keyed).collect()));
        }
        columns = inner.into_iter().map(|column| column.0.into_iter().map(|(_, value)| value).collect()).collect();
    }
    let Ok(height) = columns.iter().map(Vec::len).all_equal_value() else {
        return Ok(Records::Objects(vec![document]));
    };
    let rows = (0..height).map(|row| columns.iter().map(|column| column[row]).collect()).collect();
    Ok(Records::Lists(fields.into_iter().map(|(name, _)| name).collect(), rows))
}

impl Records<'_> {
    fn into_sheets(self, shelf: &Shelf) -> Result<Vec<Sheet>> {
        match &self {
            Self::Objects(records) => sheets(records, shelf, |row, record| row.add("", record, 0)),
            Self::Keyed(records) => sheets(records, shelf, |row, (key, record)| {
                row.set("key", Cow::Borrowed(key))?;
                row.add("", record, 0)
            }),
            Self::Lists(names, rows) => sheets(rows, shelf, |row, values| {
                values.iter().enumerate().try_for_each(|(index, value)| {
                    let name = names.get(index).cloned().unwrap_or_else(|| format!("column_{}", index + 1).into());
                    row.add(&name, value, 0)
                })
            }),
        }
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
            row.cells.iter_mut().for_each(|cell| spool.text(cell.take().as_deref().unwrap_or("")));
            row.next = 0;
            spool.end_row()?;
        }
        spool.into_declared_sheet(row.names.iter().map(|name| DeclaredColumn::named(name)).collect())
    };
    records.par_chunks(RECORDS_PER_SHEET).map(sheet).collect()
}

/// One record, flattened onto the columns seen so far.
#[derive(Default)]
struct Row<'a> {
    names: IndexSet<String>,
    cells: Vec<Option<Cow<'a, str>>>,
    /// Records mostly repeat their keys in order, so this is the likely next column.
    next: usize,
}

impl<'a> Row<'a> {
    fn add(&mut self, name: &str, value: &'a RawValue, depth: usize) -> Result<()> {
        let raw = value.get();
        let cell = match raw.as_bytes()[0] {
            b'{' => {
                check_depth(depth)?;
                let Fields(fields) = parse(value)?;
                return fields.into_iter().try_for_each(|(key, inner)| self.add(&joined(name, key), inner, depth + 1));
            }
            b'n' if name.is_empty() => return Ok(()),
            b'n' => Cow::Borrowed(""),
            b'"' if raw.contains('\\') => Cow::Owned(parse(value)?),
            b'"' => Cow::Borrowed(&raw[1..raw.len() - 1]),
            _ => Cow::Borrowed(raw),
        };
        self.set(if name.is_empty() { "value" } else { name }, cell)
    }

    fn set(&mut self, name: &str, cell: Cow<'a, str>) -> Result<()> {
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

fn joined<'a>(path: &str, key: Cow<'a, str>) -> Cow<'a, str> {
    if path.is_empty() { key } else { format!("{path}.{key}").into() }
}

/// An object's fields in order, borrowed from the text.
struct Fields<'a>(Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'a> Deserialize<'a> for Fields<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fields(Vec::with_capacity(16)))
    }
}

impl<'a> Visitor<'a> for Fields<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        #[derive(Deserialize)]
        struct Key<'a>(#[serde(borrow)] Cow<'a, str>);
        while let Some((Key(key), value)) = map.next_entry()? {
            self.0.push((key, value));
        }
        Ok(self)
    }
}
