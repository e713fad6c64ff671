//! A quick look at every pair of terms and at many triples, as if rows were independent. It only nominates.

use itertools::Itertools;
use rayon::prelude::*;

use super::subject::Subject;
use super::terms::Use;
use crate::analysis::Result;
use crate::analysis::data::{Groups, Variable, spread};
use crate::analysis::stats::{Bins, Contingency, INDEPENDENT, any_of, chi_square_p, clamped, normal_p, standardised};
use crate::analysis::study::{TESTED_ROWS, cases};

const MAX_CELLS: usize = 2_500_000;
/// Additions that the search for interactions may spend.
const TRIPLE_BUDGET: usize = 400_000_000;
const MAX_CROSSED_LEVELS: usize = 12;
const MAX_CATEGORIES: usize = 120;
const BINS: usize = 16;
const BLOCK_ROWS: usize = 128;
const NOMINATED: f64 = 0.02;

/// What is explained comes first. Each is an index among the terms.
pub struct Hunch {
    pub terms: Vec<usize>,
    pub p: f64,
    pub size: f64,
}

pub struct Scan {
    pub pairs: Vec<Hunch>,
    pub triples: Vec<Hunch>,
    pub tested_pairs: usize,
    pub tested_triples: usize,
    /// For each two terms, how strongly they go together.
    strengths: Vec<f32>,
    width: usize,
}

impl Scan {
    pub fn strength(&self, a: usize, b: usize) -> f64 {
        self.strengths[a * self.width + b].max(self.strengths[b * self.width + a]).into()
    }
}

/// Every measure's scores, row by row, so that adding a row to a group's sums is one vector operation.
pub struct Scores {
    pub measures: Vec<usize>,
    cells: Vec<f32>,
    /// The share of rows in which each has a value. A missing one adds zero.
    pub present: Vec<f64>,
}

impl Scores {
    pub fn new(measures: &[usize], rows: usize, score: impl Fn(usize) -> Vec<f64> + Sync) -> Self {
        let columns: Vec<_> = measures.par_iter().map(|&term| score(term)).collect();
        // A block of rows at a time, which stays in the cache while each column is written into it.
        let (width, mut cells) = (columns.len().max(1), vec![0.0; rows * columns.len()]);
        cells.par_chunks_mut(BLOCK_ROWS * width).enumerate().for_each(|(block, cells)| {
            for (place, column) in columns.iter().enumerate() {
                for (row, &score) in cells.chunks_exact_mut(width).zip(&column[block * BLOCK_ROWS..]) {
                    row[place] = if score.is_nan() { 0.0 } else { score as f32 };
                }
            }
        });
        Self {
            measures: measures.to_vec(),
            cells,
            present: columns
                .par_iter()
                .map(|column| column.iter().filter(|score| !score.is_nan()).count() as f64 / rows as f64)
                .collect(),
        }
    }

    pub fn sums(&self, groups: usize, codes: impl Iterator<Item = Option<usize>>) -> (Vec<f32>, Vec<f64>) {
        let width = self.measures.len().max(1);
        let (mut sums, mut counts) = (vec![0.0; groups * width], vec![0.0; groups]);
        for (row, group) in self.cells.chunks_exact(width).zip(codes) {
            if let Some(group) = group {
                counts[group] += 1.0;
                sums[group * width..].iter_mut().zip(row).for_each(|(sum, score)| *sum += score);
            }
        }
        (sums, counts)
    }
}

