//! A quick look for measures that do something over time in one segment that they do not do in the others.

use itertools::Itertools;
use rayon::prelude::*;

use super::scan::Scores;
use crate::analysis::data::Groups;

/// With more periods than this, only single ones are tried, and not every run of them.
const MAX_PERIODS_IN_RUNS: usize = 100;
const NOMINATED: f64 = 12.0;
const MIN_ROWS: f64 = 3.0;

/// Each nomination as its squared z, its measure, the category's place in `categories`, and the segment's code.
pub fn nominate(scores: &Scores, categories: &[&Groups], calendars: &[Groups]) -> Vec<(f64, usize, usize, usize)> {
    let pairs = categories.iter().enumerate().cartesian_product(calendars).collect_vec();
    let found = pairs.into_par_iter().flat_map_iter(|((place, segments), periods)| {
        let (width, count) = (scores.measures.len(), periods.len());
        let cells = (0..segments.codes.len())
            .map(|row| segments.get(row).zip(periods.get(row)).map(|(segment, period)| segment * count + period));
        let (sums, rows) = scores.sums(segments.len() * count, cells);
        let in_period = (0..count).map(|period| rows.iter().skip(period).step_by(count).sum::<f64>()).collect_vec();
        let mut found = Vec::new();
        for (column, &measure) in scores.measures.iter().enumerate() {
            let sum = |cell: usize| f64::from(sums[cell * width + column]);
            let means = (0..count)
                .map(|period| (period..rows.len()).step_by(count).map(sum).sum::<f64>() / in_period[period].max(1.0))
                .collect_vec();
            for segment in 0..segments.len() {
                // What the segment has over each period's mean, and the variance of that.
                let excess = |period: usize| {
                    let own = rows[segment * count + period];
                    (
                        sum(segment * count + period) - own * means[period],
                        own * (1.0 - own / in_period[period].max(1.0)),
                    )
                };
                let square = best_run(&(0..count).map(excess).collect_vec()) / scores.present[column];
                found.extend((square > NOMINATED).then_some((square, measure, place, segment)));
            }
        }
        found
    });
    found
        .collect::<Vec<_>>()
        .into_iter()
        .sorted_by(|a, b| b.0.total_cmp(&a.0))
        .unique_by(|own| (own.1, own.2, own.3))
        .collect()
}

fn best_run(periods: &[(f64, f64)]) -> f64 {
    let add = |a: (f64, f64), b: &(f64, f64)| (a.0 + b.0, a.1 + b.1);
    let (all, variance) = periods.iter().fold((0.0, 0.0), add);
    let longest = if periods.len() <= MAX_PERIODS_IN_RUNS { periods.len() } else { 1 };
    let runs = (0..periods.len()).flat_map(|start| {
        periods[start..].iter().take(longest).scan((0.0, 0.0), move |run, period| {
            *run = add(*run, period);
            Some(*run)
        })
    });
    let usable = runs.filter(|&(_, own)| own >= MIN_ROWS / 2.0 && variance - own >= MIN_ROWS);
    usable.map(|(sum, own)| (sum - all * own / variance).powi(2) / (own * (1.0 - own / variance))).fold(0.0, f64::max)
}
