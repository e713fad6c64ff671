//! One file for each kind of analysis.

mod associate;
mod compare;
mod correlate;
mod describe;
mod drivers;
mod duplicates;
mod holding;
mod interact;
mod outliers;
pub mod periods;
mod plots;
mod season;
mod share;
mod spike;
mod timeline;
mod trend;
mod within;
mod words;

use sonde_protocol::Analysis;

use super::Result;
use super::study::{Found, Study};

pub fn analyse(study: &Study) -> Result<Found> {
    match &study.recipe.analysis {
        Analysis::Describe { column } => describe::run(study, column),
        Analysis::Share { by, measure } => share::run(study, by, measure.as_deref()),
        Analysis::Outliers { column } => outliers::run(study, column),
        Analysis::Words { column } => words::run(study, column),
        Analysis::Duplicates { ignoring, labels } => duplicates::run(study, ignoring, labels),
        Analysis::Compare { measure, by, min_rows, holding } => {
            compare::run(study, measure, by, (*min_rows).into())?.holding(study, holding.as_deref())
        }
        Analysis::Associate { column, by } => associate::run(study, column, by),
        Analysis::Correlate { x, y, holding } => correlate::run(study, x, y)?.holding(study, holding.as_deref()),
        Analysis::Within { x, y, by } => within::run(study, x, y, by),
        Analysis::Interact { measure, by, across } => interact::run(study, measure, by, across),
        Analysis::Trend(line) => trend::run(study, line),
        Analysis::Spike(line) => spike::run(study, line),
        Analysis::Season(line) => season::run(study, line),
        Analysis::Drivers { target, among } => drivers::run(study, target, among),
    }
}

/// A sharp difference in a small part of the rows explains little variance, and still matters. `share` is the
/// variance that it explains, and `part` the share of rows that it covers.
fn size_of_segment(share: f64, part: f64) -> f64 {
    let (r, gap) = (share.abs().sqrt(), (share.abs() / (part * (1.0 - part))).sqrt());
    r.max(0.8 * (r * gap.min(2.0)).sqrt().min(1.0)).min(3.0 * r)
}
