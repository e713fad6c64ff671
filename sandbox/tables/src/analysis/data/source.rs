//! Loads one column at a time, from tables that are still at hand or from a snapshot's files.

use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use itertools::Itertools;
use sonde_protocol::{ColumnType, Failure, Reason, table_file};

use super::{Groups, Variable};
use crate::analysis::Result;
use crate::chunk::{Chunk, MICROS_PER_DAY, NULL_CODE, NULL_INT};
use crate::read::{ParquetFile, suggestion};
use crate::{Saved, Table};

/// Past this a float loses digits, so such integers are only told apart, like text.
const EXACT: u64 = 1 << 53;

pub trait Source: Sync {
    fn table_names(&self) -> Vec<&str>;
    fn rows(&self, table: usize) -> Result<usize>;
    fn columns(&self, table: usize) -> Result<Vec<(&str, ColumnType)>>;
    fn each_chunk(&self, table: usize, column: &str, take: &mut dyn FnMut(&Chunk)) -> anyhow::Result<()>;

    /// The named table, or else the first.
    fn table(&self, name: Option<&str>) -> Result<usize> {
        let names = self.table_names();
        names.iter().position(|own| name.is_none_or(|name| name == *own)).ok_or_else(|| {
            Failure::new(
                Reason::UnknownTable,
                format!("there is no table {:?}; the tables are {}", name.unwrap_or(""), names.join(", ")),
            )
        })
    }

    /// `picks` are rows in rising order; None means all.
    fn load(&self, table: usize, name: &str, picks: Option<&[u32]>) -> Result<Variable> {
        let columns = self.columns(table)?;
        let Some(&(_, kind)) = columns.iter().find(|(own, _)| *own == name) else {
            let nearest = suggestion(name, columns.iter().map(|(own, _)| *own));
            return Err(Failure::new(Reason::UnknownColumn, format!("there is no column {name:?}{nearest}")));
        };
        let rows = picks.map_or(self.rows(table)?, <[u32]>::len);
        let visit = |take: &mut dyn FnMut(&Chunk, &[usize])| {
            let (mut start, mut rest) = (0, picks);
            let visited = self.each_chunk(table, name, &mut |chunk| {
                let end = start + chunk.len();
                let own =
                    rest.as_mut().and_then(|rest| rest.split_off(..rest.partition_point(|&row| (row as usize) < end)));
                take(
                    chunk,
                    &own.map_or_else(
                        || (0..chunk.len()).collect_vec(),
                        |own| own.iter().map(|&row| row as usize - start).collect(),
                    ),
                );
                start = end;
            });
            visited.map_err(broken)
        };
        if kind != ColumnType::String {
            let (mut numbers, mut is_exact) = (Vec::with_capacity(rows), true);
            let scale = if kind == ColumnType::Datetime { MICROS_PER_DAY as f64 } else { 1.0 };
            visit(&mut |chunk, rows| {
                numbers.extend(rows.iter().map(|&row| chunk.number(row) / scale));
                if let (Chunk::Ints(values), ColumnType::Integer) = (chunk, kind) {
                    is_exact &= values.iter().all(|&value| value == NULL_INT || value.unsigned_abs() <= EXACT);
                }
            })?;
            if is_exact {
                return Ok(Variable::of_numbers(kind, numbers));
            }
        }
        let (mut labels, mut codes) =
            (IndexSet::<Arc<str>, foldhash::fast::FixedState>::default(), Vec::with_capacity(rows));
        let mut code =
            |label: &str| labels.get_index_of(label).unwrap_or_else(|| labels.insert_full(label.into()).0) as u32;
        visit(&mut |chunk, rows| {
            let Chunk::Texts(texts) = chunk else {
                codes.extend(rows.iter().map(|&row| {
                    if chunk.is_null(row) { NULL_CODE } else { code(&chunk.value(kind, row).to_string()) }
                }));
                return;
            };
            let mut known = vec![None; texts.ends.len()];
            codes.extend(rows.iter().map(|&row| {
                let own = texts.codes[row];
                known
                    .get_mut(own as usize)
                    .map_or(NULL_CODE, |known| *known.get_or_insert_with(|| code(texts.entry(own))))
            }));
        })?;
        Ok(Variable::of_groups(Groups { codes, labels: labels.into_iter().collect() }))
    }
}

fn broken(error: impl std::fmt::Display) -> Failure {
    Failure::new(Reason::RuntimeError, format!("the snapshot cannot be read: {error:#}"))
}

impl Source for &[Table] {
    fn table_names(&self) -> Vec<&str> {
        self.iter().map(|table| table.name.as_str()).collect()
    }

    fn rows(&self, table: usize) -> Result<usize> {
        Ok(self[table].rows())
    }

    fn columns(&self, table: usize) -> Result<Vec<(&str, ColumnType)>> {
        Ok(self[table].columns.iter().map(|column| (column.name.as_str(), column.kind)).collect())
    }

    fn each_chunk(&self, table: usize, column: &str, take: &mut dyn FnMut(&Chunk)) -> anyhow::Result<()> {
        let mut chunks =
            self[table].columns.iter().filter(|own| own.name == column).flat_map(crate::table::Column::load);
        Ok(chunks.try_for_each(|chunk| chunk.map(|chunk| take(&chunk)))?)
    }
}

/// A snapshot's files, each opened when it is first needed.
pub struct Files<'a> {
    saved: &'a Saved<'a>,
    opened: Vec<OnceLock<Result<ParquetFile>>>,
}

impl<'a> Files<'a> {
    pub fn new(saved: &'a Saved<'a>) -> Self {
        Self { saved, opened: saved.tables.iter().map(|_| OnceLock::new()).collect() }
    }

    fn file(&self, table: usize) -> Result<&ParquetFile> {
        let open = || ParquetFile::open(&self.saved.folder.join(table_file(table))).map_err(broken);
        self.opened[table].get_or_init(open).as_ref().map_err(Clone::clone)
    }
}

impl Source for Files<'_> {
    fn table_names(&self) -> Vec<&str> {
        self.saved.tables.iter().map(String::as_str).collect()
    }

    fn rows(&self, table: usize) -> Result<usize> {
        Ok(self.file(table)?.rows())
    }

    fn columns(&self, table: usize) -> Result<Vec<(&str, ColumnType)>> {
        let file = self.file(table)?;
        Ok(file.names().map(|name| (name, file.kind(name).unwrap_or_default())).collect())
    }

    fn each_chunk(&self, table: usize, column: &str, take: &mut dyn FnMut(&Chunk)) -> anyhow::Result<()> {
        let file = self.file(table)?;
        let kind = file.kind(column).unwrap_or_default();
        for group in file.row_groups() {
            for chunk in file.chunks(column, kind, group)? {
                take(&chunk?);
            }
        }
        Ok(())
    }
}
