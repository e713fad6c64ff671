//! Turns what a recipe says of its rows into the rows that its analysis sees.

use std::sync::OnceLock;

use itertools::Itertools;
use sonde_protocol::{Chart, Facts, Failure, Output, Plot, Reason, Recipe, Rows, Value};

use super::data::{Frame, Groups, Variable, spread};
use super::stats::{Bins, Dependence, Estimate, Moments, Weights, by_group, sorted};
use super::{Result, recipes};

/// Tests run on at most this many rows, which can only make a p-value larger. Estimates use every row.
pub const TESTED_ROWS: usize = 30_000;

pub struct Study<'a> {
    pub recipe: &'a Recipe,
    /// Every row, for estimates.
    pub all: &'a Frame<'a>,
    /// For tests: a sample of a long table, or a row for each case of a table of counts.
    pub tested: &'a Frame<'a>,
    /// Before `only` was applied: which periods are complete is a matter of the whole table.
    pub whole: &'a Frame<'a>,
    pub weights: Option<Weights>,
    dependence: OnceLock<Dependence>,
}

/// What an analysis found.
#[derive(Default)]
pub struct Found {
    pub output: Output,
    /// None if it only describes.
    pub p: Option<f64>,
    /// How much it matters, from 0 to about 1, on a scale like a correlation's.
    pub size: f64,
}

pub fn run(recipe: &Recipe, frame: &Frame) -> Result<Found> {
    let mut is_kept = Vec::new();
    for (rule, is_wanted) in
        recipe.omit.iter().map(|rule| (rule, false)).chain(recipe.only.iter().map(|rule| (rule, true)))
    {
        is_kept.resize(frame.rows, true);
        let matches = frame.get(&rule.column)?.equals(&rule.is);
        is_kept.iter_mut().zip(matches).for_each(|(kept, matches)| *kept &= (matches == Some(true)) == is_wanted);
    }
    let weight = recipe.count.as_deref().or(recipe.weight.as_deref());
    if let Some(weight) = weight {
        is_kept.resize(frame.rows, true);
        is_kept.iter_mut().zip(frame.numbers(weight)?.numbers()).for_each(|(kept, &weight)| *kept &= weight > 0.0);
    }
    let kept = is_kept
        .contains(&false)
        .then(|| frame.subset(is_kept.iter().positions(|&kept| kept).map(|row| row as u32).collect()));
    let rows = kept.as_ref().unwrap_or(frame);
    let weights_in = |frame: &Frame, are_counts| {
        weight.map(|name| Ok::<_, Failure>(Weights { values: frame.numbers(name)?, are_counts })).transpose()
    };
    let are_counts = recipe.count.is_some();
    let entities = recipe
        .entity
        .as_ref()
        .map(|entity| rows.collapsed(entity, weight.zip(weights_in(rows, are_counts)?), recipe.analysis.factors()))
        .transpose()?;
    let all = entities.as_ref().unwrap_or(rows);
    let weights = weights_in(all, are_counts && entities.is_none())?;
    let picks = match weights.as_ref().filter(|weights| weights.are_counts) {
        Some(counts) => Some(cases(counts.values.numbers())),
        None => spread(all.rows, TESTED_ROWS),
    };
    let sample = picks.map(|picks| all.subset(picks));
    let study = Study {
        recipe,
        all,
        tested: sample.as_ref().unwrap_or(all),
        whole: frame,
        weights,
        dependence: OnceLock::new(),
    };
    recipe.clusters.iter().chain(&recipe.order).try_for_each(|name| study.tested.get(name).map(drop))?;
    let mut found = recipes::analyse(&study)?;
    if let Some(p) = found.p {
        found.output.facts.insert("p_value".into(), p.into());
        found.output.facts.extend(
            sample
                .as_ref()
                .filter(|sample| sample.rows == TESTED_ROWS)
                .map(|sample| ("tested_rows".into(), sample.rows.into())),
        );
    }
    Ok(found)
}

/// Each row as often as its count says, scaled down evenly if that would be too many.
pub fn cases(counts: &[f64]) -> Vec<u32> {
    let scale = (TESTED_ROWS as f64 / counts.iter().map(|count| count.max(0.0)).sum::<f64>()).min(1.0);
    let (mut rows, mut reached) = (Vec::new(), 0.0);
    for (row, count) in (0..).zip(counts) {
        reached += count.max(0.0) * scale;
        rows.resize((reached.round() as usize).min(TESTED_ROWS), row);
    }
    rows
}

