//! A watched copy of one kind, with an index from each object's parent to it.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Debug;
use std::sync::{Arc, Mutex, PoisonError};

use futures::StreamExt;
use kube::core::DeserializeGuard;
use kube::runtime::reflector::store::Writer;
use kube::runtime::reflector::{ObjectRef, Store};
use kube::runtime::watcher::{Config, Event};
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client, Resource, ResourceExt};
use serde::de::DeserializeOwned;

pub trait Cached: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static {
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
}

impl<K: Cached> Default for Cache<K> {
    fn default() -> Self {
        let writer = Writer::default();
        Self { store: writer.as_reader(), writer: writer.into(), children: Mutex::default() }
    }
}

impl<K: Cached> Cache<K> {
    pub fn get(&self, namespace: &str, name: &str) -> Option<Arc<K>> {
        self.store.get(&ObjectRef::new(name).within(namespace))
    }

    /// In order of name.
    pub fn children(&self, namespace: &str, parent: &str) -> Vec<Arc<K>> {
        let children = self.children.lock().unwrap_or_else(PoisonError::into_inner);
        let names = children.get(&(namespace.to_owned(), parent.to_owned())).into_iter().flatten();
        names.filter_map(|name| self.get(namespace, name)).collect()
    }

    pub async fn filled(&self) {
        let _writer_lives_as_long = self.store.wait_until_ready().await;
    }

    /// Follows the cluster for ever, and calls `changed(before, after)` once the cache shows each change.
    pub async fn follow(&self, client: &Client, config: Config, changed: impl Fn(Option<&K>, Option<&K>)) {
        // One object that does not decode would otherwise stop the whole watch.
        let events = watcher(Api::<DeserializeGuard<K>>::all(client.clone()), config).default_backoff();
        let mut events = std::pin::pin!(events);
        while let Some(event) = events.next().await {
            let decoded = |guard: DeserializeGuard<K>| {
                let mut object = guard
                    .0
                    .inspect_err(|error| tracing::warn!(kind = %K::kind(&()), "an object is passed over: {error}"))
                    .ok()?;
                object.meta_mut().managed_fields = None;
                object.annotations_mut().retain(|name, _| name.starts_with("sonde.dev/"));
                object.trim();
                Some(object)
            };
            let event = match event {
                Ok(Event::Init) => Some(Event::Init),
                Ok(Event::InitDone) => Some(Event::InitDone),
                Ok(Event::InitApply(object)) => decoded(object).map(Event::InitApply),
                Ok(Event::Apply(object)) => decoded(object).map(Event::Apply),
                Ok(Event::Delete(object)) => decoded(object).map(Event::Delete),
                Err(error) => {
                    tracing::warn!(kind = %K::kind(&()), "the watch failed and will be tried again: {error}");
                    None
                }
            };
            for (before, after) in event.iter().flat_map(|event| self.apply(event)) {
                changed(before.as_deref(), after.as_deref());
            }
        }
    }

    fn apply(&self, event: &Event<K>) -> Vec<Change<K>> {
        let touched = || match event {
            Event::Apply(object) | Event::Delete(object) => {
                self.store.get(&ObjectRef::from_obj(object)).into_iter().collect()
            }
            Event::InitDone => self.store.state(),
            Event::Init | Event::InitApply(_) => Vec::new(),
        };
        let mut before: HashMap<_, _> =
            touched().into_iter().map(|object| (ObjectRef::from_obj(&*object), object)).collect();
        // The index is locked first, so that no reader sees the store ahead of it.
        let mut children = self.children.lock().unwrap_or_else(PoisonError::into_inner);
        self.writer.lock().unwrap_or_else(PoisonError::into_inner).apply_watcher_event(event);
        let mut changes: Vec<_> =
            touched().into_iter().map(|after| (before.remove(&ObjectRef::from_obj(&*after)), Some(after))).collect();
        changes.extend(before.into_values().map(|gone| (Some(gone), None)));
        let place = |object: &Arc<K>| Some(((object.namespace()?, object.parent()?.to_owned()), object.name_any()));
        for (before, after) in &changes {
            if let Some((parent, name)) = before.as_ref().and_then(place)
                && children.get_mut(&parent).is_some_and(|names| names.remove(&name) && names.is_empty())
            {
                children.remove(&parent);
            }
            if let Some((parent, name)) = after.as_ref().and_then(place) {
                children.entry(parent).or_default().insert(name);
            }
        }
        changes
    }
}

type Change<K> = (Option<Arc<K>>, Option<Arc<K>>);
