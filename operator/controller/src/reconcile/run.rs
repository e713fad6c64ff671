//! An AnalysisRun: takes its record through the analyst's steps, with a Job for each attempt.

use std::sync::Arc;

use anyhow::Result;
use kube::{Resource, ResourceExt};
use sonde_analyst::{Next, Run};
use sonde_crds::{AnalysisRun, AttemptStatus, Dataset, Health, Phase, RunResult, RunStatus, Verdict};
use sonde_llm::Provider;
use sonde_protocol::{
    Assignment, Attempt, Failure, Limits, LiveQuery, Outcome, Output, Program, RUNNER_VERSION, Reason, Value, head,
    key_of, tail,
};
use sonde_store::{Kind as Stored, Record, Task};

use super::readiness::waiting;
use super::{Readiness, Reconciled, Standing, announce, follow_up};
use crate::ATTEMPT_DISK_BYTES;
use crate::cache::Cache;
use crate::context::Context;
use crate::jobs::{self, Class, Order, Progress};
use crate::revision::{Revision, attempt_folder, ingest_of, question_of};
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

    fn health(status: &mut RunStatus) -> &mut Health {
        &mut status.health
    }

    async fn advance(&self, context: &Arc<Context>, status: &mut RunStatus) -> Result<Standing> {
        let owner = Owner::of(Kind::AnalysisRun, self);
        let before = std::mem::replace(status, RunStatus { health: status.health.clone(), ..RunStatus::default() });
        let inputs = match Inputs::gather(self, &owner, context, &mut status.result) {
            Ok(inputs) => inputs,
            Err(verdict) => return Ok(verdict.into()),
        };
        let is_same_work = before.result.record.as_ref() == Some(&inputs.key);
        let verdict = before.health.verdict(self.metadata.generation).filter(|_| is_same_work);
        if is_same_work {
            *status = before;
        }
        if let Some(verdict) = verdict.filter(|verdict| {
            verdict.phase == Phase::Ready || verdict.reason.is_program_fault() && verdict.phase == Phase::Stalled
        }) {
            return Ok(verdict.into());
        }
        let Some(record) = context.store.find_record(&owner.namespace, &inputs.dataset.name_any()).await? else {
            return Ok(Standing::on_job(waiting(&inputs.dataset.name_any()), std::time::Duration::from_secs(5)));
        };
        let (revision, run) = tokio::try_join!(
            record.get::<Revision>(Stored::Revision, &inputs.revision),
            record.get(Stored::Run, &inputs.key)
        )?;
        let Some(revision) = revision else { return Ok(waiting(&inputs.dataset.name_any()).into()) };
        let run = match (run, &inputs.earlier) {
            (Some(run), _) => run,
            (None, Some(earlier)) => {
                let earlier = record.get::<Run>(Stored::Run, earlier).await?.map(|run| run.turns());
                Run { earlier: earlier.unwrap_or_default(), ..inputs.fresh.clone() }
            }
            (None, None) => inputs.fresh.clone(),
        };
        let mut work =
            Work { resource: self, owner, context, record, revision: revision.into(), inputs, run, job: None };
        let standing = work.advance().await?;
        summarise(&work.run, work.job, &work.inputs.key, status);
        Ok(standing)
    }
}

/// What a run's result depends on, all from the caches.
struct Inputs {
    dataset: Arc<Dataset>,
    revision: String,
    /// Names the run's record.
    key: String,
    fresh: Run,
    /// The record of the run that it follows.
    earlier: Option<String>,
    limits: Limits,
}

