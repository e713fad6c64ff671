//! What a table's rows and measures are. Each decision yields to what the spec says.

use std::sync::Arc;

use hashbrown::HashSet;
use itertools::Itertools;
use rayon::prelude::*;
use sonde_protocol::{
    ColumnProfile, ColumnType, Coverage, Hints, Link, Match, Meaning, Measure, MeasureKind, NONE, Role, TableProfile,
    WarningKind,
};

use super::formulas;
use crate::analysis::Result;
use crate::analysis::data::{Frame, Groups, Variable};
use crate::analysis::stats::{Moments, by_group, quantile, sorted};
use crate::vocabulary::{CASES, END, MONEY, NO_EVENT, QUANTITY, RATIO, RUNNING, SUBTOTAL, TALLY, has, is, is_level};

/// Ratios are looked for among this many measures.
const MAX_RELATED: usize = 40;

type Loaded<'a> = (&'a ColumnProfile, Arc<Variable>);

pub fn understand(frame: &Frame, table: &TableProfile, hints: &Hints, links: Vec<Link>) -> Result<Meaning> {
    let hint = |column: &ColumnProfile| hints.column(&table.name, &column.name);
    let load = |is_wanted: &(dyn Fn(&ColumnProfile) -> bool + Sync)| -> Result<Vec<Loaded>> {
        table
            .columns
            .par_iter()
            .filter(|column| is_wanted(column))
            .map(|column| Ok((column, frame.get(&column.name)?)))
            .collect()
    };
    let mut measures = load(&|column| {
        column.kind.is_numeric()
            && !column.sensitive
            && (column.role == Role::Measure || hint(column).measure.is_some())
    })?;
    measures.retain(|(_, values)| !values.is_text());
    let labels = load(&|column| {
        matches!(column.role, Role::Id | Role::Category | Role::Text) && column.distinct * 4 <= table.rows * 3
            || column.kind == ColumnType::String && table.rows <= 5000
    })?;
    let given = |name: &Option<String>| {
        name.as_ref()
            .filter(|name| *name == NONE || table.column(name).is_some())
            .map(|name| table.column(name).map(|_| name.clone()))
    };
    let time = given(&hints.time).unwrap_or_else(|| main_time(table));
    let times = time.as_ref().map(|time| frame.get(time)).transpose()?.filter(|times| !times.is_text());
    let sampled = frame.rows as f64 / table.rows as f64;
    let panel =
        given(&hints.entity).unwrap_or_else(|| panel(&labels, times.as_deref()?, sampled)).filter(|_| times.is_some());
    let entities = panel.as_ref().map(|panel| frame.get(panel)).transpose()?;
    let histories = times
        .as_ref()
        .map(|times| histories(times, entities.as_ref().map(|entities| entities.groups())))
        .unwrap_or_default();
    let related = &measures[..measures.len().min(MAX_RELATED)];
    let measure = |(column, values): &Loaded| {
        let (hint, name) = (hint(column), &column.name);
        let looks_like_ratio = has(name, RATIO) || column.unit.as_deref() == Some("%");
        let is_fraction = column.kind == ColumnType::Float
            && column.min.as_number() >= Some(0.0)
            && column.max.as_number() <= Some(1.0);
        let denominator =
            hint.denominator.or_else(|| denominator(name, values, related).filter(|_| looks_like_ratio || is_fraction));
        let kind = hint.measure.unwrap_or(match () {
            () if denominator.is_some() => MeasureKind::Ratio,
            () if is_running_total(name, values, &histories) => MeasureKind::RunningTotal,
            () if looks_like_ratio || has(name, "total all overall") && is_average(values, related) => {
                MeasureKind::Ratio
            }
            () if is_count(column, table, measures.len()) => MeasureKind::Weight,
            () if !is_level(name, time.is_some())
                && !table.mixes_units(name)
                && (column.unit.is_some() || [MONEY, QUANTITY, TALLY].iter().any(|list| has(name, list))) =>
            {
                MeasureKind::Additive
            }
            () => MeasureKind::Level,
        });
        Measure {
            column: name.clone(),
            kind,
            denominator: denominator.filter(|name| kind == MeasureKind::Ratio && table.column(name).is_some()),
        }
    };
    let mut kinds = measures.par_iter().map(measure).collect::<Vec<_>>();
    for total in kinds.iter().positions(|own| own.kind == MeasureKind::RunningTotal).collect_vec() {
        for (own, (column, values)) in kinds.iter_mut().zip(related) {
            if own.kind == MeasureKind::Level
                && hint(column).measure.is_none()
                && adds_up_to(values, &measures[total].1, &histories)
            {
                own.kind = MeasureKind::Additive;
            }
        }
    }
    let name = |index: usize| measures[index].0.name.clone();
    let computed = formulas::find(&measures.iter().map(|(_, values)| &**values).collect_vec());
    Ok(Meaning {
        last_period: times
            .as_ref()
            .filter(|_| panel.is_some() && frame.rows == table.rows && !hints.keep_incomplete_periods)
            .and_then(|times| coverage(times)),
        measures: kinds,
        formulas: computed
            .into_iter()
            .map(|(target, terms)| (name(target), terms.into_iter().map(name).collect()))
            .collect(),
        attributes: Vec::new(),
        time,
        panel,
        links,
        not_real: not_real(table, hints, subtotals(&labels, &measures)),
    })
}

