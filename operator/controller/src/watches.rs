//! What is cached, and whom each change wakes.

use std::sync::Arc;

use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{ConfigMap, LimitRange, Pod, ResourceQuota, ServiceAccount};
use k8s_openapi::api::networking::v1::NetworkPolicy;
use kube::ResourceExt;
use kube::core::PartialObjectMeta;
use kube::runtime::watcher::Config;
use sonde_crds::{AnalysisRun, Dataset, MANAGED_BY, ResearchQuestion};

use crate::cache::{Cache, Cached};
use crate::context::Context;
use crate::jobs::{self, owner_of};
use crate::names::{JOB_NAME_LABEL, OWNER_ANNOTATION};
use crate::reconcile::Readiness;
use crate::wake::{Kind, Owner};

/// The parent of what applies to all of its namespace.
pub const WHOLE_NAMESPACE: &str = "";

#[derive(Default)]
pub struct Caches {
    pub datasets: Cache<Dataset>,
    pub questions: Cache<ResearchQuestion>,
    pub runs: Cache<AnalysisRun>,
    pub jobs: Cache<Job>,
    pub pods: Cache<Pod>,
    pub policies: Cache<NetworkPolicy>,
    pub accounts: Cache<ServiceAccount>,
    pub ranges: Cache<LimitRange>,
    pub quotas: Cache<ResourceQuota>,
    /// Names and versions only.
    pub config_maps: Cache<PartialObjectMeta<ConfigMap>>,
}

impl Caches {
    pub async fn filled(&self) {
        let Self { datasets, questions, runs, jobs, pods, policies, accounts, ranges, quotas, config_maps } = self;
        tokio::join!(datasets.filled(), questions.filled(), runs.filled(), jobs.filled(), pods.filled());
        tokio::join!(policies.filled(), accounts.filled(), ranges.filled(), quotas.filled(), config_maps.filled());
    }
}

impl Cached for Dataset {
    fn parent(&self) -> Option<&str> {
        let source = &self.spec.source;
        source.config_map.as_ref().map(|map| &*map.name).or(source.upload.as_ref().map(|upload| &*upload.id))
    }
}

impl Cached for ResearchQuestion {
    fn parent(&self) -> Option<&str> {
        Some(&self.spec.dataset_ref.name)
    }
}

impl Cached for AnalysisRun {
    fn parent(&self) -> Option<&str> {
        Some(&self.spec.question_ref.name)
    }
}

impl Cached for Job {
    fn parent(&self) -> Option<&str> {
        self.annotations().get(OWNER_ANNOTATION).map(String::as_str)
    }

    fn trim(&mut self) {
        self.spec = self
            .spec
            .take()
            .map(|spec| k8s_openapi::api::batch::v1::JobSpec { suspend: spec.suspend, ..Default::default() });
    }
}

impl Cached for Pod {
    fn parent(&self) -> Option<&str> {
        self.labels().get(JOB_NAME_LABEL).map(String::as_str)
    }

    fn trim(&mut self) {
        self.spec = None;
    }
}

impl Cached for PartialObjectMeta<ConfigMap> {
    fn trim(&mut self) {
        (self.metadata.labels, self.metadata.owner_references) = (None, None);
    }
}

impl Cached for LimitRange {
    fn parent(&self) -> Option<&str> {
        Some(WHOLE_NAMESPACE)
    }
}

impl Cached for ResourceQuota {
    fn parent(&self) -> Option<&str> {
        Some(WHOLE_NAMESPACE)
    }
}

impl Cached for NetworkPolicy {}
impl Cached for ServiceAccount {}

pub async fn run(context: &Context) {
    let Context { caches, waker, .. } = context;
    let (all, ours) = (Config::default, || Config::default().labels(&format!("{}={}", MANAGED_BY.0, MANAGED_BY.1)));
    let wake_runs = |question: &ResearchQuestion| {
        for run in caches.runs.children(&question.namespace().unwrap_or_default(), &question.name_any()) {
            waker.wake(Owner::of(Kind::AnalysisRun, &*run));
        }
    };
    let datasets = caches.datasets.follow(context, all(), |before, after| {
        let Some(dataset) = after.or(before) else { return };
        // What a standby noted would be stale by the time it leads, and could end a namesake's record.
        if after.is_none() && !context.settings.uses_finalizers() && waker.is_open() {
            crate::sweep::note_deleted(context, dataset);
        }
        context.touch(Owner::of(Kind::Dataset, dataset), after.is_some());
        if Readiness::of(before) != Readiness::of(after) {
            for question in caches.questions.children(&dataset.namespace().unwrap_or_default(), &dataset.name_any()) {
                waker.wake(Owner::of(Kind::ResearchQuestion, &*question));
                wake_runs(&question);
            }
        }
    });
    let questions = caches.questions.follow(context, all(), |before, after| {
        let Some(question) = after.or(before) else { return };
        context.touch(Owner::of(Kind::ResearchQuestion, question), after.is_some());
        let standing =
            |question: &ResearchQuestion| (question.metadata.generation, crate::reconcile::settlement(question));
        if before.map(standing) != after.map(standing) {
            for side in before.into_iter().chain(after) {
                waker.wake(Owner::beside(Kind::Dataset, side, &side.spec.dataset_ref.name));
                let siblings =
                    caches.questions.children(&side.namespace().unwrap_or_default(), &side.spec.dataset_ref.name);
                let follows = |own: &&Arc<ResearchQuestion>| {
                    own.spec.follow_up.as_ref().is_some_and(|earlier| earlier.name == side.name_any())
                };
                siblings.iter().filter(follows).for_each(|own| wake_runs(own));
            }
        }
        if before.map(|question| &question.spec) != after.map(|question| &question.spec) {
            wake_runs(question);
        }
    });
    let runs = caches.runs.follow(context, all(), |before, after| {
        let Some(run) = after.or(before) else { return };
        context.touch(Owner::of(Kind::AnalysisRun, run), after.is_some());
        waker.wake(Owner::beside(Kind::ResearchQuestion, run, &run.spec.question_ref.name));
    });
    let config_maps = caches.config_maps.follow(context, all(), |before, after| {
        let Some(map) = after.or(before) else { return };
        for dataset in caches.datasets.children(&map.namespace().unwrap_or_default(), &map.name_any()) {
            waker.wake(Owner::of(Kind::Dataset, &*dataset));
        }
    });
    // A result arrives through the gateway, so a Job or pod matters only when it has something to explain.
    let jobs = caches.jobs.follow(context, ours(), |before, after| {
        if before.map(jobs::job_state) != after.map(jobs::job_state) && before.is_some() {
            after.or(before).and_then(owner_of).into_iter().for_each(|owner| context.wake_if_waiting(owner));
        }
    });
    let pods = caches.pods.follow(context, ours(), |before, after| {
        if before.and_then(jobs::pod_trouble) != after.and_then(jobs::pod_trouble) {
            after.or(before).and_then(owner_of).into_iter().for_each(|owner| context.wake_if_waiting(owner));
        }
    });
    let (policies, accounts) =
        (caches.policies.follow(context, ours(), |_, _| {}), caches.accounts.follow(context, ours(), |_, _| {}));
    let (ranges, quotas) =
        (caches.ranges.follow(context, all(), |_, _| {}), caches.quotas.follow(context, all(), |_, _| {}));
    tokio::join!(datasets, questions, runs, config_maps, jobs, pods, policies, accounts, ranges, quotas);
}
