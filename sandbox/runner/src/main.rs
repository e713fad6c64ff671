//! The first process of every Job's pod.

use std::process::ExitCode;

use sonde_runner::{job, native, probe};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match native::serve_if_asked().or_else(probe::serve_if_asked).unwrap_or_else(job::run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}
