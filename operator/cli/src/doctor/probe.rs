//! Tries both walls with real pods, since no API says whether a NetworkPolicy is in force.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::api::networking::v1::NetworkPolicy;
use kube::Resource;
use kube::api::{DeleteParams, ListParams, LogParams, Patch, PatchParams, PostParams};
use serde_json::{Value, json};
use sonde_protocol::WORK_FOLDER;
use sonde_runner::probe::{BLOCKED, KNOCK, LISTEN, REACHED};

use super::Health;
use crate::cluster::Remote;

const LABEL: &str = "sonde.dev/doctor";
const ROLE_LABEL: &str = "sonde.dev/doctor-role";
/// An image may have to be pulled.
const TIME_TO_START: Duration = Duration::from_mins(2);
const TIME_TO_ENFORCE: Duration = Duration::from_secs(15);
const PAUSE: Duration = Duration::from_millis(200);

struct Probe<'a> {
    remote: &'a Remote,
    /// The operator's settings for its Jobs.
    jobs: &'a Value,
    name: String,
}

/// How the outer wall stands, and the inner one.
pub async fn walls(remote: &Remote, jobs: &Value) -> Result<[Health; 2]> {
    let probe = Probe { remote, jobs, name: format!("sonde-doctor-{:08x}", rand::random::<u32>()) };
    let listener = probe.pod(LISTEN, "$(ADDRESS)");
    // A Job would hide why its pod is refused.
    let trial = PostParams { dry_run: true, ..PostParams::default() };
    remote.api::<Pod>().create(&trial, &serde_json::from_value(listener.clone())?).await?;
    // It owns all the rest, and goes by itself if this command is interrupted.
    let spec =
        json!({"template": listener, "backoffLimit": 0, "activeDeadlineSeconds": 300, "ttlSecondsAfterFinished": 0});
    let job = serde_json::from_value(json!({"metadata": {"name": probe.name}, "spec": spec}))?;
    let job = remote.api::<Job>().create(&PostParams::default(), &job).await?;
    let walls = probe.run(&json!([job.owner_ref(&())])).await;
    let _goes_by_itself_otherwise = remote.api::<Job>().delete(&probe.name, &DeleteParams::background()).await;
    walls
}

