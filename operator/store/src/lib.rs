//! Sonde's record of its work.
//!
//! Postgres holds a [`Record`] for each Dataset, with its documents, its [`Task`]s and its insights. [`Artifacts`]
//! holds what is large. Everything hangs from the record, so ending one removes all of it.
//!
//! A Dataset opens its record in `records`. Its ingest is one of the `tasks`, whose snapshot goes to `last_read`. Its
//! plan, runs and report are `documents`, and a model's `replies` are kept on the way. `trials` and `insights` are
//! written as runs and reports end.

mod artifacts;
mod deletions;
mod documents;
mod embedder;
mod insights;
mod last_read;
mod notices;
mod recall;
mod records;
mod replies;
mod retention;
mod tasks;
mod trials;
mod uploads;
mod usage;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
pub use artifacts::{Artifacts, Download};
pub use deletions::Deletion;
pub use documents::{Kind, LATEST, ReportIndex};
pub use embedder::Embedder;
pub use insights::Finding;
pub use last_read::LastRead;
pub use records::{LOCAL_NAMESPACE, Record};
pub use replies::Remembered;
use sqlx::PgPool;
use sqlx::postgres::PgPoolOptions;
pub use tasks::{Task, TaskEvents};
pub use uploads::Upload;

#[derive(Clone)]
pub struct Store {
    pool: PgPool,
}

impl Store {
    /// Connects when first used.
    pub fn new(url: &str) -> Result<Self> {
        let options = PgPoolOptions::new().max_connections(16).acquire_timeout(Duration::from_secs(5));
        Ok(Self { pool: options.connect_lazy(url).context("DATABASE_URL is not a Postgres URL")? })
    }

    /// Connects, and changes nothing.
    pub async fn check(&self) -> Result<()> {
        let query = sqlx::query_scalar("SELECT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'vector')");
        let has_vectors: bool = query.fetch_one(&self.pool).await?;
        ensure!(has_vectors, "this Postgres has no pgvector");
        Ok(())
    }

    /// Brings the schema up to date. Several processes may do so at once.
    pub async fn migrate(&self) -> Result<()> {
        Ok(sqlx::migrate!("../../migrations").run(&self.pool).await?)
    }
}
