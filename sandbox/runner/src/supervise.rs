//! Watches a child, and ends it when it passes a limit that the kernel does not hold it to.

use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use sonde_protocol::{Failure, Limits, Reason};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Child;

use crate::{outputs, wall};

const MAX_PRINTED: u64 = 1 << 20;
const MAX_THREADS: u64 = 512;
const TICK: Duration = Duration::from_millis(20);

pub struct Ended {
    pub status: Result<ExitStatus, Failure>,
    pub printed: String,
}

/// Hands the child its input. When this returns, the child is gone.
pub async fn watch(child: &mut Child, input: &[u8], scratch: &Path, limits: Limits) -> Ended {
    let (pid, stdin) = (child.id().unwrap_or_default(), child.stdin.take());
    let (mut stdout, mut stderr) = (child.stdout.take(), child.stderr.take());
    let (mut printed, mut complaints) = (Vec::new(), Vec::new());
    let feed = async {
        if let Some(mut stdin) = stdin {
            // A child that ended early has left its reason in its folder.
            let _closed = stdin.write_all(input).await;
        }
        Ok(())
    };
    let wait = async { child.wait().await.map_err(|error| Failure::new(Reason::Infrastructure, error.to_string())) };
    let run = async {
        tokio::try_join!(wait, feed, drain(stdout.as_mut(), &mut printed), drain(stderr.as_mut(), &mut complaints))
    };
    let status = tokio::select! {
        ended = run => ended.map(|(status, ..)| status),
        excess = poll(pid, scratch, limits) => Err(excess),
        () = tokio::time::sleep(Duration::from_secs(limits.seconds.into())) => {
            Err(Failure::new(Reason::Timeout, format!("the program ran for more than {} s; {}", limits.seconds, raise("timeoutSeconds", "timeout"))))
        }
    };
    let _already_ended = child.kill().await;
    // A child that was ended may have left its last words in the pipes.
    let _has_a_reason = tokio::join!(drain(stdout, &mut printed), drain(stderr, &mut complaints));
    printed.extend(complaints);
    Ended { status, printed: String::from_utf8_lossy(&printed).replace('\0', "") }
}

fn raise(field: &str, flag: &str) -> String {
    format!("raise spec.limits.{field} (or --{flag}) if it needs more")
}

pub fn out_of_memory(limits: Limits) -> Failure {
    let message = format!(
        "the program used more than {} MiB of memory; {}",
        limits.memory_bytes >> 20,
        raise("memory", "memory")
    );
    Failure::new(Reason::OutOfMemory, message)
}

async fn drain(pipe: Option<impl AsyncRead + Unpin>, kept: &mut Vec<u8>) -> Result<(), Failure> {
    if let Some(pipe) = pipe {
        pipe.take(MAX_PRINTED + 1 - kept.len() as u64)
            .read_to_end(kept)
            .await
            .map_err(|error| Failure::from(&error))?;
    }
    let flood =
        || Failure::new(Reason::OutputFlood, format!("the program printed more than {} MiB", MAX_PRINTED >> 20));
    (kept.len() as u64 <= MAX_PRINTED).then_some(()).ok_or_else(flood)
}

async fn poll(pid: u32, scratch: &Path, limits: Limits) -> Failure {
    loop {
        tokio::time::sleep(TICK).await;
        let usage = wall::usage(pid);
        if usage.memory_bytes > limits.memory_bytes {
            return out_of_memory(limits);
        }
        if usage.threads > MAX_THREADS {
            return Failure::new(Reason::ProcessDenied, format!("the program started more than {MAX_THREADS} threads"));
        }
        if let Err(excess) = outputs::inspect(scratch, usage.unnamed_bytes, limits) {
            return excess;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::process::Stdio;

    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn what_a_child_printed_just_before_it_was_ended_is_kept() {
        // The watcher finds the words and the link waiting together, and may turn to either first.
        for _ in 0..20 {
            let scratch = tempfile::tempdir().unwrap();
            let mut child = tokio::process::Command::new("sh")
                .args(["-c", "echo said; echo complained >&2; ln -s . link; exec sleep 60"])
                .current_dir(&scratch)
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap();
            let limits = Limits { memory_bytes: 1 << 30, disk_bytes: 1 << 30, seconds: 60 };
            let mut watching = pin!(watch(&mut child, b"", scratch.path(), limits));
            assert!(watching.as_mut().now_or_never().is_none());
            while !scratch.path().join("link").exists() {
                std::thread::yield_now();
            }
            std::thread::sleep(2 * TICK);

            let ended = watching.await;
            assert_eq!(ended.status.unwrap_err().reason, Reason::UnsafeOutput);
            assert_eq!(ended.printed, "said\ncomplained\n");
        }
    }
}
