use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use sonde_eval::{Trial, judge};
use sonde_protocol::key_of;

use super::{load, save};
use crate::local::model::{JUDGE, Model};
use crate::terminal;

#[derive(Clone, Copy, clap::Args)]
pub struct JudgeFlags {
    /// Let a model judge its own work, which it tends to favour.
    #[arg(long)]
    allow_same_model: bool,
}

impl JudgeFlags {
    /// `authors` are the names of the models whose work is judged.
    pub fn judge<'a>(self, mut authors: impl Iterator<Item = &'a String>) -> Result<Model> {
        let judge = JUDGE.required(None)?;
        ensure!(
            !judge.model.settings.schema_only,
            "a judge cannot be schema-only: questions, programs and answers quote the data"
        );
        // One model goes by `maker/name` at one provider and by `name` at another.
        let plain = |name: &str| name.rsplit('/').next().unwrap_or(name).to_lowercase();
        let name = &judge.model.settings.model;
        ensure!(
            self.allow_same_model || !authors.any(|author| plain(author) == plain(name)),
            "{name} would judge its own work; set SONDE_JUDGE_MODEL to another, or pass --allow-same-model"
        );
        Ok(judge)
    }
}

/// Returns the judged log's path.
pub async fn judge_log(path: &Path, flags: JudgeFlags) -> Result<PathBuf> {
    let log = load(path)?;
    let model = flags.judge(log.trials.iter().flat_map(Trial::all_calls).map(|call| &call.reply.model))?;
    let out = path.with_file_name(format!("{}_judged.jsonl", path.file_stem().unwrap_or_default().to_string_lossy()));
    // A line that an interrupt cut short is judged again.
    let earlier = std::fs::read(&out).unwrap_or_default();
    let earlier = earlier.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice::<Value>(line).ok());
    let done: HashMap<_, _> = earlier.map(|line| (line["judge"]["of"].clone(), line)).collect();
    let mut judges = done.values().filter_map(|line| line["judge"]["model"].as_str());
    if let Some(other) = judges.find(|&name| name != model.model.settings.model) {
        bail!("{} holds the scores of {other}; move it away to use another judge", out.display());
    }
    let keys: Vec<Value> = log.lines.iter().map(|line| key_of(&(line, &model.model.settings.model)).into()).collect();
    save(&out, &keys.iter().filter_map(|key| done.get(key).cloned()).collect::<Vec<_>>())?;
    let (file, progress) =
        (std::fs::File::options().append(true).open(&out)?, terminal::progress("Judging", keys.len()));
    let judge_line = async |((trial, mut line), key): ((&Trial, Value), Value)| {
        if let Some(judged) = done.get(&key) {
            return Ok(judged.clone());
        }
        let mut tokens = trial.judge_tokens;
        line["judgement"] = json!(judge::scores(trial, &*model, &mut tokens).await?);
        line["judge_tokens"] = tokens.into();
        line["judge"] = json!({"model": model.model.settings.model, "of": key});
        (&file).write_all(format!("{line}\n").as_bytes())?;
        anyhow::Ok(line)
    };
    let judged = stream::iter(log.trials.iter().zip(log.lines).zip(keys)).map(judge_line);
    let judged = judged.buffered(model.model.settings.concurrency).inspect_ok(|_| progress.inc(1));
    save(&out, &judged.try_collect::<Vec<_>>().await?).map(|()| out)
}
