//! The child that runs a recipe or SQL. It is this same binary, started again behind the wall.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use sonde_protocol::{Outcome, Program};
use sonde_tables::Saved;

use crate::outputs::OUTCOME_FILE;

pub(crate) const ARGUMENT: &str = "run-confined-program";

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
    let result = match &program {
        Program::Recipe(recipe) => sonde_tables::run_recipe(recipe, &saved),
        Program::Sql(query) => sonde_tables::run_sql(query, &saved, Path::new(".")),
        Program::Python(_) => bail!("Python has a harness of its own"),
    };
    std::fs::write(OUTCOME_FILE, serde_json::to_vec(&Outcome::from(result))?).context(OUTCOME_FILE)
}
