use itertools::Itertools;

use super::records::{OpenQuote, Records};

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
    let present = DELIMITERS.into_iter().filter(|delimiter| head.contains(delimiter));
    let even = present.map(|delimiter| (delimiter, even_lines(head, delimiter))).filter(|&(_, lines)| lines > 0);
    match &even.max_set_by_key(|&(_, lines)| lines)[..] {
        [] => NONE,
        [(only, _)] => *only,
        tied => {
            let sniffed = csv_nose::Sniffer::new().sniff_bytes(head).ok().map(|found| found.dialect.delimiter);
            sniffed.filter(|sniffed| tied.iter().any(|(delimiter, _)| delimiter == sniffed)).unwrap_or(tied[0].0)
        }
    }
}

/// How many lines have the commonest number of fields, if most lines have several.
fn even_lines(head: &[u8], delimiter: u8) -> usize {
    let split = |end: usize| Records::split(head[..end].to_vec(), delimiter);
    let Ok(records) = split(head.len()).or_else(|OpenQuote(offset)| split(offset)) else { return 0 };
    let widths = records.iter().filter(|record| !record.is_blank()).map(super::records::Record::len).collect_vec();
    let split_lines = widths.iter().filter(|&&width| width > 1).counts();
    let is_table = widths.first() > Some(&1) || 3 * split_lines.values().sum::<usize>() > widths.len();
    split_lines.into_values().max().filter(|_| is_table).unwrap_or(0)
}
