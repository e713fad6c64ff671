//! What an experiment's arms may recall. It is fixed before the first of them runs.

use std::collections::HashMap;

use anyhow::{Context, Result};
use futures::future::try_join_all;
use sonde_analyst::{Run, screened};
use sonde_crds::JobLimits;
use sonde_protocol::{Approach, key_of};
use sonde_runner::Purpose;
use sonde_store::Store;

use super::question_set::public_name;
use crate::local::input::ReadingFlags;
use crate::local::memory::database_url;
use crate::local::provision;
use crate::local::session::Session;
use crate::local::state::State;
use crate::terminal;

/// Of each source.
const REMEMBERED: usize = 10;

/// For each source, the built-in analyst's findings about the other sources that are like it.
pub async fn recall(sources: &[String], state: &State) -> Result<HashMap<String, Vec<String>>> {
    let key = key_of(&("memory in order", sources));
    let by_source = |frozen: Vec<Vec<String>>| sources.iter().cloned().zip(frozen).collect::<HashMap<_, _>>();
    if let Some(frozen) = state.get(&key) {
        return Ok(by_source(frozen));
    }
    let url = database_url().context("an arm with memory needs DATABASE_URL: a Postgres with pgvector")?;
    let store = Store::new(&url)?;
    store.migrate().await.context("DATABASE_URL")?;
    // A namespace of its own, so that nothing else in the database is recalled, and nothing of this is elsewhere.
    let namespace = format!("(experiment {:x})", rand::random::<u64>());
    let recalled = fill(sources, &store, &namespace).await;
    store.end_namespace(&namespace, &[], &[]).await?;
    recalled.and_then(|recalled| state.put(&key, &recalled).map(|()| by_source(recalled)))
}

/// In the order of the sources, whose names may hold secrets and so are not stored.
async fn fill(sources: &[String], store: &Store, namespace: &str) -> Result<Vec<Vec<String>>> {
    let (embedder, progress, mut records) =
        (provision::embedder(), terminal::progress("Filling the memory", sources.len()), Vec::new());
    for source in sources {
        let session =
            &Session::open(ReadingFlags::default().input(source)?, Purpose::Exploring, None, Approach::default())
                .await
                .with_context(|| public_name(source))?;
        let answer = async |question| {
            let mut run = Run::new(question, 1);
            session.finish(&mut run, &JobLimits::default(), None, |_| Ok(())).await.map(|()| run)
        };
        let runs = try_join_all(screened(&session.snapshot, &[]).take(REMEMBERED).map(answer)).await?;
        // A record recalls nothing of its own. It goes by its columns, so that a copy under another name is its own too.
        let columns: Vec<_> =
            session.snapshot.profile.tables.iter().map(|table| (table.rows, &table.columns)).collect();
        let record = store.open_record(namespace, &key_of(&columns)).await?;
        record.remember(&session.snapshot.profile, &runs.iter().collect::<Vec<_>>()).await?;
        records.push((record, session.snapshot.profile.clone()));
        progress.inc(1);
    }
    store.embed_insights(&embedder).await?;
    let mut recalled = Vec::new();
    for (record, profile) in records {
        recalled.push(record.recall(&profile, &embedder).await?);
    }
    Ok(recalled)
}
