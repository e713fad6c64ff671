//! The inner wall: what holds a program on a cluster that ignores NetworkPolicy, and on a laptop.
//!
//! All of Sonde's code that needs Linux is in `linux`. Other systems get `absent` in its place.

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "absent.rs")]
mod system;

use std::path::PathBuf;

use sonde_protocol::Limits;
pub use system::{confine, hide_from_children, require_file_rules, usage};

#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "there is nothing to confine with"))]
pub struct Confinement {
    /// Beside the system's libraries.
    pub readable: Vec<PathBuf>,
    pub writable: PathBuf,
    pub limits: Limits,
}

/// What a running child holds.
#[derive(Default)]
pub struct Usage {
    pub memory_bytes: u64,
    pub threads: u64,
    /// Files that it keeps open after deleting them take space that no listing shows.
    pub unnamed_bytes: u64,
}
