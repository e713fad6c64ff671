//! Puts terms that say the same thing into one family, so that it is said once.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use sonde_protocol::Formula;

use super::scan::Scan;
use super::subject::Subject;
use super::terms::{Term, Use};
use crate::analysis::Result;
use crate::analysis::data::Variable;
use crate::analysis::stats::{Line, by_group};
use crate::vocabulary::{DURATION, are_akin, has};

const MAX_ENTITIES: usize = 60;
/// Two terms that go together this closely are one thing measured twice.
const SAME: f64 = 0.97;

/// Finds terms that say the same as another, and those that only describe an entity which repeats.
pub fn relate(terms: &mut [Term], variables: &[Arc<Variable>], rows: usize, given: Option<&str>) {
    let is_entity = |&index: &usize| {
        matches!(terms[index].role, Use::Category | Use::Item | Use::Flag) && terms[index].levels * 13 <= rows * 10
    };
    let present = |index: usize| variables[index].groups().counts().iter().sum::<usize>();
    let entities = (0..terms.len())
        .filter(is_entity)
        .filter(|&index| present(index) * 10 >= rows * 9)
        .k_largest_by_key(MAX_ENTITIES, |&index| (Some(&*terms[index].name) == given, terms[index].levels))
        .sorted()
        .collect_vec();
    let determining = |index: usize| {
        let variable = &variables[index];
        // A column that is nearly all missing, or all one value, is constant within anything.
        let is_telling = |entity: usize| {
            let seen = (0..rows)
                .filter(|&row| !variable.key(row).is_nan())
                .filter_map(|row| variables[entity].groups().get(row))
                .counts();
            seen.values().sum::<usize>() >= seen.len() + 5
        };
        entities
            .iter()
            .copied()
            .filter(|&entity| {
                entity != index
                    && terms[index].levels > 1
                    && variables[entity].groups().determines(variable)
                    && is_telling(entity)
            })
            .collect_vec()
    };
    let found: Vec<_> = (0..terms.len()).into_par_iter().map(determining).collect();
    for (index, entities) in found.into_iter().enumerate() {
        let (same, finer): (Vec<_>, Vec<_>) = entities.into_iter().partition(|&entity| {
            terms[entity].levels <= terms[index].levels && terms[index].role != Use::Measure
                || terms[entity].family == terms[index].family
        });
        let own = if terms[index].role == Use::Measure {
            None
        } else {
            same.into_iter().filter(|&other| other < index).min()
        };
        terms[index].family = own.map_or(terms[terms[index].family].family, |other| terms[other].family);
        let coarsest =
            finer.into_iter().filter(|&entity| terms[entity].levels > 2).min_by_key(|&entity| terms[entity].levels);
        // Entities with a row or two each are still best told of as rows, with wider intervals.
        (terms[index].entity, terms[index].cluster) = match coarsest {
            Some(entity) if terms[entity].levels * 2 > rows => (None, Some(entity)),
            other => (other, None),
        };
    }
    // A code is told of by its label.
    for index in 0..terms.len() {
        let root = terms[index].family;
        let is_label = |own: usize| variables[own].is_text() && terms[own].role == Use::Category;
        if is_label(index) && !is_label(root) {
            terms.iter_mut().filter(|term| term.family == root).for_each(|term| term.family = index);
        }
    }
}

/// Joins the families of terms that the scan found to be nearly the same.
pub fn join(subject: &mut Subject, scan: &Scan) -> Result<()> {
    for hunch in scan.pairs.iter().filter(|hunch| hunch.size > 0.8) {
        let is_duration = |term: &Term| has(&term.name, DURATION);
        let [a, b] = [0, 1].map(|side| &subject.terms[hunch.terms[side]]);
        let (own, other) = (subject.sample().get(&a.name)?, subject.sample().get(&b.name)?);
        let is_same = match (a.role, b.role) {
            (Use::Measure, Use::Measure)
                if is_duration(a) != is_duration(b)
                    && [a, b]
                        .iter()
                        .any(|term| matches!(subject.formula(&term.name), Some(Formula::DaysBetween(_)))) =>
            {
                false
            }
            (Use::Measure, Use::Measure) => {
                hunch.size >= 0.88 && are_akin(&a.name, &b.name)
                    || Line::of(own.scores(), other.scores()).r().abs() >= SAME + 0.015
            }
            // Groups that are ranges of a measure, as age groups are of age.
            (Use::Measure, _) => {
                let spread = by_group(own.numbers(), other.groups(), None);
                let ranges = (0..spread.len()).filter_map(|group| {
                    own.numbers()
                        .iter()
                        .zip(&other.groups().codes)
                        .filter(|(value, code)| **code as usize == group && !value.is_nan())
                        .map(|(value, _)| *value)
                        .minmax()
                        .into_option()
                });
                spread.len() <= 30
                    && (b.entity.is_none() || a.entity.is_some())
                    && ranges
                        .sorted_by(|a, b| a.0.total_cmp(&b.0))
                        .tuple_windows()
                        .all(|(low, high)| low.1 <= high.0 && high.0 - low.1 <= 0.2 * (high.1 - low.0))
            }
            (_, Use::Measure) => false,
            _ => hunch.size >= SAME && a.levels.max(b.levels) <= 2 * a.levels.min(b.levels),
        };
        // A family is told of by its first member, or by the whole that the others are parts of.
        let is_whole =
            |family: usize| subject.terms.iter().any(|term| term.weight.as_ref() == Some(&subject.terms[family].name));
        // A recorded duration may have a zero where a date is missing, and the derived one has none.
        let is_derived =
            |family: usize| matches!(subject.formula(&subject.terms[family].name), Some(Formula::DaysBetween(_)));
        let gaps = |variable: &Variable| variable.numbers().iter().filter(|value| value.is_nan()).count();
        let is_cleaner = |family: usize| is_derived(family) && gaps(&own) != gaps(&other);
        let [kept, joined] = [a.family, b.family]
            .into_iter()
            .sorted_by_key(|&family| (!is_whole(family), !is_cleaner(family), family))
            .collect_array()
            .expect("there are two");
        if is_same && [a, b].iter().all(|term| Some(&term.name) != subject.hints.target.as_ref()) {
            subject.terms.iter_mut().filter(|term| term.family == joined).for_each(|term| term.family = kept);
        }
    }
    // Columns that are missing in the same rows.
    let gaps = subject.terms.iter().positions(|term| subject.is_gap(term)).collect_vec();
    for [a, b] in gaps.into_iter().array_combinations() {
        let (own, other) =
            (subject.sample().get(&subject.terms[a].name)?, subject.sample().get(&subject.terms[b].name)?);
        if own.numbers().iter().zip(other.numbers()).all(|(a, b)| a == b) {
            subject.terms[b].family = subject.terms[a].family;
        }
    }
    Ok(())
}
