//! The one binary. [`local`] drives the analyst's steps with child processes, and [`cluster`] holds the operator and
//! the commands that talk to it.

mod cluster;
mod local;
mod terminal;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Explores data by itself: profiles it, asks questions, answers them in a sandbox, and writes a report.
#[derive(Parser)]
#[command(
    name = "sonde",
    version,
    after_help = "Set SONDE_LLM_URL and SONDE_LLM_MODEL (and SONDE_LLM_API_KEY) to add a language model."
)]
enum Command {
    /// Explore a file or a manifest here, with no cluster, and write its report.
    Run(local::run::Arguments),
    /// Show how a file is read, and what is in each column.
    Profile(local::profile::Arguments),
    /// Answer one question about a file.
    Ask(local::ask::Arguments),
    /// Fetch the report of a Dataset on the cluster of the current kubeconfig.
    Report(cluster::report::Arguments),
    /// Run the operator. The chart does this.
    Operator(cluster::operator::Arguments),
    /// Make a Secret with a random password, unless it exists. The chart does this.
    #[command(hide = true)]
    CreatePassword { secret: String },
}

fn main() -> ExitCode {
    match sonde_runner::native::serve_if_asked().unwrap_or_else(|| run(Command::parse())) {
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

fn run(command: Command) -> Result<()> {
    sonde_runner::choose_tls_provider();
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let work = async {
        match command {
            Command::Run(arguments) => local::run::run(arguments).await,
            Command::Profile(arguments) => local::profile::run(arguments).await,
            Command::Ask(arguments) => local::ask::run(arguments).await,
            Command::Report(arguments) => cluster::report::run(arguments).await,
            Command::Operator(arguments) => cluster::operator::run(arguments).await,
            Command::CreatePassword { secret } => cluster::password::create(&secret).await,
        }
    };
    // Dropping the work at an interrupt removes its temporary copies of the data.
    let result = runtime.block_on(async {
        tokio::select! {
            result = Box::pin(work) => result,
            _ = tokio::signal::ctrl_c() => Err(anyhow::anyhow!("interrupted")),
        }
    });
    runtime.shutdown_background();
    result
}
