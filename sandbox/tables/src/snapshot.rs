//! The Parquet files that programs run on.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use itertools::Itertools;
use polars::prelude::*;
use polars_arrow::array::{DictionaryArray, MutableBinaryViewArray, PrimitiveArray};
use polars_arrow::types::NativeType;
use polars_parquet::write::fallible_streaming_iterator::convert;
use polars_parquet::write::{
    CompressedPage, CompressionOptions, DynIter, DynStreamingIterator, Encoding, FileWriter, ParquetType, Version,
    WriteOptions, array_to_columns, compress,
};
use rayon::prelude::*;
use sonde_protocol::{ColumnType, digest_of_stream, table_file};

use crate::chunk::{Chunk, NULL_CODE, NULL_INT, Seen};
use crate::shelf::Shelved;
use crate::table::{self, Table};

const ROW_GROUP_BYTES: usize = 16 << 20;
/// A dictionary is one page, which a reader must hold whole.
const MAX_DICTIONARY_BYTES: usize = 4 << 20;
const OPTIONS: WriteOptions = WriteOptions {
    statistics: StatisticsOptions {
        min_value: false,
        max_value: false,
        distinct_count: false,
        null_count: false,
        binary_statistics_truncate_length: None,
    },
    version: Version::V1,
    compression: CompressionOptions::Lz4Raw,
    data_page_size: None,
};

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
    let save = |(index, table): (usize, &Table)| {
        let path = folder.join(table_file(index));
        write(table, File::create(&path)?)?;
        Ok(digest_of_stream(File::open(path)?)?)
    };
    tables.iter().enumerate().map(save).collect()
}

fn write(table: &Table, file: File) -> Result<()> {
    // Text is declared as pandas holds it, which saves Python a copy.
    let field = |column: &table::Column| {
        type_of(column.kind).to_arrow_field(column.name.as_str().into(), CompatLevel::oldest())
    };
    let mut writer = FileWriter::try_new(BufWriter::new(file), table.columns.iter().map(field).collect(), OPTIONS)?;
    for group in row_groups(table) {
        let columns = table.columns.par_iter().zip(writer.parquet_schema().fields()).with_max_len(1);
        let columns: Vec<_> =
            columns.map(|(column, field)| pages(column, group.clone(), field)).collect::<Result<_>>()?;
        let columns = columns.iter().map(|pages| Ok(DynStreamingIterator::new(convert(pages.iter().map(Ok)))));
        writer.write(table.chunk_rows[group].iter().sum::<usize>() as u64, DynIter::new(columns))?;
    }
    writer.end(None)?;
    Ok(writer.into_inner().flush()?)
}

fn row_groups(table: &Table) -> Vec<Range<usize>> {
    let (mut groups, mut start, mut bytes) = (Vec::new(), 0, 0);
    for end in 1..=table.chunk_rows.len() {
        bytes += table.columns.iter().map(|column| column.chunks[end - 1].bytes()).sum::<usize>();
        if bytes >= ROW_GROUP_BYTES || end == table.chunk_rows.len() {
            groups.push(start..end);
            (start, bytes) = (end, 0);
        }
    }
    groups
}

fn type_of(kind: ColumnType) -> DataType {
    match kind {
        ColumnType::Float => DataType::Float64,
        ColumnType::String => DataType::String,
        ColumnType::Integer => DataType::Int64,
        ColumnType::Boolean => DataType::Boolean,
        ColumnType::Date => DataType::Date,
        ColumnType::Datetime => DataType::Datetime(TimeUnit::Microseconds, None),
    }
}

/// Left to itself, polars would hash every cell in search of a dictionary, and compress on one thread.
fn pages(column: &table::Column, chunks: Range<usize>, field: &ParquetType) -> Result<Vec<CompressedPage>> {
    let chunks: Vec<_> = column.chunks[chunks].iter().map(Shelved::load).try_collect()?;
    let (array, encoding) = match column.kind {
        ColumnType::String => (texts(&chunks)?, Encoding::RleDictionary),
        kind => (numbers(&chunks, kind)?, Encoding::Plain),
    };
    let pages = array_to_columns(array, field.clone(), OPTIONS, &[encoding])?.into_iter().flatten();
    pages.map(|page| Ok(compress(page?, Vec::new(), OPTIONS.compression)?)).collect()
}

fn numbers(chunks: &[Cow<Chunk>], kind: ColumnType) -> Result<ArrayRef> {
    let (mut ints, mut floats) = (Vec::new(), Vec::new());
    for chunk in chunks {
        match &**chunk {
            Chunk::Ints(values) => ints.extend_from_slice(values),
            Chunk::Floats(values) => floats.extend_from_slice(values),
            Chunk::Texts(_) => bail!("a column of numbers holds text"),
        }
    }
    let array = match kind {
        ColumnType::Float => with_nulls(floats, f64::is_nan).boxed(),
        _ => with_nulls(ints, |value| value == NULL_INT).boxed(),
    };
    Ok(Series::from_arrow(PlSmallStr::EMPTY, array)?.cast(&type_of(kind))?.to_arrow(0, CompatLevel::newest()))
}

/// The dictionary's entries are in the order of the rows, so that equal rows make an equal file.
fn texts(chunks: &[Cow<Chunk>]) -> Result<ArrayRef> {
    let (mut entries, mut seen, mut keys) = (MutableBinaryViewArray::<str>::new(), Seen::default(), Vec::new());
    for chunk in chunks {
        let Chunk::Texts(texts) = &**chunk else { bail!("a column of text holds numbers") };
        let mut known = vec![None; texts.ends.len()];
        let mut key = |code: u32| {
            let entry = texts.entry(code);
            seen.get_or(entry.as_bytes(), || {
                entries.push_value(entry);
                entries.len() as u32 - 1
            })
        };
        keys.extend(texts.codes.iter().map(|&code| {
            known.get_mut(code as usize).map_or(NULL_CODE, |known| *known.get_or_insert_with(|| key(code)))
        }));
    }
    let (keys, entries) = (with_nulls(keys, |key| key == NULL_CODE), entries.freeze());
    if entries.total_bytes_len() <= MAX_DICTIONARY_BYTES {
        return Ok(DictionaryArray::try_from_keys(keys, entries.boxed(), false)?.boxed());
    }
    // Polars makes a dictionary of these only if they repeat.
    let rows = Series::from_arrow(PlSmallStr::EMPTY, entries.boxed())?.take(&keys.into())?;
    Ok(rows.to_arrow(0, CompatLevel::newest()))
}

fn with_nulls<T: NativeType>(mut values: Vec<T>, is_null: impl Fn(T) -> bool) -> PrimitiveArray<T> {
    let has_nulls = values.iter().any(|&value| is_null(value));
    let validity = has_nulls.then(|| values.iter().map(|&value| !is_null(value)).collect());
    if has_nulls {
        values.iter_mut().for_each(|value| *value = if is_null(*value) { T::default() } else { *value });
    }
    PrimitiveArray::from_vec(values).with_validity(validity)
}
