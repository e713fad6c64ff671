use itertools::Itertools;

use super::plots::{MAX_CATEGORIES, bars};
use crate::analysis::stats::{Contingency, Estimate, INDEPENDENT, Variation};
use crate::analysis::study::{Found, Study};
use crate::analysis::{Result, facts, too_few};

/// A column that explains this much of a target was probably recorded after it, or computed from it.
const LEAKAGE: f64 = 0.9;

pub fn run(study: &Study, target: &str, among: &[String]) -> Result<Found> {
    let (values, tested) = (study.all.get(target)?, study.tested.get(target)?);
    let classes = values.is_text().then(|| study.factor(target, 10)).transpose()?;
    let mut drivers = Vec::new();
    for name in among {
        let [groups, tested_groups] = study.factor(name, (study.tested.rows / 25).clamp(3, 20))?;
        let (share, cases, p) = match &classes {
            Some([all, _]) if all.len() * groups.len() > 1_000_000 => continue,
            Some([all, tested]) => {
                let table = Contingency::new(&groups, all, study.counts());
                (
                    table.strength().powi(2),
                    table.total,
                    Contingency::new(&tested_groups, tested, None).omnibus().p(INDEPENDENT),
                )
            }
            None => {
                let (variation, ranked) = (
                    Variation::of_cells(study.means(&values, &groups), None),
                    Variation::new(tested.scores(), &tested_groups),
                );
                let fitted = ranked.fitted(&tested_groups);
                let inflation = study
                    .dependence()
                    .inflation(fitted.iter().zip(tested.scores()).map(|(fit, score)| fit * (score - fit)));
                // Bins blur a skewed copy of the target in amounts, but not in ranks.
                let share =
                    if ranked.adjusted() >= LEAKAGE { variation.adjusted().max(LEAKAGE) } else { variation.adjusted() };
                (share, variation.all.cases, ranked.omnibus().p(inflation))
            }
        };
        let r = Estimate::of_correlation(share.sqrt(), cases);
        let explained = Estimate { value: share, low: r.low.max(0.0).powi(2), high: r.high.powi(2) };
        drivers.push((name.as_str(), explained, cases as usize, (p * among.len() as f64).min(1.0)));
    }
    drivers.sort_by(|a, b| b.1.value.total_cmp(&a.1.value));
    let (leaks, honest) = drivers.split_at(drivers.partition_point(|driver| driver.1.value >= LEAKAGE));
    let clear = honest.iter().filter(|driver| driver.3 < 0.05).collect_vec();
    let &(_, effect, rows, _) =
        clear.first().copied().or(drivers.first()).ok_or_else(|| too_few("columns to explain it by"))?;
    let mut facts = facts!("examined": drivers.len(), "drivers": clear.len());
    for (driver, place) in clear.iter().zip(["first", "second", "third"]) {
        facts.extend([(place.to_owned(), driver.0.into()), (format!("{place}_explains"), driver.1.value.into())]);
    }
    facts.extend(leaks.first().map(|_| ("leakage".to_owned(), leaks.iter().map(|leak| leak.0).join(", ").into())));
    let drawn =
        honest.iter().take(MAX_CATEGORIES.min(clear.len() + 4)).map(|driver| (driver.0, driver.1)).collect_vec();
    let listed =
        drivers.iter().map(|driver| vec![driver.0.into(), driver.1.value.into(), (driver.1.value >= LEAKAGE).into()]);
    let found =
        Found::new(rows, effect, facts).tested(drivers.iter().map(|driver| driver.3).fold(1.0, f64::min)).sized(1.0);
    Ok(found
        .plotted(bars("column", &format!("share of the variation in {target}"), true, &drawn))
        .listed(&["column", "explains", "possible_leakage"], listed))
}
