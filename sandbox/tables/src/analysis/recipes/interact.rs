use itertools::Itertools;
use sonde_protocol::Mark;

use super::plots::{categories, estimated, mean_label, plot, series};
use crate::analysis::data::Groups;
use crate::analysis::stats::{Estimate, Moments, Test, any_of, by_group, clamped, quantile, residuals, sorted};
use crate::analysis::study::{Found, Study};
use crate::analysis::{Result, facts, too_few};
use crate::chunk::NULL_CODE;
use crate::profile::shown;

const MIN_CASES: f64 = 8.0;
const MAX_LEVELS: usize = 40;

pub fn run(study: &Study, measure: &str, by: &str, across: &str) -> Result<Found> {
    let bins = if study.tested.rows < 500 { 2 } else { 3 };
    let ([sides, tested_sides], [strata, tested_strata]) = (study.factor(by, bins)?, study.factor(across, bins)?);
    if sides.len().max(strata.len()) > MAX_LEVELS {
        return Err(sonde_protocol::Failure::new(
            sonde_protocol::Reason::Rejected,
            format!("each column may have at most {MAX_LEVELS} groups"),
        ));
    }
    let (width, cells, tested) = (sides.len(), crossed(&tested_strata, &tested_sides), study.tested.numbers(measure)?);
    let fit = |values: &[f64]| Additive::fit(&by_group(values, &cells, None), width);
    // Effects that multiply look like an interaction in amounts, and effects that add look like one in logarithms.
    // A real interaction is in both.
    let amounts = clamped(&tested);
    let in_order = sorted(amounts.iter().copied());
    let mut fits = vec![fit(&amounts)];
    if !tested.is_share && quantile(&in_order, 0.0) >= 0.0 {
        let offset = 0.02 * quantile(&in_order, 0.9).max(f64::MIN_POSITIVE);
        fits.push(fit(&amounts.iter().map(|amount| (amount + offset).ln()).collect_vec()));
    }
    let fits: Vec<_> =
        fits.into_iter().collect::<Option<_>>().ok_or_else(|| too_few("rows in each combination of groups"))?;
    let fitted =
        cells.codes.iter().map(|&cell| fits[0].gaps.get(cell as usize).copied().unwrap_or(f64::NAN)).collect_vec();
    let inflation = study
        .dependence()
        .inflation(fitted.iter().zip(residuals(&amounts, &cells)).map(|(gap, residual)| gap * residual));
    let p = fits.iter().map(|fit| fit.p(inflation)).fold(study.dependence().p_of_changes(&fitted, &amounts), f64::max);
    let size = fits
        .iter()
        .map(|fit| {
            1.7 * ((fit.omnibus.statistic - fit.omnibus.freedom).max(0.0)
                / (fit.omnibus.statistic + in_order.len() as f64))
                .sqrt()
        })
        .sum::<f64>()
        / fits.len() as f64;

    let values = study.all.numbers(measure)?;
    let (means, widening, is_share) =
        (study.means(&values, &crossed(&strata, &sides)), study.widening(inflation), values.is_share);
    let cell = |stratum: usize, side: usize| means[stratum * width + side];
    let pooled = means.iter().map(|cell| cell.squares).sum::<f64>() / Moments::all(&means).weight;
    // The two groups and the two strata whose gaps differ most surely.
    let corners =
        (0..width).array_combinations().cartesian_product((0..strata.len()).array_combinations().collect_vec());
    let corners = corners.map(|([a, b], [s, t])| ([a, b], [s, t], [cell(s, a), cell(s, b), cell(t, a), cell(t, b)]));
    let sureness = |[sa, sb, ta, tb]: [Moments; 4]| {
        (sa.mean() - sb.mean() - ta.mean() + tb.mean()).abs()
            / [sa, sb, ta, tb]
                .iter()
                .map(|cell| pooled.max(cell.variance()) / cell.effective_cases())
                .sum::<f64>()
                .sqrt()
    };
    let best = corners
        .filter(|(.., four)| four.iter().all(|cell| cell.cases >= MIN_CASES))
        .max_by(|a, b| sureness(a.2).total_cmp(&sureness(b.2)));
    let ([mut a, mut b], [mut s, mut t], _) = best.ok_or_else(|| too_few("rows in each combination of groups"))?;
    let gap = |stratum, a, b| cell(stratum, a).mean() - cell(stratum, b).mean();
    if gap(s, a, b).abs() < gap(t, a, b).abs() {
        (s, t) = (t, s);
    }
    if gap(s, a, b) < 0.0 {
        (a, b) = (b, a);
    }
    let four = [cell(s, a), cell(s, b), cell(t, a), cell(t, b)];
    let error = (widening * four.iter().map(|cell| cell.variance() / cell.effective_cases()).sum::<f64>()).sqrt();
    let effect = Estimate::around(gap(s, a, b) - gap(t, a, b), error, Moments::all(&four).cases - 4.0);
    let facts = facts!(
        "is_share": is_share, "high_group": shown(&sides.labels[a]), "low_group": shown(&sides.labels[b]),
        "wide_in": shown(&strata.labels[s]), "wide_gap": gap(s, a, b), "wide_high": four[0].mean(), "wide_low": four[1].mean(),
        "narrow_in": shown(&strata.labels[t]), "narrow_gap": gap(t, a, b), "narrow_high": four[2].mean(), "narrow_low": four[3].mean(),
        "smallest_rows": four.iter().map(|cell| cell.rows()).min().unwrap_or(0), "wald": fits[0].omnibus.statistic,
    );
    let others = (0..strata.len())
        .filter(|&own| own != s && own != t && cell(own, a).cases.min(cell(own, b).cases) >= 3.0)
        .take(6);
    let drawn = others.chain([s, t]).sorted().collect_vec();
    let side = |side: usize| {
        series(
            &format!("{by}: {}", shown(&sides.labels[side])),
            Mark::Bar,
            drawn
                .iter()
                .zip(0..)
                .map(|(&own, place)| estimated(place.into(), cell(own, side).estimate(is_share, widening))),
        )
    };
    let chart = plot(
        across,
        &mean_label(measure, is_share),
        categories(drawn.iter().map(|&own| &*strata.labels[own])),
        is_share,
        vec![side(a), side(b)],
    );
    Ok(Found::new(Moments::all(&means).rows(), effect, facts).tested(p).sized(size).plotted(chart))
}

