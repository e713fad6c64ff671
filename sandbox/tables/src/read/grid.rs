//! The cells of a workbook's sheet, on their way to being spelled as text.

use anyhow::{Result, ensure};
use calamine::{DataRef, DataType, Dimensions, ExcelDateTime};
use chrono::NaiveTime;
use rayon::prelude::*;
use sonde_protocol::Reading;

use super::check_width;
use super::text::{Sheet, Spool};
use crate::Shelf;
use crate::shelf::Extent;
use crate::vocabulary::{KEY, MONEY, QUANTITY, TALLY, has};

/// Fixed, so that the number of threads does not change where a table is cut into chunks.
const ROWS_PER_TASK: usize = 8192;
/// The serial number of the day after 31 December 9999.
const END_OF_TIME: f64 = 2_958_466.0;
const MAX_HEADER_ROWS: usize = 40;

/// A row and a column, counted from cell A1.
pub type Place = (usize, usize);

/// Texts that the workbook shares among its cells stay borrowed from it.
#[derive(Default)]
pub struct Grid<'a> {
    /// Each row ends at its last value.
    rows: Vec<Vec<DataRef<'a>>>,
    width: usize,
    filled: usize,
}

impl<'a> Grid<'a> {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn get(&self, (row, column): Place) -> Option<&DataRef<'a>> {
        self.rows.get(row)?.get(column).filter(|value| is_filled(value))
    }

    #[inline]
    pub fn set(&mut self, (row, column): Place, value: DataRef<'a>) -> Result<()> {
        if !is_filled(&value) {
            return Ok(());
        }
        self.filled += 1;
        if row >= self.rows.len() || column >= self.width {
            self.grow(self.rows.len().max(row + 1), self.width.max(column + 1))?;
        }
        let cells = &mut self.rows[row];
        if column < cells.len() {
            cells[column] = value;
        } else {
            cells.reserve(self.width - cells.len());
            cells.resize(column, DataRef::Empty);
            cells.push(value);
        }
        Ok(())
    }

    /// One far cell in a small file could fill the memory, so the size is checked first.
    fn grow(&mut self, rows: usize, columns: usize) -> Result<()> {
        check_width(columns)?;
        ensure!(
            rows * columns <= 50 * self.filled + 5_000_000,
            "a few cells lie far from the rest, out to row {rows} and column {columns}; delete them"
        );
        self.rows.resize_with(rows, Vec::new);
        self.width = columns;
        Ok(())
    }

    fn top(&self) -> usize {
        self.rows.iter().position(|row| !row.is_empty()).unwrap_or(0)
    }

    fn left(&self) -> usize {
        self.rows.iter().filter_map(|row| row.iter().position(is_filled)).min().unwrap_or(0)
    }

    /// Whether a column is named as something that is summed.
    fn holds_amounts(&self, column: usize, top: usize) -> bool {
        let name = (top..top + MAX_HEADER_ROWS).rev().find_map(|row| self.get((row, column))?.get_string());
        name.is_some_and(|name| [MONEY, QUANTITY, TALLY].iter().any(|list| has(name, list)) && !has(name, KEY))
    }

    /// A cell that is merged down a column is the value of each row that it covers, but an amount counts once.
    /// Returns the notes on that.
    pub fn fill_merged(&mut self, merged: &[Dimensions]) -> Result<Vec<String>> {
        let (top, height) = (self.top(), self.rows.len());
        let (mut blocks, mut amounts, mut covered) = (0, 0, 0);
        for block in merged.iter().filter(|block| block.start.1 == block.end.1 && block.start.0 as usize > top) {
            let (first, column) = (block.start.0 as usize, block.start.1 as usize);
            let Some(value) = self.get((first, column)).cloned() else { continue };
            if matches!(value, DataRef::Int(_) | DataRef::Float(_)) && self.holds_amounts(column, top) {
                amounts += 1;
                continue;
            }
            let below = first + 1..height.min(block.end.0 as usize + 1);
            (blocks, covered) = (blocks + 1, covered + below.len());
            ensure!(covered <= height * self.width, "merged cells overlap, so the workbook is broken");
            for row in below {
                self.set((row, column), value.clone())?;
            }
        }
        let notes = [
            (blocks > 0).then(|| format!("Merged cells were repeated in each row that they cover: {blocks}.")),
            (amounts > 0)
                .then(|| format!("Merged amounts stand in their first row only, and so count once: {amounts}.")),
        ];
        Ok(notes.into_iter().flatten().collect())
    }

    /// Blank rows at the top are kept, so that line numbers are row numbers.
    pub fn to_sheet(&self, reading: &Reading, shelf: &Shelf) -> Result<Sheet> {
        let columns = self.left()..self.width;
        let spelled = |rows: &[Vec<DataRef<'a>>]| -> Result<Vec<Extent>> {
            let mut spool = Spool::new(shelf);
            for row in rows {
                for column in columns.clone() {
                    spell(row.get(column), &mut spool);
                }
                spool.end_row()?;
            }
            spool.finish()
        };
        // Even shares leave both the first and the last long enough to show the table's layout.
        let share = self.rows.len().div_ceil((self.rows.len() / ROWS_PER_TASK).max(1)).max(1);
        let blocks: Vec<Vec<Extent>> = self.rows.par_chunks(share).map(spelled).collect::<Result<_>>()?;
        Spool::free_sheet(blocks.concat(), reading)
    }
}

fn is_filled(value: &DataRef) -> bool {
    !matches!(value, DataRef::Empty)
}

fn spell(value: Option<&DataRef>, spool: &mut Spool) {
    match value {
        None | Some(DataRef::Empty) => spool.spelled(""),
        Some(DataRef::SharedString(text)) => spool.text(text),
        Some(DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text)) => spool.text(text),
        Some(DataRef::Bool(flag)) => spool.plain(flag),
        Some(DataRef::Error(error)) => spool.plain(error),
        Some(DataRef::Int(number)) => spool.integer(*number),
        Some(DataRef::Float(number)) => spell_number(*number, spool),
        Some(DataRef::DateTime(time)) => spell_time(time, spool),
    }
}

/// A workbook holds integers as floats too.
fn spell_number(number: f64, spool: &mut Spool) {
    if number.abs() < 1e15 && (number as i64) as f64 == number {
        spool.integer(number as i64);
    } else if (1e15..i64::MAX as f64).contains(&number.abs()) {
        // The digits that were typed, where a cast would add those of the nearest float.
        spool.plain(number);
    } else {
        spool.float(number);
    }
}

fn spell_time(time: &ExcelDateTime, spool: &mut Spool) {
    let days = time.as_f64();
    let is_date = time.is_datetime() && (1.0..END_OF_TIME).contains(&days);
    match is_date.then(|| time.as_datetime()).flatten() {
        Some(at) if at.time() == NaiveTime::MIN => spool.plain(at.date()),
        Some(at) => spool.plain(format_args!("{}T{}", at.date(), at.time())),
        None if days.abs() < END_OF_TIME => {
            let span = time.as_duration().unwrap_or_default().num_seconds();
            let (sign, seconds) = (if span < 0 { "-" } else { "" }, span.abs());
            spool.plain(format_args!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60));
        }
        None => spell_number(days, spool),
    }
}
