//! A source Job's ingest: it ends early if the source is unchanged, and otherwise compares the new data with the old.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use sonde_protocol::{
    Baseline, Ingest, Ingested, Limits, Outcome, Output, Place, Precedent, Program, Recipe, Retrial, Snapshot,
    UPLOAD_FILE, WORK_FOLDER, table_file,
};

use crate::gateway::Gateway;
use crate::{Credentials, Engine, Host, Sandbox, source};

pub async fn run(mut task: Ingest, precedent: &Precedent, gateway: &Gateway, folder: &Path) -> Result<Outcome> {
    let (credentials, inputs) = (Credentials::from_environment(), tempfile::tempdir_in(WORK_FOLDER)?);
    // Taken before the read, so that a change in between is read again and never missed.
    let fingerprint = if precedent.wants_fingerprint { source::fingerprint(&task, &credentials).await } else { None };
    let mut ingested = Ingested { snapshot: None, fingerprint, retrials: Vec::new(), untried: 0 };
    if ingested.fingerprint.is_some() && ingested.fingerprint == precedent.fingerprint {
        return Ok(Outcome::Ingested(ingested));
    }
    if let Place::Upload { filename, .. } = &task.place {
        // The name is a person's, and would be taken for a pattern.
        let path = filename.replace(['*', '?', '[', '{', '/'], "_");
        gateway.download(UPLOAD_FILE, &inputs.path().join(&path)).await?;
        task.place = Place::Path { root: inputs.path().to_owned(), path, digest: None };
    }
    let limits = task.limits;
    let snapshot = match crate::ingest(task, crate::Purpose::Exploring, &credentials, folder).await {
        Ok(snapshot) if Some(&snapshot.digest) == precedent.digest.as_ref() => return Ok(Outcome::Ingested(ingested)),
        Ok(snapshot) => snapshot,
        Err(failure) => return Ok(Outcome::Failure(failure.bounded())),
    };
    drop(inputs);
    for file in (0..snapshot.profile.tables.len()).map(table_file) {
        gateway.upload(&file, &folder.join(&file)).await?;
    }
    if let Some(baseline) = precedent.baseline.as_ref().filter(|baseline| baseline.rows_digest != snapshot.rows_digest)
    {
        let recipes = baseline.discoveries.iter().cloned().chain(snapshot.discoveries(baseline.count));
        let recipes = recipes.unique_by(Recipe::id).collect_vec();
        // The new data is worth having even if the old is gone.
        ingested.retrials = retrials(&recipes, baseline, &snapshot, folder, limits, gateway).await.unwrap_or_default();
        ingested.untried = recipes.len() - ingested.retrials.len();
    }
    Ok(Outcome::Ingested(Ingested { snapshot: Some(snapshot), ..ingested }))
}

/// That a finding is in one report and not in the next shows little, since many lie near the threshold.
async fn retrials(
    recipes: &[Recipe],
    baseline: &Baseline,
    snapshot: &Snapshot,
    folder: &Path,
    limits: Limits,
    gateway: &Gateway,
) -> Result<Vec<Retrial>> {
    let old = tempfile::tempdir_in(WORK_FOLDER)?;
    if !recipes.is_empty() {
        gateway.download_tables(baseline.tables.len(), old.path()).await?;
    }
    let (tables, mut retrials) = (snapshot.table_names(), Vec::new());
    for recipe in recipes.iter().cloned() {
        let before = answer(&recipe, old.path(), &baseline.tables, limits).await;
        if let Some((before, after)) = before.zip(answer(&recipe, folder, &tables, limits).await) {
            retrials.push(Retrial { recipe, before, after });
        }
    }
    Ok(retrials)
}

/// In a child, so that a recipe that runs out of time or memory does not end the ingest.
async fn answer(recipe: &Recipe, folder: &Path, tables: &[String], limits: Limits) -> Option<Output> {
    let mut sandbox =
        Sandbox::start(Engine::Native, Host::Container, folder, tables, limits, Path::new(WORK_FOLDER)).await.ok()?;
    let output = sandbox.run(&Program::Recipe(recipe.clone().into())).await.ok()?;
    Some(Output { chart: None, ..output })
}
