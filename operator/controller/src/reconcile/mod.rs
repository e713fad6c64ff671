//! What the three reconcilers share: each advances its resource, and this turns the verdict into conditions, an
//! event and one status write.

mod attempt;
mod children;
mod dataset;
mod expectations;
mod follow_up;
mod generated;
mod ingest;
mod inputs;
mod plan;
mod question;
mod read;
mod readiness;
mod report;
mod run;
mod steps;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures::channel::mpsc::UnboundedReceiver;
use futures::{StreamExt, stream};
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::api::{Patch, PatchParams};
use kube::runtime::Controller;
use kube::runtime::controller::{Action, Config};
use kube::runtime::events::{Event, EventType, Recorder};
use kube::runtime::reflector::ObjectRef;
use kube::{Api, ResourceExt};
pub use question::settlement;
pub use readiness::Readiness;
use serde::Serialize;
use serde_json::json;
use sonde_crds::{Health, Phase, Verdict};
use sonde_protocol::{Reason, head};

use crate::cache::{Cache, Cached};
use crate::context::{Context, backoff, locked};
use crate::jobs;
use crate::metrics::{METRICS, labels};
use crate::wake::{Kind, Owner};
use crate::watches::Caches;

const RECONCILES_AT_ONCE: u16 = 16;
/// About a minute of them.
const QUIET_ERRORS: u32 = 6;
/// The client has no timeout of its own, and a call that hangs would hold its resource for ever.
const MOST_TIME: Duration = Duration::from_mins(2);
/// How long a new resource waits for the one that it names. Its age is known only to the second.
const ARRIVAL: Duration = Duration::from_secs(3);

pub trait Reconciled: Cached + Serialize {
    const KIND: Kind;
    type Status: Clone + Default + PartialEq + Serialize + Send + Sync;

    fn cache(caches: &Caches) -> &Cache<Self>;
    fn status(&self) -> Option<&Self::Status>;
    fn health(&self) -> Option<&Health>;
    fn health_in(status: &mut Self::Status) -> &mut Health;

    /// Does what can be done now, and fills in all of `status` but its health.
    fn advance(
        &self,
        context: &Arc<Context>,
        status: &mut Self::Status,
    ) -> impl Future<Output = Result<Standing>> + Send;

    /// Returns true if the resource needs nothing more in this round.
    fn keep_finalizer(&self, _: &Context) -> impl Future<Output = Result<bool>> + Send {
        async { Ok(self.meta().deletion_timestamp.is_some()) }
    }
}

/// Where a resource stands after a reconcile.
pub struct Standing {
    verdict: Verdict,
    look_again: Option<Duration>,
    /// It has a Job, or waits for a place for one.
    needs_job: bool,
}

impl From<Verdict> for Standing {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, look_again: None, needs_job: false }
    }
}

impl Standing {
    fn on_job(verdict: Verdict, look_again: Duration) -> Self {
        Self { verdict, look_again: Some(look_again), needs_job: true }
    }

    /// What is applied together arrives in any order, and a GitOps tool takes one moment's `Stalled` for a failure.
    fn allowing_for_arrival(self, age: Option<SignedDuration>) -> Self {
        let reason = match self.verdict.reason {
            _ if age.is_none_or(|age| age.unsigned_abs() >= ARRIVAL) => return self,
            Reason::DatasetNotFound => Reason::WaitingForDataset,
            Reason::QuestionNotFound => Reason::Queued,
            _ => return self,
        };
        Self { verdict: Verdict::working(reason, self.verdict.message), look_again: Some(ARRIVAL), ..self }
    }

    fn suspended() -> Self {
        Verdict::working(Reason::Suspended, "the Dataset is suspended, so no new work starts").into()
    }
}

pub async fn drive<K: Reconciled>(context: &Arc<Context>, wakes: UnboundedReceiver<Owner>) {
    let reconcile =
        |object: Arc<K>, context: Arc<Context>| async move { Ok::<_, Infallible>(reconcile(&*object, &context).await) };
    Controller::for_stream(stream::pending(), K::cache(&context.caches).store.clone())
        .reconcile_on(wakes.map(|owner| ObjectRef::new(&owner.name).within(&owner.namespace)))
        .with_config(Config::default().concurrency(RECONCILES_AT_ONCE))
        .run(reconcile, |_, never, _| match *never {}, context.clone())
        .for_each(|_| async {})
        .await;
}

