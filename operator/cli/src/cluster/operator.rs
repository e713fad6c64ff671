use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use sonde_controller::Settings;
use sonde_store::{Artifacts, Store};
use sonde_web::Server;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

#[derive(clap::Args)]
pub struct Arguments {
    /// The administrator's settings, as YAML.
    #[arg(long, env = "SONDE_SETTINGS")]
    settings: PathBuf,
    /// Postgres, with the pgvector extension available.
    #[arg(long, env = "DATABASE_URL", hide_env_values = true)]
    database_url: String,
    /// Where artifacts are kept: a file, s3, gs or az URL.
    #[arg(long, env = "SONDE_STORAGE_URL")]
    storage_url: String,
    /// Which lines to log.
    #[arg(long, env = "SONDE_LOG", default_value = "info")]
    log: String,
}

pub async fn run(arguments: Arguments) -> Result<()> {
    let filter = EnvFilter::try_new(format!("sqlx=warn,ort=warn,kube_runtime=warn,{}", arguments.log))?;
    tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_current_span(false)
        .with_span_list(false)
        .with_env_filter(filter)
        .init();
    let settings = Settings::load(&arguments.settings)?;
    let (store, artifacts) = (Store::new(&arguments.database_url)?, Artifacts::open(&arguments.storage_url)?);
    let (client, is_ready) = (kube::Client::try_default().await?, Arc::new(AtomicBool::new(false)));
    let server = Server {
        client: client.clone(),
        store: store.clone(),
        artifacts: artifacts.clone(),
        is_ready: is_ready.clone(),
    };
    let operate = async {
        while let Err(error) = store.migrate().await {
            tracing::warn!("waiting for the database: {error:#}");
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        sonde_controller::run(client, store, artifacts, settings, || is_ready.store(true, Relaxed)).await
    };
    let mut terminate = signal(SignalKind::terminate())?;
    // Every step is recorded before it is relied on, and Jobs retry, so stopping at any moment loses nothing.
    tokio::select! {
        served = server.serve(sonde_controller::listen(sonde_web::PORT).await?) => served,
        operated = operate => operated,
        _ = terminate.recv() => Ok(()),
    }
}
