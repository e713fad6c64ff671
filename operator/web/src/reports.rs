use axum::Json;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use serde::Deserialize;
use sonde_store::{Kind, Record, ReportIndex};

use crate::problem::Problem;
use crate::{Server, access};

#[derive(Deserialize)]
pub struct Address {
    namespace: String,
    name: String,
    #[serde(default)]
    revision: String,
    #[serde(default)]
    file: String,
}

impl Address {
    fn missing(&self) -> Problem {
        Problem(StatusCode::NOT_FOUND, format!("Dataset {:?} has no such report", self.name))
    }

    async fn record(&self, server: &Server, headers: &HeaderMap) -> Result<Record, Problem> {
        access::may_read(&server.client, headers, &self.namespace, &self.name).await?;
        server.store.find_record(&self.namespace, &self.name).await?.ok_or_else(|| self.missing())
    }
}

/// The latest report's revision and files.
pub async fn index(
    State(server): State<Server>,
    Path(address): Path<Address>,
    headers: HeaderMap,
) -> Result<Json<ReportIndex>, Problem> {
    let index = address.record(&server, &headers).await?.get(Kind::Report, ReportIndex::KEY).await?;
    index.map(Json).ok_or_else(|| address.missing())
}

/// Plain bytes, since the API server's proxy rewrites the links in anything that it takes for HTML.
pub async fn file(
    State(server): State<Server>,
    Path(address): Path<Address>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Problem> {
    let record = address.record(&server, &headers).await?;
    // The store encodes `..` as a name like any other, so no path leads out of the record.
    let path = ReportIndex { revision: address.revision.clone(), files: Vec::new() }.path(&record, &address.file);
    let bytes = server.artifacts.get(path).await?.ok_or_else(|| address.missing())?;
    let headers =
        [(CONTENT_TYPE, "application/octet-stream"), (X_CONTENT_TYPE_OPTIONS, "nosniff"), (CACHE_CONTROL, "no-store")];
    Ok((headers, Body::from_stream(bytes)))
}
