//! Removes what has reached an age.

use std::time::Duration;

use anyhow::Result;

use crate::{Artifacts, Store};

impl Store {
    /// The tokens that were spent and the notices that were delivered.
    pub async fn forget_accounts(&self, age: Duration) -> Result<()> {
        let query = sqlx::query(
            "WITH notices AS (DELETE FROM notices WHERE due_at IS NULL AND created_at < now() - make_interval(secs => $1))
             DELETE FROM usage WHERE at < now() - greatest(make_interval(secs => $1), interval '24 hours')",
        );
        query.bind(age.as_secs_f64()).execute(&self.pool).await?;
        Ok(())
    }

    /// Trials, uploads, notices and stored work, but for `live_runs`. Gives the namespace and name of each Dataset whose
    /// source has not confirmed its data for that long, and whose record has therefore ended.
    pub async fn expire(
        &self,
        age: Duration,
        live_runs: &[String],
        artifacts: &Artifacts,
    ) -> Result<Vec<(String, String)>> {
        let age = age.as_secs_f64();
        let old = sqlx::query_as("SELECT dataset, key FROM trials WHERE at < now() - make_interval(secs => $1)");
        let old: Vec<(String, String)> = old.bind(age).fetch_all(&self.pool).await?;
        for (dataset, key) in old {
            self.record_by_id(dataset).forget_trial(&key, artifacts).await?;
        }
        let work = sqlx::query(
            "WITH cutoff AS (SELECT now() - make_interval(secs => $1) AS at),
                  tasks AS (DELETE FROM tasks USING cutoff WHERE data IS NOT NULL AND finished_at < at),
                  documents AS (DELETE FROM documents USING cutoff WHERE written_at < at AND (
                      kind IN ('reply', 'result', 'method', 'proposals') OR kind = 'run' AND key <> ALL($2))),
                  uploads AS (DELETE FROM uploads USING cutoff WHERE created_at < at RETURNING id)
             INSERT INTO graves (id) SELECT id FROM uploads",
        );
        work.bind(age).bind(live_runs).execute(&self.pool).await?;
        let undelivered = sqlx::query_scalar(
            "DELETE FROM notices WHERE due_at IS NOT NULL AND created_at < now() - make_interval(secs => $1) RETURNING id",
        );
        let undelivered: Vec<String> = undelivered.bind(age).fetch_all(&self.pool).await?;
        if !undelivered.is_empty() {
            tracing::warn!(?undelivered, "messages that the webhook never took have reached the retention age");
        }
        let unconfirmed = sqlx::query_as(
            "WITH ended AS (DELETE FROM datasets USING documents WHERE dataset = id AND kind = 'lastread'
                      AND written_at < now() - make_interval(secs => $1) RETURNING id, namespace, name),
                  graves AS (INSERT INTO graves (id) SELECT id FROM ended)
             SELECT namespace, name FROM ended",
        );
        Ok(unconfirmed.bind(age).fetch_all(&self.pool).await?)
    }
}
