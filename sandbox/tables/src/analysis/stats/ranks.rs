use super::{Moments, quantile, sorted};
use crate::analysis::data::Variable;

/// From 1. Ties share their mean rank, and missing values stay missing.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let key = |value: f64| {
        let bits = (value + 0.0).to_bits() as i64;
        bits ^ ((bits >> 63) as u64 >> 1) as i64
    };
    let mut order: Vec<_> =
        values.iter().zip(0u32..).filter(|(value, _)| !value.is_nan()).map(|(&value, row)| (key(value), row)).collect();
    order.sort_unstable_by_key(|&(key, _)| key);
    let (mut ranks, mut below) = (vec![f64::NAN; values.len()], 0);
    for tied in order.chunk_by(|a, b| a.0 == b.0) {
        for &(_, row) in tied {
            ranks[row as usize] = below as f64 + f64::midpoint(tied.len() as f64, 1.0);
        }
        below += tied.len();
    }
    ranks
}

/// The values, with the few furthest out brought in so that no one of them decides a mean.
pub fn clamped(variable: &Variable) -> Vec<f64> {
    let values = variable.numbers();
    let in_order = sorted(values.iter().copied().step_by(values.len().div_ceil(3000).max(1)));
    let (low, high) = (quantile(&in_order, 0.005), quantile(&in_order, 0.995));
    if variable.is_share || low >= high || low.is_nan() {
        values.to_vec()
    } else {
        values.iter().map(|value| value.clamp(low, high)).collect()
    }
}

/// Mean 0 and variance 1; all 0 if the values do not vary.
pub fn standardised(mut values: Vec<f64>) -> Vec<f64> {
    let moments = Moments::of(values.iter().copied());
    let (mean, spread) = (moments.mean(), (moments.squares / moments.weight).sqrt().max(f64::MIN_POSITIVE));
    values.iter_mut().for_each(|value| *value = (*value - mean) / spread);
    values
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_rank_counts_what_is_below_and_half_of_what_is_equal(whole in vec(-9..9i8, 0..60)) {
            let values: Vec<f64> = whole.into_iter().map(f64::from).collect();
            for (value, rank) in values.iter().zip(super::ranks(&values)) {
                let count = |is_counted: fn(&f64, &f64) -> bool| values.iter().filter(|other| is_counted(other, value)).count() as f64;
                prop_assert_eq!(rank, count(f64::lt) + f64::midpoint(count(f64::eq), 1.0));
            }
        }
    }
}
