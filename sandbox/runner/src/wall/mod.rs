//! The inner wall: what holds a program on a cluster that ignores NetworkPolicy, and on a laptop.
//!
//! All code that needs Linux is under this module.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod syscalls;

use std::path::PathBuf;

#[cfg(target_os = "linux")]
pub use linux::{confine, hide_from_children};
use sonde_protocol::Limits;

pub struct Confinement {
    /// Beside the system's libraries.
    pub readable: Vec<PathBuf>,
    pub writable: PathBuf,
    pub limits: Limits,
    /// Refuse to run where the kernel has no Landlock.
    pub needs_file_rules: bool,
}

#[cfg(not(target_os = "linux"))]
pub fn confine(_: &mut tokio::process::Command, confinement: &Confinement) -> anyhow::Result<()> {
    anyhow::ensure!(!confinement.needs_file_rules, "Python runs locally only on Linux, where Sonde can confine it");
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub fn hide_from_children() -> std::io::Result<()> {
    Ok(())
}
