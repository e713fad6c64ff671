//! Work for Jobs: what each is to do, who may speak for it, and how it ended.

use std::time::Duration;

use anyhow::Result;
use sonde_protocol::{Assignment, FORMAT_VERSION, Limits, Outcome, Reason};
use sqlx::postgres::PgListener;
use sqlx::{FromRow, PgPool};

use crate::{Record, Store};

const CHANNEL: &str = "sonde_tasks";

pub struct Task {
    pub id: String,
    pub record: Record,
    pub namespace: String,
    /// The resource to wake, as `kind/namespace/name`.
    pub owner: String,
    pub assignment: Assignment,
    pub revision: Option<String>,
    /// How many launches came before this one.
    pub launch: u32,
    pub job_uid: Option<String>,
    pub key_digest: Option<String>,
    /// Of the last launch that ended, which is this one if `ended` is set.
    pub outcome: Option<Outcome>,
    /// How long ago.
    pub ended: Option<Duration>,
    /// From the making of its Job to its outcome.
    pub milliseconds: u64,
}

#[derive(FromRow)]
struct Row {
    dataset: String,
    namespace: String,
    owner: String,
    assignment: String,
    revision: Option<String>,
    launch: i32,
    job_uid: Option<String>,
    key_digest: Option<String>,
    outcome: Option<String>,
    ended: Option<f64>,
    data: Option<String>,
    took: Option<f64>,
}

async fn load(pool: &PgPool, id: &str) -> Result<Option<Task>> {
    let query = sqlx::query_as(
        "SELECT dataset, namespace, owner, assignment::text, revision, launch, job_uid, key_digest, outcome::text,
                extract(epoch FROM now() - finished_at)::float8 AS ended, data,
                extract(epoch FROM finished_at - launched_at)::float8 AS took
         FROM tasks JOIN datasets ON datasets.id = dataset WHERE tasks.id = $1",
    );
    let Some(row): Option<Row> = query.bind(id).fetch_optional(pool).await? else { return Ok(None) };
    Ok(Some(Task {
        id: id.to_owned(),
        record: Record { id: row.dataset, data: row.data, pool: pool.clone() },
        namespace: row.namespace,
        owner: row.owner,
        assignment: serde_json::from_str(&row.assignment)?,
        revision: row.revision,
        launch: row.launch as u32,
        milliseconds: (1000.0 * row.took.unwrap_or_default()) as u64,
        job_uid: row.job_uid,
        key_digest: row.key_digest,
        outcome: row.outcome.as_deref().map(serde_json::from_str).transpose()?,
        ended: row.ended.map(|seconds| Duration::from_secs_f64(seconds.max(0.0))),
    }))
}

impl Store {
    pub async fn task(&self, id: &str) -> Result<Option<Task>> {
        load(&self.pool, id).await
    }

    pub async fn task_events(&self) -> Result<TaskEvents> {
        let mut listener = PgListener::connect_with(&self.pool).await?;
        listener.listen(CHANNEL).await?;
        Ok(TaskEvents(listener))
    }
}

/// The owners of tasks that ended or were handed a program, in any replica.
pub struct TaskEvents(PgListener);

impl TaskEvents {
    /// None if the connection was lost, and events with it.
    pub async fn next(&mut self) -> Result<Option<String>> {
        Ok(self.0.try_recv().await?.map(|event| event.payload().to_owned()))
    }
}

