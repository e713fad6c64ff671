//! What is the same for all three kinds.

use std::fmt::Debug;

use axum::extract::Path;
use axum::response::NoContent;
use axum::{Extension, Json};
use k8s_openapi::NamespaceResourceScope;
use kube::api::{DeleteParams, Patch, PatchParams};
use kube::{Api, Resource};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::request::Named;
use crate::response::File;
use crate::{Caller, Problem};

pub trait Kind:
    Resource<DynamicType = (), Scope = NamespaceResourceScope>
    + Clone
    + Debug
    + Serialize
    + DeserializeOwned
    + Send
    + 'static
{
}

impl<K> Kind for K where
    K: Resource<DynamicType = (), Scope = NamespaceResourceScope>
        + Clone
        + Debug
        + Serialize
        + DeserializeOwned
        + Send
        + 'static
{
}

impl Caller {
    pub(super) fn api<K: Kind>(&self, namespace: &str) -> Api<K> {
        Api::namespaced(self.client.clone(), namespace)
    }
}

/// As kubectl shows it.
pub fn shown<K: Kind>(mut object: K) -> K {
    object.meta_mut().managed_fields = None;
    object
}

pub async fn get<K: Kind>(Extension(caller): Extension<Caller>, Path(at): Path<Named>) -> Result<Json<K>, Problem> {
    Ok(Json(shown(caller.api(&at.namespace).get(&at.name).await?)))
}

pub async fn delete<K: Kind>(
    Extension(caller): Extension<Caller>,
    Path(at): Path<Named>,
) -> Result<NoContent, Problem> {
    caller.api::<K>(&at.namespace).delete(&at.name, &DeleteParams::background()).await?;
    Ok(NoContent)
}

pub async fn patch<K: Kind>(caller: &Caller, at: &Named, patch: Value) -> Result<Json<K>, Problem> {
    Ok(Json(shown(caller.api(&at.namespace).patch(&at.name, &PatchParams::default(), &Patch::Merge(patch)).await?)))
}

/// Only what a person would write. Without Sonde's label, a copy of one of its questions becomes the person's own.
pub async fn yaml<K: Kind>(Extension(caller): Extension<Caller>, Path(at): Path<Named>) -> Result<File, Problem> {
    let object = serde_json::to_value(caller.api::<K>(&at.namespace).get(&at.name).await?)?;
    let metadata = json!({"name": &*at.name, "namespace": &*at.namespace});
    let manifest =
        json!({"apiVersion": K::api_version(&()), "kind": K::kind(&()), "metadata": metadata, "spec": object["spec"]});
    Ok(File::new("manifest.yaml", serde_saphyr::to_string(&manifest)?))
}
