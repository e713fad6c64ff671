//! On a system other than Linux. Recipes and SQL are Sonde's own code, and run with no wall.
#![allow(clippy::unnecessary_wraps, reason = "the signatures are those of Linux")]

use anyhow::{Result, bail};
use tokio::process::Command;

use super::{Confinement, Usage};

pub fn require_file_rules() -> Result<()> {
    bail!(
        "Sonde can confine Python only on Linux, so it will not run it on {}; use SQL, a recipe or a cluster",
        std::env::consts::OS
    )
}

pub fn confine(_: &mut Command, _: &Confinement) -> Result<()> {
    Ok(())
}

pub fn hide_from_children() -> std::io::Result<()> {
    Ok(())
}

pub fn usage(_: u32) -> Usage {
    Usage::default()
}
