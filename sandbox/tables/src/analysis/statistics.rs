use itertools::Itertools;
use statrs::distribution::{ContinuousCDF, FisherSnedecor, StudentsT};

#[derive(Clone, Copy, Default)]
pub struct Moments {
    pub count: usize,
    pub mean: f64,
    pub squares: f64,
}

impl Moments {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.add(value));
        moments
    }

    pub fn add(&mut self, value: f64) {
        if !value.is_nan() {
            self.count += 1;
            let gap = value - self.mean;
            self.mean += gap / self.count as f64;
            self.squares += gap * (value - self.mean);
        }
    }

    pub fn std(self) -> f64 {
        (self.squares / (self.count as f64 - 1.0)).sqrt()
    }

    pub fn interval(self) -> Option<(f64, f64)> {
        let t = StudentsT::new(0.0, 1.0, self.count as f64 - 1.0).ok()?.inverse_cdf(0.975);
        let reach = t * self.std() / (self.count as f64).sqrt();
        Some((self.mean - reach, self.mean + reach))
    }
}

pub fn by_group(values: &[f64], codes: &[u32], groups: usize) -> Vec<Moments> {
    let mut moments = vec![Moments::default(); groups];
    for (&value, &code) in values.iter().zip(codes) {
        if let Some(group) = moments.get_mut(code as usize) {
            group.add(value);
        }
    }
    moments
}

/// Ties share their mean rank, and missing values stay missing.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let order = (0..values.len())
        .filter(|&row| !values[row].is_nan())
        .sorted_by(|&a, &b| values[a].total_cmp(&values[b]))
        .collect_vec();
    let (mut ranks, mut below) = (vec![f64::NAN; values.len()], 0);
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        for &row in tied {
            ranks[row] = below as f64 + f64::midpoint(tied.len() as f64, 1.0);
        }
        below += tied.len();
    }
    ranks
}

/// The share of variance that a model explains, and its p-value.
pub fn explained(share: f64, terms: usize, count: usize) -> Option<(f64, f64)> {
    let (terms, freedom) = (terms as f64, count as f64 - terms as f64 - 1.0);
    let f = (share / terms) / ((1.0 - share).max(1e-15) / freedom);
    FisherSnedecor::new(terms, freedom).ok().filter(|_| f >= 0.0).map(|law| (share, law.sf(f)))
}

pub fn anova(groups: &[Moments]) -> Option<(f64, f64)> {
    let count: usize = groups.iter().map(|group| group.count).sum();
    let mean = groups.iter().map(|group| group.mean * group.count as f64).sum::<f64>() / count as f64;
    let between: f64 = groups.iter().map(|group| group.count as f64 * (group.mean - mean).powi(2)).sum();
    let within: f64 = groups.iter().map(|group| group.squares).sum();
    explained(
        between / (between + within),
        groups.iter().filter(|group| group.count > 0).count().checked_sub(1)?,
        count,
    )
}

/// Pearson's r, the slope of y on x, and the number of complete rows.
pub fn line(x: &[f64], y: &[f64]) -> (f64, f64, usize) {
    let pairs = || x.iter().zip(y).filter(|(x, y)| !x.is_nan() && !y.is_nan());
    let (a, b) = (Moments::of(pairs().map(|pair| *pair.0)), Moments::of(pairs().map(|pair| *pair.1)));
    let product: f64 = pairs().map(|(x, y)| (x - a.mean) * (y - b.mean)).sum();
    (product / (a.squares * b.squares).sqrt(), product / a.squares, a.count)
}