fn crossed(rows: &Groups, columns: &Groups) -> Groups {
    let code = |row| {
        rows.get(row).zip(columns.get(row)).map_or(NULL_CODE, |(row, column)| (row * columns.len() + column) as u32)
    };
    Groups { codes: (0..rows.codes.len()).map(code).collect(), labels: vec!["".into(); rows.len() * columns.len()] }
}

/// How far cell means are from a row's effect plus a column's.
struct Additive {
    gaps: Vec<f64>,
    omnibus: Test,
    worst_cell: Test,
}

impl Additive {
    /// Each cell is weighted by its own precision, but is never taken as more precise than the cells on average.
    fn fit(cells: &[Moments], width: usize) -> Option<Self> {
        let used = (0..cells.len()).filter(|&cell| cells[cell].cases >= MIN_CASES).collect_vec();
        let pooled = used.iter().map(|&cell| cells[cell].squares).sum::<f64>()
            / used.iter().map(|&cell| cells[cell].cases - 1.0).sum::<f64>();
        let weight = |cell: usize| cells[cell].cases / pooled.max(cells[cell].variance());
        let margins = [
            used.iter().copied().into_group_map_by(|cell| cell / width),
            used.iter().copied().into_group_map_by(|cell| cell % width),
        ];
        let freedom = (used.len() + 1)
            .checked_sub(margins[0].len() + margins[1].len())
            .filter(|&freedom| freedom > 0 && pooled > 0.0)?;
        let mut gaps = vec![f64::NAN; cells.len()];
        used.iter().for_each(|&cell| gaps[cell] = cells[cell].mean());
        // Taking out each margin's mean in turn converges on the least-squares fit.
        for line in std::iter::repeat_n(&margins, 60).flatten().flat_map(|margin| margin.values()) {
            let mean = line.iter().map(|&cell| weight(cell) * gaps[cell]).sum::<f64>()
                / line.iter().map(|&cell| weight(cell)).sum::<f64>();
            line.iter().for_each(|&cell| gaps[cell] -= mean);
        }
        let squares = || used.iter().map(|&cell| (cell, weight(cell) * gaps[cell] * gaps[cell]));
        let share_of = |margin: usize, key: usize, cell: usize| {
            weight(cell) / margins[margin][&key].iter().map(|&own| weight(own)).sum::<f64>()
        };
        let total: f64 = squares().map(|(_, square)| square).sum();
        let worst = squares()
            .map(|(cell, square)| {
                square / ((1.0 - share_of(0, cell / width, cell)) * (1.0 - share_of(1, cell % width, cell))).max(0.05)
            })
            .fold(0.0, f64::max);
        let worst_cell = Test { tries: used.len() as f64, ..Test::new(worst.min(total), 1) };
        Some(Self { omnibus: Test::new(total, freedom), worst_cell, gaps })
    }

    fn p(&self, inflation: (f64, f64)) -> f64 {
        any_of(&[self.omnibus.p(inflation), self.worst_cell.p(inflation)])
    }
}
