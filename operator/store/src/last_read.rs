//! The data that a Dataset has now, and how it came to differ from what it had.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sonde_analyst::Change;
use sonde_protocol::Snapshot;

use crate::{Artifacts, Kind, LATEST, Record};

#[derive(Clone, Serialize, Deserialize)]
pub struct LastRead {
    /// Of all in the spec that a read depends on.
    pub inputs: String,
    /// Of those that decide which values come out. Reads that differ in this are not compared.
    pub view: String,
    /// What the spec keeps out of every output.
    pub withheld: Vec<String>,
    pub upload: Option<String>,
    /// How many reads and checks have ended.
    pub round: u64,
    /// The value of the annotation that asks for a check.
    pub asked: Option<String>,
    pub fingerprint: Option<String>,
    /// In milliseconds since 1970.
    pub read_at: i64,
    pub checked_at: i64,
    /// The task whose files the snapshot's are.
    pub ingest: String,
    /// Names the rows, for [`Record::about`].
    pub data: String,
    /// The revision that was last stored of the snapshot. Until there is one, older data has not been removed.
    pub revision: Option<String>,
    pub snapshot: Snapshot,
    /// Newest first.
    pub history: Vec<Change>,
}

impl Record {
    pub async fn last_read(&self) -> Result<Option<LastRead>> {
        self.get(Kind::LastRead, LATEST).await
    }

    /// The same record, for work that is of no use once other rows replace these.
    pub fn about(&self, data: &str) -> Self {
        Self { data: Some(data.to_owned()), ..self.clone() }
    }

    pub fn snapshot_folder(&self, ingest: &str) -> String {
        format!("{}/snapshots/{ingest}", self.id)
    }

    pub fn work_folder(&self) -> String {
        format!("{}/work/{}", self.id, self.data.as_deref().unwrap_or_default())
    }

    /// Removes all that outlives the rows and may quote them, for when a column is to be withheld.
    pub async fn forget_quotes(&self, artifacts: &Artifacts) -> Result<()> {
        let query = sqlx::query(
            "WITH trials AS (DELETE FROM trials WHERE dataset = $1), notices AS (DELETE FROM notices WHERE dataset = $1),
                  insights AS (DELETE FROM insights WHERE dataset = $1),
                  subjects AS (DELETE FROM subjects WHERE dataset = $1)
             DELETE FROM documents WHERE dataset = $1 AND kind <> 'lastread'",
        );
        query.bind(&self.id).execute(&self.pool).await?;
        artifacts.remove(&format!("{}/trials", self.id), |_| true).await?;
        artifacts.remove(&format!("{}/reports", self.id), |_| true).await
    }

    /// Removes every other snapshot, and the work that was done on other rows.
    pub async fn keep_only(&self, read: &LastRead, artifacts: &Artifacts) -> Result<()> {
        let query = sqlx::query(
            "WITH documents AS (DELETE FROM documents WHERE dataset = $1 AND data <> $2)
             DELETE FROM tasks WHERE dataset = $1 AND data <> $2",
        );
        query.bind(&self.id).bind(&read.data).execute(&self.pool).await?;
        artifacts.remove(&format!("{}/snapshots", self.id), |path| !path.contains(&read.ingest)).await?;
        artifacts.remove(&format!("{}/work", self.id), |path| !path.contains(&read.data)).await
    }
}
