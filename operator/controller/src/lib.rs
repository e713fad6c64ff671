//! Drives the analyst's steps on a cluster.
//!
//! [`watches`] keeps the caches and decides whom each change wakes. Each kind has a reconciler in [`reconcile`],
//! which compares the record in Postgres with what is wanted and summarises it in status. Rows are touched only in
//! [`jobs`], which fetch their inputs and post their outcomes through the [`gateway`]. Model calls take long, so
//! they run as [`thoughts`], beside the reconcilers.

mod cache;
mod chores;
mod context;
mod gateway;
mod jobs;
mod names;
mod reconcile;
mod revision;
mod settings;
mod thoughts;
mod wake;
mod watches;

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use anyhow::Result;
use context::Context;
pub use revision::{ingest_of, question_of};
pub use settings::{ATTEMPT_DISK_BYTES, DEFAULT_LIMITS, Settings, limits};
use sonde_crds::{AnalysisRun, Dataset, ResearchQuestion};
use sonde_store::{Artifacts, Store};
use tokio::net::TcpListener;

/// Runs until something that cannot be retried fails. `on_ready` is called once the caches are full.
pub async fn run(
    client: kube::Client,
    store: Store,
    artifacts: Artifacts,
    settings: Settings,
    on_ready: impl FnOnce(),
) -> Result<()> {
    let listener = listen(settings.gateway.port).await?;
    let (waker, wakes) = wake::channels();
    let context = Arc::new(Context::new(client, store, artifacts, settings, waker).await?);
    let work = async {
        context.caches.filled().await;
        context.jobs.resume(&context.caches);
        on_ready();
        tokio::select! {
            () = reconcile::drive::<Dataset>(&context, wakes.datasets) => Ok(()),
            () = reconcile::drive::<ResearchQuestion>(&context, wakes.questions) => Ok(()),
            () = reconcile::drive::<AnalysisRun>(&context, wakes.runs) => Ok(()),
            () = chores::run(&context) => Ok(()),
            served = gateway::serve(listener, context.clone()) => served,
        }
    };
    tokio::select! {
        () = Box::pin(watches::run(&context)) => Ok(()),
        ended = Box::pin(work) => ended,
    }
}

/// On IPv6 and IPv4 together, or on IPv4 where the pod has no IPv6.
pub async fn listen(port: u16) -> std::io::Result<TcpListener> {
    let addresses: [SocketAddr; 2] = [(Ipv6Addr::UNSPECIFIED, port).into(), (Ipv4Addr::UNSPECIFIED, port).into()];
    TcpListener::bind(&addresses[..]).await
}
