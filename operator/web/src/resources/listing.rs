//! Pages of resources. Each is passed on as the API server wrote it, less its managed fields, and never decoded.

use std::collections::BTreeMap;

use aide::UseApi;
use axum::extract::{Path, Query};
use axum::{Extension, Json};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use kube::api::ListParams;
use kube::core::Request;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::any_kind::Kind;
use crate::request::{Namespaced, Page, Paging};
use crate::{Caller, Problem};

pub type Listing<K> = UseApi<Json<Page<Item>>, Json<Page<K>>>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    api_version: String,
    kind: String,
    metadata: BTreeMap<String, Box<RawValue>>,
    spec: Box<RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct List {
    metadata: ListMeta,
    items: Vec<Item>,
}

pub async fn list<K: Kind>(
    Extension(caller): Extension<Caller>,
    Path(at): Path<Namespaced>,
    Query(paging): Query<Paging>,
) -> Result<Listing<K>, Problem> {
    page(&caller, &at.namespace, &paging, None).await
}

/// With a selector, oldest first.
pub async fn page<K: Kind>(
    caller: &Caller,
    namespace: &str,
    paging: &Paging,
    selector: Option<String>,
) -> Result<Listing<K>, Problem> {
    let parameters = match &selector {
        // Only the API server's cache can select without decoding the whole namespace, and it does not page.
        Some(selector) => ListParams::default().fields(selector).match_any(),
        None => ListParams { continue_token: paging.next.clone(), ..ListParams::default().limit(paging.limit()) },
    };
    let request = Request::new(K::url_path(&(), Some(namespace))).list(&parameters)?;
    let List { metadata, mut items } = caller.client.request::<List>(request).await?;
    for item in &mut items {
        item.metadata.remove("managedFields");
    }
    let page = if selector.is_some() {
        // Times are in UTC and of one length, so their text sorts as they do.
        items.sort_by_cached_key(|item| {
            ["creationTimestamp", "name"].map(|field| item.metadata.get(field).map(|text| text.get().to_owned()))
        });
        Page::among(items, paging)?
    } else {
        Page { items, next: metadata.continue_.filter(|next| !next.is_empty()) }
    };
    Ok(UseApi::from(Json(page)))
}
