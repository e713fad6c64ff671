//! Gets a task done by a Job: admits it, makes it once, and explains a result that never came.

mod address;
mod build;
mod diagnose;
mod namespace;
mod queue;
mod room;

use std::sync::Mutex;
use std::time::Duration;

use address::GatewayAddress;
use anyhow::{Result, ensure};
pub use build::{Class, TOKEN_AUDIENCE};
use diagnose::{JobState, Trouble};
pub use diagnose::{job_state, pod_trouble};
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::Event;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::{DeleteParams, ListParams, PostParams};
use kube::{Api, ResourceExt};
pub use namespace::prepare;
use queue::Queue;
pub use room::limits;
use sonde_crds::{Phase, Placement, Verdict};
use sonde_protocol::{Failure, Outcome, Reason};
use sonde_store::Task;

use crate::Settings;
use crate::context::{Context, backoff, locked};
use crate::metrics::{METRICS, labels};
use crate::names::{self, OWNER_ANNOTATION};
use crate::wake::{Owner, Waker};
use crate::watches::Caches;

/// How many launches may fail through the cluster's fault before that shows as Stalled. Sonde still tries again.
const QUIET_LAUNCHES: u32 = 5;
/// Events wake a waiting owner. This only finds what gives none, such as a quota's refusal.
const LOOK_AGAIN: Duration = Duration::from_secs(5);

pub struct Jobs {
    queue: Mutex<Queue>,
    waker: Waker,
    gateway: GatewayAddress,
}

/// Who wants a task done, and in what kind of pod.
pub struct Order<'a> {
    pub owner: &'a Owner,
    pub reference: OwnerReference,
    pub class: Class<'a>,
    pub placement: &'a Placement,
    /// What to show while the Job runs.
    pub running: Verdict,
    /// A source that can change unseen is read again after a failure.
    pub retries_source: bool,
}

pub enum Progress {
    /// With when to look again.
    Waiting(Verdict, Duration),
    Ended(Box<Outcome>),
}

pub fn job_name(task: &Task, owner: &Owner) -> String {
    names::child(&owner.name, &(&task.id, task.launch))
}

pub fn owner_of(object: &impl ResourceExt) -> Option<Owner> {
    Owner::parse(object.annotations().get(OWNER_ANNOTATION)?)
        .filter(|owner| Some(&owner.namespace) == object.namespace().as_ref())
}

impl Jobs {
    pub async fn new(settings: &Settings, waker: Waker) -> Result<Self> {
        let queue = Queue::new(settings.jobs.max_running, settings.jobs.max_running_per_namespace).into();
        Ok(Self { queue, waker, gateway: GatewayAddress::find(&settings.gateway).await? })
    }

    /// Counts the Jobs that were running before a restart. Each owner gives its place back when it sees its end.
    pub fn resume(&self, caches: &Caches) {
        let running = caches.jobs.store.state().into_iter().filter(|job| job_state(job) == JobState::Active);
        let exists = |owner: &Owner| {
            caches.datasets.get(&owner.namespace, &owner.name).is_some()
                || caches.runs.get(&owner.namespace, &owner.name).is_some()
        };
        running.filter_map(|job| owner_of(&*job)).filter(exists).for_each(|owner| locked(&self.queue).hold(&owner));
    }

    pub fn release(&self, owner: &Owner) {
        locked(&self.queue).release(owner).into_iter().for_each(|admitted| self.waker.wake(admitted));
    }

    fn park(&self, owner: &Owner) {
        locked(&self.queue).park(owner).into_iter().for_each(|admitted| self.waker.wake(admitted));
    }

    /// How many run, and how many wait.
    pub fn counts(&self) -> (usize, usize) {
        locked(&self.queue).counts()
    }

    pub fn is_held_by(&self, owner: &Owner) -> bool {
        locked(&self.queue).is_held_by(owner)
    }

    pub fn holders(&self) -> Vec<Owner> {
        locked(&self.queue).holders()
    }
}

