use axum::extract::{Path, Query};
use axum::{Extension, Json};
use kube::api::{ObjectMeta, PostParams};
use kube::{Api, ResourceExt};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use sonde_crds::{AnalysisRun, Dataset, Phase, QuestionSpec, ResearchQuestion, RunSpec};

use super::any_kind::{patch, shown};
use super::listing::{Listing, page};
use crate::request::{Name, Named, Namespaced, Paging};
use crate::response::Created;
use crate::{Caller, Problem};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct New<S> {
    /// The default is made from its parent's.
    name: Option<Name>,
    spec: S,
}

#[derive(Deserialize, JsonSchema)]
pub struct OfDataset {
    /// Only this Dataset's, oldest first.
    dataset: Option<Name>,
}

#[derive(Deserialize, JsonSchema)]
pub struct OfQuestion {
    /// Only this question's, oldest first.
    question: Option<Name>,
}

fn metadata(name: Option<&str>, parent: &str) -> ObjectMeta {
    let stem = parent.chars().take(50).collect::<String>().replace('.', "-");
    ObjectMeta {
        name: name.map(Into::into),
        generate_name: name.is_none().then(|| stem + "-"),
        ..ObjectMeta::default()
    }
}

/// Fails if there is no such Dataset. In Git a question may come first, but here that is a slip.
pub async fn ask(
    client: kube::Client,
    namespace: &str,
    name: Option<&str>,
    spec: QuestionSpec,
) -> kube::Result<ResearchQuestion> {
    let question = ResearchQuestion { metadata: metadata(name, &spec.dataset_ref.name), spec, status: None };
    let questions = Api::namespaced(client.clone(), namespace);
    if let Ok(dataset) = Name::try_from(question.spec.dataset_ref.name.clone()) {
        Api::<Dataset>::namespaced(client, namespace).get_metadata(&dataset).await?;
    }
    questions.create(&PostParams::default(), &question).await
}

pub async fn create(
    Extension(caller): Extension<Caller>,
    Path(at): Path<Namespaced>,
    Json(new): Json<New<QuestionSpec>>,
) -> Result<Created<ResearchQuestion>, Problem> {
    let asked = ask(caller.client, &at.namespace, new.name.as_deref(), new.spec).await?;
    let QuestionSpec { dataset_ref, question, .. } = &asked.spec;
    tracing::info!(
        user = caller.user,
        namespace = &*at.namespace,
        dataset = dataset_ref.name,
        name = asked.name_any(),
        question,
        "asked"
    );
    Ok(Created(shown(asked)))
}

pub async fn list(
    Extension(caller): Extension<Caller>,
    Path(at): Path<Namespaced>,
    Query(paging): Query<Paging>,
    Query(of): Query<OfDataset>,
) -> Result<Listing<ResearchQuestion>, Problem> {
    page(&caller, &at.namespace, &paging, of.dataset.map(|name| format!("spec.datasetRef.name={}", &*name))).await
}

pub async fn list_runs(
    Extension(caller): Extension<Caller>,
    Path(at): Path<Namespaced>,
    Query(paging): Query<Paging>,
    Query(of): Query<OfQuestion>,
) -> Result<Listing<AnalysisRun>, Problem> {
    page(&caller, &at.namespace, &paging, of.question.map(|name| format!("spec.questionRef.name={}", &*name))).await
}

pub async fn start(
    Extension(caller): Extension<Caller>,
    Path(at): Path<Namespaced>,
    Json(New { name, spec }): Json<New<RunSpec>>,
) -> Result<Created<AnalysisRun>, Problem> {
    let run = AnalysisRun { metadata: metadata(name.as_deref(), &spec.question_ref.name), spec, status: None };
    Ok(Created(shown(caller.api(&at.namespace).create(&PostParams::default(), &run).await?)))
}

pub async fn cancel(Extension(caller): Extension<Caller>, Path(at): Path<Named>) -> Result<Json<AnalysisRun>, Problem> {
    let run: AnalysisRun = caller.api(&at.namespace).get(&at.name).await?;
    // The field would also stop the same run on the next data.
    let verdict = run.status.as_ref().and_then(|status| status.health.verdict(run.metadata.generation));
    if verdict
        .is_some_and(|own| own.phase == Phase::Ready || own.phase == Phase::Stalled && own.reason.is_program_fault())
    {
        return Ok(Json(shown(run)));
    }
    patch(&caller, &at, json!({"spec": {"cancel": true}})).await
}
