//! The built-in analyses.
//!
//! Each of the [`recipes`] is one function from a [`study::Study`] to facts, a chart and a test. [`run_recipe`] runs
//! one on all rows of a snapshot. [`screen`] runs the same functions on a sample, to find those worth running.

mod data;
mod recipes;
mod screening;
mod stats;
mod study;

use data::{Files, Frame, Source};
pub use screening::{relate, screen};
use sonde_protocol::{Failure, Match, Output, Reason, Recipe, Value};

use crate::Saved;

type Result<T> = std::result::Result<T, Failure>;

pub fn run_recipe(recipe: &Recipe, snapshot: &Saved) -> Result<Output> {
    answer(recipe, &Files::new(snapshot))
}

/// The recipe's output, with how its effect changes with the rows that it omits or doubts.
fn answer(recipe: &Recipe, source: &dyn Source) -> Result<Output> {
    let frame = Frame::of_table(source, source.table(recipe.table.as_deref())?, &recipe.derive, None)?;
    let is_unmatched =
        |rule: &&Match| frame.get(&rule.column).is_ok_and(|own| !own.equals(&rule.is).contains(&Some(true)));
    let spelled = |rule: &Match| format!("{} is {}", rule.column, rule.is);
    if let Some(rule) = recipe.only.iter().find(is_unmatched) {
        return Err(Failure::new(Reason::EmptyResult, format!("there is no row where {}", spelled(rule))));
    }
    let mut output = study::run(recipe, &frame)?.output;
    output.facts.extend(recipe.omit.iter().find(is_unmatched).map(|rule| ("unmatched".into(), spelled(rule).into())));
    let with_omitted = Recipe { omit: Vec::new(), ..recipe.clone() };
    let without_doubted = Recipe { omit: [&recipe.omit[..], &recipe.doubt].concat(), ..recipe.clone() };
    for (name, other) in [("with_omitted", with_omitted), ("without_doubted", without_doubted)] {
        if other.omit != recipe.omit
            && let Ok(found) = study::run(&other, &frame)
        {
            for fact in ["effect", "rows"] {
                output
                    .facts
                    .insert(format!("{fact}_{name}"), found.output.facts.get(fact).cloned().unwrap_or(Value::Null));
            }
        }
    }
    Ok(output)
}

fn too_few(what: &str) -> Failure {
    Failure::new(Reason::EmptyResult, format!("there are too few {what}"))
}

macro_rules! facts {
    ($($name:literal: $value:expr),* $(,)?) => {
        sonde_protocol::Facts::from_iter([$(($name.to_owned(), sonde_protocol::Value::from($value))),*])
    };
}
use facts;
