//! What goes on beside the reconcilers: relaying tasks' events, embedding insights, and sweeping.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use crate::context::{Context, locked};
use crate::wake::Owner;

/// How long a record outlives a Dataset that vanished without being deleted, as one does until it is restored.
const ORPHAN_GRACE: Duration = Duration::from_hours(72);
const ROUND: Duration = Duration::from_mins(1);

#[derive(Default)]
pub struct Chores {
    pub has_insights: Notify,
    has_graves: Notify,
    /// Datasets that were deleted while the database was away.
    unended: Mutex<HashSet<Owner>>,
}

pub async fn run(context: &Context) {
    tokio::join!(relay(context), embed(context), sweep(context));
}

/// Ends a deleted Dataset's record, now or as soon as the database is back. Deletion never waits for that.
pub async fn end_record(context: &Context, dataset: &Owner) {
    locked(&context.chores.unended).insert(dataset.clone());
    if !matches!(timeout(Duration::from_secs(5), finish_ending(context, dataset)).await, Ok(Ok(()))) {
        tracing::warn!(%dataset, "the record will be removed when the database is back");
    }
    context.chores.has_graves.notify_one();
}

/// A namesake calls this before it opens its own record.
pub async fn finish_ending(context: &Context, dataset: &Owner) -> Result<()> {
    if locked(&context.chores.unended).contains(dataset) {
        context.store.end_record(&dataset.namespace, &dataset.name).await?;
        locked(&context.chores.unended).remove(dataset);
    }
    Ok(())
}

async fn relay(context: &Context) {
    loop {
        let listen = async {
            let mut events = context.store.task_events().await?;
            // Outcomes may have come while nobody listened.
            context.jobs.holders().into_iter().for_each(|owner| context.waker.wake(owner));
            while let Some(owner) = events.next().await? {
                if let Some(owner) = Owner::parse(&owner) {
                    context.waker.wake(owner);
                }
                let _nobody_waits = context.task_events.send(owner.into());
            }
            anyhow::Ok(())
        };
        if let Err(error) = listen.await {
            tracing::warn!("listening to the database failed: {error:#}");
            sleep(Duration::from_secs(1)).await;
        }
    }
}

async fn embed(context: &Context) {
    loop {
        if let Err(error) = context.store.embed_insights(&context.embedder).await {
            tracing::warn!("insights were not embedded: {error:#}");
        }
        if timeout(ROUND, context.chores.has_insights.notified()).await.is_err() {
            context.embedder.unload();
        }
    }
}

async fn sweep(context: &Context) {
    loop {
        let round = async {
            let unended = locked(&context.chores.unended).clone();
            for dataset in &unended {
                finish_ending(context, dataset).await?;
            }
            let has_resource = |namespace: &str, name: &str| context.caches.datasets.get(namespace, name).is_some();
            context.store.sweep_orphans(has_resource, ORPHAN_GRACE).await?;
            context.store.forget_old_usage().await?;
            context.store.bury(&context.artifacts).await
        };
        if let Err(error) = round.await {
            tracing::warn!("the sweep failed and will be tried again: {error:#}");
        }
        let _either_way = timeout(ROUND, context.chores.has_graves.notified()).await;
        // Deletions come in bursts, and one round serves them all.
        sleep(Duration::from_secs(1)).await;
    }
}
