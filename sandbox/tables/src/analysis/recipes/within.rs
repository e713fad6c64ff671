use itertools::Itertools;
use sonde_protocol::{Mark, Plot, Scale};

use super::plots::{categories, estimated, mean_label, plot, point, series};
use crate::analysis::data::{Groups, Variable};
use crate::analysis::stats::{Estimate, INDEPENDENT, Line, Moments, Test, residuals};
use crate::analysis::study::{Found, Study};
use crate::analysis::{Result, facts, too_few};
use crate::profile::shown;

const DRAWN_GROUPS: usize = 5;

pub fn run(study: &Study, x_name: &str, y_name: &str, by: &str) -> Result<Found> {
    let (x, y, [groups, tested_groups]) =
        (study.all.numbers(x_name)?, study.all.numbers(y_name)?, study.factor(by, 5)?);
    let (overall, each) = lines(x.numbers(), y.numbers(), &groups, study.counts());
    let filled = each.iter().filter(|line| line.x.cases >= 3.0 && line.slope().is_finite()).collect_vec();
    (filled.len() >= 2).then_some(()).ok_or_else(|| too_few("groups in which both columns vary"))?;

    let (tested_x, tested_y) = (study.tested.numbers(x_name)?, study.tested.numbers(y_name)?);
    let (x_scores, y_scores) = (tested_x.scores(), tested_y.scores());
    let (across, inside) = lines(x_scores, y_scores, &tested_groups, None);
    let inside = Line::pooled(&inside);
    let terms = residuals(x_scores, &tested_groups)
        .into_iter()
        .zip(residuals(y_scores, &tested_groups))
        .map(|(x, y)| x * (y - inside.slope() * x));
    let inflation = study.dependence().inflation(terms);
    let p_of = |line: Line, groups: usize, inflation| {
        Test::new((line.x.cases - groups as f64) * line.r().powi(2), 1).p(inflation)
    };
    let (p_across, p_inside) = (p_of(across, 1, INDEPENDENT), p_of(inside, each.len(), inflation));

    let (pooled, widening) = (Line::pooled(&each), study.widening(inflation));
    let effect = pooled.slope_estimate(pooled.x.cases - each.len() as f64 - 1.0, widening);
    let is_opposed = pooled.slope() * overall.slope() < 0.0 && inside.r() * across.r() < 0.0;
    let left = (inside.slope() / across.slope()).abs();
    // Vanishing is a claim that the relation is small within groups, which takes enough rows to see.
    let could_be_left = left
        + 2.0 * (inflation.0 * inside.residual_squares() / inside.x.squares / inside.x.cases).sqrt()
            / across.slope().abs();
    let (pattern, p, size) = match () {
        () if is_opposed && p_inside < 0.01 => {
            ("reverses", p_across.max(p_inside), 0.45 + f64::midpoint(across.r().abs(), inside.r().abs()))
        }
        () if (p_inside >= 0.01 || left < 0.15) && left < 0.3 && could_be_left < 0.65 => {
            ("vanishes", p_across, across.r().abs())
        }
        () => ("holds", p_inside, inside.r().abs()),
    };
    let facts = facts!(
        "pattern": pattern, "is_share": y.is_share, "is_gap": x.is_share, "groups": filled.len(),
        "groups_against": filled.iter().filter(|line| line.slope() * overall.slope() < 0.0).count(),
        "overall_slope": overall.slope(), "overall_r": overall.r(), "within_r": pooled.r(),
    );
    let chart = if x.is_share {
        gaps(study, (x_name, &x), (y_name, &y), (by, &groups), widening)
    } else {
        slopes(x_name, y_name, overall, &each, &groups)
    };
    Ok(Found::new(overall.x.rows(), effect, facts).tested(p).sized(size).plotted(Plot { percent: y.is_share, ..chart }))
}

fn lines(x: &[f64], y: &[f64], groups: &Groups, counts: Option<&[f64]>) -> (Line, Vec<Line>) {
    let (mut overall, mut each) = (Line::default(), vec![Line::default(); groups.len()]);
    for row in 0..x.len() {
        if let Some(group) = groups.get(row) {
            let count = counts.map_or(1.0, |counts| counts[row]);
            overall.add(x[row], y[row], count);
            each[group].add(x[row], y[row], count);
        }
    }
    (overall, each)
}

/// Each group's line over the bulk of its own rows, and the line through all rows.
fn slopes(x_name: &str, y_name: &str, overall: Line, each: &[Line], groups: &Groups) -> Plot {
    let drawn = |name: &str, line: &Line| {
        let ends = [-1.5, 1.5].map(|reach| line.x.mean() + reach * line.x.variance().sqrt());
        let error = |x: f64| {
            (line.residual_squares() / (line.x.cases - 2.0)
                * (1.0 / line.x.cases + (x - line.x.mean()).powi(2) / line.x.squares))
                .sqrt()
        };
        let at = |x: f64| estimated(x, Estimate::around(line.at(x), error(x), line.x.cases - 2.0));
        series(name, Mark::Line, [at(ends[0]), at(line.x.mean()), at(ends[1])])
    };
    let largest = each
        .iter()
        .zip(&groups.labels)
        .k_largest_by(DRAWN_GROUPS, |a, b| a.0.x.cases.total_cmp(&b.0.x.cases))
        .sorted_by_key(|(_, label)| *label);
    let mut all = drawn("all rows together", &overall);
    all.points.iter_mut().for_each(|own| *own = point(own.x, own.y));
    plot(
        x_name,
        y_name,
        Scale::Number,
        false,
        largest.map(|(line, label)| drawn(&shown(label), line)).chain([all]).collect(),
    )
}

/// For a yes-or-no x: both means among all rows, then in each group.
fn gaps(
    study: &Study,
    (x_name, x): (&str, &Variable),
    (y_name, y): (&str, &Variable),
    (by, groups): (&str, &Groups),
    widening: f64,
) -> Plot {
    let counts = groups.counts();
    let largest = (0..groups.len()).k_largest_by_key(DRAWN_GROUPS + 1, |&group| counts[group]).sorted().collect_vec();
    let side = |wanted: f64, name: String| {
        let own = y
            .with(y.numbers().iter().zip(x.numbers()).map(|(&y, &x)| if x == wanted { y } else { f64::NAN }).collect());
        let means = study.means(&own, groups);
        let cells = std::iter::once(Moments::all(&means)).chain(largest.iter().map(|&group| means[group]));
        series(
            &name,
            Mark::Bar,
            cells.zip(0..).map(|(cell, place)| estimated(place.into(), cell.estimate(y.is_share, widening))),
        )
    };
    let labels =
        categories(std::iter::once("all rows together").chain(largest.iter().map(|&group| &*groups.labels[group])));
    plot(
        by,
        &mean_label(y_name, y.is_share),
        labels,
        false,
        vec![side(1.0, x_name.to_owned()), side(0.0, "the rest".into())],
    )
}
