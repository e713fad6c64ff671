//! A Dataset's data at one moment, with the settings that its answers depend on.

use std::path::Path;

use serde::{Deserialize, Serialize};
use sonde_analyst::Question;
use sonde_crds::{DatasetSpec, QuestionSpec};
use sonde_protocol::{Ingest, Limits, Place, Snapshot};
use sonde_store::Record;

#[derive(Serialize, Deserialize)]
pub struct Revision {
    pub snapshot: Snapshot,
    /// The task whose files the snapshot's are.
    pub ingest: String,
    /// The provider's name.
    pub model: Option<String>,
    pub force: Option<String>,
}

pub fn snapshot_folder(record: &Record, ingest: &str) -> String {
    format!("{}/snapshots/{ingest}", record.id)
}

pub fn attempt_folder(record: &Record, task: &str) -> String {
    format!("{}/attempts/{task}", record.id)
}

/// What to read for a spec whose ConfigMap or volume is at `root`.
pub fn ingest_of(spec: &DatasetSpec, root: &Path, digest: Option<String>, limits: Limits) -> Ingest {
    let source = &spec.source;
    let path = source.config_map.as_ref().map(|map| &map.key).or(source.volume.as_ref().map(|volume| &volume.path));
    let place = match (path, &source.postgres) {
        (Some(path), _) => Place::Path { root: root.to_owned(), path: path.clone(), digest },
        (_, Some(database)) => Place::Postgres { tables: database.tables.clone(), query: database.query.clone() },
        _ => Place::Url(source.url.clone().unwrap_or_default()),
    };
    Ingest { place, hints: spec.hints.clone(), limits, metadata_identity: false }
}

pub fn question_of(spec: &QuestionSpec) -> Question {
    Question {
        text: spec.question.clone(),
        program: spec.program.clone(),
        category: spec.category.clone(),
        columns: spec.columns.clone(),
    }
}
