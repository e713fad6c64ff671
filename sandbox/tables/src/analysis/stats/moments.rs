use std::sync::Arc;

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::analysis::data::{Groups, Variable};

const Z: f64 = 1.959_963_984_540_054;

#[derive(Clone)]
pub struct Weights {
    pub values: Arc<Variable>,
    /// Each row stands for that many cases, where otherwise it is one case that counts for more.
    pub are_counts: bool,
}

/// A weighted mean and spread, updated stably one value at a time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub cases: f64,
    pub weight: f64,
    weight_squares: f64,
    mean: f64,
    sum: f64,
    pub squares: f64,
}

/// A value with its 95% interval, which is NaN where there is none.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    pub fn around(value: f64, error: f64, freedom: f64) -> Self {
        // The exact quantile is a slow search, and with many rows this expansion matches it to eight digits.
        let t = match freedom {
            200.0.. => {
                Z + (Z.powi(3) + Z) / (4.0 * freedom)
                    + (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * freedom * freedom)
            }
            _ => StudentsT::new(0.0, 1.0, freedom).map_or(f64::NAN, |law| law.inverse_cdf(0.975)),
        };
        Self { value, low: value - t * error, high: value + t * error }
    }

    /// Wilson's interval, which holds for few cases and for shares near 0 or 1.
    pub fn of_share(share: f64, cases: f64) -> Self {
        let (middle, scale) = (share + Z * Z / (2.0 * cases), 1.0 + Z * Z / cases);
        let reach = Z * (share * (1.0 - share) / cases + (Z / (2.0 * cases)).powi(2)).sqrt();
        Self { value: share, low: ((middle - reach) / scale).max(0.0), high: ((middle + reach) / scale).min(1.0) }
    }

    /// By Fisher's transformation.
    pub fn of_correlation(r: f64, cases: f64) -> Self {
        let reach = Z / (cases - 3.0).sqrt();
        Self { value: r, low: (r.atanh() - reach).tanh(), high: (r.atanh() + reach).tanh() }
    }

    /// The same interval, around another value.
    pub fn moved_to(self, value: f64) -> Self {
        Self { value, low: self.low + value - self.value, high: self.high + value - self.value }
    }

    pub fn interval(self) -> Option<(f64, f64)> {
        (self.low.is_finite() && self.high.is_finite()).then_some((self.low, self.high))
    }
}

impl Moments {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.add(value));
        moments
    }

    #[inline]
    pub fn add(&mut self, value: f64) {
        self.add_weighted(value, 1.0, true);
    }

    #[inline]
    pub fn add_row(&mut self, value: f64, weights: Option<&Weights>, row: usize) {
        match weights {
            Some(weights) => self.add_weighted(value, weights.values.numbers()[row], weights.are_counts),
            None => self.add(value),
        }
    }

    #[inline]
    pub fn add_weighted(&mut self, value: f64, weight: f64, is_count: bool) {
        if !value.is_nan() && weight > 0.0 {
            let (cases, weight_squares) = if is_count { (weight, weight) } else { (1.0, weight * weight) };
            *self = self.merged(Self { cases, weight, weight_squares, mean: value, sum: weight * value, squares: 0.0 });
        }
    }

    #[inline]
    pub fn merged(self, other: Self) -> Self {
        let (weight, gap) = (self.weight + other.weight, other.mean - self.mean);
        let share = if weight > 0.0 { other.weight / weight } else { 0.0 };
        Self {
            cases: self.cases + other.cases,
            weight,
            weight_squares: self.weight_squares + other.weight_squares,
            mean: self.mean + gap * share,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares + gap * gap * self.weight * share,
        }
    }

    pub fn all<'a>(groups: impl IntoIterator<Item = &'a Self>) -> Self {
        groups.into_iter().fold(Self::default(), |all, group| all.merged(*group))
    }

    pub fn is_empty(self) -> bool {
        self.cases == 0.0
    }

    pub fn rows(self) -> usize {
        self.cases.round() as usize
    }

    pub fn mean(self) -> f64 {
        if self.is_empty() { f64::NAN } else { self.mean }
    }

    pub fn sum(self) -> f64 {
        self.sum
    }

    /// Kish's: unequal weights make fewer cases' worth of evidence.
    pub fn effective_cases(self) -> f64 {
        self.weight * self.weight / self.weight_squares
    }

    pub fn variance(self) -> f64 {
        self.squares / (self.weight - self.weight_squares / self.weight)
    }

    /// `inflation` is how many dependent rows are worth one independent row.
    pub fn estimate(self, is_share: bool, inflation: f64) -> Estimate {
        let cases = self.effective_cases() / inflation;
        let is_flags = is_share && (self.squares / self.weight - self.mean * (1.0 - self.mean)).abs() < 1e-9;
        if is_flags {
            Estimate::of_share(self.mean(), cases)
        } else {
            Estimate::around(self.mean(), (self.variance() / cases).sqrt(), cases - 1.0)
        }
    }

    /// This mean less the other's: Welch's interval, or Newcombe's for shares.
    pub fn minus(self, other: Self, is_share: bool, inflation: f64) -> Estimate {
        let value = self.mean() - other.mean();
        if is_share {
            let (a, b) = (self.estimate(true, inflation), other.estimate(true, inflation));
            return Estimate {
                value,
                low: value - (a.value - a.low).hypot(b.high - b.value),
                high: value + (a.high - a.value).hypot(b.value - b.low),
            };
        }
        let [(a, a_cases), (b, b_cases)] =
            [self, other].map(|own| (own.variance() * inflation / own.effective_cases(), own.effective_cases()));
        Estimate::around(value, (a + b).sqrt(), (a + b).powi(2) / (a * a / (a_cases - 1.0) + b * b / (b_cases - 1.0)))
    }
}

