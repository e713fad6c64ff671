//! CSV in which no cell is a formula.

use std::io::Read;

use sonde_protocol::Rows;

/// A program wrote the file, so one row could be all of it.
const MAX_ROW_BYTES: u64 = 4 << 20;
const CHUNK_BYTES: usize = 1 << 16;

fn is_number(cell: &str) -> bool {
    !cell.starts_with('+') && cell.parse::<f64>().is_ok_and(f64::is_finite)
}

fn is_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r', '\n']) || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// All text is quoted, so that a spreadsheet that splits at semicolons finds no new cell in it. What follows an
/// apostrophe is shown as text. The csv crate takes twice as long for this.
fn write(csv: &mut String, cells: impl Iterator<Item = impl AsRef<str>>) {
    for (place, cell) in cells.enumerate() {
        let cell = cell.as_ref();
        csv.extend((place > 0).then_some(','));
        if is_number(cell) {
            csv.push_str(cell);
        } else {
            csv.push_str(if is_formula(cell) { "\"'" } else { "\"" });
            if cell.contains('"') {
                csv.push_str(&cell.replace('"', "\"\""))
            } else {
                csv.push_str(cell)
            }
            csv.push('"');
        }
    }
    csv.push('\n');
}

pub fn from_rows(table: &Rows) -> Vec<u8> {
    let mut csv = String::new();
    write(&mut csv, table.columns.iter());
    table.rows.iter().for_each(|row| write(&mut csv, row.iter().map(ToString::to_string)));
    csv.into_bytes()
}

/// Gives the file again in chunks.
pub fn copy(source: impl Read, mut send: impl FnMut(Vec<u8>) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(source.take(MAX_ROW_BYTES));
    let (mut row, mut chunk) = (csv::StringRecord::new(), String::new());
    while reader.read_record(&mut row)? {
        anyhow::ensure!(reader.get_ref().limit() > 0, "a row is too long");
        reader.get_mut().set_limit(MAX_ROW_BYTES);
        write(&mut chunk, row.iter());
        if chunk.len() >= CHUNK_BYTES {
            send(std::mem::replace(&mut chunk, String::with_capacity(2 * CHUNK_BYTES)).into_bytes())?;
        }
    }
    send(chunk.into_bytes())
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    #[test]
    fn formulas_become_text_and_numbers_stay_numbers() {
        let mut written = Vec::new();
        copy("=a,-1.5,-2+3, @b,+1,x;=1\n".as_bytes(), |chunk| Ok(io::Write::write_all(&mut written, &chunk)?)).unwrap();
        assert_eq!(String::from_utf8(written).unwrap(), "\"'=a\",-1.5,\"'-2+3\",\"' @b\",\"'+1\",\"x;=1\"\n");
    }

    #[test]
    fn a_row_with_no_end_is_refused() {
        assert!(copy(io::repeat(b'x'), |_| Ok(())).is_err());
    }
}
