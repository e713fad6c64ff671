use itertools::Itertools;
use sonde_protocol::{Period, Timeline};

use super::periods::Span;
use super::plots::bars;
use super::timeline::Series;
use super::trend::magnitude;
use crate::analysis::stats::{Line, Moments, Variation, f_p};
use crate::analysis::study::{Found, Study};
use crate::analysis::{Result, facts, too_few};

const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// A series' scores by their place in its cycle, once slower change is taken out.
pub struct Cycle {
    pub phases: Vec<usize>,
    pub effects: Vec<Moments>,
    pub p: f64,
    explained: f64,
}

impl Cycle {
    /// None unless the period has a cycle, and the series covers about two of them.
    pub fn of(series: &Series) -> Option<Self> {
        let (length, offset) = match series.period {
            Period::Hour => (24, 0),
            Period::Day => (7, 3),
            Period::Month => (12, 0),
            Period::Week | Period::Year => return None,
        };
        let (steps, count) = (&series.steps, series.steps.len());
        let phases = steps.iter().map(|step| (step.number + offset).rem_euclid(length as i64) as usize).collect_vec();
        let distinct = phases.iter().unique().count();
        (distinct > 1 && count + 2 >= 2 * distinct && count >= 12).then_some(())?;
        // The slope is that between like phases, or else it would take a part of the cycle for itself.
        let (mut within, mut spread) = (0.0, 0.0);
        for own in phases.iter().zip(steps).into_group_map().into_iter().sorted_by_key(|own| own.0) {
            let line = Line::through(own.1.iter().map(|step| (step.number as f64, step.score, step.weight)));
            if line.x.squares > 0.0 {
                (within, spread) = (within + line.slope() * line.x.squares, spread + line.x.squares);
            }
        }
        let slope = if spread > 0.0 { within / spread } else { 0.0 };
        let level = series.line(&steps.iter().map(|step| step.score).collect_vec());
        let flat = steps
            .iter()
            .map(|step| step.score - level.y.mean() - slope * (step.number as f64 - level.x.mean()))
            .collect_vec();
        let local = |index: usize| {
            let first = index.saturating_sub(distinct / 2).min(count - distinct);
            if count < 4 * distinct { 0.0 } else { flat[first..first + distinct].iter().sum::<f64>() / distinct as f64 }
        };
        let departures = (0..count).map(|index| flat[index] - local(index)).collect_vec();
        let mut effects = vec![Moments::default(); length];
        (0..count).for_each(|index| effects[phases[index]].add_weighted(departures[index], steps[index].weight, true));
        let residuals = (0..count).map(|index| departures[index] - effects[phases[index]].mean()).collect_vec();
        let variation = Variation::of_cells(effects.clone(), None);
        let (between, freedom) = (
            variation.explained() * variation.all.squares,
            (count - distinct - 1 - if count < 4 * distinct { 0 } else { count / distinct }) as f64,
        );
        let error = ((variation.all.squares - between) / freedom).max(series.noise)
            * if count < 4 * distinct { series.inflation(&residuals) } else { 1.0 };
        let p = f_p(between / (distinct - 1) as f64 / error, (distinct - 1) as f64, freedom);
        Some(Self {
            phases,
            effects,
            p,
            explained: ((between - (distinct - 1) as f64 * error) / variation.all.squares).max(0.0),
        })
    }

    /// The scores without the cycle, if there is one.
    pub fn removed_from(series: &Series) -> Vec<f64> {
        let cycle = Self::of(series).filter(|cycle| cycle.p < 0.01);
        let effect = |index: usize| cycle.as_ref().map_or(0.0, |cycle| cycle.effects[cycle.phases[index]].mean());
        series.steps.iter().enumerate().map(|(index, step)| step.score - effect(index)).collect()
    }
}

pub fn run(study: &Study, line: &Timeline) -> Result<Found> {
    let series =
        Series::new(
            study,
            line,
            |span: Span| if span.periods(Period::Month) >= 23.5 { Period::Month } else { Period::Day },
        )?;
    let cycle = Cycle::of(&series).ok_or_else(|| too_few("periods for two whole cycles"))?;
    let name = |phase: usize| match series.period {
        Period::Hour => format!("{phase:02}:00"),
        Period::Day => WEEKDAYS[phase].to_owned(),
        _ => MONTHS[phase].to_owned(),
    };
    let level = |phase: usize| series.level(cycle.phases.iter().positions(move |&own| own == phase));
    let filled = (0..cycle.effects.len()).filter(|&phase| !cycle.effects[phase].is_empty()).collect_vec();
    let by_level = filled.iter().copied().minmax_by(|&a, &b| level(a).0.total_cmp(&level(b).0));
    let (low, high) = by_level.into_option().ok_or_else(|| too_few("periods"))?;
    // An interval of the periods' own spread, around the mean of their rows.
    let effect = level(high).1.minus(level(low).1, false, 1.0).moved_to(level(high).0 - level(low).0);
    let names = filled.iter().map(|&phase| name(phase)).collect_vec();
    let drawn = filled
        .iter()
        .zip(&names)
        .map(|(&phase, name)| (name.as_str(), level(phase).1.estimate(false, 1.0).moved_to(level(phase).0)))
        .collect_vec();
    let axis = format!(
        "{} of {}",
        if series.period == Period::Day { "weekday".into() } else { series.period.to_string() },
        line.time
    );
    let chart = bars(&axis, &series.chart("", 0, None).y_label, series.is_share, &drawn);
    let facts = facts!("high": name(high), "high_value": level(high).0, "low": name(low), "low_value": level(low).0);
    let size = cycle.explained.powf(0.25) * magnitude(&series, level(high).0, level(low).0);
    Ok(Found::new(series.rows(), effect, facts).with(series.facts).tested(cycle.p).sized(0.9 * size).plotted(chart))
}
