//! Parquet files, one column of one row group at a time.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use itertools::Itertools;
use polars::io::parquet::metadata::FileMetadataRef;
use polars::prelude::*;
use rayon::prelude::*;
use sonde_protocol::{ColumnHint, ColumnType, Value};

use super::{check_row, check_width, text, unpack};
use crate::chunk::{Chunk, NULL_INT, Texts, int_value};
use crate::shelf::Shelved;
use crate::{Shelf, Table, table};

const CHUNK_ROWS: usize = 32_768;
const CELLS_PER_BYTE: f64 = 2.0;

pub struct ParquetFile {
    path: PathBuf,
    metadata: FileMetadataRef,
    leaves: IndexMap<String, Leaf>,
}

/// A column, or a field of a struct column.
struct Leaf {
    column: usize,
    fields: Vec<PlSmallStr>,
    dtype: DataType,
}

impl ParquetFile {
    pub fn open(path: &Path) -> Result<Self> {
        let mut reader = ParquetReader::new(File::open(path)?);
        let schema = reader.schema().map_err(anyhow::Error::from).context("the Parquet file is broken or cut short")?;
        let mut leaves = IndexMap::new();
        for (column, field) in schema.iter_values().enumerate() {
            let leaf = Leaf { column, fields: Vec::new(), dtype: DataType::from_arrow_field(field) };
            flatten(field.name.to_string(), leaf, &mut leaves);
        }
        check_width(leaves.len())?;
        Ok(Self { path: path.to_owned(), metadata: reader.get_metadata()?.clone(), leaves })
    }

    /// Goes by the sizes that the file states, since a few bytes can stand for millions of values.
    fn check_size(&self) -> Result<()> {
        let (mut unpacked, mut cells) = (0.0f64, 0.0);
        for group in &self.metadata.row_groups {
            let (rows, columns) = (group.num_rows().max(1) as f64, group.parquet_columns());
            let bytes: f64 = columns.iter().map(|column| column.uncompressed_size() as f64).sum();
            let values: f64 = columns.iter().map(|column| rows.max(column.num_values() as f64)).sum();
            check_row((bytes.max(8.0 * values) / rows) as usize)?;
            (unpacked, cells) = (unpacked + bytes, cells + values);
        }
        // Empty columns take next to no bytes, so their cells count for little.
        let unpacked = unpacked.max(cells / CELLS_PER_BYTE);
        ensure!(unpacked <= unpack::allowance(self.path.metadata()?.len()) as f64, "{}", unpack::past_allowance());
        Ok(())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.leaves.keys().map(String::as_str)
    }

    pub fn rows(&self) -> usize {
        self.metadata.num_rows
    }

    pub fn kind(&self, name: &str) -> Option<ColumnType> {
        self.leaves.get(name).and_then(|leaf| kind_of(&leaf.dtype))
    }

    /// The first row and the length of each row group.
    pub fn row_groups(&self) -> impl Iterator<Item = (usize, usize)> {
        let lengths =
            self.metadata.row_groups.iter().filter_map(|group| Some(group.num_rows()).filter(|&rows| rows > 0));
        lengths.scan(0, |start, rows| Some((std::mem::replace(start, *start + rows), rows)))
    }

    /// One column of one row group, as `kind`.
    pub fn chunks(
        &self,
        name: &str,
        kind: ColumnType,
        (start, rows): (usize, usize),
    ) -> Result<impl Iterator<Item = Result<Chunk>> + use<>> {
        let leaf = self.leaves.get(name).filter(|leaf| leaf.dtype != DataType::Null);
        let series = leaf.map(|leaf| self.series(leaf, start, rows)).transpose()?;
        Ok(cuts(rows).map(move |(offset, rows)| match &series {
            Some(series) => convert(&series.slice(offset as i64, rows), kind),
            None => Ok(Chunk::nulls(kind, rows)),
        }))
    }

    fn series(&self, leaf: &Leaf, start: usize, rows: usize) -> Result<Series> {
        let mut reader = ParquetReader::new(File::open(&self.path)?)
            .read_parallel(ParallelStrategy::None)
            .with_projection(Some(vec![leaf.column]))
            .with_slice(Some((start, rows)));
        reader.set_metadata(self.metadata.clone());
        let column = reader.finish()?.columns()[0].as_materialized_series().clone();
        Ok(leaf.fields.iter().try_fold(column, |series, field| series.struct_()?.field_by_name(field))?)
    }
}

fn cuts(rows: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..rows).step_by(CHUNK_ROWS).map(move |offset| (offset, CHUNK_ROWS.min(rows - offset)))
}

fn flatten(name: String, leaf: Leaf, leaves: &mut IndexMap<String, Leaf>) {
    let DataType::Struct(fields) = &leaf.dtype else {
        let mut free = std::iter::successors(Some(name), |name| Some(format!("{name}_2")));
        leaves.extend(free.find(|name| !leaves.contains_key(name)).map(|name| (name, leaf)));
        return;
    };
    for field in fields {
        let fields = leaf.fields.iter().chain([&field.name]).cloned().collect();
        flatten(format!("{name}.{}", field.name), Leaf { fields, dtype: field.dtype.clone(), ..leaf }, leaves);
    }
}

