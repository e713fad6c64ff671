//! Tests of whether groups differ. Each is on ranks or counts, and none trusts a normal tail where events are rare.

use itertools::Itertools;
use statrs::distribution::{ChiSquared, ContinuousCDF, DiscreteCDF, FisherSnedecor, Hypergeometric};
use statrs::function::erf::erfc;
use statrs::function::factorial::factorial;

use super::{INDEPENDENT, Moments, by_group};
use crate::analysis::data::Groups;

/// A statistic that is chi-square with `freedom` degrees when rows are independent, and the best of `tries` such.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub statistic: f64,
    pub freedom: f64,
    pub tries: f64,
    /// A p-value from counts, which the result is never below.
    pub floor: f64,
}

impl Test {
    pub fn new(statistic: f64, freedom: usize) -> Self {
        Self { statistic, freedom: freedom as f64, tries: 1.0, floor: 0.0 }
    }

    /// `inflation` and the number of independent clusters behind it come from [`super::Dependence`].
    pub fn p(self, (inflation, clusters): (f64, f64)) -> f64 {
        let statistic = self.statistic / inflation;
        let p = if clusters.is_finite() {
            f_p(statistic / self.freedom, self.freedom, clusters - 1.0)
        } else {
            chi_square_p(statistic, self.freedom)
        };
        (p.max(self.floor) * self.tries).min(1.0)
    }
}

pub fn chi_square_p(statistic: f64, freedom: f64) -> f64 {
    ChiSquared::new(freedom).ok().filter(|_| statistic > 0.0).map_or(1.0, |law| law.sf(statistic.min(1e9)))
}

pub fn f_p(statistic: f64, freedom: f64, residual_freedom: f64) -> f64 {
    FisherSnedecor::new(freedom, residual_freedom)
        .ok()
        .filter(|_| statistic > 0.0)
        .map_or(1.0, |law| law.sf(statistic.min(1e12)))
}

/// Two-sided.
pub fn normal_p(z: f64) -> f64 {
    if z.is_nan() { 1.0 } else { erfc(z.abs() / std::f64::consts::SQRT_2) }
}

/// The chance that so many values come in rising or falling order.
pub fn order_p(count: usize) -> f64 {
    2.0 / factorial(count.min(20) as u64)
}

/// The p-value of the best of several tests, by Bonferroni.
pub fn any_of(ps: &[f64]) -> f64 {
    (ps.iter().copied().fold(1.0, f64::min) * ps.len() as f64).min(1.0)
}

/// Where most rows have one value, whether each row has another. Ranks of such a column are far from normal.
pub fn unusual_flags(values: &[f64]) -> Option<Vec<f64>> {
    let present = || values.iter().copied().filter(|value| !value.is_nan());
    // Boyer and Moore's vote finds the only possible majority.
    let (usual, _) = present().fold((f64::NAN, 0), |(held, lead), value| match lead {
        0 => (value, 1),
        _ => (held, if value == held { lead + 1 } else { lead - 1 }),
    });
    let is_dominant = 10 * present().filter(|&value| value == usual).count() >= 7 * present().count();
    is_dominant
        .then(|| values.iter().map(|&value| if value.is_nan() { value } else { f64::from(value != usual) }).collect())
}

/// How scores vary between and within groups.
pub struct Variation {
    pub groups: Vec<Moments>,
    pub all: Moments,
    /// The same groups' rates of [`unusual_flags`].
    flags: Option<Vec<Moments>>,
}

impl Variation {
    pub fn new(scores: &[f64], groups: &Groups) -> Self {
        Self::of_cells(
            by_group(scores, groups, None),
            unusual_flags(scores).map(|flags| by_group(&flags, groups, None)),
        )
    }

    pub fn of_cells(groups: Vec<Moments>, flags: Option<Vec<Moments>>) -> Self {
        Self { all: Moments::all(&groups), groups, flags }
    }

    pub fn filled(&self) -> usize {
        self.groups.iter().filter(|group| !group.is_empty()).count()
    }

    /// The share of variance that lies between groups.
    pub fn explained(&self) -> f64 {
        Some(1.0 - self.groups.iter().map(|group| group.squares).sum::<f64>() / self.all.squares)
            .filter(|share| share.is_finite())
            .unwrap_or(0.0)
    }

