//! A Dataset: ingest, propose, wait for answers, report.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::ResourceExt;
use kube::api::{Patch, PatchParams};
use serde_json::json;
use sonde_analyst::Change;
use sonde_crds::{
    ChangeSummary, Dataset, DatasetStatus, Health, Phase, QuestionCounts, ReportSummary, ResearchQuestion,
    SnapshotSummary, Verdict,
};
use sonde_protocol::Reason;
use sonde_store::Record;

use super::ingest::Current;
use super::inputs::record_key;
use super::report::{Edition, Settled};
use super::{Reconciled, Standing, api_of, children, follow_up, generated, ingest, plan, settlement};
use crate::cache::Cache;
use crate::context::Context;
use crate::names::{self, FINALIZER};
use crate::wake::{Kind, Owner};
use crate::watches::Caches;
use crate::{jobs, sweep};

impl Reconciled for Dataset {
    const KIND: Kind = Kind::Dataset;
    type Status = DatasetStatus;

    fn cache(caches: &Caches) -> &Cache<Self> {
        &caches.datasets
    }

    fn status(&self) -> Option<&DatasetStatus> {
        self.status.as_ref()
    }

    fn health(&self) -> Option<&Health> {
        self.status.as_ref().map(|status| &status.health)
    }

    fn health_in(status: &mut DatasetStatus) -> &mut Health {
        &mut status.health
    }

    /// The finalizer is what tells a deletion, which ends the record, from a loss, which a restore may mend.
    async fn keep_finalizer(&self, context: &Context) -> Result<bool> {
        let is_deleted = self.metadata.deletion_timestamp.is_some();
        let mut finalizers: Vec<_> =
            self.finalizers().iter().map(String::as_str).filter(|own| *own != FINALIZER).collect();
        let is_wanted = !is_deleted && context.settings.uses_finalizers();
        if is_wanted != (finalizers.len() == self.finalizers().len()) {
            return Ok(is_deleted);
        }
        if is_deleted {
            sweep::end_record(context, self).await;
        }
        finalizers.extend(is_wanted.then_some(FINALIZER));
        let patch =
            Patch::Merge(json!({"metadata": {"finalizers": finalizers, "resourceVersion": self.resource_version()}}));
        children::unless_overtaken(
            api_of::<Self>(self, context).patch(&self.name_any(), &PatchParams::default(), &patch).await,
        )?;
        Ok(true)
    }

    async fn advance(&self, context: &Arc<Context>, status: &mut DatasetStatus) -> Result<Standing> {
        let owner = Owner::of(Kind::Dataset, self);
        Box::pin(sweep::clear_name(context, self)).await?;
        let record = context.store.open_record(&owner.namespace, &owner.name).await?;
        let report = record.report().await?;
        status.report = report.as_ref().map(|report| ReportSummary { revision: report.revision.clone() });
        if status.report.is_some() {
            // A restored Dataset may have run no Job here, and `sonde report` needs the viewer's account.
            Box::pin(jobs::prepare(context, &owner.namespace)).await?;
        }
        if self.spec.suspend {
            return suspended(&record, status).await;
        }
        let current = match Box::pin(ingest::current(self, &owner, &record, context)).await? {
            Ok(current) => current,
            Err(standing) => {
                (status.snapshot, status.questions) = (None, None);
                return Ok(standing);
            }
        };
        describe(&current, status)?;
        let (plan, look_again) = plan::current(self, &owner, &current, context).await?;
        let Some(plan) = plan else {
            let verdict = Verdict::working(Reason::Proposing, "the model is proposing questions");
            return Ok(current.with_check(Standing { look_again, ..verdict.into() }));
        };
        let generated = generated::questions(self, &plan, &current.record, &context.settings).await?;
        children::sync(context, self, &generated).await?;
        let (counts, settled) = tally(self, &generated, &current.key, context);
        status.questions = Some(counts);
        let progress = format!("{} of {} questions answered", counts.answered, counts.total);
        if settled.len() < counts.total as usize {
            return Ok(
                current.with_check(Standing { look_again, ..Verdict::working(Reason::Answering, progress).into() })
            );
        }
        let edition = Edition { dataset: self, current: &current, plan: &plan, settled: &settled, context };
        let (narrative, retry) = edition.narrative().await?;
        let look_again = look_again.or(retry);
        let Some(narrative) = narrative else {
            let verdict = Verdict::working(Reason::Concluding, "the model is summarising the findings");
            return Ok(current.with_check(Standing { look_again: Some(Duration::from_secs(30)), ..verdict.into() }));
        };
        status.report = Some(ReportSummary { revision: Box::pin(edition.publish(&narrative)).await? });
        let of_question =
            settled.iter().find(|own| own.verdict.reason.awaits_model()).map(|own| own.verdict.message.clone());
        let of_plan = plan.shortfall.map(|failure| context.settings.shown(failure.reason, &failure.message));
        let shortfall = of_plan.or(of_question).map(|cause| format!("; {cause}"));
        let verdict = Verdict::ready(format!("the report is built, with {progress}{}", shortfall.unwrap_or_default()));
        Ok(current.with_check(Standing { look_again, ..verdict.into() }))
    }
}

