//! Finished work, as JSON under a hash of its inputs.

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sonde_protocol::FORMAT_VERSION;

use crate::Record;

#[derive(Clone, Copy, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// A snapshot, with the settings that answers depend on.
    Revision,
    /// The insights that were retrieved for a plan, frozen at first use.
    Context,
    Plan,
    Run,
    /// A program's successful output.
    Result,
    Reply,
    Narrative,
    Report,
}

/// The latest report's files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportIndex {
    pub revision: String,
    pub files: Vec<String>,
}

impl ReportIndex {
    pub const KEY: &str = "latest";

    pub fn path(&self, record: &Record, file: &str) -> String {
        format!("{}/reports/{}/{file}", record.id, self.revision)
    }
}

impl Record {
    pub async fn get<T: DeserializeOwned>(&self, kind: Kind, key: &str) -> Result<Option<T>> {
        let query =
            sqlx::query_scalar("SELECT body::text FROM documents WHERE dataset = $1 AND kind = $2 AND key = $3");
        let body: Option<String> =
            query.bind(&self.id).bind(<&str>::from(kind)).bind(key).fetch_optional(&self.pool).await?;
        body.map(|body| serde_json::from_str(&body).with_context(|| format!("the stored {kind:?} {key}"))).transpose()
    }

    pub async fn put(&self, kind: Kind, key: &str, document: &(impl Serialize + Sync)) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO documents (dataset, kind, key, version, body) VALUES ($1, $2, $3, $4, $5::json)
             ON CONFLICT (dataset, kind, key) DO UPDATE SET version = excluded.version, body = excluded.body",
        );
        let query = query.bind(&self.id).bind(<&str>::from(kind)).bind(key).bind(FORMAT_VERSION as i32);
        query.bind(serde_json::to_string(document)?).execute(&self.pool).await?;
        Ok(())
    }
}
