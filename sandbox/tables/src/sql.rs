//! Runs one query on a snapshot with polars' streaming engine.

use std::fs::File;
use std::path::Path;
use std::sync::Mutex;

use polars::prelude::*;
use polars::sql::SQLContext;
use sonde_protocol::{ColumnType, Failure, MAX_TABLE_ROWS, Output, Reason, Rows, Value, WHOLE_TABLE_FILE};

use crate::Saved;
use crate::chunk::int_value;

/// A result past [`MAX_TABLE_ROWS`] is cut, and written whole into `outputs`.
pub fn run_sql(query: &str, snapshot: &Saved, outputs: &Path) -> Result<Output, Failure> {
    let table = collect(query, snapshot, &outputs.join(WHOLE_TABLE_FILE)).map_err(|error| classify(&error))?;
    let facts = match &table.rows[..] {
        [row] => table.columns.iter().cloned().zip(row.iter().cloned()).collect(),
        _ => sonde_protocol::Facts::new(),
    };
    Ok(Output { facts, table: Some(table), ..Output::default() })
}

fn collect(query: &str, snapshot: &Saved, whole: &Path) -> PolarsResult<Rows> {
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
    let mut file = csv::Writer::from_writer(File::create(whole)?);
    file.write_record(&columns).map_err(std::io::Error::from)?;
    let state = Arc::new(Mutex::new((Rows { columns, ..Rows::default() }, file)));
    let shared = state.clone();
    let take = move |batch: DataFrame| {
        let (table, file) = &mut *shared.lock().expect("no batch panicked");
        for index in 0..batch.height() {
            let row = batch.columns().iter().map(|column| column.get(index).map(|cell| value(&cell)));
            let row = row.collect::<PolarsResult<Vec<_>>>()?;
            file.write_record(row.iter().map(ToString::to_string)).map_err(std::io::Error::from)?;
            table.total_rows += 1;
            if table.rows.len() < MAX_TABLE_ROWS {
                table.rows.push(row.into_iter().map(bounded).collect());
            }
        }
        file.flush()?;
        Ok(false)
    };
    plan.sink_batches(PlanCallback::new(take), true, None)?.collect_with_engine(Engine::Streaming)?;
    let table = std::mem::take(&mut state.lock().expect("no batch panicked").0);
    if !table.is_cut() {
        std::fs::remove_file(whole)?;
    }
    Ok(table)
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
