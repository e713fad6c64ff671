//! The ways in which a column's cells can be spelled, and reading a run of cells in one of them.

use anyhow::{Result, anyhow};
use hashbrown::HashMap;
use sonde_protocol::{ColumnHint, ColumnType, DateOrder, Decimal};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::records::trim;
use super::{NULL_MARK, TEXT_MARK, dates, numbers};
use crate::chunk::{Chunk, NULL_CODE, NULL_INT, Seen, Texts};

const SERIAL_OF_1970: i64 = 25_569;
/// Missing in any column.
const NULLS: [&str; 13] =
    ["NA", "N/A", "n/a", "NULL", "null", "Null", "NaN", "nan", "NaT", "#N/A", "<NA>", "\\N", "(null)"];
/// Missing only among numbers, dates or booleans; among words they may be words.
const NULLS_AMONG_VALUES: [&str; 22] = [
    "na",
    "n/a",
    "n.a.",
    "nan",
    "null",
    "none",
    "nil",
    "missing",
    "-",
    "--",
    "–",
    "—",
    "?",
    ".",
    "..",
    "#div/0!",
    "#value!",
    "#ref!",
    "#num!",
    "#name?",
    "#null!",
    "0000-00-00",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Integer,
    Float,
    Boolean,
    /// With thousands separators, a currency or percent sign, or brackets for a minus.
    DecoratedInteger(Decimal),
    DecoratedFloat(Decimal),
    Date(DateOrder),
    Datetime(DateOrder),
    /// Short words in capitals, among which NA is Namibia or North America.
    Codes,
    Text,
    /// A database's text, with nothing trimmed or taken for null.
    Verbatim,
}

/// In the order in which they are tried.
const FORMATS: [Format; 16] = [
    Format::Integer,
    Format::Float,
    Format::Boolean,
    Format::DecoratedInteger(Decimal::Point),
    Format::DecoratedFloat(Decimal::Point),
    Format::DecoratedInteger(Decimal::Comma),
    Format::DecoratedFloat(Decimal::Comma),
    Format::Date(DateOrder::DayFirst),
    Format::Date(DateOrder::MonthFirst),
    Format::Date(DateOrder::YearFirst),
    Format::Datetime(DateOrder::DayFirst),
    Format::Datetime(DateOrder::MonthFirst),
    Format::Datetime(DateOrder::YearFirst),
    Format::Codes,
    Format::Text,
    Format::Verbatim,
];

/// A set of formats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Formats(pub u32);

impl Formats {
    pub fn those(is_in: impl Fn(Format) -> bool) -> Self {
        Self(FORMATS.iter().enumerate().map(|(bit, &format)| u32::from(is_in(format)) << bit).sum())
    }

    pub fn only(format: Format) -> Self {
        Self::those(|other| other == format)
    }

    pub fn iter(self) -> impl Iterator<Item = Format> {
        FORMATS.into_iter().enumerate().filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, format)| format)
    }

    /// Those that agree with what the column's owner and its database say of it.
    pub fn allowed(hint: &ColumnHint, declared: Option<ColumnType>) -> Self {
        Self::those(|format| {
            let agrees = format.decimal().zip(hint.decimal).is_none_or(|(own, wanted)| own == wanted)
                && format.order().zip(hint.date_order).is_none_or(|(own, wanted)| own == wanted);
            agrees
                && match (hint.kind, declared) {
                    (Some(ColumnType::String), Some(_)) | (None, Some(ColumnType::String)) => {
                        format == Format::Verbatim
                    }
                    (Some(wanted), _) => format.kind() == wanted && format != Format::Verbatim,
                    (None, Some(declared)) => {
                        format.kind() == declared
                            || (declared, format) == (ColumnType::Integer, Format::Float)
                            || format == Format::Verbatim
                    }
                    (None, None) => format != Format::Verbatim,
                }
        })
    }
}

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
    pub fn kind(self) -> ColumnType {
        match self {
            Self::Integer | Self::DecoratedInteger(_) => ColumnType::Integer,
            Self::Float | Self::DecoratedFloat(_) => ColumnType::Float,
            Self::Boolean => ColumnType::Boolean,
            Self::Date(_) => ColumnType::Date,
            Self::Datetime(_) => ColumnType::Datetime,
            Self::Codes | Self::Text | Self::Verbatim => ColumnType::String,
        }
    }

    pub fn decimal(self) -> Option<Decimal> {
        match self {
            Self::Float => Some(Decimal::Point),
            Self::DecoratedInteger(decimal) | Self::DecoratedFloat(decimal) => Some(decimal),
            _ => None,
        }
    }

    pub fn order(self) -> Option<DateOrder> {
        match self {
            Self::Date(order) | Self::Datetime(order) => Some(order),
            _ => None,
        }
    }

    /// Later formats that could read cells like `example` too, and as other values.
    pub fn rivals(self, example: &[u8], name: &str) -> Vec<Self> {
        if self == Self::Integer && example.len() == 8 && is_named_date(name) {
            return vec![Self::Date(DateOrder::DayFirst)];
        }
        let with = |order| if self.kind() == ColumnType::Date { Self::Date(order) } else { Self::Datetime(order) };
        // Dates with dots put the day first everywhere, and only those with dashes ever lead with a short year.
        match (self.decimal(), self.order(), example.iter().find(|byte| !byte.is_ascii_digit())) {
            (Some(Decimal::Point), ..) => vec![Self::DecoratedFloat(Decimal::Comma)],
            (_, Some(DateOrder::DayFirst), Some(b'.')) => Vec::new(),
            (_, Some(DateOrder::DayFirst), Some(b'-')) => vec![with(DateOrder::MonthFirst), with(DateOrder::YearFirst)],
            (_, Some(DateOrder::DayFirst), _) => vec![with(DateOrder::MonthFirst)],
            _ => Vec::new(),
        }
    }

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

