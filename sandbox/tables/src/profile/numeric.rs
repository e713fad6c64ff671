//! Summarises a column of numbers, booleans or times.

use std::cmp::Reverse;

use anyhow::Result;
use itertools::Itertools;
use sonde_protocol::{ColumnProfile, ColumnType, Distribution, Frequency, Histogram, Quantiles, Value, Warning};

use super::{COMMONEST, warnings};
use crate::chunk::{Chunk, NULL_INT, int_value};
use crate::table::Column;

const BINS: usize = 20;

/// A column's values in order, as integers that sort as the values do.
#[derive(Clone, Copy)]
pub struct Sorted<'a> {
    pub keys: &'a [i64],
    pub kind: ColumnType,
}

/// Turns a float's bits into an integer of the same order, and back.
fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

impl<'a> Sorted<'a> {
    #[inline]
    pub fn number(self, key: i64) -> f64 {
        if self.kind == ColumnType::Float { f64::from_bits(flip(key) as u64) } else { key as f64 }
    }

    pub fn value(self, key: i64) -> Value {
        if self.kind == ColumnType::Float { self.number(key).into() } else { int_value(self.kind, key) }
    }

    /// Each distinct key with its count.
    pub fn runs(self) -> impl DoubleEndedIterator<Item = (i64, usize)> + 'a {
        self.keys.chunk_by(PartialEq::eq).map(|run| (run[0], run.len()))
    }

    fn count_where(self, is_low: impl Fn(f64) -> bool) -> usize {
        self.keys.partition_point(|&key| is_low(self.number(key)))
    }

    /// Interpolated between ranks, as pandas and numpy do.
    pub fn quantile(self, share: f64) -> f64 {
        let rank = share * (self.keys.len() - 1) as f64;
        let (low, high) = (self.number(self.keys[rank.floor() as usize]), self.number(self.keys[rank.ceil() as usize]));
        low + (high - low) * rank.fract()
    }
}

pub fn summarise(column: &Column, rows: usize, profile: &mut ColumnProfile) -> Result<Vec<Warning>> {
    let mut keys = Vec::with_capacity(rows);
    for chunk in column.load() {
        match &*chunk? {
            Chunk::Ints(values) => keys.extend(values.iter().filter(|&&value| value != NULL_INT)),
            // Adding zero makes -0 and 0 one value.
            Chunk::Floats(values) => keys.extend(
                values.iter().filter(|value| !value.is_nan()).map(|value| flip((value + 0.0).to_bits() as i64)),
            ),
            Chunk::Texts(_) => {}
        }
    }
    keys.sort_unstable();
    let all = Sorted { keys: &keys, kind: column.kind };
    profile.nulls = rows - keys.len();
    let (Some(&min), Some(&max)) = (keys.first(), keys.last()) else { return Ok(Vec::new()) };
    (profile.min, profile.max) = (all.value(min), all.value(max));
    let commonest = all
        .runs()
        .inspect(|_| profile.distinct += 1)
        .k_smallest_by_key(COMMONEST, |&(key, count)| (Reverse(count), key));
    profile.commonest = commonest.map(|(key, count)| Frequency { value: all.value(key), count }).collect();
    let finite =
        &keys[all.count_where(|value| value == f64::NEG_INFINITY)..all.count_where(|value| value < f64::INFINITY)];
    let finite = Sorted { keys: finite, ..all };
    if !column.kind.is_temporal() && !finite.keys.is_empty() {
        let distribution = distribution(finite);
        profile.mean = Some(distribution.sum / finite.keys.len() as f64).filter(|mean| mean.is_finite());
        profile.distribution = Some(distribution)
            .filter(|shape| column.kind.is_numeric() && (shape.sum + shape.histogram.width).is_finite());
    }
    Ok(warnings::of_values(profile, finite, keys.len() - finite.keys.len()))
}

