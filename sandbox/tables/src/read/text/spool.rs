use std::fmt::Display;
use std::io::Write;

use anyhow::Result;
use sonde_protocol::Reading;

use super::{DeclaredColumn, Sheet};
use crate::Shelf;
use crate::read::check_row;
use crate::shelf::Extent;

/// Writes another format's cells as the blocks of a [`Sheet`].
pub struct Spool<'a> {
    shelf: &'a Shelf,
    blocks: Vec<Extent>,
    block: Vec<u8>,
    row_start: usize,
    row_width: usize,
}

impl<'a> Spool<'a> {
    pub fn new(shelf: &'a Shelf) -> Self {
        Self { shelf, blocks: Vec::new(), block: Vec::new(), row_start: 0, row_width: 0 }
    }

    fn start_cell(&mut self) -> &mut Vec<u8> {
        if self.row_width > 0 {
            self.block.push(b',');
        }
        self.row_width += 1;
        &mut self.block
    }

    pub fn text(&mut self, text: &str) {
        let block = self.start_cell();
        let mark = text
            .trim_start()
            .starts_with(|first: char| first.is_ascii_digit() || "+-.(−$€£".contains(first))
            .then_some(super::TEXT_MARK);
        if text.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r')) {
            block.push(b'"');
            block.extend(mark);
            block.extend_from_slice(text.replace('"', "\"\"").as_bytes());
            block.push(b'"');
        } else {
            block.extend(mark);
            block.extend_from_slice(text.as_bytes());
        }
    }

    /// For a number, a boolean or a time, whose spelling has no comma, quote or line end.
    pub fn spelled(&mut self, text: &str) {
        self.start_cell().extend_from_slice(text.as_bytes());
    }

    pub fn integer(&mut self, value: i64) {
        self.start_cell().extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
    }

    pub fn float(&mut self, value: f64) {
        self.start_cell().extend_from_slice(zmij::Buffer::new().format(value).as_bytes());
    }

    /// Like [`Spool::spelled`].
    pub fn plain(&mut self, value: impl Display) {
        write!(self.start_cell(), "{value}").expect("a vector takes any write");
    }

    pub fn end_row(&mut self) -> Result<()> {
        check_row(self.block.len() - self.row_start)?;
        self.block.push(b'\n');
        // Half is held back, so that the last block is never too short to show the table's footer.
        let size = Sheet::block_bytes(self.row_width);
        if self.block.len() >= 2 * size {
            let end = super::records::record_end(&self.block, size, b',').unwrap_or(self.block.len());
            self.blocks.push(self.shelf.write(&self.block[..end])?);
            self.block.drain(..end);
        }
        (self.row_start, self.row_width) = (self.block.len(), 0);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<Extent>> {
        self.blocks.push(self.shelf.write(&self.block)?);
        Ok(self.blocks)
    }

    /// For finished blocks of cells that a person laid out, perhaps with titles and totals.
    pub fn free_sheet(blocks: Vec<Extent>, reading: &Reading) -> Result<Sheet> {
        Sheet::laid_out(blocks, b',', reading, true)
    }

    pub fn into_declared_sheet(self, columns: Vec<DeclaredColumn>) -> Result<Sheet> {
        Sheet::of_records(self.finish()?, columns)
    }
}
