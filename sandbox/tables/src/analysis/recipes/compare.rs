use itertools::Itertools;

use super::plots::{MAX_CATEGORIES, bars, mean_label};
use super::size_of_segment;
use crate::analysis::data::{Groups, Variable};
use crate::analysis::stats::{Moments, Variation, any_of, quantile, residuals, sorted};
use crate::analysis::study::{Found, Study};
use crate::analysis::{Result, facts, too_few};
use crate::profile::shown;

pub fn run(study: &Study, measure: &str, by: &str, min_rows: usize) -> Result<Found> {
    let (values, grouping) = (study.all.numbers(measure)?, study.all.get(by)?);
    let (groups, is_share) = (grouping.groups(), values.is_share);
    let means = study.means(&values, groups);
    let ranked = (0..groups.len()).filter(|&group| means[group].rows() >= min_rows.max(1));
    let ranked = ranked.sorted_by(|&a, &b| means[b].mean().total_cmp(&means[a].mean())).collect_vec();
    let [top, .., bottom] = ranked[..] else { return Err(too_few("groups")) };

    let (tested, tested_groups) = (study.tested.numbers(measure)?, study.tested.get(by)?.groups().coded_like(groups));
    let (scores, dependence) = (tested.scores(), study.dependence());
    let variation = Variation::new(scores, &tested_groups);
    let fitted = variation.fitted(&tested_groups);
    let inflation = dependence
        .inflation(fitted.iter().zip(residuals(scores, &tested_groups)).map(|(fit, residual)| fit * residual));
    let mut ps = vec![variation.omnibus().p(inflation)];
    let standout = variation.standout(min_rows as f64).filter(|_| variation.filled() > 2);
    ps.extend(standout.map(|group| variation.split(group..group + 1, variation.filled()).p(inflation)));
    let p = any_of(&ps).max(if dependence.is_timed { dependence.p_of_changes(&fitted, scores) } else { 0.0 });

    // One group is the story if the others are alike without it.
    let standout = standout.filter(|&group| {
        (group == top || group == bottom)
            && variation.contrast(variation.groups[group]).abs() >= 0.8 * variation.adjusted()
    });
    let (widening, all) = (study.widening(inflation), Moments::all(&means));
    let rest = standout.map(|group| Moments::all(means[..group].iter().chain(&means[group + 1..])));
    let effect = means[standout.unwrap_or(top)].minus(rest.unwrap_or(means[bottom]), is_share, widening);
    let mut facts = facts!(
        "groups": means.iter().filter(|group| !group.is_empty()).count(), "mean": all.mean(), "is_share": is_share,
        "top_group": shown(&groups.labels[top]), "top_mean": means[top].mean(), "top_rows": means[top].rows(),
        "bottom_group": shown(&groups.labels[bottom]), "bottom_mean": means[bottom].mean(), "bottom_rows": means[bottom].rows(),
        "explained": Variation::of_cells(means.clone(), None).explained(), "kruskal_wallis": variation.omnibus().statistic,
    );
    if let Some((group, rest)) = standout.zip(rest) {
        facts.extend(facts!("standout": if group == top { "top" } else { "bottom" }, "rest_mean": rest.mean(), "rest_rows": rest.rows()));
    }
    let is_beyond = |group: &Moments| group.mean() > means[top].mean() || group.mean() < means[bottom].mean();
    if means.iter().any(is_beyond) {
        facts.insert("min_rows".into(), min_rows.into());
    }
    if !is_share && study.weights.is_none() {
        facts.extend(
            facts!("top_median": median(&values, groups, top), "bottom_median": median(&values, groups, bottom)),
        );
    }
    let is_ordered = !grouping.is_text() && ranked.len() <= MAX_CATEGORIES;
    let half = MAX_CATEGORIES / 2;
    let ends = ranked
        .iter()
        .enumerate()
        .filter(|&(place, _)| place < half || place + half >= ranked.len())
        .map(|(_, &group)| group);
    let drawn = ends.sorted_by_key(|&group| if is_ordered { group } else { 0 });
    let drawn = drawn.map(|group| (&*groups.labels[group], means[group].estimate(is_share, widening))).collect_vec();
    let axis = if drawn.len() < ranked.len() { format!("{by} (both ends)") } else { by.to_owned() };
    let of_standout = standout.map(|group| {
        size_of_segment(
            variation.contrast(variation.groups[group]),
            variation.groups[group].cases / variation.all.cases,
        )
    });
    let rows = ranked.iter().map(|&group| {
        vec![shown(&groups.labels[group]).into(), means[group].mean().into(), means[group].rows().into()]
    });
    let found = Found::new(all.rows(), effect, facts)
        .tested(p)
        .sized(variation.adjusted().sqrt().max(of_standout.unwrap_or(0.0)));
    Ok(found.plotted(bars(&axis, &mean_label(measure, is_share), is_share, &drawn)).listed(&[by, "mean", "rows"], rows))
}

fn median(values: &Variable, groups: &Groups, group: usize) -> f64 {
    quantile(
        &sorted(
            values
                .numbers()
                .iter()
                .zip(&groups.codes)
                .filter(|(_, code)| **code as usize == group)
                .map(|(&value, _)| value),
        ),
        0.5,
    )
}
