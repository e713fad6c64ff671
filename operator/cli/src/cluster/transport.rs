//! Connections to the API server, put together from the Kubernetes client's parts.
//!
//! Its own leave Nagle's algorithm on, which costs each new one 40 ms, and take no stream as a body.

use anyhow::Result;
use axum::body::{Body, HttpBody};
use futures::future::BoxFuture;
use http::{Request, Response};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use kube::client::ConfigExt;
use kube::client::retry::RetryPolicy;
use kube::{Client, Config};
use tower::util::BoxCloneService;
use tower::{BoxError, ServiceBuilder, ServiceExt};

pub fn client(config: &Config) -> Result<Client> {
    if config.proxy_url.is_some() {
        return Ok(Client::try_from(config.clone())?);
    }
    let service = ServiceBuilder::new().retry(RetryPolicy::server_retry()).service(direct(config)?);
    Ok(Client::new(service, &config.default_namespace))
}

pub fn send_stream(
    config: &Config,
    request: Request<Body>,
) -> Result<BoxFuture<'static, Result<Response<Body>, BoxError>>> {
    Ok(Box::pin(direct(config)?.oneshot(request)))
}

fn direct<B>(config: &Config) -> Result<BoxCloneService<Request<B>, Response<Body>, BoxError>>
where
    B: HttpBody<Data: Send, Error: Into<BoxError>> + Send + Unpin + 'static,
{
    let mut connector = HttpConnector::new();
    connector.enforce_http(false);
    connector.set_nodelay(true);
    connector.set_connect_timeout(config.connect_timeout);
    let connections = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
        .build(config.rustls_https_connector_with_connector(connector)?);
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(connections);
    Ok(BoxCloneService::new(service.map_response(|response: Response<_>| response.map(Body::new))))
}
