//! The one binary. [`local`] drives the analyst's steps with child processes, [`cluster`] has the commands that work
//! through a kubeconfig, [`evaluation`] measures the analyst, [`doctor`] checks a machine or a cluster, and
//! [`operator`] is what the chart runs.

mod answer;
mod cluster;
mod completions;
mod doctor;
mod evaluation;
mod local;
mod operator;
mod terminal;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use terminal::Format;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Explores data by itself: profiles it, asks questions, answers them in a sandbox, and writes a report.
#[derive(Parser)]
#[command(
    name = "sonde",
    version,
    after_help = "Set SONDE_LLM_URL and SONDE_LLM_MODEL (and SONDE_LLM_API_KEY) to add a language model.\n\
        Linked as kubectl-sonde, this is also `kubectl sonde`."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result for a program to read.
    #[arg(short, long, global = true, value_name = "FORMAT")]
    output: Option<Format>,
    #[command(flatten)]
    target: cluster::Target,
}

#[derive(Subcommand)]
enum Command {
    /// Explore a file or a manifest here, with no cluster, and write its report.
    Run(local::run::Arguments),
    /// Show how a file is read, and what is in each column.
    Profile(local::profile::Arguments),
    /// Answer one question about a file, or about a Dataset on a cluster.
    Ask(local::ask::Arguments),
    #[command(flatten)]
    Cluster(cluster::Command),
    /// Measure the analyst, from a trial log or on questions with known answers.
    #[command(subcommand)]
    Eval(evaluation::Command),
    /// Compare retrieval, models or strategies on several datasets.
    Experiment(evaluation::experiment::Arguments),
    /// Check that this machine, or a cluster, has what Sonde needs.
    Doctor(doctor::Arguments),
    /// Fetch Python's libraries and the embedding model now, and not when they are first needed.
    Setup,
    /// Print a script that makes a shell complete these commands.
    Completions { shell: clap_complete::Shell },
    /// Run the operator. The chart does this.
    Operator(operator::Arguments),
    /// Make a Secret with a random password, unless it exists. The chart does this.
    #[command(hide = true)]
    CreatePassword { secret: String },
}

fn main() -> ExitCode {
    match sonde_runner::native::serve_if_asked().unwrap_or_else(start) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever reads through `head` has seen enough.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {}", terminal::plain(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

fn start() -> Result<()> {
    let program = std::path::PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let (is_plugin, name) = match program.file_stem().and_then(|name| name.to_str()) {
        Some("kubectl_complete-sonde") => return completions::for_kubectl(Cli::command()),
        Some("kubectl-sonde") => (true, "kubectl sonde"),
        _ => (false, "sonde"),
    };
    let cli = Cli::from_arg_matches(&Cli::command().bin_name(name).get_matches())?;
    sonde_runner::choose_tls_provider();
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    // Dropping the work at an interrupt removes its temporary copies of the data.
    let result = runtime.block_on(async {
        tokio::select! {
            result = Box::pin(run(cli, is_plugin)) => result,
            _ = tokio::signal::ctrl_c() => Err(anyhow::anyhow!("interrupted")),
        }
    });
    runtime.shutdown_background();
    result
}

async fn run(Cli { command, output, target }: Cli, is_plugin: bool) -> Result<()> {
    ensure!(
        !target.is_given() || matches!(command, Command::Ask(_) | Command::Cluster(_) | Command::Doctor(_)),
        "this command uses no cluster, so it takes no --namespace or --context"
    );
    match command {
        Command::Run(arguments) => local::run::run(arguments, output).await,
        Command::Profile(arguments) => local::profile::run(arguments, output).await,
        Command::Ask(arguments) if is_plugin || target.is_given() => {
            cluster::ask::run(arguments, &target.connect().await?, output).await
        }
        Command::Ask(arguments) => local::ask::run(arguments, output).await,
        Command::Cluster(command) => command.run(target.connect().await?, output).await,
        Command::Eval(command) => command.run(output).await,
        Command::Experiment(arguments) => evaluation::experiment::run(arguments, output).await,
        Command::Doctor(arguments) => doctor::run(arguments, target, is_plugin, output).await,
        Command::Setup => local::provision::fetch_all(),
        Command::Completions { shell } => completions::script(shell, Cli::command()),
        Command::Operator(arguments) => operator::run(arguments).await,
        Command::CreatePassword { secret } => operator::create_password(&secret).await,
    }
}
