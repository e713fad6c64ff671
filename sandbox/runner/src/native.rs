//! The child that runs a recipe or SQL. It is this same binary, started again behind the wall.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use sonde_protocol::{Outcome, Program, WHOLE_TABLE_FILE};
use sonde_tables::Saved;

use crate::outputs::OUTCOME_FILE;

pub(crate) const ARGUMENT: &str = "run-confined-program";
/// Set where nobody wants the whole of a table that is cut. The Python harness heeds it too.
pub(crate) const FIRST_ROWS_ONLY: &str = "SONDE_FIRST_ROWS_ONLY";

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub program: Program,
    pub snapshot: PathBuf,
    pub tables: Vec<String>,
}

/// Any binary that starts a [`crate::Sandbox`] calls this first. It is None unless this process is such a child.
pub fn serve_if_asked() -> Option<Result<()>> {
    (std::env::args_os().nth(1)? == ARGUMENT).then(serve)
}

fn serve() -> Result<()> {
    let Request { program, snapshot, tables } = serde_json::from_reader(std::io::stdin().lock())?;
    let saved = Saved { folder: &snapshot, tables: &tables };
    let whole_table = std::env::var_os(FIRST_ROWS_ONLY).is_none().then_some(Path::new(WHOLE_TABLE_FILE));
    let result = match &program {
        Program::Recipe(recipe) => sonde_tables::run_recipe(recipe, &saved),
        Program::Sql(query) => sonde_tables::run_sql(query, &saved, whole_table),
        Program::Python(_) => bail!("Python has a harness of its own"),
    };
    std::fs::write(OUTCOME_FILE, serde_json::to_vec(&Outcome::from(result))?).context(OUTCOME_FILE)
}
