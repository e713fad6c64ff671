//! Finds the interpreter, and what it must be able to read.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tokio::process::Command;
use tokio::sync::OnceCell;

use crate::{Host, wall};

pub const PYTHON_VARIABLE: &str = "SONDE_PYTHON";
const HARNESS: [(&str, &str); 5] = [
    ("main.py", include_str!("../harness/main.py")),
    ("results.py", include_str!("../harness/results.py")),
    ("values.py", include_str!("../harness/values.py")),
    ("figures.py", include_str!("../harness/figures.py")),
    ("failures.py", include_str!("../harness/failures.py")),
];

/// Only libraries are listed. `sys.path` could hold a project's own folder, with its secrets.
const DESCRIBE: &str = "import json, os, site, sys
user = site.getusersitepackages() if site.ENABLE_USER_SITE else None
roots = [os.path.join(p, d) for p in (sys.prefix, sys.base_prefix) for d in ('lib', 'lib64', 'pyvenv.cfg', 'share/zoneinfo')]
print(json.dumps({'executable': sys.executable, 'user_site': user, 'libraries': roots + site.getsitepackages()}))";

#[derive(Deserialize)]
pub struct Python {
    pub executable: PathBuf,
    pub user_site: Option<PathBuf>,
    pub libraries: Vec<PathBuf>,
}

impl Python {
    pub async fn find(host: Host) -> Result<&'static Self> {
        static FOUND: OnceCell<Python> = OnceCell::const_new();
        let named = std::env::var_os(PYTHON_VARIABLE).map(PathBuf::from);
        let name = match host {
            Host::Container => named.unwrap_or_else(|| "python3".into()),
            Host::Laptop { python, .. } => {
                wall::require_file_rules()?;
                // That may install it, while other programs run against the clock.
                tokio::task::spawn_blocking(move || named.map_or_else(python, Ok)).await??
            }
        };
        let describe = || async {
            // With -c the current folder comes first on the path, and a json.py there must not be run.
            let script = format!("import sys; sys.path[:] = filter(None, sys.path)\n{DESCRIBE}");
            let output = Command::new(&name).args(["-E", "-c", &script]).output().await?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
            Ok(serde_json::from_slice(&output.stdout)?)
        };
        let advice = || {
            format!("{} does not run; set {PYTHON_VARIABLE} to a Python that has pandas and pyarrow", name.display())
        };
        FOUND.get_or_try_init(describe).await.with_context(advice)
    }
}

/// Returns the script to start.
pub fn write_harness(folder: &Path) -> std::io::Result<PathBuf> {
    std::fs::create_dir(folder)?;
    HARNESS.iter().try_for_each(|(name, source)| std::fs::write(folder.join(name), source))?;
    Ok(folder.join(HARNESS[0].0))
}
