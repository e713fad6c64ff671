use std::os::unix::fs::MetadataExt;

use crate::wall::Usage;

/// All zero once the child has ended.
pub fn usage(pid: u32) -> Usage {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    let field = |name: &str| {
        let line = status.lines().find_map(|line| line.strip_prefix(name));
        line.and_then(|rest| rest.split_whitespace().next()?.parse::<u64>().ok()).unwrap_or(0)
    };
    let descriptors = std::fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    let files = descriptors.filter_map(|descriptor| descriptor.path().metadata().ok());
    Usage {
        memory_bytes: (field("RssAnon:") + field("RssShmem:") + field("VmSwap:")) << 10,
        threads: field("Threads:"),
        unnamed_bytes: files.filter(|file| file.is_file() && file.nlink() == 0).map(|file| file.len()).sum(),
    }
}
