//! Whole columns, in the two shapes that statistics need.

use std::path::Path;

use indexmap::IndexSet;
use sonde_protocol::{ColumnType, Failure, Reason};

use crate::chunk::{Chunk, MICROS_PER_DAY, NULL_CODE};
use crate::read::{ParquetFile, suggestion};

#[derive(Default)]
pub struct Groups {
    pub codes: Vec<u32>,
    pub labels: IndexSet<String>,
}

impl Groups {
    pub fn extend(&mut self, chunk: &Chunk, kind: ColumnType, rows: impl Iterator<Item = usize>) {
        for row in rows {
            let code = (!chunk.is_null(row)).then(|| self.labels.insert_full(chunk.value(kind, row).to_string()).0);
            self.codes.push(code.map_or(NULL_CODE, |code| code as u32));
        }
    }
}

/// Times become days since 1970.
pub fn number(chunk: &Chunk, kind: ColumnType, row: usize) -> f64 {
    chunk.number(row) / if kind == ColumnType::Datetime { MICROS_PER_DAY as f64 } else { 1.0 }
}

/// A snapshot's table. Only the columns that a recipe names are read.
pub struct Stored(ParquetFile);

fn broken(error: impl std::fmt::Display) -> Failure {
    Failure::new(Reason::Infrastructure, format!("the snapshot cannot be read: {error:#}"))
}

impl Stored {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        ParquetFile::open(path).map(Self).map_err(broken)
    }

    pub fn kind(&self, name: &str) -> Result<ColumnType, Failure> {
        self.0.kind(name).ok_or_else(|| {
            Failure::new(
                Reason::UnknownColumn,
                format!("there is no column {name:?}{}", suggestion(name, self.0.names())),
            )
        })
    }

    fn each(&self, name: &str, mut take: impl FnMut(&Chunk, ColumnType)) -> Result<(), Failure> {
        let kind = self.kind(name)?;
        for group in self.0.row_groups() {
            self.0.chunks(name, kind, group).map_err(broken)?.iter().for_each(|chunk| take(chunk, kind));
        }
        Ok(())
    }

    pub fn numbers(&self, name: &str, is_time: bool) -> Result<Vec<f64>, Failure> {
        let kind = self.kind(name)?;
        if kind == ColumnType::String || kind.is_temporal() != is_time {
            let wanted = if is_time { "dates" } else { "numbers" };
            return Err(Failure::new(Reason::TypeError, format!("column {name:?} is of type {kind}, not {wanted}")));
        }
        let mut values = Vec::with_capacity(self.0.rows());
        self.each(name, |chunk, kind| values.extend((0..chunk.len()).map(|row| number(chunk, kind, row))))?;
        Ok(values)
    }

    pub fn groups(&self, name: &str) -> Result<Groups, Failure> {
        let mut groups = Groups::default();
        self.each(name, |chunk, kind| groups.extend(chunk, kind, 0..chunk.len()))?;
        Ok(groups)
    }
}
