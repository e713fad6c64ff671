//! The seccomp filters. Each kind of refusal has an errno of its own, by which the harness names the reason.
//!
//! A refusal is an error and not a kill, because libraries try such calls and carry on without them.

use std::io;

use anyhow::Result;
#[allow(clippy::wildcard_imports, reason = "the lists below name a hundred system calls")]
use libc::*;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
    sock_filter,
};

/// Stands for the child's own id, which is not known until after the fork.
const OWN_PID: u32 = 0x7fff_5eed;
/// Calls from here on are newer than this list, or of the x32 ABI, which sets a high bit.
const FIRST_UNKNOWN: u32 = 451;
const F_SETOWN_EX: i32 = 15;
const FIOSETOWN: i32 = 0x8901;
const SIOCSPGRP: i32 = 0x8902;

/// A call, and the argument tests that together refuse it. With no test it is always refused.
type Denial = (c_long, Vec<(u8, SeccompCmpOp, i32)>);

fn always(calls: &[c_long]) -> Vec<Denial> {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

fn network() -> Vec<Denial> {
    let mut denials = always(&[SYS_socket, SYS_connect, SYS_bind, SYS_listen]);
    // Event loops need a connected pair. A datagram pair could still send to any other socket's address.
    denials.push((SYS_socketpair, vec![(0, Ne, AF_UNIX)]));
    denials.extend([2, 4, 8].map(|bit| (SYS_socketpair, vec![(1, MaskedEq(bit as u64), bit)])));
    denials
}

fn processes() -> Vec<Denial> {
    let mut denials = always(&[
        SYS_ptrace,
        SYS_process_vm_readv,
        SYS_process_vm_writev,
        SYS_process_madvise,
        SYS_kcmp,
        SYS_pidfd_open,
        SYS_pidfd_getfd,
        SYS_pidfd_send_signal,
        SYS_tkill,
        SYS_setpriority,
        SYS_ioprio_set,
        SYS_migrate_pages,
        SYS_move_pages,
    ]);
    #[cfg(target_arch = "x86_64")]
    denials.extend(always(&[SYS_fork, SYS_vfork]));
    denials.push((SYS_clone, vec![(0, MaskedEq(CLONE_THREAD as u64), 0)]));
    let signals = [SYS_kill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];
    denials.extend(signals.map(|call| (call, vec![(0, Ne, OWN_PID as i32)])));
    let tuning = [SYS_prlimit64, SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr];
    denials.extend(tuning.map(|call| (call, vec![(0, Ne, 0), (0, Ne, OWN_PID as i32)])));
    // The owner of a descriptor is sent signals too.
    denials.extend([F_SETOWN, F_SETOWN_EX].map(|command| (SYS_fcntl, vec![(1, Eq, command)])));
    denials.extend([FIOSETOWN, SIOCSPGRP].map(|request| (SYS_ioctl, vec![(1, Eq, request)])));
    // These would hide the child from its watcher, or let it outlive the runner.
    denials.extend([PR_SET_DUMPABLE, PR_SET_PDEATHSIG].map(|option| (SYS_prctl, vec![(0, Eq, option)])));
    denials
}

/// What Landlock does not cover, and memory or state that outlasts the process.
fn system() -> Vec<Denial> {
    let mut denials = always(&[
        SYS_fchmod,
        SYS_fchmodat,
        SYS_fchown,
        SYS_fchownat,
        SYS_truncate,
        SYS_utimensat,
        SYS_setxattr,
        SYS_lsetxattr,
        SYS_fsetxattr,
        SYS_removexattr,
        SYS_lremovexattr,
        SYS_fremovexattr,
        SYS_mount,
        SYS_umount2,
        SYS_unshare,
        SYS_setns,
        SYS_chroot,
        SYS_bpf,
        SYS_perf_event_open,
        SYS_userfaultfd,
        SYS_keyctl,
        SYS_add_key,
        SYS_request_key,
        SYS_memfd_create,
        SYS_memfd_secret,
        SYS_shmget,
        SYS_shmat,
        SYS_shmctl,
        SYS_semget,
        SYS_semctl,
        SYS_semop,
        SYS_semtimedop,
        SYS_msgget,
        SYS_msgctl,
        SYS_msgsnd,
        SYS_msgrcv,
        SYS_mq_open,
        SYS_mq_unlink,
        SYS_inotify_add_watch,
        SYS_fanotify_init,
        SYS_syslog,
        SYS_open_by_handle_at,
    ]);
    // Older Landlock lets a file that may only be read be emptied by opening it.
    let empties = |flags| vec![(flags, MaskedEq((O_ACCMODE | O_TRUNC) as u64), O_TRUNC)];
    denials.push((SYS_openat, empties(2)));
    #[cfg(target_arch = "x86_64")]
    {
        denials.extend(always(&[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat]));
        denials.push((SYS_open, empties(1)));
    }
    denials
}

/// Calls whose arguments a filter cannot see. Libraries fall back to the older ones.
fn opaque() -> Vec<Denial> {
    always(&[SYS_clone3, SYS_openat2, SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register])
}

pub struct Filters(Vec<BpfProgram>);

impl Filters {
    pub fn new() -> Result<Self> {
        let kinds = [
            (network(), ENETDOWN),
            (processes(), EUSERS),
            (system(), EPERM),
            (opaque(), ENOSYS),
            // It would fill a disk between two looks at the folder. glibc falls back to writing.
            (always(&[SYS_fallocate]), EOPNOTSUPP),
        ];
        let compiled = kinds.into_iter().map(|(denials, errno)| compile(denials, errno));
        Ok(Self(compiled.chain([Ok(unknown_calls())]).collect::<Result<_>>()?))
    }

    /// Runs between fork and exec, so it must not allocate.
    pub fn apply(&mut self, pid: i32) -> io::Result<()> {
        for filter in &mut self.0 {
            filter
                .iter_mut()
                .filter(|instruction| instruction.k == OWN_PID)
                .for_each(|instruction| instruction.k = pid as u32);
            seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())?;
        }
        Ok(())
    }
}

/// seccompiler starts each filter by killing a caller of another architecture.
fn compile(denials: Vec<Denial>, errno: i32) -> Result<BpfProgram> {
    let mut rules = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (call, tests) in denials {
        let condition = |(argument, test, value): (u8, _, i32)| {
            SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value as u64)
        };
        let conditions = tests.into_iter().map(condition).collect::<Result<Vec<_>, _>>()?;
        rules
            .entry(call)
            .or_default()
            .extend((!conditions.is_empty()).then(|| SeccompRule::new(conditions)).transpose()?);
    }
    let architecture = std::env::consts::ARCH.try_into()?;
    Ok(SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Errno(errno as u32), architecture)?.try_into()?)
}

/// seccompiler cannot compare a call's number, so these four instructions are written out.
fn unknown_calls() -> BpfProgram {
    let instruction = |code: u32, k, jf| sock_filter { code: code as u16, jt: 0, jf, k };
    vec![
        instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        instruction(BPF_JMP | BPF_JGE | BPF_K, FIRST_UNKNOWN, 1),
        instruction(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS as u32, 0),
        instruction(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0),
    ]
}