impl Record {
    /// Makes the task, or brings its assignment up to date. One that was stopped by a limit opens again if that has risen.
    pub async fn open_task(
        &self,
        id: &str,
        owner: &str,
        assignment: &Assignment,
        revision: Option<&str>,
    ) -> Result<Task> {
        match load(&self.pool, id).await? {
            Some(task) if task.assignment == *assignment => return Ok(task),
            Some(mut task) if task.failed_for_lack_of(assignment.limits()) => task.relaunch().await?,
            _ => {}
        }
        let query = sqlx::query(
            "WITH written AS (
                 INSERT INTO tasks (id, dataset, version, owner, assignment, revision, data)
                 VALUES ($1, $2, $3, $4, $5::json, $6, $8)
                 ON CONFLICT (id) DO UPDATE SET assignment = excluded.assignment, revision = excluded.revision RETURNING owner, job_uid)
             SELECT pg_notify($7, owner) FROM written WHERE job_uid IS NOT NULL",
        );
        let query = query.bind(id).bind(&self.id).bind(FORMAT_VERSION as i32).bind(owner);
        query
            .bind(serde_json::to_string(assignment)?)
            .bind(revision)
            .bind(CHANNEL)
            .bind(&self.data)
            .execute(&self.pool)
            .await?;
        load(&self.pool, id).await?.ok_or_else(|| anyhow::anyhow!("the Dataset's record has ended"))
    }

    /// Ingests are the tasks that are about no rows yet.
    pub async fn forget_other_ingests(&self, kept: &str) -> Result<()> {
        let query = sqlx::query("DELETE FROM tasks WHERE dataset = $1 AND data IS NULL AND id <> $2");
        query.bind(&self.id).bind(kept).execute(&self.pool).await?;
        Ok(())
    }
}

/// Each change names the launch that it is about, and does nothing if another has begun.
impl Task {
    /// Whether it was stopped by a limit that is higher in `limits`.
    pub fn failed_for_lack_of(&self, limits: Limits) -> bool {
        let (Some(_), Some(Outcome::Failure(failure))) = (self.ended, &self.outcome) else { return false };
        let had = self.assignment.limits();
        match failure.reason {
            Reason::Timeout => limits.seconds > had.seconds,
            Reason::OutOfMemory => limits.memory_bytes > had.memory_bytes,
            Reason::DiskFull => limits.disk_bytes > had.disk_bytes,
            _ => false,
        }
    }

    pub async fn set_job(&mut self, uid: &str) -> Result<()> {
        let query = sqlx::query("UPDATE tasks SET job_uid = $3, launched_at = now() WHERE id = $1 AND launch = $2");
        query.bind(&self.id).bind(self.launch as i32).bind(uid).execute(&self.record.pool).await?;
        self.job_uid = Some(uid.to_owned());
        Ok(())
    }

    /// Returns false if the launch already has another key.
    pub async fn accept_key(&self, digest: &str) -> Result<bool> {
        let query = sqlx::query(
            "UPDATE tasks SET key_digest = $3 WHERE id = $1 AND launch = $2 AND coalesce(key_digest, $3) = $3",
        );
        Ok(query.bind(&self.id).bind(self.launch as i32).bind(digest).execute(&self.record.pool).await?.rows_affected()
            == 1)
    }

    /// The first outcome of a launch stands.
    pub async fn finish(&self, outcome: &Outcome) -> Result<()> {
        let query = sqlx::query(
            "WITH ended AS (
                 UPDATE tasks SET outcome = $3::json, finished_at = now()
                 WHERE id = $1 AND launch = $2 AND finished_at IS NULL RETURNING owner)
             SELECT pg_notify($4, owner) FROM ended",
        );
        let query = query.bind(&self.id).bind(self.launch as i32).bind(serde_json::to_string(outcome)?);
        query.bind(CHANNEL).execute(&self.record.pool).await?;
        Ok(())
    }

    pub async fn relaunch(&mut self) -> Result<()> {
        let query = sqlx::query(
            "UPDATE tasks SET launch = launch + 1, job_uid = NULL, key_digest = NULL, finished_at = NULL
             WHERE id = $1 AND launch = $2",
        );
        query.bind(&self.id).bind(self.launch as i32).execute(&self.record.pool).await?;
        (self.launch, self.job_uid, self.key_digest, self.ended) = (self.launch + 1, None, None, None);
        Ok(())
    }
}
