use std::borrow::Cow;
use std::io;

use sonde_protocol::{ColumnType, Keys};

use crate::chunk::Chunk;
use crate::shelf::Shelved;

/// Typed columns, all cut into chunks at the same rows.
#[derive(Debug, Default)]
pub struct Table {
    pub(crate) name: String,
    pub(crate) description: Option<String>,
    pub(crate) notes: Vec<String>,
    pub(crate) keys: Keys,
    pub(crate) chunk_rows: Vec<usize>,
    pub(crate) columns: Vec<Column>,
}

#[derive(Debug, Default)]
pub struct Column {
    pub name: String,
    pub kind: ColumnType,
    pub description: Option<String>,
    pub unit: Option<&'static str>,
    pub chunks: Vec<Shelved>,
}

impl Table {
    pub fn rows(&self) -> usize {
        self.chunk_rows.iter().sum()
    }
}

impl Column {
    pub fn load(&self) -> impl Iterator<Item = io::Result<Cow<'_, Chunk>>> {
        self.chunks.iter().map(Shelved::load)
    }
}
