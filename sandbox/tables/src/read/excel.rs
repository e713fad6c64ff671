//! Workbooks: xlsx, xlsb, xls and ods.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use calamine::{Data, Ods, Range, Reader, Sheets, Xls, Xlsb, Xlsx};
use chrono::NaiveTime;
use itertools::Itertools;
use sonde_protocol::Reading;

use super::text::{Sheet, Spool};
use super::{Content, Part, check_width, is_wanted};
use crate::Shelf;

/// One part for each sheet that holds a table.
pub fn parts(path: &Path, reading: &Reading, shelf: &Shelf) -> Result<Vec<Part>> {
    let mut workbook = open(path)?;
    let (mut sheets, mut others) = (Vec::new(), Vec::new());
    for name in workbook.sheet_names().into_iter().filter(|name| is_wanted(name, reading)) {
        let mut read = || {
            let range = workbook.worksheet_range(&name)?;
            (!range.is_empty()).then(|| spool(&range, reading, shelf)).transpose()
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
fn open(path: &Path) -> Result<Sheets<BufReader<File>>> {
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
                Data::Empty => spool.text(""),
                Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => spool.text(text),
                Data::DateTime(time) => spool.text(&spell_time(time)),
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
