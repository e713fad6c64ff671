//! SQLite files. Any cell may hold any type there, so declared types are hints and the cells decide.

use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use sonde_protocol::{ForeignKey, Keys, Reading};

use super::text::Spool;
use super::{Content, DeclaredColumn, Part, is_wanted};
use crate::Shelf;

pub fn parts(path: &Path, reading: &Reading, shelf: &Shelf) -> Result<Vec<Part>> {
    // Immutable needs no lock file, which a read-only volume cannot give; but it would ignore a write-ahead log.
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    let has_log = Path::new(&log).metadata().is_ok_and(|log| log.len() > 0);
    let encoded = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let uri = format!("file:{encoded}?immutable={}", u8::from(!has_log));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let database = Connection::open_with_flags(uri, flags)?;
    database.execute_batch("PRAGMA trusted_schema = OFF; BEGIN")?;
    let listing =
        "SELECT name, type FROM pragma_table_list WHERE schema = 'main' AND name NOT GLOB 'sqlite_*' ORDER BY 1";
    let tables: Vec<(String, String)> =
        database.prepare(listing)?.query_map([], |row| row.try_into())?.try_collect()?;
    // A view is read only by name, since it repeats other tables' rows.
    let wanted = tables
        .into_iter()
        .filter(|(name, kind)| is_wanted(name, reading) && (kind == "table" || !reading.tables.is_empty()));
    wanted.map(|(name, _)| part(&database, &name, shelf).with_context(|| format!("table {name:?}"))).collect()
}

fn part(database: &Connection, name: &str, shelf: &Shelf) -> Result<Part> {
    let mut statement = database.prepare(&format!("SELECT * FROM \"{}\"", name.replace('"', "\"\"")))?;
    let columns = statement.column_names().map(DeclaredColumn::named).collect_vec();
    let (mut spool, mut rows, mut has_blobs) = (Spool::new(shelf), statement.query([])?, false);
    while let Some(row) = rows.next()? {
        for (index, column) in columns.iter().enumerate() {
            match row.get_ref(index)? {
                ValueRef::Null => spool.spelled(""),
                ValueRef::Integer(value) => spool.integer(value),
                ValueRef::Real(value) => spool.float(value),
                ValueRef::Text(text) => {
                    spool.text(str::from_utf8(text).with_context(|| format!("{:?} is not UTF-8", column.name))?);
                }
                ValueRef::Blob(bytes) => {
                    has_blobs = true;
                    spool.plain(format_args!("<{} bytes {}>", bytes.len(), sonde_protocol::digest_of(bytes)));
                }
            }
        }
        spool.end_row()?;
    }
    let mut sheet = spool.into_declared_sheet(columns)?;
    if has_blobs {
        sheet.notes.push("Binary values were replaced by their size and digest.".into());
    }
    Ok(Part { keys: keys(database, name)?, ..Part::new(Some(name.to_owned()), Content::Text(vec![sheet])) })
}

fn keys(database: &Connection, table: &str) -> Result<Keys> {
    let primary = |table: &str| -> rusqlite::Result<Vec<String>> {
        let mut statement = database.prepare("SELECT name FROM pragma_table_info(?1) WHERE pk > 0 ORDER BY pk")?;
        statement.query_map([table], |row| row.get(0))?.collect()
    };
    let listing = r#"SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?1) ORDER BY id, seq"#;
    let links: Vec<(i64, String, String, Option<String>)> =
        database.prepare(listing)?.query_map([table], |row| row.try_into())?.try_collect()?;
    let foreign = links.chunk_by(|a, b| a.0 == b.0).map(|links| {
        let parent = links[0].1.clone();
        let named: Option<Vec<_>> = links.iter().map(|link| link.3.clone()).collect();
        let parent_columns = named.map_or_else(|| primary(&parent), Ok)?;
        Ok(ForeignKey { columns: links.iter().map(|link| link.2.clone()).collect(), parent, parent_columns })
    });
    Ok(Keys { primary: primary(table)?, foreign: foreign.collect::<Result<_>>()? })
}
