//! Opens gzip, zstd and zip, within limits that stop a bomb early.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::{NamedTempFile, TempPath};
use zip::ZipArchive;

use super::files::{Choice, SourceFile, choose};
use super::{MAX_BYTES, MAX_FILES};

const MAX_LAYERS: usize = 3;
/// Real tables shrink some 5 to 50 times. Any file may grow to [`FREE_BYTES`].
const MAX_RATIO: u64 = 200;
const FREE_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub struct Unpacked {
    pub files: Vec<SourceFile>,
    pub passed_over: Vec<String>,
    temporary: Vec<TempPath>,
    allowance: u64,
}

pub fn all(files: Vec<SourceFile>, folder: &Path) -> Result<Unpacked> {
    let packed = files.iter().map(|file| Ok(file.path.metadata()?.len())).sum::<io::Result<u64>>()?;
    ensure!(packed <= MAX_BYTES, "the source is larger than {} GiB, which is the limit", MAX_BYTES >> 30);
    let mut unpacked = Unpacked { allowance: allowance(packed), ..Unpacked::default() };
    for file in files {
        let name = file.name.clone();
        unpacked.add(file, folder, 0).context(name)?;
    }
    Ok(unpacked)
}

/// How many bytes `packed` bytes may grow to.
pub fn allowance(packed: u64) -> u64 {
    (packed * MAX_RATIO).clamp(FREE_BYTES, MAX_BYTES)
}

pub fn past_allowance() -> String {
    format!("it unpacks to more than {MAX_RATIO} times its size or {} GiB, which is the limit", MAX_BYTES >> 30)
}

impl Unpacked {
    fn add(&mut self, file: SourceFile, folder: &Path, layer: usize) -> Result<()> {
        ensure!(layer <= MAX_LAYERS, "archives are nested more than {MAX_LAYERS} deep, which is the limit");
        ensure!(self.files.len() < MAX_FILES, "there are more than {MAX_FILES} files, which is the limit");
        let source = BufReader::new(File::open(&file.path)?);
        let inner_name = || match file.name.rsplit_once('.') {
            Some((inner, extension)) if ["gz", "zst"].contains(&&*extension.to_lowercase()) => inner.to_owned(),
            _ => file.name.clone(),
        };
        let inner = match file.first_bytes()?[..] {
            [0x1f, 0x8b, ..] => {
                self.inflate(inner_name(), flate2::bufread::MultiGzDecoder::new(source), "gzip", folder)?
            }
            [0x28, 0xb5, 0x2f, 0xfd, ..] => self.inflate(inner_name(), zstd::Decoder::new(source)?, "zstd", folder)?,
            [b'P', b'K', 3, 4, ..] => return self.add_zip(file, source, folder, layer),
            _ => {
                self.files.push(file);
                return Ok(());
            }
        };
        self.add(inner, folder, layer + 1)
    }

    fn add_zip(&mut self, file: SourceFile, source: BufReader<File>, folder: &Path, layer: usize) -> Result<()> {
        let mut archive = ZipArchive::new(source).context("the zip archive is broken or cut short")?;
        if ["[Content_Types].xml", "content.xml"].iter().any(|name| archive.index_for_name(name).is_some()) {
            // The workbook's reader inflates it, so only its stated size can be checked here.
            self.spend(archive.decompressed_size().unwrap_or(0).try_into().unwrap_or(u64::MAX))?;
            self.files.push(file);
            return Ok(());
        }
        for index in 0..archive.len() {
            let entry = archive.by_index(index).context("the zip archive cannot be opened")?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            match choose(&name) {
                Choice::Take => {
                    let inner = self.inflate(name, entry, "zip", folder)?;
                    self.add(inner, folder, layer + 1)?;
                }
                Choice::PassOver => self.passed_over.push(name),
                Choice::Ignore => {}
            }
        }
        Ok(())
    }

    fn inflate(&mut self, name: String, reader: impl Read, format: &str, folder: &Path) -> Result<SourceFile> {
        let mut file = NamedTempFile::new_in(folder)?;
        let mut limited = BufReader::with_capacity(1 << 18, reader.take(self.allowance + 1));
        let bytes =
            io::copy(&mut limited, &mut file).with_context(|| format!("the {format} data is broken or cut short"))?;
        self.spend(bytes)?;
        let path = file.path().to_owned();
        self.temporary.push(file.into_temp_path());
        Ok(SourceFile { name, path })
    }

    fn spend(&mut self, bytes: u64) -> Result<()> {
        self.allowance = self.allowance.checked_sub(bytes).with_context(past_allowance)?;
        Ok(())
    }
}
