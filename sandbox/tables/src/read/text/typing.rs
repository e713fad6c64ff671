//! Gives each column the first format that fits every one of its cells.
//!
//! Blocks are read in parallel, each in the first format that no block has ruled out. Where a later block rules out
//! what an earlier one used, that one is read again. So a clean file takes one pass, a type that changes late loses
//! nothing, and the result does not depend on which thread came first.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use anyhow::{Context, Result};
use itertools::Itertools;
use rayon::prelude::*;
use sonde_protocol::{ColumnHint, ColumnType, Decimal};

use super::cells::{self, Evidence};
use super::format::{Format, Formats};
use super::notes;
use super::records::{Record, trim};
use super::sheet::{DeclaredColumn, Oddities, Sheet};
use super::totals::{self, Held};
use crate::chunk::Chunk;
use crate::read::check_width;
use crate::shelf::Shelved;
use crate::table::Column;
use crate::{Shelf, Table};

/// One column, while its format is being settled.
pub(super) struct Open<'a> {
    pub declared: &'a DeclaredColumn,
    pub hint: ColumnHint,
    possible: AtomicU32,
    /// Why a format that fits was given up or preferred.
    pub decision: Option<Decision>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Decision {
    AmbiguousNumbers,
    AmbiguousDates,
    MixedUnits,
    CompactDates,
    LikeOtherColumns,
}

/// One column of one block.
pub(super) struct Piece {
    pub format: Format,
    pub chunk: Shelved,
    pub evidence: Evidence,
    /// The first cell that is a value.
    pub example: Option<String>,
    rivals_failed: Formats,
    rivals_differed: Formats,
}

struct Block {
    sheet: usize,
    index: usize,
    rows: usize,
    oddities: Oddities,
    pieces: Vec<Option<Piece>>,
}

/// The table, and the file that each of its chunks came from. Each sheet comes with the index of its file.
pub fn read(
    mut sheets: Vec<(usize, Sheet)>,
    files: &[String],
    hint: &impl Fn(&str) -> ColumnHint,
    shelf: &Shelf,
) -> Result<(Table, Vec<usize>)> {
    let (mut table, mut sheet_of_chunk, held) = read_once(&sheets, files, hint, shelf)?;
    let mut must_read_again = false;
    for (index, held) in held.into_iter().enumerate().filter(|(_, held)| !held.is_empty()) {
        let chunks = sheet_of_chunk.iter().positions(|&own| own == index).collect_vec();
        must_read_again |= release_data(&mut sheets[index].1, &held, &table, &chunks)?;
    }
    if must_read_again {
        drop(table);
        (table, sheet_of_chunk, _) = read_once(&sheets, files, hint, shelf)?;
    }
    let own_notes = sheets
        .iter()
        .flat_map(|(_, sheet)| sheet.notes.iter().chain(sheet.layout.iter().flat_map(|layout| &layout.notes)));
    table.notes.splice(0..0, own_notes.unique().cloned());
    Ok((table, sheet_of_chunk.into_iter().map(|sheet| sheets[sheet].0).collect()))
}