pub fn run(subject: &Subject) -> Result<Scan> {
    let (terms, sample) = (&subject.terms, subject.sample());
    let mut rows = match subject.count() {
        Some(count) => cases(sample.numbers(count)?.numbers()),
        None => (0..sample.rows as u32).collect(),
    };
    if let Some(fewer) = spread(rows.len(), (MAX_CELLS / terms.len().max(1)).min(TESTED_ROWS)) {
        rows = fewer.into_iter().map(|index| rows[index as usize]).collect();
    }
    let real = |term: &super::terms::Term| -> Result<Variable> {
        let mut own = rows.clone();
        for rule in &subject.recipe(sonde_protocol::Analysis::Describe { column: term.name.clone() }, None, &[]).omit {
            let matches = sample.get(&rule.column)?.equals(&rule.is);
            own.iter_mut()
                .filter(|row| matches.get(**row as usize) == Some(&Some(true)))
                .for_each(|row| *row = u32::MAX);
        }
        Ok(sample.get(&term.name)?.gather(&own))
    };
    let variables: Vec<_> = terms.par_iter().map(real).collect::<Result<_>>()?;
    let measures = terms.iter().positions(|term| term.is_measure() && term.levels > 1).collect_vec();
    let scores = Scores::new(&measures, rows.len(), |term| variables[term].scores().to_vec());
    let factor = |term: usize, bins| {
        if terms[term].role == Use::Measure {
            Bins::new(variables[term].numbers(), bins).groups(&variables[term])
        } else {
            variables[term].groups().clone()
        }
    };
    let is_explanatory =
        |&term: &usize| terms[term].levels > 1 && matches!(terms[term].role, Use::Measure | Use::Flag | Use::Category);
    let factors = (0..terms.len()).filter(is_explanatory).collect_vec();
    let of_factor = |&term: &usize| {
        one_way(&scores, term, &factor(term, BINS.min(rows.len() / 10).max(2)), terms[term].role == Use::Measure)
    };
    let mut all: Vec<_> =
        factors.par_iter().flat_map_iter(of_factor).filter(|hunch| hunch.terms[0] != hunch.terms[1]).collect();
    let categories = factors
        .iter()
        .copied()
        .filter(|&term| terms[term].role == Use::Category && terms[term].levels > 2)
        .take(MAX_CATEGORIES);
    let crossed = |[a, b]: [usize; 2]| {
        let table = Contingency::new(variables[a].groups(), variables[b].groups(), None);
        let cell = (0..table.cells.len())
            .filter(|&cell| table.cells[cell] >= 3.0)
            .map(|cell| table.z(cell))
            .fold(0.0, f64::max);
        let p = any_of(&[table.omnibus().p(INDEPENDENT), normal_p(cell) * table.cells.len() as f64]);
        Hunch {
            terms: if terms[a].levels < terms[b].levels { vec![a, b] } else { vec![b, a] },
            p,
            size: table.strength().max(cell / table.total.sqrt() * f64::from(p < NOMINATED)),
        }
    };
    all.par_extend(categories.array_combinations().collect_vec().into_par_iter().map(crossed));
    let (width, tested_pairs) = (terms.len(), all.len());
    let mut scan = Scan {
        pairs: Vec::new(),
        triples: Vec::new(),
        tested_pairs,
        tested_triples: 0,
        strengths: vec![0.0; width * width],
        width,
    };
    all.retain(|hunch| hunch.p < NOMINATED);
    all.iter().for_each(|hunch| scan.strengths[hunch.terms[0] * width + hunch.terms[1]] = hunch.size as f32);
    scan.pairs = all;

    // Whether effects add up is a question about amounts, not ranks.
    let scores = Scores::new(&measures, rows.len(), |term| standardised(clamped(&variables[term])));
    // Where not every two factors can be crossed, those go first that matter by themselves, and then categories.
    let crossable = factors
        .iter()
        .copied()
        .filter(|&term| terms[term].role == Use::Measure || terms[term].levels <= MAX_CROSSED_LEVELS)
        .collect_vec();
    let halves: Vec<_> = crossable.par_iter().map(|&term| factor(term, if rows.len() < 500 { 2 } else { 3 })).collect();
    let promise = crossable
        .iter()
        .map(|&term| {
            scores.measures.iter().map(|&measure| scan.strength(measure, term)).fold(0.0, f64::max)
                + 0.1 * f64::from(terms[term].is_factor())
        })
        .collect_vec();
    let budget = TRIPLE_BUDGET / (rows.len() * (scores.measures.len() + 40)).max(1);
    let chosen = (0..crossable.len())
        .array_combinations()
        .k_largest_by(budget, |&[a, b], &[c, d]| (promise[a] + promise[b]).total_cmp(&(promise[c] + promise[d])))
        .collect_vec();
    scan.tested_triples = chosen.len() * scores.measures.len();
    scan.triples = chosen
        .into_par_iter()
        .flat_map_iter(|[a, b]| two_way(&scores, [crossable[a], crossable[b]], &halves[a], &halves[b]))
        .collect();
    Ok(scan)
}

