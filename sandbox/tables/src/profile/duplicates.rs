//! Counts repeated rows by a 64-bit hash of each.

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;
use sonde_protocol::{ColumnProfile, Role};

use crate::Table;
use crate::chunk::{Chunk, hash_of};

/// Rows that repeat an earlier one, and rows that do so in all but their own ids.
pub fn count(table: &Table, profiles: &[ColumnProfile]) -> Result<(usize, usize)> {
    let rows = table.rows();
    let repeats = |columns: &[usize]| -> Result<usize> {
        if columns.is_empty() || columns.iter().any(|&column| profiles[column].distinct == rows) {
            return Ok(0);
        }
        let mut hashes = row_hashes(table, columns)?;
        hashes.par_sort_unstable();
        Ok(hashes.windows(2).filter(|pair| pair[0] == pair[1]).count())
    };
    let all = (0..profiles.len()).collect_vec();
    let exact = repeats(&all)?;
    // An id that mostly repeats names something else, such as a customer, and is part of what the row says.
    let is_own_id = |profile: &ColumnProfile| profile.role == Role::Id && profile.distinct + exact >= rows;
    let others = profiles.iter().positions(|profile| !is_own_id(profile)).collect_vec();
    Ok((exact, if others.len() == all.len() { exact } else { repeats(&others)?.max(exact) }))
}

fn row_hashes(table: &Table, columns: &[usize]) -> Result<Vec<u64>> {
    let mut hashes = vec![0; table.rows()];
    let mut rest = &mut hashes[..];
    let stretches = table.chunk_rows.iter().filter_map(|&rows| rest.split_off_mut(..rows)).collect_vec();
    stretches.into_par_iter().enumerate().try_for_each(|(index, hashes)| -> Result<()> {
        for &column in columns {
            match &*table.columns[column].chunks[index].load()? {
                Chunk::Ints(values) => mix(hashes, values.iter().map(|&value| value as u64)),
                Chunk::Floats(values) => {
                    mix(hashes, values.iter().map(|value| if value.is_nan() { 1 } else { (value + 0.0).to_bits() }));
                }
                Chunk::Texts(texts) => {
                    let entries = texts.entries().map(hash_of).collect_vec();
                    mix(hashes, texts.codes.iter().map(|&code| entries.get(code as usize).copied().unwrap_or(0)));
                }
            }
        }
        Ok(())
    })?;
    Ok(hashes)
}

fn mix(hashes: &mut [u64], values: impl Iterator<Item = u64>) {
    hashes.iter_mut().zip(values).for_each(|(hash, value)| *hash = hash_of((*hash, value)));
}
