//! A Dataset: ingest, propose, wait for answers, report.

use std::sync::Arc;

use anyhow::Result;
use kube::ResourceExt;
use kube::api::{Patch, PatchParams};
use serde_json::json;
use sonde_analyst::Plan;
use sonde_crds::{
    Dataset, DatasetStatus, Health, Phase, QuestionCounts, QuestionSpec, Reference, ReportSummary, ResearchQuestion,
    SnapshotSummary, Verdict,
};
use sonde_protocol::Reason;

use super::report::{self, Settled};
use super::{Reconciled, Standing, api_of, children, ingest, plan, settlement};
use crate::cache::Cache;
use crate::context::Context;
use crate::names::{self, FINALIZER};
use crate::wake::{Kind, Owner};
use crate::watches::Caches;
use crate::{chores, jobs};

impl Reconciled for Dataset {
    const KIND: Kind = Kind::Dataset;
    type Status = DatasetStatus;

    fn cache(caches: &Caches) -> &Cache<Self> {
        &caches.datasets
    }

    fn status(&self) -> Option<&DatasetStatus> {
        self.status.as_ref()
    }

    fn health(status: &mut DatasetStatus) -> &mut Health {
        &mut status.health
    }

    /// The finalizer is what tells a deletion, which ends the record, from a loss, which a restore may mend.
    async fn keep_finalizer(&self, context: &Context) -> Result<bool> {
        let is_deleted = self.metadata.deletion_timestamp.is_some();
        let mut finalizers: Vec<_> =
            self.finalizers().iter().map(String::as_str).filter(|own| *own != FINALIZER).collect();
        if is_deleted == (finalizers.len() == self.finalizers().len()) {
            return Ok(is_deleted);
        }
        if is_deleted {
            chores::end_record(context, &Owner::of(Kind::Dataset, self)).await;
        } else {
            finalizers.push(FINALIZER);
        }
        let patch =
            Patch::Merge(json!({"metadata": {"finalizers": finalizers, "resourceVersion": self.resource_version()}}));
        children::unless_overtaken(
            api_of::<Self>(self, context).patch(&self.name_any(), &PatchParams::default(), &patch).await,
        )?;
        Ok(true)
    }

    async fn advance(&self, context: &Arc<Context>, status: &mut DatasetStatus) -> Result<Standing> {
        let owner = Owner::of(Kind::Dataset, self);
        chores::finish_ending(context, &owner).await?;
        let record = context.store.open_record(&owner.namespace, &owner.name).await?;
        let current = match ingest::current(self, &owner, &record, context).await? {
            Ok(current) => current,
            Err(standing) => {
                (status.snapshot, status.questions) = (None, None);
                return Ok(standing);
            }
        };
        let tables = &current.revision.snapshot.profile.tables;
        status.snapshot = Some(SnapshotSummary {
            revision: current.key.clone(),
            tables: tables.len() as i64,
            rows: tables.iter().map(|table| table.rows as i64).sum(),
            columns: tables.iter().map(|table| table.columns.len() as i64).sum(),
        });
        status.suggestions = sonde_analyst::suggestions(&current.revision.snapshot.profile);
        let (plan, look_again) = plan::current(self, &owner, &record, &current, context).await?;
        let Some(plan) = plan else {
            return Ok(Standing {
                look_again,
                ..Verdict::working(Reason::Proposing, "the model is proposing questions").into()
            });
        };
        let generated = generated(self, &plan);
        children::sync(context, self, &generated).await?;
        let (counts, settled) =
            tally(&generated, &context.caches.questions.children(&owner.namespace, &owner.name), &current.key);
        status.questions = Some(counts);
        let progress = format!("{} of {} questions answered", counts.answered, counts.total);
        if settled.len() < counts.total as usize {
            return Ok(Standing { look_again, ..Verdict::working(Reason::Answering, progress).into() });
        }
        let Some(revision) = report::publish(&owner, &record, &current, &plan, &settled, context).await? else {
            let look_again = Some(std::time::Duration::from_secs(30));
            return Ok(Standing {
                look_again,
                ..Verdict::working(Reason::Concluding, "the model is summarising the findings").into()
            });
        };
        // A restored Dataset may have run no Job here, and `sonde report` needs the viewer's account.
        jobs::prepare(context, &owner.namespace).await?;
        status.report = Some(ReportSummary {
            revision,
            service: format!("{}/{}", context.settings.namespace, context.settings.service),
        });
        let of_question =
            settled.iter().find(|own| own.verdict.reason.awaits_model()).map(|own| own.verdict.message.clone());
        let shortfall = plan
            .shortfall
            .map(|failure| failure.message)
            .or(of_question)
            .map(|cause| format!("; {cause}"))
            .unwrap_or_default();
        Ok(Standing { look_again, ..Verdict::ready(format!("the report is built, with {progress}{shortfall}")).into() })
    }
}

fn generated(dataset: &Dataset, plan: &Plan) -> Vec<ResearchQuestion> {
    let question = |question: &sonde_analyst::Question| {
        let spec = QuestionSpec {
            dataset_ref: Reference { name: dataset.name_any() },
            question: question.text.clone(),
            follow_up: None,
            category: question.category.clone(),
            columns: question.columns.clone(),
            program: question.program.clone(),
            max_attempts: dataset.spec.questions.max_attempts,
            limits: sonde_crds::JobLimits::default(),
        };
        ResearchQuestion {
            metadata: children::metadata(dataset, names::child(&dataset.name_any(), &spec)),
            spec,
            status: None,
        }
    };
    plan.questions.iter().map(question).collect()
}

/// Counts Sonde's questions, in the plan's order, and people's. Those that are not in the cache yet are unsettled.
fn tally(
    generated: &[ResearchQuestion],
    existing: &[Arc<ResearchQuestion>],
    revision: &str,
) -> (QuestionCounts, Vec<Settled>) {
    let live = || existing.iter().filter(|question| question.metadata.deletion_timestamp.is_none());
    let own = generated.iter().map(|wanted| live().find(|question| question.metadata.name == wanted.metadata.name));
    let all: Vec<_> = own.chain(live().filter(|question| !names::is_ours(&***question)).map(Some)).collect();
    let settled = all.iter().flatten().filter_map(|&question| {
        let (verdict, _, record) = settlement(question).filter(|(_, own, _)| own == revision)?;
        Some(Settled { question: question.clone(), verdict, record })
    });
    let settled: Vec<_> = settled.collect();
    let answered = settled.iter().filter(|settled| settled.verdict.phase == Phase::Ready).count() as i64;
    (QuestionCounts { total: all.len() as i64, answered, failed: settled.len() as i64 - answered }, settled)
}
