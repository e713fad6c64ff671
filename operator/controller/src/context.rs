use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::Client;
use sonde_analyst::Briefing;
use sonde_crds::DatasetSpec;
use sonde_llm::Provider;
use sonde_store::{Artifacts, Embedder, Record, Remembered, Store};
use tokio::sync::broadcast;

use crate::Settings;
use crate::chores::Chores;
use crate::jobs::Jobs;
use crate::metrics::Metered;
use crate::revision::Revision;
use crate::sweep::Leftovers;
use crate::thoughts::Thoughts;
use crate::wake::{Owner, Waker};
use crate::watches::Caches;

/// What the reconcilers, the gateway and the chores share.
pub struct Context {
    pub client: Client,
    pub store: Store,
    pub artifacts: Artifacts,
    pub embedder: Embedder,
    pub settings: Settings,
    pub models: BTreeMap<String, Metered>,
    pub caches: Caches,
    pub waker: Waker,
    pub jobs: Jobs,
    pub thoughts: Thoughts,
    pub chores: Chores,
    pub leftovers: Leftovers,
    /// The owners of tasks that changed, for Jobs that wait for a program.
    pub task_events: broadcast::Sender<Arc<str>>,
    pub notes: Mutex<HashMap<Owner, Notes>>,
}

/// What is worth remembering of a resource between reconciles, and safe to lose.
#[derive(Default)]
pub struct Notes {
    /// Reconciles in a row that ended in an error.
    pub errors: u32,
    /// A Dataset's ConfigMap: which version and key were read, and the content's digest.
    pub content: Option<(String, String)>,
}

impl Context {
    pub async fn new(
        client: Client,
        store: Store,
        artifacts: Artifacts,
        embedder: Embedder,
        settings: Settings,
        waker: Waker,
    ) -> Result<Self> {
        let providers = settings.models.providers.iter().map(|(name, own)| {
            Ok((name.clone(), Metered { name: name.clone(), provider: Provider::new(own.clone())? }))
        });
        Ok(Self {
            models: providers.collect::<Result<_>>()?,
            jobs: Jobs::new(&settings, waker.clone()).await?,
            thoughts: Thoughts::new(waker.clone(), settings.models.providers.values().map(|own| own.concurrency).sum()),
            embedder,
            leftovers: Leftovers::default(),
            caches: Caches::default(),
            chores: Chores::default(),
            task_events: broadcast::Sender::new(256),
            notes: Mutex::default(),
            client,
            store,
            artifacts,
            settings,
            waker,
        })
    }

    /// Wakes a resource that changed, or lets go of all that was held for one that is gone.
    pub fn touch(&self, owner: Owner, exists: bool) {
        if exists {
            self.waker.wake(owner);
        } else {
            self.jobs.release(&owner);
            self.thoughts.forget(&owner);
            locked(&self.notes).remove(&owner);
        }
    }

    /// The revision's model, if it has one. Equal requests share a reply within `scope`.
    pub fn model<'a>(
        &'a self,
        revision: &Revision,
        record: &'a Record,
        scope: &'a str,
    ) -> Option<Remembered<'a, Metered>> {
        let model = self.models.get(revision.model.as_ref()?)?;
        Some(Remembered { model, record, scope, budget: self.settings.models.budget })
    }

    pub fn briefing<'a>(&'a self, revision: &'a Revision, dataset: &DatasetSpec) -> Briefing<'a> {
        Briefing {
            snapshot: &revision.snapshot,
            approach: dataset.analyst,
            is_live: dataset.source.is_live(),
            embedder: &self.embedder,
        }
    }

    /// Tells data that has come back from the same data as it was before.
    pub fn read_at(&self, namespace: &str, dataset: &str) -> Option<Time> {
        Some(self.caches.datasets.get(namespace, dataset)?.status.as_ref()?.snapshot.as_ref()?.read_at.clone())
    }

    pub fn wake_if_waiting(&self, owner: Owner) {
        if self.jobs.is_held_by(&owner) {
            self.waker.wake(owner);
        }
    }
}

/// No holder of these locks can leave its data half changed, so poison is ignored.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `first`, doubled for each earlier failure, up to `most`.
pub fn backoff(first: Duration, failures: u32, most: Duration) -> Duration {
    first.saturating_mul(1 << failures.min(20)).min(most)
}
