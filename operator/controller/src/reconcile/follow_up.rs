//! Finds the run that a follow-up continues.

use kube::ResourceExt;
use serde::Serialize;
use sonde_crds::{Phase, ResearchQuestion, Verdict};
use sonde_protocol::Reason;

use super::settlement;
use crate::context::Context;

const MAX_CHAIN: usize = 1000;

#[derive(Serialize)]
pub struct Earlier {
    pub record: String,
    /// Such a run goes on in the same record when its limit is raised, and its follow-up must then be redone.
    is_past_limit: bool,
}

/// The earlier question's run on `revision`, or why this question must wait.
pub fn earlier(question: &ResearchQuestion, revision: &str, context: &Context) -> Result<Option<Earlier>, Verdict> {
    let Some(name) = question.spec.follow_up.as_ref().map(|earlier| &earlier.name) else { return Ok(None) };
    let find = |name: &str| context.caches.questions.get(&question.namespace().unwrap_or_default(), name);
    let earlier =
        find(name).filter(|earlier| earlier.spec.dataset_ref == question.spec.dataset_ref).ok_or_else(|| {
            Verdict::stalled(
                Reason::QuestionNotFound,
                format!("there is no ResearchQuestion {name:?} about the same Dataset"),
            )
        })?;
    let mut chain = std::iter::successors(Some(earlier.clone()), |own| find(&own.spec.follow_up.as_ref()?.name));
    if chain.nth(MAX_CHAIN).is_some() {
        return Err(Verdict::stalled(Reason::NotAllowed, "followUp leads in a circle, or through too many questions"));
    }
    let has_ended = |verdict: &Verdict| verdict.phase == Phase::Ready || !verdict.reason.awaits_model();
    let settled = settlement(&earlier).filter(|(verdict, own, _)| own == revision && has_ended(verdict));
    let waiting = || Verdict::working(Reason::Queued, format!("waiting for the answer to ResearchQuestion {name:?}"));
    let (verdict, _, record) = settled.ok_or_else(waiting)?;
    record.map(|record| Some(Earlier { record, is_past_limit: verdict.reason.is_past_limit() })).ok_or_else(|| {
        Verdict::stalled(verdict.reason, format!("ResearchQuestion {name:?}, which this one follows, could not start"))
    })
}
