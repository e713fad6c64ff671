//! The file in which `sonde ask` keeps a conversation between commands.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use sonde_analyst::Turn;
use sonde_protocol::FORMAT_VERSION;

#[derive(Serialize, Deserialize)]
struct Conversation {
    version: u32,
    snapshot: String,
    turns: Vec<Turn>,
}

/// Results about other data are left out. A file that is no conversation is an error, so that it is not overwritten.
pub fn load(path: &Path, snapshot: &str) -> Result<Vec<Turn>> {
    if !path.try_exists()? || path.metadata()?.len() == 0 {
        return Ok(Vec::new());
    }
    let stored: Conversation = serde_json::from_slice(&std::fs::read(path)?).context("this is not a conversation")?;
    ensure!(stored.version <= FORMAT_VERSION, "a newer Sonde wrote this conversation");
    let is_current = stored.snapshot == snapshot;
    Ok(stored.turns.into_iter().map(|turn| Turn { output: turn.output.filter(|_| is_current), ..turn }).collect())
}

pub fn save(path: &Path, snapshot: &str, turns: Vec<Turn>) -> Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(std::path::absolute(path)?.parent().context("this is no file")?)?;
    serde_json::to_writer(&mut file, &Conversation { version: FORMAT_VERSION, snapshot: snapshot.to_owned(), turns })?;
    file.persist(path)?;
    Ok(())
}
