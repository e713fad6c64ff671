//! Gets a run's program executed: from the stored results, or else in a Job.

use anyhow::Result;
use kube::Resource;
use sonde_analyst::Next;
use sonde_crds::Verdict;
use sonde_protocol::{Assignment, Attempt, Failure, Limits, LiveQuery, Outcome, Output, Program, Reason, Rows, key_of};
use sonde_store::{Kind as Stored, Task};

use super::steps::Work;
use super::{Standing, announce};
use crate::ATTEMPT_DISK_BYTES;
use crate::jobs::{self, Class, Order, Progress};
use crate::metrics::{METRICS, labels};
use crate::revision::{attempt_folder, ingest_of, whole_table};

impl Work<'_> {
    /// The same from the moment that a program is being written until it has run.
    fn task_id(&self) -> String {
        key_of(&(&self.inputs.key, self.executed()))
    }

    fn executed(&self) -> usize {
        self.run.attempts.iter().filter(|attempt| attempt.result.is_some() && !attempt.was_rejected).count()
    }

    fn attempt_limits(&self) -> Limits {
        Limits { disk_bytes: ATTEMPT_DISK_BYTES, ..self.inputs.limits }
    }

    /// Whether the run ended at a limit that the administrator or the namespace has raised since.
    pub async fn has_more_room(&self) -> Result<bool> {
        if !matches!(self.run.next(), Next::Failed(failure) if failure.reason.is_past_limit()) {
            return Ok(false);
        }
        let last = self.context.store.task(&key_of(&(&self.inputs.key, self.executed().saturating_sub(1)))).await?;
        Ok(last.is_some_and(|task| task.failed_for_lack_of(self.attempt_limits())))
    }

    /// The SQL of the attempt under way, if it is to run on the source's own database.
    fn live_sql(&self) -> Option<&String> {
        match self.run.next() {
            Next::Execute(Program::Sql(sql)) if self.inputs.dataset.spec.source.is_live() => Some(sql),
            _ => None,
        }
    }

    pub async fn task(&self, program: Option<Program>) -> Result<Task> {
        let tables = self.revision.snapshot.table_names();
        let assignment = match self.live_sql().cloned() {
            Some(sql) => Assignment::LiveQuery(
                LiveQuery { source: ingest_of(&self.inputs.dataset.spec, "/".as_ref(), None, self.inputs.limits), sql }
                    .into(),
            ),
            None => Assignment::Attempt(Attempt { tables, program, limits: self.attempt_limits() }),
        };
        self.record.open_task(&self.task_id(), &self.owner.to_string(), &assignment, Some(&self.inputs.revision)).await
    }

    pub fn order(&self) -> Order<'_> {
        Order {
            owner: &self.owner,
            reference: self.resource.controller_owner_ref(&()).unwrap_or_default(),
            class: match self.live_sql() {
                Some(_) => Class::Source(&self.inputs.dataset.spec.source),
                None => Class::Attempt(self.inputs.limits.disk_bytes + 2 * ATTEMPT_DISK_BYTES),
            },
            placement: &self.inputs.dataset.spec.jobs,
            running: Verdict::working(Reason::Running, format!("attempt {} is running", self.run.attempts.len())),
            retries_source: self.live_sql().is_some(),
        }
    }

    pub async fn dismiss_early_job(&self) -> Result<()> {
        match self.context.store.task(&self.task_id()).await? {
            Some(task) => {
                task.finish(&Outcome::Failure(Failure::new(Reason::Infrastructure, "the Job was not needed"))).await
            }
            None => Ok(()),
        }
    }

    /// Records the program's result, or returns how the run stands until there is one.
    pub async fn execute(&mut self, program: Program) -> Result<Option<Standing>> {
        let cache_key = key_of(&(&program, &self.revision.data));
        let has_begun =
            |task: &Task| matches!(&task.assignment, Assignment::Attempt(attempt) if attempt.program.is_some());
        let is_cached = self.live_sql().is_none();
        if is_cached
            && !self.context.store.task(&self.task_id()).await?.as_ref().is_some_and(has_begun)
            && let Some(output) = self.record.get::<Output>(Stored::Result, &cache_key).await?
        {
            self.dismiss_early_job().await?;
            self.note_whole_table(&output, Some(&program)).await?;
            self.run.record(Ok(output), None, 0);
            return Ok(None);
        }
        let mut task = self.task(Some(program.clone())).await?;
        let progress = jobs::drive(self.context, &mut task, &self.order()).await?;
        self.job = task.job_uid.is_some().then(|| jobs::job_name(&task, &self.owner));
        let outcome = match progress {
            Progress::Waiting(verdict, look_again) => return Ok(Some(Standing::on_job(verdict, look_again))),
            Progress::Ended(outcome) => outcome,
        };
        let put = |name: &str, bytes| {
            self.context.artifacts.put(format!("{}/{name}", attempt_folder(&self.record, &task.id)), bytes)
        };
        tokio::try_join!(
            put(program.file_name(), program.text().into_bytes()),
            put("outcome.json", serde_json::to_vec(&outcome)?)
        )?;
        let result = outcome.into_output();
        let reason = result.as_ref().map_or_else(|failure| failure.reason, |_| Reason::Succeeded);
        METRICS.attempts.get_or_create(&labels([("reason", &reason)])).inc();
        match &result {
            Ok(output) => {
                self.note_whole_table(output, is_cached.then_some(&program)).await?;
                if is_cached {
                    self.record.put(Stored::Result, &cache_key, output).await?;
                }
            }
            Err(failure) => announce(
                self.resource,
                self.context,
                failure.reason,
                &format!("attempt {} failed: {failure}", self.run.attempts.len()),
            ),
        }
        self.run.record(result, self.job.clone(), task.milliseconds);
        Ok(None)
    }

    async fn note_whole_table(&self, output: &Output, on_snapshot: Option<&Program>) -> Result<()> {
        if output.table.as_ref().is_some_and(Rows::is_cut) {
            let path = whole_table(&self.record, &self.task_id(), on_snapshot);
            self.record.put(Stored::WholeTable, &self.inputs.key, &path).await?;
        }
        Ok(())
    }
}
