use itertools::Itertools;

use super::format::is_typed;
use super::records::{OpenQuote, Record, Records};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// A byte that text does not hold, for a file of one column.
const NONE: u8 = 0x1f;

/// The delimiter of a file that starts with `head`.
///
/// The sniffer alone would split a column of names at spaces and one of dates at slashes. So it chooses only among
/// the usual delimiters that give the most lines the same number of fields.
pub fn delimiter(head: &[u8]) -> u8 {
    if let [b's', b'e', b'p', b'=', declared, b'\r' | b'\n', ..] = head {
        return *declared;
    }
    let sniffed = || csv_nose::Sniffer::new().sniff_bytes(head).ok().map(|found| found.dialect.delimiter);
    let present = DELIMITERS.into_iter().filter(|delimiter| head.contains(delimiter));
    let splits = present.filter_map(|delimiter| Split::of(head, delimiter)).collect_vec();
    // Under the wrong delimiter a quoted field falls into lines, and those must not outvote the rows.
    let is_row = |record: &Record| splits.iter().all(|split| split.allows_a_row_at(record.offset));
    let even = splits
        .iter()
        .map(|split| (split.delimiter, even_lines(&split.records.iter().filter(is_row).collect_vec(), split.delimiter)))
        .filter(|&(_, lines)| lines > 0);
    // Commas also turn up in numbers and in prose, so they lose a tie.
    match &even.max_set_by_key(|&(delimiter, lines)| (lines, delimiter != b','))[..] {
        [] if Split::of(head, b' ').is_some_and(|split| is_spaced(&split.records)) && sniffed() == Some(b' ') => b' ',
        [] => NONE,
        [(only, _)] => *only,
        tied => sniffed().filter(|sniffed| tied.iter().any(|(delimiter, _)| delimiter == sniffed)).unwrap_or(tied[0].0),
    }
}

/// The head under one delimiter, up to the first quote that is not closed.
struct Split {
    delimiter: u8,
    records: Records,
    starts: Vec<usize>,
    end: usize,
}

impl Split {
    fn of(head: &[u8], delimiter: u8) -> Option<Self> {
        let up_to = |end: usize| Records::split(head[..end].to_vec(), delimiter).map(|records| (records, end));
        let (records, end) = up_to(head.len()).or_else(|OpenQuote(offset)| up_to(offset)).ok()?;
        let starts = records.iter().map(|record| record.offset).collect();
        Some(Self { delimiter, records, starts, end })
    }

    fn allows_a_row_at(&self, offset: usize) -> bool {
        offset >= self.end || self.starts.binary_search(&offset).is_ok()
    }
}

/// How many lines have the commonest number of fields, if most lines have several.
fn even_lines(records: &[Record], delimiter: u8) -> usize {
    let lines = || records.iter().copied().filter(|record| !record.is_blank() && !record.is_comment());
    let widths = lines().map(Record::len).collect_vec();
    let split_lines = widths.iter().filter(|&&width| width > 1).counts();
    let is_number = |record: Record| {
        record.len() <= 2
            && record.cells().all(|cell| cell.iter().all(|byte| byte.is_ascii_digit() || b"-.".contains(byte)))
    };
    let is_one_column = widths.first() == Some(&1)
        && (3 * split_lines.values().sum::<usize>() <= widths.len()
            || delimiter == b',' && lines().skip(1).all(is_number));
    split_lines.into_values().max().filter(|_| !is_one_column).unwrap_or(0)
}

/// Names with spaces are no table, but several names over rows of numbers are.
fn is_spaced(records: &Records) -> bool {
    let lines = records.iter().take(20).collect_vec();
    lines.len() > 2
        && lines[0].len() > 1
        && lines[1..]
            .iter()
            .all(|row| (lines[0].len()..=lines[0].len() + 1).contains(&row.len()) && row.cells().any(is_typed))
}
