//! The built-in analyst's words for each recipe: its question, its insight and its headline figure.

mod caveats;
mod descriptions;
mod phrases;
mod relations;
mod time;

use phrases::Phrases;
use serde::Serialize;
use sonde_protocol::{Analysis, Facts, Figure, Formula, Profile, Recipe};

use crate::{Insight, Text};

/// A sentence and its takeaways, as templates for [`Phrases::fill`].
type Draft = (String, Vec<String>);

pub fn question(recipe: &Recipe, profile: &Profile) -> String {
    let facts = Facts::new();
    let phrases = Phrases::new(recipe, &facts, profile);
    let template = match &recipe.analysis {
        Analysis::Describe { column } if matches!(phrases.formula(column), Some(Formula::HasNo(_))) => {
            "How many rows have no {child}"
        }
        Analysis::Describe { column } if matches!(phrases.formula(column), Some(Formula::IsBefore(_))) => {
            "How often is it that {0}"
        }
        Analysis::Describe { .. } if recipe.weight.is_some() => "What is {0} overall",
        Analysis::Describe { .. } => "How is {0} distributed",
        Analysis::Share { measure: None, .. } => "Which values of {0} have the most rows",
        Analysis::Share { .. } => "Which values of {1} carry most of {0}",
        Analysis::Outliers { .. } => "Does {0} have outliers",
        Analysis::Words { .. } => "What does {0} mention most",
        Analysis::Duplicates { .. } => "Are any rows repeated",
        Analysis::Compare { .. } => "How does {topic} differ by {1}",
        Analysis::Associate { .. } => "How does the mix of {0} differ by {1}",
        Analysis::Correlate { .. } => "How does {topic} change with {1}",
        Analysis::Within { .. } => "Does the link between {0} and {1} hold within each {2}",
        Analysis::Interact { .. } => "Does the gap in {topic} by {1} depend on {2}",
        Analysis::Trend(_) => "How has {topic} changed over {time}",
        Analysis::Spike(_) => "Does any {period} stand out in {topic}",
        Analysis::Season(_) => "Does {topic} follow a {cycle} cycle",
        Analysis::Drivers { .. } => "What drives {topic}",
    };
    let place = if recipe.table.is_some() { " in {table}" } else { "" };
    phrases.fill(&format!("{template}{place}{}?", phrases.segment())).to_string()
}

pub fn insight(recipe: &Recipe, facts: &Facts, profile: &Profile) -> Insight {
    let phrases = Phrases::new(recipe, facts, profile);
    let (summary, mut takeaways) = match &recipe.analysis {
        Analysis::Describe { .. } | Analysis::Share { .. } if phrases.has("top_value") => descriptions::share(&phrases),
        Analysis::Describe { .. } | Analysis::Share { .. } => descriptions::describe(&phrases),
        Analysis::Outliers { .. } => descriptions::outliers(&phrases),
        Analysis::Words { .. } => descriptions::words(&phrases),
        Analysis::Duplicates { ignoring, .. } => descriptions::duplicates(&phrases, !ignoring.is_empty()),
        Analysis::Compare { .. } => relations::compare(&phrases),
        Analysis::Associate { .. } => relations::associate(&phrases),
        Analysis::Correlate { .. } => relations::correlate(&phrases),
        Analysis::Within { .. } => relations::within(&phrases),
        Analysis::Interact { .. } => relations::interact(&phrases),
        Analysis::Drivers { .. } => relations::drivers(&phrases),
        Analysis::Trend(_) => time::trend(&phrases),
        Analysis::Spike(_) => time::spike(&phrases),
        Analysis::Season(_) => time::season(&phrases),
    };
    // A sentence about a timeline names its own segment.
    let is_confined = recipe.only.is_some() && phrases.timeline().is_none();
    let summary = if is_confined {
        format!(
            "Where {{segment}}, {}",
            summary.replacen("{Measure}", "{measure}", 1).replacen("Where ", "and where ", 1)
        )
    } else {
        summary
    };
    takeaways.extend(caveats::all(&phrases));
    Insight {
        summary: phrases.fill(&summary),
        takeaways: takeaways.iter().map(|takeaway| phrases.fill(takeaway)).collect(),
        ..Insight::default()
    }
}

/// One of the figures that open a report.
#[derive(Serialize)]
pub struct Headline {
    pub label: String,
    pub value: String,
    pub detail: Text,
}

pub fn headline(figure: &Figure, profile: &Profile) -> Headline {
    let phrases = Phrases::new(&figure.recipe, &figure.facts, profile);
    let (label, value, detail) = match &figure.recipe.analysis {
        Analysis::Describe { .. } if phrases.has("mean_of_rows") => {
            ("{0} overall", "{mean~}", "weighted by {weight}; the mean row has {mean_of_rows~}")
        }
        Analysis::Describe { .. } if phrases.has("count") => ("{0}", "{mean%}", "{count} of {rows} rows"),
        Analysis::Describe { .. } => ("{total_of}", "{sum~}", "{mean~} a row"),
        Analysis::Share { measure: None, .. } => ("Commonest {0}", "{top_value}", "{top_share%} of rows"),
        Analysis::Share { .. } => ("Leading {1}", "{top_value}", "{top_share%} of {0}"),
        Analysis::Compare { .. } => {
            ("Highest {0}", "{top_group}", "{top_mean~}; a running total, which is never summed")
        }
        _ if time::is_unsettled(&phrases) => {
            ("{Measure}", "Unsettled", "from {early~} to {late~}, which could be chance")
        }
        _ if time::is_varied(&phrases) => ("{Measure}", "No trend", "it varies around {level~}"),
        _ if phrases.says("shape", "flat") => ("{Measure}", "Stable", "about {level~}, with no trend"),
        _ if phrases.says("shape", "shift") => {
            ("{Measure}", "Shifted", "from {otherwise~} to {during~} in {from_period}")
        }
        _ if phrases.says("shape", "episode") => {
            ("{Measure}", "One episode", "{during~} from {from_period} to {to_period}; otherwise {otherwise~}")
        }
        _ => {
            ("{Measure}", if phrases.says("shape", "rise") { "Rising" } else { "Falling" }, "from {early~} to {late~}")
        }
    };
    let place = if figure.recipe.table.is_some() { "; in {table}" } else { "" };
    let omission =
        if phrases.number("rows_with_omitted") > phrases.number("rows") { "; without {omitted}" } else { "" };
    Headline {
        label: phrases.fill(label).to_string(),
        value: phrases.fill(value).to_string(),
        detail: phrases.fill(&format!("{detail}{place}{omission}")),
    }
}
