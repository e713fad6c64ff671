//! The figures that open a report: totals, overall rates, leaders, and whether the main figure is stable.

use itertools::Itertools;
use sonde_protocol::{Analysis, Figure, Formula, Recipe, Role, Timeline};

use super::subject::{Subject, attempt};
use super::terms::{Term, Use};
use crate::analysis::answer;
use crate::analysis::data::Source;
use crate::vocabulary::{CALENDAR, MONEY, has};

/// A table's figures, and how good a claim it has to stand for the whole dataset.
pub fn recipes(subject: &Subject) -> (usize, Vec<Recipe>) {
    let own = || subject.terms.iter().filter(|term| term.via.is_none() && term.levels > 1);
    let is_product = |term: &Term| matches!(subject.formula(&term.name), Some(Formula::Product(_)));
    let is_money = |term: &Term| has(&term.name, MONEY) || is_product(term);
    let additive = subject.terms.iter().filter(|term| term.is_additive && term.entity.is_none_or(|_| is_product(term)));
    let additive = additive
        .sorted_by_key(|term| (!is_product(term), !is_money(term)))
        .unique_by(|term| term.family)
        .take(2)
        .collect_vec();
    let rates = own()
        .filter(|term| term.weight.is_some() || term.is_outcome && matches!(term.role, Use::Flag | Use::Rate))
        .take(2);
    let mut recipes = Vec::new();
    for term in additive.iter().copied().filter(|_| subject.meaning.panel.is_none()).chain(rates) {
        recipes.push(Recipe {
            entity: None,
            ..subject.recipe(Analysis::Describe { column: term.name.clone() }, None, &[])
        });
    }
    let latest = own().find(|term| matches!(subject.formula(&term.name), Some(Formula::Latest(_))));
    let main = additive.first().map(|term| term.name.clone());
    if let Some((term, panel)) = latest.zip(subject.meaning.panel.clone()) {
        let analysis = Analysis::Compare { measure: term.name.clone(), by: panel, min_rows: 0, holding: None };
        recipes.push(subject.complete(
            Recipe { entity: None, clusters: Vec::new(), order: None, ..subject.recipe(analysis, None, &[]) },
            &[],
        ));
    } else if subject.meaning.panel.is_none() {
        let is_label = |term: &&Term| {
            let is_full = subject
                .profile
                .column(&term.name)
                .is_none_or(|column| column.nulls * 20 < subject.profile.rows && column.role == Role::Category);
            term.role == Use::Category
                && (3..=60).contains(&term.levels)
                && is_full
                && !has(&term.name, CALENDAR)
                && subject.frame.get(&term.name).is_ok_and(|values| values.is_text())
        };
        let share = |term: &Term| {
            let (recipe, found) = attempt(
                subject.sample(),
                subject.recipe(Analysis::Share { by: term.name.clone(), measure: main.clone() }, None, &[]),
            )?;
            Some((found.size * (term.levels as f64).ln(), recipe)).filter(|(lead, _)| *lead > 0.05)
        };
        let leaders =
            subject.terms.iter().filter(|term| subject.speaks(term)).filter(is_label).take(30).filter_map(share);
        recipes.extend(leaders.k_largest_by(2, |a, b| a.0.total_cmp(&b.0)).map(|(_, recipe)| recipe));
    }
    if let Some(time) = subject.time().filter(|_| subject.meaning.panel.is_none()) {
        let line = Timeline {
            time: time.to_owned(),
            total: main.is_some(),
            measure: main,
            keep_incomplete: subject.hints.keep_incomplete_periods,
            ..Timeline::default()
        };
        recipes.push(subject.recipe(Analysis::Trend(line), None, &[]));
    }
    let claim = subject.profile.rows
        * if additive.first().is_some_and(|term| is_money(term)) { 1000 } else { 1 }
        * (1 + subject.terms.iter().filter(|term| term.via.is_none()).count()).min(4);
    (claim, recipes.into_iter().map(|recipe| subject.doubting_duplicates(recipe)).collect())
}

/// From all rows of the table with the best claim.
pub fn compute(tables: Vec<(usize, Vec<Recipe>)>, source: &dyn Source) -> Vec<Figure> {
    let recipes = tables.into_iter().max_by_key(|(claim, _)| *claim).into_iter().flat_map(|(_, recipes)| recipes);
    recipes.filter_map(|recipe| Some(Figure { facts: answer(&recipe, source).ok()?.facts, recipe })).collect()
}
