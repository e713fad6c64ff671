//! Finds the table among what people put around it: titles above, units under the header, totals and notes below.

use std::collections::HashSet;

use anyhow::{Context, Result};
use itertools::Itertools;
use sonde_protocol::{Reading, head};
use unicode_normalization::UnicodeNormalization;

use super::format::{is_null_spelling, is_typed};
use super::records::{Record, Records, trim};
use super::totals;
use crate::read::{check_width, names};
use crate::vocabulary::is_unit;

const HEAD_RECORDS: usize = 200;
const MAX_TITLE_RECORDS: usize = 40;
const MAX_FOOTER_RECORDS: usize = 12;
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
    /// Whether rows that are called totals are held back, and where the last rows start if they look like a summary.
    pub holds_totals: bool,
    pub summary: Option<usize>,
    /// Held rows that proved to be data.
    pub released: HashSet<(usize, usize)>,
    /// Not just a few lines of prose.
    pub is_table: bool,
    pub notes: Vec<String>,
    header: Vec<Vec<u8>>,
}

impl Layout {
    /// Files that were joined end to end repeat their header.
    #[inline]
    pub fn is_header(&self, record: Record) -> bool {
        self.header.len() > 1 && trim(record.raw(0)) == self.header[0] && record.cells().eq(&self.header)
    }
}

/// `tail` is the last block, when that is not also the first.
pub fn find(head: &Records, tail: Option<&Records>, reading: &Reading, is_spooled: bool) -> Result<Layout> {
    // Instruments write comments by the hundred. The last of them may be the header.
    let comments = head.iter().position(|row| !row.is_blank() && !row.is_comment());
    let preamble =
        comments.filter(|&lines| lines >= MAX_TITLE_RECORDS && !are_rows(head, lines)).map_or(0, |lines| lines - 1);
    let top = head.iter().take(preamble + HEAD_RECORDS + usize::from(reading.header_line.unwrap_or(0))).collect_vec();
    top.iter().try_for_each(|row| {
        check_width(row.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1).max(row.len() / 10))
    })?;
    let body = Body::of(&top[preamble..]).context("the file is empty")?;
    let mut notes = Vec::new();
    let (header, first_row) = match reading.header_line.map(usize::from) {
        Some(0) => (None, 0),
        Some(line) => {
            // A quoted title may run over several lines. In a workbook, a line is a row.
            let lines = |row: &Record| {
                1 + if is_spooled { 0 } else { row.cells().map(|cell| memchr::memchr_iter(b'\n', cell).count()).sum() }
            };
            let header = top
                .iter()
                .scan(0, |passed, row| Some(std::mem::replace(passed, *passed + lines(row))))
                .position(|above| above + 1 >= line);
            header.map(|header| (Some(header), header + 1)).context("headerLine is past the end")?
        }
        None => body.find_header(&top, preamble, &mut notes),
    };
    let mut labels = header.map_or_else(|| vec![String::new(); body.width], |header| header_labels(&top, header));
    let rows = || top[first_row..].iter().filter(|row| !row.is_blank());
    if rows().count() > 1
        && rows().all(|row| row.len() == labels.len() + 1 && !trim(row.raw(labels.len())).is_empty())
        && rows().map(|row| row.raw(0)).all_unique()
        && !rows().any(|row| row.has_escape())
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
        holds_totals: reading.footer_rows.is_none(),
        summary: None,
        released: HashSet::new(),
        is_table: rows().filter(|row| row.filled() > 1).count() > 1 || body.typed.contains(&true) && rows().count() > 4,
        header: header.map(|header| top[header].cells().map(<[u8]>::to_vec).collect()).unwrap_or_default(),
        notes,
    };
    let bottom = tail.unwrap_or(head).iter().filter(|row| tail.is_some() || row.offset >= layout.start).collect_vec();
    find_footer(&mut layout, &bottom, reading);
    Ok(layout)
}

/// Whether the first `lines` only look like comments, as `# 1,2,3` does above `4,5,6`.
fn are_rows(head: &Records, lines: usize) -> bool {
    let has_figures = |row: Record| row.len() > 1 && row.cells().skip(1).any(is_typed);
    head.iter().take(lines + 1).all(has_figures) && head.iter().take(lines + 1).map(Record::len).all_equal()
}

