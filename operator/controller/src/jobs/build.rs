//! The Job for a task.

use std::net::SocketAddr;

use anyhow::Result;
use k8s_openapi::api::batch::v1::Job;
use kube::ResourceExt;
use serde_json::{Value, json};
use sonde_crds::Source;
use sonde_protocol::{GATEWAY_VARIABLE, SECRET_PREFIX, SOURCE_FOLDER, TOKEN_FOLDER, WORK_FOLDER};
use sonde_store::Task;

use super::Order;
use super::namespace::JOB_ACCOUNT;
use crate::names::{CLASS_LABEL, MANAGED_BY, OWNER_ANNOTATION};
use crate::settings;

pub const TOKEN_AUDIENCE: &str = "sonde-gateway";
const TASK_ANNOTATION: &str = "sonde.dev/task";
const USER: u32 = 65532;

#[derive(Clone, Copy)]
pub enum Class<'a> {
    /// Runs one program, with this much disk. It holds no credentials and reaches only the gateway.
    Attempt(u64),
    /// Runs only Sonde's own code, with the source's Secret or volume.
    Source(&'a Source),
}

pub fn task_of(job: &Job) -> &str {
    job.annotations().get(TASK_ANNOTATION).map_or("", String::as_str)
}

fn push(list: &mut Value, item: Value) {
    list.as_array_mut().expect("the field is a list").push(item);
}

pub fn job(name: &str, task: &Task, order: &Order, settings: &settings::Jobs, gateway: SocketAddr) -> Result<Job> {
    let limits = task.assignment.limits();
    let (class, disk) = match order.class {
        Class::Attempt(disk) => ("attempt", disk),
        Class::Source(_) => ("source", limits.disk_bytes),
    };
    let (mut labels, mut annotations) = (settings.labels.clone(), settings.annotations.clone());
    // A mesh's sidecar would keep the Job from ending, and needs a network of its own.
    let own_labels =
        [MANAGED_BY, (CLASS_LABEL, class), ("sidecar.istio.io/inject", "false"), ("istio.io/dataplane-mode", "none")];
    labels.extend(own_labels.map(|(key, value)| (key.to_owned(), value.to_owned())));
    let own_annotations =
        [(OWNER_ANNOTATION, task.owner.as_str()), (TASK_ANNOTATION, &task.id), ("linkerd.io/inject", "disabled")];
    annotations.extend(own_annotations.map(|(key, value)| (key.to_owned(), value.to_owned())));
    let memory_request =
        settings.memory_request.map_or(limits.memory_bytes, |request| request.bytes().min(limits.memory_bytes));
    let mebibytes = |bytes: u64| format!("{}Mi", bytes >> 20);
    let container = json!({
        "name": "runner",
        "image": settings.image,
        "imagePullPolicy": settings.image_pull_policy,
        "env": [{"name": GATEWAY_VARIABLE, "value": format!("http://{gateway}/tasks/{}", task.id)}],
        "terminationMessagePolicy": "FallbackToLogsOnError",
        // With limits alone, requests would equal them and Jobs would queue for whole cores.
        "resources": {
            "requests": {"cpu": settings.cpu_request, "memory": mebibytes(memory_request), "ephemeral-storage": mebibytes(disk.min(64 << 20))},
            "limits": {"cpu": settings.cpu_limit, "memory": mebibytes(limits.memory_bytes), "ephemeral-storage": mebibytes(disk)},
        },
        "securityContext": {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]}},
        "volumeMounts": [{"name": "work", "mountPath": WORK_FOLDER}, {"name": "token", "mountPath": TOKEN_FOLDER, "readOnly": true}],
    });
    let token = json!({"serviceAccountToken": {"audience": TOKEN_AUDIENCE, "expirationSeconds": 600, "path": "token"}});
    let mut pod = json!({
        "restartPolicy": "Never",
        "serviceAccountName": JOB_ACCOUNT,
        "automountServiceAccountToken": false,
        "enableServiceLinks": false,
        "terminationGracePeriodSeconds": 2,
        "runtimeClassName": settings.runtime_class_name,
        "priorityClassName": settings.priority_class_name,
        "nodeSelector": settings.node_selector,
        "tolerations": settings.tolerations,
        "imagePullSecrets": settings.image_pull_secrets,
        // No fsGroup, which could change the ownership of a source's files.
        "securityContext": {"runAsNonRoot": true, "runAsUser": USER, "runAsGroup": USER, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [container],
        "volumes": [{"name": "work", "emptyDir": {"sizeLimit": mebibytes(disk)}}, {"name": "token", "projected": {"sources": [token]}}],
    });
    match order.class {
        Class::Source(source) => attach(source, &mut pod),
        Class::Attempt(_) => {
            (pod["dnsPolicy"], pod["dnsConfig"]) = ("None".into(), json!({"nameservers": ["127.0.0.1"]}))
        }
    }
    // There is no activeDeadlineSeconds, which would count the wait for a quota, a node or an image.
    Ok(serde_json::from_value(json!({
        "metadata": {"name": name, "labels": labels, "annotations": annotations, "ownerReferences": [order.reference]},
        "spec": {
            "backoffLimit": 0,
            "ttlSecondsAfterFinished": settings.keep_seconds,
            "template": {"metadata": {"labels": labels, "annotations": annotations}, "spec": pod},
        },
    }))?)
}

/// The kubelet hands over the source's Secret or volume. The operator never reads either.
fn attach(source: &Source, pod: &mut Value) {
    let map = source.config_map.as_ref().map(
        |map| json!({"name": "source", "configMap": {"name": map.name, "items": [{"key": map.key, "path": map.key}]}}),
    );
    let claim = source.volume.as_ref().map(
        |volume| json!({"name": "source", "persistentVolumeClaim": {"claimName": volume.claim_name, "readOnly": true}}),
    );
    if let Some(volume) = map.or(claim) {
        push(&mut pod["volumes"], volume);
        push(
            &mut pod["containers"][0]["volumeMounts"],
            json!({"name": "source", "mountPath": SOURCE_FOLDER, "readOnly": true}),
        );
    }
    if let Some(secret) = source.secret_ref.as_ref().or(source.postgres.as_ref().map(|database| &database.secret_ref)) {
        pod["containers"][0]["envFrom"] = json!([{"prefix": SECRET_PREFIX, "secretRef": secret}]);
    }
    if let Some(account) = &source.service_account_name {
        pod["serviceAccountName"] = account.as_str().into();
    }
}
