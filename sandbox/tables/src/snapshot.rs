//! The Parquet files that programs run on.

use std::fs::File;
use std::io::BufWriter;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use polars::prelude::*;
use rayon::prelude::*;
use sonde_protocol::{ColumnType, digest_of_stream, table_file};

use crate::chunk::{Chunk, NULL_CODE, NULL_INT};
use crate::shelf::Shelved;
use crate::table::{self, Table};

const CELLS_PER_ROW_GROUP: usize = 2_000_000;
/// Bounds a row group of long texts, which have few rows in each chunk.
const CHUNKS_PER_ROW_GROUP: usize = 64;

/// A snapshot's folder, and the names of its tables in the order of their files.
pub struct Saved<'a> {
    pub folder: &'a Path,
    pub tables: &'a [String],
}

impl Saved<'_> {
    pub(crate) fn files(&self) -> impl Iterator<Item = (&str, PathBuf)> {
        self.tables.iter().enumerate().map(|(index, name)| (name.as_str(), self.folder.join(table_file(index))))
    }
}

/// Writes each table into `folder`, and returns the files' digests.
pub fn save(tables: &[Table], folder: &Path) -> Result<Vec<String>> {
    let write = |(index, table): (usize, &Table)| {
        let path = folder.join(table_file(index));
        let mut file = BufWriter::new(File::create(&path)?);
        let mut writer = ParquetWriter::new(&mut file)
            .with_compression(ParquetCompression::Lz4Raw)
            .batched(frame(table, 0..0)?.schema())?;
        for group in row_groups(table) {
            writer.write_batch(&frame(table, group)?)?;
        }
        writer.finish()?;
        drop(writer);
        file.into_inner()?;
        Ok(digest_of_stream(File::open(path)?)?)
    };
    tables.iter().enumerate().map(write).collect()
}

fn row_groups(table: &Table) -> Vec<Range<usize>> {
    let (mut groups, mut start, mut cells) = (Vec::new(), 0, 0);
    for (index, rows) in table.chunk_rows.iter().enumerate() {
        cells += rows * table.columns.len();
        let end = index + 1;
        if cells >= CELLS_PER_ROW_GROUP || end - start == CHUNKS_PER_ROW_GROUP || end == table.chunk_rows.len() {
            groups.push(start..end);
            (start, cells) = (end, 0);
        }
    }
    groups
}

fn frame(table: &Table, chunks: Range<usize>) -> Result<DataFrame> {
    let columns = table.columns.par_iter().map(|column| series(column, chunks.clone()).map(Column::from));
    Ok(DataFrame::new_infer_height(columns.collect::<Result<_>>()?)?)
}

fn series(column: &table::Column, range: Range<usize>) -> Result<Series> {
    let chunks: Vec<_> = column.chunks[range].iter().map(Shelved::load).try_collect()?;
    let name = PlSmallStr::from_str(&column.name);
    let (mut ints, mut floats, mut texts) =
        (Vec::new(), Vec::new(), Series::new_empty(name.clone(), &DataType::String));
    for chunk in &chunks {
        match &**chunk {
            Chunk::Ints(values) => ints.extend(values.iter().map(|&value| (value != NULL_INT).then_some(value))),
            Chunk::Floats(values) => floats.extend(values.iter().map(|&value| (!value.is_nan()).then_some(value))),
            // Rows point into the dictionary, so a long text that repeats is held once.
            Chunk::Texts(values) => {
                let codes: IdxCa = values.codes.iter().map(|&code| (code != NULL_CODE).then_some(code)).collect();
                texts.append_owned(values.entries().collect::<StringChunked>().into_series().take(&codes)?)?;
            }
        }
    }
    Ok(match column.kind {
        ColumnType::Float => Series::new(name, floats),
        ColumnType::String => texts.rechunk(),
        ColumnType::Integer => Series::new(name, ints),
        ColumnType::Boolean => Series::new(name, ints).cast(&DataType::Boolean)?,
        ColumnType::Date => Series::new(name, ints).cast(&DataType::Int32)?.into_date(),
        ColumnType::Datetime => Series::new(name, ints).into_datetime(TimeUnit::Microseconds, None),
    })
}
