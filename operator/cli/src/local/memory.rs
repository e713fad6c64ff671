//! With `DATABASE_URL`, remembers insights across datasets. A report does not depend on it.

use anyhow::Result;
use sonde_analyst::Run;
use sonde_protocol::Profile;
use sonde_store::{Embedder, LOCAL_NAMESPACE, Record, Store};

pub struct Memory {
    store: Store,
    record: Record,
    embedder: Embedder,
}

pub fn database_url() -> Option<String> {
    std::env::var("DATABASE_URL").ok().filter(|url| !url.is_empty())
}

impl Memory {
    pub async fn open(dataset: &str) -> Option<Self> {
        let url = database_url()?;
        let open = async {
            let store = Store::new(&url)?;
            store.migrate().await?;
            Ok(Self {
                record: store.open_record(LOCAL_NAMESPACE, dataset).await?,
                store,
                embedder: super::provision::embedder(),
            })
        };
        or_warn(open.await)
    }

    pub async fn recall(&self, profile: &Profile) -> Vec<String> {
        or_warn(self.record.recall(profile, &self.embedder).await).unwrap_or_default()
    }

    pub async fn remember(&self, profile: &Profile, runs: &[&Run]) {
        let remember = async {
            self.record.remember(profile, runs).await?;
            self.store.embed_insights(&self.embedder).await
        };
        or_warn(remember.await);
    }
}

fn or_warn<T>(result: Result<T>) -> Option<T> {
    result
        .inspect_err(|error| {
            eprintln!("warning: DATABASE_URL is set, but the memory of insights cannot be used: {error:#}")
        })
        .ok()
}
