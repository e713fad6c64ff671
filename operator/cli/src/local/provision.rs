//! Fetches Python's libraries and the embedding model into the user's cache, when they are first needed.

use std::fs::File;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, ensure};
use sonde_protocol::key_of;
use sonde_store::Embedder;

use crate::terminal;

const SCRIPT: &str = include_str!("../../provision.py");

pub struct Part {
    name: &'static str,
    title: &'static str,
    /// A file that it has when it is whole.
    sign: &'static str,
    requirements: &'static str,
    /// With all of these set, it is not needed.
    variables: &'static [&'static str],
    /// A failure is not tried again for each question.
    folder: OnceLock<Result<PathBuf, String>>,
}

pub static PYTHON: Part = Part {
    name: "python",
    title: "Python's libraries",
    sign: "bin/python",
    requirements: include_str!("../../../../sandbox/requirements.txt"),
    variables: &[sonde_runner::PYTHON_VARIABLE],
    folder: OnceLock::new(),
};

pub static EMBEDDING: Part = Part {
    name: "embedding",
    title: "the embedding model",
    sign: "model/model.onnx",
    requirements: "",
    variables: &Embedder::VARIABLES,
    folder: OnceLock::new(),
};

pub fn interpreter() -> Result<PathBuf> {
    Ok(PYTHON.folder()?.join(PYTHON.sign))
}

pub fn embedder() -> Embedder {
    Embedder::fetching(|| EMBEDDING.folder())
}

/// `sonde setup`.
pub fn fetch_all() -> Result<()> {
    for part in [&PYTHON, &EMBEDDING] {
        let place = if part.is_given() { part.variables.join(" and ") } else { part.folder()?.display().to_string() };
        terminal::say(&format!("Sonde takes {} from {place}.", part.title))?;
    }
    Ok(())
}

/// Whether the parts could be fetched, if the network allows.
pub fn check() -> Result<()> {
    run_script(|command| command.arg("check"))
}

fn run_script(arguments: impl FnOnce(&mut Command) -> &mut Command) -> Result<()> {
    let status = terminal::aside(|| arguments(Command::new("python3").args(["-I", "-c", SCRIPT])).status());
    ensure!(status.context("install Python 3.11 to 3.14 as python3")?.success(), "see the cause above");
    Ok(())
}

impl Part {
    fn is_given(&self) -> bool {
        self.variables.iter().all(|name| std::env::var_os(name).is_some())
    }

    /// Whether using it would fetch nothing.
    pub fn is_here(&self) -> bool {
        self.is_given() || self.is_whole()
    }

    fn place(&self) -> Result<PathBuf> {
        let cache = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let cache = cache.or_else(|| Some(std::env::home_dir()?.join(".cache"))).context("HOME is not set")?;
        Ok(cache.join("sonde").join(self.name))
    }

    /// Written last, and named for what was asked, so that an interrupt or an upgrade means a new fetch.
    fn stamp(&self) -> String {
        format!(".whole-{}", key_of(&(SCRIPT, self.requirements)))
    }

    fn is_whole(&self) -> bool {
        self.place().is_ok_and(|folder| folder.join(self.stamp()).exists() && folder.join(self.sign).exists())
    }

    fn folder(&self) -> Result<PathBuf> {
        let fetch = || {
            let (title, variables) = (self.title, self.variables.join(" and "));
            let advice =
                |error| format!("{title} could not be set up: {error:#}; then run `sonde setup`, or set {variables}");
            if self.is_whole() { self.place() } else { self.fetch() }.map_err(advice)
        };
        self.folder.get_or_init(fetch).clone().map_err(|message| anyhow!(message))
    }

    fn fetch(&self) -> Result<PathBuf> {
        let folder = self.place()?;
        let lock = std::fs::create_dir_all(&folder).and_then(|()| File::create(folder.with_extension("lock")));
        let lock = lock.with_context(|| folder.display().to_string())?;
        // Another command may be fetching it now.
        lock.lock()?;
        if !self.is_whole() {
            terminal::aside(|| eprintln!("Fetching {} into {}, once.", self.title, folder.display()));
            std::fs::remove_dir_all(&folder)?;
            let requirements = self.requirements.lines().filter(|line| !line.starts_with('#'));
            run_script(|command| command.arg(self.name).arg(&folder).args(requirements))?;
            File::create(folder.join(self.stamp()))?;
        }
        Ok(folder)
    }
}
