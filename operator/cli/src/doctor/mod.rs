//! `sonde doctor`: tries each thing that Sonde depends on, and says what to do about any that fails.

mod cluster;
mod laptop;
mod probe;

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde::Serialize;

use crate::cluster::Target;
use crate::terminal::{self, Format};

#[derive(clap::Args)]
pub struct Arguments {
    /// Check the kubeconfig's cluster and not this machine. Two pods and a NetworkPolicy are made for a moment.
    #[arg(long)]
    cluster: bool,
    /// The sandbox image for those pods, if Sonde is not installed yet. It implies --cluster.
    #[arg(long)]
    image: Option<String>,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    #[serde(flatten)]
    result: Health,
}

#[derive(Clone, Serialize)]
#[serde(tag = "status", content = "message", rename_all = "lowercase")]
enum Health {
    Ok(String),
    /// Nothing is known to be wrong.
    Note(String),
    Failed(String),
}

impl From<anyhow::Error> for Health {
    fn from(error: anyhow::Error) -> Self {
        match error.downcast_ref() {
            // A quota or Pod Security refuses with the same code as RBAC, and would refuse Sonde's Jobs too.
            Some(kube::Error::Api(status)) if status.is_forbidden() && status.message.contains("\" cannot ") => {
                Self::Note(format!("not checked: {}", status.message))
            }
            Some(kube::Error::Api(status)) => Self::Failed(status.message.clone()),
            _ => Self::Failed(format!("{error:#}")),
        }
    }
}

impl Check {
    fn of(name: &'static str, result: Result<Health>) -> Self {
        Self { name, result: result.unwrap_or_else(Health::from) }
    }

    fn line(&self) -> String {
        let (status, message) = match &self.result {
            Health::Ok(message) => ("ok", message),
            Health::Note(message) => ("note", message),
            Health::Failed(message) => ("FAILED", message),
        };
        format!("{status:<7} {:<16} {message}", self.name)
    }
}

pub async fn run(arguments: Arguments, target: Target, is_plugin: bool, format: Option<Format>) -> Result<()> {
    let spinner = terminal::spinner("Checking");
    let checks = if arguments.cluster || arguments.image.is_some() || target.is_given() || is_plugin {
        cluster::checks(&target.connect().await?, arguments.image).await?
    } else {
        laptop::checks().await?
    };
    spinner.finish_and_clear();
    terminal::show(&checks, format, || checks.iter().map(Check::line).join("\n"))?;
    let failed = checks.iter().filter(|check| matches!(check.result, Health::Failed(_))).map(|check| check.name);
    let failed = failed.collect_vec();
    ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    Ok(())
}
