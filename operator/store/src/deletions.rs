//! Deletions that Postgres may not have heard of. They are kept beside the artifacts, so that they outlive a restart.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sonde_protocol::{FORMAT_VERSION, key_of};

use crate::{Artifacts, Store};

const FOLDER: &str = "deletions";

#[derive(Clone, Serialize, Deserialize)]
pub struct Deletion {
    pub namespace: String,
    pub dataset: String,
    /// One that no other Dataset names.
    pub upload: Option<String>,
}

impl Deletion {
    fn folder(&self) -> String {
        format!("{FOLDER}/{}", key_of(&(&self.namespace, &self.dataset)))
    }

    pub async fn unfinished(artifacts: &Artifacts) -> Result<Vec<Self>> {
        let mut deletions = Vec::new();
        for path in artifacts.list(FOLDER).await? {
            if let Some(bytes) = artifacts.read(path.to_string()).await? {
                let warn = |error: &serde_json::Error| tracing::warn!("{path} is no deletion: {error}");
                deletions.extend(serde_json::from_slice::<Self>(&bytes).inspect_err(warn).ok());
            }
        }
        Ok(deletions)
    }

    /// Ends the record and the upload. Whichever of Postgres and storage is up learns of the deletion.
    pub async fn finish(&self, store: &Store, artifacts: &Artifacts) -> Result<()> {
        let mut versioned = serde_json::to_value(self)?;
        versioned["version"] = FORMAT_VERSION.into();
        let keep = artifacts.put(self.folder() + "/deletion.json", serde_json::to_vec(&versioned)?);
        let end = async {
            if let Some(upload) = &self.upload {
                store.end_upload(&self.namespace, upload).await?;
            }
            store.end_record(&self.namespace, &self.dataset).await
        };
        let (_needless_once_ended, ended) = futures::future::join(keep, end).await;
        ended?;
        self.forget(artifacts).await
    }

    pub async fn forget(&self, artifacts: &Artifacts) -> Result<()> {
        artifacts.remove(&self.folder(), |_| true).await
    }
}
