//! Thresholds that matter to an outcome in one large segment only, where the other rows would dilute them.

use itertools::Itertools;
use rayon::prelude::*;
use sonde_protocol::{Analysis, Match};

use super::rank::{Class, Lead, Ledger};
use super::scan::Scan;
use super::subject::{Subject, attempt_rest};
use super::terms::Use;

const MAX_OUTCOMES: usize = 2;
const MAX_LEVELS: usize = 4;
const MAX_MEASURES: usize = 20;

/// The segments are those of the category that says most about the outcome.
pub fn leads(subject: &Subject, scan: &Scan, ledger: &mut Ledger) -> Vec<Lead> {
    let (terms, mut recipes) = (&subject.terms, Vec::new());
    let outcomes = terms.iter().positions(|term| term.is_outcome && term.is_measure());
    for outcome in outcomes.take(MAX_OUTCOMES) {
        let is_open =
            |&other: &usize| subject.speaks(&terms[other]) && !subject.is_obvious(&terms[outcome], &terms[other]);
        let categories = terms.iter().positions(|term| term.is_factor() && term.levels <= MAX_LEVELS).filter(is_open);
        let strongest = categories.max_by(|&a, &b| scan.strength(outcome, a).total_cmp(&scan.strength(outcome, b)));
        let Some(category) = strongest.filter(|&category| scan.strength(outcome, category) > 0.2) else { continue };
        let Ok(values) = subject.sample().get(&terms[category].name) else { continue };
        let measures = terms.iter().positions(|term| term.role == Use::Measure).filter(is_open).take(MAX_MEASURES);
        for (measure, label) in measures.cartesian_product(&values.groups().labels) {
            let analysis =
                Analysis::Correlate { x: terms[measure].name.clone(), y: terms[outcome].name.clone(), holding: None };
            let only = Match { column: terms[category].name.clone(), is: label.to_string() };
            recipes.push(subject.recipe(analysis, Some(only), &[]));
        }
    }
    ledger.count(Class::Pair, recipes.len());
    let lead = |recipe| {
        let (recipe, found) = subject
            .attempt(subject.sample(), recipe)
            .filter(|(_, found)| found.says("shape", "step") && found.p < Some(0.01))?;
        let rest = attempt_rest(subject.sample(), &recipe)?;
        let is_alone = rest.p > Some(0.01) || rest.number("effect") * found.number("effect") < 0.0;
        is_alone.then(|| subject.lead(recipe, &found, 1.5 * found.size))
    };
    recipes.into_par_iter().filter_map(lead).collect()
}