fn not_real(table: &TableProfile, hints: &Hints, subtotals: Vec<Match>) -> Vec<Match> {
    let sentinels = table.warnings.iter().filter(|warning| warning.kind == WarningKind::Sentinel);
    let sentinels =
        sentinels.filter_map(|warning| Some(Match { column: warning.column.clone()?, is: warning.value.to_string() }));
    let mut not_real = sentinels
        .chain(subtotals)
        .filter(|rule| hints.column(&table.name, &rule.column).not_real.is_none())
        .collect_vec();
    for column in &table.columns {
        not_real.extend(
            hints
                .column(&table.name, &column.name)
                .not_real
                .into_iter()
                .flatten()
                .map(|is| Match { column: column.name.clone(), is }),
        );
    }
    not_real
}

/// When things happened: the fullest time column that starts earliest, as an order comes before its delivery.
fn main_time(table: &TableProfile) -> Option<String> {
    let times = table
        .columns
        .iter()
        .filter(|column| column.role == Role::Time && column.distinct >= 4 && column.nulls * 2 < table.rows);
    let key = |column: &&ColumnProfile| {
        (
            has(&column.name, NO_EVENT),
            has(&column.name, END),
            !column.kind.is_temporal(),
            column.nulls * 10 / table.rows,
            column.max.to_string(),
        )
    };
    times.min_by_key(key).map(|column| column.name.clone())
}

/// The column whose values each have one row for each time.
fn panel(labels: &[Loaded], times: &Variable, sampled: f64) -> Option<String> {
    let (times, rows) = (times.groups(), times.groups().codes.len());
    let is_panel = |(column, entities): &&Loaded| {
        let entities = entities.groups();
        let is_dense = rows as f64 >= 0.25 * sampled * (entities.len() * times.len()) as f64
            && rows >= 3 * entities.len()
            && rows * 2 >= 3 * times.len();
        is_dense
            && column.nulls == 0
            && entities.codes.iter().zip(&times.codes).collect::<HashSet<_>>().len() * 100 >= rows * 98
    };
    labels.iter().filter(is_panel).min_by_key(|(column, _)| column.distinct).map(|(column, _)| column.name.clone())
}

/// Each entity's rows in order of time.
fn histories(times: &Variable, entities: Option<&Groups>) -> Vec<Vec<usize>> {
    let (times, mut all) = (times.numbers(), vec![Vec::new(); entities.map_or(1, Groups::len)]);
    for row in (0..times.len()).filter(|&row| !times[row].is_nan()).sorted_by(|&a, &b| times[a].total_cmp(&times[b])) {
        if let Some(entity) = entities.map_or(Some(0), |entities| entities.get(row)) {
            all[entity].push(row);
        }
    }
    all
}

/// It never falls. So does many a population, so it must also start from almost nothing, or be named as one.
fn is_running_total(name: &str, values: &Variable, histories: &[Vec<usize>]) -> bool {
    let (mut steps, mut rises, mut falls, mut starts) = (0, 0, 0, Vec::new());
    for history in histories {
        let own = history.iter().map(|&row| values.numbers()[row]).filter(|value| !value.is_nan()).collect_vec();
        for (a, b) in own.iter().tuple_windows() {
            (steps, rises, falls) = (steps + 1, rises + usize::from(b > a), falls + usize::from(b < a));
        }
        starts.extend(own.first().zip(own.last()).filter(|_| own.len() >= 4).map(|(first, last)| first / last));
    }
    let is_named = has(name, RUNNING) || has(name, "total");
    steps >= 8
        && falls * 50 <= steps
        && rises * 3 >= steps
        && (is_named || (0.0..0.2).contains(&quantile(&sorted(starts), 0.5)))
}

