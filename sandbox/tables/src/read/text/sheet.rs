use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use sonde_protocol::{ColumnType, Reading};

use super::layout::{self, Layout};
use super::records::{OpenQuote, Record, Records, escapes_quote, record_end};
use super::totals::{self, Held};
use super::{dialect, utf8_file};
use crate::Shelf;
use crate::read::{MAX_ROW_BYTES, check_width, names};
use crate::shelf::Extent;

const HEAD_BYTES: usize = 64 << 10;
const ESCAPES: &str = "a backslash is no escape in CSV; export the file with fields quoted and their quotes doubled";

/// UTF-8 text in blocks of whole records, and which of those are data.
pub struct Sheet {
    pub(super) blocks: Vec<Extent>,
    pub(super) delimiter: u8,
    pub(super) columns: Vec<DeclaredColumn>,
    /// None where every record is data.
    pub(super) layout: Option<Layout>,
    /// Numbers were spelled by Sonde or a database, always with a point.
    pub(super) has_plain_numbers: bool,
    /// Text that could pass for a number is marked as text.
    pub(super) is_spooled: bool,
    pad_short_rows: bool,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct DeclaredColumn {
    pub name: String,
    /// The type that a database enforces.
    pub kind: Option<ColumnType>,
    pub description: Option<String>,
}

impl DeclaredColumn {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}

impl Sheet {
    pub fn open(path: &Path, reading: &Reading, shelf: &Shelf) -> Result<Self> {
        let (file, note) = utf8_file(path, reading, shelf)?;
        let mut whole = whole_of(file)?;
        let mut head = Extent { bytes: whole.bytes.min(HEAD_BYTES), ..whole.clone() }.read::<u8>()?;
        if head.starts_with("\u{feff}".as_bytes()) {
            head.drain(..3);
            (whole.offset, whole.bytes) = (3, whole.bytes - 3);
        }
        let controls = head.iter().filter(|&&byte| byte < 9).count();
        ensure!(controls * 50 <= head.len().max(1000), "this is not text, nor any format that Sonde reads");
        let delimiter = match reading.delimiter.as_deref().map(str::as_bytes) {
            None => dialect::delimiter(&head),
            Some(&[delimiter]) if !b"\"\r\n".contains(&delimiter) => delimiter,
            Some(_) => bail!("the delimiter must be one ASCII character, and no quote or line end"),
        };
        let lines = head.split(|&byte| byte == b'\n' || byte == b'\r').take(50);
        let width = lines.map(|line| memchr::memchr_iter(delimiter, line).count()).max().unwrap_or(0);
        let mut sheet = Self::laid_out(cut(whole, delimiter, width)?, delimiter, reading, false)?;
        sheet.notes.extend(note);
        Ok(sheet)
    }

    pub fn declared(csv: File, columns: Vec<DeclaredColumn>) -> Result<Self> {
        Ok(Self { is_spooled: false, ..Self::of_records(cut(whole_of(csv)?, b',', columns.len())?, columns)? })
    }

    pub(super) fn of_records(blocks: Vec<Extent>, mut columns: Vec<DeclaredColumn>) -> Result<Self> {
        check_width(columns.len())?;
        let names = names::unique(columns.iter().map(|column| column.name.clone()));
        columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name);
        let notes = Vec::new();
        Ok(Self {
            blocks,
            delimiter: b',',
            columns,
            layout: None,
            has_plain_numbers: true,
            is_spooled: true,
            pad_short_rows: true,
            notes,
        })
    }

    pub(super) fn laid_out(blocks: Vec<Extent>, delimiter: u8, reading: &Reading, is_spooled: bool) -> Result<Self> {
        let mut sheet = Self::of_records(blocks, Vec::new())?;
        (sheet.delimiter, sheet.has_plain_numbers, sheet.pad_short_rows) =
            (delimiter, is_spooled, reading.pad_short_rows);
        sheet.is_spooled = is_spooled;
        let last = sheet.blocks.len() - 1;
        let (head, tail) = (sheet.records(0)?, (last > 0).then(|| sheet.records(last)).transpose()?);
        let layout = layout::find(&head, tail.as_ref(), reading, is_spooled)?;
        check_width(layout.names.len())?;
        sheet.columns = layout.names.iter().map(|name| DeclaredColumn::named(name)).collect();
        sheet.layout = Some(layout);
        Ok(sheet)
    }

