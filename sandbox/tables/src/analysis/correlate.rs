use sonde_protocol::{Chart, Correlate, Failure, Mark, Output, Plot, Point, Scale, Series};

use super::statistics::{explained, line, ranks};
use super::variable::Stored;
use super::{facts, too_few};

pub fn run(recipe: &Correlate, table: &Stored) -> Result<Output, Failure> {
    let pairs = table.numbers(&recipe.x, false)?.into_iter().zip(table.numbers(&recipe.y, false)?);
    let (x, y): (Vec<_>, Vec<_>) = pairs.filter(|(x, y)| !x.is_nan() && !y.is_nan()).unzip();
    let ((pearson, slope, rows), (spearman, ..)) = (line(&x, &y), line(&ranks(&x), &ranks(&y)));
    let (_, p_value) =
        explained(spearman * spearman, 1, rows).ok_or_else(|| too_few("rows in which both columns vary"))?;
    let facts = facts!("rows": rows, "pearson": pearson, "spearman": spearman, "slope": slope, "p_value": p_value);
    let points = x.iter().zip(&y).step_by(rows.div_ceil(400)).map(|(&x, &y)| Point { x, y, interval: None }).collect();
    let series = vec![Series { name: String::new(), mark: Mark::Dot, points }];
    let plot =
        Plot { x_label: recipe.x.clone(), y_label: recipe.y.clone(), x_scale: Scale::Number, percent: false, series };
    Ok(Output { facts, chart: Some(Chart::Plot(plot)), ..Output::default() })
}
