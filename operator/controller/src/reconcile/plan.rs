//! Gets the questions that Sonde asks of a revision.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use sonde_analyst::{Plan, propose};
use sonde_crds::{Dataset, DatasetSpec, Questions};
use sonde_llm::Provider;
use sonde_protocol::key_of;
use sonde_store::{Kind, Record};

use super::ingest::Current;
use crate::context::Context;
use crate::revision::Revision;
use crate::wake::Owner;

/// The plan, unless a model is still making it, and when to try again a model that could not be reached.
pub async fn current(
    dataset: &Dataset,
    owner: &Owner,
    current: &Current,
    context: &Arc<Context>,
) -> Result<(Option<Plan>, Option<Duration>)> {
    let Questions { count, mute: muted, memory, .. } = &dataset.spec.questions;
    let (count, record) = (usize::from(*count), &current.record);
    if current.revision.model.is_none() || count == 0 {
        let briefing = context.briefing(&current.revision, &dataset.spec);
        return Ok((Some(propose(briefing, count, muted, None::<&Provider>, &[]).await), None));
    }
    let settings = (count, muted, memory, dataset.spec.analyst.sample_rows, dataset.spec.analyst.descriptions);
    let (key, lasting) = (key_of(&(&current.key, settings)), key_of(&(&current.revision.outlook, settings)));
    let plan: Option<Plan> = record.get(Kind::Plan, &key).await?;
    if plan.as_ref().is_some_and(is_final) {
        return Ok((plan, None));
    }
    if let Some(earlier) = record.get::<Plan>(Kind::Proposals, &lasting).await? {
        let plan = earlier.carried_to(&current.revision.snapshot, count, muted);
        record.put(Kind::Plan, &key, &plan).await?;
        return Ok((Some(plan), None));
    }
    let work = with_model(
        context.clone(),
        record.clone(),
        current.revision.clone(),
        [key.clone(), lasting],
        dataset.spec.clone(),
    );
    Ok((plan, context.thoughts.think(owner, key, work)))
}

fn is_final(plan: &Plan) -> bool {
    plan.shortfall.as_ref().is_none_or(|failure| !failure.reason.awaits_model())
}

async fn with_model(
    context: Arc<Context>,
    record: Record,
    revision: Arc<Revision>,
    [key, lasting]: [String; 2],
    spec: DatasetSpec,
) -> Result<bool> {
    let wanted = &spec.questions;
    let remembered: Vec<String> = if !wanted.memory {
        Vec::new()
    } else if let Some(frozen) = record.get(Kind::Context, &key).await? {
        frozen
    } else {
        let recalled = record.recall(&revision.snapshot.profile, &context.embedder).await;
        let recalled = recalled
            .inspect_err(|error| tracing::warn!("past insights were not retrieved: {error:#}"))
            .unwrap_or_default();
        record.put(Kind::Context, &key, &recalled).await?;
        recalled
    };
    let model = context.model(&revision, &record, &key);
    let plan =
        propose(context.briefing(&revision, &spec), wanted.count.into(), &wanted.mute, model.as_ref(), &remembered)
            .await;
    record.log_overhead(&plan.calls, &context.artifacts).await?;
    if plan.shortfall.is_none() {
        record.put(Kind::Proposals, &lasting, &plan).await?;
    }
    record.put(Kind::Plan, &key, &plan).await?;
    Ok(is_final(&plan))
}
