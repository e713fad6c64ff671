//! Finished work, as JSON under a hash of its inputs.

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sonde_protocol::FORMAT_VERSION;

use crate::Record;

#[derive(Clone, Copy, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    LastRead,
    /// A snapshot, with the settings that answers depend on.
    Revision,
    /// The insights that were retrieved for a plan, frozen at first use.
    Context,
    Plan,
    /// One of a plan's, whose words are kept out of its resource.
    Question,
    /// A model's questions and programs, kept for newer data of the same columns.
    Proposals,
    Method,
    Run,
    /// Where all of a run's cut table is.
    WholeTable,
    /// A program's successful output.
    Result,
    Reply,
    Narrative,
    Report,
}

impl Kind {
    fn outlives_rows(self) -> bool {
        matches!(self, Self::LastRead | Self::Proposals | Self::Method | Self::Report)
    }
}

/// The latest report's files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReportIndex {
    pub revision: String,
    pub files: Vec<String>,
}

impl ReportIndex {
    pub fn path(&self, record: &Record, file: &str) -> String {
        format!("{}/reports/{}/{file}", record.id, self.revision)
    }
}

/// The key of a kind that a record has one of.
pub const LATEST: &str = "latest";

impl Record {
    pub async fn report(&self) -> Result<Option<ReportIndex>> {
        self.get(Kind::Report, LATEST).await
    }

    pub async fn get<T: DeserializeOwned>(&self, kind: Kind, key: &str) -> Result<Option<T>> {
        let query =
            sqlx::query_scalar("SELECT body::text FROM documents WHERE dataset = $1 AND kind = $2 AND key = $3");
        let body: Option<String> =
            query.bind(&self.id).bind(<&str>::from(kind)).bind(key).fetch_optional(&self.pool).await?;
        body.map(|body| serde_json::from_str(&body).with_context(|| format!("the stored {kind:?} {key}"))).transpose()
    }

    pub async fn put(&self, kind: Kind, key: &str, document: &(impl Serialize + Sync)) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO documents (dataset, kind, key, version, body, data) VALUES ($1, $2, $3, $4, $5::json, $6)
             ON CONFLICT (dataset, kind, key) DO UPDATE SET version = excluded.version, body = excluded.body, written_at = now()",
        );
        let query = query.bind(&self.id).bind(<&str>::from(kind)).bind(key).bind(FORMAT_VERSION as i32);
        query
            .bind(serde_json::to_string(document)?)
            .bind(self.data.as_ref().filter(|_| !kind.outlives_rows()))
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}
