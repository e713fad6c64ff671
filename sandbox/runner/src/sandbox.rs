//! One program's child process, from its start to its checked result.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result};
use sonde_protocol::{
    Failure, Limits, MAX_PRINTED_BYTES, Output, Program, Reason, Rows, WHOLE_TABLE_FILE, table_file, tail,
};
use tempfile::TempDir;
use tokio::process::{Child, Command};

use crate::python::{self, Python};
use crate::wall::{self, Confinement};
use crate::{native, outputs, supervise};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Recipes and SQL.
    Native,
    Python,
}

impl Engine {
    pub fn of(program: &Program) -> Self {
        if matches!(program, Program::Python(_)) { Self::Python } else { Self::Native }
    }
}

#[derive(Clone, Copy)]
pub enum Host {
    /// Nothing but the program's own data is within reach.
    Container,
    /// A person's files are, so Python needs Landlock. `python` gives an interpreter if the environment names none.
    Laptop { python: fn() -> Result<PathBuf>, keeps_whole_table: bool },
}

/// A confined child that has its data and waits for its program.
pub struct Sandbox {
    child: Child,
    folder: TempDir,
    snapshot: PathBuf,
    tables: Vec<String>,
    limits: Limits,
}

impl Sandbox {
    /// The child's own folder is made in `parent`.
    pub async fn start(
        engine: Engine,
        host: Host,
        snapshot: &Path,
        tables: &[String],
        limits: Limits,
        parent: &Path,
    ) -> Result<Self, Failure> {
        let start = async {
            let (folder, snapshot) = (tempfile::tempdir_in(parent.canonicalize()?)?, snapshot.canonicalize()?);
            let scratch = scratch(&folder);
            std::fs::create_dir(&scratch)?;
            let (mut command, mut readable) = match engine {
                Engine::Native => native_command()?,
                Engine::Python => python_command(host, folder.path(), &snapshot, tables).await?,
            };
            let threads = std::thread::available_parallelism()?.to_string();
            command
                .current_dir(&scratch)
                .envs(["HOME", "TMPDIR", "POLARS_TEMP_DIR"].map(|name| (name, &scratch)))
                .envs(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"].map(|name| (name, &threads)))
                .envs([("LANG", "C.UTF-8"), ("TZ", "UTC")])
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .kill_on_drop(true);
            if matches!(host, Host::Laptop { keeps_whole_table: false, .. }) {
                command.env(native::FIRST_ROWS_ONLY, "1");
            }
            readable.push(snapshot.clone());
            wall::confine(&mut command, &Confinement { readable, writable: scratch, limits })?;
            let child = command.spawn().context("the program could not be started behind the sandbox's wall")?;
            anyhow::Ok(Self { child, folder, snapshot, tables: tables.to_vec(), limits })
        };
        start.await.map_err(|error| Failure::new(Reason::SandboxUnavailable, format!("{error:#}")))
    }

    pub async fn run(&mut self, program: &Program) -> Result<Output, Failure> {
        let input = if let Program::Python(source) = program {
            source.clone().into_bytes()
        } else {
            let request = native::Request {
                program: program.clone(),
                snapshot: self.snapshot.clone(),
                tables: self.tables.clone(),
            };
            serde_json::to_vec(&request).map_err(|error| Failure::new(Reason::SandboxUnavailable, error.to_string()))?
        };
        let scratch = scratch(&self.folder);
        let ended = supervise::watch(&mut self.child, &input, &scratch, self.limits).await;
        let printed = tail(&ended.printed, MAX_PRINTED_BYTES);
        match ended.status.and_then(|status| outputs::collect(&scratch, status, &printed, self.limits)) {
            Ok(output) => Ok(Output { printed, ..output }),
            Err(failure) => Err(Failure { printed, ..failure }.bounded()),
        }
    }

    /// The file that holds all of a result table that was cut. It lasts as long as the sandbox.
    pub fn whole_table(&self, result: &Result<Output, Failure>) -> Option<PathBuf> {
        let is_cut = result.as_ref().is_ok_and(|output| output.table.as_ref().is_some_and(Rows::is_cut));
        Some(scratch(&self.folder).join(WHOLE_TABLE_FILE)).filter(|path| is_cut && path.is_file())
    }
}

fn scratch(folder: &TempDir) -> PathBuf {
    folder.path().join("scratch")
}

fn native_command() -> Result<(Command, Vec<PathBuf>)> {
    let own = std::env::current_exe()?;
    let mut command = Command::new(&own);
    command.env_clear().arg(native::ARGUMENT);
    Ok((command, vec![own]))
}

async fn python_command(
    host: Host,
    folder: &Path,
    snapshot: &Path,
    tables: &[String],
) -> Result<(Command, Vec<PathBuf>)> {
    let python = Python::find(host).await?;
    let harness = folder.join("harness");
    let files: Vec<_> =
        tables.iter().enumerate().map(|(index, name)| (name, snapshot.join(table_file(index)))).collect();
    let mut command = Command::new(&python.executable);
    command.env_clear().args(["-s", "-B"]).arg(python::write_harness(&harness)?).arg(serde_json::to_string(&files)?);
    command.envs([
        ("MPLBACKEND", "Agg"),
        ("MPLCONFIGDIR", ".matplotlib"),
        ("PYTHONHASHSEED", "0"),
        ("JOBLIB_MULTIPROCESSING", "0"),
    ]);
    command.envs(python.user_site.iter().map(|site| ("PYTHONPATH", site)));
    let libraries = python.libraries.iter().chain(&python.user_site).cloned();
    Ok((command, libraries.chain([python.executable.clone(), harness]).collect()))
}
