//! What a careful reader would want to know before relying on a finding.

use sonde_protocol::{Analysis, Warning, WarningKind};

use super::Phrases;

const FEW: f64 = 20.0;

pub fn all(phrases: &Phrases) -> Vec<String> {
    let recipe = phrases.recipe;
    let is_description = matches!(recipe.analysis, Analysis::Describe { .. });
    let mark = match recipe.analysis {
        Analysis::Describe { .. } => '~',
        Analysis::Share { .. } if phrases.has("bottom_total") => '~',
        Analysis::Share { .. } | Analysis::Outliers { .. } | Analysis::Words { .. } | Analysis::Drivers { .. } => '%',
        _ => '^',
    };
    let changes = |other: &str| {
        phrases.number(&format!("rows_{other}")) != phrases.number("rows") && phrases.has(&format!("effect_{other}"))
    };
    let matters = |other: &str| {
        (phrases.number(&format!("effect_{other}")) / phrases.number("effect") - 1.0).abs()
            > if is_description { 0.002 } else { 0.02 }
    };
    let named: &[&str] = if phrases.says("standout", "top") {
        &["top_rows"][..]
    } else if phrases.says("standout", "bottom") {
        &["bottom_rows"]
    } else {
        &["top_rows", "bottom_rows", "group_rows", "smallest_rows", "low_rows", "high_rows"]
    };
    let fewest = named
        .iter()
        .filter(|fact| phrases.number(fact) < FEW)
        .min_by(|a, b| phrases.number(a).total_cmp(&phrases.number(b)));
    let gapped = recipe
        .columns()
        .into_iter()
        .filter(|name| phrases.table.and_then(|table| Some(table.column(name)?.nulls * 5 >= table.rows)) == Some(true));
    let has_gaps = gapped.count() > 0
        && recipe.entity.is_none()
        && phrases.table.is_some_and(|table| phrases.number("rows") < 0.81 * table.rows as f64);
    let held = match phrases.number("left_when_held") {
        _ if phrases.has("is_reversed") => {
            "{held} is a likely confounder: with it held equal, the link runs the other way."
        }
        ..0.1 => "{held} is a likely confounder: with it held equal, next to nothing of this is left.",
        _ => "{held} is a likely confounder: with it held equal, {left_when_held%} of this is left.",
    };
    let mixes_units = phrases.table.is_some_and(|table| {
        let named = recipe.columns();
        let is_told_apart = |own: &Warning| named.contains(&own.value.to_string().as_str());
        let of_named = |own: &&Warning| own.column.as_deref().is_some_and(|column| named.contains(&column));
        table
            .warnings
            .iter()
            .filter(|own| own.kind == WarningKind::Units)
            .filter(of_named)
            .any(|own| !is_told_apart(own))
    });
    [
        (mixes_units, "This puts together amounts in different currencies or units, as they are written.".into()),
        (phrases.has("unmatched"), "There is no row where {unmatched}, so none is left out for that.".into()),
        (phrases.has("left_when_held"), held.to_owned()),
        (recipe.entity.is_some(), "Each {entity} counts once, however many rows it has.".into()),
        (recipe.weight.is_some() && !is_description, "Means are weighted by {weight}.".into()),
        (recipe.count.is_some(), "Each row counts as many times as {weight} says.".into()),
        (phrases.has("entities"), "Only the {entities} values of {panel} that report in every one of these {period}s are used, so none can cause a change by joining or leaving.".into()),
        (!phrases.has("entities") && phrases.number("incomplete_periods") > 0.0, "Any {period} that the data covers only in part is left out.".into()),
        (changes("with_omitted"), format!("This leaves out {{omitted}}. With them, {{effect{mark}}} would be {{effect_with_omitted{mark}}}.")),
        (changes("without_doubted") && matters("without_doubted"), format!("Without {{doubted}}, {{effect{mark}}} would be {{effect_without_doubted{mark}}}.")),
        (fewest.is_some(), format!("One of the groups compared has only {{{}}} cases.", fewest.unwrap_or(&"rows"))),
        (has_gaps, "Many rows lack a value and are not counted; they may differ from the rest.".into()),
    ]
    .into_iter()
    .filter_map(|(applies, caveat)| applies.then_some(caveat))
    .collect()
}