impl Inputs {
    fn gather(run: &AnalysisRun, owner: &Owner, context: &Context, result: &mut RunResult) -> Result<Self, Verdict> {
        let name = &run.spec.question_ref.name;
        let missing = || {
            Verdict::stalled(
                Reason::QuestionNotFound,
                format!("there is no ResearchQuestion {name:?} in this namespace"),
            )
        };
        let question = context.caches.questions.get(&owner.namespace, name).ok_or_else(missing)?;
        if crate::names::is_ours(run) && owner.name != crate::names::child(name, &question.spec) {
            return Err(Verdict::working(Reason::Queued, "its question has changed, and a new run replaces this one"));
        }
        let dataset_name = &question.spec.dataset_ref.name;
        let dataset = context.caches.datasets.get(&owner.namespace, dataset_name);
        let revision = Readiness::of(dataset.as_deref()).revision(dataset_name, &*question)?;
        result.revision = Some(revision.clone());
        let dataset = dataset.ok_or_else(|| waiting(dataset_name))?;
        let asked = run.spec.limits.or(&question.spec.limits).or(&dataset.spec.limits);
        let fresh = Run::new(question_of(&question.spec), run.spec.max_attempts);
        let earlier = follow_up::earlier(&question, &revision, context)?;
        let approach = fresh.question.program.is_none().then_some(dataset.spec.analyst);
        Ok(Self {
            limits: context.settings.jobs.limits(&asked)?,
            key: key_of(&(&revision, &owner.name, &fresh.question, fresh.max_attempts, asked, &earlier, approach)),
            earlier,
            dataset,
            revision,
            fresh,
        })
    }
}

struct Work<'a> {
    resource: &'a AnalysisRun,
    owner: Owner,
    context: &'a Arc<Context>,
    record: Record,
    revision: Arc<Revision>,
    inputs: Inputs,
    run: Run,
    /// The Job of the attempt that is under way.
    job: Option<String>,
}

impl Work<'_> {
    async fn advance(&mut self) -> Result<Standing> {
        let mut has_changed = false;
        let standing = loop {
            match self.run.next() {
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
                    self.context.thoughts.forget(&self.owner);
                    break Verdict::ready(head(&insight.summary.to_string(), 300)).into();
                }
                Next::Failed(failure) => break self.stall(failure).await?,
            }
            has_changed = true;
        };
        self.save(has_changed).await?;
        Ok(standing)
    }

    async fn save(&self, has_changed: bool) -> Result<()> {
        if has_changed { self.record.put(Stored::Run, &self.inputs.key, &self.run).await } else { Ok(()) }
    }

    async fn stall(&self, failure: &Failure) -> Result<Standing> {
        self.dismiss_early_job().await?;
        let look_again = if failure.reason.awaits_model() {
            self.think_aside()
        } else {
            self.context.thoughts.forget(&self.owner);
            None
        };
        let message = format!("{}\n{}", failure.message, failure.traceback);
        Ok(Standing { look_again, ..Verdict::stalled(failure.reason, message.trim_end()).into() })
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

    fn think_aside(&self) -> Option<std::time::Duration> {
        let (context, record, revision) = (self.context.clone(), self.record.clone(), self.revision.clone());
        let (mut run, key) = (Run { halt: None, ..self.run.clone() }, self.inputs.key.clone());
        // Limits are not in the scope, so raising one reuses the replies.
        let (scope, dataset) = (key_of(&(&self.inputs.revision, &self.owner.name)), self.inputs.dataset.clone());
        let topic = key_of(&(&key, run.route, run.attempts.len(), run.output().is_some()));
        self.context.thoughts.think(&self.owner, topic, async move {
            run.think(context.briefing(&revision, &dataset.spec), context.model(&revision, &record, &scope).as_ref())
                .await;
            record.put(Stored::Run, &key, &run).await?;
            Ok(run.halt.is_none_or(|halt| !halt.reason.awaits_model()))
        })
    }

    /// The same from the moment that a program is being written until it has run.
    fn task_id(&self) -> String {
        key_of(&(
            &self.inputs.key,
            self.run.attempts.iter().filter(|attempt| attempt.result.is_some() && !attempt.was_rejected).count(),
        ))
    }

    /// The SQL of the attempt under way, if it is to run on the source's own database.
    fn live_sql(&self) -> Option<&String> {
        match self.run.next() {
            Next::Execute(Program::Sql(sql)) if self.inputs.dataset.spec.source.is_live() => Some(sql),
            _ => None,
        }
    }

    async fn task(&self, program: Option<Program>) -> Result<Task> {
        let tables = self.revision.snapshot.profile.tables.iter().map(|table| table.name.clone()).collect();
        let assignment = match self.live_sql().cloned() {
            Some(sql) => Assignment::LiveQuery(
                LiveQuery { source: ingest_of(&self.inputs.dataset.spec, "/".as_ref(), None, self.inputs.limits), sql }
                    .into(),
            ),
            None => Assignment::Attempt(Attempt {
                tables,
                program,
                limits: Limits { disk_bytes: ATTEMPT_DISK_BYTES, ..self.inputs.limits },
            }),
        };
        self.record.open_task(&self.task_id(), &self.owner.to_string(), &assignment, Some(&self.inputs.revision)).await
    }

    fn order(&self) -> Order<'_> {
        Order {
            owner: &self.owner,
            reference: self.resource.controller_owner_ref(&()).unwrap_or_default(),
            class: match self.live_sql() {
                Some(_) => Class::Source(&self.inputs.dataset.spec.source),
                None => Class::Attempt(self.inputs.limits.disk_bytes + 2 * ATTEMPT_DISK_BYTES),
            },
            running: Verdict::working(Reason::Running, format!("attempt {} is running", self.run.attempts.len())),
            retries_source: self.live_sql().is_some(),
        }
    }

    async fn dismiss_early_job(&self) -> Result<()> {
        match self.context.store.task(&self.task_id()).await? {
            Some(task) => {
                task.finish(&Outcome::Failure(Failure::new(Reason::Infrastructure, "the Job was not needed"))).await
            }
            None => Ok(()),
        }
    }

    /// Records the program's result, or returns how the run stands until there is one.
    async fn execute(&mut self, program: Program) -> Result<Option<Standing>> {
        let cache_key = key_of(&(&program, &self.revision.snapshot.digest, &self.revision.force, RUNNER_VERSION));
        let has_begun =
            |task: &Task| matches!(&task.assignment, Assignment::Attempt(attempt) if attempt.program.is_some());
        let is_cached = self.live_sql().is_none();
        if is_cached
            && !self.context.store.task(&self.task_id()).await?.as_ref().is_some_and(has_begun)
            && let Some(output) = self.record.get::<Output>(Stored::Result, &cache_key).await?
        {
            self.dismiss_early_job().await?;
            self.run.record(Ok(output), None);
            return Ok(None);
        }
        let mut task = self.task(Some(program.clone())).await?;
        let progress = jobs::drive(self.context, &mut task, &self.order()).await?;
        self.job = task.job_uid.is_some().then(|| jobs::job_name(&task, &self.owner));
        let outcome = match progress {
            Progress::Waiting(verdict, look_again) => return Ok(Some(Standing::on_job(verdict, look_again))),
            Progress::Ended(outcome) => outcome,
        };
        let put = |name: &str, bytes| {
            self.context.artifacts.put(format!("{}/{name}", attempt_folder(&self.record, &task.id)), bytes)
        };
        tokio::try_join!(
            put(program.file_name(), program.text().into_bytes()),
            put("outcome.json", serde_json::to_vec(&outcome)?)
        )?;
        let result = outcome.into_output();
        match &result {
            Ok(_) if !is_cached => {}
            Ok(output) => self.record.put(Stored::Result, &cache_key, output).await?,
            Err(failure) => announce(
                self.resource,
                self.context,
                failure.reason,
                &format!("attempt {} failed: {failure}", self.run.attempts.len()),
            ),
        }
        self.run.record(result, self.job.clone());
        Ok(None)
    }
}

