//! Rows that sum up other rows. They are held back by their label, and stay out only if their numbers agree.

use anyhow::Result;
use itertools::Itertools;
use sonde_protocol::Decimal;

use super::format;
use super::records::{Record, trim};
use crate::table::Column;

const OPENINGS: [&str; 15] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sub-total",
    "sum",
    "closing balance",
    "summe",
    "gesamt",
    "totaal",
    "totale",
    "zwischensumme",
    "итого",
    "合计",
    "合計",
];
const WHOLE_LABELS: [&str; 5] = ["all", "overall", "average", "mean", "avg"];
/// These cannot be checked, so they go only with a total or a mean that can.
const STATISTICS: &str =
    "sd std stdev stddev se sem cv cv% rsd var variance median min minimum max maximum range n count";
/// With more such rows in a block, the label is a value like any other.
pub const MAX_PER_BLOCK: usize = 500;
const CHECKED_COLUMNS: usize = 12;

pub struct Held {
    /// Its block, and where it starts there.
    pub place: (usize, usize),
    /// The rows of data before it.
    pub after: usize,
    pub cells: Vec<Vec<u8>>,
    pub is_labelled: bool,
}

#[inline]
pub fn is_labelled(record: Record) -> bool {
    let label = Some(trim(record.raw(0))).filter(|cell| !cell.is_empty()).unwrap_or_else(|| trim(record.raw(1)));
    let could_be = matches!(
        label,
        [b'T' | b't' | b'G' | b'g' | b'S' | b's' | b'A' | b'a' | b'O' | b'o' | b'M' | b'm' | b'Z' | 0xd0.., _, _, ..]
            | [.., b'l' | b'L']
            | [b'C' | b'c', b'l' | b'L', ..]
    );
    could_be && label.len() < 60 && has_label(label) && record.filled() > 1
}

fn has_label(label: &[u8]) -> bool {
    let is = |part: Option<&[u8]>, word: &str| part.is_some_and(|part| part.eq_ignore_ascii_case(word.as_bytes()));
    let opens = |word: &&str| {
        is(label.get(..word.len()), word) && label.get(word.len()).is_none_or(|next| b" :(".contains(next))
    };
    OPENINGS.iter().any(opens)
        || WHOLE_LABELS.iter().any(|word| is(Some(label), word))
        || is(label.get(label.len().saturating_sub(6)..), " total")
}

pub fn is_statistic(label: &[u8]) -> bool {
    STATISTICS.split(' ').any(|word| label.eq_ignore_ascii_case(word.as_bytes()))
}

impl Held {
    fn is_plain_total(&self) -> bool {
        self.cells.iter().take(2).any(|cell| OPENINGS.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes())))
    }

    fn is_mean(&self) -> bool {
        self.cells.iter().any(|cell| WHOLE_LABELS[2..].iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes())))
    }
}

/// For each held row of a sheet, whether it sums or averages the rows above it, those below it, or all of them.
/// `columns` has the sheet's columns in its own order, where they are numeric and kept, and `chunks` are its own.
pub fn verify(held: &[Held], columns: &[Option<&Column>], chunks: &[usize]) -> Result<Vec<bool>> {
    let (mut agreements, mut rows) = (vec![Vec::new(); held.len()], 0);
    for (position, column) in
        columns.iter().enumerate().filter_map(|(position, column)| Some((position, (*column)?))).take(CHECKED_COLUMNS)
    {
        // The sum and count of the values before each held row, and then of all.
        let (mut marks, mut reached, mut row) = (Vec::new(), (0.0, 0.0), 0);
        for &chunk in chunks {
            for value in column.chunks[chunk].load()?.numbers() {
                while held.get(marks.len()).is_some_and(|held| held.after == row) {
                    marks.push(reached);
                }
                reached = if value.is_nan() { reached } else { (reached.0 + value, reached.1 + 1.0) };
                row += 1;
            }
        }
        marks.resize(held.len() + 1, reached);
        rows = row;
        for (index, own) in held.iter().enumerate() {
            let cell = own.cells.get(position).map_or(&[][..], Vec::as_slice);
            let stated = [Decimal::Point, Decimal::Comma]
                .into_iter()
                .filter_map(|mark| format::number(cell, mark))
                .collect_vec();
            let before = index.checked_sub(1).map_or((0.0, 0.0), |previous| marks[previous]);
            let stretches = [((0.0, 0.0), reached), (before, marks[index]), (marks[index], marks[index + 1])];
            let is_mean = own.is_mean();
            let expected = stretches
                .into_iter()
                .filter(|(from, to)| to.1 - from.1 >= 2.0)
                .map(|(from, to)| (to.0 - from.0) / if is_mean { to.1 - from.1 } else { 1.0 });
            // Cells are often rounded for display while their total is not.
            let tolerance = if is_mean {
                1e-2
            } else if own.is_plain_total() && held.len() == 1 && own.after == row && reached.1 >= 4.0 {
                // A total that was typed under a table may have missed a later change.
                0.1
            } else if own.is_labelled {
                2e-3
            } else {
                1e-9
            };
            let agrees = expected
                .filter(|&sum| sum != 0.0)
                .any(|sum| stated.iter().any(|stated| (stated - sum).abs() <= tolerance * sum.abs()));
            agreements[index].extend((!stated.is_empty()).then_some(agrees));
        }
    }
    let is_unchecked = |own: &Held| {
        columns.iter().all(Option::is_none)
            && held.len() == 1
            && own.is_labelled
            && own.cells.iter().any(|cell| format::is_typed(cell))
    };
    // A lone "Average" among the rows is a grade, as between "Good" and "Poor".
    let is_grade = |own: &Held| held.len() == 1 && own.is_mean() && (1..rows).contains(&own.after);
    let checked = held.iter().zip(agreements).map(|(own, agreements)| {
        let agrees = agreements.contains(&true) && (own.is_labelled || !agreements.contains(&false));
        agrees && !is_grade(own) || is_unchecked(own)
    });
    let checked = checked.collect_vec();
    let ends_in_summary = held.iter().zip(&checked).any(|(own, &is_total)| is_total && own.after == rows);
    let verdicts = held.iter().zip(checked);
    let verdicts = verdicts
        .map(|(own, is_total)| if is_statistic(&own.cells[0]) { ends_in_summary } else { is_total })
        .collect_vec();
    // Where most such rows are data, one that agrees does so by chance, unless it ends the table.
    let are_mostly_data = 2 * verdicts.iter().filter(|&&is_total| is_total).count() < held.len();
    Ok(verdicts
        .iter()
        .enumerate()
        .map(|(index, &is_total)| is_total && (!are_mostly_data || index + 1 == held.len()))
        .collect())
}
