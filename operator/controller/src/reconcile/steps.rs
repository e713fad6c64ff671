//! Takes a run through the analyst's steps, as far as it gets without waiting for a Job or a model.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use kube::ResourceExt;
use sonde_analyst::{Next, Run};
use sonde_crds::{AnalysisRun, Phase, Verdict};
use sonde_llm::Provider;
use sonde_protocol::{Failure, Reason, head, key_of};
use sonde_report::Trial;
use sonde_store::{Kind as Stored, Record};

use super::Standing;
use super::inputs::Inputs;
use crate::context::Context;
use crate::jobs;
use crate::revision::{Revision, author_of, setting_of};
use crate::wake::Owner;

pub struct Work<'a> {
    pub resource: &'a AnalysisRun,
    pub owner: Owner,
    pub context: &'a Arc<Context>,
    pub record: Record,
    pub revision: Arc<Revision>,
    pub inputs: Inputs,
    pub run: Run,
    /// The Job of the attempt that is under way.
    pub job: Option<String>,
}

impl Work<'_> {
    pub async fn advance(&mut self) -> Result<Standing> {
        if self.may_work() && self.has_more_room().await? {
            self.reopen_last_attempt().await?;
        }
        let mut has_changed = false;
        let standing: Standing = loop {
            let has_ended = match self.run.next() {
                Next::Failed(failure) => !failure.reason.awaits_model(),
                next => matches!(next, Next::Answered(_)),
            };
            match self.run.next() {
                _ if !has_ended && self.resource.spec.cancel => {
                    break Verdict::stalled(Reason::Cancelled, "the run was cancelled").into();
                }
                _ if !has_ended && self.inputs.dataset.spec.suspend => break Standing::suspended(),
                Next::Route | Next::Write | Next::Conclude(_)
                    if self.revision.model.is_some() && self.run.wants_model() =>
                {
                    self.save(std::mem::take(&mut has_changed)).await?;
                    break self.ask_model().await?;
                }
                Next::Route | Next::Write | Next::Conclude(_) => {
                    self.run
                        .think(self.context.briefing(&self.revision, &self.inputs.dataset.spec), None::<&Provider>)
                        .await;
                }
                Next::Execute(program) => match self.execute(program.clone()).await? {
                    // What led here needed no model, and is as quick to redo as to store.
                    Some(waiting) => return Ok(waiting),
                    None => self.job = None,
                },
                Next::Answered(insight) => {
                    self.keep_method().await?;
                    if let Some(outage) = &self.run.halt {
                        break self.await_wording(outage.reason);
                    }
                    let is_shown = self.context.settings.answers_in_status;
                    break Verdict::ready(if is_shown {
                        head(&insight.summary.to_string(), 300)
                    } else {
                        "the answer is ready".into()
                    })
                    .into();
                }
                Next::Failed(failure) => break self.stall(failure).await?,
            }
            has_changed = true;
        };
        if standing.verdict.phase != Phase::Reconciling && !standing.verdict.reason.awaits_model() {
            self.context.thoughts.forget(&self.owner);
            has_changed |= self.log(&standing.verdict).await?;
        }
        self.save(has_changed).await?;
        Ok(standing)
    }

    fn may_work(&self) -> bool {
        !self.resource.spec.cancel && !self.inputs.dataset.spec.suspend
    }

    async fn reopen_last_attempt(&mut self) -> Result<()> {
        if let Some(last) = self.run.attempts.last_mut() {
            last.result = None;
        }
        self.save(true).await
    }

    async fn save(&self, has_changed: bool) -> Result<()> {
        if has_changed { self.record.put(Stored::Run, &self.inputs.key, &self.run).await } else { Ok(()) }
    }

    async fn keep_method(&self) -> Result<()> {
        match self.inputs.method_key(&self.run, &self.revision).zip(self.run.method()) {
            Some((key, method)) => self.record.put(Stored::Method, &key, &method).await,
            None => Ok(()),
        }
    }

    /// Returns whether that has changed the record. A cancel ends the run in the log alone, so that it goes on if
    /// `cancel` is taken back.
    async fn log(&mut self, verdict: &Verdict) -> Result<bool> {
        let mut run = self.run.clone();
        run.calls.drain(..run.logged_calls.min(run.calls.len()));
        if verdict.reason == Reason::Cancelled {
            run.halt = Some(Failure::new(verdict.reason, &verdict.message));
        }
        let (dataset, name) = (&self.inputs.dataset, self.inputs.dataset.name_any());
        let trial = Trial::of(
            &run,
            author_of(&self.inputs.question),
            setting_of(&name, &dataset.spec),
            &self.revision.snapshot.profile,
        );
        self.record.log_trial(&self.trial_key(&run), &trial, &self.context.artifacts).await?;
        self.run.logged_calls = self.run.calls.len();
        Ok(!run.calls.is_empty())
    }

    fn trial_key(&self, run: &Run) -> String {
        let read_at = self.context.read_at(&self.owner.namespace, &self.inputs.dataset.name_any());
        // A run that goes on under a higher limit ends twice.
        key_of(&(&self.inputs.key, read_at, &run.halt, run.attempts.last().and_then(sonde_analyst::Attempt::failure)))
    }

    async fn stall(&self, failure: &Failure) -> Result<Standing> {
        self.dismiss_early_job().await?;
        let look_again = if failure.reason.awaits_model() { self.think_aside() } else { None };
        let message = format!("{}\n{}", failure.message, failure.traceback);
        Ok(Standing { look_again, ..Verdict::stalled(failure.reason, message.trim_end()).into() })
    }

    /// The plain answer stands meanwhile.
    fn await_wording(&self, reason: Reason) -> Standing {
        let verdict =
            Verdict { reason, ..Verdict::ready("an answer is given as plain facts until the model can word it") };
        Standing { look_again: if self.may_work() { self.think_aside() } else { None }, ..verdict.into() }
    }

    async fn ask_model(&self) -> Result<Standing> {
        let look_again = self.think_aside();
        let verdict = match self.run.next() {
            Next::Route => Some(Verdict::working(Reason::Writing, "the model is choosing a way to the answer")),
            Next::Conclude(_) => Some(Verdict::working(Reason::Concluding, "the model is wording the answer")),
            // A live query needs a source Job, which cannot start before its SQL is known.
            _ => self
                .inputs
                .dataset
                .spec
                .source
                .is_live()
                .then(|| Verdict::working(Reason::Writing, "the model is writing a query")),
        };
        if let Some(verdict) = verdict {
            return Ok(Standing { look_again, ..verdict.into() });
        }
        jobs::start_early(self.context, &mut self.task(None).await?, &self.order()).await?;
        let verdict = match self.run.attempts.last().and_then(sonde_analyst::Attempt::failure) {
            Some(failure) => Verdict::working(
                failure.reason,
                format!("attempt {} failed and is being corrected: {failure}", self.run.attempts.len()),
            ),
            None => Verdict::working(Reason::Writing, "the model is writing a program"),
        };
        Ok(Standing { verdict, look_again, needs_job: true })
    }

    fn think_aside(&self) -> Option<Duration> {
        let (context, record, revision) = (self.context.clone(), self.record.clone(), self.revision.clone());
        let (mut run, key) = (self.run.clone(), self.inputs.key.clone());
        run.resume();
        // Limits are not in the scope, so raising one reuses the replies.
        let (scope, dataset) = (key_of(&(&self.inputs.revision, &self.owner.name)), self.inputs.dataset.clone());
        let topic = key_of(&(&key, run.route, run.attempts.len(), run.output().is_some()));
        self.context.thoughts.think(&self.owner, topic, async move {
            let (model, calls) = (context.model(&revision, &record, &scope), run.calls.len());
            run.think(context.briefing(&revision, &dataset.spec), model.as_ref()).await;
            if run.halt.is_some() && run.insight.is_some() {
                // The next try gets the same replies from the record.
                run.calls.truncate(calls);
            }
            record.put(Stored::Run, &key, &run).await?;
            Ok(run.halt.is_none_or(|halt| !halt.reason.awaits_model()))
        })
    }
}