    /// Small enough to stay in a core's cache, unless that would leave a wide table few rows in each.
    pub(super) fn block_bytes(width: usize) -> usize {
        (width << 12).clamp(512 << 10, 8 << 20)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// Files from such different places may not share a decimal mark.
    pub fn has_semicolons(&self) -> bool {
        self.delimiter == b';'
    }

    pub fn holds_a_table(&self) -> bool {
        self.layout.as_ref().is_none_or(|layout| layout.is_table)
    }

    pub(super) fn records(&self, block: usize) -> Result<Records> {
        Records::split(self.blocks[block].read()?, self.delimiter).map_err(|OpenQuote(offset)| {
            let is_escaped = self.blocks[block].read::<u8>().is_ok_and(|text| escapes_quote(&text, offset));
            let cause = if is_escaped { ESCAPES } else { "a quote opens a field and is not closed" };
            anyhow!("line {}: {cause}", line_of(&self.blocks, block, offset))
        })
    }

    /// The records of a block that are data, and counts of those that were passed over or padded.
    pub(super) fn rows<'a>(&self, block: usize, records: &'a Records) -> Result<(Vec<Record<'a>>, Oddities)> {
        let Some(layout) = &self.layout else { return Ok((records.iter().collect(), Oddities::default())) };
        let start = if block == 0 { layout.start } else { 0 };
        let end = if block + 1 == self.blocks.len() { layout.end } else { usize::MAX };
        let (width, mut rows, mut oddities) = (self.columns.len(), Vec::new(), Oddities::default());
        for record in records.iter().filter(|record| (start..end).contains(&record.offset)) {
            // In a single column, a blank line is how a missing value is saved.
            if width > 1 && record.is_blank() {
                oddities.blank += 1;
                continue;
            }
            if layout.is_header(record) {
                oddities.headers += 1;
                continue;
            }
            let is_short = record.len() < layout.required_width;
            if is_short && self.pad_short_rows {
                oddities.short += 1;
            } else if is_short || record.len() > width && record.cells().skip(width).any(|cell| !cell.is_empty()) {
                let (line, fields) = (line_of(&self.blocks, block, record.offset), record.len());
                ensure!(
                    is_short || !record.has_escape(),
                    "line {line} has {fields} fields, but the header has {width}; {ESCAPES}"
                );
                let remedy = if is_short {
                    "; if only empty fields at the end are left out, set reading.padShortRows"
                } else if width == 1 {
                    "; if the lines above are titles, set reading.headerLine"
                } else {
                    ""
                };
                bail!("line {line} has {fields} fields, but the header has {width}{remedy}");
            }
            let (is_labelled, place) = (totals::is_labelled(record), (block, record.offset));
            let is_in_summary =
                layout.summary.is_some_and(|start| record.offset >= start) && block + 1 == self.blocks.len();
            if (is_labelled || is_in_summary)
                && layout.holds_totals
                && oddities.held.len() < totals::MAX_PER_BLOCK
                && !layout.released.contains(&place)
            {
                oddities.held.push(Held {
                    place,
                    after: rows.len(),
                    cells: record.cells().map(<[u8]>::to_vec).collect(),
                    is_labelled,
                });
                continue;
            }
            rows.push(record);
        }
        Ok((rows, oddities))
    }
}

#[derive(Default)]
pub struct Oddities {
    pub held: Vec<Held>,
    pub blank: usize,
    pub headers: usize,
    pub short: usize,
}

fn whole_of(file: File) -> Result<Extent> {
    Ok(Extent { bytes: file.metadata()?.len() as usize, file: Arc::new(file), offset: 0 })
}

fn cut(mut rest: Extent, delimiter: u8, width: usize) -> Result<Vec<Extent>> {
    let (size, mut blocks) = (Sheet::block_bytes(width), Vec::new());
    // The last block stays long enough to show the table's footer.
    while rest.bytes > 2 * size {
        let mut end = None;
        for slack in [HEAD_BYTES >> 2, MAX_ROW_BYTES >> 4, MAX_ROW_BYTES] {
            let text = Extent { bytes: rest.bytes.min(size + slack), ..rest.clone() }.read()?;
            end = record_end(&text, size, delimiter);
            if end.is_some() {
                break;
            }
        }
        if end.is_none() && rest.bytes <= size + MAX_ROW_BYTES {
            break;
        }
        let bytes = end.with_context(|| {
            let blocks = blocks.iter().cloned().chain([Extent { bytes: size, ..rest.clone() }]).collect_vec();
            let last = blocks.len() - 1;
            let split = blocks[last].read().map(|text| Records::split(text, delimiter));
            let offset = if let Ok(Err(OpenQuote(offset))) = split { offset } else { size };
            let (line, limit) = (line_of(&blocks, last, offset), MAX_ROW_BYTES >> 20);
            format!("line {line}: a quote is not closed, or the row is longer than the limit of {limit} MiB")
        })?;
        blocks.push(Extent { bytes, ..rest.clone() });
        (rest.offset, rest.bytes) = (rest.offset + bytes as u64, rest.bytes - bytes);
    }
    blocks.push(rest);
    Ok(blocks)
}

/// Counted only for a message, by reading the text again.
fn line_of(blocks: &[Extent], block: usize, offset: usize) -> usize {
    let before = blocks[..block].iter().cloned().chain([Extent { bytes: offset, ..blocks[block].clone() }]);
    let line_ends = |text: Vec<u8>| {
        memchr::memchr2_iter(b'\n', b'\r', &text).filter(|&at| !text[at..].starts_with(b"\r\n")).count()
    };
    1 + before.filter_map(|extent| extent.read().ok()).map(line_ends).sum::<usize>()
}