impl Probe<'_> {
    async fn run(&self, owners: &Value) -> Result<[Health; 2]> {
        self.set_policy(owners, true).await?;
        let mut knocker = self.pod(KNOCK, &self.started(LISTEN).await?);
        knocker["metadata"]["ownerReferences"] = owners.clone();
        self.remote.api::<Pod>().create(&PostParams::default(), &serde_json::from_value(knocker)?).await?;
        self.started(KNOCK).await?;
        let outer = if !self.comes_to_say(REACHED).await? {
            Health::Failed("two pods cannot reach each other even where a policy allows it".into())
        } else if self.is_enforced(owners).await? {
            Health::Ok(format!("it is enforced in {}: a pod was cut off, and let through again", self.remote.namespace))
        } else {
            Health::Failed(format!(
                "it is not enforced in {}, so only the inner wall keeps programs off the network: the network plugin \
                 ignores policies, or another policy there allows all egress",
                self.remote.namespace
            ))
        };
        let log = self.log().await?;
        let inner = match serde_json::from_str(log.lines().next().unwrap_or_default()).context(log.clone())? {
            Ok(true) => Health::Ok("seccomp and Landlock hold on the node that was tried".into()),
            Ok(false) => Health::Note("seccomp holds; with no Landlock, a program can read its pod's files".into()),
            Err(cause) => Health::Failed(cause),
        };
        Ok([outer, inner])
    }

    /// Letting it through again shows that it was the policy, and not a listener that died.
    async fn is_enforced(&self, owners: &Value) -> Result<bool> {
        self.set_policy(owners, false).await?;
        let was_blocked = self.comes_to_say(BLOCKED).await?;
        self.set_policy(owners, true).await?;
        anyhow::ensure!(self.comes_to_say(REACHED).await?, "the test pods lost each other; try again");
        Ok(was_blocked)
    }

    /// It allows the pods to each other at first, in case the namespace denies by default.
    async fn set_policy(&self, owners: &Value, allows_egress: bool) -> Result<()> {
        let own = json!({"matchLabels": {LABEL: self.name}});
        let egress = Vec::from_iter(allows_egress.then(|| json!({"to": [{"podSelector": own}]})));
        let policy = json!({
            "apiVersion": "networking.k8s.io/v1",
            "kind": "NetworkPolicy",
            "metadata": {"name": self.name, "ownerReferences": owners},
            "spec": {"podSelector": own, "policyTypes": ["Ingress", "Egress"], "ingress": [{"from": [{"podSelector": own}]}], "egress": egress},
        });
        let policies = self.remote.api::<NetworkPolicy>();
        policies.patch(&self.name, &PatchParams::apply("sonde"), &Patch::Apply(policy)).await?;
        Ok(())
    }

    fn pod(&self, role: &str, address: &str) -> Value {
        let container = json!({
            "name": role,
            "image": self.jobs["image"],
            "imagePullPolicy": self.jobs["imagePullPolicy"],
            "args": [role, address],
            "env": [{"name": "ADDRESS", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}],
            "resources": {"limits": {"cpu": "200m", "memory": "128Mi", "ephemeral-storage": "64Mi"}},
            "securityContext": {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]}},
            "terminationMessagePolicy": "FallbackToLogsOnError",
            "volumeMounts": [{"name": "work", "mountPath": WORK_FOLDER}],
        });
        let mut spec = json!({
            "restartPolicy": "Never",
            "automountServiceAccountToken": false,
            "terminationGracePeriodSeconds": 0,
            "securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
            "containers": [container],
            "volumes": [{"name": "work", "emptyDir": {}}],
        });
        for field in ["imagePullSecrets", "runtimeClassName", "priorityClassName", "nodeSelector", "tolerations"] {
            spec[field] = self.jobs[field].clone();
        }
        // A mesh's sidecar would take the connections in the listener's place.
        let labels = json!({LABEL: self.name, ROLE_LABEL: role, "sidecar.istio.io/inject": "false"});
        let annotations = json!({"linkerd.io/inject": "disabled"});
        json!({"metadata": {"name": format!("{}-{role}", self.name), "labels": labels, "annotations": annotations}, "spec": spec})
    }

    /// Gives its address.
    async fn started(&self, role: &str) -> Result<String> {
        let (since, own) =
            (Instant::now(), ListParams::default().labels(&format!("{LABEL}={},{ROLE_LABEL}={role}", self.name)));
        loop {
            let status = json!(self.remote.api::<Pod>().list(&own).await?.items.pop().and_then(|pod| pod.status));
            let state = &status["containerStatuses"][0]["state"];
            if let Some(address) = status["podIP"].as_str().filter(|_| state["running"].is_object()) {
                return Ok(address.into());
            }
            let causes = [&state["waiting"], &state["terminated"], &status["conditions"][0]];
            let cause = causes.into_iter().find_map(|own| own["message"].as_str());
            let is_hopeless = state["terminated"].is_object() || state["waiting"]["message"].is_string();
            if is_hopeless || since.elapsed() > TIME_TO_START {
                bail!("a test pod did not start: {}", cause.unwrap_or("see the namespace's Events"));
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    async fn log(&self) -> Result<String> {
        Ok(self.remote.api::<Pod>().logs(&format!("{}-{KNOCK}", self.name), &LogParams::default()).await?)
    }

    /// Three times running, since one lost packet proves nothing.
    async fn comes_to_say(&self, word: &str) -> Result<bool> {
        let since = Instant::now();
        while since.elapsed() < TIME_TO_ENFORCE {
            if self.log().await?.ends_with(&format!("{word}\n").repeat(3)) {
                return Ok(true);
            }
            tokio::time::sleep(PAUSE).await;
        }
        Ok(false)
    }
}
