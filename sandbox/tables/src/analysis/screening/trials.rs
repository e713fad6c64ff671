//! Runs the recipes for what the scan nominated, and looks behind each relation for a third column.

use hashbrown::HashMap;
use itertools::Itertools;
use rayon::prelude::*;
use sonde_protocol::{Analysis, Formula, Recipe};

use super::formulas::is_part_of;
use super::rank::{Class, Lead, Ledger};
use super::scan::{self, Hunch, Scan};
use super::subject::{Subject, attempt};
use super::terms::{Term, Use};
use crate::analysis::Result;
use crate::analysis::study::Found;
use crate::vocabulary::{MONEY, PRICE, QUANTITY, RATIO, are_akin, has};

const MAX_PAIRS: usize = 140;
const MAX_TRIPLES: usize = 50;
const MAX_EXAMINED: usize = 40;
/// No term takes up all the trials.
const MAX_PER_TERM: usize = 16;

pub fn run(subject: &mut Subject, ledger: &mut Ledger) -> Result<Vec<Lead>> {
    let scan = scan::run(subject)?;
    super::families::join(subject, &scan)?;
    let subject = &*subject;
    ledger.count(Class::Pair, scan.tested_pairs);
    ledger.count(Class::Interaction, scan.tested_triples);
    let pairs = shortlist(subject, &scan.pairs, MAX_PAIRS).into_par_iter().filter_map(|hunch| {
        let (explained, factor) = (&subject.terms[hunch.terms[0]], &subject.terms[hunch.terms[1]]);
        let (recipe, found) = subject.relation(pair_analysis(subject, explained, factor))?;
        let score = found.size * interest(subject, explained, factor, &found);
        (found.p? < 0.05).then_some((hunch, recipe, found, score))
    });
    let pairs = pairs.collect::<Vec<_>>().into_iter().sorted_by(|a, b| b.3.total_cmp(&a.3)).collect_vec();
    ledger.count(
        Class::Within,
        pairs.len().min(MAX_EXAMINED) * subject.terms.iter().filter(|term| term.is_factor()).count(),
    );
    let examined = pairs.into_par_iter().enumerate().flat_map_iter(|(place, (hunch, recipe, found, score))| {
        if place < MAX_EXAMINED {
            look_behind(subject, &scan, hunch, recipe, &found, score)
        } else {
            vec![subject.lead(recipe, &found, score)]
        }
    });
    let mut leads: Vec<_> = examined.collect();
    leads.par_extend(
        shortlist(subject, &scan.triples, MAX_TRIPLES)
            .into_par_iter()
            .filter_map(|hunch| interaction(subject, &scan, hunch)),
    );
    leads.extend(super::segments::leads(subject, &scan, ledger));
    leads.extend(super::time::leads(subject, ledger));
    leads.extend(drivers(subject, &scan, ledger));
    Ok(leads)
}

fn shortlist<'h>(subject: &Subject, hunches: &'h [Hunch], most: usize) -> Vec<&'h Hunch> {
    let terms = |hunch: &'h Hunch| hunch.terms.iter().map(|&term| &subject.terms[term]);
    let worth = |hunch: &'h Hunch| {
        hunch.size
            * if terms(hunch).any(|term| subject.is_steered(term)) { 3.0 } else { 1.0 }
            * if hunch.p < 1e-4 { 1.0 } else { 0.5 }
    };
    let mut uses = HashMap::<usize, usize>::new();
    let has_room = |hunch: &&'h Hunch| {
        let is_full = |term: &Term| {
            uses.get(&term.family).is_some_and(|&count| count >= MAX_PER_TERM) && !subject.is_steered(term)
        };
        let is_wanted = terms(hunch).all(|term| subject.speaks(term))
            && !terms(hunch).any(is_full)
            && terms(hunch).array_combinations().all(|[a, b]| !subject.is_obvious(a, b));
        terms(hunch).filter(|_| is_wanted).for_each(|term| *uses.entry(term.family).or_default() += 1);
        is_wanted
    };
    let ranked =
        hunches.iter().map(|hunch| (worth(hunch), hunch)).sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, hunch)| hunch);
    ranked.filter(has_room).take(most).collect()
}

fn pair_analysis(subject: &Subject, explained: &Term, factor: &Term) -> Analysis {
    let (rows, is_load) =
        (subject.sample().rows, matches!(subject.formula(&explained.name), Some(Formula::RowsPer(_))));
    let (own, other) = (explained.name.clone(), factor.name.clone());
    match (explained.role, factor.role) {
        (Use::Category, _) => Analysis::Associate { column: own, by: other },
        (_, Use::Measure) => Analysis::Correlate { x: other, y: own, holding: None },
        _ => Analysis::Compare {
            measure: own,
            by: other,
            min_rows: if explained.entity.or(factor.entity).is_some() {
                if is_load { 1 } else { 3 }
            } else {
                (rows / 50).clamp(3, if factor.levels > 12 { 10 } else { 5 }) as u16
            },
            holding: None,
        },
    }
}

