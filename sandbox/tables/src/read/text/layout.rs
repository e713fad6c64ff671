//! Finds the table among what people put around it: titles above, units under the header, totals and notes below.

use anyhow::{Context, Result};
use itertools::Itertools;
use sonde_protocol::{Reading, head};
use unicode_normalization::UnicodeNormalization;

use super::format::{is_null_spelling, is_typed};
use super::records::{Record, Records, trim};
use crate::read::names;

const HEAD_RECORDS: usize = 200;
const MAX_TITLE_RECORDS: usize = 40;
const MAX_FOOTER_RECORDS: usize = 12;
const TOTAL_LABELS: [&str; 12] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "totaal",
    "totale",
    "total général",
    "итого",
    "合计",
    "合計",
];
const FOOTNOTE_STARTS: [&str; 12] =
    ["source", "note", "generated", "exported", "printed", "end of", "rows", "(", "*", "#", "```", "©"];

pub struct Layout {
    pub names: Vec<String>,
    /// Which columns had no name. One that also has no values is only a margin.
    pub unnamed: Vec<bool>,
    /// Fields up to the last name; a row may leave out the rest.
    pub required_width: usize,
    /// Where data starts in the first block, and ends in the last.
    pub start: usize,
    pub end: usize,
    pub total: Option<TotalRow>,
    /// Not just a few lines of prose.
    pub is_table: bool,
    pub notes: Vec<String>,
    header: Vec<Vec<u8>>,
}

/// A last row that is left out of the data if it proves to hold the columns' sums.
pub struct TotalRow {
    pub cells: Vec<Vec<u8>>,
    pub is_labelled: bool,
    /// Where the data ends if it does not.
    pub end: usize,
}

impl Layout {
    /// Files that were joined end to end repeat their header.
    #[inline]
    pub fn is_header(&self, record: Record) -> bool {
        self.header.len() > 1 && trim(record.raw(0)) == self.header[0] && record.cells().eq(&self.header)
    }
}

/// `tail` is the last block, when that is not also the first.
pub fn find(head: &Records, tail: Option<&Records>, reading: &Reading) -> Result<Layout> {
    let top = head.iter().take(HEAD_RECORDS + usize::from(reading.header_line.unwrap_or(0))).collect_vec();
    let body = Body::of(&top).context("the file is empty")?;
    let mut notes = Vec::new();
    let (header, first_row) = match reading.header_line.map(usize::from) {
        Some(0) => (None, 0),
        Some(line) => {
            (Some(line - 1).filter(|_| line <= top.len()).context("headerLine is past the end")?.into(), line)
        }
        None => body.find_header(&top, &mut notes),
    };
    let mut labels = header.map_or_else(|| vec![String::new(); body.width], |header| header_labels(&top, header));
    let rows = || top[first_row..].iter().filter(|row| !row.is_blank());
    if rows().count() > 1
        && rows().all(|row| row.len() == labels.len() + 1 && !trim(row.raw(labels.len())).is_empty())
        && rows().map(|row| row.raw(0)).all_unique()
    {
        notes.push("Each row has one field more than the header. The first was read as the row's name.".into());
        labels.insert(0, "row".into());
    }
    let names = names::unique(
        labels.iter().enumerate().map(
            |(index, label)| {
                if label.is_empty() { format!("column_{}", index + 1) } else { label.clone() }
            },
        ),
    );
    for (label, name) in labels.iter().zip(&names).filter(|(label, name)| !label.is_empty() && label != name) {
        notes.push(format!("The name {label:?} is repeated, so a later column is called {name:?}."));
    }
    let mut layout = Layout {
        required_width: labels.iter().rposition(|label| !label.is_empty()).map_or(labels.len(), |last| last + 1),
        unnamed: labels.iter().map(String::is_empty).collect(),
        names,
        start: top.get(first_row).map_or(usize::MAX, |row| row.offset),
        end: usize::MAX,
        total: None,
        is_table: rows().filter(|row| row.filled() > 1).count() > 1 || body.typed.contains(&true) && rows().count() > 4,
        header: header.map(|header| top[header].cells().map(<[u8]>::to_vec).collect()).unwrap_or_default(),
        notes,
    };
    let bottom = tail.unwrap_or(head).iter().filter(|row| tail.is_some() || row.offset >= layout.start).collect_vec();
    find_footer(&mut layout, &bottom, reading);
    Ok(layout)
}

