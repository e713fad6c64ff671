use itertools::Itertools;
use sonde_protocol::{Mark, Scale};

use super::plots::{plot, point, series};
use crate::analysis::stats::{Estimate, Moments, quantile};
use crate::analysis::study::{Found, Study};
use crate::analysis::{Result, facts, too_few};

/// In distances from the median to the 90th percentile: about five standard deviations of a normal column.
const REACH: f64 = 4.0;

pub fn run(study: &Study, column: &str) -> Result<Found> {
    let values = study.sorted_cases(&*study.all.numbers(column)?)?;
    let [p10, median, p90] = [0.1, 0.5, 0.9].map(|share| quantile(&values, share));
    (values.len() >= 20 && p10 < median && median < p90).then_some(()).ok_or_else(|| too_few("different values"))?;
    // A long right tail is normal for amounts, so those are judged by ratios.
    let is_skewed = median > 0.0 && p90 - median > 1.4 * (median - p10);
    let high = if is_skewed { median * (p90 / median).powf(REACH) } else { median + REACH * (p90 - median) };
    let low = median - REACH * if is_skewed { p90 - median } else { median - p10 };
    let (start, end) = (values.partition_point(|&value| value < low), values.partition_point(|&value| value <= high));
    let (all, usual) = (Moments::of(values.iter().copied()), Moments::of(values[start..end].iter().copied()));
    let count = values.len() - (end - start);
    let (min, max) = (quantile(&values, 0.0), quantile(&values, 1.0));
    let facts = facts!(
        "count": count, "extreme": if max - high >= low - min { max } else { min }, "usual_min": values[start], "usual_max": values[end - 1],
        "median": median, "mean": all.mean(), "mean_without": usual.mean(),
    );
    let place = |index: usize| point(100.0 * (index as f64 + 0.5) / values.len() as f64, values[index]);
    let outlying = (0..start).chain(end..values.len()).collect_vec();
    let dots = series(
        "outliers",
        Mark::Dot,
        outlying.iter().rev().step_by(count.div_ceil(100).max(1)).map(|&index| place(index)),
    );
    let curve =
        series("other rows", Mark::Line, (start..end).step_by((end - start).div_ceil(100)).chain([end - 1]).map(place));
    // They matter by how much of the spread is theirs, and if a gap sets them apart from a mere long tail.
    let gap =
        |inner: f64, outer: Option<&f64>| outer.map_or(0.0, |outer| (outer - inner).abs() / (inner - median).abs());
    let gap =
        gap(values[end - 1], values.get(end)).max(gap(values[start], start.checked_sub(1).map(|index| &values[index])));
    let size = (1.0 - usual.squares / all.squares).max(0.0).sqrt() * if gap > 0.3 { 0.45 } else { 0.15 };
    let found = Found::new(values.len(), Estimate::of_share(count as f64 / all.cases, all.cases), facts);
    Ok(found.plotted(plot("percentile of rows", column, Scale::Number, false, vec![curve, dots])).sized(size))
}
