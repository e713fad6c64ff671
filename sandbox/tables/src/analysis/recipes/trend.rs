use std::ops::Range;

use itertools::Itertools;
use sonde_protocol::{Mark, Timeline};
use statrs::distribution::{Binomial, DiscreteCDF};

use super::periods::{Span, days, length};
use super::plots::{point, series as drawn};
use super::season::Cycle;
use super::timeline::Series;
use crate::analysis::stats::{Estimate, Line, Moments, any_of, f_p, order_p};
use crate::analysis::study::{Found, Study};
use crate::analysis::{Result, facts, too_few};

/// A shift or an episode lasts at least this many periods, and so does what it is compared with.
const MIN_RUN: usize = 2;
const MAX_EDGES: usize = 120;

/// A way to describe the scores: a line, or some periods at a level of their own.
struct Fit {
    inside: Option<Range<usize>>,
    /// The sum of squares that it leaves.
    error: f64,
    p: f64,
    inflation: f64,
}

pub fn run(study: &Study, line: &Timeline) -> Result<Found> {
    let series = Series::new(study, line, Span::natural)?;
    let (steps, count) = (&series.steps, series.steps.len());
    (count >= 3).then_some(()).ok_or_else(|| too_few("complete periods"))?;
    let scores = Cycle::removed_from(&series);
    let (mut steady, total) = steady(&series, &scores);
    let agreement = agreement(study, line, &series)?;
    let of_entities = agreement.filter(|(p, _)| *p < steady.p).map(|(_, slopes)| slopes);
    steady.p = agreement.map_or(steady.p, |(p, _)| any_of(&[steady.p, p]));
    let shift = best_run(
        &series,
        &scores,
        total,
        (MIN_RUN.max(count / 12)..=count.saturating_sub(MIN_RUN.max(count / 12))).map(|start| start..count),
    );
    let edges = (1..count).step_by(count.div_ceil(MAX_EDGES)).array_combinations().map(|[start, end]| start..end);
    let episode = best_run(&series, &scores, total, edges.filter(|run| run.len() >= MIN_RUN && 2 * run.len() <= count));
    let p =
        any_of(&[Some(&steady), shift.as_ref(), episode.as_ref()].into_iter().flatten().map(|fit| fit.p).collect_vec());
    // Each edge that was searched for must earn its place.
    let cost =
        |fit: &Fit, edges: f64| count as f64 * fit.error.max(1e-12 * total).ln() + edges * 1.5 * (count as f64).ln();
    let fits = [(Some(steady), 0.0), (shift, 1.0), (episode, 2.5)]
        .into_iter()
        .filter_map(|(fit, edges)| fit.map(|fit| (cost(&fit, edges), fit)));
    let (_, fit) = fits
        .filter(|(_, fit)| fit.inside.is_none() || p < 0.05 && (of_entities.is_none() || fit.p < 0.05 / 3.0))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .expect("a line always fits");

    let mut facts = facts!("first_period": series.name(0), "last_period": series.name(count - 1), "level": series.level(0..count).0, "period_sd": series.level(0..count).1.variance().sqrt());
    let (effect, from, to, over) = if let Some(inside) = fit.inside.clone() {
        let ((during, own), (otherwise, others)) =
            (series.level(inside.clone()), series.level((0..inside.start).chain(inside.end..count)));
        let shape = if inside.end == count { "shift" } else { "episode" };
        facts.extend(facts!("shape": shape, "from_period": series.name(inside.start), "to_period": series.name(inside.end - 1), "during": during, "otherwise": otherwise));
        let corners = [0, inside.start - 1, inside.start, inside.end - 1, inside.end, count - 1]
            .into_iter()
            .filter(|&index| index < count)
            .dedup();
        let over = drawn(
            "level",
            Mark::Line,
            corners.map(|index| point(steps[index].start, if inside.contains(&index) { during } else { otherwise })),
        );
        (own.minus(others, false, fit.inflation).moved_to(during - otherwise), otherwise, during, over)
    } else {
        let fitted = Line::through(steps.iter().map(|step| (step.number as f64, step.value, step.weight)));
        let (first, last, quarter) = (steps[0], steps[count - 1], count.div_ceil(4));
        // The interval rests on the same evidence as the test.
        let slope = of_entities.map_or_else(
            || fitted.slope_estimate(count as f64 - 2.0, fit.inflation),
            |slopes| {
                Estimate::around(
                    fitted.slope(),
                    length(series.period) * (slopes.variance() / slopes.cases).sqrt(),
                    slopes.cases - 1.0,
                )
            },
        );
        let length = (last.number - first.number) as f64;
        let (early, late) = (series.level(0..quarter).0, series.level(count - quarter..count).0);
        let shape = if p >= 0.05 {
            "flat"
        } else if late > early {
            "rise"
        } else {
            "fall"
        };
        facts.extend(
            facts!("shape": shape, "early": early, "late": late, "compared_periods": quarter, "slope": slope.value),
        );
        let over =
            drawn("trend", Mark::Line, [first, last].map(|step| point(step.start, fitted.at(step.number as f64))));
        (
            Estimate { value: slope.value * length, low: slope.low * length, high: slope.high * length },
            early,
            late,
            over,
        )
    };
    let size = (1.0 - fit.error / total).max(0.0).powf(0.25) * magnitude(&series, from, to);
    let chart = series.chart(&line.time, 0, Some(over));
    Ok(Found::new(series.rows(), effect, facts).with(series.facts).tested(p).sized(size).plotted(chart))
}