/// Every measure against one factor: any difference, one group apart, and for ordered groups a slope or a step.
fn one_way(scores: &Scores, factor: usize, groups: &Groups, is_ordered: bool) -> Vec<Hunch> {
    let (sums, counts) = scores.sums(groups.len(), (0..groups.codes.len()).map(|row| groups.get(row)));
    let (total, width, filled) =
        (counts.iter().sum::<f64>(), scores.measures.len(), counts.iter().filter(|&&count| count > 0.0).count());
    let middles = counts
        .iter()
        .scan(0.0, |below, count| Some(std::mem::replace(below, *below + count) + (count - total) / 2.0))
        .collect_vec();
    let hunch = |(place, &measure): (usize, &usize)| {
        let (present, sum) = (scores.present[place], |group: usize| f64::from(sums[group * width + place]));
        let mean = (0..groups.len()).map(sum).sum::<f64>() / total;
        let excess = |group: usize| sum(group) - mean * counts[group];
        let apart = |excess: f64, count: f64| {
            if count > 0.0 && count < total { excess * excess / (count * (1.0 - count / total) * present) } else { 0.0 }
        };
        let between: f64 = (0..groups.len())
            .filter(|&group| counts[group] > 0.0)
            .map(|group| excess(group).powi(2) / counts[group] / present)
            .sum();
        let mut best = (0..groups.len()).map(|group| apart(excess(group), counts[group])).fold(0.0, f64::max);
        let mut slope = 0.0;
        if is_ordered {
            let spread: f64 = middles.iter().zip(&counts).map(|(middle, count)| middle * middle * count).sum();
            slope = (0..groups.len()).map(|group| excess(group) * middles[group]).sum::<f64>().powi(2)
                / (spread * present).max(1e-9);
            let below = (0..groups.len()).scan((0.0, 0.0), |below, group| {
                *below = (below.0 + excess(group), below.1 + counts[group]);
                Some(apart(below.0, below.1))
            });
            best = below.fold(best, f64::max);
        }
        let freedom = filled.saturating_sub(1) as f64;
        // Nearly every pair is plainly noise, and its p-value not worth computing.
        let is_plain = between < freedom + 2.0 * freedom.sqrt() && best < 6.0 && slope < 5.0;
        let p = if is_plain {
            1.0
        } else {
            chi_square_p(between, freedom).min(normal_p(best.sqrt()) * filled as f64).min(normal_p(slope.sqrt()))
        };
        Hunch {
            terms: vec![measure, factor],
            p,
            size: ((between - freedom).max(best).max(slope) / (total * present).max(1.0)).sqrt().min(1.0),
        }
    };
    scores.measures.iter().enumerate().map(hunch).collect()
}

/// Every measure against two factors: what is left between their cells once each factor's own effect is taken out.
fn two_way(scores: &Scores, factors: [usize; 2], a: &Groups, b: &Groups) -> Vec<Hunch> {
    let (width, cells) = (scores.measures.len(), a.len() * b.len());
    let (sums, counts) =
        scores.sums(cells, (0..a.codes.len()).map(|row| a.get(row).zip(b.get(row)).map(|(a, own)| a * b.len() + own)));
    let lines = (0..a.len()).map(|row| (0..b.len()).map(|column| row * b.len() + column).collect_vec());
    let lines = lines.chain((0..b.len()).map(|column| (column..cells).step_by(b.len()).collect_vec())).collect_vec();
    let (total, freedom) = (
        counts.iter().sum::<f64>(),
        (counts.iter().filter(|&&count| count > 0.0).count() + 1).saturating_sub(lines.len()) as f64,
    );
    let mut gaps = vec![0.0; cells];
    let hunch = |(place, &measure): (usize, &usize)| {
        (0..cells).for_each(|cell| gaps[cell] = f64::from(sums[cell * width + place]) / counts[cell].max(1.0));
        let squares = |gaps: &[f64]| {
            gaps.iter().zip(&counts).map(|(gap, count)| gap * gap * count / scores.present[place]).collect_vec()
        };
        let within = (1.0 - squares(&gaps).iter().sum::<f64>() / (total * scores.present[place])).max(0.02);
        for line in std::iter::repeat_n(&lines, 3).flatten() {
            let mean = line.iter().map(|&cell| gaps[cell] * counts[cell]).sum::<f64>()
                / line.iter().map(|&cell| counts[cell]).sum::<f64>().max(1.0);
            line.iter().for_each(|&cell| gaps[cell] -= mean);
        }
        let left = squares(&gaps);
        let (statistic, worst) = (left.iter().sum::<f64>() / within, left.iter().copied().fold(0.0, f64::max) / within);
        (freedom > 0.0 && !factors.contains(&measure) && (statistic > freedom + 4.0 * freedom.sqrt() || worst > 10.0))
            .then_some(())?;
        let p = chi_square_p(statistic, freedom).min(normal_p(worst.sqrt()) * cells as f64);
        (p < NOMINATED / 20.0).then(|| Hunch {
            terms: vec![measure, factors[0], factors[1]],
            p,
            size: ((statistic - freedom).max(worst) / total).sqrt(),
        })
    };
    scores.measures.iter().enumerate().filter_map(hunch).collect()
}