fn read_once(
    sheets: &[(usize, Sheet)],
    files: &[String],
    hint: &impl Fn(&str) -> ColumnHint,
    shelf: &Shelf,
) -> Result<(Table, Vec<usize>, Vec<Vec<Held>>)> {
    let declared = sheets.iter().flat_map(|(_, sheet)| &sheet.columns).unique_by(|column| &column.name);
    let open = |declared: &'_ DeclaredColumn| Formats::allowed(&hint(&declared.name), declared.kind).0.into();
    let columns = declared.map(|declared| Open {
        declared,
        hint: hint(&declared.name),
        possible: open(declared),
        decision: None,
    });
    let mut columns = columns.filter(|column| !column.hint.exclude).collect_vec();
    check_width(columns.len())?;
    let positions = sheets.iter().map(|(_, sheet)| {
        let own: std::collections::HashMap<_, _> = sheet.names().zip(0..).collect();
        columns.iter().map(|column| own.get(column.declared.name.as_str()).copied()).collect_vec()
    });
    let positions: Vec<Vec<Option<usize>>> = positions.collect();
    let places =
        sheets.iter().enumerate().flat_map(|(sheet, (_, own))| (0..own.blocks.len()).map(move |index| (sheet, index)));
    let unread = |(sheet, index)| Block { sheet, index, rows: 0, oddities: Oddities::default(), pieces: Vec::new() };
    let mut blocks = places.map(unread).collect_vec();
    loop {
        while blocks.iter().any(|block| block.is_stale(&columns)) {
            // The first fault in the file is the one to report, whichever thread meets one first.
            let fault = blocks.par_iter_mut().filter(|block| block.is_stale(&columns)).find_map_first(|block| {
                let (file, sheet) = &sheets[block.sheet];
                block.read(sheet, &positions[block.sheet], &columns, shelf).with_context(|| files[*file].clone()).err()
            });
            fault.map_or(Ok(()), Err)?;
        }
        if !settle(&mut columns, &blocks, &sheets[0].1)? {
            break;
        }
    }
    let mut table =
        Table { notes: notes::of_rows(&blocks.iter().map(|block| &block.oddities).collect_vec()), ..Table::default() };
    let (mut held, mut passed) = (sheets.iter().map(|_| Vec::new()).collect_vec(), vec![0; sheets.len()]);
    for block in &mut blocks {
        held[block.sheet]
            .extend(block.oddities.held.drain(..).map(|own| Held { after: own.after + passed[block.sheet], ..own }));
        passed[block.sheet] += block.rows;
    }
    blocks.retain(|block| block.rows > 0);
    table.chunk_rows = blocks.iter().map(|block| block.rows).collect();
    for (index, open) in columns.iter().enumerate() {
        let pieces = blocks.iter_mut().filter_map(|block| block.pieces[index].take()).collect_vec();
        let is_unnamed = sheets.iter().zip(&positions).all(|((_, sheet), positions)| {
            positions[index].is_none_or(|own| sheet.layout.as_ref().is_some_and(|layout| layout.unnamed[own]))
        });
        let is_empty = pieces.iter().all(|piece| piece.example.is_none());
        // A JSON object that is null in some records is no column beside its own fields.
        let is_parent = || {
            columns.iter().any(|other| {
                other.declared.name.strip_prefix(&open.declared.name).is_some_and(|rest| rest.starts_with('.'))
            })
        };
        if is_empty && (is_unnamed || sheets[0].1.layout.is_none() && is_parent()) {
            table.notes.extend(
                is_unnamed.then(|| format!("Column {} has no name and no values, and was left out.", index + 1)),
            );
            continue;
        }
        let has_header = sheets[0].1.layout.as_ref().is_some_and(|layout| layout.unnamed.contains(&false));
        if is_unnamed && has_header {
            table.notes.push(format!("Column {} has no name, and is called {:?}.", index + 1, open.declared.name));
        }
        table.notes.extend(notes::of_column(open, &pieces)?);
        if files.len() > 1 && positions.iter().any(|positions| positions[index].is_none()) {
            let name = &open.declared.name;
            table.notes.push(format!(
                "Column {name:?} is not in every file, and is missing for the rows of those that lack it."
            ));
        }
        let DeclaredColumn { name, description, kind: declared } = open.declared.clone();
        let unit = pieces.iter().find_map(|piece| piece.evidence.unit);
        let (kind, chunks) = if is_empty {
            let kind = open.hint.kind.or(declared).unwrap_or(ColumnType::String);
            (kind, table.chunk_rows.iter().map(|&rows| shelf.put(Chunk::nulls(kind, rows))).try_collect()?)
        } else {
            (pieces[0].format.kind(), pieces.into_iter().map(|piece| piece.chunk).collect())
        };
        table.columns.push(Column { name, kind, description, unit, chunks });
    }
    Ok((table, blocks.iter().map(|block| block.sheet).collect(), held))
}

