//! A run of one column's values.

use std::hash::BuildHasher;

use chrono::{DateTime, NaiveDateTime};
use foldhash::quality::FixedState;
use hashbrown::HashTable;
use sonde_protocol::{ColumnType, Value};

pub const NULL_INT: i64 = i64::MIN;
pub const NULL_CODE: u32 = u32::MAX;
pub const MICROS_PER_DAY: i64 = 86_400_000_000;

/// Nulls are kept in band, so that the loops over values have no second array to consult.
#[derive(Clone, Debug, PartialEq)]
pub enum Chunk {
    /// Integers, booleans, days since 1970 or microseconds since 1970.
    Ints(Vec<i64>),
    /// NaN is null.
    Floats(Vec<f64>),
    Texts(Texts),
}

/// Strings as codes into a dictionary, whose entries may repeat.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texts {
    pub text: String,
    pub ends: Vec<u32>,
    pub codes: Vec<u32>,
}

impl Texts {
    pub fn entry(&self, code: u32) -> &str {
        let start = code.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.text[start as usize..self.ends[code as usize] as usize]
    }

    pub fn entries(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len() as u32).map(|code| self.entry(code))
    }

    pub fn get(&self, row: usize) -> Option<&str> {
        (self.codes[row] != NULL_CODE).then(|| self.entry(self.codes[row]))
    }

    pub fn iter(&self) -> impl Iterator<Item = Option<&str>> {
        (0..self.codes.len()).map(|row| self.get(row))
    }

    pub fn add_entry(&mut self, entry: &str) -> u32 {
        self.text.push_str(entry);
        self.ends.push(self.text.len() as u32);
        self.ends.len() as u32 - 1
    }

    pub fn from_values<'a>(values: impl Iterator<Item = Option<&'a str>>) -> Self {
        let (mut texts, mut seen) = (Self::default(), Seen::default());
        let mut code = |value: &'a str| seen.get_or(value.as_bytes(), || texts.add_entry(value));
        let codes = values.map(|value| value.map_or(NULL_CODE, &mut code)).collect();
        Self { codes, ..texts }
    }
}

/// Remembers the code that each spelling was given.
#[derive(Default)]
pub struct Seen<'a>(HashTable<(&'a [u8], u64, u32)>);

impl<'a> Seen<'a> {
    #[inline]
    pub fn get_or(&mut self, spelling: &'a [u8], code: impl FnOnce() -> u32) -> u32 {
        let hash = hash_of(spelling);
        if let Some(known) = self.0.find(hash, |known| known.1 == hash && known.0 == spelling) {
            return known.2;
        }
        self.0.insert_unique(hash, (spelling, hash, code()), |known| known.1).get().2
    }
}

/// Fixed, so that nothing derived from it differs between runs.
#[inline]
pub fn hash_of(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

impl Chunk {
    pub fn nulls(kind: ColumnType, rows: usize) -> Self {
        match kind {
            ColumnType::Float => Self::Floats(vec![f64::NAN; rows]),
            ColumnType::String => Self::Texts(Texts { codes: vec![NULL_CODE; rows], ..Texts::default() }),
            _ => Self::Ints(vec![NULL_INT; rows]),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Ints(values) => values.len(),
            Self::Floats(values) => values.len(),
            Self::Texts(texts) => texts.codes.len(),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Texts(texts) => texts.text.len() + 4 * (texts.ends.len() + texts.codes.len()),
            numbers => 8 * numbers.len(),
        }
    }

    pub fn is_null(&self, row: usize) -> bool {
        match self {
            Self::Ints(values) => values[row] == NULL_INT,
            Self::Floats(values) => values[row].is_nan(),
            Self::Texts(texts) => texts.codes[row] == NULL_CODE,
        }
    }

    pub fn value(&self, kind: ColumnType, row: usize) -> Value {
        match self {
            Self::Ints(values) => int_value(kind, values[row]),
            Self::Floats(values) => values[row].into(),
            Self::Texts(texts) => texts.get(row).map_or(Value::Null, Value::from),
        }
    }

    /// NaN where there is no finite number.
    #[inline]
    pub fn number(&self, row: usize) -> f64 {
        match self {
            Self::Ints(values) if values[row] != NULL_INT => values[row] as f64,
            Self::Floats(values) if values[row].is_finite() => values[row],
            _ => f64::NAN,
        }
    }

    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        (0..self.len()).map(|row| self.number(row))
    }
}

pub fn int_value(kind: ColumnType, value: i64) -> Value {
    // Their Debug form is ISO 8601, and much quicker than a format string.
    let spelled = |micros: i64, spell: fn(NaiveDateTime) -> String| {
        DateTime::from_timestamp_micros(micros).map_or(Value::Integer(value), |at| spell(at.naive_utc()).into())
    };
    match kind {
        _ if value == NULL_INT => Value::Null,
        ColumnType::Boolean => Value::Boolean(value != 0),
        ColumnType::Date => spelled(value.saturating_mul(MICROS_PER_DAY), |at| at.date().to_string()),
        ColumnType::Datetime => spelled(value, |at| format!("{at:?}")),
        _ => Value::Integer(value),
    }
}