/// An overall rate lies between those of its parts, where a sum would lie above both.
fn is_average(whole: &Variable, measures: &[Loaded]) -> bool {
    let parts = measures.iter().map(|(_, own)| own.numbers()).filter(|own| !std::ptr::eq(*own, whole.numbers()));
    parts.array_combinations().any(|[a, b]| {
        let rows = itertools::izip!(whole.numbers(), a, b).filter(|(own, a, b)| !(*own + *a + *b).is_nan() && a != b);
        let rows = rows.take(200).map(|(own, a, b)| ((a.min(*b)..=a.max(*b)).contains(own), a > b)).collect_vec();
        let (between, above) = (rows.iter().filter(|row| row.0).count(), rows.iter().filter(|row| row.1).count());
        rows.len() >= 15 && between * 10 >= rows.len() * 9 && above.min(rows.len() - above) * 10 >= rows.len()
    })
}

fn adds_up_to(steps: &Variable, total: &Variable, histories: &[Vec<usize>]) -> bool {
    let (steps, total) = (steps.numbers(), total.numbers());
    let gaps = histories
        .iter()
        .flat_map(|rows| rows.iter().tuple_windows())
        .map(|(&a, &b)| (total[b] - total[a]) / steps[b] - 1.0);
    let gaps = sorted(gaps.filter(|gap| gap.is_finite()).map(f64::abs).take(200));
    quantile(&gaps, 0.8) < 1e-3
}

fn denominator(name: &str, ratio: &Variable, measures: &[Loaded]) -> Option<String> {
    let others = || measures.iter().filter(|(column, _)| column.name != name && !has(&column.name, RATIO));
    let found = others()
        .cartesian_product(others())
        .find(|(part, whole)| part.0.name != whole.0.name && formulas::is_ratio(ratio, &part.1, &whole.1));
    found.map(|(_, whole)| whole.0.name.clone())
}

/// A table of counts has few measures, no time and no id, and a column that says how many cases each row is.
fn is_count(column: &ColumnProfile, table: &TableProfile, measures: usize) -> bool {
    let is_tally = column.kind == ColumnType::Integer && column.min.as_number() >= Some(0.0) && is(&column.name, CASES);
    is_tally
        && measures <= 3
        && table.duplicate_rows == 0
        && table.columns.iter().all(|other| !matches!(other.role, Role::Id | Role::Time | Role::Text))
}

/// Labels such as Total whose rows add up to as much as all the others, or to twice that with a grand total too.
fn subtotals(labels: &[Loaded], measures: &[Loaded]) -> Vec<Match> {
    let of_column = |(column, labelled): &Loaded| {
        let groups = labelled.groups();
        let named = groups.labels.iter().positions(|label| label.len() < 60 && has(label, SUBTOTAL)).collect_vec();
        // Under any other name, a total must be exact.
        let exact = |(_, values): &Loaded| {
            let cells = by_group(values.numbers(), groups, None);
            let all = Moments::all(&cells);
            cells.iter().position(|own| {
                own.cases * 4.0 <= all.cases && all.sum() > 500.0 && (2.0 * own.sum() / all.sum() - 1.0).abs() < 1e-7
            })
        };
        let unnamed = || measures.iter().take(MAX_RELATED).find_map(exact);
        let named =
            if named.is_empty() && (4..=500).contains(&groups.len()) { unnamed().into_iter().collect() } else { named };
        let adds_up = |(_, values): &Loaded| {
            let cells = by_group(values.numbers(), groups, None);
            let (own, all) = (Moments::all(named.iter().map(|&group| &cells[group])), Moments::all(&cells));
            let (times, are_few) = (own.sum() / (all.sum() - own.sum()), own.cases * 1.5 <= all.cases - own.cases);
            are_few && [1.0, 2.0].iter().any(|expected| (times / expected - 1.0).abs() < 0.03)
        };
        let is_found = (1..=40).contains(&named.len()) && measures.iter().any(adds_up);
        named
            .into_iter()
            .filter(move |_| is_found)
            .map(|group| Match { column: column.name.clone(), is: groups.labels[group].to_string() })
            .collect_vec()
    };
    labels.iter().filter(|(column, _)| column.kind == ColumnType::String).flat_map(of_column).collect()
}

fn coverage(times: &Variable) -> Option<Coverage> {
    let (counts, label) = (times.groups().counts(), times.groups().labels.last()?);
    let (&entities, before) = counts.split_last()?;
    let usual = before.iter().rev().take(7).copied().max()?;
    (entities * 10 < usual * 9).then(|| Coverage { time: label.to_string(), entities, usual })
}