pub async fn drive(context: &Context, task: &mut Task, order: &Order<'_>) -> Result<Progress> {
    let last_failure = if let Some(Outcome::Failure(failure)) = &task.outcome { Some(failure.clone()) } else { None };
    let is_quiet = |failure: &Failure, launch| failure.reason == Reason::Infrastructure && launch < QUIET_LAUNCHES;
    if let Some((since, outcome)) = task.ended.zip(task.outcome.as_ref()) {
        let retry = last_failure
            .as_ref()
            .and_then(|failure| Some((failure, retry_delay(failure.reason, task.launch, order.retries_source)?)));
        let Some((failure, delay)) = retry else { return Ok(Progress::Ended(outcome.clone().into())) };
        if delay > since {
            context.jobs.release(order.owner);
            let verdict = if is_quiet(failure, task.launch) {
                Verdict::working(failure.reason, &failure.message)
            } else {
                failure.into()
            };
            return Ok(Progress::Waiting(verdict, delay.saturating_sub(since)));
        }
        task.relaunch().await?;
    }
    let (verdict, wait) = if task.job_uid.is_some() {
        (observe(context, task, order).await?, LOOK_AGAIN)
    } else if locked(&context.jobs.queue).request(order.owner) {
        (launch(context, task, order).await?, LOOK_AGAIN)
    } else {
        (Verdict::working(Reason::Queued, locked(&context.jobs.queue).obstacle(order.owner)), Duration::from_mins(10))
    };
    // A retry leaves the last cause in view, so that a status does not flap while nothing has changed.
    let standing = last_failure.filter(|failure| !is_quiet(failure, task.launch) && verdict.phase != Phase::Stalled);
    Ok(Progress::Waiting(standing.as_ref().map_or(verdict, Verdict::from), wait))
}

/// Starts a Job whose program is still being written, if that takes a place from nobody.
pub async fn start_early(context: &Context, task: &mut Task, order: &Order<'_>) -> Result<()> {
    let has_own_queue =
        order.placement.queue_name.is_some() || context.settings.jobs.labels.contains_key(build::QUEUE_LABEL);
    if task.job_uid.is_none()
        && task.ended.is_none()
        && !has_own_queue
        && locked(&context.jobs.queue).request_spare(order.owner)
    {
        launch(context, task, order).await?;
    }
    Ok(())
}

fn retry_delay(reason: Reason, launch: u32, retries_source: bool) -> Option<Duration> {
    let most = if launch < 10 { Duration::from_secs(30) } else { Duration::from_mins(15) };
    match reason {
        Reason::Infrastructure => {
            Some(backoff(Duration::from_millis(500), launch, most).saturating_sub(Duration::from_millis(500)))
        }
        Reason::SourceNotFound | Reason::SourceUnavailable | Reason::SourceRefused | Reason::Unreadable
            if retries_source =>
        {
            Some(backoff(Duration::from_secs(5), launch, most))
        }
        // The image or the node may be mended.
        Reason::SandboxUnavailable => Some(backoff(Duration::from_secs(5), launch, most)),
        _ => None,
    }
}

/// Deletes the owner's Jobs that have posted no outcome, but for the one called `spared`.
pub async fn stop(context: &Context, owner: &Owner, spared: &str) -> Result<()> {
    let jobs = Api::<Job>::namespaced(context.client.clone(), &owner.namespace);
    for job in context.caches.jobs.children(&owner.namespace, &owner.to_string()) {
        let has_ended = async || {
            anyhow::Ok(context.store.task(build::task_of(&job)).await?.is_some_and(|task| task.ended.is_some()))
        };
        if job.name_any() != spared && job_state(&job) != JobState::Ended && !has_ended().await? {
            let _gone_already = jobs.delete(&job.name_any(), &DeleteParams::background()).await;
        }
    }
    Ok(())
}