    /// Less what so many groups would explain by chance.
    pub fn adjusted(&self) -> f64 {
        let spare = self.all.cases - self.filled() as f64;
        if spare > 0.0 { (1.0 - (1.0 - self.explained()) * (self.all.cases - 1.0) / spare).max(0.0) } else { 0.0 }
    }

    /// Kruskal and Wallis's test, when the scores are ranks.
    pub fn omnibus(&self) -> Test {
        let floor = self.flags.as_ref().map_or(0.0, |flags| Contingency::of_rates(flags).omnibus().p(INDEPENDENT));
        Test { floor, ..Test::new((self.all.cases - 1.0) * self.explained(), self.filled().saturating_sub(1)) }
    }

    /// Some of the rows against the rest: the share of variance that explains, signed as their gap is.
    pub fn contrast(&self, inside: Moments) -> f64 {
        let gap = inside.mean() - self.all.mean();
        let share =
            gap.abs() * gap * inside.cases * self.all.cases / (self.all.cases - inside.cases) / self.all.squares;
        if share.is_finite() { share } else { 0.0 }
    }

    /// The test of the groups in `inside` against the rest, as the best of `tries`.
    pub fn split(&self, inside: std::ops::Range<usize>, tries: usize) -> Test {
        let floor = self.flags.as_ref().map_or(0.0, |flags| {
            let (own, all) = (Moments::all(&flags[inside.clone()]), Moments::all(flags));
            exact_p(own.sum(), own.cases, all.sum(), all.cases)
        });
        let statistic = (self.all.cases - 1.0) * self.contrast(Moments::all(&self.groups[inside])).abs();
        Test { tries: tries as f64, floor, ..Test::new(statistic, 1) }
    }

    /// The group that stands out most from the rest.
    pub fn standout(&self, min_rows: f64) -> Option<usize> {
        let eligible = (0..self.groups.len()).filter(|&group| self.groups[group].cases >= min_rows.max(1.0));
        eligible.max_by(|&a, &b| self.contrast(self.groups[a]).abs().total_cmp(&self.contrast(self.groups[b]).abs()))
    }

    /// Each row's group mean, less the mean of all.
    pub fn fitted(&self, groups: &Groups) -> Vec<f64> {
        groups
            .codes
            .iter()
            .map(|&code| self.groups.get(code as usize).map_or(f64::NAN, |group| group.mean() - self.all.mean()))
            .collect()
    }
}

/// Each value less its group's mean.
pub fn residuals(values: &[f64], groups: &Groups) -> Vec<f64> {
    let means = by_group(values, groups, None);
    values
        .iter()
        .zip(&groups.codes)
        .map(|(value, &code)| value - means.get(code as usize).map_or(f64::NAN, |group| group.mean()))
        .collect()
}

/// Fisher's exact test of `hits` among `drawn`, out of `all_hits` among `all`: twice the smaller tail.
fn exact_p(hits: f64, drawn: f64, all_hits: f64, all: f64) -> f64 {
    let (expected, [hits, drawn, all_hits, all]) =
        (drawn * all_hits / all, [hits, drawn, all_hits, all].map(|count| count.round() as u64));
    // With plenty expected in every cell, the normal tail that this backs up is good enough.
    let smallest = drawn.min(all - drawn) as f64 * all_hits.min(all - all_hits) as f64 / all as f64;
    if smallest >= 30.0 {
        return 0.0;
    }
    let tail = |law: Hypergeometric| if hits as f64 > expected { law.sf(hits - 1) } else { law.cdf(hits) };
    Hypergeometric::new(all, all_hits, drawn).map_or(1.0, |law| (2.0 * tail(law)).clamp(0.0, 1.0))
}

/// Counts of cases by two categories.
pub struct Contingency {
    pub width: usize,
    pub cells: Vec<f64>,
    pub row_sums: Vec<f64>,
    pub column_sums: Vec<f64>,
    pub total: f64,
}

