//! Splits delimited text into fields without copying them.
//!
//! A quote counts only at the start of a field, so `5" pipe` is plain text. The CSV crates either copy every field
//! or take any quote for an opening one, and none reports a quote that is never closed.

use std::ops::Range;

use memchr::{memchr, memchr2};
use wide::u8x16;

pub struct Records {
    text: Vec<u8>,
    fields: Vec<(u32, u32)>,
    /// For each record, where it starts in the text and where its fields end.
    bounds: Vec<(u32, u32)>,
}

/// The offset of a quote that opens a field and is never properly closed.
#[derive(Debug, PartialEq, Eq)]
pub struct OpenQuote(pub usize);

#[derive(Clone, Copy)]
pub struct Record<'a> {
    text: &'a [u8],
    fields: &'a [(u32, u32)],
    pub offset: usize,
}

impl<'a> Record<'a> {
    pub fn len(self) -> usize {
        self.fields.len()
    }

    /// Empty past the last field.
    #[inline]
    pub fn raw(self, index: usize) -> &'a [u8] {
        self.fields.get(index).map_or(&[], |&(start, end)| &self.text[start as usize..end as usize])
    }

    pub fn cells(self) -> impl DoubleEndedIterator<Item = &'a [u8]> + ExactSizeIterator + Clone {
        (0..self.len()).map(move |index| trim(self.raw(index)))
    }

    pub fn filled(self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// A field that ends in a backslash may have been cut at a quote or delimiter that was meant to be escaped.
    pub fn has_escape(self) -> bool {
        self.cells().any(|cell| cell.ends_with(b"\\"))
    }

    /// A `#` right before a word or a number may be data, as in `#ff0000`.
    pub fn is_comment(self) -> bool {
        matches!(self.raw(0), [b'#'] | [b'#', b' ' | b'\t' | b'#', ..])
    }

    pub fn is_blank(self) -> bool {
        self.cells().all(<[u8]>::is_empty)
    }
}

/// Drops spaces, control characters and no-break spaces at both ends.
#[inline]
pub fn trim(mut cell: &[u8]) -> &[u8] {
    loop {
        cell = match cell {
            [0..=b' ', rest @ ..] | [0xc2, 0xa0, rest @ ..] | [rest @ .., 0..=b' '] | [rest @ .., 0xc2, 0xa0] => rest,
            _ => return cell,
        };
    }
}

impl Records {
    pub fn split(mut text: Vec<u8>, delimiter: u8) -> Result<Self, OpenQuote> {
        let length = text.len();
        // A line end closes the last record, and the padding lets every scan read a whole window.
        text.resize(length + 2 * WINDOW, b'\n');
        let (mut fields, mut records) = (Vec::with_capacity(length / 6), Vec::new());
        let mut marks = Marks::at(&text, 0, delimiter);
        let mut start = 0;
        while start < length {
            let record_start = start;
            loop {
                let (field, end) = match opening_quote(&text, start, delimiter) {
                    None => {
                        let end = marks.next(&text);
                        (start..end, end)
                    }
                    Some(open) => quoted(&mut text, length, open, &mut marks)?,
                };
                fields.push((field.start as u32, field.end as u32));
                start = end + 1;
                if text[end] == delimiter {
                    continue;
                }
                if text[end] == b'\r' && text[start] == b'\n' {
                    start = marks.next(&text) + 1;
                }
                break;
            }
            records.push((record_start as u32, fields.len() as u32));
        }
        Ok(Self { text, fields, bounds: records })
    }

    pub fn iter(&self) -> impl Iterator<Item = Record<'_>> {
        let mut first = 0;
        self.bounds.iter().map(move |&(offset, end)| {
            let fields = &self.fields[std::mem::replace(&mut first, end as usize)..end as usize];
            Record { text: &self.text, fields, offset: offset as usize }
        })
    }
}

#[inline]
fn opening_quote(text: &[u8], start: usize, delimiter: u8) -> Option<usize> {
    match text[start] {
        b'"' => Some(start),
        b' ' if delimiter != b' ' => {
            (start..text.len()).find(|&index| text[index] != b' ').filter(|&index| text[index] == b'"')
        }
        _ => None,
    }
}

/// The quote that closes the field opened at `open`, and whether doubled quotes lie between.
fn closing_quote(text: &[u8], open: usize) -> Option<(usize, bool)> {
    let (mut from, mut doubled) = (open + 1, false);
    loop {
        let quote = from + memchr(b'"', &text[from..])?;
        if text.get(quote + 1) != Some(&b'"') {
            return Some((quote, doubled));
        }
        (from, doubled) = (quote + 2, true);
    }
}

/// Whether the next quote after the one at `open` has a backslash before it.
pub fn escapes_quote(text: &[u8], open: usize) -> bool {
    memchr(b'"', &text[open + 1..]).is_some_and(|found| text[open + found] == b'\\')
}

