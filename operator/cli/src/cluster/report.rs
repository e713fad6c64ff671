use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use futures::future::try_join_all;
use futures::{AsyncReadExt, TryFutureExt};
use k8s_openapi::api::authentication::v1::{TokenRequest, TokenRequestSpec};
use k8s_openapi::api::core::v1::ServiceAccount;
use kube::api::PostParams;
use kube::config::KubeConfigOptions;
use kube::{Api, Client, Config};
use sonde_crds::{Dataset, Phase, TOKEN_HEADER, VIEWER_ACCOUNT, WEB_AUDIENCE};
use sonde_report::File;
use sonde_store::ReportIndex;

use crate::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    /// The Dataset's name.
    dataset: String,
    /// Its namespace. The default is the kubeconfig's.
    #[arg(short, long)]
    namespace: Option<String>,
    /// The kubeconfig's context to use.
    #[arg(long)]
    context: Option<String>,
    /// The folder to write the report into.
    #[arg(long, default_value = "sonde-report")]
    out: PathBuf,
}

pub async fn run(arguments: Arguments) -> Result<()> {
    let config = match arguments.context {
        None => Config::infer().await?,
        context => Config::from_kubeconfig(&KubeConfigOptions { context, ..KubeConfigOptions::default() }).await?,
    };
    let (namespace, name) =
        (arguments.namespace.unwrap_or_else(|| config.default_namespace.clone()), arguments.dataset);
    let (client, spinner) = (Client::try_from(config)?, terminal::spinner("Fetching the report"));
    let dataset = Api::<Dataset>::namespaced(client.clone(), &namespace).get(&name).await.map_err(message)?;
    let status = dataset.status.unwrap_or_default();
    let unready = status.health.verdict(dataset.metadata.generation).filter(|verdict| verdict.phase != Phase::Ready);
    let cause =
        unready.as_ref().map(|verdict| format!(" ({}: {})", verdict.reason, verdict.message)).unwrap_or_default();
    let Some((home, service)) = status.report.as_ref().and_then(|report| report.service.split_once('/')) else {
        bail!("Dataset {name:?} has no report yet{cause}");
    };
    let token = viewer_token(&client, &namespace).await?;
    let fetch = async |path: String| {
        let url = format!(
            "/api/v1/namespaces/{home}/services/{service}:http/proxy/api/v1/namespaces/{namespace}/datasets/{name}/report{path}"
        );
        let request = http::Request::get(url).header(TOKEN_HEADER, &token).body(Vec::new())?;
        let mut bytes = Vec::new();
        std::pin::pin!(client.request_stream(request).await.map_err(message)?).read_to_end(&mut bytes).await?;
        anyhow::Ok(bytes)
    };
    let index: ReportIndex = serde_json::from_slice(&fetch(String::new()).await?)?;
    let files = index
        .files
        .iter()
        .map(|name| fetch(format!("/{}/{name}", index.revision)).map_ok(|bytes| File { name: name.clone(), bytes }));
    sonde_report::save(&try_join_all(files).await?, &arguments.out)?;
    drop(spinner);
    if unready.is_some() {
        eprintln!(
            "{}",
            terminal::plain(&format!("This is the last report that was built. The Dataset is not Ready now{cause}"))
        );
    }
    terminal::say(&format!("Report: {}", arguments.out.join("report.html").display()))
}

/// The service proxy strips `Authorization`, and a certificate login has no token to send anyway.
async fn viewer_token(client: &Client, namespace: &str) -> Result<String> {
    let spec = TokenRequestSpec {
        audiences: vec![WEB_AUDIENCE.into()],
        expiration_seconds: Some(600),
        bound_object_ref: None,
    };
    let accounts = Api::<ServiceAccount>::namespaced(client.clone(), namespace);
    let granted = accounts
        .create_token_request(VIEWER_ACCOUNT, &PostParams::default(), &TokenRequest { spec, ..TokenRequest::default() })
        .await;
    let granted = granted
        .map_err(message)
        .context("reading a report needs the ClusterRole sonde-viewer or sonde-editor in its namespace")?;
    Ok(granted.status.context("the API server gave no token")?.token)
}

fn message(error: kube::Error) -> anyhow::Error {
    match error {
        kube::Error::Api(status) => anyhow!(status.message),
        other => other.into(),
    }
}
