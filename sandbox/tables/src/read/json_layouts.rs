//! Where the records are in a JSON document. Values stay as they were written, so a long id loses no digit.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::MAX_NESTING;

const MAX_PATH_BYTES: usize = 4096;

pub enum Records<'a> {
    Objects(Vec<&'a RawValue>),
    /// Objects under keys of their own, which become a column.
    Keyed(Vec<(Cow<'a, str>, &'a RawValue)>),
    /// Each row's values, in the order of the names.
    Lists(Vec<Cow<'a, str>>, Vec<Vec<&'a RawValue>>),
}

/// Each table with its path in the document, the largest first. `is_lines` says that each value is one record.
pub fn find(text: &str, is_lines: bool) -> Result<Vec<(String, Records<'_>)>> {
    // One array is by far the commonest whole document, and splitting it at once saves a pass.
    let lone_array = (!is_lines && text.trim_start().starts_with('['))
        .then(|| serde_json::from_str::<Vec<&RawValue>>(text).ok())
        .flatten();
    let values: Vec<&RawValue> = match lone_array {
        // Details of the page, then the page.
        Some(items) if items.len() == 2 && starts(items[0], '{') && holds(items[1], '{') => parse(items[1])?,
        Some(items) => items,
        None => match serde_json::Deserializer::from_str(text).into_iter().collect::<Result<Vec<&RawValue>, _>>()? {
            values if is_lines || values.len() != 1 => values,
            values => return in_document(values[0]),
        },
    };
    Ok(listed(values)?.map(|records| (String::new(), records)).into_iter().collect())
}

fn in_document(document: &RawValue) -> Result<Vec<(String, Records<'_>)>> {
    ensure!(starts(document, '{'), "it holds one value and no records");
    let mut found = Vec::new();
    search("", document, 0, &mut found)?;
    if found.is_empty() {
        return Ok(vec![(String::new(), Records::Objects(vec![document]))]);
    }
    Ok(found
        .into_iter()
        .sorted_by_key(|(bytes, ..)| std::cmp::Reverse(*bytes))
        .map(|(_, path, records)| (path, records))
        .collect())
}

