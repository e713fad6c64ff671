//! Tests every pair of columns on a sample, and keeps what survives control of the false discovery rate.

use anyhow::Result;
use itertools::Itertools;
use sonde_protocol::{Candidate, ColumnType, Compare, Correlate, Describe, Profile, Recipe, Role, Screening, Trend};

use super::statistics::{anova, by_group, explained, line, ranks};
use super::variable::{Groups, number};
use crate::Table;

const SAMPLE_ROWS: usize = 10_000;
const FALSE_DISCOVERY_RATE: f64 = 0.05;

pub fn screen(tables: &[Table], profile: &Profile) -> Result<Screening> {
    let (mut tested, mut described) = (Vec::new(), Vec::new());
    for (table, profile) in tables.iter().zip(&profile.tables) {
        let (step, own) = (profile.rows.div_ceil(SAMPLE_ROWS).max(1), (tables.len() > 1).then(|| table.name.clone()));
        let (mut measures, mut categories, mut times) = (Vec::new(), Vec::new(), Vec::new());
        for (column, profile) in table.columns.iter().zip(&profile.columns).filter(|(_, profile)| !profile.sensitive) {
            let (mut values, mut groups, name) = (Vec::new(), Groups::default(), column.name.clone());
            let is_category = profile.role == Role::Category && profile.distinct <= 30;
            for chunk in column.load() {
                let chunk = chunk?;
                values.extend((0..chunk.len()).step_by(step).map(|row| number(&chunk, column.kind, row)));
                groups.extend(&chunk, column.kind, (0..chunk.len()).step_by(step).filter(|_| is_category));
            }
            if is_category || profile.role == Role::Measure {
                described.push(Recipe::Describe(Describe { table: own.clone(), column: name.clone() }));
            }
            if is_category {
                categories.push((name.clone(), groups));
            }
            if column.kind.is_temporal() {
                times.push((name, values));
            } else if profile.role == Role::Measure || profile.distinct == 2 && column.kind != ColumnType::String {
                measures.push((name, ranks(&values)));
            }
        }
        for (index, (measure, values)) in measures.iter().enumerate() {
            for (by, groups) in categories.iter().filter(|(by, _)| by != measure) {
                let recipe = Recipe::Compare(Compare { table: own.clone(), measure: measure.clone(), by: by.clone() });
                tested.extend(anova(&by_group(values, &groups.codes, groups.labels.len())).map(|test| (recipe, test)));
            }
            for (x, others) in &measures[..index] {
                let ((r, _, rows), table) = (line(others, values), own.clone());
                let recipe = Recipe::Correlate(Correlate { table, x: x.clone(), y: measure.clone() });
                tested.extend(explained(r * r, 1, rows).map(|test| (recipe, test)));
            }
            for (time, days) in &times {
                let (x, y): (Vec<_>, Vec<_>) =
                    super::trend::periods(days, values).iter().map(|(&day, period)| (day as f64, period.mean)).unzip();
                let recipe =
                    Recipe::Trend(Trend { table: own.clone(), time: time.clone(), measure: Some(measure.clone()) });
                tested.extend(explained(line(&x, &y).0.powi(2), 1, x.len()).map(|test| (recipe, test)));
            }
        }
    }
    let (tests, mut q_value) = (tested.len(), 1.0f64);
    let weakest_first = tested.into_iter().sorted_by(|a, b| a.1.1.total_cmp(&b.1.1)).enumerate().rev();
    let significant = weakest_first.filter_map(|(rank, (recipe, (score, p)))| {
        q_value = q_value.min(p * tests as f64 / (rank + 1) as f64);
        (q_value <= FALSE_DISCOVERY_RATE && score < 0.98).then_some(Candidate { recipe, score, q_value: Some(q_value) })
    });
    let described = described.into_iter().map(|recipe| Candidate { recipe, score: 0.0, q_value: None });
    Ok(Screening {
        tests,
        candidates: significant.sorted_by(|a, b| b.score.total_cmp(&a.score)).chain(described).take(50).collect(),
    })
}
