//! Calendar periods, and which of them the data covers well enough to compare.

use std::ops::Range;

use chrono::{Datelike, Months, NaiveDate};
use itertools::Itertools;
use sonde_protocol::{ColumnType, Failure, Period, Reason, Timeline};

use crate::analysis::data::{Frame, Groups, Variable};
use crate::analysis::stats::{quantile, sorted};
use crate::analysis::{Result, too_few};
use crate::chunk::NULL_CODE;

const MAX_PERIODS: i64 = 40_000;
const PERIODS: [(Period, f64); 5] = [
    (Period::Year, 365.25),
    (Period::Month, 30.44),
    (Period::Week, 7.0),
    (Period::Day, 1.0),
    (Period::Hour, 1.0 / 24.0),
];

pub fn length(period: Period) -> f64 {
    PERIODS.iter().find(|(own, _)| *own == period).map_or(1.0, |&(_, days)| days)
}

fn number(period: Period, day: f64) -> Option<i64> {
    let date = || NaiveDate::from_epoch_days(day.floor() as i32);
    (!day.is_nan()).then_some(())?;
    match period {
        Period::Hour => Some((day * 24.0 + 1e-7).floor() as i64),
        Period::Day => Some(day.floor() as i64),
        // 1970 began on a Thursday, and weeks begin on Monday.
        Period::Week => Some((day.floor() as i64 + 3).div_euclid(7)),
        Period::Month => date().map(|date| i64::from(date.year()) * 12 + i64::from(date.month0())),
        Period::Year => date().map(|date| date.year().into()),
    }
}

pub fn start(period: Period, number: i64) -> f64 {
    let month = |months: i64| {
        NaiveDate::from_ymd_opt(0, 1, 1).and_then(|zero| zero.checked_add_months(Months::new(months as u32)))
    };
    match period {
        Period::Hour => number as f64 / 24.0,
        Period::Day => number as f64,
        Period::Week => (number * 7 - 3) as f64,
        Period::Month | Period::Year => month(number * if period == Period::Year { 12 } else { 1 })
            .map_or(f64::NAN, |date| date.to_epoch_days().into()),
    }
}

/// A time column as days since 1970. Whole numbers are years.
pub fn days(frame: &Frame, name: &str) -> Result<std::sync::Arc<Variable>> {
    let time = frame.get(name)?;
    let is_years =
        time.kind.is_numeric() && time.numbers().iter().all(|year| year.is_nan() || (1.0..=9999.0).contains(year));
    if is_years {
        let first_day = |year: &f64| if year.is_nan() { *year } else { start(Period::Year, *year as i64) };
        return Ok(Variable::of_numbers(ColumnType::Date, time.numbers().iter().map(first_day).collect()).into());
    }
    let refusal =
        || Failure::new(Reason::TypeError, format!("column {name:?} is of type {}, and a time is needed", time.kind));
    time.kind.is_temporal().then(|| time.clone()).ok_or_else(refusal)
}

/// The stretch that a time column covers.
#[derive(Clone, Copy)]
pub struct Span {
    pub first: f64,
    pub last: f64,
    /// The usual gap between one time that occurs and the next.
    pub step: f64,
    /// The smallest such gap: a day for dates, a month for monthly figures.
    pub resolution: f64,
}

impl Span {
    pub fn of(days: &[f64]) -> Option<Self> {
        let (first, last) = days
            .iter()
            .copied()
            .filter(|day| !day.is_nan())
            .minmax()
            .into_option()
            .filter(|(first, last)| first < last)?;
        let sample = crate::analysis::data::spread(days.len(), 3000);
        let times = sample
            .map_or_else(|| sorted(days.iter().copied()), |rows| sorted(rows.iter().map(|&row| days[row as usize])));
        let gaps = sorted(times.iter().tuple_windows().map(|(a, b)| b - a).filter(|&gap| gap > 0.0));
        Some(Self {
            first,
            last,
            step: gaps.iter().sum::<f64>() / gaps.len().max(1) as f64,
            resolution: quantile(&gaps, 0.0).min(last - first),
        })
    }

    pub fn allows(self, period: Period) -> bool {
        length(period) >= 0.9 * self.resolution && self.periods(period) <= MAX_PERIODS as f64
    }

    pub fn periods(self, period: Period) -> f64 {
        (self.last - self.first + self.resolution) / length(period)
    }

    /// The longest period of which there are about two dozen.
    pub fn natural(self) -> Period {
        let allowed = PERIODS.into_iter().map(|(period, _)| period).filter(|&period| self.allows(period)).collect_vec();
        allowed
            .iter()
            .copied()
            .find(|&period| self.periods(period) >= 23.5)
            .or(allowed.last().copied())
            .unwrap_or(Period::Year)
    }
}

