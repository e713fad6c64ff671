//! An AnalysisRun: loads its record, takes that through its steps, and summarises it in status.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use kube::ResourceExt;
use sonde_analyst::Run;
use sonde_crds::{AnalysisRun, AttemptStatus, Health, Phase, RunStatus, Verdict};
use sonde_protocol::{Value, head, tail};
use sonde_store::Kind as Stored;

use super::inputs::Inputs;
use super::readiness::{is_observed, waiting};
use super::steps::Work;
use super::{Reconciled, Standing};
use crate::Settings;
use crate::cache::Cache;
use crate::context::Context;
use crate::revision::Revision;
use crate::wake::{Kind, Owner};
use crate::watches::Caches;

const FACTS_IN_STATUS: usize = 50;

impl Reconciled for AnalysisRun {
    const KIND: Kind = Kind::AnalysisRun;
    type Status = RunStatus;

    fn cache(caches: &Caches) -> &Cache<Self> {
        &caches.runs
    }

    fn status(&self) -> Option<&RunStatus> {
        self.status.as_ref()
    }

    fn health(&self) -> Option<&Health> {
        self.status.as_ref().map(|status| &status.health)
    }

    fn health_in(status: &mut RunStatus) -> &mut Health {
        &mut status.health
    }

    async fn advance(&self, context: &Arc<Context>, status: &mut RunStatus) -> Result<Standing> {
        let owner = Owner::of(Kind::AnalysisRun, self);
        let before = std::mem::replace(status, RunStatus { health: status.health.clone(), ..RunStatus::default() });
        let inputs = match Inputs::gather(self, &owner, context, status) {
            Ok(inputs) => inputs,
            Err(verdict) => return Ok(verdict.into()),
        };
        let is_same_work = before.result.record.as_ref() == Some(&inputs.key);
        let verdict = before.health.verdict(self.metadata.generation).filter(|_| is_same_work);
        if is_same_work {
            *status = before;
        }
        // The administrator may have changed what a status shows, or raised a limit.
        let has_ended = |verdict: &Verdict| match verdict.phase {
            Phase::Ready => {
                !verdict.reason.awaits_model() && status.result.answer.is_some() == context.settings.answers_in_status
            }
            Phase::Stalled => {
                verdict.reason.is_program_fault()
                    && !verdict.reason.is_past_limit()
                    && context.settings.answers_in_status
            }
            Phase::Reconciling => false,
        };
        if let Some(verdict) = verdict.filter(has_ended) {
            return Ok(verdict.into());
        }
        if !is_observed(&inputs.dataset) {
            return Ok(waiting(&inputs.dataset.name_any()).into());
        }
        let Some(record) = context.store.find_record(&owner.namespace, &inputs.dataset.name_any()).await? else {
            return Ok(Standing {
                look_again: Some(Duration::from_secs(5)),
                ..waiting(&inputs.dataset.name_any()).into()
            });
        };
        let (revision, run) = tokio::try_join!(
            record.get::<Revision>(Stored::Revision, &inputs.revision),
            record.get(Stored::Run, &inputs.key)
        )?;
        let Some(revision) = revision else { return Ok(waiting(&inputs.dataset.name_any()).into()) };
        let record = record.about(&revision.data);
        let run = match run {
            Some(run) => run,
            None => inputs.begin(&revision, &record).await?,
        };
        let mut work =
            Work { resource: self, owner, context, record, revision: revision.into(), inputs, run, job: None };
        let standing = Box::pin(work.advance()).await?;
        summarise(&work.run, work.job, &work.inputs.key, &context.settings, status);
        Ok(standing)
    }
}

fn summarise(run: &Run, running_job: Option<String>, key: &str, settings: &Settings, status: &mut RunStatus) {
    let attempts = run.attempts.iter().zip(1..).map(|(attempt, number)| AttemptStatus {
        number,
        language: attempt.program.language().into(),
        job: attempt.job.clone(),
        reason: attempt.reason().to_string(),
        message: attempt.failure().map(|failure| settings.shown(failure.reason, &failure.message)).unwrap_or_default(),
        traceback: attempt
            .failure()
            .filter(|_| settings.answers_in_status)
            .map(|failure| tail(&failure.traceback, 2000))
            .unwrap_or_default(),
    });
    status.attempts = attempts.collect();
    if let Some(last) = status.attempts.last_mut().filter(|_| running_job.is_some()) {
        last.job = running_job;
    }
    status.attempt_count = status.attempts.len() as i64;
    status.result.record = Some(key.to_owned());
    if !settings.answers_in_status {
        (status.result.answer, status.result.facts) = Default::default();
        return;
    }
    status.result.answer = run.insight.as_ref().map(|insight| insight.summary.to_string());
    let facts = run
        .output()
        .into_iter()
        .flat_map(|output| &output.facts)
        .filter(|(_, value)| !value.is_null())
        .take(FACTS_IN_STATUS);
    let shortened =
        |value: &Value| if let Value::Text(text) = value { head(text, 200).into() } else { serde_json::json!(value) };
    status.result.facts = facts
        .map(|(name, value)| (head(name, 200), shortened(value)))
        .collect::<std::collections::BTreeMap<_, _>>()
        .into();
}