/// What the rows near the top have in common.
struct Body {
    width: usize,
    /// How many columns hold anything.
    used: usize,
    /// Which columns hold numbers or dates.
    typed: Vec<bool>,
}

impl Body {
    fn of(top: &[Record]) -> Option<Self> {
        let filled = top.iter().filter(|row| !row.is_blank()).collect_vec();
        let widths = filled.iter().map(|row| row.len()).counts();
        let is_single = widths.len() == 1;
        let (_, width) =
            widths.into_iter().map(|(width, rows)| (rows * usize::from(width > 1 || is_single), width)).max()?;
        let rows = filled.into_iter().filter(|row| row.len() == width).collect_vec();
        let cells = |column: usize| rows.iter().map(move |row| trim(row.raw(column))).filter(|cell| !cell.is_empty());
        let is_typed_column = |column| {
            let values = cells(column).filter(|cell| !is_null_spelling(cell)).skip(1).take(40).collect_vec();
            !values.is_empty() && 3 * values.iter().filter(|cell| is_typed(cell)).count() >= 2 * values.len()
        };
        let used = (0..width).filter(|&column| cells(column).next().is_some()).count();
        Some(Self { width, used, typed: (0..width.min(crate::read::MAX_COLUMNS)).map(is_typed_column).collect() })
    }

    fn spans(&self, row: Record) -> bool {
        let leads_with_index = trim(row.raw(0)).is_empty() && row.filled() + 1 == self.used;
        let is_comment = row.raw(0).starts_with(b"#") && row.len() != self.width || row.raw(0).starts_with(b"sep=");
        let is_wide = row.len() >= self.width || row.len() + 1 == self.width && row.len() > 1;
        !row.is_blank() && !is_comment && is_wide && (2 * row.filled() > self.used || leads_with_index)
    }

    /// A row's values in the columns that hold numbers or dates.
    fn in_typed<'a>(&self, row: Record<'a>) -> Vec<&'a [u8]> {
        let cells = row.cells().zip(&self.typed).filter(|(cell, typed)| **typed && !cell.is_empty());
        cells.map(|(cell, _)| cell).collect()
    }

    /// How many labels a row has where others have numbers, if it has no number there.
    fn labels(&self, row: Record) -> usize {
        let cells = self.in_typed(row);
        if cells.iter().any(|cell| is_typed(cell)) {
            0
        } else {
            cells.iter().filter(|cell| !is_null_spelling(cell)).count()
        }
    }

    fn is_data(&self, row: Record) -> bool {
        let cells = self.in_typed(row);
        let years: Option<Vec<u16>> = cells.iter().map(|cell| str::from_utf8(cell).ok()?.parse().ok()).collect();
        let counts_up = years.is_some_and(|years| {
            let are_years = years.iter().all(|year| (1900..2100).contains(year)) && years.iter().all_unique();
            years.len() > 1
                && (are_years
                    || years.len() > 2 && years.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1])))
        });
        let are_periods = cells.len() > 2 && cells.iter().all(|cell| super::format::is_date(cell));
        !cells.is_empty()
            && cells.iter().all(|cell| is_typed(cell) || is_null_spelling(cell))
            && !counts_up
            && !are_periods
    }

    /// The header, if there is one, and the first row of data.
    fn find_header(&self, top: &[Record], notes: &mut Vec<String>) -> (Option<usize>, usize) {
        let near = &top[..top.len().min(MAX_TITLE_RECORDS)];
        let first_filled = top.iter().position(|row| !row.is_blank()).unwrap_or(0);
        let mut header = near.iter().position(|&row| self.spans(row)).unwrap_or(first_filled);
        // Export details such as `Period,2024` can be as wide as a narrow table; a blank line sets them apart.
        let after_gap = (header + 2..near.len()).find(|&index| top[index - 1].is_blank() && !top[index].is_blank());
        if let Some(later) = after_gap.filter(|&later| {
            let (row, earlier) = (top[later], top[header]);
            let is_new = row.filled() >= earlier.filled() && !row.cells().eq(earlier.cells());
            let only_details = top[header..later].iter().all(|above| above.filled() <= 2);
            self.spans(row) && is_new && only_details && self.labels(row) > 0
        }) {
            header = later;
        }
        let mut first_row = header + 1;
        if let Some(&next) = top.get(first_row).filter(|&&next| self.labels(next) > 1 && !self.is_data(top[header])) {
            let recurs = |label: &&[u8]| top[first_row + 1..].iter().any(|&row| self.in_typed(row).contains(label));
            let has_gaps = top[header].filled() < next.filled();
            if has_gaps
                || !top[header].cells().filter(|cell| !cell.is_empty()).all_unique() && next.cells().all_unique()
            {
                (header, first_row) = (header + 1, first_row + 1);
            } else if !self.in_typed(next).iter().any(recurs) {
                first_row += 1;
                notes.push(format!("Line {first_row} holds units or labels, not data, and was passed over."));
            }
        }
        if self.is_data(top[header]) {
            // A narrower line right above the data is its header, and the file is broken.
            if let Some(above) =
                header.checked_sub(1).filter(|&above| !top[above].is_blank() && !top[above].raw(0).starts_with(b"#"))
            {
                return (Some(above), header);
            }
            notes.push(
                "The first row is data, so the columns were numbered. Set reading.headerLine to change that.".into(),
            );
            return (None, header);
        }
        if header > first_filled {
            let line = header + 1;
            notes.push(format!("The header is on line {line}; the title rows above it were passed over. Set reading.headerLine to change that."));
        }
        (Some(header), first_row)
    }
}

