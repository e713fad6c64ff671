//! Exact summaries of tables.
//!
//! Each column is summarised by itself from its sorted values, so memory follows one column and not the table, and
//! no figure depends on the order of rows or the number of threads.

mod correlation;
mod duplicates;
mod numeric;
mod role;
mod sensitive;
mod textual;
mod units;
mod warnings;

use std::sync::Mutex;

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
pub(crate) use sensitive::shown;
use sonde_protocol::{
    ColumnProfile, ColumnType, FORMAT_VERSION, Hints, Profile, Role, Rows, TableProfile, Value, Warning,
};

use crate::table::Column;
use crate::{Shelf, Table};

const COMMONEST: usize = 10;
const SAMPLE_ROWS: usize = 5;
const PROBED_VALUES: usize = 200;
const MAX_SHOWN_BYTES: usize = 200;

pub fn profile(tables: &[Table], hints: &Hints, shelf: &Shelf) -> Result<Profile> {
    let tables = tables.iter().map(|table| profile_table(table, hints, shelf)).try_collect()?;
    Ok(Profile { version: FORMAT_VERSION, description: hints.description.clone(), goal: hints.goal.clone(), tables })
}

fn profile_table(table: &Table, hints: &Hints, shelf: &Shelf) -> Result<TableProfile> {
    let rows = table.rows();
    let queue = Mutex::new(table.columns.iter().enumerate());
    let next = || queue.lock().expect("taking a column cannot panic").next();
    let lanes = (0..shelf.lanes(16 * rows)).into_par_iter().flat_map_iter(|_| {
        std::iter::from_fn(next).map(|(index, column)| Ok((index, profile_column(table, column, hints)?)))
    });
    let profiled = lanes.collect::<Result<Vec<_>>>()?.into_iter().sorted_by_key(|(index, _)| *index);
    let (columns, warnings): (Vec<_>, Vec<_>) = profiled.map(|(_, column)| column).unzip();
    let (duplicates, correlations) =
        rayon::join(|| duplicates::count(table, &columns), || correlation::strongest(table, &columns));
    let (duplicate_rows, duplicate_rows_ignoring_ids) = duplicates?;
    let quotes_value = |note: &String, column: &ColumnProfile| {
        column.sensitive
            && note.strip_prefix(&format!("Column {:?} ", column.name)).is_some_and(|rest| rest.contains('"'))
    };
    let mut notes = table
        .notes
        .iter()
        .filter(|note| !columns.iter().any(|column| quotes_value(note, column)))
        .cloned()
        .collect_vec();
    let hidden = columns.iter().filter(|column| column.sensitive).map(|column| format!("{:?}", column.name)).join(", ");
    if !hidden.is_empty() {
        notes.push(format!(
            "Values of {hidden} look personal and are not shown. Set reading.showSensitiveValues to show them."
        ));
    }
    if columns.iter().filter(|column| correlation::takes(column)).count() > correlation::MAX_COLUMNS {
        notes.push(format!("Correlations cover the first {} numeric columns.", correlation::MAX_COLUMNS));
    }
    let of_rows = warnings::of_rows(duplicate_rows, duplicate_rows_ignoring_ids, &columns, rows);
    Ok(TableProfile {
        name: table.name.clone(),
        rows,
        description: table.description.clone(),
        notes,
        keys: table.keys.clone(),
        duplicate_rows,
        duplicate_rows_ignoring_ids,
        correlations: correlations?,
        warnings: of_rows
            .into_iter()
            .chain(units::warnings(&columns, rows))
            .chain(warnings.into_iter().flatten())
            .collect(),
        sample: sample(table, &columns, hints)?,
        columns,
    })
}

fn profile_column(table: &Table, column: &Column, hints: &Hints) -> Result<(ColumnProfile, Vec<Warning>)> {
    let rows = table.rows();
    let mut profile = ColumnProfile {
        name: column.name.clone(),
        kind: column.kind,
        description: column.description.clone(),
        unit: column.unit.map(str::to_owned),
        ..ColumnProfile::default()
    };
    let mut warnings = match column.kind {
        ColumnType::String => textual::summarise(column, rows, &mut profile)?,
        _ => numeric::summarise(column, rows, &mut profile)?,
    };
    let probed = probe(column)?;
    let is_key = table.keys.primary == [column.name.as_str()]
        || table.keys.foreign.iter().any(|key| key.columns == [column.name.as_str()]);
    profile.role =
        hints.column(&table.name, &column.name).role.unwrap_or_else(|| role::infer(&profile, rows, &probed, is_key));
    profile.sensitive = !hints.reading.show_sensitive_values && sensitive::is_sensitive(&profile, rows, &probed);
    if profile.role == Role::Id || profile.sensitive {
        warnings.clear();
    }
    if profile.sensitive {
        (profile.min, profile.max, profile.mean, profile.distribution) = (Value::Null, Value::Null, None, None);
        profile.commonest.clear();
    }
    let values = profile.commonest.iter_mut().map(|frequency| &mut frequency.value);
    values
        .chain([&mut profile.min, &mut profile.max])
        .for_each(|value| *value = displayed(std::mem::take(value), hints));
    warnings.extend(warnings::of_column(&profile, rows));
    Ok((profile, warnings))
}

/// The first values that are not missing.
fn probe(column: &Column) -> Result<Vec<Value>> {
    let mut values = Vec::new();
    for chunk in column.load().take_while(|_| column.kind == ColumnType::String || column.kind == ColumnType::Integer) {
        let chunk = chunk?;
        let present = (0..chunk.len()).filter(|&row| !chunk.is_null(row)).take(PROBED_VALUES - values.len());
        values.extend(present.map(|row| chunk.value(column.kind, row)));
        if values.len() == PROBED_VALUES {
            break;
        }
    }
    Ok(values)
}

fn displayed(value: Value, hints: &Hints) -> Value {
    let Value::Text(text) = value else { return value };
    let text = if hints.reading.show_sensitive_values { text } else { sonde_protocol::masked(&text) };
    Value::Text(sonde_protocol::head(&text, MAX_SHOWN_BYTES))
}

fn sample(table: &Table, profiles: &[ColumnProfile], hints: &Hints) -> Result<Rows> {
    let mut rows = vec![Vec::new(); table.rows().min(SAMPLE_ROWS)];
    for (column, profile) in table.columns.iter().zip(profiles) {
        let mut unfilled = rows.iter_mut().peekable();
        for chunk in column.load() {
            let chunk = chunk?;
            for (index, row) in (0..chunk.len()).zip(&mut unfilled) {
                let is_hidden = profile.sensitive && !chunk.is_null(index);
                row.push(if is_hidden {
                    sonde_protocol::MASK.into()
                } else {
                    displayed(chunk.value(column.kind, index), hints)
                });
            }
            if unfilled.peek().is_none() {
                break;
            }
        }
    }
    Ok(Rows { columns: profiles.iter().map(|column| column.name.clone()).collect(), rows, total_rows: table.rows() })
}
