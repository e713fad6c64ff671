//! What Prometheus is told. No label holds a resource's name.

use std::sync::LazyLock;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};
use sonde_llm::{Chat, Provider, Reply, Request, Unavailable};

pub(crate) type Labels = Vec<(&'static str, String)>;

pub(crate) struct Metrics {
    pub leader: Gauge,
    pub resources: Family<Labels, Gauge>,
    pub reconciles: Family<Labels, Counter>,
    pub reconcile_seconds: Family<Labels, Histogram>,
    pub jobs_running: Gauge,
    pub jobs_waiting: Gauge,
    pub jobs_started: Family<Labels, Counter>,
    pub attempts: Family<Labels, Counter>,
    pub notices: Family<Labels, Counter>,
    pub webhook_failures: Counter,
    model_calls: Family<Labels, Counter>,
    model_tokens: Family<Labels, Counter>,
    model_retries: Family<Labels, Counter>,
    model_failures: Family<Labels, Counter>,
    registry: Registry,
}

pub(crate) static METRICS: LazyLock<Metrics> = LazyLock::new(|| {
    fn new<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
        let metric = M::default();
        registry.register(name, help, metric.clone());
        metric
    }
    let mut registry = Registry::with_prefix("sonde");
    let reconcile_seconds = Family::<_, _>::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 9)));
    registry.register("reconcile_seconds", "The time of one reconcile", reconcile_seconds.clone());
    let all = &mut registry;
    Metrics {
        leader: new(all, "leader", "Whether this replica reconciles"),
        resources: new(all, "resources", "Resources by their state and its reason"),
        reconciles: new(all, "reconciles", "Reconciles that have ended"),
        jobs_running: new(all, "jobs_running", "Jobs that hold a place"),
        jobs_waiting: new(all, "jobs_waiting", "Work that waits for a place"),
        jobs_started: new(all, "jobs_started", "Jobs that were made"),
        attempts: new(all, "attempts", "Programs that ran in a Job, by how they ended"),
        notices: new(all, "notices", "Material changes of data, and missed expectations"),
        webhook_failures: new(
            all,
            "webhook_failures",
            "Messages that the webhook did not take, and that are sent again",
        ),
        model_calls: new(all, "model_calls", "Replies of models"),
        model_tokens: new(all, "model_tokens", "Tokens of prompts and replies"),
        model_retries: new(all, "model_retries", "Requests that were sent again before a reply came"),
        model_failures: new(all, "model_failures", "Calls that got no reply"),
        reconcile_seconds,
        registry,
    }
});

pub(crate) fn labels<const N: usize>(pairs: [(&'static str, &dyn std::fmt::Display); N]) -> Labels {
    pairs.into_iter().map(|(name, value)| (name, value.to_string())).collect()
}

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub fn text() -> String {
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &METRICS.registry).expect("a string takes any text");
    text
}

/// A provider whose calls are counted.
pub(crate) struct Metered {
    pub name: String,
    pub provider: Provider,
}

impl Chat for Metered {
    fn is_schema_only(&self) -> bool {
        self.provider.is_schema_only()
    }

    async fn complete(&self, request: &Request) -> Result<Reply, Unavailable> {
        let reply = self.provider.complete(request).await;
        let reply = reply.inspect_err(|cause| tracing::warn!(provider = self.name, "{cause}"));
        if let Ok(reply) = &reply {
            let labels = labels([("provider", &self.name), ("step", &request.step)]);
            METRICS.model_calls.get_or_create(&labels).inc();
            METRICS.model_tokens.get_or_create(&labels).inc_by(reply.tokens());
            METRICS.model_retries.get_or_create(&labels).inc_by(reply.retries.into());
        } else {
            METRICS.model_failures.get_or_create(&labels([("provider", &self.name)])).inc();
        }
        reply
    }
}
