//! Summarises a column of text. Values are told apart by a 64-bit hash, so that no copy of them is held.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use sonde_protocol::{ColumnProfile, Frequency, Value, Warning};

use super::{COMMONEST, warnings};
use crate::chunk::{Chunk, hash_of};
use crate::table::Column;

/// Past this many distinct values, a column is no list of categories to check for stray spellings.
const MAX_COMPARED: usize = 200;

/// A dictionary entry of one chunk. Entries are numbered through the whole column.
struct Entry {
    hash: u64,
    number: u32,
    count: u32,
}

pub fn summarise(column: &Column, rows: usize, profile: &mut ColumnProfile) -> Result<Vec<Warning>> {
    let (mut entries, mut first_numbers) = (Vec::new(), Vec::new());
    let mut range: Option<(String, String)> = None;
    for chunk in column.load() {
        let Chunk::Texts(texts) = &*chunk? else { continue };
        let first = entries.len();
        first_numbers.push(first as u32);
        entries.extend(texts.entries().zip(first as u32..).map(|(text, number)| Entry {
            hash: hash_of(text),
            number,
            count: 0,
        }));
        let own = &mut entries[first..];
        for &code in &texts.codes {
            if let Some(entry) = own.get_mut(code as usize) {
                entry.count += 1;
            }
        }
        let known = range.iter().flat_map(|(min, max)| [min.as_str(), max.as_str()]);
        range = texts.entries().chain(known).minmax().into_option().map(|(min, max)| (min.to_owned(), max.to_owned()));
    }
    profile.nulls = rows - entries.iter().map(|entry| entry.count as usize).sum::<usize>();
    if let Some((min, max)) = range {
        (profile.min, profile.max) = (min.into(), max.into());
    }
    entries.sort_unstable_by_key(|entry| entry.hash);
    let distinct = entries.chunk_by(|a, b| a.hash == b.hash).inspect(|_| profile.distinct += 1);
    let counted = distinct.map(|same| {
        (Reverse(same.iter().map(|entry| entry.count as usize).sum::<usize>()), same[0].hash, same[0].number)
    });
    let mut commonest = counted.k_smallest(MAX_COMPARED).collect_vec();
    commonest.truncate(if profile.distinct > MAX_COMPARED { COMMONEST } else { MAX_COMPARED });
    let mut by_chunk = BTreeMap::<usize, Vec<_>>::new();
    for (Reverse(count), _, number) in commonest {
        let chunk = first_numbers.partition_point(|&first| first <= number) - 1;
        by_chunk.entry(chunk).or_default().push((number - first_numbers[chunk], count));
    }
    let mut values = Vec::new();
    for (chunk, wanted) in by_chunk {
        if let Chunk::Texts(texts) = &*column.chunks[chunk].load()? {
            values.extend(wanted.into_iter().map(|(code, count)| (texts.entry(code).to_owned(), count)));
        }
    }
    values.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    let warnings = warnings::of_spellings(&column.name, &values);
    profile.commonest =
        values.into_iter().take(COMMONEST).map(|(text, count)| Frequency { value: Value::from(text), count }).collect();
    Ok(warnings.into_iter().collect())
}
