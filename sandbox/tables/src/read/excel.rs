//! Workbooks: xlsx, xlsb, xls and ods.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use calamine::{CellType, Data, DataRef, Dimensions, Ods, Range, Reader, Sheets, Xls, Xlsb, Xlsx, XlsxError};
use itertools::Itertools;
use sonde_protocol::Reading;

use super::grid::{Grid, Place};
use super::text::Sheet;
use super::{Content, Part, is_wanted};
use crate::Shelf;

type Workbook = Sheets<BufReader<File>>;

/// One part for each sheet that holds a table.
pub fn parts(path: &Path, reading: &Reading, shelf: &Shelf) -> Result<Vec<Part>> {
    // Merged cells are listed after a sheet's last row, so a second reader looks for them meanwhile.
    let (workbook, second) = rayon::join(|| open(path), || open(path));
    let (mut workbook, mut second) = (workbook?, second?);
    let (mut sheets, mut others) = (Vec::new(), Vec::new());
    for name in workbook.sheet_names().into_iter().filter(|name| is_wanted(name, reading)) {
        match read(&mut workbook, &mut second, &name, reading, shelf).with_context(|| format!("sheet {name:?}"))? {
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

/// None if the sheet is empty.
fn read(
    workbook: &mut Workbook,
    second: &mut Workbook,
    name: &str,
    reading: &Reading,
    shelf: &Shelf,
) -> Result<Option<Sheet>> {
    let (grid, blocks) = rayon::join(move || cells(workbook, name), || merged(second, name));
    let (mut grid, formulas) = grid?;
    if grid.is_empty() {
        return Ok(None);
    }
    let (doubt, of_merged) = (uncalculated(&formulas, &grid), grid.fill_merged(&blocks?)?);
    let mut sheet = grid.to_sheet(reading, shelf)?;
    sheet.notes.extend(doubt.into_iter().chain(of_merged));
    Ok(Some(sheet))
}

/// The values, and where the formulas are.
fn cells<'a>(workbook: &'a mut Workbook, name: &str) -> Result<(Grid<'a>, Vec<Place>)> {
    let (mut grid, mut formulas) = (Grid::default(), Vec::new());
    match workbook {
        Sheets::Xlsx(xlsx) => {
            let mut reader = match xlsx.worksheet_cells_reader(name) {
                Err(XlsxError::NotAWorksheet(_)) => return Ok((grid, formulas)),
                reader => reader?,
            };
            while let Some(cell) = reader.next_cell_with_formula_metadata()? {
                let place = (cell.pos.0 as usize, cell.pos.1 as usize);
                formulas.extend(cell.formula.map(|_| place));
                grid.set(place, cell.value)?;
            }
        }
        other => {
            for (place, value) in used_cells(&other.worksheet_range(name)?) {
                grid.set(place, owned(value.clone()))?;
            }
            // A formula that calamine cannot parse still has its result.
            formulas.extend(used_cells(&other.worksheet_formula(name).unwrap_or_default()).map(|(place, _)| place));
        }
    }
    Ok((grid, formulas))
}

fn used_cells<T: CellType>(range: &Range<T>) -> impl Iterator<Item = (Place, &T)> {
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().map(move |(row, column, value)| ((top as usize + row, left as usize + column), value))
}

fn owned(value: Data) -> DataRef<'static> {
    match value {
        Data::Empty => DataRef::Empty,
        Data::Int(number) => DataRef::Int(number),
        Data::Float(number) => DataRef::Float(number),
        Data::Bool(flag) => DataRef::Bool(flag),
        Data::DateTime(time) => DataRef::DateTime(time),
        Data::Error(error) => DataRef::Error(error),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => DataRef::String(text),
    }
}

fn merged(workbook: &mut Workbook, name: &str) -> Result<Vec<Dimensions>> {
    Ok(match workbook {
        Sheets::Xlsx(xlsx) => xlsx.merge_cells_by_sheet_name(name)?,
        Sheets::Xls(xls) => xls.merge_cells_by_sheet_name(name)?,
        _ => Vec::new(),
    })
}

/// A program that cannot calculate saves a formula with no result, or with 0.
fn uncalculated(formulas: &[Place], grid: &Grid) -> Option<String> {
    let results = || formulas.iter().filter_map(|&place| grid.get(place));
    let doubt = match formulas.len() - results().count() {
        0 if formulas.is_empty() || results().any(|result| *result != DataRef::Float(0.0)) => return None,
        0 => "Every formula was saved with the result 0, and may never have been calculated".to_owned(),
        missing => format!("Formulas that were saved with no result are missing: {missing}"),
    };
    Some(format!("{doubt}. Recalculate and save the workbook in a spreadsheet program."))
}
