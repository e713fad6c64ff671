//! Holds a question's answer against its `spec.expect`.

use anyhow::{Context as _, Result};
use itertools::Itertools;
use kube::ResourceExt;
use sonde_analyst::{Run, check_expectations};
use sonde_crds::{Phase, QuestionStatus, ResearchQuestion, Verdict};
use sonde_protocol::{Reason, key_of};
use sonde_store::Kind;

use super::settlement;
use crate::context::Context;
use crate::notices::{self, Notice};

/// The question's verdict, given its run's.
pub async fn judge(
    question: &ResearchQuestion,
    of_run: Verdict,
    status: &mut QuestionStatus,
    context: &Context,
) -> Result<Verdict> {
    let is_judged = of_run.phase == Phase::Ready && !question.spec.expect.is_empty();
    let Some(key) = status.result.record.clone().filter(|_| is_judged) else { return Ok(of_run) };
    let is_about_answer = |verdict: &Verdict| {
        matches!(verdict.reason, Reason::Succeeded | Reason::ExpectationMissed | Reason::BadExpectation)
    };
    if let Some((verdict, ..)) =
        settlement(question).filter(|(verdict, _, own)| own.as_ref() == Some(&key) && is_about_answer(verdict))
    {
        status.missed_expectations = question.status.iter().flat_map(|own| own.missed_expectations.clone()).collect();
        return Ok(match verdict.reason {
            Reason::Succeeded => of_run,
            Reason::ExpectationMissed => missed(verdict.phase, &status.missed_expectations, &of_run),
            _ => verdict,
        });
    }
    // Status has only some of the facts, or none.
    let (namespace, dataset) = (question.namespace().unwrap_or_default(), &question.spec.dataset_ref.name);
    let record = context.store.find_record(&namespace, dataset).await?.context("the Dataset has no record")?;
    let run: Run = record.get(Kind::Run, &key).await?.context("the run has no record")?;
    let (expectations, output) = (question.spec.expect.clone(), run.output().cloned().unwrap_or_default());
    let misses = match tokio::task::spawn_blocking(move || check_expectations(&expectations, &output)).await? {
        Ok(misses) if misses.messages.is_empty() => return Ok(of_run),
        Ok(misses) => misses,
        Err(failure) => return Ok((&failure).into()),
    };
    let (id, name) = (key_of(&(&key, &misses.messages, context.read_at(&namespace, dataset))), question.name_any());
    let notice = Notice {
        id,
        reason: Reason::ExpectationMissed,
        dataset,
        question: Some(&name),
        details: misses.messages.clone(),
    };
    notices::give(notice, question, &record, context).await?;
    let phase = if misses.stalls { Phase::Stalled } else { Phase::Ready };
    status.missed_expectations = misses.messages;
    Ok(missed(phase, &status.missed_expectations, &of_run))
}

/// It also says if the answer awaits its wording, so that the report is built again when that comes.
fn missed(phase: Phase, misses: &[String], of_run: &Verdict) -> Verdict {
    let unworded = of_run.reason.awaits_model().then_some(&of_run.message);
    Verdict { phase, reason: Reason::ExpectationMissed, message: misses.iter().chain(unworded).join("; ") }
}
