//! The built-in analyst's words for each recipe.

use sonde_protocol::{Facts, Profile, Recipe};

use crate::text::spell_share;
use crate::{Insight, Text, spell};

pub fn question(recipe: &Recipe, _: &Profile) -> String {
    let question = match recipe {
        Recipe::Describe(recipe) => format!("How is {} distributed", recipe.column),
        Recipe::Compare(recipe) => format!("How does {} differ by {}", recipe.measure, recipe.by),
        Recipe::Correlate(recipe) => format!("How is {} related to {}", recipe.y, recipe.x),
        Recipe::Trend(recipe) => format!(
            "How does {} change over {}",
            recipe.measure.as_deref().unwrap_or("the number of rows"),
            recipe.time
        ),
    };
    recipe.table().map_or_else(|| format!("{question}?"), |table| format!("{question} in {table}?"))
}

pub fn insight(recipe: &Recipe, facts: &Facts, _: &Profile) -> Insight {
    let (summary, takeaway) = match recipe {
        Recipe::Describe(_) if facts.contains_key("mean") => {
            ("{0} has a mean of {mean} and a median of {median}.", "It runs from {min} to {max}, over {rows} rows.")
        }
        Recipe::Describe(_) => {
            ("The commonest {0} is {top_value}, in {top_share%} of rows.", "That is {top_count} of {rows} rows.")
        }
        Recipe::Compare(_) => (
            "Mean {0} is highest where {1} is {top_group} ({top_mean}) and lowest where it is {bottom_group} ({bottom_mean}).",
            "Those groups have {top_rows} and {bottom_rows} rows.",
        ),
        Recipe::Correlate(_) => {
            ("{1} and {0} have a rank correlation of {spearman}.", "This is an association, over {rows} rows.")
        }
        Recipe::Trend(recipe) if recipe.measure.is_some() => (
            "Mean {0} went from {first_value} in the period starting {first_period} to {last_value} in that starting {last_period}.",
            "The data covers {periods} periods.",
        ),
        Recipe::Trend(_) => (
            "Rows went from {first_value} in the period starting {first_period} to {last_value} in that starting {last_period}.",
            "The data covers {periods} periods.",
        ),
    };
    let fill = |template: &str| {
        let mut text = Text::default();
        for (index, part) in template.split(['{', '}']).enumerate() {
            let name = part.trim_end_matches('%');
            match (index % 2, part.parse::<usize>(), facts.get(name)) {
                (0, ..) => text.say(part),
                (_, Ok(column), _) => text.say(recipe.columns()[column]),
                (.., Some(value)) if name != part => {
                    text.cite(name, spell_share(value.as_number().unwrap_or_default()))
                }
                (.., value) => text.cite(name, value.map(spell).unwrap_or_default()),
            }
        }
        text
    };
    Insight { summary: fill(summary), takeaways: vec![fill(takeaway)], ..Insight::default() }
}
