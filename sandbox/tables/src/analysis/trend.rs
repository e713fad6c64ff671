use std::collections::BTreeMap;

use chrono::{Datelike, NaiveDate};
use itertools::Itertools;
use sonde_protocol::{Chart, ColumnType, Failure, Mark, Output, Plot, Point, Scale, Series, Trend};

use super::statistics::Moments;
use super::variable::Stored;
use super::{facts, too_few};
use crate::chunk::int_value;

/// The mean of each day, month or year, by its first day.
pub fn periods(days: &[f64], values: &[f64]) -> BTreeMap<i64, Moments> {
    let present = || days.iter().zip(values).filter(|(day, value)| !day.is_nan() && !value.is_nan());
    let span = present().map(|(day, _)| *day).minmax().into_option().map_or(0.0, |(first, last)| last - first);
    let mut periods = BTreeMap::<_, Moments>::new();
    for (day, &value) in present() {
        let Some(date) = NaiveDate::from_epoch_days(day.floor() as i32) else { continue };
        let into_period = if span > 3650.0 {
            date.ordinal0()
        } else if span > 120.0 {
            date.day0()
        } else {
            0
        };
        periods.entry(day.floor() as i64 - i64::from(into_period)).or_default().add(value);
    }
    periods
}

pub fn run(recipe: &Trend, table: &Stored) -> Result<Output, Failure> {
    let days = table.numbers(&recipe.time, true)?;
    let values = recipe.measure.as_ref().map(|measure| table.numbers(measure, false)).transpose()?;
    let periods = periods(&days, values.as_ref().unwrap_or(&days));
    let point = |(&day, period): (&i64, &Moments)| match values {
        Some(_) => Point { x: day as f64, y: period.mean, interval: period.interval() },
        None => Point { x: day as f64, y: period.count as f64, interval: None },
    };
    let points = periods.iter().map(point).collect_vec();
    let [first, .., last] = points[..] else { return Err(too_few("periods")) };
    let day = |point: Point| int_value(ColumnType::Date, point.x as i64);
    let facts = facts!(
        "rows": periods.values().map(|period| period.count).sum::<usize>(), "periods": points.len(),
        "first_period": day(first), "last_period": day(last), "first_value": first.y, "last_value": last.y,
    );
    let y_label = recipe.measure.as_ref().map_or("rows".into(), |measure| format!("mean {measure}"));
    let series = vec![Series { name: String::new(), mark: Mark::Line, points }];
    let plot = Plot { x_label: recipe.time.clone(), y_label, x_scale: Scale::Date, percent: false, series };
    Ok(Output { facts, chart: Some(Chart::Plot(plot)), ..Output::default() })
}
