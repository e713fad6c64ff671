//! The pieces that recipes' charts are made of.

use sonde_protocol::{Mark, Plot, Point, Scale, Series, head};

use crate::analysis::stats::Estimate;
use crate::profile::shown;

/// More categories than this are not legible.
pub const MAX_CATEGORIES: usize = 14;

pub fn point(x: f64, y: f64) -> Point {
    Point { x, y, interval: None }
}

pub fn estimated(x: f64, estimate: Estimate) -> Point {
    Point { x, y: estimate.value, interval: estimate.interval() }
}

pub fn series(name: &str, mark: Mark, points: impl IntoIterator<Item = Point>) -> Series {
    Series {
        name: head(name, 100),
        mark,
        points: points.into_iter().filter(|point| point.x.is_finite() && point.y.is_finite()).collect(),
    }
}

pub fn plot(x_label: &str, y_label: &str, x_scale: Scale, percent: bool, series: Vec<Series>) -> Plot {
    Plot { x_label: x_label.to_owned(), y_label: y_label.to_owned(), x_scale, percent, series }
}

pub fn categories<'a>(labels: impl IntoIterator<Item = &'a str>) -> Scale {
    Scale::Category(labels.into_iter().map(shown).collect())
}

/// One bar for each label.
pub fn bars(x_label: &str, y_label: &str, percent: bool, bars: &[(&str, Estimate)]) -> Plot {
    // Bars start at zero, which would hide small gaps between large values.
    let values = || bars.iter().map(|(_, estimate)| estimate.value.abs());
    let is_narrow = values().fold(f64::INFINITY, f64::min) > 0.75 * values().fold(0.0, f64::max)
        && bars.iter().any(|(_, bar)| bar.interval().is_some());
    let points = bars.iter().zip(0..).map(|(&(_, estimate), place)| estimated(place.into(), estimate));
    let series = series("", if is_narrow { Mark::Dot } else { Mark::Bar }, points);
    plot(x_label, y_label, categories(bars.iter().map(|&(label, _)| label)), percent, vec![series])
}

pub fn exact(value: f64) -> Estimate {
    Estimate { value, low: f64::NAN, high: f64::NAN }
}

pub fn mean_label(measure: &str, is_share: bool) -> String {
    if is_share { format!("share: {measure}") } else { format!("mean {measure}") }
}
