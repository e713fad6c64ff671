use itertools::Itertools;
use sonde_protocol::{Chart, Compare, Failure, Mark, Output, Plot, Point, Scale, Series};

use super::statistics::{anova, by_group, ranks};
use super::variable::Stored;
use super::{facts, too_few};

pub fn run(recipe: &Compare, table: &Stored) -> Result<Output, Failure> {
    let (values, groups) = (table.numbers(&recipe.measure, false)?, table.groups(&recipe.by)?);
    let moments = by_group(&values, &groups.codes, groups.labels.len());
    let ranked = moments.iter().zip(&groups.labels).filter(|(group, _)| group.count > 0);
    let ranked = ranked.sorted_by(|a, b| b.0.mean.total_cmp(&a.0.mean)).collect_vec();
    let [(top, top_label), .., (bottom, bottom_label)] = ranked[..] else { return Err(too_few("groups")) };
    let test = anova(&by_group(&ranks(&values), &groups.codes, groups.labels.len()));
    let facts = facts!(
        "rows": moments.iter().map(|group| group.count).sum::<usize>(), "groups": ranked.len(),
        "top_group": top_label.as_str(), "top_mean": top.mean, "top_rows": top.count,
        "bottom_group": bottom_label.as_str(), "bottom_mean": bottom.mean, "bottom_rows": bottom.count,
        "difference": top.mean - bottom.mean, "p_value": test.map_or(f64::NAN, |(_, p)| p),
    );
    let shown = &ranked[..ranked.len().min(20)];
    let points = shown.iter().zip(0..).map(|((group, _), index)| Point {
        x: index.into(),
        y: group.mean,
        interval: group.interval(),
    });
    let plot = Plot {
        x_label: recipe.by.clone(),
        y_label: format!("mean {}", recipe.measure),
        x_scale: Scale::Category(shown.iter().map(|group| group.1.clone()).collect()),
        percent: false,
        series: vec![Series { name: String::new(), mark: Mark::Bar, points: points.collect() }],
    };
    Ok(Output { facts, chart: Some(Chart::Plot(plot)), ..Output::default() })
}
