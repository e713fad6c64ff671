//! Reads what a program left in its folder, trusting none of it.

use std::io::{ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;

use sonde_protocol::{Failure, Limits, MAX_PRINTED_BYTES, Outcome, Output, Reason, head};
use walkdir::WalkDir;

use crate::supervise::out_of_memory;

pub const OUTCOME_FILE: &str = "outcome.json";
const MAX_OUTCOME_BYTES: u64 = 8 << 20;
const MAX_FILES: usize = 2000;

fn disk_full(limits: Limits) -> Failure {
    Failure::new(
        Reason::DiskFull,
        format!("the program wrote more than {} MiB or {MAX_FILES} files", limits.disk_bytes >> 20),
    )
}

/// Refuses a folder that holds too much, or anything but folders and regular files with one name.
pub fn inspect(scratch: &Path, mut bytes: u64, limits: Limits) -> Result<(), Failure> {
    for (count, entry) in WalkDir::new(scratch).min_depth(1).into_iter().enumerate() {
        let unsafe_output =
            |what: &str| Err(Failure::new(Reason::UnsafeOutput, format!("the program left {what} among its outputs")));
        let (name, file) =
            match entry.and_then(|entry| Ok((entry.file_name().to_string_lossy().into_owned(), entry.metadata()?))) {
                Ok(found) => found,
                Err(error) if error.io_error().is_some_and(|error| error.kind() == ErrorKind::NotFound) => continue,
                Err(_) => return unsafe_output("a folder that cannot be read"),
            };
        if !(file.is_dir() || file.is_file() && file.nlink() <= 1) {
            return unsafe_output(&format!("a link or special file, {:?},", head(&name, 80)));
        }
        bytes += file.len();
        if count >= MAX_FILES {
            return Err(disk_full(limits));
        }
    }
    if bytes > limits.disk_bytes { Err(disk_full(limits)) } else { Ok(()) }
}

/// The child has ended, and could start no other, so nothing changes the folder between the check and the read.
pub fn collect(scratch: &Path, status: ExitStatus, printed: &str, limits: Limits) -> Result<Output, Failure> {
    inspect(scratch, 0, limits)?;
    let mut json = Vec::new();
    let read = std::fs::File::open(scratch.join(OUTCOME_FILE))
        .and_then(|file| file.take(MAX_OUTCOME_BYTES + 1).read_to_end(&mut json));
    match (status.signal(), read) {
        // Nothing else that could send this signal can see the child.
        (Some(libc::SIGKILL), _) => Err(out_of_memory(limits)),
        (Some(_), _) if printed.contains("memory allocation of") => Err(out_of_memory(limits)),
        (Some(libc::SIGXFSZ), _) => Err(disk_full(limits)),
        (Some(libc::SIGSYS), _) => {
            Err(Failure::new(Reason::ProcessDenied, "the program made a system call of another ABI"))
        }
        (None, Ok(bytes)) if bytes as u64 > MAX_OUTCOME_BYTES => Err(Failure::new(
            Reason::MalformedResult,
            format!("the result is larger than {} MiB", MAX_OUTCOME_BYTES >> 20),
        )),
        (None, Ok(_)) => Outcome::parse(&json).into_output().map_err(|failure| match failure.reason {
            Reason::OutOfMemory => Failure { traceback: failure.traceback, ..out_of_memory(limits) },
            Reason::DiskFull => Failure { traceback: failure.traceback, ..disk_full(limits) },
            // A program cannot excuse itself as a fault of the cluster, which would be retried without end.
            reason if !reason.is_program_fault() && reason != Reason::SandboxUnavailable => {
                Failure { reason: Reason::RuntimeError, ..failure }
            }
            _ => failure,
        }),
        _ => {
            let failure = Failure::new(Reason::RuntimeError, format!("the program ended with no result ({status})"));
            Err(Failure { traceback: head(printed, MAX_PRINTED_BYTES), ..failure })
        }
    }
}
