//! Runs one query on a snapshot with polars' streaming engine.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;

use polars::prelude::*;
use polars::sql::SQLContext;
use rayon::prelude::*;
use sonde_protocol::{ColumnType, Failure, MAX_TABLE_ROWS, Output, Reason, Rows, Value};

use crate::Saved;
use crate::chunk::int_value;

/// Each is spelled by one thread.
const ROWS_PER_PIECE: usize = 4096;

/// A result past [`MAX_TABLE_ROWS`] is cut, and written as CSV to `whole`, if that is given.
pub fn run_sql(query: &str, snapshot: &Saved, whole: Option<&Path>) -> Result<Output, Failure> {
    let table = collect(query, snapshot, whole).map_err(|error| classify(&error))?;
    let facts = match &table.rows[..] {
        [row] => table.columns.iter().cloned().zip(row.iter().cloned()).collect(),
        _ => sonde_protocol::Facts::new(),
    };
    Ok(Output { facts, table: Some(table), ..Output::default() })
}

fn collect(query: &str, snapshot: &Saved, whole: Option<&Path>) -> PolarsResult<Rows> {
    let mut context = SQLContext::new();
    for (name, path) in snapshot.files() {
        let arguments = ScanArgsParquet { glob: false, ..ScanArgsParquet::default() };
        let scan = LazyFrame::scan_parquet(PlRefPath::try_from_path(&path)?, arguments)?;
        if snapshot.tables.len() == 1 {
            context.register("data", scan.clone());
        }
        context.register(name, scan);
    }
    let mut plan = context.execute(query)?;
    let columns: Vec<_> = plan.collect_schema()?.iter_names().map(ToString::to_string).collect();
    let mut file = whole.map(File::create).transpose()?;
    if let Some(file) = &mut file {
        csv::Writer::from_writer(file).write_record(&columns).map_err(std::io::Error::from)?;
    }
    let table = Arc::new(Mutex::new(Rows { columns, ..Rows::default() }));
    let shared = table.clone();
    let take = move |batch: DataFrame| {
        let table = &mut *shared.lock().expect("no batch panicked");
        for index in 0..batch.height().min(MAX_TABLE_ROWS - table.rows.len()) {
            let row = batch.columns().iter().map(|column| column.get(index).map(|cell| bounded(value(&cell))));
            table.rows.push(row.collect::<PolarsResult<_>>()?);
        }
        table.total_rows += batch.height();
        if let Some(mut file) = file.as_ref() {
            let starts = (0..batch.height()).into_par_iter().step_by(ROWS_PER_PIECE);
            let pieces = starts.map(|start| as_csv(batch.slice(start as i64, ROWS_PER_PIECE)));
            pieces
                .collect::<csv::Result<Vec<_>>>()
                .map_err(std::io::Error::from)?
                .iter()
                .try_for_each(|piece| file.write_all(piece))?;
        }
        Ok(false)
    };
    plan.sink_batches(PlanCallback::new(take), true, None)?.collect_with_engine(Engine::Streaming)?;
    let table = std::mem::take(&mut *table.lock().expect("no batch panicked"));
    whole.filter(|_| !table.is_cut()).map(std::fs::remove_file).transpose()?;
    Ok(table)
}

fn as_csv(mut rows: DataFrame) -> csv::Result<Vec<u8>> {
    rows.rechunk_mut();
    let mut columns = rows.materialized_column_iter().map(Series::iter).collect::<Vec<_>>();
    let (mut writer, mut spelled) = (csv::Writer::from_writer(Vec::new()), Vec::new());
    for _ in 0..rows.height() {
        for cell in columns.iter_mut().filter_map(Iterator::next) {
            if let AnyValue::String(text) = cell {
                writer.write_field(text)?;
            } else {
                spelled.clear();
                write!(spelled, "{}", value(&cell))?;
                writer.write_field(&spelled)?;
            }
        }
        writer.write_record(None::<&[u8]>)?;
    }
    Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

fn bounded(value: Value) -> Value {
    if let Value::Text(text) = value { text.into() } else { value }
}

pub(crate) fn value(cell: &AnyValue) -> Value {
    match *cell {
        AnyValue::Null => Value::Null,
        AnyValue::Boolean(value) => value.into(),
        AnyValue::Date(days) => int_value(ColumnType::Date, days.into()),
        AnyValue::Datetime(time, unit, _) | AnyValue::DatetimeOwned(time, unit, _) => {
            int_value(ColumnType::Datetime, crate::read::micros(time, unit))
        }
        _ if cell.is_integer() => cell.extract().map_or_else(|| cell.str_value().as_ref().into(), Value::Integer),
        _ if cell.is_float() || cell.dtype().is_decimal() => cell.extract::<f64>().map_or(Value::Null, Value::from),
        _ => Value::Text(cell.str_value().into_owned()),
    }
}

fn classify(error: &PolarsError) -> Failure {
    let text = error.to_string();
    let reason = match error {
        PolarsError::Context { error, .. } | PolarsError::ExprContext { error, .. } => classify(error).reason,
        PolarsError::ColumnNotFound(_) | PolarsError::SchemaFieldNotFound(_) => Reason::UnknownColumn,
        PolarsError::IO { error, .. } => Failure::from(&**error).reason,
        _ if text.contains("relation '") || text.contains("no table or") => Reason::UnknownTable,
        PolarsError::SQLSyntax(_) | PolarsError::SQLInterface(_) => Reason::SyntaxError,
        PolarsError::SchemaMismatch(_) | PolarsError::InvalidOperation(_) => Reason::TypeError,
        _ if text.contains("cannot compare") => Reason::TypeError,
        _ => Reason::RuntimeError,
    };
    // What follows the first paragraph is the query plan, with the sandbox's paths in it.
    Failure::new(reason, text.split("\n\n").next().unwrap_or_default())
}
