//! One snapshot, and the means to answer questions about it.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use sonde_analyst::{Briefing, Next, Run};
use sonde_controller::ATTEMPT_DISK_BYTES;
use sonde_crds::JobLimits;
use sonde_protocol::{Approach, Failure, Ingest, Limits, LiveQuery, Output, Program, Snapshot, WHOLE_TABLE_FILE};
use sonde_runner::{Engine, Host, Purpose, Sandbox};
use sonde_store::Embedder;
use tempfile::TempDir;
use tokio::sync::Semaphore;

use super::input::Input;
use super::model::Model;
use super::provision;

pub struct Session {
    pub snapshot: Snapshot,
    pub model: Option<Model>,
    /// Whether the model words a result, which is otherwise listed.
    pub is_worded: bool,
    pub approach: Approach,
    /// What one program may write.
    pub disk_bytes: u64,
    embedder: Embedder,
    live: Option<Input>,
    folder: TempDir,
    cores: Semaphore,
}

impl Session {
    pub async fn open(input: Input, purpose: Purpose, model: Option<Model>, approach: Approach) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("sonde-").tempdir()?;
        std::fs::create_dir(data(&folder))?;
        let live = input.is_live.then(|| input.clone());
        let snapshot = sonde_runner::ingest(input.ingest, purpose, &input.credentials, &data(&folder)).await?;
        Ok(Self {
            snapshot,
            model,
            is_worded: true,
            approach,
            disk_bytes: ATTEMPT_DISK_BYTES,
            embedder: provision::embedder(),
            live,
            folder,
            cores: Semaphore::new(std::thread::available_parallelism()?.into()),
        })
    }

    pub fn briefing(&self) -> Briefing<'_> {
        Briefing {
            snapshot: &self.snapshot,
            approach: self.approach,
            is_live: self.live.is_some(),
            embedder: &self.embedder,
        }
    }

    /// Takes a run to its end, and shows it to `progress` after each step. A result table that was cut is copied
    /// whole to `whole_table`.
    pub async fn finish(
        &self,
        run: &mut Run,
        limits: &JobLimits,
        whole_table: Option<&Path>,
        progress: impl Fn(&Run) -> Result<()>,
    ) -> Result<()> {
        loop {
            match run.next() {
                Next::Route | Next::Write => run.think(self.briefing(), self.model.as_deref()).await,
                Next::Conclude(_) => run.think(self.briefing(), self.model.as_deref().filter(|_| self.is_worded)).await,
                Next::Execute(program) => {
                    let earlier =
                        run.earlier.iter().filter(|turn| self.live.is_none() && turn.program.as_ref() == Some(program));
                    let is_whole = |output: &&Output| output.table.as_ref().is_none_or(|table| !table.is_cut());
                    let started = Instant::now();
                    let result = match earlier.filter_map(|turn| turn.output.as_ref()).find(is_whole) {
                        Some(output) => Ok(output.clone()),
                        None => self.execute(program, limits, whole_table).await?,
                    };
                    run.record(result, None, started.elapsed().as_millis() as u64);
                }
                Next::Answered(_) | Next::Failed(_) => return Ok(()),
            }
            progress(run)?;
        }
    }

    pub async fn execute(
        &self,
        program: &Program,
        limits: &JobLimits,
        whole_table: Option<&Path>,
    ) -> Result<Result<Output, Failure>> {
        let _core = self.cores.acquire().await?;
        let tables = self.snapshot.table_names();
        let limits = Limits { disk_bytes: self.disk_bytes, ..sonde_controller::limits(limits) };
        let keep = |table: Option<PathBuf>| table.zip(whole_table).map(|(from, to)| save_table(&from, to)).transpose();
        if let (Some(input), Program::Sql(sql)) = (&self.live, program) {
            let (task, folder) = (
                LiveQuery { source: Ingest { limits, ..input.ingest.clone() }, sql: sql.clone() },
                tempfile::tempdir_in(self.folder.path())?,
            );
            let result = sonde_runner::ask_live(&task, &input.credentials, folder.path()).await;
            keep(Some(folder.path().join(WHOLE_TABLE_FILE)).filter(|table| table.is_file()))?;
            return Ok(result);
        }
        let mut sandbox = match Sandbox::start(
            Engine::of(program),
            Host::Laptop { python: provision::interpreter, keeps_whole_table: whole_table.is_some() },
            &data(&self.folder),
            &tables,
            limits,
            self.folder.path(),
        )
        .await
        {
            Ok(sandbox) => sandbox,
            Err(failure) => return Ok(Err(failure)),
        };
        let result = sandbox.run(program).await;
        keep(sandbox.whole_table(&result))?;
        Ok(result)
    }
}

fn data(folder: &TempDir) -> PathBuf {
    folder.path().join("snapshot")
}

fn save_table(from: &Path, to: &Path) -> Result<()> {
    let mut file = File::create(to).with_context(|| to.display().to_string())?;
    sonde_report::spreadsheet::copy(File::open(from)?, |bytes| Ok(file.write_all(&bytes)?))
}
