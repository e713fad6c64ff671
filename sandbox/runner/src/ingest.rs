//! From a source to a snapshot.

use std::path::Path;
use std::sync::Once;

use anyhow::Result;
use sonde_protocol::{Failure, Hints, Ingest, Profile, Reason, Snapshot, key_of};
use sonde_tables::{Shelf, Table};

use crate::source::{self, Credentials};

/// What a snapshot is for.
#[derive(Clone, Copy)]
pub enum Purpose {
    Exploring,
    /// Only given questions, so it is not screened for findings.
    Answering,
}

/// Reads, profiles and screens the source, and writes its tables into `folder`.
pub async fn ingest(
    task: Ingest,
    purpose: Purpose,
    credentials: &Credentials,
    folder: &Path,
) -> Result<Snapshot, Failure> {
    with_profile(task, credentials, folder, move |tables, profile, hints, folder| {
        let files = sonde_tables::save(tables, folder)?;
        let screening = match purpose {
            Purpose::Exploring => sonde_tables::screen(tables, &profile, hints)?,
            Purpose::Answering => sonde_tables::relate(tables, &profile, hints)?,
        };
        let rows_digest = key_of(&(files, profile.tables.iter().map(|table| &table.name).collect::<Vec<_>>()));
        Ok(Snapshot { digest: key_of(&(&rows_digest, &profile, &screening)), rows_digest, profile, screening })
    })
    .await
}

/// Reads and profiles the source, with `folder` for scratch files.
pub async fn profile(task: Ingest, credentials: &Credentials, folder: &Path) -> Result<Profile, Failure> {
    with_profile(task, credentials, folder, |_, profile, _, _| Ok(profile)).await
}

async fn with_profile<T: Send + 'static>(
    task: Ingest,
    credentials: &Credentials,
    folder: &Path,
    finish: impl FnOnce(&[Table], Profile, &Hints, &Path) -> Result<T> + Send + 'static,
) -> Result<T, Failure> {
    let downloads = tempfile::tempdir_in(folder).map_err(|error| Failure::from(&error))?;
    let fetched = source::fetch(&task, credentials, downloads.path()).await;
    let fetched = fetched.map_err(|error| classify(&error, Reason::SourceUnavailable))?;
    let folder = folder.to_owned();
    hush_reader_panics();
    let work = tokio::task::spawn_blocking(move || {
        let shelf = Shelf::new(&folder, task.limits.memory_bytes)?;
        let tables = fetched.read(&task.hints, &shelf)?;
        drop(downloads);
        finish(&tables, sonde_tables::profile(&tables, &task.hints, &shelf)?, &task.hints, &folder)
    });
    let result =
        work.await.unwrap_or_else(|_| Err(anyhow::anyhow!("the file is damaged in a way that stopped its reader")));
    result.map_err(|error| classify(&error, Reason::Unreadable))
}

/// Polars panics on some damaged Parquet files. That becomes an error, and needs no trace beside it.
fn hush_reader_panics() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !panic.location().is_some_and(|place| place.file().contains("/polars-")) {
                usual(panic);
            }
        }));
    });
}

pub(crate) fn classify(error: &anyhow::Error, otherwise: Reason) -> Failure {
    let of_machine = |reason: &Reason| matches!(reason, Reason::DiskFull | Reason::OutOfMemory);
    let failure = error.chain().find_map(|cause| cause.downcast_ref::<Failure>());
    let from_io = || {
        error
            .chain()
            .filter_map(|cause| cause.downcast_ref::<std::io::Error>())
            .map(|io| Failure::from(io).reason)
            .find(of_machine)
    };
    match failure {
        Some(failure) => failure.clone(),
        None => Failure::new(from_io().unwrap_or(otherwise), format!("{error:#}")),
    }
}
