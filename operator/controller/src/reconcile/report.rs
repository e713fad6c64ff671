//! Builds and stores a Dataset's report, once for each set of answers.

use std::sync::Arc;

use anyhow::Result;
use futures::future::try_join_all;
use sonde_analyst::{Narrative, Plan, Run, summarise};
use sonde_crds::{Phase, ResearchQuestion, Verdict};
use sonde_protocol::{Failure, key_of};
use sonde_report::{Asked, Author, Report, Work};
use sonde_store::{Kind, Record, ReportIndex};

use super::ingest::Current;
use crate::context::Context;
use crate::names::is_ours;
use crate::revision::question_of;
use crate::wake::Owner;

pub struct Settled {
    pub question: Arc<ResearchQuestion>,
    pub verdict: Verdict,
    /// Its run's.
    pub record: Option<String>,
}

/// Returns the report's revision, unless a model is still summarising it.
pub async fn publish(
    owner: &Owner,
    record: &Record,
    current: &Current,
    plan: &Plan,
    settled: &[Settled],
    context: &Arc<Context>,
) -> Result<Option<String>> {
    let answers: Vec<_> = settled
        .iter()
        .map(|settled| (&settled.question.spec.question, &settled.record, settled.verdict.reason))
        .collect();
    let revision = key_of(&(&current.key, answers, &plan.shortfall));
    let last: Option<ReportIndex> = record.get(Kind::Report, ReportIndex::KEY).await?;
    if last.as_ref().is_some_and(|last| last.revision == revision) {
        return Ok(Some(revision));
    }
    let asked = try_join_all(settled.iter().map(|settled| asked(settled, record))).await?;
    let Some(narrative) = narrative(owner, record, current, plan, &asked, context).await? else { return Ok(None) };
    let files =
        Report::new(&owner.name, &current.revision.snapshot, Work { plan, asked: &asked, narrative: &narrative })
            .files()?;
    let index = ReportIndex { revision, files: files.iter().map(|file| file.name.clone()).collect() };
    try_join_all(files.into_iter().map(|file| context.artifacts.put(index.path(record, &file.name), file.bytes)))
        .await?;
    record.remember(&asked.iter().map(|asked| &asked.run).collect::<Vec<_>>()).await?;
    record.put(Kind::Report, ReportIndex::KEY, &index).await?;
    context.chores.has_insights.notify_one();
    // The one before stays, for a reader who is in the middle of fetching it.
    if let Some(last) = last {
        let is_older = |path: &str| !path.contains(&index.revision) && !path.contains(&last.revision);
        context.artifacts.remove(&format!("{}/reports", record.id), is_older).await?;
    }
    Ok(Some(index.revision))
}

/// It tells of Sonde's own findings only, so a person's question costs no new one.
async fn narrative(
    owner: &Owner,
    record: &Record,
    current: &Current,
    plan: &Plan,
    asked: &[Asked],
    context: &Arc<Context>,
) -> Result<Option<Narrative>> {
    if plan.calls.is_empty() {
        return Ok(Some(Narrative::default()));
    }
    let runs: Vec<_> =
        asked.iter().filter(|asked| asked.author == Author::Sonde).map(|asked| asked.run.clone()).collect();
    let key = key_of(&(&current.key, runs.iter().map(|run| &run.insight).collect::<Vec<_>>()));
    let stored = record.get(Kind::Narrative, &key).await?;
    if stored.is_none() {
        let (shared, record, revision) = (context.clone(), record.clone(), current.revision.clone());
        context.thoughts.think(owner, key.clone(), async move {
            let narrative = match shared.model(&revision, &record, &key) {
                Some(model) => summarise(&runs.iter().collect::<Vec<_>>(), &model).await,
                None => Narrative::default(),
            };
            record.put(Kind::Narrative, &key, &narrative).await.map(|()| true)
        });
    }
    Ok(stored)
}

async fn asked(Settled { question, verdict, record: key }: &Settled, record: &Record) -> Result<Asked> {
    let stored = match key {
        Some(key) => record.get(Kind::Run, key).await?,
        None => None,
    };
    Ok(Asked {
        author: if is_ours(&**question) { Author::Sonde } else { Author::Person },
        run: stored.unwrap_or_else(|| Run::new(question_of(&question.spec), 0)),
        failure: (verdict.phase == Phase::Stalled).then(|| Failure::new(verdict.reason, &verdict.message)),
    })
}
