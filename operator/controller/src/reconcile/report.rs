//! Builds and stores a Dataset's report, once for each set of answers.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures::future::try_join_all;
use itertools::Itertools;
use kube::ResourceExt;
use sonde_analyst::{Narrative, Plan, Run, summarise};
use sonde_crds::{Dataset, Phase, ResearchQuestion, Verdict};
use sonde_protocol::{Failure, key_of};
use sonde_report::{Asked, Author, Report, Work};
use sonde_store::{Kind, LATEST, Record, ReportIndex};
use tokio::sync::Semaphore;

use super::generated;
use super::ingest::Current;
use crate::context::Context;
use crate::revision::{author_of, setting_of};
use crate::wake::{self, Owner};

/// A report is made in memory, and anyone may ask any number of questions.
const MAX_QUESTIONS: usize = 250;
const MAX_BYTES: usize = 16 << 20;
static BUILDING: Semaphore = Semaphore::const_new(2);

#[derive(Clone)]
pub struct Settled {
    pub question: Arc<ResearchQuestion>,
    pub verdict: Verdict,
    /// Its run's.
    pub record: Option<String>,
}

/// All that goes into one report.
pub struct Edition<'a> {
    pub dataset: &'a Dataset,
    pub current: &'a Current,
    pub plan: &'a Plan,
    pub settled: &'a [Settled],
    pub context: &'a Arc<Context>,
}

impl Edition<'_> {
    /// Returns the report's revision.
    pub async fn publish(&self, narrative: &Narrative) -> Result<String> {
        let Self { dataset, current, plan, settled, context } = *self;
        let answers = settled.iter().map(|own| {
            (&own.question.spec.question, &own.record, own.verdict.reason, &own.verdict.message, own.missed())
        });
        let revision =
            key_of(&(&current.key, answers.collect::<Vec<_>>(), &plan.shortfall, &current.history, &narrative.text));
        let last = current.record.report().await?;
        if last.as_ref().is_some_and(|last| last.revision == revision) {
            return Ok(revision);
        }
        let (record, name) = (&current.record, dataset.name_any());
        let _turn = BUILDING.acquire().await?;
        let asked = self.asked().await?;
        let work =
            Work { plan, asked: &asked, narrative, changes: &current.history, left_out: settled.len() - asked.len() };
        let report = Report::new(&name, &current.revision.snapshot, work);
        let files = report.files(setting_of(&name, &dataset.spec))?;
        let index = ReportIndex { revision, files: files.iter().map(|file| file.name.clone()).collect() };
        try_join_all(files.into_iter().map(|file| context.artifacts.put(index.path(record, &file.name), file.bytes)))
            .await?;
        record.remember(&current.revision.snapshot.profile, &report.runs()).await?;
        record.put(Kind::Report, LATEST, &index).await?;
        context.chores.has_insights.notify_one();
        // The one before stays, for a reader who is in the middle of fetching it.
        if let Some(last) = last {
            let is_older = |path: &str| !path.contains(&index.revision) && !path.contains(&last.revision);
            context.artifacts.remove(&format!("{}/reports", record.id), is_older).await?;
        }
        Ok(index.revision)
    }

    /// Sonde's questions, and as many of people's as a report has room for: those that miss an expectation, then the newest.
    async fn asked(&self) -> Result<Vec<Asked>> {
        let priority = |own: &Settled| {
            (
                author_of(&own.question) == Author::Person,
                own.missed().is_empty(),
                Reverse(own.question.creation_timestamp()),
            )
        };
        let (mut kept, mut bytes) = (Vec::new(), 0);
        for (place, own) in self.settled.iter().enumerate().sorted_by_key(|(_, own)| priority(own)).take(MAX_QUESTIONS)
        {
            let asked = own.asked(&self.current.record).await?;
            bytes += serde_json::to_vec(&asked.run)?.len();
            if bytes > MAX_BYTES && asked.author == Author::Person {
                break;
            }
            kept.push((place, asked));
        }
        Ok(kept.into_iter().sorted_by_key(|own| own.0).map(|own| own.1).collect())
    }

    /// The summary, unless a model is making it for the first time, and when to try again a model that could not be
    /// reached. It tells of Sonde's own findings only, so a person's question costs no new one.
    pub async fn narrative(&self) -> Result<(Option<Narrative>, Option<Duration>)> {
        let Self { current, context, .. } = *self;
        let own = self.settled.iter().filter(|own| author_of(&own.question) == Author::Sonde).cloned().collect_vec();
        // Each answer that a model still owes would cost another summary.
        if self.plan.calls.is_empty() || own.iter().any(|own| own.verdict.reason.awaits_model()) {
            return Ok((Some(Narrative::default()), None));
        }
        let keys = own.iter().map(|own| (&own.record, own.verdict.reason)).collect_vec();
        let key = key_of(&(&current.key, &keys));
        let stored: Option<Narrative> = current.record.get(Kind::Narrative, &key).await?;
        if stored.as_ref().is_some_and(|narrative| !narrative.is_awaited) {
            return Ok((stored, None));
        }
        let (shared, record, revision) = (context.clone(), current.record.clone(), current.revision.clone());
        let look_again =
            context.thoughts.think(&Owner::of(wake::Kind::Dataset, self.dataset), key.clone(), async move {
                let asked = try_join_all(own.iter().map(|own| own.asked(&record))).await?;
                let narrative = match shared.model(&revision, &record, &revision.data) {
                    Some(model) => summarise(&asked.iter().map(|own| &own.run).collect_vec(), &model).await,
                    None => Narrative::default(),
                };
                if !narrative.is_awaited {
                    record.log_overhead(&narrative.calls, &shared.artifacts).await?;
                }
                record.put(Kind::Narrative, &key, &narrative).await.map(|()| !narrative.is_awaited)
            });
        Ok((stored, look_again))
    }
}

impl Settled {
    fn missed(&self) -> &[String] {
        self.question.status.as_ref().map_or(&[], |status| &status.missed_expectations)
    }

    async fn asked(&self, record: &Record) -> Result<Asked> {
        let Self { question, verdict, record: key } = self;
        let stored = match key {
            Some(key) => record.get(Kind::Run, key).await?,
            None => None,
        };
        Ok(Asked {
            author: author_of(question),
            run: match stored {
                Some(run) => run,
                None => Run::new(generated::asked_by(question, record).await?, 0),
            },
            failure: (verdict.phase == Phase::Stalled).then(|| Failure::new(verdict.reason, &verdict.message)),
            missed: self.missed().to_vec(),
            resource: question.status.as_ref().and_then(|status| Some(status.run_ref.as_ref()?.name.clone())),
        })
    }
}
