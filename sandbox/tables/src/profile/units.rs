//! Amounts whose currency or unit is in another column, and is not the same in each row.

use itertools::Itertools;
use sonde_protocol::{ColumnProfile, ColumnType, Role, Warning, WarningKind};

use crate::vocabulary::{MONEY, PRICE, QUANTITY, RATIO, has, is, is_unit};

/// A name with one of these has a currency of its own.
const CONVERTED: &str = "usd eur gbp jpy chf cad aud cny inr base converted reporting home";

pub fn warnings(columns: &[ColumnProfile], rows: usize) -> Vec<Warning> {
    let labels =
        columns.iter().filter(|label| label.kind == ColumnType::String && values(label).len() > 1).collect_vec();
    let measures = columns.iter().filter(|column| column.role == Role::Measure && column.unit.is_none());
    let mixed = measures.filter_map(|column| {
        let (name, label) = (&column.name, &labels.iter().find(|label| gives_unit(label, &column.name))?.name);
        Some(Warning {
            kind: WarningKind::Units,
            column: Some(name.clone()),
            value: label.as_str().into(),
            rows: rows - column.nulls,
            message: format!("{name} is not in one unit, since {label} differs from row to row. It is not summed."),
        })
    });
    mixed.collect()
}

fn values(label: &ColumnProfile) -> Vec<String> {
    label.commonest.iter().map(|common| common.value.to_string().to_lowercase()).unique().collect()
}

fn gives_unit(label: &ColumnProfile, measure: &str) -> bool {
    if has(&label.name, "currency ccy") {
        let is_money = [MONEY, PRICE, "salary balance"].iter().any(|list| has(measure, list));
        let own_currencies = values(label).join(" ");
        is_money && ![CONVERTED, &own_currencies, QUANTITY, "count", RATIO].iter().any(|list| has(measure, list))
    } else {
        is(&label.name, "unit units uom of measure")
            && is(measure, "value result reading measurement quantity qty dose")
            && values(label).iter().any(|value| value.len() > 1 && is_unit(value))
    }
}