/// In a panel, a sign test of whether most entities move the same way. A smooth series has too few independent
/// periods to show a trend that every one of its entities has. With it come their slopes.
fn agreement(study: &Study, line: &Timeline, series: &Series) -> Result<Option<(f64, Moments)>> {
    let Some((panel, measure)) = line.panel.as_ref().zip(line.measure.as_ref()) else { return Ok(None) };
    let (entities, values, time) = (study.all.get(panel)?, study.all.numbers(measure)?, days(study.all, &line.time)?);
    let window = series.steps[0].start..series.steps[series.steps.len() - 1].start + length(series.period);
    let mut lines = vec![Line::default(); entities.groups().len()];
    for (row, &day) in time.numbers().iter().enumerate().filter(|(_, day)| window.contains(day)) {
        if let Some(entity) = entities.groups().get(row) {
            lines[entity].add(day, values.numbers()[row], 1.0);
        }
    }
    let [up, down] = [1.0, -1.0].map(|sign| lines.iter().filter(|line| sign * line.products > 0.0).count() as u64);
    Ok(Binomial::new(0.5, up + down).ok().map(|law| {
        (
            (2.0 * law.cdf(up.min(down))).min(1.0),
            Moments::of(lines.iter().map(|line| line.slope()).filter(|slope| slope.is_finite())),
        )
    }))
}

/// How large a change is: against the spread of rows for a mean, and against the level for a count or a total.
pub fn magnitude(series: &Series, a: f64, b: f64) -> f64 {
    let spread = Moments::all(series.steps.iter().map(|step| &step.cell)).variance().sqrt();
    let (relative, standard) = ((a - b).abs() / a.abs().max(b.abs()), (a - b).abs() / spread);
    // Entities differ in size, which says nothing of how much each one changed.
    let is_panel = series.facts.contains_key("entities");
    let size = if is_panel {
        (0.55 * standard).max(relative)
    } else if series.is_mean() {
        0.55 * standard
    } else {
        1.3 * relative
    };
    0.8 * size.min(1.0).powf(0.75)
}

