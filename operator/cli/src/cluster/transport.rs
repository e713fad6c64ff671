//! Connections to the API server, put together from the Kubernetes client's parts.
//!
//! Its own leave Nagle's algorithm on, which costs each new one 40 ms, and take no stream as a body.

use anyhow::{Result, bail};
use axum::body::{Body, HttpBody};
use futures::future::BoxFuture;
use http::{Request, Response};
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connect, HttpConnector};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioExecutor;
use kube::client::ConfigExt;
use kube::client::retry::RetryPolicy;
use kube::{Client, Config};
use tower::util::BoxCloneService;
use tower::{BoxError, ServiceBuilder, ServiceExt};

type Service<B> = BoxCloneService<Request<B>, Response<Body>, BoxError>;

trait Outgoing: HttpBody<Data: Send, Error: Into<BoxError>> + Send + Unpin + 'static {}
impl Outgoing for Body {}
impl Outgoing for kube::client::Body {}

pub fn client(config: &Config) -> Result<Client> {
    let service = ServiceBuilder::new().retry(RetryPolicy::server_retry()).service(service(config)?);
    Ok(Client::new(service, &config.default_namespace))
}

pub fn send_stream(
    config: &Config,
    request: Request<Body>,
) -> Result<BoxFuture<'static, Result<Response<Body>, BoxError>>> {
    Ok(Box::pin(service(config)?.oneshot(request)))
}

fn service<B: Outgoing>(config: &Config) -> Result<Service<B>> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(config.connect_timeout);
    let Some(url) = &config.proxy_url else { return over(config.rustls_https_connector_with_connector(tcp)?, config) };
    let proxy = Matcher::builder().all(url.to_string()).build_lossy().intercept(&config.cluster_url);
    match proxy.as_ref().map(|proxy| (proxy, proxy.uri().scheme_str())) {
        Some((proxy, Some("http" | "https"))) => {
            let tunnel = Tunnel::new(proxy.uri().clone(), config.rustls_https_connector_with_connector(tcp)?);
            let tunnel = proxy.basic_auth().cloned().into_iter().fold(tunnel, Tunnel::with_auth);
            over(config.rustls_https_connector_with_connector(tunnel)?, config)
        }
        Some((proxy, Some("socks5" | "socks5h"))) => {
            let logins = proxy.raw_auth().into_iter();
            let socks = logins.fold(SocksV5::new(proxy.uri().clone(), tcp), |socks, (user, password)| {
                socks.with_auth(user.into(), password.into())
            });
            over(config.rustls_https_connector_with_connector(socks)?, config)
        }
        _ => bail!("the proxy's URL must start with http, https or socks5"),
    }
}

fn over<B: Outgoing>(connector: impl Connect + Clone + Send + Sync + 'static, config: &Config) -> Result<Service<B>> {
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(hyper_util::client::legacy::Client::builder(TokioExecutor::new()).build(connector));
    Ok(BoxCloneService::new(service.map_response(|response: Response<_>| response.map(Body::new))))
}