impl Open<'_> {
    fn format(&self) -> Option<Format> {
        Formats(self.possible.load(Relaxed)).iter().next()
    }

    fn rule_out(&self, formats: Formats) {
        self.possible.fetch_and(!formats.0, Relaxed);
    }

    fn read(&self, rows: &[Record], position: Option<usize>, is_spooled: bool, shelf: &Shelf) -> Result<Piece> {
        let cells = || rows.iter().map(|row| row.raw(position.unwrap_or(usize::MAX)));
        let mut misfit = &b""[..];
        while let Some(format) = self.format() {
            let (chunk, evidence) = match format.read(cells(), &self.hint, is_spooled) {
                Ok(read) => read,
                Err(cell) => {
                    misfit = cell;
                    self.rule_out(Formats::only(format));
                    continue;
                }
            };
            let example = cells().enumerate().find(|&(row, _)| !chunk.is_null(row)).map(|(_, cell)| trim(cell));
            let (mut rivals_failed, mut rivals_differed) = (Formats::default(), Formats::default());
            // An ISO date means the same in every order, and a block of them is not worth reading thrice.
            let is_iso = format.order().is_some()
                && cells().map(trim).all(|cell| {
                    cell.is_empty()
                        || cell.get(4) == Some(&b'-') && cell[2].is_ascii_digit() && cell[1].is_ascii_digit()
                });
            let possible = Formats(self.possible.load(Relaxed));
            for rival in format.rivals(example.unwrap_or_default(), &self.declared.name).into_iter().filter(|_| !is_iso)
            {
                match rival.read(cells(), &self.hint, is_spooled) {
                    Err(_) => rivals_failed.0 |= Formats::only(rival).0,
                    Ok((other, _)) if other.numbers().map(f64::to_bits).eq(chunk.numbers().map(f64::to_bits)) => {}
                    Ok(_) => rivals_differed.0 |= Formats::only(rival).0 & possible.0,
                }
            }
            let example = example.map(|cell| sonde_protocol::head(&String::from_utf8_lossy(cell), 60));
            return Ok(Piece { format, chunk: shelf.put(chunk)?, evidence, example, rivals_failed, rivals_differed });
        }
        Err(cells::misfit(&self.hint, misfit))
    }
}

impl Block {
    fn is_stale(&self, columns: &[Open]) -> bool {
        self.pieces.len() < columns.len()
            || self
                .pieces
                .iter()
                .zip(columns)
                .any(|(piece, column)| piece.as_ref().map(|piece| piece.format) != column.format())
    }

    fn read(&mut self, sheet: &Sheet, positions: &[Option<usize>], columns: &[Open], shelf: &Shelf) -> Result<()> {
        let records = sheet.records(self.index)?;
        let (rows, oddities) = sheet.rows(self.index, &records)?;
        (self.rows, self.oddities) = (rows.len(), oddities);
        self.pieces.resize_with(columns.len(), || None);
        for ((piece, column), &position) in self.pieces.iter_mut().zip(columns).zip(positions) {
            if piece.as_ref().is_none_or(|piece| Some(piece.format) != column.format()) {
                *piece = Some(column.read(&rows, position, sheet.is_spooled, shelf)?);
            }
        }
        Ok(())
    }
}

