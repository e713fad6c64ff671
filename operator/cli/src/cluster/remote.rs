//! Reaches Sonde's server through the API server's proxy, so that any kubeconfig will do.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use axum::body::{Body, Bytes, to_bytes};
use http::header::CONTENT_LENGTH;
use http::{Request, Response};
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::authentication::v1::{TokenRequest, TokenRequestSpec};
use k8s_openapi::api::core::v1::ServiceAccount;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{Patch, PatchParams, PostParams};
use kube::config::KubeConfigOptions;
use kube::{Api, Client, Config, CustomResourceExt, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sonde_crds::{Dataset, EDITOR_ACCOUNT, SERVICE_ANNOTATION, TOKEN_HEADER, VIEWER_ACCOUNT, WEB_AUDIENCE};
use tokio::sync::{Mutex, OnceCell};

use super::transport;

/// The shortest that the API server grants.
const TOKEN_LIFE: Duration = Duration::from_mins(10);

#[derive(clap::Args)]
#[command(next_help_heading = "On a cluster")]
pub struct Target {
    /// The namespace. The default is the kubeconfig's.
    #[arg(short, long, global = true)]
    namespace: Option<String>,
    /// The kubeconfig's context to use.
    #[arg(long, global = true)]
    context: Option<String>,
}

pub struct Remote {
    pub client: Client,
    pub namespace: String,
    config: Config,
    /// The path of the proxy.
    server: OnceCell<String>,
    viewer_tokens: Mutex<HashMap<String, (String, Instant)>>,
}

/// Where the chart has put Sonde.
pub struct Installation {
    pub namespace: String,
    /// As the API server's proxy names it: `[https:]NAME:PORT`.
    service: String,
}

impl Installation {
    /// Its objects' names start with this.
    pub fn name(&self) -> &str {
        self.service.rsplit(':').nth(1).unwrap_or_default()
    }

    pub fn proxy(&self) -> String {
        format!("/api/v1/namespaces/{}/services/{}/proxy", self.namespace, self.service)
    }
}

impl Target {
    pub fn is_given(&self) -> bool {
        self.namespace.is_some() || self.context.is_some()
    }

    pub async fn connect(self) -> Result<Remote> {
        let config = match self.context {
            None => Config::infer().await.context("there is no cluster to work on: set up a kubeconfig")?,
            context => Config::from_kubeconfig(&KubeConfigOptions { context, ..KubeConfigOptions::default() }).await?,
        };
        Ok(Remote {
            namespace: self.namespace.unwrap_or_else(|| config.default_namespace.clone()),
            client: transport::client(&config)?,
            config,
            server: OnceCell::new(),
            viewer_tokens: Mutex::default(),
        })
    }
}

/// Only the API server's own words, and not the structure around them.
pub fn message(error: kube::Error) -> anyhow::Error {
    match error {
        kube::Error::Api(status) => anyhow!(status.message),
        other => other.into(),
    }
}

/// The body of a success, or the message of a refusal.
pub async fn content(response: Response<Body>) -> Result<Bytes> {
    let (status, bytes) = (response.status(), to_bytes(response.into_body(), usize::MAX).await?);
    if !status.is_success() {
        let refusal: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        bail!("{}", refusal["message"].as_str().map_or_else(|| format!("the server answered {status}"), Into::into));
    }
    Ok(bytes)
}

impl Remote {
    pub fn api<K: Resource<DynamicType = (), Scope = NamespaceResourceScope>>(&self) -> Api<K> {
        Api::namespaced(self.client.clone(), &self.namespace)
    }

    pub async fn installation(&self) -> Result<Option<Installation>> {
        let definitions = Api::<CustomResourceDefinition>::all(self.client.clone());
        let definition = definitions.get_metadata_opt(Dataset::crd_name()).await.map_err(message)?;
        let place = definition.as_ref().and_then(|own| own.annotations().get(SERVICE_ANNOTATION)?.split_once('/'));
        Ok(place.map(|(namespace, service)| Installation { namespace: namespace.into(), service: service.into() }))
    }

    async fn url(&self, namespace: &str, path: &str) -> Result<String> {
        let find =
            async || anyhow::Ok(self.installation().await?.context("Sonde is not installed on this cluster")?.proxy());
        Ok(format!("{}/api/v1/namespaces/{namespace}/{path}", self.server.get_or_try_init(find).await?))
    }

    /// The proxy strips `Authorization`, and a certificate login has no token to send anyway.
    async fn token(&self, namespace: &str, account: &str) -> kube::Result<String> {
        let seconds = Some(TOKEN_LIFE.as_secs() as i64);
        let spec = TokenRequestSpec {
            audiences: vec![WEB_AUDIENCE.into()],
            expiration_seconds: seconds,
            bound_object_ref: None,
        };
        let (accounts, request) = (
            Api::<ServiceAccount>::namespaced(self.client.clone(), namespace),
            TokenRequest { spec, ..TokenRequest::default() },
        );
        Ok(accounts
            .create_token_request(account, &PostParams::default(), &request)
            .await?
            .status
            .map(|status| status.token)
            .unwrap_or_default())
    }

    async fn viewer_token(&self, namespace: &str) -> Result<String> {
        let mut tokens = self.viewer_tokens.lock().await;
        if let Some((token, _)) = tokens.get(namespace).filter(|(_, made)| made.elapsed() < TOKEN_LIFE / 2) {
            return Ok(token.clone());
        }
        let token = self.token(namespace, VIEWER_ACCOUNT).await.map_err(|error| match error {
            kube::Error::Api(status) if status.is_not_found() => {
                anyhow!("Sonde has read no Dataset in namespace {namespace:?} yet")
            }
            other => message(other).context("this needs the ClusterRole sonde-viewer or sonde-editor in the namespace"),
        })?;
        tokens.insert(namespace.to_owned(), (token.clone(), Instant::now()));
        Ok(token)
    }

    /// `path` follows the namespace in the server's routes.
    pub async fn get(&self, namespace: &str, path: &str) -> Result<Response<Body>> {
        let (url, token) = tokio::try_join!(self.url(namespace, path), self.viewer_token(namespace))?;
        let request = Request::get(url).header(TOKEN_HEADER, token).body(kube::client::Body::empty())?;
        Ok(self.client.send(request).await?.map(Body::new))
    }

    pub async fn bytes(&self, path: &str) -> Result<Bytes> {
        content(self.get(&self.namespace, path).await?).await
    }

    pub async fn json<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        Ok(serde_json::from_slice(&self.bytes(path).await?)?)
    }

    pub async fn upload(
        &self,
        namespace: &str,
        query: &str,
        body: Body,
        length: Option<u64>,
    ) -> Result<Response<Body>> {
        // The operator makes nothing in a namespace before its first Dataset, which this file may be for.
        let account = json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": EDITOR_ACCOUNT}, "automountServiceAccountToken": false});
        let sign_in = async {
            let accounts = Api::<ServiceAccount>::namespaced(self.client.clone(), namespace);
            accounts.patch(EDITOR_ACCOUNT, &PatchParams::apply("sonde"), &Patch::Apply(account)).await?;
            self.token(namespace, EDITOR_ACCOUNT).await
        };
        let token =
            sign_in.await.map_err(message).context("an upload needs the ClusterRole sonde-editor in the namespace")?;
        let mut request = Request::post(self.url(namespace, &format!("uploads?{query}")).await?)
            .header(TOKEN_HEADER, token)
            .body(body)?;
        request.headers_mut().extend(length.map(|length| (CONTENT_LENGTH, length.into())));
        transport::send_stream(&self.config, request)?.await.map_err(anyhow::Error::from_boxed)
    }
}
