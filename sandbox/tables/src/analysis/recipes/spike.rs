use itertools::Itertools;
use sonde_protocol::{Mark, Period, Timeline};

use super::periods::Span;
use super::plots::{point, series as drawn};
use super::season::Cycle;
use super::timeline::{Series, Summary};
use crate::analysis::stats::{Estimate, Moments, normal_p, quantile, sorted};
use crate::analysis::study::{Found, Study};
use crate::analysis::{Result, facts, too_few};

/// Periods on each side that say what is usual.
const NEIGHBOURS: usize = 10;
/// With fewer rows a period's mean is some row's value, and any extreme value falls on some date.
const MIN_ROWS: f64 = 4.0;
const CLEAR: f64 = 6.0;

fn around(index: usize, count: usize) -> impl Iterator<Item = usize> + Clone {
    let first = index.saturating_sub(NEIGHBOURS).min(count.saturating_sub(2 * NEIGHBOURS + 1));
    (first..count.min(first + 2 * NEIGHBOURS + 1)).filter(move |&other| other != index)
}

/// Each value's distance from its neighbours' median, in robust standard deviations.
fn departures(series: &Series, values: &[f64], least_variance: f64) -> Vec<f64> {
    let gap = |index: usize| {
        (values[index] - quantile(&sorted(around(index, values.len()).map(|other| values[other])), 0.5))
            * series.steps[index].weight.sqrt()
    };
    let gaps = (0..values.len()).map(gap).collect_vec();
    let sizes = sorted(gaps.iter().map(|gap| gap.abs()));
    // The 90th percentile, unlike the median, widens with a heavy tail.
    let spread = (quantile(&sizes, 0.9) / 1.645).max(least_variance.sqrt() * 1.05).max(1e-9 * quantile(&sizes, 1.0));
    gaps.into_iter().map(|gap| if gap == 0.0 { 0.0 } else { gap / spread }).collect()
}

pub fn run(study: &Study, line: &Timeline) -> Result<Found> {
    let series = Series::new(study, line, |span: Span| {
        if span.allows(Period::Day) { span.natural().min(Period::Day) } else { span.natural() }
    })?;
    let (steps, count) = (&series.steps, series.steps.len());
    (count >= 12).then_some(()).ok_or_else(|| too_few("complete periods"))?;
    let of_scores = departures(&series, &Cycle::removed_from(&series), series.noise);
    let of_values = departures(&series, &steps.iter().map(|step| step.value).collect_vec(), 0.0);
    let is_testable = |index: usize| {
        series.summary == Summary::Count || series.is_mean() && steps[index].weight >= MIN_ROWS && series.noise > 0.0
    };
    let height = |index: usize| {
        if is_testable(index) {
            of_scores[index].abs()
        } else {
            of_values[index].abs().min(CLEAR * 0.7) + of_values[index].abs() * 1e-3
        }
    };
    let peak = (0..count).max_by(|&a, &b| height(a).total_cmp(&height(b))).unwrap_or(0);
    let departures = if is_testable(peak) { &of_scores } else { &of_values };
    let is_part = |index: &usize| departures[*index] / departures[peak] > 0.5 && departures[*index].abs() > 3.0;
    let (first, last) = (
        (0..peak).rev().take_while(is_part).last().unwrap_or(peak),
        (peak + 1..count).take_while(is_part).last().unwrap_or(peak),
    );
    let others = Moments::of(
        around(peak, count).filter(|index| !(first..=last).contains(index)).map(|index| steps[index].value),
    );
    let (value, usual) = (series.level(first..=last).0, others.mean());
    let effect = Estimate::around(
        value - usual,
        (others.variance() * (1.0 / (last - first + 1) as f64 + 1.0 / others.cases)).sqrt(),
        others.cases - 1.0,
    );
    // One of many such periods is no spike.
    let rival = (0..count)
        .filter(|index| !(first..=last).contains(index))
        .map(|index| departures[index].abs())
        .k_largest_by(3, f64::total_cmp)
        .last();
    let lead = departures[peak].abs() / rival.unwrap_or(0.0).max(1.0);
    let facts = facts!("from_period": series.name(first), "to_period": series.name(last), "during": value, "otherwise": usual, "deviations": departures[peak]);
    let chart = series.chart(
        &line.time,
        peak,
        Some(drawn("spike", Mark::Dot, steps[first..=last].iter().map(|step| point(step.start, step.value)))),
    );
    let found = Found::new(series.rows(), effect, facts).plotted(chart);
    let found = if is_testable(peak) {
        // Few periods give a rough spread, for which Student's tail allows.
        let p = crate::analysis::stats::f_p(departures[peak].powi(2), 1.0, count as f64 * 0.6)
            .max(normal_p(departures[peak]));
        found
            .tested((p.max(series.floor(peak..peak + 1)) * count as f64).min(1.0))
            .sized(0.3 + 0.3 * (lead - 1.3).clamp(-0.6, 1.0))
    } else {
        // Among rows that come irregularly, that is an outlier and no event.
        let is_regular =
            steps.iter().filter(|step| step.cell.rows() == steps[peak].cell.rows()).count() * 10 >= count * 9;
        let is_event = is_regular || !series.is_mean() || steps[peak].weight >= MIN_ROWS;
        found.sized(if is_event && departures[peak].abs() >= CLEAR && lead >= 2.0 {
            0.3 + 0.05 * lead.min(5.0)
        } else {
            0.0
        })
    };
    Ok(found.with(series.facts))
}
