//! Keeps chunks in memory up to a budget and on disk after that, so that a table may be larger than memory.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::chunk::{Chunk, Texts};

pub struct Shelf {
    folder: PathBuf,
    memory_bytes: u64,
    held: AtomicU64,
    file: Arc<File>,
    written: AtomicU64,
}

#[derive(Debug)]
pub enum Shelved {
    Held(Chunk),
    Ints(Packed),
    Floats(Packed),
    Texts(Box<[Packed; 3]>),
}

/// Compressed values. A Job's page cache counts against its memory, so fewer bytes are fewer trips to the disk.
#[derive(Debug)]
pub struct Packed {
    extent: Extent,
    unpacked_bytes: usize,
}

/// Bytes in the shelf's file.
#[derive(Clone, Debug)]
pub struct Extent {
    pub file: Arc<File>,
    pub offset: u64,
    pub bytes: usize,
}

impl Shelf {
    /// Work on the tables will stay within `memory_bytes`, and put the rest in unnamed files in `folder`.
    pub fn new(folder: &Path, memory_bytes: u64) -> io::Result<Self> {
        let file = Arc::new(tempfile::tempfile_in(folder)?);
        Ok(Self { folder: folder.to_owned(), memory_bytes, held: 0.into(), file, written: 0.into() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// How many tasks that each need `bytes` may run side by side.
    pub(crate) fn lanes(&self, bytes: usize) -> usize {
        (self.memory_bytes as usize / 3 / bytes.max(1)).clamp(1, rayon::current_num_threads())
    }

    pub(crate) fn put(&self, mut chunk: Chunk) -> io::Result<Shelved> {
        if let Chunk::Texts(texts) = &mut chunk {
            texts.text.shrink_to_fit();
            texts.ends.shrink_to_fit();
        }
        if self.held.fetch_add(chunk.bytes() as u64, Relaxed) < self.memory_bytes / 4 {
            return Ok(Shelved::Held(chunk));
        }
        Ok(match &chunk {
            Chunk::Ints(values) => Shelved::Ints(self.pack(values)?),
            Chunk::Floats(values) => Shelved::Floats(self.pack(values)?),
            Chunk::Texts(Texts { text, ends, codes }) => {
                Shelved::Texts(Box::new([self.pack(text.as_bytes())?, self.pack(ends)?, self.pack(codes)?]))
            }
        })
    }

    fn pack<T: Pod>(&self, values: &[T]) -> io::Result<Packed> {
        Ok(Packed {
            extent: self.write(&lz4::block::compress(cast_slice(values), None, false)?)?,
            unpacked_bytes: size_of_val(values),
        })
    }

    pub(crate) fn write<T: Pod>(&self, values: &[T]) -> io::Result<Extent> {
        let bytes: &[u8] = cast_slice(values);
        let offset = self.written.fetch_add(bytes.len() as u64, Relaxed);
        self.file.write_all_at(bytes, offset)?;
        Ok(Extent { file: self.file.clone(), offset, bytes: bytes.len() })
    }
}

impl Extent {
    pub fn read<T: Pod>(&self) -> io::Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.bytes / size_of::<T>()];
        self.file.read_exact_at(cast_slice_mut(&mut values), self.offset)?;
        Ok(values)
    }
}

impl Packed {
    fn read<T: Pod>(&self) -> io::Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.unpacked_bytes / size_of::<T>()];
        let bytes = i32::try_from(self.unpacked_bytes).map_err(io::Error::other)?;
        if bytes > 0 {
            lz4::block::decompress_to_buffer(&self.extent.read::<u8>()?, Some(bytes), cast_slice_mut(&mut values))?;
        }
        Ok(values)
    }
}

impl Shelved {
    /// What it takes in memory, wherever it is.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Held(chunk) => chunk.bytes(),
            Self::Ints(packed) | Self::Floats(packed) => packed.unpacked_bytes,
            Self::Texts(parts) => parts.iter().map(|packed| packed.unpacked_bytes).sum(),
        }
    }

    pub fn load(&self) -> io::Result<Cow<'_, Chunk>> {
        Ok(Cow::Owned(match self {
            Self::Held(chunk) => return Ok(Cow::Borrowed(chunk)),
            Self::Ints(extent) => Chunk::Ints(extent.read()?),
            Self::Floats(extent) => Chunk::Floats(extent.read()?),
            Self::Texts(extents) => {
                let [text, ends, codes] = &**extents;
                let text = String::from_utf8(text.read()?).map_err(io::Error::other)?;
                Chunk::Texts(Texts { text, ends: ends.read()?, codes: codes.read()? })
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_that_do_not_fit_come_back_from_the_file_as_they_were() {
        let shelf = Shelf::new(&std::env::temp_dir(), 0).unwrap();
        let texts = |text: &str, ends| Chunk::Texts(Texts { text: text.into(), ends, codes: vec![0, u32::MAX] });
        let numbers = [Chunk::Ints((-5000..5000).collect()), Chunk::Floats(vec![0.1, f64::NAN])];
        for chunk in numbers.into_iter().chain([texts("zoë", vec![4]), texts("", vec![0])]) {
            let (before, shelved) = (format!("{chunk:?}"), shelf.put(chunk).unwrap());
            assert_eq!(shelved.bytes(), shelved.load().unwrap().bytes());
            assert!(!matches!(shelved, Shelved::Held(_)));
            assert_eq!(format!("{:?}", shelved.load().unwrap()), before);
        }
    }
}
