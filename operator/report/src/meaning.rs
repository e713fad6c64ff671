//! Says how each table was understood, and which field of the spec changes that.

use itertools::Itertools;
use sonde_protocol::{Meaning, MeasureKind, TableProfile};

fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let names = names.into_iter().collect_vec();
    names.iter().take(6).join(", ")
        + &if names.len() > 6 { format!(" and {} more", names.len() - 6) } else { String::new() }
}

pub fn sentences(table: &TableProfile, meaning: &Meaning) -> Vec<String> {
    let mut all = Vec::new();
    let of_kind = |kind| {
        listed(
            meaning.measures.iter().filter(|own| own.kind == kind && own.denominator.is_none()).map(|own| &own.column),
        )
    };
    all.push(match (&meaning.panel, &meaning.time, of_kind(MeasureKind::Weight)) {
        (Some(panel), Some(time), _) => format!("A row is one {panel} at one {time}."),
        (.., count) if !count.is_empty() => format!("A row stands for as many cases as {count} says."),
        (_, Some(time), _) => format!("A row is one record, dated by {time}."),
        _ => "A row is one record.".to_owned(),
    });
    if let Some((last, panel)) = meaning.last_period.as_ref().zip(meaning.panel.as_ref()) {
        let (time, entities, usual) = (&last.time, last.entities, last.usual);
        all.push(format!("The last period, {time}, is incomplete: only {entities} values of {panel} report, against {usual} just before. A fall in its totals is only fewer reporting."));
    }
    for (entity, attributes) in meaning.attributes.iter().take(4) {
        all.push(format!(
            "Each {entity} has one {}, so tests of that compare values of {entity} and not rows.",
            listed(attributes)
        ));
    }
    for (kind, what) in [
        (MeasureKind::Additive, "Amounts that add up"),
        (MeasureKind::RunningTotal, "Running totals, which are never summed"),
        (MeasureKind::Ratio, "Ratios, which are never summed"),
    ] {
        all.extend(Some(of_kind(kind)).filter(|names| !names.is_empty()).map(|names| format!("{what}: {names}.")));
    }
    for (denominator, ratios) in meaning
        .measures
        .iter()
        .filter_map(|own| Some((own.denominator.as_ref()?, &own.column)))
        .into_group_map()
        .into_iter()
        .sorted()
    {
        all.push(format!("Ratios whose means are weighted by {denominator}: {}.", listed(ratios)));
    }
    for (computed, terms) in meaning.formulas.iter().take(5) {
        all.push(format!("{computed} follows from {}, so that link is no finding.", listed(terms)));
    }
    if !meaning.links.is_empty() {
        let links = meaning.links.iter().map(|link| format!("{} to {}", link.from, link.table)).collect_vec();
        all.push(format!(
            "Keys lead from {}. A measure is summed only in its own table, here {}.",
            listed(&links),
            table.name
        ));
    }
    if !meaning.not_real.is_empty() {
        let rules = meaning.not_real.iter().map(|rule| format!("{} is {}", rule.column, rule.is)).collect_vec();
        all.push(format!("Findings leave out stand-in values and subtotals: where {}.", listed(&rules)));
    }
    all
}