/// As `# time,mass` does. Prose such as `# Oslo, Norway` has a space after each comma, so with those the row `below`
/// must be plainly one of units.
fn reads_as_names(comment: Record, below: Record) -> bool {
    let first = String::from_utf8_lossy(comment.raw(0));
    let starts_with_name = !first.contains([':', '=']) && first.trim_start_matches('#').split_whitespace().count() <= 2;
    starts_with_name && (!comment.raw(1).starts_with(b" ") || spells_units(below))
}

/// Single letters are as likely to be names.
fn spells_units(row: Record) -> bool {
    let cells = row.cells().map(|cell| String::from_utf8_lossy(cell)).collect_vec();
    cells.iter().all(|cell| is_unit(cell)) && cells.iter().any(|cell| cell.len() > 1)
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
        !cells.is_empty() && cells.iter().all(|cell| is_typed(cell) || is_null_spelling(cell))
    }

    /// Whether a row of values names columns, as years, dates or 0, 1, 2 do above values of another kind.
    fn are_names(&self, row: Record, next: Option<&Record>) -> bool {
        let (cells, below) = (self.in_typed(row), next.map(|&next| self.in_typed(next)).unwrap_or_default());
        let whole = |cells: &[&[u8]]| {
            cells.iter().map(|cell| str::from_utf8(cell).ok()?.parse().ok()).collect::<Option<Vec<u16>>>()
        };
        let are_years =
            |cells: &[&[u8]]| whole(cells).is_some_and(|years| years.iter().all(|year| (1900..2100).contains(year)));
        let are_dates = |cells: &[&[u8]]| cells.iter().all(|cell| super::format::is_date(cell));
        let counts_up = |least| {
            whole(&cells).is_some_and(|numbers| {
                numbers.len() >= least && numbers[0] <= 1 && numbers.windows(2).all(|pair| pair[0] + 1 == pair[1])
            })
        };
        cells.iter().all_unique()
            && (are_years(&cells) && !are_years(&below)
                || are_dates(&cells) && !are_dates(&below)
                || counts_up(if trim(row.raw(0)).is_empty() { 2 } else { 3 }))
    }

    /// Whether the row under the header says what the numbers are in, and nothing in the other columns.
    fn is_units(&self, row: Record) -> bool {
        let mut others = row.cells().zip(&self.typed).filter(|(_, typed)| !**typed).map(|(cell, _)| cell);
        let is_bare = others
            .all(|cell| cell.is_empty() || is_null_spelling(cell) || cell.starts_with(b"(") || cell.starts_with(b"["));
        self.labels(row) >= 3 || is_bare && self.labels(row) >= if self.typed.contains(&false) { 1 } else { 2 }
    }

    /// The header, if there is one, and the first row of data.
    fn find_header(&self, top: &[Record], preamble: usize, notes: &mut Vec<String>) -> (Option<usize>, usize) {
        let near = &top[..top.len().min(preamble + MAX_TITLE_RECORDS)];
        let first_filled = top.iter().position(|row| !row.is_blank()).unwrap_or(0);
        // Export details such as `Period,2024` can be as wide as a narrow table, but do not name each of its numbers.
        let typed = self.typed.iter().filter(|&&typed| typed).count();
        let names_numbers = |index: usize| self.labels(top[index]) * 10 >= typed.max(1) * 8 && self.spans(top[index]);
        let leads_data =
            |index: usize| names_numbers(index) && top.get(index + 1).is_some_and(|&next| self.is_data(next));
        let spanning = (preamble..near.len()).find(|&index| self.spans(top[index]));
        let mut header =
            spanning.or_else(|| (near.len()..top.len()).find(|&index| leads_data(index))).unwrap_or(first_filled);
        // A comment such as `# Site: Oslo, Norway` can be as wide as the table.
        let below_comments = (header..top.len()).find(|&index| !top[index].is_comment() && !top[index].is_blank());
        if let Some(below) = below_comments.filter(|&index| leads_data(index) && top[index].filled() >= self.used)
            && !(below == header + 1 && names_numbers(header) && reads_as_names(top[header], top[below]))
        {
            header = below;
        }
        let is_set_apart = |index: usize| {
            top[index - 1].is_blank()
                || typed > 1 && !names_numbers(header) && top[header].filled() < top[index].filled()
        };
        if !leads_data(header)
            && let Some(later) = (header + 1..near.len()).find(|&index| {
                names_numbers(index) && is_set_apart(index) && top[index].filled() >= top[header].filled()
            })
        {
            header = if top[later].cells().eq(top[header].cells()) { header } else { later };
        }
        let mut first_row = header + 1;
        if let Some(&next) = top.get(first_row).filter(|&&next| self.labels(next) > 0 && !self.is_data(top[header])) {
            let recurs = |label: &&[u8]| top[first_row + 1..].iter().any(|&row| self.in_typed(row).contains(label));
            let repeats_names =
                !top[header].cells().filter(|cell| !cell.is_empty()).all_unique() && next.cells().all_unique();
            if self.labels(next) > 1 && (top[header].filled() < next.filled() || repeats_names) {
                (header, first_row) = (header + 1, first_row + 1);
            } else if self.is_units(next)
                && !self.in_typed(next).iter().filter(|cell| !is_null_spelling(cell)).any(recurs)
            {
                first_row += 1;
                notes.push(format!("Line {first_row} holds units or labels, not data, and was passed over."));
            }
        }
        if self.is_data(top[header]) {
            if self.are_names(top[header], top.get(first_row)) {
                notes.push("The first row holds numbers or dates, which were taken for the columns' names. Set reading.headerLine to 0 if they are data.".into());
            } else if let Some(above) =
                header.checked_sub(1).filter(|&above| !top[above].is_blank() && !top[above].raw(0).starts_with(b"#"))
            {
                // A narrower line right above the data is its header, and the file is broken.
                return (Some(above), header);
            } else {
                notes.push(
                    "The first row is data, so the columns were numbered. Set reading.headerLine to change that."
                        .into(),
                );
                return (None, header);
            }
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
    let is_lone = |row: Record| layout.names.len() > 1 && row.filled() == 1 && !row.cells().any(is_typed);
    let lone =
        filled.iter().skip(1).rev().take(MAX_FOOTER_RECORDS).take_while(|&&index| is_lone(bottom[index])).count();
    let opens_footnotes = |&kept: &usize| {
        let (row, above) = (bottom[filled[kept]], bottom[filled[kept] - 1]);
        let is_prose = text(row).is_some_and(|text| {
            FOOTNOTE_STARTS.iter().any(|start| {
                text.strip_prefix(start).is_some_and(|rest| {
                    !(start.ends_with(char::is_alphabetic)
                        && rest.trim_start_matches('s').starts_with(char::is_alphabetic))
                })
            })
        });
        above.is_blank() || totals::is_labelled(above) || is_prose && (row.len() == 1 || layout.names.len() > 2)
    };
    let kept = (filled.len() - lone..filled.len()).find(opens_footnotes).unwrap_or(filled.len());
    layout.end = end_before(kept);
    if kept < filled.len() {
        let lines = filled.len() - kept;
        layout.notes.push(format!(
            "Footnote lines below the table were passed over: {lines}. Set reading.footerRows to change that."
        ));
    }
    let last = kept.checked_sub(1).filter(|&last| last > 1).map(|last| bottom[filled[last]]);
    let bare_total =
        last.filter(|last| trim(last.raw(0)).is_empty() && last.cells().all(|cell| cell.is_empty() || is_typed(cell)));
    let closing = filled[..kept].iter().rev().take(MAX_FOOTER_RECORDS).map(|&index| bottom[index]);
    let closing =
        closing.take_while(|&row| totals::is_labelled(row) || totals::is_statistic(trim(row.raw(0)))).collect_vec();
    // One such label above a total is as likely a state or a pupil.
    let labelled = closing.iter().copied().filter(|&row| totals::is_labelled(row)).collect_vec();
    let statistics =
        labelled.last().and(if closing.len() > labelled.len() + 1 { closing.last() } else { labelled.last() }).copied();
    layout.summary = bare_total.or(statistics).map(|first| first.offset);
}
