//! Findings that describe and need no test: concentration, outliers, repeats, words, and parents with no children.

use itertools::Itertools;
use rayon::prelude::*;
use sonde_protocol::{Analysis, ColumnProfile, ColumnType, Formula, Quantiles, Role, Value};

use super::rank::Lead;
use super::subject::{Subject, attempt};
use super::terms::Use;
use crate::vocabulary::{CALENDAR, RATIO, has, is_level};

const MAX_DISTINCT: usize = 2_000_000;
/// The score of a plain description, which fills a report that has little else.
pub const FILLER: f64 = 0.01;

pub fn all(subject: &Subject) -> Vec<Lead> {
    let (profile, terms) = (subject.profile, &subject.terms);
    let own = || terms.iter().filter(|term| term.via.is_none() && term.levels > 1);
    let measures = || {
        own()
            .filter(|term| term.role == Use::Measure && (subject.speaks(term) || term.weight.is_some()))
            .sorted_by_key(|term| (!term.is_outcome, !term.is_additive))
    };
    let mut analyses = Vec::new();
    for term in measures().filter(|term| profile.column(&term.name).is_none_or(reaches_far)).take(300) {
        analyses.push((Analysis::Outliers { column: term.name.clone() }, 1.0));
    }
    for term in measures().filter(|term| subject.meaning.panel.is_none() || term.weight.is_some()).take(12) {
        analyses
            .push((Analysis::Describe { column: term.name.clone() }, if term.weight.is_some() { 1.3 } else { 0.5 }));
    }
    for term in own().filter(|term| matches!(subject.formula(&term.name), Some(Formula::HasNo(_)))) {
        analyses.push((Analysis::Describe { column: term.name.clone() }, 1.5));
    }
    for derived in subject.derive.iter().filter(|derived| matches!(derived.formula, Formula::IsBefore(_))) {
        analyses.push((Analysis::Describe { column: derived.name.clone() }, 20.0));
    }
    // A measure with no telling name may be summed too, if it is a skewed amount.
    let is_amount = |name: &str| {
        let column = profile.column(name).filter(|column| {
            column.min.as_number() >= Some(0.0) && !has(name, RATIO) && !is_level(name, subject.meaning.time.is_some())
        });
        column.and_then(|column| column.distribution.as_ref()?.skewness) > Some(2.0)
            && subject.hints.column(&profile.name, name).measure.is_none()
            && !profile.mixes_units(name)
            && subject.meaning.links.is_empty()
            && subject.meaning.panel.is_none()
    };
    let amounts = measures()
        .filter(|term| term.is_additive || term.entity.is_none() && is_amount(&term.name))
        .take(4)
        .map(|term| Some(term.name.clone()));
    let totals = amounts.chain(subject.meaning.panel.is_none().then_some(None)).collect_vec();
    let is_item = |term: &&super::terms::Term| {
        let is_shown = profile
            .column(&term.name)
            .is_none_or(|column| !column.sensitive && column.distinct <= MAX_DISTINCT && column.role != Role::Text);
        let is_key = subject.meaning.links.iter().any(|link| link.from == term.name)
            || term.via.is_some() && subject.frame.get(&term.name).is_ok_and(|values| !values.is_text());
        !term.is_measure()
            && term.levels > 2
            && is_shown
            && !is_key
            && !has(&term.name, CALENDAR)
            && subject.frame.get(&term.name).is_ok_and(|values| !values.kind.is_temporal())
    };
    for (term, measure) in
        terms.iter().filter(is_item).unique_by(|term| term.family).take(24).cartesian_product(&totals)
    {
        let is_named_amount =
            measure.as_ref().and_then(|name| subject.term(name)).is_some_and(|measure| measure.is_additive);
        let weight = if term.levels >= 20 { 0.6 } else { 0.4 }
            * if is_named_amount { 1.15 + f64::from(term.via.is_some()) } else { 0.9 }
            * if term.entity.is_some() && measure.is_none() { 0.5 } else { 1.0 };
        analyses.push((Analysis::Share { by: term.name.clone(), measure: measure.clone() }, weight));
    }
    let texts = profile
        .columns
        .iter()
        .filter(|column| column.kind == ColumnType::String && !column.sensitive && column.distinct <= MAX_DISTINCT);
    let is_prose = |column: &&ColumnProfile| {
        column.role == Role::Text
            || column.distinct > 30
                && column.commonest.iter().all(|common| common.value.to_string().split(' ').count() > 2)
    };
    analyses.extend(texts.filter(is_prose).take(4).map(|column| {
        (Analysis::Words { column: column.name.clone() }, if has(&column.name, "name title") { 0.3 } else { 1.0 })
    }));
    let run = |(analysis, weight): (Analysis, f64)| {
        let (is_description, is_share) =
            (matches!(analysis, Analysis::Describe { .. }), matches!(analysis, Analysis::Share { .. }));
        let frame = if matches!(analysis, Analysis::Words { .. }) || terms.len() > 60 {
            subject.sample()
        } else {
            subject.frame
        };
        let (recipe, found) = subject.attempt(frame, subject.recipe(analysis, None, &[]))?;
        // An amount that is merely spread as the rows are adds nothing to their own share.
        if let Analysis::Share { by, measure: Some(measure) } = &recipe.analysis
            && subject.term(measure).is_some_and(|term| !term.is_additive)
            && let Some((_, of_rows)) =
                attempt(frame, subject.recipe(Analysis::Share { by: by.clone(), measure: None }, None, &[]))
            && found.size < of_rows.size + 0.15
        {
            return None;
        }
        let is_plain = is_description || is_share && found.size > 0.0;
        let score = Some((weight * found.size).min(1.0))
            .filter(|score| *score >= 0.11)
            .or(is_plain.then_some(FILLER * (1.0 + weight * found.size.max(0.0))))?;
        Some(subject.lead(recipe, &found, score))
    };
    let mut leads: Vec<_> = analyses.into_par_iter().filter_map(run).collect();
    leads.extend(duplicates(subject));
    leads
}