fn kind_of(dtype: &DataType) -> Option<ColumnType> {
    Some(match dtype {
        DataType::Null => return None,
        DataType::Boolean => ColumnType::Boolean,
        DataType::Date => ColumnType::Date,
        DataType::Datetime(..) => ColumnType::Datetime,
        DataType::Decimal(_, 0) => ColumnType::Integer,
        DataType::Decimal(..) | DataType::Duration(_) => ColumnType::Float,
        _ if dtype.is_float() => ColumnType::Float,
        _ if dtype.is_integer() => ColumnType::Integer,
        _ => ColumnType::String,
    })
}

fn micros(time: i64, unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Nanoseconds => time.div_euclid(1000),
        TimeUnit::Microseconds => time,
        TimeUnit::Milliseconds => time.saturating_mul(1000),
    }
}

/// An integer that does not fit 64 bits with a sign. Its column is read as text instead.
#[derive(Debug, thiserror::Error)]
#[error("an integer is too large")]
struct TooLarge;

fn filled<T: PolarsNumericType>(values: &ChunkedArray<T>, null: T::Native) -> Result<Vec<T::Native>> {
    Ok(values.fill_null_with_values(null)?.rechunk().cont_slice()?.to_vec())
}

fn convert(series: &Series, kind: ColumnType) -> Result<Chunk> {
    let ints = || -> Result<Int64Chunked> {
        let whole = if series.dtype().is_decimal() { series.clone() } else { series.to_physical_repr().into_owned() };
        Ok(whole.strict_cast(&DataType::Int64).map_err(|_| TooLarge)?.i64()?.clone())
    };
    Ok(match (kind, series.dtype()) {
        (ColumnType::String, dtype) if dtype.is_nested() || dtype.is_binary() => {
            let spelled =
                series.rechunk().iter().map(|cell| (!cell.is_null()).then(|| json(cell).to_string())).collect_vec();
            Chunk::Texts(Texts::from_values(spelled.iter().map(Option::as_deref)))
        }
        (ColumnType::String, _) => Chunk::Texts(Texts::from_values(series.cast(&DataType::String)?.str()?.iter())),
        (ColumnType::Float, DataType::Duration(unit)) => {
            let seconds = |span: Option<i64>| span.map_or(f64::NAN, |span| micros(span, *unit) as f64 / 1e6);
            Chunk::Floats(ints()?.iter().map(seconds).collect())
        }
        (ColumnType::Float, _) => Chunk::Floats(filled(series.cast(&DataType::Float64)?.f64()?, f64::NAN)?),
        (ColumnType::Datetime, DataType::Datetime(unit, _)) => {
            Chunk::Ints(filled(&ints()?.apply_values(|time| micros(time, *unit)), NULL_INT)?)
        }
        (ColumnType::Datetime, _) => {
            return convert(&series.cast(&DataType::Datetime(TimeUnit::Microseconds, None))?, kind);
        }
        _ => match ints()? {
            values if values.min() == Some(NULL_INT) => return Err(TooLarge.into()),
            values => Chunk::Ints(filled(&values, NULL_INT)?),
        },
    })
}

/// polars' own spelling of a list is cut short for display.
fn json(cell: AnyValue) -> serde_json::Value {
    match cell.into_static() {
        AnyValue::List(items) | AnyValue::Array(items, _) => items.rechunk().iter().map(json).collect(),
        AnyValue::StructOwned(record) => {
            record.1.iter().map(|field| field.name.to_string()).zip(record.0.into_iter().map(json)).collect()
        }
        AnyValue::BinaryOwned(bytes) => {
            String::from_utf8(bytes).unwrap_or_else(|raw| hex::encode(raw.as_bytes())).into()
        }
        other => serde_json::json!(value(&other)),
    }
}

fn value(cell: &AnyValue) -> Value {
    match *cell {
        AnyValue::Null => Value::Null,
        AnyValue::Boolean(value) => value.into(),
        AnyValue::Date(days) => int_value(ColumnType::Date, days.into()),
        AnyValue::Datetime(time, unit, _) | AnyValue::DatetimeOwned(time, unit, _) => {
            int_value(ColumnType::Datetime, micros(time, unit))
        }
        _ if cell.is_integer() => cell.extract().map_or_else(|| cell.str_value().as_ref().into(), Value::Integer),
        _ if cell.is_float() || cell.dtype().is_decimal() => cell.extract::<f64>().map_or(Value::Null, Value::from),
        _ => Value::Text(cell.str_value().into_owned()),
    }
}

