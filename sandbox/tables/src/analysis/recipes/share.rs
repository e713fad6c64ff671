use itertools::Itertools;

use super::plots::{MAX_CATEGORIES, bars, exact};
use crate::analysis::stats::{Estimate, Moments, by_group};
use crate::analysis::study::{Found, Study};
use crate::analysis::{Result, facts, too_few};
use crate::profile::shown;

pub fn run(study: &Study, by: &str, measure: Option<&str>) -> Result<Found> {
    let (items, measured) = (study.all.get(by)?, measure.map(|measure| study.all.numbers(measure)).transpose()?);
    let items = items.groups();
    let cells = match &measured {
        Some(measured) => by_group(measured.numbers(), items, study.count_weights()),
        None => by_group(&vec![1.0; study.all.rows], items, study.count_weights()),
    };
    let ranked = cells.iter().zip(&items.labels).filter(|(cell, _)| !cell.is_empty());
    // Spending is often written as negative amounts, of which the largest is the lowest.
    let sign = if cells.iter().all(|cell| cell.is_empty() || cell.sum() <= 0.0) { -1.0 } else { 1.0 };
    let ranked =
        ranked.sorted_by(|a, b| (sign * b.0.sum()).total_cmp(&(sign * a.0.sum())).then(a.1.cmp(b.1))).collect_vec();
    let (all, &(top, top_label)) = (Moments::all(&cells), ranked.first().ok_or_else(|| too_few("values"))?);
    let total = all.sum();
    let mut facts = facts!(
        "missing": study.all.rows - items.counts().iter().sum::<usize>(), "items": ranked.len(), "total": total,
        "top_value": shown(top_label), "top_total": top.sum(),
    );
    let drawn = |bar: &dyn Fn(&Moments) -> Estimate| {
        ranked.iter().take(MAX_CATEGORIES).map(|(cell, label)| (&***label, bar(cell))).collect_vec()
    };
    // Gains and losses are no parts of one whole.
    if let Some((bottom, label)) = ranked.last().filter(|(bottom, _)| sign * bottom.sum() < 0.0) {
        facts.extend(facts!("bottom_value": shown(label), "bottom_total": bottom.sum()));
        let axis = format!("total {}", measure.unwrap_or("rows"));
        let rows = ranked.iter().map(|(cell, label)| vec![shown(label).into(), cell.sum().into()]);
        return Ok(Found::new(all.rows(), exact(top.sum()), facts)
            .plotted(bars(by, &axis, false, &drawn(&|cell| exact(cell.sum()))))
            .listed(&[by, "total"], rows));
    }
    // A share of a sum is a ratio of two sums, whose error follows from each row's square.
    let share = |cell: &Moments| {
        let (share, squares) = (cell.sum() / total, |cell: &Moments| cell.squares + cell.sum() * cell.mean());
        let error = ((1.0 - share).powi(2) * squares(cell) + share * share * (squares(&all) - squares(cell))).sqrt()
            / total.abs();
        if measure.is_some() {
            Estimate::around(share, error, all.cases - 1.0)
        } else {
            Estimate::of_share(share, total)
        }
    };
    let leaders = if ranked.len() >= 20 { ranked.len().div_ceil(10) } else { 1 };
    let leaders_share = ranked[..leaders].iter().map(|(cell, _)| cell.sum()).sum::<f64>() / total;
    facts.extend(facts!("top_share": top.sum() / total));
    if let Some((second, label)) = ranked.get(1) {
        facts.extend(facts!("second_value": shown(label), "second_share": second.sum() / total));
    }
    if leaders > 1 {
        facts.extend(facts!("leaders": leaders, "leaders_share": leaders_share));
    }
    let chart = bars(by, &format!("share of {}", measure.unwrap_or("rows")), true, &drawn(&share));
    // How far the leaders are from an even split, less what chance gives items that have few rows.
    let even = leaders as f64 / ranked.len() as f64;
    let excess =
        (leaders_share - even) / (1.0 - even) - 2.0 * (even * ranked.len() as f64 / all.cases).sqrt() * even.sqrt();
    // One item far ahead of several that are even is an uneven load, though its share may be small.
    let is_apart = match ranked[..] {
        [(top, _), (second, _), _, .., (last, _)] if measure.is_none() => {
            second.sum() < 1.5 * last.sum()
                && top.sum() - second.sum() > 4.0 * (top.sum() + second.sum()).sqrt()
                && top.sum() > 1.4 * second.sum()
        }
        _ => false,
    };
    let excess = if is_apart { excess.max(0.8) } else { excess };
    let rows =
        ranked.iter().map(|(cell, label)| vec![shown(label).into(), cell.sum().into(), (cell.sum() / total).into()]);
    Ok(Found::new(all.rows(), share(top), facts).plotted(chart).listed(&[by, "total", "share"], rows).sized(excess))
}