/// What had settled stays as it was, as long as its data does.
async fn suspended(record: &Record, status: &mut DatasetStatus) -> Result<Standing> {
    let earlier = status.health.verdict(Some(status.health.observed_generation));
    match Current::stored(record).await? {
        None => (status.snapshot, status.questions) = (None, None),
        Some(restored) if earlier.is_none() => describe(&restored, status)?,
        Some(_) => {}
    }
    Ok(match earlier {
        Some(verdict) if verdict.phase == Phase::Stalled => verdict.into(),
        earlier if earlier.as_ref().is_none_or(|own| own.phase == Phase::Ready) && status.report.is_some() => Verdict {
            reason: Reason::Suspended,
            ..Verdict::ready("the Dataset is suspended, and its last report stands")
        }
        .into(),
        _ => Standing::suspended(),
    })
}

fn describe(current: &Current, status: &mut DatasetStatus) -> Result<()> {
    let profile = &current.revision.snapshot.profile;
    status.snapshot = Some(SnapshotSummary {
        revision: current.key.clone(),
        tables: profile.tables.len() as i64,
        rows: profile.tables.iter().map(|table| table.rows as i64).sum(),
        columns: profile.tables.iter().map(|table| table.columns.len() as i64).sum(),
        read_at: Time(current.read_at),
        checked_at: Time(current.checked_at),
    });
    let summary = |change: &Change| {
        anyhow::Ok(ChangeSummary {
            at: Time(change.at.parse()?),
            material: change.material,
            count: change.items.len() as i64,
        })
    };
    status.last_change = current.history.first().map(summary).transpose()?;
    status.suggestions = sonde_analyst::suggestions(profile);
    status.model.clone_from(&current.revision.model);
    Ok(())
}

/// Counts Sonde's questions, in the plan's order, and people's. Those that are not in the cache yet are unsettled.
fn tally(
    dataset: &Dataset,
    generated: &[ResearchQuestion],
    revision: &str,
    context: &Context,
) -> (QuestionCounts, Vec<Settled>) {
    let namespace = &dataset.namespace().unwrap_or_default();
    let existing = context.caches.questions.children(namespace, &dataset.name_any());
    // An edit of the Dataset can call for another run on the same revision.
    let wanted_record = |question: &ResearchQuestion| {
        let run = context.caches.runs.get(namespace, &question.status.as_ref()?.run_ref.as_ref()?.name)?;
        Some(record_key(
            &run,
            question,
            dataset,
            revision,
            follow_up::earlier(question, revision, context).ok()?.as_ref(),
        ))
    };
    let live = || existing.iter().filter(|question| question.metadata.deletion_timestamp.is_none());
    let own = generated.iter().map(|wanted| live().find(|question| question.metadata.name == wanted.metadata.name));
    let all: Vec<_> = own.chain(live().filter(|question| !names::is_ours(&***question)).map(Some)).collect();
    let settled = all.iter().flatten().filter_map(|&question| {
        let (verdict, _, record) = settlement(question)
            .filter(|(_, own, record)| own == revision && (record.is_none() || *record == wanted_record(question)))?;
        Some(Settled { question: question.clone(), verdict, record })
    });
    let settled: Vec<_> = settled.collect();
    let answered = settled.iter().filter(|settled| settled.verdict.phase == Phase::Ready).count() as i64;
    (QuestionCounts { total: all.len() as i64, answered, failed: settled.len() as i64 - answered }, settled)
}
