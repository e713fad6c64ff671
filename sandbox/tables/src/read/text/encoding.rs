use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, ISO_8859_2, UTF_8, WINDOWS_1250};
use encoding_rs_io::DecodeReaderBytesBuilder;
use sonde_protocol::Reading;

use crate::Shelf;

const WINDOW: usize = 1 << 18;

/// The file as UTF-8, and a note if it was something else.
pub fn utf8_file(path: &Path, reading: &Reading, shelf: &Shelf) -> Result<(File, Option<String>)> {
    let mut file = File::open(path)?;
    let given = reading
        .encoding
        .as_ref()
        .map(|label| Encoding::for_label(label.as_bytes()).with_context(|| format!("{label:?} is not an encoding")))
        .transpose()?;
    let encoding = match (given, first_stretch_not_utf8(&file)?) {
        (Some(given), _) if given != UTF_8 => given,
        (_, None) => return Ok((file, None)),
        (None, Some(stretch)) if !is_mostly_utf8(&stretch) => detect(&stretch),
        _ => {
            let mut lines = BufReader::new(File::open(path)?).split(b'\n').map_while(Result::ok);
            let line = lines.position(|line| str::from_utf8(&line).is_err()).unwrap_or(0) + 1;
            bail!("line {line} is not UTF-8, though the rest of the file is; mend it, or set reading.encoding");
        }
    };
    file.rewind()?;
    let decoder =
        DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).strip_bom(true).build(file);
    let mut decoded = tempfile::tempfile_in(shelf.folder())?;
    io::copy(&mut BufReader::with_capacity(WINDOW, decoder), &mut decoded)?;
    Ok((decoded, Some(format!("The text was read as {}. Set reading.encoding to change that.", encoding.name()))))
}

/// The detector is far slower than this check, so it sees only the stretch that needs it.
fn first_stretch_not_utf8(file: &File) -> io::Result<Option<Vec<u8>>> {
    let mut window = Vec::with_capacity(WINDOW + 4);
    while file.take(WINDOW as u64).read_to_end(&mut window)? > 0 {
        let valid = Encoding::utf8_valid_up_to(&window);
        // Fewer bytes than that may be a character that the window cut.
        if window.len() - valid >= 4 || valid < window.len() && window.len() < WINDOW {
            break;
        }
        window.drain(..valid);
    }
    Ok((!window.is_empty()).then_some(window))
}

fn is_mostly_utf8(stretch: &[u8]) -> bool {
    let count = |(valid, broken), chunk: std::str::Utf8Chunk| {
        (valid + chunk.valid().chars().filter(|letter| !letter.is_ascii()).count(), broken + chunk.invalid().len())
    };
    let (valid, broken) = stretch.utf8_chunks().fold((0, 0), count);
    valid > 3 * broken
}

fn detect(stretch: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(stretch, stretch.len() < WINDOW);
    match (Encoding::for_bom(stretch), detector.guess(None, Utf8Detection::Deny)) {
        (Some((marked, _)), _) => marked,
        // With no words to go by it takes £ for Ł, unless it is told to expect Western text.
        (_, guess) if guess == WINDOWS_1250 || guess == ISO_8859_2 => detector.guess(Some(b"uk"), Utf8Detection::Deny),
        (_, guess) => guess,
    }
}
