//! Removes what deleted resources leave, and what has reached the retention age. No deletion waits for this.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context as _, Result};
use futures::StreamExt;
use futures::future::join_all;
use k8s_openapi::api::core::v1::Namespace;
use kube::core::PartialObjectMeta;
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, ResourceExt};
use sonde_crds::Dataset;
use sonde_store::Deletion;
use tokio::sync::{Notify, SetOnce};
use tokio::time::{sleep, timeout};

use crate::context::{Context, locked};
use crate::wake::{Kind, Owner};

/// How long a record outlives a Dataset that vanished without being deleted, as one does until it is restored.
const ORPHAN_GRACE: Duration = Duration::from_hours(72);
const ACCOUNTS_KEPT: Duration = Duration::from_hours(7 * 24);
const ROUND: Duration = Duration::from_mins(1);

/// What was deleted and is still in the database.
#[derive(Default)]
pub struct Leftovers {
    datasets: Mutex<HashMap<Owner, Deletion>>,
    /// Set once `datasets` has those from before this replica led.
    recalled: SetOnce<()>,
    namespaces: Mutex<HashSet<String>>,
    has_more: Notify,
}

pub async fn run(context: &Context) {
    let rounds = async {
        loop {
            let result =
                round(context).await.inspect_err(|error| tracing::warn!("the sweep will be tried again: {error:#}"));
            let usual = context.settings.retention().map_or(ROUND, |age| ROUND.min(age / 4));
            let pause = if result.is_ok() { usual } else { Duration::from_secs(5) };
            let _either_way = timeout(pause, context.leftovers.has_more.notified()).await;
            // Deletions come in bursts, and one round serves them all.
            sleep(Duration::from_secs(1)).await;
        }
    };
    tokio::join!(rounds, follow_namespaces(context));
}

/// Has the next round end a deleted Dataset's record.
pub fn note_deleted(context: &Context, dataset: &Dataset) -> Owner {
    let owner = Owner::of(Kind::Dataset, dataset);
    let upload = dataset.spec.source.upload.as_ref().map(|upload| upload.id.clone()).filter(|id| {
        context
            .caches
            .datasets
            .children(&owner.namespace, id)
            .iter()
            .all(|other| other.metadata.deletion_timestamp.is_some())
    });
    let deletion = Deletion { namespace: owner.namespace.clone(), dataset: owner.name.clone(), upload };
    locked(&context.leftovers.datasets).insert(owner.clone(), deletion);
    context.leftovers.has_more.notify_one();
    owner
}

/// Ends it now, or as soon as the database is back.
pub async fn end_record(context: &Context, dataset: &Dataset) {
    let owner = note_deleted(context, dataset);
    if !matches!(timeout(Duration::from_secs(1), finish_ending(context, &owner)).await, Ok(Ok(()))) {
        tracing::warn!(dataset = %owner, "the record will be removed when the database and storage answer");
    }
}

/// Keeps a Dataset from taking up the record of a deleted namesake.
pub async fn clear_name(context: &Context, dataset: &Dataset) -> Result<()> {
    if !has_own_record(dataset) {
        let recalled = timeout(Duration::from_secs(5), context.leftovers.recalled.wait()).await;
        recalled.context("the object store has not said which Datasets were deleted")?;
    }
    finish_ending(context, &Owner::of(Kind::Dataset, dataset)).await
}

fn has_own_record(dataset: &Dataset) -> bool {
    dataset.metadata.deletion_timestamp.is_none() && dataset.status.as_ref().is_some_and(|own| own.snapshot.is_some())
}

async fn finish_ending(context: &Context, dataset: &Owner) -> Result<()> {
    let Some(deletion) = locked(&context.leftovers.datasets).get(dataset).cloned() else { return Ok(()) };
    deletion.finish(&context.store, &context.artifacts).await?;
    locked(&context.leftovers.datasets).remove(dataset);
    Ok(())
}

/// Takes up the deletions that an earlier leader could not finish, and those whose write landed after they were done.
async fn recall(context: &Context) -> Result<()> {
    let Leftovers { datasets, recalled, .. } = &context.leftovers;
    for deletion in Deletion::unfinished(&context.artifacts).await? {
        let (namespace, name) = (deletion.namespace.clone(), deletion.dataset.clone());
        let namesake = context.caches.datasets.get(&namespace, &name);
        let owner = Owner { kind: Kind::Dataset, namespace, name };
        if locked(datasets).contains_key(&owner) {
            continue;
        }
        // After the first recall, a namesake may have begun a record that its status does not show yet.
        if namesake.is_some_and(|namesake| recalled.initialized() || has_own_record(&namesake)) {
            deletion.forget(&context.artifacts).await?;
        } else {
            locked(datasets).insert(owner, deletion);
        }
    }
    let _only_once = recalled.set(());
    Ok(())
}

/// Only a deletion that is seen counts. A namespace that is merely absent may be about to be restored.
async fn follow_namespaces(context: &Context) {
    let namespaces = Api::<PartialObjectMeta<Namespace>>::all(context.client.clone());
    let mut events = std::pin::pin!(watcher(namespaces, watcher::Config::default()).default_backoff());
    while let Some(event) = events.next().await {
        match event {
            Ok(watcher::Event::Delete(namespace)) => {
                locked(&context.leftovers.namespaces).insert(namespace.name_any());
                context.leftovers.has_more.notify_one();
            }
            Ok(_) => {}
            Err(error) => tracing::warn!("the watch of namespaces failed and will be tried again: {error}"),
        }
    }
}

async fn round(context: &Context) -> Result<()> {
    let Context { store, caches, leftovers, artifacts, .. } = context;
    if !leftovers.recalled.initialized() {
        recall(context).await?;
    }
    let deleted: Vec<_> = locked(&leftovers.datasets).keys().cloned().collect();
    // Each is tried though another fails, so that each is written down.
    let ended = join_all(deleted.iter().map(|dataset| finish_ending(context, dataset))).await;
    ended.into_iter().collect::<Result<()>>()?;
    let (datasets, namespaces) = (caches.datasets.store.state(), locked(&leftovers.namespaces).clone());
    let upload = |dataset: &Dataset| Some(dataset.spec.source.upload.as_ref()?.id.clone());
    for namespace in &namespaces {
        let own = || datasets.iter().filter(|dataset| dataset.metadata.namespace.as_ref() == Some(namespace));
        let (names, uploads): (Vec<_>, Vec<_>) =
            (own().map(|own| own.name_any()).collect(), own().filter_map(|own| upload(own)).collect());
        store.end_namespace(namespace, &names, &uploads).await?;
        locked(&leftovers.namespaces).remove(namespace);
    }
    let retention = context.settings.retention();
    let at_most = |age: Duration| retention.map_or(age, |retention| retention.min(age));
    store
        .sweep_orphans(|namespace, name| caches.datasets.get(namespace, name).is_some(), at_most(ORPHAN_GRACE))
        .await?;
    let named: Vec<_> =
        datasets.iter().filter_map(|own| Some(format!("{}/{}", own.namespace()?, upload(own)?))).collect();
    store.sweep_uploads(&named, ORPHAN_GRACE).await?;
    store.forget_accounts(at_most(ACCOUNTS_KEPT)).await?;
    if let Some(age) = retention {
        let live: Vec<_> =
            caches.runs.store.state().iter().filter_map(|run| run.status.as_ref()?.result.record.clone()).collect();
        for (namespace, name) in store.expire(age, &live, artifacts).await? {
            context.waker.wake(Owner { kind: Kind::Dataset, namespace, name });
        }
    }
    store.bury(artifacts).await?;
    recall(context).await
}
