//! A query's batches as a result table, and as CSV.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use datafusion::arrow::array::{ArrayRef, AsArray, RecordBatch};
use datafusion::arrow::compute::{CastOptions, cast_with_options};
use datafusion::arrow::csv::WriterBuilder;
use datafusion::arrow::datatypes::{DataType, Date32Type, Float64Type, Int64Type, TimeUnit, TimestampMicrosecondType};
use datafusion::arrow::util::display::{DurationFormat, FormatOptions};
use datafusion::common::Result;
use datafusion::execution::SendableRecordBatchStream;
use futures::{StreamExt, TryStreamExt};
use itertools::Itertools;
use rayon::prelude::*;
use sonde_protocol::{ColumnType, MAX_TABLE_ROWS, Rows, Value};

use crate::chunk::int_value;
use crate::read::names;

/// Each batch is spelled by one thread.
const BATCHES_AT_ONCE: usize = 8;

pub async fn collect(batches: SendableRecordBatchStream, whole: Option<&Path>) -> Result<Rows> {
    let columns = names::unique(batches.schema().fields().iter().map(|field| field.name().clone()));
    let mut file = whole.map(File::create).transpose()?;
    if let Some(file) = &mut file {
        csv::Writer::from_writer(file).write_record(&columns).map_err(std::io::Error::from)?;
    }
    let mut table = Rows { columns, ..Rows::default() };
    let mut groups = batches.map(|batch| plain(&batch?)).try_chunks(BATCHES_AT_ONCE);
    while let Some(group) = groups.try_next().await.map_err(|error| error.1)? {
        for batch in &group {
            let shown = 0..batch.num_rows().min(MAX_TABLE_ROWS - table.rows.len());
            table.rows.extend(shown.map(|row| batch.columns().iter().map(|column| value(column, row)).collect_vec()));
            table.total_rows += batch.num_rows();
        }
        if let Some(file) = &mut file {
            let pieces: Vec<_> = group.par_iter().map(as_csv).collect::<Result<_>>()?;
            pieces.iter().try_for_each(|piece| file.write_all(piece))?;
        }
    }
    whole.filter(|_| !table.is_cut()).map(std::fs::remove_file).transpose()?;
    Ok(table)
}

/// With only the types that a table has.
fn plain(batch: &RecordBatch) -> Result<RecordBatch> {
    let columns = batch.columns().iter().map(|column| {
        let kind = match column.data_type() {
            DataType::Dictionary(_, values) => values,
            kind => kind,
        };
        let plain = match kind {
            DataType::Boolean => DataType::Boolean,
            DataType::Date32 | DataType::Date64 => DataType::Date32,
            DataType::Timestamp(..) => DataType::Timestamp(TimeUnit::Microsecond, None),
            kind if kind.is_integer() => DataType::Int64,
            kind if kind.is_numeric() => DataType::Float64,
            _ => DataType::Utf8View,
        };
        let format_options = FormatOptions::new().with_duration_format(DurationFormat::Pretty);
        cast_with_options(column, &plain, &CastOptions { safe: false, format_options })
    });
    let named = columns.map_ok(|column| ("", column, true));
    Ok(named.process_results(|columns| RecordBatch::try_from_iter_with_nullable(columns))??)
}

fn value(column: &ArrayRef, row: usize) -> Value {
    match column.data_type() {
        _ if column.is_null(row) => Value::Null,
        DataType::Boolean => column.as_boolean().value(row).into(),
        DataType::Date32 => int_value(ColumnType::Date, column.as_primitive::<Date32Type>().value(row).into()),
        DataType::Timestamp(..) => {
            int_value(ColumnType::Datetime, column.as_primitive::<TimestampMicrosecondType>().value(row))
        }
        DataType::Int64 => Value::Integer(column.as_primitive::<Int64Type>().value(row)),
        DataType::Float64 => column.as_primitive::<Float64Type>().value(row).into(),
        _ => column.as_string_view().value(row).into(),
    }
}

fn as_csv(batch: &RecordBatch) -> Result<Vec<u8>> {
    let mut writer = WriterBuilder::new().with_header(false).build(Vec::new());
    writer.write(batch)?;
    Ok(writer.into_inner())
}