/// The profile has the range, which rules most columns out for outliers without a look at their rows.
fn reaches_far(column: &ColumnProfile) -> bool {
    let Some(Quantiles { p25, p50, p75, .. }) = column.distribution.as_ref().map(|shape| shape.quantiles) else {
        return true;
    };
    let is_far =
        |end: &Value, quartile: f64| end.as_number().is_none_or(|end| (end - p50).abs() > 7.0 * (quartile - p50).abs());
    is_far(&column.min, p25) || is_far(&column.max, p75)
}

/// The profile has counted them in all rows. A sample would miss most.
fn duplicates(subject: &Subject) -> Option<Lead> {
    let profile = subject.profile;
    (subject.repeats().is_some()
        && profile.duplicate_rows_ignoring_ids > 1
        && profile.columns.iter().all(|column| column.kind != ColumnType::String || column.distinct <= MAX_DISTINCT))
    .then_some(())?;
    let ignoring = super::terms::own_ids(profile);
    let names = profile.columns.iter().filter(|column| {
        column.kind == ColumnType::String
            && column.distinct > 1
            && !column.sensitive
            && !ignoring.contains(&column.name)
    });
    let labels = names.k_largest_by_key(2, |column| column.distinct).map(|column| column.name.clone()).collect();
    let (recipe, found) = attempt(subject.frame, subject.recipe(Analysis::Duplicates { ignoring, labels }, None, &[]))?;
    let share = profile.duplicate_rows_ignoring_ids as f64 / profile.rows as f64;
    let mut lead = subject.lead(recipe, &found, found.size.max(share.sqrt().min(0.5)));
    lead.families = vec![profile.name.clone()];
    Some(lead)
}