/// How much more or less a reader cares than the size alone says. It also picks which way round a pair is told.
fn interest(subject: &Subject, explained: &Term, factor: &Term, found: &Found) -> f64 {
    let is_gap = subject.is_gap(explained);
    let is_part = || {
        let load = |term: &Term| subject.sample().numbers(&term.name).ok();
        load(explained).zip(load(factor)).is_some_and(|(a, b)| is_part_of(&a, &b) || is_part_of(&b, &a))
    };
    let are_measures = explained.role == Use::Measure && factor.role == Use::Measure;
    let is_expected =
        are_akin(&explained.name, &factor.name) && found.size > 0.5 || are_measures && found.size > 0.6 && is_part();
    // A running total goes with what it adds up, and a parent's total with its children's amounts.
    let is_running =
        [explained, factor].iter().any(|term| matches!(subject.formula(&term.name), Some(Formula::Latest(_))));
    let is_sum = are_measures
        && (is_running && found.size > 0.6
            || factor.via.is_some()
                && has(&factor.name, "total sum amount")
                && [MONEY, PRICE, QUANTITY].iter().any(|list| has(&explained.name, list)));
    let order = |term: &Term| subject.terms.iter().position(|own| own.name == term.name);
    [
        (explained.is_outcome, if explained.role == Use::Measure { 1.4 } else { 2.0 }),
        (
            factor.is_outcome,
            if is_gap
                || matches!(subject.formula(&explained.name), Some(Formula::DaysBetween(_)))
                    && factor.role == Use::Measure
            {
                1.5
            } else if factor.role == Use::Measure {
                0.3
            } else {
                0.7
            },
        ),
        (explained.is_additive, 1.08),
        (explained.weight.is_some(), 1.2),
        (explained.role == Use::Measure && subject.formula(&explained.name).is_some() && explained.via.is_none(), 1.1),
        (explained.via.is_some(), if explained.role == Use::Measure { 0.0 } else { 0.6 }),
        (
            explained.role != Use::Measure && factor.role == Use::Measure && !explained.is_outcome && !is_gap,
            if explained.role == Use::Rate { 0.3 } else { 0.75 },
        ),
        // That a large entity has much of everything is no news.
        (subject.meaning.panel.as_ref() == Some(&factor.name) && !has(&explained.name, RATIO), 0.45),
        (is_gap, 0.95),
        (is_expected, 0.3),
        (is_sum, 0.0),
        (is_gap && subject.meaning.panel.is_some(), 0.4),
        // What is very strong is seldom a surprise.
        (
            found.size > 0.6 && !explained.is_outcome,
            (0.6 + 0.2 * (found.size - 0.6) - 2.0 * (found.size - 0.9).max(0.0)) / found.size,
        ),
        (order(explained) < order(factor), 0.97),
    ]
    .into_iter()
    .filter_map(|(applies, factor)| applies.then_some(factor))
    .product()
}

/// The pair's lead, with its likeliest confounder; or in its place, how it reverses or vanishes within groups.
fn look_behind(
    subject: &Subject,
    scan: &Scan,
    hunch: &Hunch,
    mut recipe: Recipe,
    found: &Found,
    mut score: f64,
) -> Vec<Lead> {
    let (terms, [y, x]) = (&subject.terms, [hunch.terms[0], hunch.terms[1]]);
    let is_third = |&third: &usize| {
        [y, x].iter().all(|&own| !subject.is_obvious(&terms[own], &terms[third]))
            && terms[third].role != Use::Rate
            && !terms[third].is_outcome
    };
    let pull = |third: usize| scan.strength(third, x) * scan.strength(third, y);
    let thirds = (0..terms.len())
        .filter(|&third| pull(third) > 0.35 * hunch.size && subject.speaks(&terms[third]))
        .filter(is_third)
        .k_largest_by(4, |&a, &b| pull(a).total_cmp(&pull(b)))
        .collect_vec();
    // A category of two values takes part as the flag that was made of it.
    let ordered = Some(&terms[x]).filter(|own| own.is_measure()).or_else(|| {
        terms.iter().find(|rate| rate.role == Use::Rate && rate.family == terms[x].family && terms[x].levels == 2)
    });
    let ordered = ordered.filter(|_| {
        terms[y].is_measure() && !["step", "peak", "trough"].iter().any(|shape| found.says("shape", shape))
    });
    let within =
        thirds.iter().filter(|&&third| terms[third].is_factor() && terms[third].levels <= 60).filter_map(|&third| {
            let analysis =
                Analysis::Within { x: ordered?.name.clone(), y: terms[y].name.clone(), by: terms[third].name.clone() };
            subject.relation(analysis).filter(|(_, found)| !found.says("pattern", "holds"))
        });
    if let Some((within, pattern)) = within.max_by_key(|(_, found)| found.says("pattern", "reverses")) {
        let own = if pattern.says("pattern", "reverses") {
            pattern.size * (score / found.size).max(0.9)
        } else {
            0.8 * score
        };
        let tested = Found {
            p: pattern.p.zip(found.p).map(|(a, b)| if pattern.says("pattern", "reverses") { a } else { a.max(b) }),
            ..pattern
        };
        return vec![subject.lead(within, &tested, own)];
    }
    // Of two columns that overlap, only the weaker is explained by the other. Groups are the simpler explanation.
    let bar = |third: usize| if terms[x].role == Use::Measure && terms[third].is_factor() { 0.85 } else { 1.0 };
    let held = thirds.iter().filter(|&&third| scan.strength(third, y) > bar(third) * hunch.size).filter_map(|&third| {
        let mut own = recipe.clone();
        let (Analysis::Compare { holding, .. } | Analysis::Correlate { holding, .. }) = &mut own.analysis else {
            return None;
        };
        *holding = Some(terms[third].name.clone());
        let (own, found) = attempt(subject.sample(), subject.complete(own, &[]))?;
        let is_reversed = found.output.facts.get("is_reversed") == Some(&true.into());
        Some((own, if is_reversed { -1.0 } else { found.number("left_when_held").max(0.0) }))
            .filter(|(_, left)| *left < 0.6)
    });
    if let Some((own, left)) = held.take(3).min_by(|a, b| a.1.total_cmp(&b.1)) {
        (recipe, score) = (own, score * if left < 0.0 { 1.3 } else { 0.45 + 0.7 * left });
    }
    vec![subject.lead(recipe, found, score)]
}