/// Each row's period, counted from the first; or with a `cycle`, its place in that.
pub fn calendar(days: &[f64], period: Period, cycle: Option<i64>) -> Option<Groups> {
    let numbers = days
        .iter()
        .map(|&day| number(period, day).map(|number| cycle.map_or(number, |cycle| number.rem_euclid(cycle))))
        .collect_vec();
    let (&first, &last) = numbers.iter().flatten().minmax().into_option()?;
    let codes = numbers.iter().map(|number| number.map_or(NULL_CODE, |number| (number - first) as u32)).collect();
    Some(Groups { codes, labels: vec!["".into(); (last - first + 1) as usize] })
}

pub struct Periods {
    /// The first period's number.
    pub first: i64,
    /// Each row's period, counted from that.
    pub groups: Groups,
    /// Those that are complete.
    pub kept: Range<usize>,
    /// How many of a panel's entities are in all of those.
    pub entities: Option<usize>,
}

impl Periods {
    pub fn new(
        frame: &Frame,
        line: &Timeline,
        (days, span, period): (&[f64], Span, Period),
        is_present: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let (first, last) =
            number(period, span.first).zip(number(period, span.last)).ok_or_else(|| too_few("valid times"))?;
        if last - first > MAX_PERIODS {
            return Err(Failure::new(
                Reason::Rejected,
                format!("there would be more than {MAX_PERIODS} periods; choose a longer one"),
            ));
        }
        let code = |(row, &day): (usize, &f64)| {
            number(period, day).filter(|_| is_present(row)).map_or(NULL_CODE, |own| (own - first) as u32)
        };
        let mut groups = Groups {
            codes: days.iter().enumerate().map(code).collect(),
            labels: vec!["".into(); (last - first + 1) as usize],
        };
        let mut kept = 0..groups.len();
        if !line.keep_incomplete && length(period) > 1.1 * span.resolution {
            // Times are sparse or coarse in some tables, so a period may start or end a few steps away from any.
            let slack = (0.1 * length(period)).max(0.9 * span.resolution).max(3.0 * (span.step - span.resolution));
            kept.start += usize::from(span.first - start(period, first) > slack);
            kept.end -= usize::from(start(period, last + 1) - span.last > slack + span.resolution);
        }
        let panel = line.panel.as_ref().filter(|_| !line.keep_incomplete);
        let entities = panel.map(|panel| balance(&mut groups, &*frame.get(panel)?, &mut kept)).transpose()?;
        Ok(Self { first, groups, kept, entities })
    }
}

/// Keeps the largest block of periods and entities in which every entity has every period, and returns how many
/// entities that is. Otherwise an entity that joins or leaves would look like a change.
fn balance(periods: &mut Groups, entity: &Variable, kept: &mut Range<usize>) -> Result<usize> {
    let entities = entity.groups();
    let mut present = vec![Vec::new(); periods.len()];
    for row in 0..periods.codes.len() {
        if let Some((period, entity)) = periods.get(row).zip(entities.get(row)) {
            present[period].push(entity);
        }
    }
    let filled = kept.clone().filter(|&period| !present[period].is_empty()).collect_vec();
    // For each entity: the last place among the filled periods where it was present, and for how long until then.
    let (mut streaks, mut best) = (vec![(usize::MAX, 0usize); entities.len()], (0, 0, 0, Vec::new()));
    for (place, &period) in filled.iter().enumerate() {
        let here = present[period].iter().copied().sorted_unstable().dedup().collect_vec();
        for &entity in &here {
            streaks[entity] =
                (place, if streaks[entity].0.wrapping_add(1) == place { streaks[entity].1 + 1 } else { 1 });
        }
        let longest = here.into_iter().sorted_by_key(|&entity| std::cmp::Reverse(streaks[entity].1)).collect_vec();
        let blocks = longest
            .iter()
            .zip(1..)
            .map(|(&entity, count)| (count * streaks[entity].1 * streaks[entity].1.isqrt(), count, streaks[entity].1));
        if let Some((worth, count, length)) = blocks.max().filter(|block| block.0 > best.0) {
            best = (worth, place + 1 - length, place, longest[..count].to_vec());
        }
    }
    let (_, first, last, members) = best;
    (!members.is_empty()).then_some(()).ok_or_else(|| too_few("periods"))?;
    *kept = filled[first]..filled[last] + 1;
    let mut is_member = vec![false; entities.len()];
    members.iter().for_each(|&entity| is_member[entity] = true);
    for (code, &entity) in periods.codes.iter_mut().zip(&entities.codes) {
        *code = if is_member.get(entity as usize) == Some(&true) { *code } else { NULL_CODE };
    }
    Ok(members.len())
}
