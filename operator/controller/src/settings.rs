//! What the administrator decides. The chart writes this file from its values.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::{LocalObjectReference, Toleration};
use k8s_openapi::api::networking::v1::NetworkPolicyEgressRule;
use serde::Deserialize;
use sonde_crds::{JobLimits, Size, Verdict};
use sonde_protocol::{Limits, Reason};

pub const DEFAULT_LIMITS: Limits = Limits { memory_bytes: 1 << 30, disk_bytes: 10 << 30, seconds: 120 };
/// What a program may write. `limits.disk` is for the source and its snapshot.
pub const ATTEMPT_DISK_BYTES: u64 = 256 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    pub namespace: String,
    pub service: String,
    pub gateway: Gateway,
    pub jobs: Jobs,
    #[serde(default)]
    pub models: Models,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Gateway {
    pub host: String,
    pub port: u16,
    pub pod_labels: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Jobs {
    pub image: String,
    pub image_pull_policy: Option<String>,
    pub image_pull_secrets: Vec<LocalObjectReference>,
    pub runtime_class_name: Option<String>,
    pub priority_class_name: Option<String>,
    pub node_selector: BTreeMap<String, String>,
    pub tolerations: Vec<Toleration>,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub cpu_request: String,
    pub cpu_limit: String,
    pub memory_request: Option<Size>,
    pub defaults: JobLimits,
    pub caps: JobLimits,
    pub max_running: usize,
    pub max_running_per_namespace: usize,
    pub keep_seconds: u32,
    pub source_egress: Vec<NetworkPolicyEgressRule>,
    pub metadata_identity: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Models {
    pub default: Option<String>,
    pub budget: sonde_llm::Budget,
    pub providers: BTreeMap<String, sonde_llm::Settings>,
}

impl Settings {
    pub fn load(path: &Path) -> Result<Self> {
        let read = || anyhow::Ok(serde_saphyr::from_str(&std::fs::read_to_string(path)?)?);
        read().with_context(|| path.display().to_string())
    }
}

/// What was asked for, with Sonde's defaults for the rest.
pub fn limits(asked: &JobLimits) -> Limits {
    Limits {
        memory_bytes: asked.memory.map_or(DEFAULT_LIMITS.memory_bytes, Size::bytes),
        disk_bytes: asked.disk.map_or(DEFAULT_LIMITS.disk_bytes, Size::bytes),
        seconds: asked.timeout_seconds.unwrap_or(DEFAULT_LIMITS.seconds),
    }
}

impl Jobs {
    pub fn limits(&self, asked: &JobLimits) -> Result<Limits, Verdict> {
        fn past<T: PartialOrd + serde::Serialize>(
            field: &str,
            asked: Option<T>,
            cap: Option<T>,
        ) -> Result<(), Verdict> {
            let Some((_, cap)) = asked.zip(cap).filter(|(asked, cap)| asked > cap) else { return Ok(()) };
            Err(Verdict::stalled(
                Reason::NotAllowed,
                format!("limits.{field} is above the administrator's cap of {}", serde_json::json!(cap)),
            ))
        }
        past("memory", asked.memory, self.caps.memory)?;
        past("disk", asked.disk, self.caps.disk)?;
        past("timeoutSeconds", asked.timeout_seconds, self.caps.timeout_seconds)?;
        Ok(limits(&asked.or(&self.defaults)))
    }
}

impl Models {
    /// The provider that a Dataset gets. A default that its namespace may not use means no model.
    pub fn choose(&self, namespace: &str, asked: Option<&str>) -> Result<Option<String>, Verdict> {
        let is_allowed = |name: &str| {
            let provider = self.providers.get(name);
            provider.is_some_and(|provider| {
                provider.namespaces.is_empty() || provider.namespaces.iter().any(|own| own == namespace)
            })
        };
        let only = self.providers.keys().next().filter(|_| self.providers.len() == 1);
        match asked {
            None => Ok(self.default.as_ref().or(only).filter(|name| is_allowed(name)).cloned()),
            Some("none") => Ok(None),
            Some(name) if is_allowed(name) => Ok(Some(name.to_owned())),
            Some(name) => Err(Verdict::stalled(
                Reason::NotAllowed,
                format!("this namespace has no model provider called {name:?}"),
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_namespace_gets_only_the_providers_that_it_may_use() {
        let models: Models = serde_saphyr::from_str("providers: {paid: {namespaces: [research]}}").unwrap();
        assert_eq!(models.choose("research", None), Ok(Some("paid".into())));
        assert_eq!(models.choose("research", Some("none")), Ok(None));
        assert_eq!(models.choose("shop", None), Ok(None));
        assert_eq!(models.choose("shop", Some("paid")).unwrap_err().reason, Reason::NotAllowed);
    }

    #[test]
    fn limits_take_the_administrators_defaults_and_stay_under_the_caps() {
        let jobs: Jobs = serde_saphyr::from_str("{defaults: {memory: 512Mi}, caps: {memory: 2Gi}}").unwrap();
        let asking = |memory: &str| jobs.limits(&JobLimits { memory: memory.parse().ok(), ..JobLimits::default() });
        assert_eq!(asking("").unwrap().memory_bytes, 512 << 20);
        assert_eq!(asking("2048Mi").unwrap().memory_bytes, 2 << 30);
        assert!(asking("2049Mi").unwrap_err().message.contains("2Gi"));
    }
}