/// A quoted field's content, unescaped in place, and the offset of the mark that ends it.
fn quoted(text: &mut [u8], length: usize, open: usize, marks: &mut Marks) -> Result<(Range<usize>, usize), OpenQuote> {
    let (close, doubled) = closing_quote(&text[..length], open).ok_or(OpenQuote(open))?;
    marks.skip_to(text, close);
    let end = marks.next(text);
    if text[close + 1..end].iter().any(|&byte| byte != b' ') {
        // Within a line this is text such as `"Weird Al" Yankovic`. Across lines it has swallowed rows.
        let spans_lines = memchr2(b'\n', b'\r', &text[open..close]).is_some();
        return if spans_lines || escapes_quote(text, open) { Err(OpenQuote(open)) } else { Ok((open..end, end)) };
    }
    if !doubled {
        return Ok((open + 1..close, end));
    }
    let (mut read, mut written) = (open + 1, open + 1);
    while read < close {
        // Up to the first quote of a pair; the second is passed over.
        let stop = memchr(b'"', &text[read..close]).map_or(close, |quote| read + quote + 1);
        text.copy_within(read..stop, written);
        (read, written) = (stop + 1, written + stop - read);
    }
    Ok((open + 1..written, end))
}

const WINDOW: usize = 64;

/// The offsets of delimiters and line ends, found a window at a time.
struct Marks {
    delimiter: u8,
    window: usize,
    bits: u64,
}

impl Marks {
    #[inline]
    fn at(text: &[u8], window: usize, delimiter: u8) -> Self {
        let (lanes, _) = text[window..window + WINDOW].as_chunks::<16>();
        let bits = lanes.iter().enumerate().fold(0, |bits, (index, lane)| {
            let is = |byte| u8x16::from_array(*lane).simd_eq(u8x16::splat(byte));
            bits | u64::from((is(delimiter) | is(b'\n') | is(b'\r')).to_bitmask()) << (16 * index)
        });
        Self { delimiter, window, bits }
    }

    #[inline]
    fn next(&mut self, text: &[u8]) -> usize {
        while self.bits == 0 {
            *self = Self::at(text, self.window + WINDOW, self.delimiter);
        }
        let mark = self.window + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        mark
    }

    fn skip_to(&mut self, text: &[u8], offset: usize) {
        match offset - self.window {
            within @ ..WINDOW => self.bits &= u64::MAX << within,
            _ => *self = Self::at(text, offset, self.delimiter),
        }
    }
}

/// The end of the record that covers offset `from`, in text that starts at a record. None if the text ends first.
pub fn record_end(text: &[u8], from: usize, delimiter: u8) -> Option<usize> {
    let line_end = |from: usize| Some(from + memchr2(b'\n', b'\r', text.get(from..)?)?);
    let (mut end, mut position) = (line_end(from)?, 0);
    while let Some(quote) = memchr(b'"', &text[position..end]).map(|found| position + found) {
        let before = text[..quote].iter().rfind(|&&byte| byte != b' ' || byte == delimiter);
        let opens = before.is_none_or(|&byte| byte == delimiter || byte == b'\n' || byte == b'\r');
        position = 1 + if opens { closing_quote(text, quote)?.0 } else { quote };
        if position > end {
            end = line_end(position)?;
        }
    }
    Some(end + 1 + usize::from(text[end] == b'\r' && *text.get(end + 1)? == b'\n'))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn fields(text: &[u8]) -> Result<Vec<Vec<Vec<u8>>>, OpenQuote> {
        let records = Records::split(text.to_vec(), b',')?;
        Ok(records.iter().map(|record| (0..record.len()).map(|index| record.raw(index).to_vec()).collect()).collect())
    }

    #[test]
    fn a_quote_inside_a_field_is_text_and_an_open_one_is_an_error() {
        assert_eq!(fields(b"5\" pipe,\"Al\" Y").unwrap(), [[&b"5\" pipe"[..], b"\"Al\" Y"]]);
        assert_eq!(fields(b"a,\"b\nc,d\n"), Err(OpenQuote(2)));
        assert_eq!(fields(b"a,\"b\nc,\"d\"\n"), Err(OpenQuote(2)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn what_the_csv_crate_writes_is_read_back(rows in vec(vec("[aé,\"\n\r]{0,70}", 2..5), 1..6), crlf: bool) {
            let terminator = if crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
            let mut writer = csv::WriterBuilder::new().flexible(true).terminator(terminator).from_writer(Vec::new());
            for row in &rows {
                writer.write_record(row).unwrap();
            }
            let expected: Vec<Vec<_>> = rows.into_iter().map(|row| row.into_iter().map(String::into_bytes).collect()).collect();
            prop_assert_eq!(fields(&writer.into_inner().unwrap()).unwrap(), expected);
        }

        #[test]
        fn cutting_at_a_record_end_changes_no_field(text in "[a ,,\"\n\r]{0,150}", from in 0..150usize) {
            let text = text.as_bytes();
            if let (Ok(whole), Some(end)) = (fields(text), record_end(text, from, b',')) {
                prop_assert_eq!([fields(&text[..end]).unwrap(), fields(&text[end..]).unwrap()].concat(), whole);
            }
        }
    }
}