fn interaction(subject: &Subject, scan: &Scan, hunch: &Hunch) -> Option<Lead> {
    let (measure, terms) = (&subject.terms[hunch.terms[0]], &subject.terms);
    // The gap is that between two groups, or between high and low, where one of the factors is of that kind.
    let key = |&term: &usize| {
        (
            terms[term].role != Use::Measure && terms[term].levels > 2,
            -(scan.strength(hunch.terms[0], term) * 1e3) as i64,
        )
    };
    let [by, across] =
        hunch.terms[1..].iter().copied().sorted_by_key(key).map(|term| terms[term].name.clone()).collect_array()?;
    let (recipe, found) = subject.relation(Analysis::Interact { measure: measure.name.clone(), by, across })?;
    // Bins of two measures that go together are of unequal reach, which can pass for an interaction.
    let are_tangled = scan.strength(hunch.terms[1], hunch.terms[2]) > 0.45
        && hunch.terms[1..].iter().any(|&term| terms[term].role == Use::Measure);
    let is_sized = hunch.terms[1..]
        .iter()
        .any(|&term| terms[term].role == Use::Measure && scan.strength(hunch.terms[0], term) > 0.7);
    let is_backwards =
        hunch.terms[1..].iter().any(|&term| terms[term].is_outcome) || measure.role == Use::Rate && !measure.is_outcome;
    let weights = [
        (measure.is_outcome, 1.7),
        (are_tangled, 0.3),
        (is_backwards, 0.1),
        (!measure.is_outcome && terms.iter().any(|term| term.is_outcome && term.role != Use::Measure), 0.6),
        (is_sized, 0.4),
        (measure.via.is_some(), 0.5),
    ];
    let score =
        found.size * weights.into_iter().filter_map(|(applies, weight)| applies.then_some(weight)).product::<f64>();
    Some(subject.lead(recipe, &found, score))
}

fn drivers(subject: &Subject, scan: &Scan, ledger: &mut Ledger) -> Option<Lead> {
    let column = subject.profile.columns.iter().find(|column| subject.hints.target.as_ref() == Some(&column.name))?;
    let (index, target) = subject.terms.iter().enumerate().rfind(|(_, term)| {
        term.is_outcome && sonde_protocol::Derived::sources(subject.derive, &term.name) == [column.name.as_str()]
    })?;
    let is_usable = |(_, term): &(usize, &Term)| {
        let is_own = sonde_protocol::Derived::sources(subject.derive, &term.name).contains(&column.name.as_str())
            && term.via.is_none();
        !is_own
            && term.levels > 1
            && term.role != Use::Item
            && !matches!(subject.formula(&term.name), Some(Formula::Equals(_)))
    };
    let among = subject
        .terms
        .iter()
        .enumerate()
        .filter(is_usable)
        .k_largest_by(40, |a, b| scan.strength(a.0, index).total_cmp(&scan.strength(b.0, index)));
    let analysis =
        Analysis::Drivers { target: target.name.clone(), among: among.map(|(_, term)| term.name.clone()).collect() };
    ledger.count(Class::Drivers, 1);
    let (recipe, found) = attempt(subject.sample(), subject.recipe(analysis, None, &[]))?;
    Some(subject.lead(recipe, &found, 10.0))
}
