//! Drives the analyst's steps on a cluster.
//!
//! [`watches`] keeps the caches and decides whom each change wakes. Each kind has a reconciler in [`reconcile`],
//! which compares the record in Postgres with what is wanted and summarises it in status. Rows are touched only in
//! [`jobs`], which fetch their inputs and post their outcomes through the [`gateway`]. Model calls take long, so
//! they run as [`thoughts`], beside the reconcilers. Every replica keeps the caches and serves the gateway, and only
//! the [`leader`] reconciles and does the [`chores`].
//!
//! To follow one Dataset, read these in `reconcile`:
//!
//! 1. `dataset` has `ingest` read the source and `plan` choose questions, and makes a ResearchQuestion of each.
//! 2. `question` gives each an AnalysisRun.
//! 3. `run` takes that through the analyst's `steps`, in which `attempt` gets a program executed.
//! 4. Once all have settled, `dataset` publishes the `report`. After a deletion, [`sweep`] removes what is stored.

mod cache;
mod chores;
mod context;
mod gateway;
mod jobs;
mod leader;
pub mod metrics;
mod names;
mod notices;
mod reconcile;
mod revision;
mod settings;
mod sweep;
mod thoughts;
mod wake;
mod watches;

use std::sync::Arc;

use anyhow::Result;
use context::Context;
use leader::Election;
pub use revision::{ingest_of, question_of, setting_of};
pub use settings::{ATTEMPT_DISK_BYTES, DEFAULT_LIMITS, Settings, limits};
use sonde_crds::{AnalysisRun, Dataset, ResearchQuestion};
use sonde_store::{Artifacts, Embedder, Store};

pub struct Operator {
    context: Arc<Context>,
    wakes: wake::Wakes,
}

impl Operator {
    pub async fn new(
        client: kube::Client,
        store: Store,
        artifacts: Artifacts,
        embedder: Embedder,
        settings: Settings,
    ) -> Result<Self> {
        let (waker, wakes) = wake::channels();
        Ok(Self { context: Context::new(client, store, artifacts, embedder, settings, waker).await?.into(), wakes })
    }

    pub fn gateway(&self) -> axum::Router {
        gateway::routes(self.context.clone())
    }

    /// Runs until `stop`, or until another replica has taken the lead. `on_ready` runs once the caches are full.
    pub async fn run(self, on_ready: impl Future<Output = ()>, stop: impl Future<Output = ()>) -> Result<()> {
        let Self { context, wakes } = self;
        let election = Election::enter(&context).await?;
        let ready = async {
            context.caches.filled().await;
            on_ready.await;
        };
        let lead = async {
            context.caches.filled().await;
            election.won().await;
            context.waker.open();
            context.jobs.resume(&context.caches);
            tokio::select! {
                () = reconcile::drive::<Dataset>(&context, wakes.datasets) => Ok(()),
                () = reconcile::drive::<ResearchQuestion>(&context, wakes.questions) => Ok(()),
                () = reconcile::drive::<AnalysisRun>(&context, wakes.runs) => Ok(()),
                () = chores::of_leader(&context) => Ok(()),
                () = election.lost() => Err(anyhow::anyhow!("another replica has taken the lead")),
            }
        };
        let ended = tokio::select! {
            () = Box::pin(watches::run(&context)) => Ok(()),
            ((), ()) = async { tokio::join!(chores::of_every_replica(&context), ready) } => Ok(()),
            ended = Box::pin(lead) => ended,
            () = stop => Ok(()),
        };
        // Every other step is recorded before it is relied on. A reply that is on its way is paid for, so it is awaited.
        tokio::join!(election.leave(), context.thoughts.finish());
        ended
    }
}