fn summarise(run: &Run, running_job: Option<String>, key: &str, status: &mut RunStatus) {
    let attempts = run.attempts.iter().zip(1..).map(|(attempt, number)| AttemptStatus {
        number,
        language: attempt.program.language().into(),
        job: attempt.job.clone(),
        reason: attempt.reason().to_string(),
        message: attempt.failure().map(|failure| failure.message.clone()).unwrap_or_default(),
        traceback: attempt.failure().map(|failure| tail(&failure.traceback, 2000)).unwrap_or_default(),
    });
    status.attempts = attempts.collect();
    if let Some(last) = status.attempts.last_mut().filter(|_| running_job.is_some()) {
        last.job = running_job;
    }
    status.attempt_count = status.attempts.len() as i64;
    status.result.record = Some(key.to_owned());
    status.result.answer = run.insight.as_ref().map(|insight| insight.summary.to_string());
    let facts = run
        .output()
        .into_iter()
        .flat_map(|output| &output.facts)
        .filter(|(_, value)| !value.is_null())
        .take(FACTS_IN_STATUS);
    let shortened =
        |value: &Value| if let Value::Text(text) = value { head(text, 200).into() } else { serde_json::json!(value) };
    status.result.facts = facts.map(|(name, value)| (head(name, 200), shortened(value))).collect();
}
