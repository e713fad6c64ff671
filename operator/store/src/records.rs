//! The life of a Dataset's record.

use std::time::Duration;

use anyhow::Result;
use sqlx::PgPool;

use crate::{Artifacts, Store};

/// Where `sonde run` keeps its insights. No Kubernetes namespace can have this name.
pub const LOCAL_NAMESPACE: &str = "(local)";

/// All that is stored of one Dataset.
#[derive(Clone)]
pub struct Record {
    pub id: String,
    pub(crate) data: Option<String>,
    pub(crate) pool: PgPool,
}

impl Store {
    pub(crate) fn record_by_id(&self, id: String) -> Record {
        Record { id, data: None, pool: self.pool.clone() }
    }

    pub async fn find_record(&self, namespace: &str, name: &str) -> Result<Option<Record>> {
        let query =
            sqlx::query_scalar("SELECT id FROM datasets WHERE namespace = $1 AND name = $2 AND orphaned_at IS NULL");
        Ok(query.bind(namespace).bind(name).fetch_optional(&self.pool).await?.map(|id| self.record_by_id(id)))
    }

    /// Makes the record, or takes up the one that a restored Dataset left.
    pub async fn open_record(&self, namespace: &str, name: &str) -> Result<Record> {
        if let Some(record) = self.find_record(namespace, name).await? {
            return Ok(record);
        }
        let query = sqlx::query_scalar(
            "INSERT INTO datasets (namespace, name) VALUES ($1, $2)
             ON CONFLICT (namespace, name) DO UPDATE SET orphaned_at = NULL RETURNING id",
        );
        Ok(self.record_by_id(query.bind(namespace).bind(name).fetch_one(&self.pool).await?))
    }

    /// Removes the rows at once. [`Store::bury`] removes the artifacts, so that a store that is down delays nothing.
    pub(crate) async fn end_record(&self, namespace: &str, name: &str) -> Result<()> {
        let query = sqlx::query(
            "WITH ended AS (DELETE FROM datasets WHERE namespace = $1 AND name = $2 RETURNING id)
             INSERT INTO graves (id) SELECT id FROM ended",
        );
        query.bind(namespace).bind(name).execute(&self.pool).await?;
        Ok(())
    }

    /// Hides the records that `has_resource` does not know, and ends those that have been hidden for `grace`.
    pub async fn sweep_orphans(&self, has_resource: impl Fn(&str, &str) -> bool, grace: Duration) -> Result<()> {
        let query = sqlx::query_as(
            "SELECT namespace, name, orphaned_at < now() - make_interval(secs => $2) FROM datasets WHERE namespace <> $1",
        );
        let all: Vec<(String, String, Option<bool>)> =
            query.bind(LOCAL_NAMESPACE).bind(grace.as_secs_f64()).fetch_all(&self.pool).await?;
        for (namespace, name, is_expired) in
            all.into_iter().filter(|(namespace, name, _)| !has_resource(namespace, name))
        {
            match is_expired {
                Some(true) => self.end_record(&namespace, &name).await?,
                Some(false) => {}
                None => {
                    let query =
                        sqlx::query("UPDATE datasets SET orphaned_at = now() WHERE namespace = $1 AND name = $2");
                    query.bind(namespace).bind(name).execute(&self.pool).await?;
                }
            }
        }
        Ok(())
    }

    /// Removes what a deleted namespace left, but for the records of Datasets that a new namesake of it has.
    pub async fn end_namespace(&self, namespace: &str, datasets: &[String], uploads: &[String]) -> Result<()> {
        let query = sqlx::query(
            "WITH usage AS (DELETE FROM usage WHERE namespace = $1),
                  records AS (DELETE FROM datasets WHERE namespace = $1 AND name <> ALL($2) RETURNING id),
                  uploads AS (DELETE FROM uploads WHERE namespace = $1 AND id <> ALL($3) RETURNING id)
             INSERT INTO graves (id) SELECT id FROM records UNION SELECT id FROM uploads",
        );
        query.bind(namespace).bind(datasets).bind(uploads).execute(&self.pool).await?;
        Ok(())
    }

    /// Removes ended records' artifacts. A grave is visited for a while, in case an upload was still under way.
    pub async fn bury(&self, artifacts: &Artifacts) -> Result<()> {
        let graves: Vec<String> =
            sqlx::query_scalar("SELECT id FROM graves ORDER BY ended_at DESC").fetch_all(&self.pool).await?;
        for id in graves {
            artifacts.remove(&id, |_| true).await?;
            let query = sqlx::query("DELETE FROM graves WHERE id = $1 AND ended_at < now() - interval '10 minutes'");
            query.bind(id).execute(&self.pool).await?;
        }
        Ok(())
    }
}
