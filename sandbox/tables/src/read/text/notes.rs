//! Words the reading decisions that a person would want to know.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use sonde_protocol::{ColumnType, Decimal};

use super::format::{self, Format, is_null_spelling, is_typed};
use super::sheet::Oddities;
use super::typing::{Decision, Open, Piece};
use crate::chunk::Chunk;
use crate::profile::shown;

pub fn of_rows(blocks: &[&Oddities]) -> Vec<String> {
    let note = |count: fn(&Oddities) -> usize, what: &str| {
        Some(blocks.iter().copied().map(count).sum::<usize>())
            .filter(|&rows| rows > 0)
            .map(|rows| format!("{what}: {rows}."))
    };
    let blank = note(|block| block.blank, "Blank rows were passed over");
    let headers = note(|block| block.headers, "Repeats of the header were passed over");
    let short = note(|block| block.short, "Short rows were padded with missing values");
    [blank, headers, short].into_iter().flatten().collect()
}

pub fn of_decision(name: &str, decision: Decision, example: &str) -> String {
    let such_as = if example.is_empty() { String::new() } else { format!(" such as {example:?}") };
    match decision {
        Decision::AmbiguousNumbers => format!(
            "Column {name:?} is not read as numbers, since values{such_as} fit both a decimal point and a decimal comma. Set reading.decimal."
        ),
        Decision::AmbiguousDates => format!(
            "Column {name:?} is not read as dates, since values{such_as} fit more than one order of day and month. Set reading.dateOrder."
        ),
        Decision::CompactDates => {
            format!("Column {name:?} holds dates with no separators. Set its type to integer to keep them as numbers.")
        }
        Decision::MixedUnits => format!("Column {name:?} is not read as numbers, since it mixes currencies or units."),
        Decision::LikeOtherColumns => {
            format!("Column {name:?} fits two readings, and was read as the other columns are written.")
        }
    }
}

pub fn of_column(column: &Open, pieces: &[Piece]) -> Result<Vec<String>> {
    let name = &column.declared.name;
    let mut notes = Vec::new();
    let mut nulls = BTreeMap::<&str, usize>::new();
    for (spelling, count) in pieces.iter().flat_map(|piece| &piece.evidence.null_spellings) {
        *nulls.entry(spelling).or_default() += count;
    }
    if !nulls.is_empty() {
        let spellings = nulls.iter().map(|(spelling, count)| format!("{spelling:?} ({count})")).join(", ");
        notes.push(format!("Column {name:?}: {spellings} read as missing. Set reading.nullValues to change that."));
    }
    let Some((piece, example)) = pieces.iter().find_map(|piece| Some((piece, piece.example.as_deref()?))) else {
        return Ok(notes);
    };
    let (format, chunk) = (piece.format, piece.chunk.load()?);
    notes.extend(column.decision.map(|decision| of_decision(name, decision, &shown(example))));
    let value = (0..chunk.len())
        .find(|&row| !chunk.is_null(row))
        .map(|row| chunk.value(format.kind(), row))
        .unwrap_or_default();
    let reading = format!("{:?} is {}", shown(example), shown(&value.to_string()));
    let is_plain = value.to_string().starts_with(example.replace(' ', "T").trim_end_matches(['0', '.']));
    match format {
        Format::DecoratedInteger(mark) | Format::DecoratedFloat(mark) => {
            let mark = if mark == Decimal::Comma { "a decimal comma" } else { "a decimal point" };
            let unit = pieces
                .iter()
                .find_map(|piece| piece.evidence.unit)
                .map(|unit| format!(" in {unit}"))
                .unwrap_or_default();
            notes.push(format!("Column {name:?} was read as numbers{unit}, with {mark}: {reading}."));
        }
        Format::Date(_) if !is_plain || example.len() < 10 => {
            notes.push(format!("Column {name:?} was read as dates: {reading}."));
        }
        Format::Datetime(_) if pieces.iter().any(|piece| piece.evidence.has_zones) => {
            notes.push(format!("Column {name:?} names time zones, and was converted to UTC."))
        }
        Format::Datetime(_) if !is_plain => notes.push(format!("Column {name:?} was read as times: {reading}.")),
        Format::Integer
            if format::is_named_date(name)
                && value.as_number().is_some_and(|serial| (20_000.0..60_000.0).contains(&serial)) =>
        {
            notes.push(format!("Column {name:?} may hold a spreadsheet's serial dates, and stays numbers. Set its type to date to convert them."));
        }
        Format::Verbatim if column.declared.kind != Some(ColumnType::String) && column.hint.kind.is_none() => {
            notes.push(format!(
                "Column {name:?} stays text, since some of its values do not fit its declared type in Sonde."
            ));
        }
        Format::Codes | Format::Text if column.decision.is_none() && column.hint.kind != Some(ColumnType::String) => {
            notes.extend(of_text(pieces)?.map(|note| format!("Column {name:?} {note}.")));
        }
        _ => {}
    }
    if pieces.iter().any(|piece| piece.evidence.was_trimmed) {
        notes.push(format!("Column {name:?} had spaces around some values, which were removed."));
    }
    Ok(notes)
}

/// Why a column that looks as if it held numbers, dates or missing values was left as it is.
fn of_text(pieces: &[Piece]) -> Result<Option<String>> {
    let first_entry = |pieces: &[Piece], is_wanted: &dyn Fn(&str) -> bool| -> Result<Option<String>> {
        for piece in pieces {
            if let Chunk::Texts(texts) = &*piece.chunk.load()?
                && let Some(entry) = texts.entries().find(|entry| is_wanted(entry))
            {
                return Ok(Some(shown(entry)));
            }
        }
        Ok(None)
    };
    let Some(first) = pieces.iter().position(|piece| piece.example.is_some()) else { return Ok(None) };
    let Chunk::Texts(texts) = &*pieces[first].chunk.load()? else { return Ok(None) };
    let is_digits = |text: &str| text.trim_end_matches(".0").bytes().all(|byte| byte.is_ascii_digit());
    let values = texts.iter().flatten().take(100).collect_vec();
    if 2 * values.iter().filter(|value| is_digits(value) || is_typed(value.as_bytes())).count() <= values.len() {
        let word = first_entry(&pieces[first..=first], &|entry| ["NA", "None"].contains(&entry))?;
        return Ok(word.map(|word| format!("keeps {word:?} as a value. Set reading.nullValues to read it as missing")));
    }
    let is_misfit = |entry: &str| !is_typed(entry.as_bytes()) && !is_null_spelling(entry.as_bytes());
    Ok(Some(match first_entry(pieces, &is_misfit)? {
        Some(code) if is_digits(&code) => format!("stays text, to keep every digit of codes such as {code:?}"),
        Some(word) => format!(
            "stays text, since it holds {word:?} among its numbers or dates. If that means missing, add it to reading.nullValues"
        ),
        None => "stays text, since no one way of writing numbers or dates fits all of its values".into(),
    }))
}