async fn launch(context: &Context, task: &mut Task, order: &Order<'_>) -> Result<Verdict> {
    Box::pin(prepare(context, &task.namespace)).await?;
    let (jobs, name) = (Api::<Job>::namespaced(context.client.clone(), &task.namespace), job_name(task, order.owner));
    // An owner has one Job at a time. One from before its spec changed may be waiting for something that never comes.
    stop(context, order.owner, &name).await?;
    let job = match jobs.create(&PostParams::default(), &build::job(&name, task, order, context)?).await {
        Err(kube::Error::Api(status)) if status.is_already_exists() => jobs.get(&name).await?,
        // By a quota on the number of Jobs, or by a policy.
        Err(kube::Error::Api(status)) if status.is_forbidden() || status.is_invalid() => {
            context.jobs.park(order.owner);
            let message = format!("the Job was refused, and will be offered again: {}", status.message);
            let is_passing = status.is_forbidden();
            return Ok(if is_passing {
                Verdict::working(Reason::Pending, message)
            } else {
                Verdict::stalled(Reason::NotAllowed, message)
            });
        }
        created => {
            METRICS
                .jobs_started
                .get_or_create(&labels([("class", &order.class.name())]))
                .inc_by(created.is_ok().into());
            created?
        }
    };
    ensure!(build::task_of(&job) == task.id, "the name {name} is taken by a Job that is not Sonde's");
    task.set_job(&job.uid().unwrap_or_default()).await?;
    Ok(order.running.clone())
}

async fn observe(context: &Context, task: &Task, order: &Order<'_>) -> Result<Verdict> {
    let (name, namespace) = (job_name(task, order.owner), &task.namespace);
    let job = match context.caches.jobs.get(namespace, &name) {
        Some(job) => Some(job),
        None => Api::<Job>::namespaced(context.client.clone(), namespace).get_opt(&name).await?.map(Into::into),
    };
    let job = job.filter(|job| job.uid() == task.job_uid);
    let pod = context.caches.pods.children(namespace, &name).pop();
    let now = k8s_openapi::jiff::Timestamp::now();
    let mut trouble = diagnose::trouble(job.as_deref(), pod.as_deref(), now);
    if trouble == Some(Trouble::NoPod) {
        let uid = task.job_uid.as_deref().unwrap_or_default();
        let about_job = ListParams::default().fields(&format!("involvedObject.uid={uid},reason=FailedCreate"));
        let events = Api::<Event>::namespaced(context.client.clone(), namespace).list(&about_job).await?;
        let refusal = events.items.into_iter().filter_map(|event| event.message).next_back();
        trouble = refusal.map(|message| Trouble::Waiting(diagnose::pending(&message)));
    }
    // A pod that waits for room on a node keeps its place, since another would only wait beside it.
    let is_stuck = |verdict: &Verdict| {
        job.as_ref().is_some_and(|job| diagnose::age(job, now) > diagnose::SLOW_START)
            && !verdict.message.contains("Insufficient")
    };
    match &trouble {
        Some(Trouble::Waiting(verdict)) if pod.is_none() || verdict.phase == Phase::Stalled || is_stuck(verdict) => {
            context.jobs.park(order.owner)
        }
        _ => locked(&context.jobs.queue).hold(order.owner),
    }
    let settings = |job: &Job| job.annotations().get(build::SETTINGS_ANNOTATION).cloned();
    let failure = match trouble {
        Some(Trouble::Ended(failure)) => failure,
        Some(Trouble::Waiting(_))
            if job.as_deref().and_then(settings) != settings(&build::job(&name, task, order, context)?) =>
        {
            Failure::new(
                Reason::Infrastructure,
                "the Job had not started, and is replaced since its settings have changed",
            )
        }
        Some(Trouble::Waiting(verdict)) => return Ok(verdict),
        Some(Trouble::NoPod) | None => return Ok(order.running.clone()),
    };
    // The message may hold the end of the pod's log, and so of what a program printed.
    tracing::warn!(owner = %order.owner, reason = %failure.reason, "a Job gave no result; the debug log has why");
    tracing::debug!(owner = %order.owner, "a Job gave no result: {failure}");
    // If the runner posted its outcome first, that one stands.
    task.finish(&Outcome::Failure(failure)).await?;
    Ok(order.running.clone())
}
