//! Allows for rows that resemble each other because they share an entity or are close in time.

use itertools::Itertools;

use super::{Line, Variation, chi_square_p, f_p};
use crate::analysis::data::Groups;
use crate::chunk::NULL_CODE;

const MIN_CLUSTERS: usize = 8;
/// The inflation and the number of clusters of rows that do not resemble each other.
pub const INDEPENDENT: (f64, f64) = (1.0, f64::INFINITY);

pub struct Dependence {
    /// Rows in order of time, or of the file.
    order: Vec<u32>,
    pub is_timed: bool,
    /// Stretches of that order.
    stretches: Groups,
    clusters: Vec<Groups>,
}

impl Dependence {
    pub fn new(rows: usize, time: Option<&[f64]>, clusters: Vec<Groups>) -> Self {
        let mut order = (0..rows as u32).collect_vec();
        if let Some(time) = time {
            order.retain(|&row| !time[row as usize].is_nan());
            order.sort_by(|&a, &b| time[a as usize].total_cmp(&time[b as usize]));
        }
        let count = order.len().isqrt().clamp(1, 60);
        let mut codes = vec![NULL_CODE; rows];
        order.iter().enumerate().for_each(|(place, &row)| codes[row as usize] = (place * count / order.len()) as u32);
        Self { order, is_timed: time.is_some(), stretches: Groups { codes, labels: vec!["".into(); count] }, clusters }
    }

    pub fn none() -> Self {
        Self::new(0, None, Vec::new())
    }

    /// How many times larger an effect's variance is than if rows were independent, and the number of clusters that
    /// says so. Each row's term is its part in the effect times its residual; this is the sandwich estimate.
    pub fn inflation(&self, terms: impl Iterator<Item = f64>) -> (f64, f64) {
        let terms = terms.collect_vec();
        let of_grouping = |groups: &Groups| {
            let mut sums = vec![(0.0, 0.0); groups.len()];
            for (term, &code) in
                terms.iter().zip(&groups.codes).filter(|(term, code)| !term.is_nan() && **code != NULL_CODE)
            {
                sums[code as usize] = (sums[code as usize].0 + term, sums[code as usize].1 + term * term);
            }
            let total = |of: fn(&(f64, f64)) -> f64| sums.iter().map(of).sum::<f64>();
            let (together, apart) = (total(|own| own.0 * own.0), total(|own| own.1));
            // Clusters that carry little of the effect count for little.
            let clusters = (apart * apart / total(|own| own.1 * own.1)).max(3.0);
            let is_beyond_chance = chi_square_p(clusters * together / apart, clusters) < 0.01;
            (is_beyond_chance && groups.len() >= MIN_CLUSTERS).then_some((together / apart, clusters))
        };
        self.clusters
            .iter()
            .chain([&self.stretches])
            .filter_map(of_grouping)
            .fold(INDEPENDENT, |a, b| if b.0 > a.0 { b } else { a })
    }

    pub fn drifts(&self, scores: &[f64]) -> bool {
        let variation = Variation::of_cells(super::by_group(scores, &self.stretches, None), None);
        variation.omnibus().p(INDEPENDENT) < 0.02
    }

    /// Where both series drift, they must also move together from one row to the next. Otherwise any two series
    /// that trend would be a finding. Returns the p-value of that, or 0 where it is not needed.
    pub fn p_of_changes(&self, x: &[f64], y: &[f64]) -> f64 {
        if !(self.drifts(x) && self.drifts(y)) {
            return 0.0;
        }
        let rows = self
            .order
            .iter()
            .map(|&row| (x[row as usize], y[row as usize]))
            .filter(|(x, y)| !x.is_nan() && !y.is_nan())
            .collect_vec();
        // A file that is sorted by one of them has no changes in it to compare.
        let is_sorted =
            |of: fn(&(f64, f64)) -> f64| rows.iter().map(of).is_sorted() || rows.iter().rev().map(of).is_sorted();
        if !self.is_timed && (is_sorted(|row| row.0) || is_sorted(|row| row.1)) {
            return 0.0;
        }
        let (dx, dy): (Vec<_>, Vec<_>) = rows.iter().tuples().map(|(a, b)| (b.0 - a.0, b.1 - a.1)).unzip();
        let (changes, levels) = (Line::of(&super::ranks(&dx), &super::ranks(&dy)), Line::of(x, y));
        let (r, freedom) = (changes.r(), dx.len() as f64 - 2.0);
        if r * levels.r() > 0.0 { f_p(freedom * r * r / (1.0 - r * r), 1.0, freedom) } else { 1.0 }
    }
}
