//! Turns rows into a series of comparable periods.

use std::ops::Range;

use itertools::Itertools;
use sonde_protocol::{ColumnType, Facts, Failure, Mark, Period, Plot, Scale, Series as Drawn, Timeline, Value};

use super::periods::{Periods, Span, days, length, start};
use super::plots::{estimated, exact, mean_label, plot, series};
use crate::analysis::stats::{Line, Moments, Variation, by_group, ranks, sorted, standardised, unusual_flags};
use crate::analysis::study::Study;
use crate::analysis::{Result, facts, too_few};
use crate::chunk::int_value;

const MAX_DRAWN: usize = 400;

/// One period.
#[derive(Clone, Copy)]
pub struct Step {
    pub number: i64,
    pub start: f64,
    /// The measure's values in it.
    pub cell: Moments,
    /// Its mean, total or count.
    pub value: f64,
    /// The same on a scale that suits tests, and how many rows that rests on.
    pub score: f64,
    pub weight: f64,
    flags: Moments,
}

/// What a period's value is of its rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Summary {
    Count,
    Total,
    Mean,
}

pub struct Series {
    pub steps: Vec<Step>,
    pub period: Period,
    pub summary: Summary,
    pub is_share: bool,
    /// The least variance that a score of weight one has by chance.
    pub noise: f64,
    pub facts: Facts,
    is_rare: bool,
    label: String,
}

impl Series {
    pub fn new(study: &Study, line: &Timeline, period: impl FnOnce(Span) -> Period) -> Result<Self> {
        let (time, measure) =
            (days(study.all, &line.time)?, line.measure.as_ref().map(|name| study.all.numbers(name)).transpose()?);
        let of_whole = study
            .recipe
            .only
            .as_ref()
            .filter(|_| study.recipe.omit.is_empty())
            .map(|_| days(study.whole, &line.time))
            .transpose()?;
        let span = Span::of(of_whole.as_ref().unwrap_or(&time).numbers()).ok_or_else(|| too_few("different times"))?;
        let period = line.period.unwrap_or_else(|| period(span));
        let is_present = |row: usize| measure.as_ref().is_none_or(|measure| !measure.numbers()[row].is_nan());
        let Periods { first, groups: periods, mut kept, entities } =
            Periods::new(study.all, line, (time.numbers(), span, period), is_present)?;
        let mut facts = facts!("period": period.to_string());
        facts.extend(entities.map(|entities| ("entities".to_owned(), entities.into())));
        let ones = measure.is_none().then(|| vec![1.0; study.all.rows]);
        let values = measure.as_ref().map_or(ones.as_deref().unwrap_or_default(), |measure| measure.numbers());
        let (is_count, is_mean) = (measure.is_none(), measure.is_some() && !line.total);
        let cells = by_group(values, &periods, study.weights.as_ref().filter(|weights| is_mean || weights.are_counts));
        let counts = study.count_weights();
        let scores = line
            .measure
            .as_ref()
            .filter(|_| is_mean)
            .map(|name| Ok::<_, Failure>(by_group(&scores_of(values, study, name)?, &periods, counts)))
            .transpose()?;
        let flags = unusual_flags(values).filter(|_| is_mean).map(|flags| by_group(&flags, &periods, counts));
        let step = |index: usize| {
            let (number, cell) = (first + index as i64, cells[index]);
            let days = start(period, number + 1) - start(period, number);
            let (value, score, weight) = match &scores {
                Some(scores) => (cell.mean(), scores[index].mean(), scores[index].cases),
                // A root makes the noise of a count the same at any level, and a short month is no dip.
                None => {
                    (cell.sum(), (cell.sum().abs() * length(period) / days + 0.375).sqrt().copysign(cell.sum()), 1.0)
                }
            };
            Step {
                number,
                start: start(period, number),
                cell,
                value,
                score,
                weight,
                flags: flags.as_ref().map(|flags| flags[index]).unwrap_or_default(),
            }
        };
        // Where times come at longer, fixed intervals, a period with none is no gap in the data.
        let has_zeros = !is_mean && span.resolution <= 1.1 * length(period);
        let mut steps = kept.clone().filter(|&index| has_zeros || !cells[index].is_empty()).map(step).collect_vec();
        if let [.., before, last] = steps[..]
            && !line.keep_incomplete
            && !is_mean
            && period <= Period::Day
            && last.value.abs() < 0.6 * before.value.abs()
        {
            steps.pop();
            kept.end -= 1;
        }
        let left_out = (0..periods.len()).filter(|index| !kept.contains(index)).count();
        let within = scores
            .iter()
            .flatten()
            .filter(|cell| cell.cases > 1.0)
            .fold((0.0, 0.0), |(squares, freedom), cell| (squares + cell.squares, freedom + cell.cases - 1.0));
        let noise = if is_count {
            0.25
        } else if line.panel.is_some() || within.1 < 10.0 {
            0.0
        } else {
            within.0 / within.1
        };
        let is_share = is_mean && measure.as_ref().is_some_and(|measure| measure.is_share);
        let label = match &line.measure {
            Some(name) if is_mean => mean_label(name, is_share),
            name => format!("{} per {period}", name.as_deref().unwrap_or("rows")),
        };
        facts.extend(facts!("periods": steps.len(), "incomplete_periods": left_out, "is_share": is_share));
        let summary = if is_count {
            Summary::Count
        } else if is_mean {
            Summary::Mean
        } else {
            Summary::Total
        };
        Ok(Self { steps, period, summary, is_share, noise, facts, is_rare: flags.is_some(), label })
    }