fn p_of(series: &Series, explained: f64, residuals: &[f64]) -> (f64, f64, f64) {
    let error: f64 =
        residuals.iter().zip(&series.steps).map(|(residual, step)| step.weight * residual * residual).sum();
    let (freedom, inflation) = (residuals.len() as f64 - 2.0, series.inflation(residuals));
    // Periods that differ by no more than their rows' own noise leave nothing to be autocorrelated.
    let is_only_noise = error / freedom < 1.3 * series.noise;
    let (variance, freedom) = if is_only_noise {
        ((error / freedom).max(series.noise), 20.0 * freedom)
    } else {
        (inflation * error / freedom, (freedom / inflation).max(2.0))
    };
    (f_p(explained / variance.max(1e-12 * explained), 1.0, freedom), error, if is_only_noise { 1.0 } else { inflation })
}

/// The line, and the scores' whole sum of squares.
fn steady(series: &Series, scores: &[f64]) -> (Fit, f64) {
    let line = series.line(scores);
    let residuals =
        series.steps.iter().zip(scores).map(|(step, score)| score - line.at(step.number as f64)).collect_vec();
    let (p, error, inflation) = p_of(series, line.products * line.slope(), &residuals);
    let count = scores.len();
    // However straight a few periods are, they could have come in that order by chance.
    let by_chance = if series.noise > 0.0 { 0.0 } else { order_p(count) };
    let floor = series.floor(0..count / 3).min(series.floor(count - count / 3..count)).min(series.floor(0..count / 2));
    (Fit { inside: None, error, p: p.max(by_chance).max(floor), inflation }, line.y.squares)
}

/// Whether a few periods have their `own` level only through one of them, such as a month that is not over.
fn is_one_odd_period(scores: &[f64], own: f64, other: f64) -> bool {
    scores.len() <= 4 && scores.iter().filter(|&&score| (score - other) / (own - other) > 0.25).count() < 2
}

fn best_run(series: &Series, scores: &[f64], total: f64, runs: impl Iterator<Item = Range<usize>>) -> Option<Fit> {
    let mut sums = vec![(0.0, 0.0)];
    for (step, score) in series.steps.iter().zip(scores) {
        sums.extend(sums.last().map(|(sum, weight)| (sum + step.weight * score, weight + step.weight)));
    }
    let (all_sum, all_weight) = sums[scores.len()];
    let levels = |run: &Range<usize>| {
        let (sum, weight) = (sums[run.end].0 - sums[run.start].0, sums[run.end].1 - sums[run.start].1);
        let (inside, outside) = (sum / weight, (all_sum - sum) / (all_weight - weight));
        (inside, outside, (inside - outside).powi(2) * weight * (all_weight - weight) / all_weight)
    };
    // Only a run that splits the periods as evenly could do as well by ranks, so only those count against it there.
    let (mut tries, mut by_shorter_side) = (0.0, vec![0.0; scores.len()]);
    let shorter_side = |run: &Range<usize>| run.len().min(scores.len() - run.len());
    let inside = runs
        .filter(|run| run.start > 0 && !run.is_empty())
        .inspect(|run| {
            tries += 1.0;
            by_shorter_side[shorter_side(run)] += 1.0;
        })
        .max_by(|a, b| levels(a).2.total_cmp(&levels(b).2))?;
    let (during, otherwise, explained) = levels(&inside);
    let outside = (0..inside.start).chain(inside.end..scores.len()).map(|index| scores[index]).collect_vec();
    if is_one_odd_period(&scores[inside.clone()], during, otherwise) || is_one_odd_period(&outside, otherwise, during) {
        return None;
    }
    let residuals = scores
        .iter()
        .enumerate()
        .map(|(index, score)| score - if inside.contains(&index) { during } else { otherwise })
        .collect_vec();
    let (p, error, inflation) = p_of(series, explained, &residuals);
    // With one row in each period, the best that a run can do is to hold the highest ranks.
    let by_chance = if series.noise > 0.0 {
        0.0
    } else {
        let rivals: f64 = by_shorter_side[shorter_side(&inside)..].iter().sum();
        2.0 * rivals / statrs::function::factorial::binomial(scores.len() as u64, inside.len() as u64)
    };
    let p = (p.max(series.floor(inside.clone())) * tries).max(by_chance).min(1.0);
    (total > 0.0).then_some(Fit { inside: Some(inside), error, p, inflation })
}
