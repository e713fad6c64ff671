//! The ways in which a column's cells can be spelled, and what a lone cell could be.

use sonde_protocol::{ColumnHint, ColumnType, DateOrder, Decimal};

use super::{dates, numbers};

/// Missing in any column.
pub const NULLS: [&str; 13] =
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
}

pub fn is_named_date(name: &str) -> bool {
    sonde_protocol::words(name).iter().any(|word| ["date", "day", "dt", "datum"].contains(&word.as_str()))
}

#[inline]
pub fn boolean(cell: &[u8], is_asked_for: bool) -> Option<i64> {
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
