//! Finds columns that were computed from others. That they go with those others is no finding.

use itertools::Itertools;
use rayon::prelude::*;

use crate::analysis::data::Variable;
use crate::analysis::stats::{Line, quantile, sorted};

const MAX_COLUMNS: usize = 36;
const PROBED_ROWS: usize = 80;
const MAX_TERMS: usize = 4;

/// Each such column with the others, as indices into `columns`.
pub fn find(columns: &[&Variable]) -> Vec<(usize, Vec<usize>)> {
    let columns = &columns[..columns.len().min(MAX_COLUMNS)];
    let found = (0..columns.len())
        .into_par_iter()
        .filter_map(|target| Some((target, explain(columns, target)?)))
        .collect::<Vec<_>>();
    // A formula can be solved for any of its columns. The last one in the table is most likely the computed one.
    found
        .into_iter()
        .rev()
        .unique_by(|(target, terms)| terms.iter().chain([target]).copied().sorted().collect_vec())
        .sorted()
        .collect()
}

/// Sums are linear in the values, and products, ratios and powers in their logarithms.
fn explain(columns: &[&Variable], target: usize) -> Option<Vec<usize>> {
    let present = columns[target].numbers().iter().positions(|value| !value.is_nan() && *value != 0.0).collect_vec();
    let rows = present.iter().copied().step_by((present.len() / PROBED_ROWS).max(1)).take(PROBED_ROWS).collect_vec();
    (rows.len() >= 12).then_some(())?;
    [false, true].into_iter().find_map(|is_logged| {
        let probe = |column: &Variable| {
            let values = rows.iter().map(|&row| column.numbers()[row]).collect_vec();
            if is_logged && values.iter().all(|value| *value > 0.0 || value.is_nan()) {
                values.into_iter().map(f64::ln).collect()
            } else {
                values
            }
        };
        let probes = columns.iter().map(|column| probe(column)).collect_vec();
        let others = (0..columns.len()).filter(|&other| {
            other != target && probes[other].iter().filter(|value| value.is_nan()).count() * 2 < rows.len()
        });
        let (others, spread) = (others.collect_vec(), scatter(&probes[target]));
        let left = |terms: &[usize]| remainder(&probes, target, terms);
        let squares = |terms: &Vec<usize>| Line::of(&left(terms), &left(terms)).x.variance().min(f64::MAX);
        let is_exact = |terms: &[usize]| scatter(&left(terms)) < 0.012 * spread;
        let mut terms = others.iter().map(|&other| vec![other]).min_by(|a, b| squares(a).total_cmp(&squares(b)))?;
        if !is_exact(&terms) {
            // A difference of two like columns resembles neither, so every pair is tried.
            let r = |a: usize, b: usize| Line::of(&probes[a], &probes[b]).r();
            let with_target = (0..columns.len()).map(|other| r(target, other)).collect_vec();
            let explained = |&[a, b]: &[usize; 2]| {
                let (ta, tb, ab) = (with_target[a], with_target[b], r(a, b));
                Some((ta * ta + tb * tb - 2.0 * ta * tb * ab) / (1.0 - ab * ab))
                    .filter(|share| share.is_finite())
                    .unwrap_or(0.0)
            };
            terms = others
                .iter()
                .copied()
                .array_combinations()
                .map(|pair| (explained(&pair), pair))
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .filter(|best| best.0 > 0.4)?
                .1
                .into();
        }
        while !is_exact(&terms) {
            (terms.len() < MAX_TERMS.min(rows.len() / 6)).then_some(())?;
            let longer =
                others.iter().filter(|other| !terms.contains(other)).map(|&other| [&terms[..], &[other]].concat());
            terms = longer.map(|terms| (squares(&terms), terms)).min_by(|a, b| a.0.total_cmp(&b.0))?.1;
        }
        Some(terms)
    })
}

/// What is left of the target after least squares on the terms, by Gram and Schmidt.
fn remainder(probes: &[Vec<f64>], target: usize, terms: &[usize]) -> Vec<f64> {
    let is_complete = |row: &usize| terms.iter().all(|&term| !probes[term][*row].is_nan());
    let rows = (0..probes[target].len()).filter(is_complete).collect_vec();
    let mut columns = terms
        .iter()
        .chain([&target])
        .map(|&column| rows.iter().map(|&row| probes[column][row]).collect_vec())
        .collect_vec();
    for done in 0..terms.len() {
        let (basis, rest) = columns[done..].split_first_mut().expect("the target comes last");
        for column in rest {
            let line = Line::of(basis, column);
            if line.x.squares > 1e-18 {
                column.iter_mut().zip(&*basis).for_each(|(value, &x)| *value -= line.at(x));
            }
        }
    }
    columns.pop().filter(|left| left.len() >= 10).unwrap_or_else(|| probes[target].clone())
}

/// The range of the middle four fifths, which one huge row cannot make look small or large.
fn scatter(values: &[f64]) -> f64 {
    let values = sorted(values.iter().copied());
    quantile(&values, 0.9) - quantile(&values, 0.1)
}

/// Whether `ratio` is `part` over `whole`, as a share, a percentage or a rate per a round number.
pub fn is_ratio(ratio: &Variable, part: &Variable, whole: &Variable) -> bool {
    let triples = ratio.numbers().iter().zip(part.numbers()).zip(whole.numbers());
    let scales = sorted(
        triples
            .map(|((ratio, part), whole)| ratio * whole / part)
            .filter(|scale| scale.is_finite() && *scale != 0.0)
            .take(40),
    );
    let round = 10f64.powf(quantile(&scales, 0.5).log10().round());
    scales.len() >= 5
        && round >= 1.0
        && scales.iter().filter(|scale| (*scale / round - 1.0).abs() < 0.015).count() * 10 >= scales.len() * 8
}

/// Whether one count never exceeds another, as successes never exceed tries.
pub fn is_part_of(part: &Variable, whole: &Variable) -> bool {
    let mut pairs =
        part.numbers().iter().zip(whole.numbers()).filter(|(part, whole)| !part.is_nan() && !whole.is_nan());
    let highest = part.numbers().iter().copied().fold(0.0, f64::max);
    // Where the ranges hardly overlap, that is no sign of anything.
    pairs.all(|(part, whole)| 0.0 <= *part && part <= whole)
        && whole.numbers().iter().filter(|&&whole| whole < highest).count() * 8 >= whole.numbers().len()
}