impl Contingency {
    pub fn new(rows: &Groups, columns: &Groups, counts: Option<&[f64]>) -> Self {
        let (width, mut cells) = (columns.len().max(1), vec![0.0; rows.len() * columns.len()]);
        for (index, (&row, &column)) in rows.codes.iter().zip(&columns.codes).enumerate() {
            if (row as usize) < rows.len() && (column as usize) < columns.len() {
                cells[row as usize * width + column as usize] += counts.map_or(1.0, |counts| counts[index].max(0.0));
            }
        }
        Self::of_cells(cells, width)
    }

    fn of_rates(groups: &[Moments]) -> Self {
        Self::of_cells(groups.iter().flat_map(|group| [group.sum(), group.cases - group.sum()]).collect(), 2)
    }

    fn of_cells(cells: Vec<f64>, width: usize) -> Self {
        let row_sums = cells.chunks(width).map(|row| row.iter().sum()).collect_vec();
        let column_sums = (0..width).map(|column| cells.iter().skip(column).step_by(width).sum()).collect();
        Self { width, total: row_sums.iter().sum(), cells, row_sums, column_sums }
    }

    pub fn expected(&self, cell: usize) -> f64 {
        self.row_sums[cell / self.width] * self.column_sums[cell % self.width] / self.total
    }

    fn sum(&self, term: impl Fn(f64, f64) -> f64) -> f64 {
        self.cells
            .iter()
            .enumerate()
            .map(|(cell, &count)| (count, self.expected(cell)))
            .filter(|&(_, expected)| expected > 0.0)
            .map(|(count, expected)| term(count, expected))
            .sum()
    }

    pub fn pearson(&self) -> f64 {
        self.sum(|count, expected| (count - expected).powi(2) / expected)
    }

    /// Each side's categories that occur, less one.
    fn freedoms(&self) -> [usize; 2] {
        [&self.row_sums, &self.column_sums].map(|sums| sums.iter().filter(|&&sum| sum > 0.0).count().saturating_sub(1))
    }

    /// Pearson's statistic is too large when some cells expect far less than one case, and the likelihood ratio
    /// when most expect only a few. The smaller of them is safe in both.
    pub fn omnibus(&self) -> Test {
        let ratio = 2.0 * self.sum(|count, expected| if count > 0.0 { count * (count / expected).ln() } else { 0.0 });
        Test::new(self.pearson().min(ratio), self.freedoms().iter().product())
    }

    /// Cramér's V, less what so many cells would give by chance.
    pub fn strength(&self) -> f64 {
        let [rows, columns] = self.freedoms();
        ((self.pearson() - (rows * columns) as f64).max(0.0) / (self.total * rows.min(columns).max(1) as f64))
            .sqrt()
            .min(1.0)
    }

    /// One cell's adjusted residual.
    pub fn z(&self, cell: usize) -> f64 {
        let spread = self.expected(cell)
            * (1.0 - self.row_sums[cell / self.width] / self.total)
            * (1.0 - self.column_sums[cell % self.width] / self.total);
        if spread > 0.0 { (self.cells[cell] - self.expected(cell)) / spread.sqrt() } else { 0.0 }
    }

    /// The test of one cell, as the best of them all.
    pub fn cell(&self, cell: usize) -> Test {
        let floor = exact_p(
            self.cells[cell],
            self.row_sums[cell / self.width],
            self.column_sums[cell % self.width],
            self.total,
        );
        Test { floor, tries: self.cells.len() as f64, ..Test::new(self.z(cell).powi(2), 1) }
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::analysis::stats::ranks;

    /// Rare events in groups of very unequal size are where a chi-square tail fails.
    #[test]
    fn tests_keep_their_level_when_events_and_groups_are_rare() {
        let mut random = StdRng::seed_from_u64(1);
        let alarms = (0..2000).filter(|_| {
            let codes = (0..300).map(|row| if row < 40 { row / 4 } else { 10 }).collect();
            let groups = Groups { codes, labels: vec!["".into(); 11] };
            let events = (0..300).map(|_| f64::from(random.random_bool(0.02))).collect_vec();
            let variation = Variation::new(&ranks(&events), &groups);
            let standout = variation.standout(1.0).unwrap();
            any_of(&[variation.omnibus().p(INDEPENDENT), variation.split(standout..standout + 1, 11).p(INDEPENDENT)])
                < 0.01
        });
        assert!(alarms.count() <= 20);
    }
}
