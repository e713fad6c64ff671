//! Builds and stores a Dataset's report, once for each set of answers.

use std::sync::Arc;

use anyhow::Result;
use futures::future::try_join_all;
use sonde_analyst::{Plan, Question, Run};
use sonde_crds::{Phase, ResearchQuestion, Verdict};
use sonde_protocol::{Failure, key_of};
use sonde_report::{Asked, Author, Report};
use sonde_store::{Kind, Record, ReportIndex};

use super::ingest::Current;
use crate::context::Context;
use crate::names::is_ours;

pub struct Settled {
    pub question: Arc<ResearchQuestion>,
    pub verdict: Verdict,
    /// Its run's.
    pub record: Option<String>,
}

/// Returns the report's revision.
pub async fn publish(
    name: &str,
    record: &Record,
    current: &Current,
    plan: &Plan,
    settled: &[Settled],
    context: &Context,
) -> Result<String> {
    let answers: Vec<_> = settled
        .iter()
        .map(|settled| (&settled.question.spec.question, &settled.record, settled.verdict.reason))
        .collect();
    let revision = key_of(&(&current.key, answers, &plan.shortfall));
    let last: Option<ReportIndex> = record.get(Kind::Report, ReportIndex::KEY).await?;
    if last.as_ref().is_some_and(|last| last.revision == revision) {
        return Ok(revision);
    }
    let asked = try_join_all(settled.iter().map(|settled| asked(settled, record))).await?;
    let files = Report::new(name, &current.revision.snapshot, &asked, plan.shortfall.as_ref()).files()?;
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
    Ok(index.revision)
}

async fn asked(Settled { question, verdict, record: key }: &Settled, record: &Record) -> Result<Asked> {
    let stored = match key {
        Some(key) => record.get(Kind::Run, key).await?,
        None => None,
    };
    Ok(Asked {
        author: if is_ours(&**question) { Author::Sonde } else { Author::Person },
        run: stored.unwrap_or_else(|| Run::new(Question { text: question.spec.question.clone(), program: None }, 0)),
        failure: (verdict.phase == Phase::Stalled).then(|| Failure::new(verdict.reason, &verdict.message)),
    })
}
