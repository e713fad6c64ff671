//! A watched copy of one kind, with an index from each object's parent to it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use futures::future::join_all;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use k8s_openapi::NamespaceResourceScope;
use kube::core::DeserializeGuard;
use kube::runtime::reflector::store::Writer;
use kube::runtime::reflector::{ObjectRef, Store};
use kube::runtime::watcher::{Config, Event};
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use tokio::sync::SetOnce;

use crate::context::{Context, locked};

/// A page is decoded whole, managed fields included, before any of it is trimmed.
const PAGE_SIZE: u32 = 100;

pub trait Cached:
    Resource<DynamicType = (), Scope = NamespaceResourceScope> + Clone + Debug + DeserializeOwned + Send + Sync + 'static
{
    /// The name under which [`Cache::children`] finds this object.
    fn parent(&self) -> Option<&str> {
        None
    }

    /// Drops what is never read, since ten thousand objects are kept.
    fn trim(&mut self) {}
}

pub struct Cache<K: Cached> {
    pub store: Store<K>,
    writer: Mutex<Writer<K>>,
    children: Mutex<HashMap<(String, String), BTreeSet<String>>>,
    filled: SetOnce<()>,
}

impl<K: Cached> Default for Cache<K> {
    fn default() -> Self {
        // The store would replace all that it has at the end of one namespace's list, so it is only told of objects.
        let mut writer = Writer::default();
        writer.apply_watcher_event(&Event::InitDone);
        Self { store: writer.as_reader(), writer: writer.into(), children: Mutex::default(), filled: SetOnce::new() }
    }
}

impl<K: Cached> Cache<K> {
    pub fn get(&self, namespace: &str, name: &str) -> Option<Arc<K>> {
        self.store.get(&ObjectRef::new(name).within(namespace))
    }

    /// In order of name.
    pub fn children(&self, namespace: &str, parent: &str) -> Vec<Arc<K>> {
        let children = locked(&self.children);
        let names = children.get(&(namespace.to_owned(), parent.to_owned())).into_iter().flatten();
        names.filter_map(|name| self.get(namespace, name)).collect()
    }

    pub async fn filled(&self) {
        self.filled.wait().await;
    }

    /// Follows the cluster for ever. While this replica leads, it calls `changed(before, after)` once the cache shows
    /// each change.
    pub async fn follow(&self, context: &Context, config: Config, changed: impl Fn(Option<&K>, Option<&K>)) {
        let scopes: Vec<_> = match &context.settings.namespaces[..] {
            [] => vec![None],
            chosen => chosen.iter().map(Some).collect(),
        };
        let unlisted = Mutex::new(scopes.iter().map(|scope| scope.cloned()).collect::<HashSet<_>>());
        let listed = |scope: Option<&String>| {
            let mut unlisted = locked(&unlisted);
            if unlisted.remove(&scope.cloned()) && unlisted.is_empty() {
                let _only_once = self.filled.set(());
            }
        };
        let apply = |event| {
            let (before, after) = self.apply(&event);
            let version = |side: &Option<Arc<K>>| side.as_ref().map(|object| object.resource_version());
            if context.waker.is_open() && version(&before) != version(&after) {
                changed(before.as_deref(), after.as_deref());
            }
        };
        let follow_one = async |scope: Option<&String>| {
            // The guard keeps one object that does not decode from stopping the watch. It would fetch whole objects, though.
            let mut events = if K::metadata_api() {
                events(context, scope, &config, Some)
            } else {
                events(context, scope, &config, decoded)
            };
            let mut unseen = HashMap::new();
            while let Some(event) = events.next().await {
                match event {
                    Ok(Event::Init) => {
                        let own =
                            self.store.state_filter(|own| scope.is_none() || own.meta().namespace.as_ref() == scope);
                        unseen = own.into_iter().map(|object| (ObjectRef::from_obj(&*object), object)).collect();
                    }
                    Ok(Event::InitApply(object) | Event::Apply(object)) => {
                        unseen.remove(&ObjectRef::from_obj(&object));
                        apply(Event::Apply(object));
                    }
                    Ok(deleted @ Event::Delete(_)) => apply(deleted),
                    Ok(Event::InitDone) => {
                        std::mem::take(&mut unseen)
                            .into_values()
                            .for_each(|gone| apply(Event::Delete(K::clone(&gone))));
                        listed(scope);
                    }
                    Err(error) => {
                        tracing::warn!(kind = %K::kind(&()), "the watch failed and will be tried again: {error}");
                        // A chosen namespace that is deleted takes the operator's rights there with it.
                        if scope.is_some()
                            && matches!(error, watcher::Error::InitialListFailed(kube::Error::Api(status)) if status.is_forbidden())
                        {
                            listed(scope);
                        }
                    }
                }
            }
        };
        join_all(scopes.iter().copied().map(|scope| follow_one(scope))).await;
    }

    fn apply(&self, event: &Event<K>) -> (Option<Arc<K>>, Option<Arc<K>>) {
        let (Event::Apply(object) | Event::Delete(object)) = event else { return (None, None) };
        // The index is locked first, so that no reader sees the store ahead of it.
        let (mut children, reference) = (locked(&self.children), ObjectRef::from_obj(object));
        let before = self.store.get(&reference);
        locked(&self.writer).apply_watcher_event(event);
        let after = self.store.get(&reference);
        let place = |object: &Arc<K>| Some((object.namespace()?, object.parent()?.to_owned()));
        if let Some(parent) = before.as_ref().and_then(place)
            && children.get_mut(&parent).is_some_and(|names| names.remove(&reference.name) && names.is_empty())
        {
            children.remove(&parent);
        }
        if let Some(parent) = after.as_ref().and_then(place) {
            children.entry(parent).or_default().insert(reference.name);
        }
        (before, after)
    }
}

fn events<W, K: Cached>(
    context: &Context,
    scope: Option<&String>,
    config: &Config,
    read: fn(W) -> Option<K>,
) -> BoxStream<'static, watcher::Result<Event<K>>>
where
    W: Resource<DynamicType = (), Scope = NamespaceResourceScope> + Clone + Debug + DeserializeOwned + Send + 'static,
{
    let api = match scope {
        Some(namespace) => Api::namespaced(context.client.clone(), namespace),
        None => Api::all(context.client.clone()),
    };
    let kept = move |event| {
        let object = |sent| read(sent).map(trimmed);
        std::future::ready(Ok(match event {
            Event::Init => Some(Event::Init),
            Event::InitDone => Some(Event::InitDone),
            Event::InitApply(sent) | Event::Apply(sent) => object(sent).map(Event::Apply),
            Event::Delete(sent) => object(sent).map(Event::Delete),
        }))
    };
    watcher(api, config.clone().page_size(PAGE_SIZE)).default_backoff().try_filter_map(kept).boxed()
}

fn decoded<K: Cached>(guard: DeserializeGuard<K>) -> Option<K> {
    guard.0.inspect_err(|error| tracing::warn!(kind = %K::kind(&()), "an object is passed over: {error}")).ok()
}

fn trimmed<K: Cached>(mut object: K) -> K {
    let metadata = object.meta_mut();
    metadata.managed_fields = None;
    metadata.annotations.iter_mut().for_each(|all| all.retain(|name, _| name.starts_with("sonde.dev/")));
    metadata.annotations.take_if(|all| all.is_empty());
    object.trim();
    object
}
