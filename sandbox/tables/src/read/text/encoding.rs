use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use sonde_protocol::Reading;

use crate::Shelf;

const WINDOW: u64 = 1 << 18;

/// The file as UTF-8, and a note if it was something else.
pub fn utf8_file(path: &Path, reading: &Reading, shelf: &Shelf) -> Result<(File, Option<String>)> {
    let mut file = File::open(path)?;
    let encoding = match &reading.encoding {
        Some(label) => {
            Encoding::for_label(label.as_bytes()).with_context(|| format!("{label:?} is not an encoding"))?
        }
        None => detect(&file)?,
    };
    file.rewind()?;
    if encoding == UTF_8 && reading.encoding.is_none() {
        return Ok((file, None));
    }
    let decoder =
        DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).strip_bom(true).build(file);
    let mut decoded = tempfile::tempfile_in(shelf.folder())?;
    io::copy(&mut BufReader::with_capacity(WINDOW as usize, decoder), &mut decoded)?;
    Ok((decoded, Some(format!("The text was read as {}. Set reading.encoding to change that.", encoding.name()))))
}

/// Shows the detector the first stretch that is not UTF-8, wherever in the file that is.
fn detect(file: &File) -> io::Result<&'static Encoding> {
    let mut window = Vec::new();
    while file.take(WINDOW).read_to_end(&mut window)? > 0 {
        let valid = Encoding::utf8_valid_up_to(&window);
        if window.len() - valid >= 4 {
            break;
        }
        window.drain(..if valid < window.len() && window.len() < WINDOW as usize { 0 } else { valid });
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&window, window.len() < WINDOW as usize);
    Ok(Encoding::for_bom(&window).map_or_else(|| detector.guess(None, Utf8Detection::Allow), |(marked, _)| marked))
}
