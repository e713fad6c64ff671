//! What a run's result depends on, and the key of its record.

use std::sync::Arc;

use anyhow::Result;
use sonde_analyst::Run;
use sonde_crds::{AnalysisRun, Dataset, JobLimits, ResearchQuestion, RunStatus, Verdict};
use sonde_protocol::{Limits, Reason, key_of};
use sonde_store::{Kind as Stored, Record};

use super::follow_up::{self, Earlier};
use super::readiness::waiting;
use super::{Readiness, generated};
use crate::context::Context;
use crate::revision::{Revision, question_of};
use crate::wake::Owner;
use crate::{jobs, names};

/// All from the caches.
pub struct Inputs {
    pub dataset: Arc<Dataset>,
    pub revision: String,
    /// Names the run's record.
    pub key: String,
    name: String,
    pub question: Arc<ResearchQuestion>,
    max_attempts: u8,
    earlier: Option<Earlier>,
    pub limits: Limits,
}

fn asked_limits(run: &AnalysisRun, question: &ResearchQuestion, dataset: &Dataset) -> JobLimits {
    run.spec.limits.or(&question.spec.limits).or(&dataset.spec.limits)
}

pub fn record_key(
    run: &AnalysisRun,
    question: &ResearchQuestion,
    dataset: &Dataset,
    revision: &str,
    earlier: Option<&Earlier>,
) -> String {
    let approach = question.spec.program.is_none().then_some(dataset.spec.analyst);
    let effort = (run.spec.max_attempts, asked_limits(run, question, dataset));
    key_of(&(revision, &run.metadata.name, question_of(&question.spec), effort, earlier, approach))
}

impl Inputs {
    pub fn gather(
        run: &AnalysisRun,
        owner: &Owner,
        context: &Context,
        status: &mut RunStatus,
    ) -> Result<Self, Verdict> {
        let name = &run.spec.question_ref.name;
        let missing = || {
            Verdict::stalled(
                Reason::QuestionNotFound,
                format!("there is no ResearchQuestion {name:?} in this namespace"),
            )
        };
        let question = context.caches.questions.get(&owner.namespace, name).ok_or_else(missing)?;
        if names::is_ours(run) && owner.name != names::run_of(name, &question.spec) {
            return Err(Verdict::working(Reason::Queued, "its question has changed, and a new run replaces this one"));
        }
        let dataset_name = &question.spec.dataset_ref.name;
        status.dataset = Some(dataset_name.clone());
        let dataset = context.caches.datasets.get(&owner.namespace, dataset_name);
        let revision = Readiness::of(dataset.as_deref()).revision(dataset_name, &*question)?;
        status.result.revision = Some(revision.clone());
        let dataset = dataset.ok_or_else(|| waiting(dataset_name))?;
        let earlier = follow_up::earlier(&question, &revision, context)?;
        Ok(Self {
            limits: jobs::limits(&asked_limits(run, &question, &dataset), &owner.namespace, context)?,
            name: owner.name.clone(),
            max_attempts: run.spec.max_attempts,
            key: record_key(run, &question, &dataset, &revision, earlier.as_ref()),
            earlier,
            dataset,
            revision,
            question,
        })
    }

    pub async fn begin(&self, revision: &Revision, record: &Record) -> Result<Run> {
        let mut run = Run::new(generated::asked_by(&self.question, record).await?, self.max_attempts);
        if let Some(earlier) = &self.earlier {
            run.earlier =
                record.get::<Run>(Stored::Run, &earlier.record).await?.map(|run| run.turns()).unwrap_or_default();
        }
        if let Some(key) = self.method_key(&run, revision)
            && let Some(method) = record.get(Stored::Method, &key).await?
        {
            run.follow(method);
        }
        Ok(run)
    }

    /// None unless a model would write the program.
    pub fn method_key(&self, run: &Run, revision: &Revision) -> Option<String> {
        let earlier: Vec<_> = run.earlier.iter().map(|turn| (&turn.question, &turn.program)).collect();
        (run.question.program.is_none() && revision.model.is_some())
            .then(|| key_of(&(&revision.outlook, &self.name, &run.question, earlier, self.dataset.spec.analyst)))
    }
}
