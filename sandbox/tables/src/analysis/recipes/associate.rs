use itertools::Itertools;

use super::plots::{MAX_CATEGORIES, bars};
use super::size_of_segment;
use crate::analysis::stats::{Contingency, Moments, any_of, residuals};
use crate::analysis::study::{Found, Study};
use crate::analysis::{Result, facts, too_few};
use crate::profile::shown;

const MAX_CELLS: usize = 4_000_000;
const MIN_CASES: f64 = 3.0;

pub fn run(study: &Study, column: &str, by: &str) -> Result<Found> {
    let ([values, tested_values], [groups, tested_groups]) = (study.factor(column, 4)?, study.factor(by, 4)?);
    if values.len() * groups.len() > MAX_CELLS {
        return Err(sonde_protocol::Failure::new(
            sonde_protocol::Reason::Rejected,
            "the two columns have too many values to cross",
        ));
    }
    let (table, tested) =
        (Contingency::new(&groups, &values, study.counts()), Contingency::new(&tested_groups, &tested_values, None));
    // The cell with the most excess, among those that are not a handful of cases.
    let excess = |cell: usize| table.z(cell) * (table.cells[cell] / (table.cells[cell] + 10.0)).sqrt();
    let cell = (0..table.cells.len())
        .filter(|&cell| table.cells[cell] >= MIN_CASES)
        .max_by(|&a, &b| excess(a).total_cmp(&excess(b)));
    let cell = cell.filter(|&cell| table.z(cell) > 0.0).ok_or_else(|| too_few("rows in which both columns vary"))?;
    let (group, value) = (cell / table.width, cell % table.width);

    let flags = |groups: &crate::analysis::data::Groups, wanted| {
        (0..groups.codes.len())
            .map(|row| groups.get(row).map_or(f64::NAN, |own| f64::from(own == wanted)))
            .collect_vec()
    };
    let (is_value, is_group) = (flags(&tested_values, value), flags(&tested_groups, group));
    let (dependence, part) = (study.dependence(), tested.row_sums[group] / tested.total);
    let inflation = dependence.inflation(
        is_group.iter().zip(residuals(&is_value, &tested_groups)).map(|(own, residual)| (own - part) * residual),
    );
    let p = any_of(&[tested.omnibus().p(inflation), tested.cell(cell).p(inflation)]);
    let p = p.max(if dependence.is_timed { dependence.p_of_changes(&is_group, &is_value) } else { 0.0 });

    let rate = |hits: f64, cases: f64| {
        let mut rate = Moments::default();
        rate.add_weighted(1.0, hits, true);
        rate.add_weighted(0.0, cases - hits, true);
        rate
    };
    let in_group = |group: usize| rate(table.cells[group * table.width + value], table.row_sums[group]);
    let (inside, outside) =
        (in_group(group), rate(table.column_sums[value] - table.cells[cell], table.total - table.row_sums[group]));
    let widening = study.widening(inflation);
    let facts = facts!(
        "group": shown(&groups.labels[group]), "value": shown(&values.labels[value]), "is_share": true,
        "group_share": inside.mean(), "group_rows": inside.rows(), "rest_share": outside.mean(), "rest_rows": outside.rows(),
        "cramers_v": table.strength(), "chi_square": table.pearson(),
    );
    let largest = (0..groups.len())
        .filter(|&own| own != group && table.row_sums[own] > 0.0)
        .k_largest_by(MAX_CATEGORIES - 1, |&a, &b| table.row_sums[a].total_cmp(&table.row_sums[b]));
    let drawn = largest
        .chain([group])
        .map(|own| (&*groups.labels[own], in_group(own).estimate(true, widening)))
        .sorted_by(|a, b| b.1.value.total_cmp(&a.1.value));
    let chart =
        bars(by, &format!("share where {column} is {}", shown(&values.labels[value])), true, &drawn.collect_vec());
    let of_cell =
        size_of_segment(tested.z(cell).powi(2) / tested.total, part).min(1.5 * (inside.mean() - outside.mean()));
    Ok(Found::new(table.total as usize, inside.minus(outside, true, widening), facts)
        .tested(p)
        .sized(tested.strength().max(0.8 * of_cell))
        .plotted(chart))
}