/// Decides the columns that two formats fit, by what other columns prove. Returns whether any format changed.
fn settle(columns: &mut [Open], blocks: &[Block], sheet: &Sheet) -> Result<bool> {
    let pieces = |index: usize| blocks.iter().filter_map(move |block| block.pieces[index].as_ref());
    let union = |index, of: fn(&Piece) -> Formats| pieces(index).fold(0, |all, piece| all | of(piece).0);
    let rival = |index| {
        Formats(union(index, |piece| piece.rivals_differed) & !union(index, |piece| piece.rivals_failed)).iter().next()
    };
    let is_proven = |index: usize, format: Format| {
        let is_first =
            format.decimal() == Some(Decimal::Point) || format.order() == Some(sonde_protocol::DateOrder::DayFirst);
        !is_first || rival(index).is_none() && union(index, |piece| piece.rivals_failed) != 0
    };
    let undecided = columns.iter().enumerate().filter(|(_, column)| column.decision.is_none());
    let proven = undecided
        .filter_map(|(index, column)| column.format().filter(|&format| is_proven(index, format)))
        .collect_vec();
    let proven_decimal = proven.iter().filter_map(|format| format.decimal()).all_equal_value().ok();
    let proven_order = proven.iter().filter_map(|format| format.order()).all_equal_value().ok();
    let mut has_changed = false;
    for (index, column) in columns.iter_mut().enumerate().filter(|(_, column)| column.decision.is_none()) {
        let Some(format) = column.format() else { continue };
        let is_mixed = !pieces(index).filter_map(|piece| piece.evidence.unit).all_equal();
        let (decision, ruled_out) = match (rival(index), format.decimal(), proven_decimal, proven_order) {
            _ if is_mixed => (Decision::MixedUnits, Formats::those(|other| other.kind().is_numeric())),
            (None, ..) => continue,
            _ if format == Format::Integer => {
                (Decision::CompactDates, Formats::those(|other| other.kind().is_numeric()))
            }
            (_, Some(_), ..) if format == Format::Float && sheet.has_plain_numbers => continue,
            (_, Some(_), Some(Decimal::Comma), _) => {
                (Decision::LikeOtherColumns, Formats::those(|other| other.decimal() == Some(Decimal::Point)))
            }
            // Whoever separates fields with commas writes a decimal point, and 1.234 is plain unless semicolons hint otherwise.
            (_, Some(_), proven, _)
                if proven.is_some()
                    || sheet.delimiter == b','
                    || format == Format::Float && sheet.delimiter != b';' =>
            {
                continue;
            }
            (_, Some(_), ..) => (Decision::AmbiguousNumbers, Formats::those(|other| other.kind().is_numeric())),
            (_, None, _, Some(order)) => {
                (Decision::LikeOtherColumns, Formats::those(|other| other.order().is_some_and(|own| own != order)))
            }
            (_, None, _, None) => (Decision::AmbiguousDates, Formats::those(|other| other.kind().is_temporal())),
        };
        column.rule_out(ruled_out);
        column.decision = Some(decision);
        has_changed |= column.format() != Some(format);
        anyhow::ensure!(column.format().is_some(), "{}", notes::of_decision(&column.declared.name, decision, ""));
    }
    Ok(has_changed)
}

/// Puts back the held rows that are data after all, and returns whether there were any.
fn release_data(sheet: &mut Sheet, held: &[Held], table: &Table, chunks: &[usize]) -> Result<bool> {
    let Some(layout) = &mut sheet.layout else { return Ok(false) };
    let numeric = |name: &String| table.columns.iter().find(|column| column.name == *name && column.kind.is_numeric());
    let verdicts = totals::verify(held, &layout.names.iter().map(numeric).collect_vec(), chunks)?;
    let left_out = verdicts.iter().filter(|&&is_total| is_total).count();
    layout.released =
        held.iter().zip(&verdicts).filter(|(_, is_total)| !**is_total).map(|(own, _)| own.place).collect();
    layout.holds_totals = left_out > 0;
    layout.notes.extend(match (left_out, held) {
        (1.., _) => Some(format!(
            "Rows that total or average other rows were left out: {left_out}. Set reading.footerRows to 0 to keep them."
        )),
        (0, [only]) if only.is_labelled => {
            Some("A row is called a total but is not the sum of the others, so it was kept.".into())
        }
        _ => None,
    });
    Ok(left_out < held.len())
}
