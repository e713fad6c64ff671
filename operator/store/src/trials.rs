//! A Dataset's trial log: one object for each entry, written once.

use anyhow::Result;
use bytes::Bytes;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use serde::Serialize;
use serde_json::Value;
use sonde_analyst::Call;

use crate::{Artifacts, Record};

impl Record {
    fn trial_folder(&self, key: &str) -> String {
        format!("{}/trials/{key}", self.id)
    }

    pub async fn log_trial(&self, key: &str, trial: &(impl Serialize + Sync), artifacts: &Artifacts) -> Result<()> {
        self.log(key, serde_json::to_vec(trial)?, false, artifacts).await
    }

    pub(crate) async fn forget_trial(&self, key: &str, artifacts: &Artifacts) -> Result<()> {
        artifacts.remove(&self.trial_folder(key), |_| true).await?;
        let query = sqlx::query("DELETE FROM trials WHERE dataset = $1 AND key = $2");
        query.bind(&self.id).bind(key).execute(&self.pool).await?;
        Ok(())
    }

    /// Calls about the Dataset as a whole.
    pub async fn log_overhead(&self, calls: &[Call], artifacts: &Artifacts) -> Result<()> {
        if calls.is_empty() {
            return Ok(());
        }
        self.log(&sonde_protocol::key_of(&calls), serde_json::to_vec(calls)?, true, artifacts).await
    }

    async fn log(&self, key: &str, entry: Vec<u8>, is_overhead: bool, artifacts: &Artifacts) -> Result<()> {
        let known = sqlx::query("SELECT FROM trials WHERE dataset = $1 AND key = $2").bind(&self.id).bind(key);
        if known.fetch_optional(&self.pool).await?.is_none() {
            artifacts.put(self.trial_folder(key) + "/trial.json", entry).await?;
            let query = sqlx::query("INSERT INTO trials VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
            query.bind(&self.id).bind(key).bind(is_overhead).execute(&self.pool).await?;
        }
        Ok(())
    }

    /// The log's lines, oldest first. The first carries the overhead, as in a local log.
    pub async fn trials(self, artifacts: Artifacts) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        let query = sqlx::query_scalar("SELECT key FROM trials WHERE dataset = $1 ORDER BY is_overhead DESC, at, key");
        let index: Vec<String> = query.bind(&self.id).fetch_all(&self.pool).await?;
        let entries = stream::iter(index).map(move |key| {
            let (path, artifacts) = (self.trial_folder(&key) + "/trial.json", artifacts.clone());
            async move {
                let entry = artifacts.read(path.clone()).await?;
                if entry.is_none() {
                    tracing::warn!("a trial log is exported without {path}, which is not in storage");
                }
                Ok(entry)
            }
        });
        let mut overhead = Vec::new();
        let mut line = move |entry: Option<Vec<u8>>| {
            Ok(match entry.as_deref().map(serde_json::from_slice).transpose()? {
                Some(Value::Array(calls)) => {
                    overhead.extend(calls);
                    None
                }
                Some(mut trial) => {
                    trial["overhead"] = std::mem::take(&mut overhead).into();
                    Some(format!("{trial}\n").into())
                }
                None => None,
            })
        };
        Ok(entries.buffered(8).try_filter_map(move |entry| std::future::ready(line(entry))))
    }
}