pub fn is_named_date(name: &str) -> bool {
    crate::profile::words(name).iter().any(|word| ["date", "day", "dt", "datum"].contains(&word.as_str()))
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
                let Ok(text) = str::from_utf8(cell) else { return NO_FIT };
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
                    Format::Text if !text.is_ascii() && !is_nfc(text) => {
                        texts.add_entry(&text.nfc().collect::<String>())
                    }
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

fn is_code(text: &str) -> bool {
    (2..=5).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_uppercase())
        && !["YES", "NULL"].contains(&text)
}

#[inline]
fn boolean(cell: &[u8], is_asked_for: bool) -> Option<i64> {
    let among = |spellings: &[&str]| spellings.iter().any(|spelling| cell.eq_ignore_ascii_case(spelling.as_bytes()));
    match cell {
        b"true" => Some(1),
        b"false" => Some(0),
        _ if among(&["true"]) || is_asked_for && among(&["yes", "y", "t", "1"]) => Some(1),
        _ if among(&["false"]) || is_asked_for && among(&["no", "n", "f", "0"]) => Some(0),
        _ => None,
    }
}

pub fn is_null_spelling(cell: &[u8]) -> bool {
    NULLS.iter().any(|null| null.as_bytes() == cell)
        || NULLS_AMONG_VALUES.iter().any(|null| null.as_bytes().eq_ignore_ascii_case(cell))
}

pub fn is_date(cell: &[u8]) -> bool {
    [DateOrder::DayFirst, DateOrder::MonthFirst].iter().any(|&order| dates::datetime(cell, order).is_some())
}

/// The cell's value as a number, with the given decimal mark.
pub fn number(cell: &[u8], decimal: Decimal) -> Option<f64> {
    numbers::float(numbers::bare(cell, decimal)?.text())
}

/// Whether a lone cell could be a number, a date or a boolean.
pub fn is_typed(cell: &[u8]) -> bool {
    let is_number = |decimal| number(cell, decimal).is_some();
    is_number(Decimal::Point) || is_number(Decimal::Comma) || is_date(cell) || boolean(cell, false).is_some()
}

pub fn misfit(hint: &ColumnHint, cell: &[u8]) -> anyhow::Error {
    let value = crate::profile::shown(&String::from_utf8_lossy(cell));
    anyhow!("column {:?} cannot be read as {}: it holds {value:?}", hint.name, hint.kind.unwrap_or_default())
}

/// Types a few cells in the first format that fits them all.
pub fn type_cells(cells: &[Vec<u8>], hint: &ColumnHint) -> Result<(ColumnType, Chunk)> {
    let mut last_misfit = &b""[..];
    for format in Formats::allowed(hint, None).iter() {
        match format.read(cells.iter().map(Vec::as_slice), hint, false) {
            Ok((chunk, _)) => return Ok((format.kind(), chunk)),
            Err(cell) => last_misfit = cell,
        }
    }
    Err(misfit(hint, last_misfit))
}

/// Reads a typed file's values, spelled as text, as the type that their owner asks for. Chunks are read one by one,
/// so the conventions are fixed: as the hint says, or else a decimal point and the day first.
pub fn retype(chunk: &Chunk, hint: &ColumnHint) -> Result<Option<Chunk>> {
    let Chunk::Texts(texts) = chunk else { return Ok(None) };
    if hint.kind == Some(ColumnType::String) {
        return Ok(None);
    }
    let cells: Vec<_> = texts.iter().map(|text| text.unwrap_or("").into()).collect();
    let (decimal, date_order) = (hint.decimal.or(Some(Decimal::Point)), hint.date_order.or(Some(DateOrder::DayFirst)));
    Ok(Some(type_cells(&cells, &ColumnHint { decimal, date_order, ..hint.clone() })?.1))
}
