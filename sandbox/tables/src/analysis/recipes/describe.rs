use itertools::Itertools;
use sonde_protocol::{Mark, Plot, Scale};

use super::plots::{bars, plot, point, series};
use super::share;
use crate::analysis::stats::{Moments, quantile, sorted};
use crate::analysis::study::{Found, Study};
use crate::analysis::{Result, facts, too_few};

const BINS: usize = 24;

pub fn run(study: &Study, column: &str) -> Result<Found> {
    let variable = study.all.get(column)?;
    if variable.is_text() || variable.kind.is_temporal() {
        return share::run(study, column, None);
    }
    let mut weighted = Moments::default();
    variable
        .numbers()
        .iter()
        .enumerate()
        .for_each(|(row, &value)| weighted.add_row(value, study.weights.as_ref(), row));
    let mean =
        (!weighted.is_empty()).then(|| weighted.estimate(variable.is_share, 1.0)).ok_or_else(|| too_few("values"))?;
    let plain = Moments::of(variable.numbers().iter().copied());
    let found = Found::new(weighted.rows(), mean, facts!("missing": study.all.rows - plain.rows(), "mean": mean.value));
    if variable.is_share {
        let rest =
            crate::analysis::stats::Estimate { value: 1.0 - mean.value, low: 1.0 - mean.high, high: 1.0 - mean.low };
        let chart = bars(column, "share of rows", true, &[("yes", mean), ("no", rest)]);
        return Ok(found
            .with(facts!("is_share": true, "count": weighted.sum()))
            .plotted(chart)
            .sized(mean.value.min(0.5)));
    }
    let values = sorted(variable.numbers().iter().copied());
    let (min, max) = (quantile(&values, 0.0), quantile(&values, 1.0));
    let found = found
        .with(facts!("min": min, "max": max, "std": weighted.variance().sqrt()))
        .plotted(histogram(column, &values));
    if study.weights.is_some() {
        let gap = (mean.value - plain.mean()).abs() / plain.variance().sqrt();
        return Ok(found.with(facts!("mean_of_rows": plain.mean())).sized(gap.min(1.0) * 0.7));
    }
    let [p25, median, p75] = [0.25, 0.5, 0.75].map(|share| quantile(&values, share));
    let top = values[values.len() - values.len().div_ceil(10)..].iter().sum::<f64>() / plain.sum();
    let found = found.with(facts!("sum": plain.sum(), "median": median, "p25": p25, "p75": p75));
    Ok(if min >= 0.0 && values.len() >= 30 {
        found.with(facts!("top_tenth_share": top)).sized((top - 0.4).max(0.0))
    } else {
        found
    })
}

/// A long tail is folded into the last bin, so that the bulk stays visible.
pub fn histogram(column: &str, sorted: &[f64]) -> Plot {
    let [min, p01, p99, max] = [0.0, 0.01, 0.99, 1.0].map(|share| quantile(sorted, share));
    let is_folded = max - min > 2.0 * (p99 - p01) && p99 > p01;
    let (start, end) = if is_folded { (p01, p99) } else { (min, max) };
    let is_whole = sorted.iter().all(|value| value.fract() == 0.0);
    let width =
        if is_whole { ((end - start + 1.0) / BINS as f64).ceil() } else { ((end - start) / BINS as f64).max(1e-9) };
    let last = ((end - start) / width).floor().min(BINS as f64 - 1.0);
    let counts = sorted.iter().map(|value| ((value - start) / width).floor().clamp(0.0, last)).dedup_with_count();
    let middle = if is_whole { (width - 1.0) / 2.0 } else { width / 2.0 };
    let bars = counts.map(|(count, bin)| point(start + bin * width + middle, count as f64));
    let label = if is_folded { format!("{column} (outer 1% in the end bins)") } else { column.to_owned() };
    plot(&label, "rows", Scale::Number, false, vec![series("", Mark::Bar, bars)])
}

#[cfg(test)]
mod tests {
    #[test]
    fn many_zeros_do_not_make_fractions_share_one_bar() {
        let values: Vec<_> = (-2000..300).map(|thousandths| f64::from(thousandths.max(0)) / 1000.0).collect();
        assert!(super::histogram("discount", &values).series[0].points.len() > 10);
    }
}
