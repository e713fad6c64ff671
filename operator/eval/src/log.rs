//! Reads a trial log.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use sonde_analyst::{Call, Text};
use sonde_protocol::{FORMAT_VERSION, Facts, Output, Reason, Rows};

use crate::Verdict;

pub struct Log {
    /// As they were written, for whoever adds to them.
    pub lines: Vec<serde_json::Value>,
    pub trials: Vec<Trial>,
}

/// What evaluation uses of a line.
#[derive(Deserialize)]
pub struct Trial {
    pub setting: Setting,
    pub status: Status,
    /// Empty where a model proposed no question, and the line only carries the cost of that.
    pub question: String,
    pub category: Option<String>,
    pub known_columns: Vec<String>,
    pub summary: Option<Text>,
    pub points: Vec<Text>,
    pub worded_by: Option<String>,
    pub reason: Option<Reason>,
    pub facts: Facts,
    pub table: Option<Rows>,
    pub attempts: Vec<Attempt>,
    pub calls: Vec<Call>,
    pub overhead: Vec<Call>,
    /// From 1 to 5, or None where the judge's reply could not be scored.
    #[serde(default)]
    pub judgement: BTreeMap<String, Option<u8>>,
    #[serde(default)]
    pub judge_tokens: u64,
    /// Against a reference.
    pub verdict: Option<Verdict>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct Setting {
    pub dataset: String,
    pub arm: Option<String>,
    pub repetition: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Succeeded,
    Failed,
    /// In a log, a question that was proposed and never answered.
    Running,
}

#[derive(Deserialize)]
pub struct Attempt {
    pub language: String,
    pub program: String,
    pub reason: Reason,
}

impl Log {
    pub fn parse(text: &str) -> Result<Self> {
        let numbered = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        let read = |line| {
            let line: serde_json::Value = serde_json::from_str(line)?;
            let version = line["version"].as_u64().context("it has no version")?;
            ensure!(version <= FORMAT_VERSION.into(), "a newer Sonde wrote it");
            Ok((Trial::deserialize(&line)?, line))
        };
        let all = numbered.map(|(line, number)| read(line).with_context(|| format!("line {number} is not a trial")));
        let (trials, lines) = all.collect::<Result<_>>()?;
        Ok(Self { lines, trials })
    }
}

impl Trial {
    pub fn all_calls(&self) -> impl Iterator<Item = &Call> {
        self.calls.iter().chain(&self.overhead)
    }

    pub(crate) fn output(&self) -> Output {
        Output { facts: self.facts.clone(), table: self.table.clone(), ..Output::default() }
    }

    pub(crate) fn sentences(&self) -> impl Iterator<Item = &Text> {
        self.summary.iter().chain(&self.points)
    }
}
