use aide::UseApi;
use axum::Json;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use kube::Api;
use sonde_analyst::{Next, Run};
use sonde_crds::{AnalysisRun, Phase};
use sonde_protocol::Failure;
use sonde_report::{RunView, spreadsheet};
use sonde_store::{Kind, Record};

use super::whole_table;
use crate::request::Named;
use crate::response::File;
use crate::{Problem, Server};

/// The run, its Dataset's record, and its key there.
async fn load(server: &Server, at: &Named) -> Result<(Run, Record, String), Problem> {
    let resource = Api::<AnalysisRun>::namespaced(server.client.clone(), &at.namespace).get(&at.name).await?;
    let (status, early) =
        (resource.status.unwrap_or_default(), || Problem::missing(format!("run {:?} has no result yet", &*at.name)));
    let (dataset, key) = status.dataset.zip(status.result.record).ok_or_else(early)?;
    let record = server.record(&at.namespace, &dataset).await?;
    let mut run: Run = record.get(Kind::Run, &key).await?.ok_or_else(early)?;
    // What stops a run from outside, such as a cancellation, is only in its status.
    let stall = status.health.verdict(resource.metadata.generation).filter(|verdict| verdict.phase == Phase::Stalled);
    if !matches!(run.next(), Next::Failed(_)) {
        run.halt = stall.map(|verdict| Failure::new(verdict.reason, verdict.message));
    }
    Ok((run, record, key))
}

pub async fn answer(
    State(server): State<Server>,
    Path(at): Path<Named>,
) -> Result<UseApi<Response, Json<RunView<'static>>>, Problem> {
    Ok(Json(RunView::of(&load(&server, &at).await?.0)).into_response().into())
}

pub async fn chart(State(server): State<Server>, Path(at): Path<Named>) -> Result<File, Problem> {
    let (run, ..) = load(&server, &at).await?;
    let chart = run.chart().ok_or_else(|| Problem::missing(format!("run {:?} has no chart", &*at.name)))?;
    let (extension, bytes) = sonde_report::themed_image(chart)?;
    Ok(File::new(format!("chart.{extension}"), bytes))
}

pub async fn table(State(server): State<Server>, Path(at): Path<Named>) -> Result<File, Problem> {
    let (run, record, key) = load(&server, &at).await?;
    let table = run.output().and_then(|output| output.table.as_ref());
    let table = table.ok_or_else(|| Problem::missing(format!("run {:?} has no table", &*at.name)))?;
    let body = if table.is_cut() {
        let gone = || Problem::missing(format!("only the first rows of run {:?} are stored", &*at.name));
        let path = record.get(Kind::WholeTable, &key).await?.ok_or_else(gone)?;
        whole_table::body(server.artifacts.get(path).await?.ok_or_else(gone)?).await?
    } else {
        Body::from(spreadsheet::from_rows(table))
    };
    Ok(File { name: format!("{}.csv", &*at.name), body, is_download: true })
}
