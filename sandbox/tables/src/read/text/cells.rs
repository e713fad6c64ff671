//! Reads a run of cells in one [`Format`].

use anyhow::{Result, anyhow, ensure};
use encoding_rs::UTF_8;
use hashbrown::HashMap;
use sonde_protocol::{ColumnHint, ColumnType, Decimal};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::format::{Format, Formats, NULLS, boolean, is_null_spelling};
use super::records::trim;
use super::typing::Decision;
use super::{NULL_MARK, TEXT_MARK, dates, notes, numbers};
use crate::chunk::{Chunk, NULL_CODE, NULL_INT, Seen, Texts};

const SERIAL_OF_1970: i64 = 25_569;

/// One run of cells, read in one format.
#[derive(Default)]
pub struct Evidence {
    /// The spellings that were read as missing, with their counts.
    pub null_spellings: Vec<(String, usize)>,
    pub unit: Option<&'static str>,
    pub was_trimmed: bool,
    pub has_zones: bool,
}

impl Evidence {
    fn count_null(&mut self, cell: &[u8]) {
        match self.null_spellings.iter_mut().find(|(known, _)| known.as_bytes() == cell) {
            Some((_, count)) => *count += 1,
            None => self.null_spellings.push((String::from_utf8_lossy(cell).into_owned(), 1)),
        }
    }
}

impl Format {
    /// Reads every cell, or returns the first that does not fit.
    pub fn read<'a>(
        self,
        cells: impl ExactSizeIterator<Item = &'a [u8]> + Clone,
        hint: &ColumnHint,
        is_spooled: bool,
    ) -> Result<(Chunk, Evidence), &'a [u8]> {
        if is_spooled
            && self.kind() == ColumnType::Float
            && hint.kind.is_none()
            && let Some(version) = first_version(cells.clone())
        {
            return Err(version);
        }
        let mut reader = Reader { evidence: Evidence::default(), nulls: hint.null_values.as_deref(), is_spooled };
        let (mut unit, mut has_zones, is_asked_for) = (Unit::default(), false, hint.kind.is_some());
        let mut bare = |cell: &[u8], decimal| {
            numbers::bare(if is_asked_for { numbers::unpadded(cell) } else { cell }, decimal)
                .filter(|number| unit.admits(number))
        };
        // A source's real numbers have a point, whatever is said of those that it holds as text.
        let mark_of = |mark, is_real: bool| if is_real { Decimal::Point } else { mark };
        let chunk = match self {
            Self::Integer => Chunk::Ints(reader.values(cells, NULL_INT, |cell, _| numbers::integer(cell))?),
            Self::Float => Chunk::Floats(reader.values(cells, f64::NAN, |cell, _| numbers::float(cell))?),
            Self::Boolean => Chunk::Ints(reader.values(cells, NULL_INT, |cell, _| boolean(cell, is_asked_for))?),
            Self::DecoratedInteger(mark) => Chunk::Ints(reader.values(cells, NULL_INT, |cell, is_real| {
                numbers::integer(bare(cell, mark_of(mark, is_real))?.text())
            })?),
            Self::DecoratedFloat(mark) => {
                Chunk::Floats(reader.values(cells, f64::NAN, |cell, is_real| {
                    numbers::float(bare(cell, mark_of(mark, is_real))?.text())
                })?)
            }
            Self::Date(order) => {
                let serial = |cell: &[u8]| {
                    numbers::integer(cell)
                        .filter(|days| is_asked_for && (61..100_000).contains(days))
                        .map(|days| days - SERIAL_OF_1970)
                };
                Chunk::Ints(
                    reader.values(cells, NULL_INT, |cell, _| dates::date(cell, order).or_else(|| serial(cell)))?,
                )
            }
            Self::Datetime(order) => Chunk::Ints(reader.values(cells, NULL_INT, |cell, _| {
                has_zones |= cell.len() > 16 && cell[cell.len() - 6..].iter().any(|byte| matches!(byte, b'+' | b'-'));
                dates::datetime(cell, order)
            })?),
            Self::Codes | Self::Text | Self::Verbatim => Chunk::Texts(reader.texts(cells, self)?),
        };
        Ok((chunk, Evidence { unit: unit.sign, has_zones, ..reader.evidence }))
    }
}

/// Texts such as 1.1 and 1.10 are the same number and different versions, and must stay apart.
fn first_version<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Option<&'a [u8]> {
    let mut spellings = HashMap::new();
    let texts = cells.filter(|cell| cell.first() == Some(&TEXT_MARK) && cell.contains(&b'.')).map(trim);
    texts.into_iter().find(|&cell| {
        numbers::float(cell).is_some_and(|value| *spellings.entry(value.to_bits()).or_insert(cell) != cell)
    })
}

/// Amounts in two currencies are not one measure, nor are 5% and 0.05.
#[derive(Default)]
struct Unit {
    sign: Option<&'static str>,
    has_bare_values: bool,
}

impl Unit {
    fn admits(&mut self, number: &numbers::Bare) -> bool {
        self.has_bare_values |= number.unit.is_none() && number.text() != b"0";
        self.sign = self.sign.or(number.unit);
        number.unit.is_none_or(|own| Some(own) == self.sign) && !(self.has_bare_values && self.sign == Some("%"))
    }
}

struct Reader<'h> {
    evidence: Evidence,
    nulls: Option<&'h [String]>,
    is_spooled: bool,
}

