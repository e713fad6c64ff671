use itertools::Itertools;
use sonde_protocol::{Mark, Plot, Scale};

use super::plots::{estimated, mean_label, plot, point, series};
use super::size_of_segment;
use crate::analysis::data::{Groups, Variable, spread};
use crate::analysis::stats::{
    Bins, Estimate, Line, Moments, Test, Variation, any_of, f_p, order_p, quantile, residuals, sorted, unusual_flags,
};
use crate::analysis::study::{Found, Study};
use crate::analysis::{Result, facts, too_few};

const CUTS: usize = 120;
const DOTS: usize = 350;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Monotone,
    /// The bins differ, but in no shape that has a name.
    Uneven,
    /// At this value of x.
    Step(f64),
    /// With its peak, or its trough, in this bin.
    Curve(usize),
}

struct Evidence {
    shape: Shape,
    p: f64,
    size: f64,
    spearman: f64,
    inflation: (f64, f64),
}

pub fn run(study: &Study, x_name: &str, y_name: &str) -> Result<Found> {
    let (tested_x, tested_y) = (study.tested.numbers(x_name)?, study.tested.numbers(y_name)?);
    let beside = |own: &Variable, other: &Variable| {
        own.with(
            own.numbers()
                .iter()
                .zip(other.numbers())
                .map(|(&own, other)| if other.is_nan() { f64::NAN } else { own })
                .collect(),
        )
    };
    let (tested_x, tested_y) = (beside(&tested_x, &tested_y), beside(&tested_y, &tested_x));
    let cases = tested_x.numbers().iter().filter(|value| !value.is_nan()).count();
    let bins = Bins::new(tested_x.numbers(), (cases / 25).clamp(3, 10)).rounded();
    let evidence =
        examine(study, &tested_x, &tested_y, &bins).ok_or_else(|| too_few("rows in which both columns vary"))?;

    let (x, y) = (study.all.numbers(x_name)?, study.all.numbers(y_name)?);
    let (widening, is_share) = (study.widening(evidence.inflation), y.is_share);
    let line = Line::through(
        x.numbers()
            .iter()
            .zip(y.numbers())
            .enumerate()
            .map(|(row, (&x, &y))| (x, y, study.counts().map_or(1.0, |counts| counts[row]))),
    );
    let pearson = Estimate::of_correlation(line.r(), line.x.cases / widening);
    let ends = match evidence.shape {
        Shape::Step(threshold) => Bins { tops: vec![threshold] },
        Shape::Curve(_) => Bins { tops: bins.tops.clone() },
        Shape::Monotone | Shape::Uneven => Bins::new(tested_x.numbers(), if cases < 60 { 3 } else { 5 }).rounded(),
    };
    let groups = ends.groups(&x);
    let means = study.means(&y, &groups);
    let mut filled = (0..means.len()).filter(|&bin| !means[bin].is_empty());
    let (first, last) = filled.next().zip(filled.next_back()).ok_or_else(|| too_few("different values"))?;
    let mut facts = facts!(
        "is_share": is_share, "pearson": pearson.value, "pearson_low": pearson.low, "pearson_high": pearson.high, "slope": line.slope(),
        "low_cut": ends.tops[first], "low_mean": means[first].mean(), "low_rows": means[first].rows(),
        "high_cut": ends.tops[last - 1], "high_mean": means[last].mean(), "high_rows": means[last].rows(),
    );
    let (shape, effect) = match evidence.shape {
        Shape::Curve(turn) if first < turn && turn < last => {
            let effect = means[turn].minus(means[first].merged(means[last]), is_share, widening);
            facts.extend(
                facts!("turn_from": ends.tops[turn - 1], "turn_to": ends.tops[turn], "turn_mean": means[turn].mean()),
            );
            (if effect.value > 0.0 { "peak" } else { "trough" }, effect)
        }
        shape => {
            let name = match shape {
                Shape::Step(_) => "step",
                Shape::Uneven => "uneven",
                _ => "monotone",
            };
            (name, means[last].minus(means[first], is_share, widening))
        }
    };
    facts.insert("shape".into(), shape.into());
    if study.tested.rows == study.all.rows {
        facts.insert("spearman".into(), evidence.spearman.into());
    }
    // A step is drawn with an edge of its own, so that no bin blurs it.
    let tops = bins
        .tops
        .iter()
        .chain(ends.tops.iter().filter(|_| shape == "step"))
        .copied()
        .sorted_by(f64::total_cmp)
        .dedup()
        .collect();
    let chart = chart(study, (x_name, &x), (y_name, &y), &Bins { tops }.groups(&x), widening);
    Ok(Found::new(line.x.rows(), effect, facts).tested(evidence.p).sized(evidence.size).plotted(chart))
}