/// The table, and the file that each of its chunks came from.
pub fn read(
    files: &[ParquetFile],
    file_names: &[String],
    hint: &(impl Fn(&str) -> ColumnHint + Sync),
    shelf: &Shelf,
) -> Result<(Table, Vec<usize>)> {
    files.iter().zip(file_names).try_for_each(|(file, name)| file.check_size().with_context(|| name.clone()))?;
    let groups = files.iter().enumerate().flat_map(|(index, file)| file.row_groups().map(move |rows| (index, rows)));
    let groups = groups.collect_vec();
    let names = files.iter().flat_map(ParquetFile::names).unique().filter(|name| !hint(name).exclude).collect_vec();
    check_width(names.len())?;
    let column = |name: &&str| {
        let nulls = hint(name).null_values.unwrap_or_default();
        let load = |kind, retype: Option<&ColumnHint>| -> Result<Vec<Shelved>> {
            let shelve = |chunk: Result<Chunk>| -> Result<Shelved> {
                let chunk = without(chunk?, kind, &nulls);
                if let Chunk::Texts(texts) = &chunk {
                    ensure!(u32::try_from(texts.text.len()).is_ok(), "{CHUNK_ROWS} rows hold over 4 GiB of text");
                    check_row(texts.entries().map(str::len).max().unwrap_or(0))?;
                }
                let retyped = retype.map_or(Ok(None), |hint| text::retype(&chunk, hint))?;
                Ok(shelf.put(retyped.unwrap_or(chunk))?)
            };
            let group = |&(file, rows): &(usize, _)| -> Result<Vec<Shelved>> {
                let chunks = files[file].chunks(name, kind, rows);
                let shelved: Result<Vec<Shelved>> = chunks.and_then(|chunks| chunks.map(shelve).collect());
                shelved.with_context(|| file_names[file].clone())
            };
            Ok(groups.par_iter().map(group).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
        };
        let (own, hint) = (shared_kind(name, files)?, hint(name));
        let mut notes = notes(name, files);
        let (kind, chunks) = match hint.kind.filter(|&wanted| wanted != own) {
            Some(wanted) => (wanted, load(ColumnType::String, Some(&hint))?),
            None => match load(own, None) {
                Err(error) if error.is::<TooLarge>() => {
                    notes.insert(format!("Column {name:?} stays text, since its integers do not fit 64 bits."));
                    (ColumnType::String, load(ColumnType::String, None)?)
                }
                chunks => (own, chunks?),
            },
        };
        Ok((table::Column { name: (*name).to_owned(), kind, chunks, ..Default::default() }, notes))
    };
    let (columns, notes): (Vec<_>, Vec<_>) =
        names.par_iter().map(column).collect::<Result<Vec<_>>>()?.into_iter().unzip();
    let chunks = groups.iter().flat_map(|&(file, (_, rows))| cuts(rows).map(move |(_, rows)| (rows, file)));
    let (chunk_rows, file_of_chunk) = chunks.unzip();
    Ok((Table { columns, chunk_rows, notes: notes.into_iter().flatten().collect(), ..Table::default() }, file_of_chunk))
}

/// The chunk with the values that its owner calls missing taken out.
fn without(mut chunk: Chunk, kind: ColumnType, nulls: &[String]) -> Chunk {
    let rows = (0..if nulls.is_empty() { 0 } else { chunk.len() })
        .filter(|&row| nulls.contains(&chunk.value(kind, row).to_string()))
        .collect_vec();
    match &mut chunk {
        Chunk::Ints(values) => rows.into_iter().for_each(|row| values[row] = NULL_INT),
        Chunk::Floats(values) => rows.into_iter().for_each(|row| values[row] = f64::NAN),
        Chunk::Texts(texts) if !rows.is_empty() => {
            *texts =
                Texts::from_values(texts.iter().map(|text| text.filter(|text| !nulls.iter().any(|null| null == text))))
        }
        Chunk::Texts(_) => {}
    }
    chunk
}

fn shared_kind(name: &str, files: &[ParquetFile]) -> Result<ColumnType> {
    use ColumnType::{Date, Datetime, Float, Integer, String};
    let kinds = files.iter().filter_map(|file| file.kind(name)).dedup();
    let widest = kinds.map(Ok).reduce(|a, b| match (a?, b?) {
        (a, b) if a == b => Ok(a),
        (Integer | Float, Integer | Float) => Ok(Float),
        (Date | Datetime, Date | Datetime) => Ok(Datetime),
        (String, _) | (_, String) => Ok(String),
        (a, b) => bail!("column {name:?} is {a} in one file and {b} in another"),
    });
    widest.unwrap_or(Ok(String))
}

fn notes(name: &str, files: &[ParquetFile]) -> BTreeSet<String> {
    let note = |file: &ParquetFile| match file.leaves.get(name).map(|leaf| &leaf.dtype) {
        None => Some("is not in every file, and is missing for the rows of those that lack it"),
        Some(DataType::Datetime(_, Some(_))) => Some("has a time zone, and was converted to UTC"),
        Some(DataType::Decimal(16.., 1..)) => Some("holds long decimals, which were rounded to about 16 digits"),
        Some(DataType::Duration(_)) => Some("holds durations, which were read as seconds"),
        Some(dtype) if dtype.is_nested() || dtype.is_binary() => {
            Some("holds lists or bytes, which were kept as JSON text")
        }
        Some(_) => None,
    };
    files.iter().filter_map(note).map(|note| format!("Column {name:?} {note}.")).collect()
}
