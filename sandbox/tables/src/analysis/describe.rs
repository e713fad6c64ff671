use itertools::Itertools;
use sonde_protocol::{Chart, Describe, Failure, Mark, Output, Plot, Point, Scale, Series};

use super::statistics::{Moments, by_group};
use super::variable::Stored;
use super::{facts, too_few};

pub fn run(recipe: &Describe, table: &Stored) -> Result<Output, Failure> {
    let (facts, x_scale, points) = if table.kind(&recipe.column)?.is_numeric() {
        let all = table.numbers(&recipe.column, false)?;
        let values = all.iter().copied().filter(|value| !value.is_nan()).sorted_by(f64::total_cmp).collect_vec();
        let (&min, &max) = values.first().zip(values.last()).ok_or_else(|| too_few("values"))?;
        let (moments, rows, width) = (Moments::of(values.iter().copied()), values.len(), (max - min).max(1e-9) / 20.0);
        let counts = values.iter().map(|value| ((value - min) / width).min(19.0) as usize).dedup_with_count();
        let points =
            counts.map(|(count, bin)| Point { x: min + (bin as f64 + 0.5) * width, y: count as f64, interval: None });
        let median = f64::midpoint(values[(rows - 1) / 2], values[rows / 2]);
        let facts = facts!("rows": rows, "missing": all.len() - rows, "mean": moments.mean, "median": median, "min": min, "max": max, "std": moments.std());
        (facts, Scale::Number, points.collect())
    } else {
        let groups = table.groups(&recipe.column)?;
        let counts = by_group(&vec![0.0; groups.codes.len()], &groups.codes, groups.labels.len());
        let rows: usize = counts.iter().map(|group| group.count).sum();
        let top = counts
            .iter()
            .map(|group| group.count)
            .zip(&groups.labels)
            .sorted_by(|a, b| b.0.cmp(&a.0))
            .take(15)
            .collect_vec();
        let &(count, label) = top.first().ok_or_else(|| too_few("values"))?;
        let facts = facts!("rows": rows, "missing": groups.codes.len() - rows, "top_value": label.as_str(), "top_count": count, "top_share": count as f64 / rows as f64);
        let points =
            top.iter().zip(0..).map(|(group, index)| Point { x: index.into(), y: group.0 as f64, interval: None });
        (facts, Scale::Category(top.iter().map(|group| group.1.clone()).collect()), points.collect())
    };
    let series = vec![Series { name: String::new(), mark: Mark::Bar, points }];
    let plot = Plot { x_label: recipe.column.clone(), y_label: "rows".into(), x_scale, percent: false, series };
    Ok(Output { facts, chart: Some(Chart::Plot(plot)), ..Output::default() })
}