impl Reader<'_> {
    fn is_declared_null(&self, cell: &[u8]) -> Option<bool> {
        self.nulls.map(|nulls| nulls.iter().any(|null| null.as_bytes() == cell))
    }

    #[inline]
    fn values<'a, T: Copy>(
        &mut self,
        cells: impl ExactSizeIterator<Item = &'a [u8]>,
        null: T,
        mut parse: impl FnMut(&[u8], bool) -> Option<T>,
    ) -> Result<Vec<T>, &'a [u8]> {
        let mut values = Vec::with_capacity(cells.len());
        for raw in cells {
            // Nearly every cell is a clean value, and needs no more than this.
            if let Some(value) =
                if self.nulls.is_none() && raw.first() != Some(&TEXT_MARK) { parse(raw, self.is_spooled) } else { None }
            {
                values.push(value);
                continue;
            }
            let cell = trim(raw);
            values.push(if cell.is_empty() {
                null
            } else if self.is_declared_null(cell).unwrap_or_else(|| is_null_spelling(cell)) {
                self.evidence.count_null(cell);
                null
            } else {
                parse(cell, self.is_spooled && raw[0] != TEXT_MARK).ok_or(cell)?
            });
        }
        Ok(values)
    }

    fn texts<'a>(&mut self, cells: impl ExactSizeIterator<Item = &'a [u8]>, format: Format) -> Result<Texts, &'a [u8]> {
        const SPELLED_NULL: u32 = NULL_CODE - 1;
        const NO_FIT: u32 = NULL_CODE - 2;
        let (mut texts, mut seen) =
            (Texts { codes: Vec::with_capacity(cells.len()), ..Texts::default() }, Seen::default());
        for raw in cells {
            let code = seen.get_or(raw, || {
                let cell = if format == Format::Verbatim { raw } else { trim(raw) };
                // This checks with SIMD, where `str::from_utf8` slows down at each accent.
                let Some(text) = UTF_8.decode_without_bom_handling_and_without_replacement(cell) else { return NO_FIT };
                let text: &str = &text;
                let is_null = self.is_declared_null(cell).unwrap_or(format == Format::Text && NULLS.contains(&text));
                self.evidence.was_trimmed |=
                    !cell.is_empty() && cell.len() < raw.strip_prefix(&[TEXT_MARK]).unwrap_or(raw).len();
                // How a spreadsheet is told to keep a code's leading zeros.
                let text = text
                    .strip_prefix("=\"")
                    .and_then(|code| code.strip_suffix('"'))
                    .filter(|_| format != Format::Verbatim)
                    .unwrap_or(text);
                match format {
                    _ if text == if format == Format::Verbatim { NULL_MARK } else { "" } => NULL_CODE,
                    _ if is_null => SPELLED_NULL,
                    Format::Codes if !is_code(text) => NO_FIT,
                    Format::Text if !is_composed(text) => texts.add_entry(&text.nfc().collect::<String>()),
                    _ => texts.add_entry(text),
                }
            });
            match code {
                NO_FIT => return Err(raw),
                SPELLED_NULL => {
                    self.evidence.count_null(trim(raw));
                    texts.codes.push(NULL_CODE);
                }
                code => texts.codes.push(code),
            }
        }
        Ok(texts)
    }
}

/// No character below U+0300, whose first byte is 0xCC, combines or decomposes under NFC.
fn is_composed(text: &str) -> bool {
    text.bytes().fold(0, u8::max) < 0xcc || is_nfc(text)
}

fn is_code(text: &str) -> bool {
    (2..=5).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_uppercase())
        && !["YES", "NULL"].contains(&text)
}

pub fn misfit(hint: &ColumnHint, cell: &[u8]) -> anyhow::Error {
    let value = crate::profile::shown(&String::from_utf8_lossy(cell));
    anyhow!("column {:?} cannot be read as {}: it holds {value:?}", hint.name, hint.kind.unwrap_or_default())
}

/// Types a few cells in the first format that fits them all. Dates that fit two orders are refused.
pub fn type_cells(cells: &[Vec<u8>], hint: &ColumnHint) -> Result<(ColumnType, Chunk)> {
    let mut last_misfit = &b""[..];
    let allowed = Formats::allowed(hint, None);
    let read = |format: Format| format.read(cells.iter().map(Vec::as_slice), hint, false).map(|(chunk, _)| chunk);
    for format in allowed.iter() {
        match read(format) {
            Ok(chunk) => {
                let example =
                    (0..chunk.len()).find(|&row| !chunk.is_null(row)).map_or(&b""[..], |row| trim(&cells[row]));
                let rivals = format.rivals(example, &hint.name);
                let mut orders = allowed.iter().filter(|rival| format.order().is_some() && rivals.contains(rival));
                let is_ambiguous = orders.any(|rival| read(rival).is_ok_and(|other| other != chunk));
                ensure!(!is_ambiguous, "{}", notes::of_decision(&hint.name, Decision::AmbiguousDates, ""));
                return Ok((format.kind(), chunk));
            }
            Err(cell) => last_misfit = cell,
        }
    }
    Err(misfit(hint, last_misfit))
}

/// Reads a typed file's values, spelled as text, as the type that their owner asks for. Chunks are read one by one,
/// so the decimal mark is fixed: as the hint says, or else a point.
pub fn retype(chunk: &Chunk, hint: &ColumnHint) -> Result<Option<Chunk>> {
    let Chunk::Texts(texts) = chunk else { return Ok(None) };
    if hint.kind == Some(ColumnType::String) {
        return Ok(None);
    }
    let cells: Vec<_> = texts.iter().map(|text| text.unwrap_or("").into()).collect();
    let decimal = hint.decimal.or(Some(Decimal::Point));
    Ok(Some(type_cells(&cells, &ColumnHint { decimal, ..hint.clone() })?.1))
}
