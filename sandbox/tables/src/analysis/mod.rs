//! The built-in analyses. [`screen`] looks for what is worth asking, and [`run_recipe`] answers from all rows.

mod compare;
mod correlate;
mod describe;
mod screening;
mod statistics;
mod trend;
mod variable;

pub use screening::screen;
use sonde_protocol::{Failure, Output, Reason, Recipe};
use variable::Stored;

use crate::Saved;

pub fn run_recipe(recipe: &Recipe, snapshot: &Saved) -> Result<Output, Failure> {
    let table = Stored::open(&snapshot.file(recipe.table())?)?;
    match recipe {
        Recipe::Describe(recipe) => describe::run(recipe, &table),
        Recipe::Compare(recipe) => compare::run(recipe, &table),
        Recipe::Correlate(recipe) => correlate::run(recipe, &table),
        Recipe::Trend(recipe) => trend::run(recipe, &table),
    }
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
