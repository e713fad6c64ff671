//! Commands that work on a cluster, through the user's kubeconfig and with the user's rights.

pub mod ask;
mod findings;
mod logs;
mod remote;
mod report;
mod transport;
mod tree;
mod ui;
mod upload;

use anyhow::Result;
pub use remote::{Installation, Remote, Target, message};

use crate::terminal::Format;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Send a file to a cluster as a Dataset.
    Upload(Box<upload::Arguments>),
    /// Show a Dataset's questions, runs and attempts.
    Tree(tree::Arguments),
    /// Show each attempt of a run: its program, how it ended and what it printed.
    Logs {
        /// An AnalysisRun, or a ResearchQuestion.
        name: String,
    },
    /// Fetch a Dataset's report.
    Report(report::Arguments),
    /// Summarise the findings of a namespace, or of the whole cluster.
    Findings(findings::Arguments),
    /// Print the trial log of a Dataset, or of the namespace, as JSON Lines.
    Trials {
        /// The default is the whole namespace.
        dataset: Option<String>,
    },
    /// Open the web app in a browser.
    Ui(ui::Arguments),
}

impl Command {
    pub async fn run(self, remote: Remote, format: Option<Format>) -> Result<()> {
        match self {
            Self::Upload(arguments) => upload::run(*arguments, &remote, format).await,
            Self::Tree(arguments) => tree::run(&arguments, &remote, format).await,
            Self::Logs { name } => logs::attempts(&name, &remote, format).await,
            Self::Report(arguments) => report::run(arguments, &remote, format).await,
            Self::Findings(arguments) => findings::run(arguments, &remote, format).await,
            Self::Trials { dataset } => logs::trials(dataset, &remote).await,
            Self::Ui(arguments) => ui::run(arguments, remote).await,
        }
    }
}