fn header_labels(top: &[Record], header: usize) -> Vec<String> {
    let spelled =
        |cell: &[u8]| head(&String::from_utf8_lossy(cell).nfc().collect::<String>().split_whitespace().join(" "), 256);
    let labels = top[header].cells().map(spelled).collect_vec();
    let Some(&above) = header.checked_sub(1).map(|above| &top[above]).filter(|above| above.filled() > 1) else {
        return labels;
    };
    // Names of groups above the header tell apart the names that repeat, and stand in for those that are missing.
    let (counts, mut group) = (labels.iter().counts(), String::new());
    let qualify = |(index, label): (usize, &String)| {
        let own = spelled(trim(above.raw(index)));
        if !own.is_empty() {
            group.clone_from(&own);
        }
        match counts[label] {
            _ if label.is_empty() => own,
            1 => label.clone(),
            _ => format!("{group} {label}").trim().to_owned(),
        }
    };
    labels.iter().enumerate().map(qualify).collect()
}

fn find_footer(layout: &mut Layout, bottom: &[Record], reading: &Reading) {
    let filled = bottom.iter().positions(|row| !row.is_blank()).collect_vec();
    let offset = |index: usize| bottom.get(index).map_or(usize::MAX, |row| row.offset);
    let end_before = |kept: usize| kept.checked_sub(1).map_or(0, |last| offset(filled[last] + 1));
    if let Some(rows) = reading.footer_rows {
        layout.end = end_before(filled.len().saturating_sub(rows.into()));
        return;
    }
    let text = |row: Record| {
        row.cells().find(|cell| !cell.is_empty()).map(|cell| String::from_utf8_lossy(cell).to_lowercase())
    };
    let is_labelled_total = |row| {
        text(row).is_some_and(|text| TOTAL_LABELS.contains(&text.trim_end_matches([':', ' ']))) && row.filled() > 1
    };
    let is_lone = |row: Record| layout.names.len() > 1 && row.filled() == 1 && !row.cells().any(is_typed);
    let lone =
        filled.iter().skip(1).rev().take(MAX_FOOTER_RECORDS).take_while(|&&index| is_lone(bottom[index])).count();
    let opens_footnotes = |&kept: &usize| {
        let (row, above) = (bottom[filled[kept]], bottom[filled[kept] - 1]);
        let is_prose = text(row).is_some_and(|text| FOOTNOTE_STARTS.iter().any(|start| text.starts_with(start)));
        above.is_blank() || is_labelled_total(above) || is_prose && (row.len() == 1 || layout.names.len() > 2)
    };
    let kept = (filled.len() - lone..filled.len()).find(opens_footnotes).unwrap_or(filled.len());
    layout.end = end_before(kept);
    if kept < filled.len() {
        let lines = filled.len() - kept;
        layout.notes.push(format!(
            "Footnote lines below the table were passed over: {lines}. Set reading.footerRows to change that."
        ));
    }
    if let Some(last) = kept.checked_sub(1).filter(|&last| last > 1).map(|last| bottom[filled[last]]) {
        let is_bare_sums = trim(last.raw(0)).is_empty() && last.cells().all(|cell| cell.is_empty() || is_typed(cell));
        if is_labelled_total(last) || is_bare_sums {
            let cells = last.cells().map(<[u8]>::to_vec).collect();
            layout.total = Some(TotalRow { cells, is_labelled: !is_bare_sums, end: layout.end });
            layout.end = end_before(kept - 1);
        }
    }
}
