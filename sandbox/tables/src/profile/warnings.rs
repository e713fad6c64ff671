//! Signs that values are not what they seem.

use itertools::Itertools;
use sonde_protocol::{ColumnProfile, Role, Value, Warning, WarningKind};

use super::numeric::Sorted;
use super::shown;
use crate::vocabulary::{MONEY, PRICE, has};

const SENTINEL_DAYS: [&str; 6] = ["0001-01-01", "1899-12-30", "1900-01-01", "1970-01-01", "2099-12-31", "9999-12-31"];

fn warning(kind: WarningKind, column: &str, value: Value, rows: usize, message: String) -> Warning {
    Warning { kind, column: Some(column.to_owned()), value, rows, message }
}

pub fn of_rows(exact: usize, ignoring_ids: usize, columns: &[ColumnProfile], rows: usize) -> Option<Warning> {
    // Among a few coarse columns, equal rows are to be expected.
    let combinations: f64 =
        columns.iter().filter(|column| column.role != Role::Id).map(|column| column.distinct.max(1) as f64).product();
    let is_surprising = combinations > 10.0 * (rows as f64).powi(2);
    let (rows, message) = match (exact, ignoring_ids) {
        _ if is_surprising && ignoring_ids > exact => (ignoring_ids, "Rows that repeat another in all but an id"),
        (1.., _) if is_surprising || columns.iter().any(|column| column.role == Role::Id) => {
            (exact, "Rows that repeat another exactly")
        }
        _ => return None,
    };
    Some(Warning {
        kind: WarningKind::Duplicates,
        column: None,
        value: Value::Null,
        rows,
        message: format!("{message}: {rows}."),
    })
}

pub fn of_column(column: &ColumnProfile, rows: usize) -> Option<Warning> {
    let name = &column.name;
    if column.nulls * 5 >= rows.max(1) {
        let message = format!("{name} is missing in {} of {rows} rows.", column.nulls);
        return Some(warning(WarningKind::Missing, name, Value::Null, column.nulls, message));
    }
    let message = format!("{name} has one value only.");
    (column.distinct == 1 && rows > 1)
        .then(|| warning(WarningKind::Constant, name, Value::Null, rows - column.nulls, message))
}

pub fn of_values(column: &ColumnProfile, sorted: Sorted, infinite: usize) -> Vec<Warning> {
    let name = &column.name;
    let mut warnings = Vec::new();
    if infinite > 0 {
        let message = format!("{name} is infinite in {infinite} rows, which its statistics leave out.");
        warnings.push(warning(WarningKind::Infinite, name, Value::Null, infinite, message));
    }
    if sorted.runs().nth(3).is_none() {
        return warnings;
    }
    let (lowest, highest) = (sorted.runs().take(6).collect_vec(), sorted.runs().rev().take(6).collect_vec());
    let codes =
        survey_codes(&highest.iter().map(|&(key, _)| sorted.number(key)).collect_vec(), sorted.number(lowest[0].0));
    let codes = if has(name, MONEY) || has(name, PRICE) || column.distinct > 14 { 0 } else { codes };
    warnings.extend(highest[..codes].iter().map(|&(key, rows)| sentinel(name, sorted.value(key), rows)));
    let inner_range = (sorted.number(highest[1].0) - sorted.number(lowest[1].0)).abs();
    for (end, is_top) in [(&lowest, false), (&highest, true)].into_iter().take(if codes > 0 { 1 } else { 2 }) {
        let ((key, rows), next) = (end[0], sorted.number(end[1].0));
        let (value, number) = (sorted.value(key), sorted.number(key));
        let is_apart = (number - next).abs() > inner_range;
        let is_sentinel = match &value {
            Value::Text(day) => SENTINEL_DAYS.iter().any(|sentinel| day.starts_with(sentinel)) && is_apart,
            _ if number < 0.0 && next >= 0.0 => {
                (is_nines(number) || number == -1.0) && (is_apart || rows > 2 && column.distinct > 12)
            }
            // Prices like to end in nines.
            _ => is_nines(number) && number.abs() >= if has(name, PRICE) { 9999.0 } else { 99.0 } && is_apart,
        };
        let neighbours = end[1..].iter().map(|&(_, count)| count).max().unwrap_or(0);
        let is_piled = rows >= 5 && rows * 200 >= sorted.keys.len() && rows >= 5 * neighbours && column.distinct > 20;
        if is_sentinel {
            warnings.push(sentinel(name, value, rows));
        } else if is_top && is_piled && number != 0.0 && !column.kind.is_temporal() {
            let message = format!("{name} piles up at its maximum, {value}, in {rows} rows, which looks like a cap.");
            warnings.push(warning(WarningKind::Cap, name, value, rows, message));
        }
    }
    warnings
}

fn sentinel(name: &str, value: Value, rows: usize) -> Warning {
    let message = format!("{name} is {value} in {rows} rows, which looks like a stand-in for a missing value.");
    warning(WarningKind::Sentinel, name, value, rows, message)
}

/// How many of the highest values are codes beside a short scale, such as 99 for "refused" and 98 for "don't know".
fn survey_codes(highest: &[f64], least: f64) -> usize {
    let codes = highest.iter().take_while(|&&number| number.fract() == 0.0 && number >= highest[0] - 2.0).count();
    let is_apart = || highest.get(codes).is_some_and(|&next| least >= 0.0 && next <= 10.0);
    if codes > 1 && highest[0] >= 99.0 && is_nines(highest[0]) && is_apart() { codes } else { 0 }
}

fn is_nines(number: f64) -> bool {
    number.abs() >= 9.0 && number.abs().to_string().bytes().all(|digit| digit == b'9' || digit == b'.')
}

/// Labels that differ only in capitals, spaces or a full stop are probably one label.
pub fn of_spellings(name: &str, values: &[(String, usize)]) -> Option<Warning> {
    let plain = |text: &str| text.trim_end_matches('.').to_lowercase().split_whitespace().join(" ");
    let groups = values
        .iter()
        .enumerate()
        .filter(|(_, (text, _))| text.len() > 1)
        .into_group_map_by(|(_, (text, _))| plain(text));
    let alike = groups.into_values().filter(|group| group.len() > 1).sorted().collect_vec();
    let rows = alike.iter().flat_map(|group| &group[1..]).map(|(_, (_, count))| count).sum();
    let [usual, other] = [0, 1].map(|index| alike.first().map(|group| shown(&group[index].1.0)));
    let message = format!(
        "{name} spells some labels in several ways, such as {:?} and {:?}; they count as different values.",
        usual?, other?
    );
    Some(warning(WarningKind::Spellings, name, Value::Null, rows, message))
}