/// Tests a steady relation, any relation among bins, and the best step, and says which fits.
fn examine(study: &Study, x: &Variable, y: &Variable, bins: &Bins) -> Option<Evidence> {
    let (x_scores, y_scores, dependence) = (x.scores(), y.scores(), study.dependence());
    let line = Line::of(x_scores, y_scores);
    let (spearman, cases) =
        (Some(line.r()).filter(|r| r.is_finite())?, Some(line.x.cases).filter(|&cases| cases >= 4.0)?);
    let (coarse, cuts) = (bins.groups(x), Bins::new(x.numbers(), CUTS).rounded());
    let fine = cuts.groups(x);
    let (curve, steps) = (Variation::new(y_scores, &coarse), Variation::new(y_scores, &fine));
    let least = (0.02 * cases).max(8.0);
    let below = steps.groups.iter().scan(Moments::default(), |below, bin| {
        *below = below.merged(*bin);
        Some(*below)
    });
    let splits =
        below.enumerate().filter(|(_, below)| below.cases >= least && cases - below.cases >= least).collect_vec();
    let step = splits
        .iter()
        .map(|&(cut, below)| (cut, steps.contrast(below).abs(), below.cases / cases))
        .max_by(|a, b| a.1.total_cmp(&b.1));

    let (steady, stepped, binned) = (spearman * spearman, step.map_or(0.0, |step| step.1), curve.adjusted());
    let beats_steady = |share: f64| cases * (share - steady) / (1.0 - share) > 6.0 && share > 1.1 * steady;
    let means = curve.groups.iter().map(|bin| bin.mean()).collect_vec();
    let turn = (1..means.len().saturating_sub(1))
        .map(|bin| (bin, [means[bin] - means[0], means[bin] - means[means.len() - 1]]));
    let turn = turn
        .filter(|(_, [a, b])| a * b > 0.0)
        .map(|(bin, [a, b])| (bin, a.abs().min(b.abs()), a.abs().max(b.abs())))
        .max_by(|a, b| a.1.total_cmp(&b.1));
    let shape = match (step, turn) {
        (Some((cut, ..)), _) if beats_steady(stepped) && stepped >= 0.85 * binned && cuts.tops.len() > 1 => {
            Shape::Step(cuts.tops[cut])
        }
        (_, Some((bin, nearer, farther)))
            if beats_steady(binned)
                && nearer > 0.25 * farther
                && nearer * (cases / means.len() as f64).sqrt() > 3.5 =>
        {
            Shape::Curve(bin)
        }
        _ => Shape::Monotone,
    };
    let (fitted, errors): (Vec<_>, Vec<_>) = match shape {
        Shape::Monotone | Shape::Uneven => {
            x_scores.iter().zip(y_scores).map(|(&x, y)| (line.at(x), y - line.at(x))).unzip()
        }
        Shape::Step(threshold) => {
            let sides = Bins { tops: vec![threshold] }.groups(x);
            (Variation::new(y_scores, &sides).fitted(&sides), residuals(y_scores, &sides))
        }
        Shape::Curve(_) => (curve.fitted(&coarse), residuals(y_scores, &coarse)),
    };
    let inflation = dependence.inflation(fitted.iter().zip(errors).map(|(fit, error)| fit * error));
    // Where x is mostly one value, its ranks are little more than two groups, and counts must agree.
    let floor = unusual_flags(x_scores).map_or(0.0, |flags| {
        let rarely = Variable::of_numbers(x.kind, flags);
        Variation::new(y_scores, rarely.groups()).split(0..1, 1).floor
    });
    let exact = f_p((cases - 2.0) * steady / (1.0 - steady), 1.0, cases - 2.0).max(order_p(cases as usize));
    let monotone = Test { floor: floor.max(exact), ..Test::new((cases - 2.0) * steady / (1.0 - steady).max(1e-12), 1) };
    let mut ps = vec![monotone.p(inflation), curve.omnibus().p(inflation)];
    ps.extend(step.map(|(cut, ..)| {
        steps.split(0..cut + 1, splits.len().min(tries_among_all_cuts(cases * stepped, least / cases))).p(inflation)
    }));
    let size = match (shape, step) {
        (Shape::Step(_), Some((_, share, part))) => size_of_segment(share, part),
        _ => steady.max(binned).sqrt(),
    };
    let p = any_of(&ps).max(dependence.p_of_changes(&fitted, y_scores));
    let shape = if shape == Shape::Monotone && p < 0.05 && ps[0] >= 0.05 { Shape::Uneven } else { shape };
    Some(Evidence { shape, p, size, spearman, inflation })
}

/// Neighbouring cuts give nearly the same test. By Miller and Siegmund's bound, the best of all cuts that leave a
/// share `least` on each side is like the best of this many independent ones.
fn tries_among_all_cuts(statistic: f64, least: f64) -> usize {
    (statistic.max(4.0) * ((1.0 - least) / least).ln().max(0.0) + 2.0).ceil() as usize
}

fn chart(
    study: &Study,
    (x_name, x): (&str, &Variable),
    (y_name, y): (&str, &Variable),
    bins: &Groups,
    widening: f64,
) -> Plot {
    let means = study
        .means(x, bins)
        .into_iter()
        .zip(study.means(y, bins))
        .map(|(x, own)| estimated(x.mean(), own.estimate(y.is_share, widening)));
    let means = series(&mean_label(y_name, y.is_share), Mark::Line, means);
    if y.is_share {
        return plot(
            x_name,
            &means.name.clone(),
            Scale::Number,
            true,
            vec![sonde_protocol::Series { name: String::new(), ..means }],
        );
    }
    // A few far-out rows would squeeze all the rest into a corner.
    let rows = spread(study.all.rows, DOTS).unwrap_or_else(|| (0..study.all.rows as u32).collect());
    let (x, y) = (x.gather(&rows), y.gather(&rows));
    let usual = |variable: &Variable| {
        let values = sorted(variable.numbers().iter().copied());
        let (low, high) = (quantile(&values, 0.03), quantile(&values, 0.97));
        low - 0.5 * (high - low)..=high + 0.5 * (high - low)
    };
    let (x_range, y_range) = (usual(&x), usual(&y));
    let dots = x
        .numbers()
        .iter()
        .zip(y.numbers())
        .filter(|(x, y)| x_range.contains(x) && y_range.contains(y))
        .map(|(&x, &y)| point(x, y));
    let name = if rows.len() < study.all.rows { "a sample of rows" } else { "rows" };
    plot(x_name, y_name, Scale::Number, false, vec![series(name, Mark::Dot, dots), means])
}
