//! Workbooks: xlsx, xlsb, xls and ods.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use calamine::{Cell, Data, Dimensions, Ods, Range, Reader, Sheets, Xls, Xlsb, Xlsx, XlsxError};
use chrono::NaiveTime;
use itertools::Itertools;
use sonde_protocol::Reading;

use super::text::{Sheet, Spool};
use super::{Content, Part, check_width, is_wanted};
use crate::Shelf;

type Workbook = Sheets<BufReader<File>>;

/// One part for each sheet that holds a table.
pub fn parts(path: &Path, reading: &Reading, shelf: &Shelf) -> Result<Vec<Part>> {
    // Merged cells are listed after a sheet's last row, so a second reader looks for them meanwhile.
    let (workbook, second) = rayon::join(|| open(path), || open(path));
    let (mut workbook, mut second) = (workbook?, second?);
    let (mut sheets, mut others) = (Vec::new(), Vec::new());
    for name in workbook.sheet_names().into_iter().filter(|name| is_wanted(name, reading)) {
        let mut read = || {
            let (range, merged) = rayon::join(|| cells(&mut workbook, &name), || merged(&mut second, &name));
            let mut range = range?;
            let merged = if range.is_empty() { Vec::new() } else { merged? };
            let notes = [fill_merged(&merged, &mut range), uncalculated(&mut workbook, &name, &range)];
            let mut sheet = (!range.is_empty()).then(|| spool(&range, reading, shelf)).transpose()?;
            sheet.iter_mut().for_each(|sheet| sheet.notes.extend(notes.iter().flatten().cloned()));
            anyhow::Ok(sheet)
        };
        match read().with_context(|| format!("sheet {name:?}"))? {
            Some(sheet) if sheet.holds_a_table() || !reading.tables.is_empty() => sheets.push((name, sheet)),
            Some(sheet) => others.push((name, sheet)),
            None => {}
        }
    }
    if sheets.is_empty() {
        sheets = std::mem::take(&mut others);
    }
    if let Some((_, first)) = sheets.first_mut().filter(|_| !others.is_empty()) {
        let names = others.iter().map(|(name, _)| format!("{name:?}")).join(", ");
        first.notes.push(format!("Sheets that hold no table were passed over: {names}. Name them in reading.tables."));
    }
    Ok(sheets.into_iter().map(|(name, sheet)| Part::new(Some(name), Content::Text(vec![sheet]))).collect())
}

/// calamine's own detection goes by the extension, which a download or an archive's entry may lack.
fn open(path: &Path) -> Result<Workbook> {
    let file = || File::open(path).map(BufReader::new);
    let has = |entry| Ok::<_, anyhow::Error>(zip::ZipArchive::new(file()?)?.index_for_name(entry).is_some());
    let workbook = match (has("content.xml"), has("xl/workbook.bin")) {
        (Ok(true), _) => Ods::new(file()?).map(Sheets::Ods).map_err(calamine::Error::from),
        (_, Ok(true)) => Xlsb::new(file()?).map(Sheets::Xlsb).map_err(calamine::Error::from),
        (Ok(false), _) => Xlsx::new(file()?).map(Sheets::Xlsx).map_err(calamine::Error::from),
        (Err(_), _) => Xls::new(file()?).map(Sheets::Xls).map_err(calamine::Error::from),
    };
    workbook.map_err(|error| anyhow!("the workbook is broken or has a password: {error}"))
}

