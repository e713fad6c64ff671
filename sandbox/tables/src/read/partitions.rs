//! Hive partitions: each `name=value` folder in a file's path is a column.

use anyhow::Result;
use itertools::Itertools;
use sonde_protocol::ColumnHint;

use super::text;
use crate::chunk::{Chunk, Texts};
use crate::table::Column;
use crate::{Shelf, Table};

const HIVE_NULL: &str = "__HIVE_DEFAULT_PARTITION__";

pub fn of(file: &str) -> impl Iterator<Item = (&str, &str)> {
    let folders = file.rsplit_once('/').map_or("", |(folders, _)| folders);
    folders.split('/').filter_map(|folder| folder.split_once('=')).filter(|(name, _)| !name.is_empty())
}

pub fn add(
    table: &mut Table,
    files: &[String],
    file_of_chunk: &[usize],
    hint: &impl Fn(&str) -> ColumnHint,
    shelf: &Shelf,
) -> Result<()> {
    for name in files.iter().flat_map(|file| of(file)).map(|(name, _)| name).unique() {
        if hint(name).exclude || table.columns.iter().any(|column| column.name == name) {
            continue;
        }
        let value =
            |file| of(file).find(|&(own, value)| own == name && value != HIVE_NULL).map_or("", |(_, value)| value);
        let values = files.iter().map(|file| percent_encoding::percent_decode_str(value(file)).collect()).collect_vec();
        let (kind, typed) = text::type_cells(&values, &hint(name))?;
        let repeat = |(&file, &rows): (&usize, &usize)| {
            shelf.put(match &typed {
                Chunk::Ints(values) => Chunk::Ints(vec![values[file]; rows]),
                Chunk::Floats(values) => Chunk::Floats(vec![values[file]; rows]),
                Chunk::Texts(texts) => Chunk::Texts(Texts::from_values(std::iter::repeat_n(texts.get(file), rows))),
            })
        };
        let chunks = file_of_chunk.iter().zip(&table.chunk_rows).map(repeat).try_collect()?;
        table.columns.push(Column { name: name.to_owned(), kind, chunks, ..Column::default() });
        table.notes.push(format!("Column {name:?} comes from the names of folders."));
    }
    Ok(())
}
