//! Runs one query on a snapshot, with DataFusion. [`dialect`] adapts its text, and [`operators`] its types.

mod dialect;
mod operators;
mod rows;

use std::path::Path;
use std::sync::Arc;

use datafusion::arrow::datatypes::DataType;
use datafusion::arrow::error::ArrowError;
use datafusion::common::{DataFusionError, Result, SchemaError, TableReference, exec_datafusion_err};
use datafusion::execution::{FunctionRegistry, SendableRecordBatchStream};
use datafusion::prelude::{ParquetReadOptions, SQLOptions, SessionContext};
use sonde_protocol::{Facts, Failure, Output, Reason};
use url::Url;

use crate::Saved;
use crate::read::suggestion;

/// A result past [`sonde_protocol::MAX_TABLE_ROWS`] is cut, and written as CSV to `whole`, if that is given.
pub fn run_sql(query: &str, snapshot: &Saved, whole: Option<&Path>) -> Result<Output, Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().build().map_err(|error| Failure::from(&error))?;
    let table = runtime.block_on(async { rows::collect(batches(query, snapshot).await?, whole).await });
    let table = table.map_err(|error| classify(&error))?;
    let facts = match &table.rows[..] {
        [row] => table.columns.iter().cloned().zip(row.iter().cloned()).collect(),
        _ => Facts::new(),
    };
    Ok(Output { facts, table: Some(table), ..Output::default() })
}

async fn batches(query: &str, snapshot: &Saved<'_>) -> Result<SendableRecordBatchStream> {
    let mut context = SessionContext::new_with_config(dialect::settings());
    context.register_expr_planner(Arc::new(operators::Operators))?;
    let state = context.state();
    let mut statement = state.sql_to_statement(query, &state.config_options().sql_parser.dialect)?;
    let mut flags = Vec::new();
    for name in state.resolve_table_references(&statement)? {
        let is_named = |own: &str| own == name.table() || name.table() == "data" && snapshot.tables.len() == 1;
        let Some((_, path)) = snapshot.files().find(|(own, _)| is_named(own)) else { continue };
        // A plain path would be taken for a glob.
        let url = Url::from_file_path(std::path::absolute(path)?)
            .map_err(|()| exec_datafusion_err!("the snapshot's path is no URL"))?;
        let table = TableReference::bare(name.table());
        context.register_parquet(table.clone(), url, ParquetReadOptions::default()).await?;
        let schema = context.table_provider(table).await?.schema();
        let own = schema.fields().iter().filter(|field| *field.data_type() == DataType::Boolean);
        flags.extend(own.map(|field| field.name().clone()));
    }
    dialect::adapt(&mut statement, &flags)?;
    let plan = state.statement_to_plan(statement).await?;
    SQLOptions::new().with_allow_ddl(false).with_allow_dml(false).with_allow_statements(false).verify_plan(&plan)?;
    context.execute_logical_plan(plan).await?.execute_stream().await
}

fn classify(error: &DataFusionError) -> Failure {
    let (root, whole) = (error.find_root(), error.to_string());
    let message = root.message();
    let reason = match root {
        DataFusionError::SchemaError(fault, _) => match &**fault {
            SchemaError::FieldNotFound { field, valid_fields } => {
                let nearest = suggestion(&field.name, valid_fields.iter().map(|own| own.name.as_str()));
                let message = format!("there is no column {:?}{nearest}", field.flat_name());
                return Failure::new(Reason::UnknownColumn, message);
            }
            _ => Reason::RuntimeError,
        },
        DataFusionError::IoError(error) => Failure::from(error).reason,
        _ if message.contains("ScalarSubquery") || message.contains("orrelated") => {
            return Failure::new(Reason::SyntaxError, "write this correlated subquery as a join or a window function");
        }
        DataFusionError::SQL(..) | DataFusionError::NotImplemented(_) => Reason::SyntaxError,
        DataFusionError::ArrowError(error, _) if matches!(**error, ArrowError::CastError(_)) => Reason::TypeError,
        _ if message.starts_with("table '") => Reason::UnknownTable,
        _ if whole.contains("coerc") || whole.contains("argument type") => Reason::TypeError,
        _ => Reason::RuntimeError,
    };
    Failure::new(reason, message)
}
