//! Dates and times as people spell them. chrono checks the calendar; trying its formats in turn is too slow.

use chrono::{Datelike, NaiveDate};
use sonde_protocol::DateOrder;

use crate::chunk::MICROS_PER_DAY;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const DAYS_TO_1970: i32 = 719_163;

/// Days since 1970.
#[inline]
pub fn date(cell: &[u8], order: DateOrder) -> Option<i64> {
    let mut cursor = Cursor(cell);
    cursor.date(order).filter(|_| cursor.0.is_empty())
}

/// Microseconds since 1970, in UTC if the cell names a zone.
#[inline]
pub fn datetime(cell: &[u8], order: DateOrder) -> Option<i64> {
    let mut cursor = Cursor(cell);
    let day = cursor.date(order)? * MICROS_PER_DAY;
    if cursor.0.is_empty() {
        return Some(day);
    }
    cursor.skip(b"T, ").then_some(())?;
    Some(day + cursor.time()? - cursor.zone()?).filter(|_| cursor.0.is_empty())
}

/// A number with its count of digits, or a month's name.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    Number(u32, usize),
    Month(u32),
}

struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    #[inline]
    fn take(&mut self, is_wanted: impl Fn(&u8) -> bool) -> &[u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|byte| is_wanted(byte)).count());
        self.0 = rest;
        taken
    }

    fn skip(&mut self, bytes: &[u8]) -> bool {
        !self.take(|byte| bytes.contains(byte)).is_empty()
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self.0.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()));
        self.0 = &self.0[if found { word.len() } else { 0 }..];
        found
    }

    #[inline]
    fn number(&mut self) -> Option<(u32, usize)> {
        let digits = self.take(u8::is_ascii_digit);
        Some((value_of(digits.get(..digits.len().min(9)).filter(|digits| !digits.is_empty())?)?, digits.len()))
    }

    fn name(&mut self, names: &[&str]) -> Option<u32> {
        let word = &self.0[..self.0.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()];
        let is_start =
            |name: &&str| name.as_bytes().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
        let index = names.iter().position(is_start).filter(|_| word.len() >= 3)?;
        self.0 = &self.0[word.len()..];
        Some(index as u32 + 1)
    }

    fn field(&mut self) -> Option<Field> {
        let Some((value, digits)) = self.number() else { return self.name(&MONTHS).map(Field::Month) };
        let _ordinal = ["st", "nd", "rd", "th"].iter().any(|suffix| self.eat(suffix));
        Some(Field::Number(value, digits))
    }

    #[inline]
    fn date(&mut self, order: DateOrder) -> Option<i64> {
        let (year, month, day) = match self.0 {
            [a, b, c, d, b'-', e, f, b'-', g, h, rest @ ..] if h.is_ascii_digit() && a.is_ascii_digit() => {
                self.0 = rest;
                (value_of(&[*a, *b, *c, *d])?, value_of(&[*e, *f])?, value_of(&[*g, *h])?)
            }
            [b'1' | b'2', _, _, _, _, _, _, _] if self.0.iter().all(u8::is_ascii_digit) => {
                let digits = std::mem::take(&mut self.0);
                (
                    value_of(&digits[..4]).filter(|year| (1800..2200).contains(year))?,
                    value_of(&digits[4..6])?,
                    value_of(&digits[6..])?,
                )
            }
            _ => self.spelled_date(order)?,
        };
        Some((NaiveDate::from_ymd_opt(year as i32, month, day)?.num_days_from_ce() - DAYS_TO_1970).into())
    }

    fn spelled_date(&mut self, order: DateOrder) -> Option<(u32, u32, u32)> {
        use Field::{Month, Number};
        if self.name(&WEEKDAYS).is_some() {
            self.skip(b",. ");
        }
        let first = self.field()?;
        let separator = *self.0.first()?;
        self.skip(b"-/., ").then_some(())?;
        let second = self.field()?;
        if self.0.is_empty() {
            return match (first, separator, second) {
                (Number(year @ 1700..2200, 4), b'-', Number(month, 2)) | (Month(month), _, Number(year, 4)) => {
                    Some((year, month, 1))
                }
                _ => None,
            };
        }
        let is_named = matches!((first, second), (Month(_), _) | (_, Month(_)));
        (is_named || b"-/.".contains(&separator) && self.0[0] == separator).then_some(())?;
        self.skip(b"-/., ").then_some(())?;
        // As POSIX reads them: 69 to 99 are in the 1900s.
        let full = |year: u32, digits| if digits == 4 { year } else { year + if year < 69 { 2000 } else { 1900 } };
        match (first, second, self.field()?, order) {
            (Number(year @ 1000.., 4), Number(month, 1 | 2) | Month(month), Number(day, 1 | 2), _) => {
                Some((year, month, day))
            }
            (Number(day, 1 | 2), Month(month), Number(year, digits @ (2 | 4)), _)
            | (Month(month), Number(day, 1 | 2), Number(year, digits @ (2 | 4)), _) => {
                Some((full(year, digits), month, day))
            }
            // 1.2.10 is a version.
            (Number(_, 1), _, Number(_, 2), _) | (_, Number(_, 1), Number(_, 2), _) if separator == b'.' => None,
            (Number(day, 1 | 2), Number(month, 1 | 2), Number(year, digits @ (2 | 4)), DateOrder::DayFirst)
            | (Number(month, 1 | 2), Number(day, 1 | 2), Number(year, digits @ (2 | 4)), DateOrder::MonthFirst)
            | (Number(year, digits @ 2), Number(month, 1 | 2), Number(day, 1 | 2), DateOrder::YearFirst) => {
                Some((full(year, digits), month, day))
            }
            _ => None,
        }
    }

    /// Microseconds since midnight.
    #[inline]
    fn time(&mut self) -> Option<i64> {
        let (mut hour, minute, second) = if let [a, b, b':', c, d, b':', e, f, rest @ ..] = self.0 {
            self.0 = rest;
            (value_of(&[*a, *b])?, value_of(&[*c, *d])?, value_of(&[*e, *f])?)
        } else {
            let (hour, _) = self.number()?;
            let mut pair =
                || self.eat(":").then(|| self.number().filter(|&(_, digits)| digits == 2).map(|(value, _)| value));
            (hour, pair()??, pair().unwrap_or(Some(0))?)
        };
        let mut micros = 0;
        if !self.0.is_empty() {
            if self.skip(b".,") {
                let (fraction, digits) = self.number()?;
                micros = i64::from(fraction) * 1_000_000 / 10i64.pow(digits.min(9) as u32);
            }
            self.skip(b" ");
            if let Some(half) = ["am", "pm"].iter().position(|half| self.eat(half)) {
                hour = (1..=12).contains(&hour).then_some(hour % 12 + 12 * half as u32)?;
            }
        }
        (hour < 24 && minute < 60 && second < 60)
            .then(|| i64::from((hour * 60 + minute) * 60 + second) * 1_000_000 + micros)
    }

    /// Microseconds ahead of UTC.
    #[inline]
    fn zone(&mut self) -> Option<i64> {
        if self.0.is_empty() {
            return Some(0);
        }
        self.skip(b" ");
        let _named = ["z", "utc", "gmt"].iter().any(|name| self.eat(name));
        let Some(sign) = [("+", 1), ("-", -1)].into_iter().find_map(|(mark, sign)| self.eat(mark).then_some(sign))
        else {
            return Some(0);
        };
        let (hours, minutes) = match self.number()? {
            (both, 4) => (both / 100, both % 100),
            (hours, 1 | 2) => (hours, if self.eat(":") { self.number()?.0 } else { 0 }),
            _ => return None,
        };
        (hours < 24 && minutes < 60).then(|| sign * i64::from(hours * 60 + minutes) * 60_000_000)
    }
}

