//! What the operator depends on, and whether it is there.

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::admissionregistration::v1::ValidatingAdmissionPolicyBinding;
use k8s_openapi::api::authorization::v1::SelfSubjectAccessReview;
use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::api::storage::v1::StorageClass;
use kube::api::{ListParams, PostParams};
use kube::{Api, ResourceExt};
use serde_json::{Value, json};

use super::{Check, Health, probe};
use crate::cluster::{Installation, Remote};

const OLDEST_MINOR: u32 = 31;

pub async fn checks(remote: &Remote, image: Option<String>) -> Result<Vec<Check>> {
    let version = remote.client.apiserver_version().await.context("the cluster's API server does not answer")?;
    let is_new_enough = version.minor.trim_end_matches('+').parse().is_ok_and(|minor: u32| minor >= OLDEST_MINOR);
    let version = if is_new_enough {
        Health::Ok(version.git_version)
    } else {
        Health::Failed(format!("{} is too old: Sonde needs 1.{OLDEST_MINOR}", version.git_version))
    };
    let (mut checks, installation) = (
        vec![Check::of("Kubernetes", Ok(version))],
        remote.installation().await.context("Sonde is not installed, or not for you to see")?,
    );
    if let Some(installation) = &installation {
        checks.extend([
            Check::of("Operator", operator(remote, installation).await),
            Check::of("Admission policy", admission(remote, installation).await),
            Check::of("Your access", access(remote).await),
        ]);
    } else {
        checks.extend([
            Check::of("Operator", Ok(Health::Note("Sonde is not installed".into()))),
            Check::of("Storage", storage(remote).await),
        ]);
    }
    let mut jobs = match &installation {
        Some(installation) => job_settings(remote, installation).await,
        None => Ok(json!({})),
    };
    if let Some(image) = image {
        let mut own = jobs.unwrap_or_default();
        own["image"] = image.into();
        jobs = Ok(own);
    }
    let walls = match jobs {
        Ok(jobs) if jobs["image"].is_null() => Ok([(); 2].map(|()| Health::Note("not checked: give --image".into()))),
        Ok(jobs) => probe::walls(remote, &jobs).await,
        Err(error) => Err(error),
    };
    let walls = walls.unwrap_or_else(|error| {
        let health = Health::from(error);
        [health.clone(), health]
    });
    checks.extend(["NetworkPolicy", "Inner wall"].into_iter().zip(walls).map(|(name, result)| Check { name, result }));
    Ok(checks)
}

/// Its Service has an endpoint only while the operator is ready.
async fn operator(remote: &Remote, installation: &Installation) -> Result<Health> {
    let request = http::Request::get(format!("{}/api/openapi.json", installation.proxy())).body(Vec::new())?;
    let (home, own) = (&installation.namespace, env!("CARGO_PKG_VERSION"));
    let description: Value = match remote.client.request(request).await {
        Ok(description) => description,
        Err(error) => {
            let cause = crate::cluster::message(error);
            return Ok(Health::Failed(format!("it does not answer ({cause}); see `kubectl get pods -n {home}`")));
        }
    };
    let version = description["info"]["version"].as_str().context("something other than Sonde answered")?;
    Ok(if version == own {
        Health::Ok(format!("{version} answers in {home}"))
    } else {
        Health::Note(format!("it is {version}, and this command is {own}"))
    })
}

async fn admission(remote: &Remote, installation: &Installation) -> Result<Health> {
    let name = format!("{}-sources", installation.name());
    let binding = Api::<ValidatingAdmissionPolicyBinding>::all(remote.client.clone()).get_opt(&name).await?;
    let actions = binding.and_then(|own| own.spec?.validation_actions).unwrap_or_default();
    ensure!(
        actions.iter().any(|action| action == "Deny"),
        "{name} is not in force, so whoever may write a Dataset can use its namespace's Secrets; install Sonde again"
    );
    Ok(Health::Ok(format!("{name} is bound")))
}

async fn access(remote: &Remote) -> Result<Health> {
    let namespace = &remote.namespace;
    for (verb, role) in [("create", "edit"), ("list", "view")] {
        let asked = json!({"group": "sonde.dev", "resource": "datasets", "verb": verb, "namespace": namespace});
        let review = serde_json::from_value(json!({"spec": {"resourceAttributes": asked}}))?;
        let reviews = Api::<SelfSubjectAccessReview>::all(remote.client.clone());
        if reviews.create(&PostParams::default(), &review).await?.status.is_some_and(|status| status.allowed) {
            return Ok(Health::Ok(format!("you may {role} Datasets in {namespace}")));
        }
    }
    Ok(Health::Failed(format!("ask for the ClusterRole sonde-viewer or sonde-editor in {namespace}")))
}

async fn storage(remote: &Remote) -> Result<Health> {
    let classes = Api::<StorageClass>::all(remote.client.clone()).list(&ListParams::default()).await?;
    let is_default = |class: &&StorageClass| {
        class.annotations().get("storageclass.kubernetes.io/is-default-class").is_some_and(|own| own == "true")
    };
    Ok(match classes.iter().find(is_default) {
        Some(class) => Health::Ok(format!("the default StorageClass is {}", class.name_any())),
        None => Health::Note("there is no default StorageClass, so name one in the chart's values".into()),
    })
}

/// Untyped, since the operator may be of another version.
async fn job_settings(remote: &Remote, installation: &Installation) -> Result<Value> {
    let maps = Api::<ConfigMap>::namespaced(remote.client.clone(), &installation.namespace);
    let text = maps.get(installation.name()).await?.data.unwrap_or_default().remove("settings.yaml");
    Ok(serde_saphyr::from_str::<Value>(&text.unwrap_or_default())?["jobs"].take())
}
