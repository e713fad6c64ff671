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

/// Linux builds this too, so that a change which would break the other systems shows at once.
#[cfg(all(test, target_os = "linux"))]
mod absent;

#[cfg(all(test, target_os = "linux"))]
#[test]
fn without_a_wall_python_is_refused_with_the_reason() {
    // An array of two functions compiles only if their signatures agree.
    std::hint::black_box((
        [confine, absent::confine],
        [hide_from_children, absent::hide_from_children],
        [usage, absent::usage],
    ));
    assert!(absent::require_file_rules().unwrap_err().to_string().contains("only on Linux"));
}
