#![allow(unsafe_code, reason = "confinement is made of system calls between fork and exec")]

mod syscalls;
mod usage;

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use anyhow::{Result, ensure};
use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, Scope, path_beneath_rules,
};
use syscalls::Filters;
use tokio::process::Command;
pub use usage::usage;

use super::Confinement;

const LANDLOCK: ABI = ABI::V6;
const SYSTEM: [&str; 16] = [
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/nix/store",
    "/usr/share/zoneinfo",
    "/usr/share/fonts",
    "/etc/ld.so.cache",
    "/etc/mime.types",
    "/dev/urandom",
    "/dev/zero",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup",
];

fn checked(result: impl Into<i64>) -> io::Result<()> {
    if result.into() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// The child has the runner's user, and could otherwise read the runner's memory and environment.
pub fn hide_from_children() -> io::Result<()> {
    // SAFETY: this prctl takes no pointer.
    checked(unsafe { libc::prctl(libc::PR_SET_DUMPABLE, 0, 0, 0, 0) })
}

pub fn require_file_rules() -> Result<()> {
    ensure!(
        Option::<OwnedFd>::from(no_access()?).is_some(),
        "this kernel has no Landlock, so Python cannot be kept from your files and will not run; use SQL, a recipe or a cluster"
    );
    Ok(())
}

/// Makes `command` confine itself before its first instruction, or fail to start.
pub fn confine(command: &mut Command, confinement: &Confinement) -> Result<()> {
    let file_rules = file_rules(confinement)?;
    let mut filters = Filters::new()?;
    let limits = [
        // Allocators reserve far more than they touch. What is really used is watched from outside.
        (libc::RLIMIT_DATA, 2 * confinement.limits.memory_bytes + (6 << 30)),
        (libc::RLIMIT_FSIZE, confinement.limits.disk_bytes),
        (libc::RLIMIT_NOFILE, 1024),
        (libc::RLIMIT_CORE, 0),
    ];
    // SAFETY: the closure makes only system calls, on memory that it owns, and allocates nothing.
    unsafe {
        command.pre_exec(move || {
            checked(libc::setsid())?;
            checked(libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL, 0, 0, 0))?;
            checked(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))?;
            for (resource, most) in limits {
                let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
                checked(libc::getrlimit(resource, &raw mut limit))?;
                let most = most.min(limit.rlim_max);
                checked(libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }))?;
            }
            // Root gets its powers back at exec unless they leave this set. Other users have none, and get an error.
            for capability in 0..64 {
                libc::prctl(libc::PR_CAPBSET_DROP, capability, 0, 0, 0);
            }
            // Whatever the runner's own parent left open stays out of the program's hands.
            libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC);
            if let Some(rules) = &file_rules {
                checked(libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0))?;
            }
            filters.apply(libc::getpid())
        });
    }
    Ok(())
}

fn no_access() -> Result<RulesetCreated> {
    Ok(Ruleset::default().handle_access(AccessFs::from_all(LANDLOCK))?.scope(Scope::from_all(LANDLOCK))?.create()?)
}

/// None where the kernel has no Landlock.
fn file_rules(confinement: &Confinement) -> Result<Option<OwnedFd>> {
    let readable = SYSTEM.iter().map(Path::new).chain(confinement.readable.iter().map(AsRef::as_ref));
    let rules = no_access()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(LANDLOCK)))?
        .add_rules(path_beneath_rules(["/dev/null"], AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate))?
        .add_rules(path_beneath_rules([&confinement.writable], AccessFs::from_all(LANDLOCK) & !AccessFs::Execute))?;
    Ok(rules.into())
}
