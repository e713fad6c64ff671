//! Finished work, as files in the output folder, so that a second run pays for nothing twice.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub struct State {
    folder: PathBuf,
    used: Mutex<HashSet<PathBuf>>,
}

impl State {
    pub fn open(out: &Path) -> Result<Self> {
        let folder = out.join(".sonde");
        std::fs::create_dir_all(&folder).with_context(|| out.display().to_string())?;
        Ok(Self { folder, used: Mutex::default() })
    }

    fn path(&self, key: &str) -> PathBuf {
        self.using(self.folder.join(key).with_extension("json"))
    }

    /// Where a result that was cut goes whole.
    pub fn whole_table(&self, key: &str) -> PathBuf {
        self.using(self.folder.with_file_name(format!("result-{}.csv", &key[..8])))
    }

    fn using(&self, path: PathBuf) -> PathBuf {
        self.used.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
        path
    }

    /// None for a file that an interrupt cut short, too.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_slice(&std::fs::read(self.path(key)).ok()?).ok()
    }

    pub fn put(&self, key: &str, document: &impl Serialize) -> Result<()> {
        Ok(std::fs::write(self.path(key), serde_json::to_vec(document)?)?)
    }

    /// Removes what earlier runs left, which may be about columns that are excluded now.
    pub fn prune(self) -> Result<()> {
        let used = self.used.into_inner().unwrap_or_else(PoisonError::into_inner);
        let is_result = |name: &str| {
            let key = name.strip_prefix("result-").and_then(|rest| rest.strip_suffix(".csv"));
            key.is_some_and(|key| key.len() == 8 && key.bytes().all(|byte| byte.is_ascii_hexdigit()))
        };
        let beside = std::fs::read_dir(self.folder.join(".."))?.flatten().map(|entry| entry.file_name());
        let results =
            beside.filter(|name| is_result(&name.to_string_lossy())).map(|name| self.folder.with_file_name(name));
        let files = std::fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path()).chain(results);
        Ok(files.filter(|path| !used.contains(path) && path.is_file()).try_for_each(std::fs::remove_file)?)
    }
}