fn distribution(sorted: Sorted) -> Distribution {
    let count = sorted.keys.len() as f64;
    let sum = match sorted.kind {
        ColumnType::Float => sums(sorted, |value| [value])[0],
        _ => sorted.keys.iter().map(|&key| i128::from(key)).sum::<i128>() as f64,
    };
    let mean = sum / count;
    let [m2, m3, m4] = sums(sorted, |value| {
        let gap = value - mean;
        [gap * gap, gap * gap * gap, gap * gap * gap * gap]
    });
    let [p01, p05, p25, p50, p75, p95, p99] =
        [0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99].map(|share| sorted.quantile(share));
    let reach = 1.5 * (p75 - p25);
    let varies = sorted.keys.first() != sorted.keys.last();
    let known = |value: f64, needs: f64| {
        Some(if varies { value } else { 0.0 }).filter(|value| count >= needs && value.is_finite())
    };
    // The sample estimates that pandas gives.
    let skewness = count * (count - 1.0).sqrt() / (count - 2.0) * m3 / m2.powf(1.5);
    let kurtosis = (count - 1.0) / ((count - 2.0) * (count - 3.0))
        * (count * (count + 1.0) * m4 / (m2 * m2) - 3.0 * (count - 1.0));
    Distribution {
        sum,
        std: known((m2 / (count - 1.0)).sqrt(), 2.0),
        skewness: known(skewness, 3.0),
        kurtosis: known(kurtosis, 4.0),
        quantiles: Quantiles { p01, p05, p25, p50, p75, p95, p99 },
        histogram: histogram(sorted),
        outliers: sorted.count_where(|value| value < p25 - reach) + sorted.keys.len()
            - sorted.count_where(|value| value <= p75 + reach),
    }
}

/// Adds in short stretches, which keeps rounding error from growing with the number of rows.
fn sums<const N: usize>(sorted: Sorted, terms: impl Fn(f64) -> [f64; N]) -> [f64; N] {
    let add = |a: [f64; N], b: [f64; N]| std::array::from_fn(|index| a[index] + b[index]);
    let stretch = |keys: &[i64]| keys.iter().map(|&key| terms(sorted.number(key))).fold([0.0; N], add);
    sorted.keys.chunks(64).map(stretch).tree_reduce(add).unwrap_or([0.0; N])
}

fn histogram(sorted: Sorted) -> Histogram {
    let (start, end) = (sorted.quantile(0.0), sorted.quantile(1.0));
    let (width, bins) = if sorted.kind == ColumnType::Float && end > start {
        ((end - start) / BINS as f64, BINS)
    } else {
        let width = ((end - start + 1.0) / BINS as f64).ceil();
        (width, (((end - start + 1.0) / width).ceil() as usize).clamp(1, BINS))
    };
    let edges = (1..bins).map(|bin| sorted.count_where(|value| value < start + bin as f64 * width));
    let counts =
        [0].into_iter().chain(edges).chain([sorted.keys.len()]).tuple_windows().map(|(low, high)| high - low).collect();
    Histogram { start, width, counts }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use statrs::statistics::Statistics;

    use super::*;
    use crate::shelf::Shelved;

    fn summary(values: &[f64]) -> ColumnProfile {
        let chunks = values.chunks(7).map(|values| Shelved::Held(Chunk::Floats(values.to_vec()))).collect();
        let mut profile = ColumnProfile::default();
        summarise(&Column { kind: ColumnType::Float, chunks, ..Column::default() }, values.len(), &mut profile)
            .unwrap();
        profile
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_summary_agrees_with_statrs_in_any_order_of_rows(mut values in vec(-1e6..1e6f64, 2..200)) {
            let profile = summary(&values);
            let shape = profile.distribution.clone().unwrap();
            prop_assert!((profile.mean.unwrap() - (&values).mean()).abs() < 1e-6);
            prop_assert!((shape.std.unwrap() - (&values).std_dev()).abs() < 1e-6);
            prop_assert_eq!(&profile.min, &Value::Float(Statistics::min(&values)));
            prop_assert_eq!(shape.histogram.counts.iter().sum::<usize>(), values.len());
            values.reverse();
            prop_assert_eq!(summary(&values), profile);
        }
    }
}
