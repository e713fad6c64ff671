use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};

pub struct File {
    /// A path from the report's folder.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Writes a report, and removes the charts of an earlier one in the same folder.
pub fn save(files: &[File], folder: &Path) -> Result<()> {
    for earlier in std::fs::read_dir(folder.join("charts")).into_iter().flatten().flatten() {
        if earlier.file_name().to_string_lossy().starts_with("finding-") {
            std::fs::remove_file(earlier.path())?;
        }
    }
    for file in files {
        let is_inside = Path::new(&file.name).components().all(|part| matches!(part, Component::Normal(_)));
        ensure!(is_inside, "the report names a file outside its folder: {}", file.name);
        let path = folder.join(&file.name);
        let write = || {
            std::fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| std::fs::write(&path, &file.bytes))
        };
        write().with_context(|| path.display().to_string())?;
    }
    Ok(())
}