#[inline]
fn value_of(digits: &[u8]) -> Option<u32> {
    digits.iter().try_fold(0, |value, digit| digit.is_ascii_digit().then(|| value * 10 + u32::from(digit - b'0')))
}

#[cfg(test)]
mod tests {
    use chrono::{DateTime, FixedOffset};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn lookalikes_are_not_dates() {
        for cell in ["1.2.10", "2023-02-30", "555-12-1234", "2012-13", "10 20 30", "May", "2024-01-01x", "1/2"] {
            assert_eq!(datetime(cell.as_bytes(), DateOrder::DayFirst), None, "{cell}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn what_chrono_spells_is_read_back(seconds in 0..3_000_000_000i64, offset in -12..12i32) {
            let at = DateTime::from_timestamp(seconds, 0).unwrap();
            let days = [
                ("%Y-%m-%d", DateOrder::MonthFirst), ("%Y/%-m/%-d", DateOrder::DayFirst), ("%d.%m.%Y", DateOrder::DayFirst),
                ("%-m/%-d/%y", DateOrder::MonthFirst), ("%d-%b-%y", DateOrder::MonthFirst), ("%A, %B %-d, %Y", DateOrder::DayFirst),
            ];
            for (day, order) in days {
                prop_assert_eq!(date(at.format(day).to_string().as_bytes(), order), Some(seconds / 86400));
                let zoned = at.with_timezone(&FixedOffset::east_opt(offset * 1800).unwrap());
                for cell in [at.format(&format!("{day} %-I:%M:%S %p")).to_string(), zoned.format(&format!("{day}T%T%.3f%:z")).to_string()] {
                    prop_assert_eq!(datetime(cell.as_bytes(), order), Some(seconds * 1_000_000), "{}", cell);
                }
            }
        }

        #[test]
        fn a_date_is_always_a_datetime_too(cell in "[0-9]{1,4}[-/. ][0-9a-z]{1,3}[-/. ][0-9T:+ ]{0,14}") {
            let as_datetime = datetime(cell.as_bytes(), DateOrder::DayFirst);
            if let Some(days) = date(cell.as_bytes(), DateOrder::DayFirst) {
                prop_assert_eq!(as_datetime, Some(days * MICROS_PER_DAY));
            }
        }
    }
}