/// A range is dense, so one far cell in a small file could fill the memory. Its size is checked first.
fn cells(workbook: &mut Workbook, name: &str) -> Result<Range<Data>> {
    let Sheets::Xlsx(xlsx) = workbook else { return Ok(workbook.worksheet_range(name)?) };
    let (mut cells, mut rows, mut columns) = (Vec::new(), 0, 0);
    let mut reader = match xlsx.worksheet_cells_reader(name) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok(Range::empty()),
        reader => reader?,
    };
    while let Some(cell) = reader.next_cell()? {
        let ((row, column), value) = (cell.get_position(), Data::from(cell.get_value().clone()));
        if value != Data::Empty {
            (rows, columns) = (rows.max(row as usize + 1), columns.max(column as usize + 1));
            cells.push(Cell::new((row, column), value));
        }
    }
    check_width(columns)?;
    ensure!(
        rows * columns <= 50 * cells.len() + 5_000_000,
        "a few cells lie far from the rest, out to row {rows} and column {columns}; delete them"
    );
    Ok(Range::from_sparse(cells)?)
}

fn merged(workbook: &mut Workbook, name: &str) -> Result<Vec<Dimensions>> {
    Ok(match workbook {
        Sheets::Xlsx(xlsx) => xlsx.merge_cells_by_sheet_name(name)?,
        Sheets::Xls(xls) => xls.merge_cells_by_sheet_name(name)?,
        _ => Vec::new(),
    })
}

/// A cell that is merged down a column is the value of each row that it covers.
fn fill_merged(merged: &[Dimensions], range: &mut Range<Data>) -> Option<String> {
    let (first, last) = (range.start().unwrap_or_default().0, range.end().unwrap_or_default().0);
    let mut filled = 0;
    for block in merged.iter().filter(|block| block.start.1 == block.end.1 && block.start.0 > first) {
        let Some(value) = range.get_value(block.start).cloned() else { continue };
        (block.start.0 + 1..=block.end.0.min(last))
            .for_each(|row| range.set_value((row, block.start.1), value.clone()));
        filled += 1;
    }
    (filled > 0).then(|| format!("Merged cells were repeated in each row that they cover: {filled}."))
}

/// Some programs save formulas without their results, which leaves a named column empty.
fn uncalculated(workbook: &mut Workbook, name: &str, range: &Range<Data>) -> Option<String> {
    let has_only_a_name =
        |column: usize| range.rows().filter(|row| row[column] != Data::Empty).take(3).count() < 3 && range.height() > 2;
    let formulas = (0..range.width()).any(has_only_a_name).then(|| workbook.worksheet_formula(name).ok())??;
    let (top, left) = formulas.start()?;
    let has_no_value = |&(row, column, _): &(usize, usize, &String)| {
        range.get_value((top + row as u32, left + column as u32)).is_none_or(|value| *value == Data::Empty)
    };
    let count = formulas.used_cells().filter(has_no_value).count();
    (count > 0).then(|| format!("Formulas that were saved with no result are missing: {count}. Open and save the workbook in a spreadsheet program."))
}

fn spool(range: &Range<Data>, reading: &Reading, shelf: &Shelf) -> Result<Sheet> {
    check_width(range.width())?;
    let mut spool = Spool::new(shelf);
    // Blank rows above keep line numbers equal to row numbers.
    for _ in 0..range.start().map_or(0, |(row, _)| row) {
        spool.end_row()?;
    }
    for row in range.rows() {
        for cell in row {
            match cell {
                Data::Empty => spool.spelled(""),
                Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => spool.text(text),
                Data::DateTime(time) => spool.spelled(&spell_time(time)),
                other => spool.plain(other),
            }
        }
        spool.end_row()?;
    }
    spool.into_free_sheet(reading)
}

fn spell_time(time: &calamine::ExcelDateTime) -> String {
    match (time.as_datetime(), time.as_duration()) {
        (Some(at), _) if time.is_datetime() && time.as_f64() >= 1.0 => {
            at.format(if at.time() == NaiveTime::MIN { "%Y-%m-%d" } else { "%Y-%m-%dT%H:%M:%S%.f" }).to_string()
        }
        (_, Some(span)) => {
            let (sign, seconds) = (if span.num_seconds() < 0 { "-" } else { "" }, span.num_seconds().abs());
            format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        _ => time.as_f64().to_string(),
    }
}