pub fn by_group(values: &[f64], groups: &Groups, weights: Option<&Weights>) -> Vec<Moments> {
    let mut moments = vec![Moments::default(); groups.len()];
    for (row, (&value, &code)) in values.iter().zip(&groups.codes).enumerate() {
        if let Some(group) = moments.get_mut(code as usize) {
            group.add_row(value, weights, row);
        }
    }
    moments
}

/// The least-squares line of y on x.
#[derive(Clone, Copy, Default)]
pub struct Line {
    pub x: Moments,
    pub y: Moments,
    pub products: f64,
}

impl Line {
    /// Over the rows that have both values.
    pub fn of(x: &[f64], y: &[f64]) -> Self {
        Self::through(x.iter().zip(y).map(|(&x, &y)| (x, y, 1.0)))
    }

    /// Each point has a count.
    pub fn through(points: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        let mut line = Self::default();
        points.into_iter().for_each(|(x, y, count)| line.add(x, y, count));
        line
    }

    #[inline]
    pub fn add(&mut self, x: f64, y: f64, count: f64) {
        if !x.is_nan() && !y.is_nan() && count > 0.0 {
            let gap = x - self.x.mean;
            self.x.add_weighted(x, count, true);
            self.y.add_weighted(y, count, true);
            self.products += count * gap * (y - self.y.mean);
        }
    }

    /// One slope for several groups, each around its own means.
    pub fn pooled(lines: &[Self]) -> Self {
        let centred = |own: Moments| Moments { mean: 0.0, ..own };
        let join = |all: Self, line: &Self| Self {
            x: all.x.merged(centred(line.x)),
            y: all.y.merged(centred(line.y)),
            products: all.products + line.products,
        };
        lines.iter().fold(Self::default(), join)
    }

    pub fn r(self) -> f64 {
        (self.products / (self.x.squares.sqrt() * self.y.squares.sqrt())).clamp(-1.0, 1.0)
    }

    pub fn slope(self) -> f64 {
        self.products / self.x.squares
    }

    pub fn at(self, x: f64) -> f64 {
        self.y.mean + self.slope() * (x - self.x.mean)
    }

    pub fn residual_squares(self) -> f64 {
        (self.y.squares - self.products * self.slope()).max(0.0)
    }

    pub fn slope_estimate(self, freedom: f64, inflation: f64) -> Estimate {
        Estimate::around(self.slope(), (inflation * self.residual_squares() / freedom / self.x.squares).sqrt(), freedom)
    }
}

/// The values that are present, in order.
pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<_> = values.into_iter().filter(|value| !value.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Interpolated between ranks. NaN if there are no values.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let rank = share * (sorted.len() as f64 - 1.0);
    sorted.get(rank as usize).map_or(f64::NAN, |low| low + (sorted[rank.ceil() as usize] - low) * rank.fract())
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_count_is_the_same_as_that_many_rows(rows in vec((-1e3..1e3f64, 1..5usize), 2..40), cut in 0..40usize) {
            let repeated = Moments::of(rows.iter().flat_map(|&(value, count)| std::iter::repeat_n(value, count)));
            let mut halves = [Moments::default(); 2];
            for (index, &(value, count)) in rows.iter().enumerate() {
                halves[usize::from(index < cut)].add_weighted(value, count as f64, true);
            }
            let (a, b) = (Moments::all(&halves).estimate(false, 1.0), repeated.estimate(false, 1.0));
            prop_assert!((a.value - b.value).abs() < 1e-8 && (a.high - b.high).abs() < 1e-6);
        }

        #[test]
        fn the_quick_quantile_is_students(freedom in 200.0..1e4f64) {
            let exact = StudentsT::new(0.0, 1.0, freedom).unwrap().inverse_cdf(0.975);
            prop_assert!((Estimate::around(0.0, 1.0, freedom).high - exact).abs() < 1e-6);
        }
    }
}
