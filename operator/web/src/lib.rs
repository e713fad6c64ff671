//! The HTTP port: probes, and reports for callers whom the cluster's RBAC allows.

mod access;
mod problem;
mod reports;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::get;
use sonde_store::{Artifacts, Store};
use tokio::net::TcpListener;

pub const PORT: u16 = 8080;

#[derive(Clone)]
pub struct Server {
    pub client: kube::Client,
    pub store: Store,
    pub artifacts: Artifacts,
    pub is_ready: Arc<AtomicBool>,
}

impl Server {
    pub async fn serve(self, listener: TcpListener) -> anyhow::Result<()> {
        let ready = |State(server): State<Self>| async move {
            if server.is_ready.load(Relaxed) { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }
        };
        let routes = Router::new()
            .route("/healthz", get(StatusCode::OK))
            .route("/readyz", get(ready))
            .route("/api/v1/namespaces/{namespace}/datasets/{name}/report", get(reports::index))
            .route("/api/v1/namespaces/{namespace}/datasets/{name}/report/{revision}/{*file}", get(reports::file));
        Ok(axum::serve(listener, routes.with_state(self)).await?)
    }
}
