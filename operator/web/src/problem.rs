use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;

/// An error response, in the shape of the API server's own, so that Kubernetes clients show its message.
pub struct Problem(pub StatusCode, pub String);

impl<E: Into<anyhow::Error>> From<E> for Problem {
    fn from(error: E) -> Self {
        tracing::warn!("a request failed: {:#}", error.into());
        Self(
            StatusCode::INTERNAL_SERVER_ERROR,
            "Sonde could not reach its storage or the API server; its log says more".into(),
        )
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let Self(code, message) = self;
        let status = json!({"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code.as_u16(), "message": message});
        (code, Json(status)).into_response()
    }
}