async fn reconcile<K: Reconciled>(object: &K, context: &Arc<Context>) -> Action {
    let (owner, started) = (Owner::of(K::KIND, object), Instant::now());
    let result =
        tokio::time::timeout(MOST_TIME, settle(object, &owner, context)).await.unwrap_or_else(|late| Err(late.into()));
    METRICS
        .reconciles
        .get_or_create(&labels([("kind", &K::KIND), ("result", &if result.is_ok() { "ok" } else { "error" })]))
        .inc();
    METRICS.reconcile_seconds.get_or_create(&labels([("kind", &K::KIND)])).observe(started.elapsed().as_secs_f64());
    // It may have been deleted meanwhile, and taken a place after that.
    if K::cache(&context.caches).get(&owner.namespace, &owner.name).is_none() {
        context.touch(owner, false);
        return Action::await_change();
    }
    let mut notes = locked(&context.notes);
    match result {
        Ok(look_again) => {
            notes.entry(owner).and_modify(|notes| notes.errors = 0);
            look_again.map_or_else(Action::await_change, Action::requeue)
        }
        Err(error) => {
            tracing::warn!(%owner, "{error:#}");
            // A place is not held through an outage; a Job that runs takes it back at the next look.
            context.jobs.release(&owner);
            let errors = &mut notes.entry(owner).or_default().errors;
            *errors += 1;
            Action::requeue(backoff(Duration::from_millis(250), *errors, Duration::from_secs(30)))
        }
    }
}

async fn settle<K: Reconciled>(object: &K, owner: &Owner, context: &Arc<Context>) -> Result<Option<Duration>> {
    if object.keep_finalizer(context).await? {
        return Ok(None);
    }
    let mut before = object.status().cloned().unwrap_or_default();
    let (mut status, generation) = (before.clone(), object.meta().generation);
    let earlier = K::health_in(&mut before).verdict(generation);
    let errors = locked(&context.notes).get(owner).map_or(0, |notes| notes.errors);
    let (verdict, result) = match object.advance(context, &mut status).await {
        Ok(standing) => {
            let created = object.meta().creation_timestamp.as_ref().map(|created| created.0);
            let standing =
                standing.allowing_for_arrival(created.map(|created| Timestamp::now().duration_since(created)));
            if !standing.needs_job {
                context.jobs.release(owner);
                if standing.verdict.phase != Phase::Reconciling {
                    jobs::stop(context, owner, "").await?;
                }
            }
            // A namespace's limits may be raised, and that wakes nobody.
            let unless_woken = (standing.verdict.reason == Reason::NotAllowed).then_some(Duration::from_secs(30));
            (standing.verdict, Ok(standing.look_again.or(unless_woken)))
        }
        // What has settled stays true through a short outage. After that, new work may be what is failing.
        Err(error)
            if errors < QUIET_ERRORS && earlier.as_ref().is_some_and(|earlier| earlier.phase != Phase::Reconciling) =>
        {
            return Err(error);
        }
        Err(error) => (Verdict::working(Reason::Infrastructure, head(&format!("{error:#}"), 900)), Err(error)),
    };
    let verdict = Verdict { message: context.settings.shown(verdict.reason, &verdict.message), ..verdict };
    let health = K::health_in(&mut status);
    *health = health.after(&verdict, generation.unwrap_or_default(), Timestamp::now());
    if status != before && write_status(object, &status, context).await? && is_news(K::KIND, earlier.as_ref(), &verdict)
    {
        announce(object, context, verdict.reason, &verdict.message);
    }
    result
}

/// Returns false if the object has changed since it was read. That change wakes it again.
async fn write_status<K: Reconciled>(object: &K, status: &K::Status, context: &Context) -> Result<bool> {
    let patch = serde_json::from_value(json!([
        {"op": "replace", "path": "/metadata/resourceVersion", "value": object.resource_version()},
        {"op": "add", "path": "/status", "value": status},
    ]))?;
    match api_of::<K>(object, context)
        .patch_status(&object.name_any(), &PatchParams::default(), &Patch::<()>::Json(patch))
        .await
    {
        Ok(_) => Ok(true),
        Err(kube::Error::Api(refusal)) if refusal.is_conflict() || refusal.is_not_found() => Ok(false),
        Err(error) => Err(error.into()),
    }
}

fn api_of<K: Cached>(neighbour: &impl ResourceExt, context: &Context) -> Api<K> {
    Api::namespaced(context.client.clone(), &neighbour.namespace().unwrap_or_default())
}

/// A Dataset tells of each stage. Questions and runs are many, and tell only how they end or what holds them up.
fn is_news(kind: Kind, earlier: Option<&Verdict>, verdict: &Verdict) -> bool {
    let matters = kind == Kind::Dataset || verdict.phase != Phase::Reconciling || verdict.reason == Reason::Pending;
    // A miss is announced with its notice.
    matters
        && verdict.reason != Reason::ExpectationMissed
        && earlier.is_none_or(|earlier| (earlier.phase, earlier.reason) != (verdict.phase, verdict.reason))
}

/// Nothing waits for an event, and nothing depends on one.
pub fn announce<K: Reconciled>(object: &K, context: &Context, reason: Reason, message: &str) {
    let event = Event {
        type_: if reason < Reason::Pending { EventType::Normal } else { EventType::Warning },
        reason: reason.to_string(),
        note: Some(head(&context.settings.shown(reason, message), 1000)),
        action: "Reconcile".into(),
        secondary: None,
    };
    // A shared recorder would keep each event of a batch, to count repeats. Only changes are announced, so there are none.
    let (recorder, reference) = (Recorder::new(context.client.clone(), "sonde".into()), object.object_ref(&()));
    tokio::spawn(async move {
        recorder.publish(&event, &reference).await.inspect_err(|error| tracing::debug!("an event was lost: {error}"))
    });
}
