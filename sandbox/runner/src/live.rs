//! Answers SQL from a live database. Only Sonde's own code runs here, so it needs no child process.

use std::path::Path;

use anyhow::Result;
use sonde_protocol::{Failure, Hints, LiveQuery, Output, Reason, WHOLE_TABLE_FILE};
use sonde_tables::{Saved, Shelf};

use crate::ingest::classify;
use crate::source::{self, Credentials};

/// A result that is cut is left whole in `folder`, as a program's is.
pub async fn ask_live(task: &LiveQuery, credentials: &Credentials, folder: &Path) -> Result<Output, Failure> {
    let fetched = source::ask(&task.sql, &task.source, credentials, folder)
        .await
        .map_err(|error| classify(&error, Reason::SourceUnavailable))?;
    let (folder, memory) = (folder.to_owned(), task.source.limits.memory_bytes);
    let work = tokio::task::spawn_blocking(move || -> Result<Output> {
        sonde_tables::save(&fetched.read(&Hints::default(), &Shelf::new(&folder, memory)?)?, &folder)?;
        Ok(sonde_tables::run_sql(
            "SELECT * FROM data",
            &Saved { folder: &folder, tables: &["data".to_owned()] },
            Some(&folder.join(WHOLE_TABLE_FILE)),
        )?
        .checked()?)
    });
    work.await.unwrap_or_else(|panic| Err(panic.into())).map_err(|error| classify(&error, Reason::MalformedResult))
}