impl Study<'_> {
    pub fn dependence(&self) -> &Dependence {
        self.dependence.get_or_init(|| {
            // Entities, and the cases of a count, are in no order of the file.
            if self.recipe.entity.is_some() && self.recipe.order.is_none() || self.recipe.count.is_some() {
                return Dependence::none();
            }
            let time =
                self.recipe.order.as_ref().and_then(|name| self.tested.get(name).ok()).filter(|time| !time.is_text());
            let clusters =
                self.recipe.clusters.iter().filter_map(|name| Some(self.tested.get(name).ok()?.groups().clone()));
            Dependence::new(self.tested.rows, time.as_ref().map(|time| time.numbers()), clusters.collect())
        })
    }

    /// What [`Dependence::inflation`] found in the tested rows comes to for all rows, whose clusters are larger.
    pub fn widening(&self, (inflation, _): (f64, f64)) -> f64 {
        1.0 + (inflation - 1.0) * (self.all.rows as f64 / self.tested.rows as f64).max(1.0)
    }

    pub fn means(&self, measure: &Variable, groups: &Groups) -> Vec<Moments> {
        by_group(measure.numbers(), groups, self.weights.as_ref())
    }

    pub fn count_weights(&self) -> Option<&Weights> {
        self.weights.as_ref().filter(|weights| weights.are_counts)
    }

    /// How many cases each row is, if that is not one.
    pub fn counts(&self) -> Option<&[f64]> {
        self.count_weights().map(|weights| weights.values.numbers())
    }

    /// Each value as often as its row counts.
    pub fn sorted_cases(&self, variable: &Variable) -> Result<Vec<f64>> {
        const MAX_CASES: f64 = 2e7;
        let Some(counts) = self.counts() else { return Ok(sorted(variable.numbers().iter().copied())) };
        if counts.iter().sum::<f64>() > MAX_CASES {
            return Err(Failure::new(Reason::Rejected, format!("the counts add up to more than {MAX_CASES} cases")));
        }
        Ok(sorted(
            variable
                .numbers()
                .iter()
                .zip(counts)
                .flat_map(|(&value, count)| std::iter::repeat_n(value, count.round() as usize)),
        ))
    }

    /// A column as groups with the same codes in all rows and in the tested ones. A measure is cut into `bins`.
    pub fn factor(&self, name: &str, bins: usize) -> Result<[Groups; 2]> {
        let (all, tested) = (self.all.get(name)?, self.tested.get(name)?);
        let is_measure = !tested.is_text()
            && tested
                .numbers()
                .iter()
                .filter(|value| !value.is_nan())
                .map(|value| value.to_bits())
                .unique()
                .nth(MAX_CODES)
                .is_some();
        if is_measure {
            let bins = Bins::new(tested.numbers(), bins).rounded();
            return Ok([bins.groups(&all), bins.groups(&tested)]);
        }
        Ok([all.groups().clone(), tested.groups().coded_like(all.groups())])
    }
}

/// A numeric column with more values than this is a measure, and not a list of codes.
const MAX_CODES: usize = 12;

impl Found {
    /// Every finding states its rows, and its effect with an interval.
    pub fn new(rows: usize, effect: Estimate, facts: Facts) -> Self {
        let mut all =
            super::facts!("rows": rows, "effect": effect.value, "effect_low": effect.low, "effect_high": effect.high);
        all.extend(facts);
        Self { output: Output { facts: all, ..Output::default() }, ..Self::default() }
    }

    pub fn tested(self, p: f64) -> Self {
        Self { p: Some(p), ..self }
    }

    pub fn sized(self, size: f64) -> Self {
        Self { size: if size.is_finite() { size } else { 0.0 }, ..self }
    }

    pub fn with(mut self, facts: Facts) -> Self {
        self.output.facts.extend(facts);
        self
    }

    pub fn plotted(mut self, plot: Plot) -> Self {
        self.output.chart = Some(Chart::Plot(plot));
        self
    }

    pub fn listed(mut self, columns: &[&str], rows: impl ExactSizeIterator<Item = Vec<Value>>) -> Self {
        const LISTED: usize = 100;
        let columns = columns.iter().map(|&name| name.to_owned()).collect();
        self.output.table = Some(Rows { columns, total_rows: rows.len(), rows: rows.take(LISTED).collect() });
        self
    }

    pub fn number(&self, fact: &str) -> f64 {
        self.output.facts.get(fact).and_then(Value::as_number).unwrap_or(f64::NAN)
    }

    pub fn says(&self, fact: &str, text: &str) -> bool {
        matches!(self.output.facts.get(fact), Some(Value::Text(own)) if own == text)
    }
}