    pub fn is_mean(&self) -> bool {
        self.summary == Summary::Mean
    }

    pub fn rows(&self) -> usize {
        Moments::all(self.steps.iter().map(|step| &step.cell)).rows()
    }

    /// The mean over some periods, and the same with each period as one observation.
    pub fn level(&self, steps: impl Iterator<Item = usize> + Clone) -> (f64, Moments) {
        let of_periods = Moments::of(steps.clone().map(|index| self.steps[index].value));
        (
            if self.is_mean() {
                Moments::all(steps.map(|index| &self.steps[index].cell)).mean()
            } else {
                of_periods.mean()
            },
            of_periods,
        )
    }

    /// For a measure that is mostly one value, the exact p-value of some periods against the rest; else 0.
    pub fn floor(&self, inside: Range<usize>) -> f64 {
        let flags = self.steps.iter().map(|step| step.flags).collect_vec();
        if self.is_rare { Variation::of_cells(flags.clone(), Some(flags)).split(inside, 1).floor } else { 0.0 }
    }

    pub fn line(&self, scores: &[f64]) -> Line {
        Line::through(self.steps.iter().zip(scores).map(|(step, &score)| (step.number as f64, score, step.weight)))
    }

    /// How many periods are worth one independent period, by the residuals' first autocorrelation.
    pub fn inflation(&self, residuals: &[f64]) -> f64 {
        let scaled =
            residuals.iter().zip(&self.steps).map(|(residual, step)| residual * step.weight.sqrt()).collect_vec();
        let (r, periods) = (Line::of(&scaled[1..], &scaled).r(), scaled.len() as f64);
        // A fitted mean and shape make the estimate too low by about this much.
        let r = if r.is_nan() { 0.0 } else { (r + (2.0 + 4.0 * r.max(0.0)) / periods).clamp(0.0, 0.97) };
        (1.0 + r) / (1.0 - r)
    }

    pub fn name(&self, index: usize) -> Value {
        let start = self.steps[index].start;
        let text = int_value(ColumnType::Datetime, (start * 1440.0).round() as i64 * 60_000_000).to_string();
        let letters = match self.period {
            Period::Year => 4,
            Period::Month => 7,
            Period::Week | Period::Day => 10,
            Period::Hour => 16,
        };
        text.replace('T', " ").chars().take(letters).collect::<String>().into()
    }

    /// The series around `focus`, with `over` drawn on it.
    pub fn chart(&self, time: &str, focus: usize, over: Option<Drawn>) -> Plot {
        let first = focus.saturating_sub(MAX_DRAWN / 2).min(self.steps.len().saturating_sub(MAX_DRAWN));
        let stride = if over.as_ref().is_some_and(|over| over.mark == Mark::Dot) {
            1
        } else {
            self.steps.len().div_ceil(MAX_DRAWN).max(1)
        };
        let steps = self.steps.iter().skip(if stride == 1 { first } else { 0 }).step_by(stride).take(MAX_DRAWN);
        let has_bands =
            self.is_mean() && self.steps.iter().all(|step| step.cell.cases >= 4.0) && self.steps.len() <= 120;
        let points = steps.map(|step| {
            estimated(step.start, if has_bands { step.cell.estimate(self.is_share, 1.0) } else { exact(step.value) })
        });
        let name = if over.is_some() { format!("each {}", self.period) } else { String::new() };
        plot(
            time,
            &self.label,
            Scale::Date,
            self.is_share,
            std::iter::once(series(&name, Mark::Line, points)).chain(over).collect(),
        )
    }
}

/// Ranks; for a long table, ranks among the tested rows.
fn scores_of(values: &[f64], study: &Study, name: &str) -> Result<Vec<f64>> {
    if study.all.rows <= study.tested.rows {
        return Ok(study.all.get(name)?.scores().to_vec());
    }
    let sample = sorted(study.tested.get(name)?.numbers().iter().copied());
    let knots = sample.iter().copied().step_by(sample.len().div_ceil(128).max(1)).collect_vec();
    let knot_ranks = standardised(ranks(&knots));
    let rank = |value: f64| {
        knot_ranks.get(knots.partition_point(|&knot| knot < value).min(knots.len().saturating_sub(1))).copied()
    };
    Ok(values.iter().map(|&value| rank(value).filter(|_| !value.is_nan()).unwrap_or(f64::NAN)).collect())
}