fn search<'a>(
    path: &str,
    value: &'a RawValue,
    depth: usize,
    found: &mut Vec<(usize, String, Records<'a>)>,
) -> Result<()> {
    check_path(path, depth)?;
    let records = if starts(value, '{') {
        let Fields(fields) = parse(value)?;
        let records = laid_out(&fields, depth)?;
        // A table's description of its own columns is no table.
        for (key, inner) in fields.into_iter().filter(|(key, _)| records.is_none() && key != "schema") {
            search(&joined(path, key), inner, depth + 1, found)?;
        }
        records
    } else if holds(value, '{') || holds(value, '[') && depth == 1 {
        listed(parse(value)?)?
    } else {
        None
    };
    found.extend(records.map(|records| (value.get().len(), path.to_owned(), records)));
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

/// An object that is itself a table: names beside rows, a list for each column, or like objects under their keys.
fn laid_out<'a>(fields: &[(Cow<'a, str>, &'a RawValue)], depth: usize) -> Result<Option<Records<'a>>> {
    let field = |names: &[&str]| fields.iter().find(|(key, _)| names.contains(&&**key)).map(|(_, value)| *value);
    if let (Some(Ok(names)), Some(Ok(rows))) =
        (field(&["columns", "headers"]).map(parse), field(&["data", "rows", "values"]).map(parse))
    {
        return Ok(Some(Records::Lists(names, rows)));
    }
    let mut names = fields.iter().map(|(name, _)| name.clone()).collect_vec();
    let all = |test: fn(&RawValue) -> bool| {
        fields.len() > usize::from(depth > 0) && fields.iter().all(|(_, value)| test(value))
    };
    let mut columns: Vec<Vec<&RawValue>> = if all(|value| {
        starts(value, '[') && !holds(value, '{') && !holds(value, '[')
    }) {
        fields.iter().map(|(_, values)| parse(values)).try_collect()?
    } else if all(|value| starts(value, '{')) {
        let inner: Vec<Fields> = fields.iter().map(|(_, values)| parse(values)).try_collect()?;
        let keys = |index: usize| inner[index].0.iter().map(|(key, _)| key);
        let is_flat = inner.iter().flat_map(|own| &own.0).all(|(_, value)| !starts(value, '{') && !starts(value, '['));
        let is_index = keys(0).all(|key| key.bytes().all(|byte| byte.is_ascii_digit()))
            || keys(0).len() > 2 * inner.len() && inner.len() > 1;
        if !(is_flat && is_index && (1..inner.len()).all(|index| keys(index).eq(keys(0)))) {
            let known: HashSet<_> = keys(0).collect();
            let are_alike = inner.len() > 1
                && (1..inner.len())
                    .all(|index| 2 * keys(index).filter(|key| known.contains(key)).count() > keys(index).len());
            return Ok(are_alike.then(|| Records::Keyed(fields.to_vec())));
        }
        // pandas' default: for each column, its values under the rows' labels.
        let is_counted = keys(0).zip(0..).all(|(key, row)| key.parse() == Ok(row));
        let labels = (!is_counted).then(|| key_values(fields[0].1)).transpose()?;
        names.splice(0..0, labels.as_ref().map(|_| "index".into()));
        labels
            .into_iter()
            .chain(inner.into_iter().map(|column| column.0.into_iter().map(|(_, value)| value).collect()))
            .collect()
    } else {
        return Ok(None);
    };
    let Ok(height @ 1..) = columns.iter().map(Vec::len).all_equal_value() else { return Ok(None) };
    Ok(Some(Records::Lists(
        names,
        (0..height).map(|row| columns.iter_mut().map(|column| column[row]).collect()).collect(),
    )))
}

/// An object's keys, as values.
fn key_values(object: &RawValue) -> Result<Vec<&RawValue>> {
    Ok(parse::<Fields<&RawValue>>(object)?.0.into_iter().map(|(key, _)| key).collect())
}

pub fn starts(value: &RawValue, mark: char) -> bool {
    value.get().starts_with(mark)
}

fn holds(array: &RawValue, mark: char) -> bool {
    array.get().strip_prefix('[').is_some_and(|items| items.trim_start().starts_with(mark))
}

pub fn parse<'a, T: Deserialize<'a>>(value: &'a RawValue) -> serde_json::Result<T> {
    serde_json::from_str(value.get())
}

/// Each field below a path repeats it in its own name.
pub fn check_path(path: &str, depth: usize) -> Result<()> {
    ensure!(path.len() <= MAX_PATH_BYTES, "a key is longer than {MAX_PATH_BYTES} bytes, which is the limit");
    ensure!(depth < MAX_NESTING, "objects are nested more than {MAX_NESTING} deep, which is the limit");
    Ok(())
}

pub fn joined<'a>(path: &str, key: Cow<'a, str>) -> Cow<'a, str> {
    if path.is_empty() { key } else { format!("{path}.{key}").into() }
}

/// An object's fields in order, borrowed from the text.
pub struct Fields<'a, K = Cow<'a, str>>(pub Vec<(K, &'a RawValue)>);

/// serde borrows a `Cow` only when it is told to.
#[derive(Deserialize)]
pub struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

pub trait Key<'a>: Sized {
    fn next<M: MapAccess<'a>>(map: &mut M) -> Result<Option<Self>, M::Error>;
}

impl<'a> Key<'a> for Cow<'a, str> {
    fn next<M: MapAccess<'a>>(map: &mut M) -> Result<Option<Self>, M::Error> {
        Ok(map.next_key()?.map(|Borrowed(key)| key))
    }
}

impl<'a> Key<'a> for &'a RawValue {
    fn next<M: MapAccess<'a>>(map: &mut M) -> Result<Option<Self>, M::Error> {
        map.next_key()
    }
}

impl<'a, K: Key<'a>> Deserialize<'a> for Fields<'a, K> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fields(Vec::with_capacity(16)))
    }
}

impl<'a, K: Key<'a>> Visitor<'a> for Fields<'a, K> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(key) = K::next(&mut map)? {
            self.0.push((key, map.next_value()?));
        }
        Ok(self)
    }
}
