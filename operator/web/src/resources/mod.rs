//! Routes that only call the API server, and do so as the caller.

mod any_kind;
mod datasets;
mod listing;
mod questions;
mod watch;

use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with};
use any_kind::{delete, get, yaml};
use axum::extract::Path;
use axum::{Extension, Json};
use k8s_openapi::api::authorization::v1::{SelfSubjectAccessReview, SelfSubjectAccessReviewSpec};
use kube::Api;
use kube::api::PostParams;
use listing::list;
pub use questions::ask;
use schemars::JsonSchema;
use serde::Serialize;
use sonde_crds::{AnalysisRun, Dataset, ResearchQuestion};
pub use watch::{Update, follow};

use crate::request::Namespaced;
use crate::{Caller, Problem, access};

pub fn routes<S: Clone + Send + Sync + 'static>() -> ApiRouter<S> {
    ApiRouter::new()
        .api_route("/rights", get_with(rights, |own| own.summary("Say whether the caller may make Datasets")))
        .api_route(
            "/datasets",
            get_with(list::<Dataset>, |own| own.summary("List Datasets"))
                .post_with(datasets::create, |own| own.summary("Make a Dataset")),
        )
        .api_route(
            "/databases",
            post_with(datasets::connect, |own| own.summary("Make a Dataset of a Postgres database, and its Secret")),
        )
        .api_route(
            "/datasets/{name}",
            get_with(get::<Dataset>, |own| own.summary("Fetch a Dataset"))
                .delete_with(delete::<Dataset>, |own| own.summary("Delete a Dataset, and all that is stored of it")),
        )
        .api_route("/datasets/{name}/yaml", get_with(yaml::<Dataset>, |own| own.summary("Fetch a Dataset's manifest")))
        .api_route(
            "/datasets/{name}/generate",
            post_with(datasets::generate, |own| own.summary("Have Sonde ask this many questions")),
        )
        .api_route(
            "/datasets/{name}/report",
            post_with(datasets::rebuild, |own| {
                own.summary("Check the source now, and rebuild the report if it has changed")
            }),
        )
        .api_route(
            "/datasets/{name}/watch",
            get_with(watch::socket, |own| {
                own.summary("Follow a Dataset, its questions and their runs").description(watch::DESCRIPTION)
            }),
        )
        .api_route(
            "/questions",
            get_with(questions::list, |own| own.summary("List questions"))
                .post_with(questions::create, |own| own.summary("Ask a question")),
        )
        .api_route(
            "/questions/{name}",
            get_with(get::<ResearchQuestion>, |own| own.summary("Fetch a question"))
                .delete_with(delete::<ResearchQuestion>, |own| own.summary("Delete a question")),
        )
        .api_route(
            "/questions/{name}/yaml",
            get_with(yaml::<ResearchQuestion>, |own| own.summary("Fetch a question's manifest")),
        )
        .api_route(
            "/runs",
            get_with(questions::list_runs, |own| own.summary("List runs"))
                .post_with(questions::start, |own| own.summary("Start another run of a question")),
        )
        .api_route("/runs/{name}", get_with(get::<AnalysisRun>, |own| own.summary("Fetch a run, with its attempts")))
        .api_route("/runs/{name}/yaml", get_with(yaml::<AnalysisRun>, |own| own.summary("Fetch a run's manifest")))
        .api_route(
            "/runs/{name}/cancel",
            post_with(questions::cancel, |own| own.summary("Cancel a run, unless it has ended")),
        )
}

#[derive(Serialize, JsonSchema)]
struct Rights {
    edit: bool,
}

async fn rights(Extension(caller): Extension<Caller>, Path(at): Path<Namespaced>) -> Result<Json<Rights>, Problem> {
    let resource_attributes = Some(access::attributes("create", "datasets", &at.namespace, None));
    let spec = SelfSubjectAccessReviewSpec { resource_attributes, non_resource_attributes: None };
    let review = SelfSubjectAccessReview { spec, ..SelfSubjectAccessReview::default() };
    let review = Api::all(caller.client).create(&PostParams::default(), &review).await?;
    Ok(Json(Rights { edit: review.status.is_some_and(|status| status.allowed) }))
}
