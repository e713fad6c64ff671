//! Gets a Dataset's current revision, by an ingest Job if its inputs are new.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::{Api, Resource, ResourceExt};
use sonde_crds::{ConfigMapSource, Dataset, FORCE_ANNOTATION, Verdict};
use sonde_protocol::{Assignment, Ingest, Outcome, RUNNER_VERSION, Reason, SOURCE_FOLDER, digest_of, key_of};
use sonde_store::{Kind, Record};

use super::Standing;
use crate::context::{Context, locked};
use crate::jobs::{self, Class, Order, Progress};
use crate::revision::{Revision, ingest_of};
use crate::wake::Owner;

pub struct Current {
    pub key: String,
    pub revision: Arc<Revision>,
}

/// The revision, or how the Dataset stands without one.
pub async fn current(
    dataset: &Dataset,
    owner: &Owner,
    record: &Record,
    context: &Context,
) -> Result<Result<Current, Standing>> {
    let (spec, settings) = (&dataset.spec, &context.settings);
    let content = match &spec.source.config_map {
        Some(source) => content_digest(source, owner, context).await?.map(Some),
        None => Ok(None),
    };
    let checked = || {
        Ok::<_, Verdict>((
            settings.jobs.limits(&spec.limits)?,
            settings.models.choose(&owner.namespace, spec.model.as_deref())?,
            content?,
        ))
    };
    let (limits, model, content) = match checked() {
        Ok(checked) => checked,
        Err(verdict) => return Ok(Err(verdict.into())),
    };
    let force = dataset.annotations().get(FORCE_ANNOTATION).cloned();
    let id = key_of(&(
        &record.id,
        &spec.source,
        &spec.hints,
        (spec.limits.memory, spec.limits.disk),
        &content,
        &force,
        RUNNER_VERSION,
    ));
    // With a Secret, a tenant could aim the Job's requests anywhere, the metadata service included.
    let metadata_identity = settings.jobs.metadata_identity
        && spec.source.service_account_name.is_some()
        && spec.source.secret_ref.is_none();
    let assignment = Assignment::Ingest(
        Ingest { metadata_identity, ..ingest_of(spec, Path::new(SOURCE_FOLDER), content, limits) }.into(),
    );
    let mut task = record.open_task(&id, &owner.to_string(), &assignment, None).await?;
    let order = Order {
        owner,
        reference: dataset.controller_owner_ref(&()).unwrap_or_default(),
        class: Class::Source(&spec.source),
        running: Verdict::working(Reason::Ingesting, "a Job is reading and profiling the source"),
        retries_source: spec.source.config_map.is_none(),
    };
    let outcome = match jobs::drive(context, &mut task, &order).await? {
        Progress::Waiting(verdict, look_again) => return Ok(Err(Standing::on_job(verdict, look_again))),
        Progress::Ended(outcome) => outcome,
    };
    let snapshot = match *outcome {
        Outcome::Snapshot(snapshot) => snapshot,
        Outcome::Failure(failure) => return Ok(Err(Verdict::from(&failure).into())),
        Outcome::Output(_) => {
            return Ok(Err(Verdict::stalled(Reason::MalformedResult, "the Job gave no snapshot").into()));
        }
    };
    let model_name = model.as_ref().map(|name| {
        let provider = &settings.models.providers[name];
        (name, &provider.model, &provider.steps, provider.schema_only)
    });
    let key = key_of(&(&record.id, &snapshot.digest, model_name, &force, spec.source.is_live(), RUNNER_VERSION));
    let revision = Revision { snapshot, ingest: id, model, force };
    if record.get::<Revision>(Kind::Revision, &key).await?.is_none_or(|stored| stored.ingest != revision.ingest) {
        // Older snapshots go first: once the revision is stored, nothing would come back to remove them.
        record.forget_other_ingests(&revision.ingest).await?;
        context.artifacts.remove(&format!("{}/snapshots", record.id), |path| !path.contains(&revision.ingest)).await?;
        record.put(Kind::Revision, &key, &revision).await?;
    }
    Ok(Ok(Current { key, revision: revision.into() }))
}

/// A ConfigMap is known by its content, so that neither a change to another key nor a restore repeats work.
async fn content_digest(source: &ConfigMapSource, owner: &Owner, context: &Context) -> Result<Result<String, Verdict>> {
    let ConfigMapSource { name, key } = source;
    let identity = |version: Option<String>| format!("{name}/{key}/{}", version.unwrap_or_default());
    let watched = context.caches.config_maps.get(&owner.namespace, name).map(|map| identity(map.resource_version()));
    let known = locked(&context.notes).get(owner).and_then(|notes| notes.content.clone());
    if let Some((_, digest)) = known.filter(|(read, _)| Some(read) == watched.as_ref()) {
        return Ok(Ok(digest));
    }
    let missing = |message: String| Ok(Err(Verdict::stalled(Reason::SourceNotFound, message)));
    let Some(map) = Api::<ConfigMap>::namespaced(context.client.clone(), &owner.namespace).get_opt(name).await? else {
        return missing(format!("there is no ConfigMap {name:?} in this namespace"));
    };
    let text = map.data.as_ref().and_then(|data| data.get(key)).map(String::as_bytes);
    let Some(digest) = text.or_else(|| Some(&map.binary_data.as_ref()?.get(key)?.0[..])).map(digest_of) else {
        return missing(format!("ConfigMap {name:?} has no key {key:?}"));
    };
    locked(&context.notes).entry(owner.clone()).or_default().content =
        Some((identity(map.resource_version()), digest.clone()));
    Ok(Ok(digest))
}
