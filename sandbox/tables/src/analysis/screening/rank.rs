//! Controls the false discovery rate, then orders what is left by size and surprise, and says each thing once.

use std::collections::BTreeMap;

use itertools::Itertools;
use sonde_protocol::{Analysis, Candidate, Hints, Recipe};

use super::descriptions::FILLER;
use crate::vocabulary::mentions;

const FALSE_DISCOVERY_RATE: f64 = 0.05;
const MAX_CANDIDATES: usize = 60;
/// A report with fewer findings is filled up with plain descriptions.
const MIN_CANDIDATES: usize = 4;
/// A smaller effect is real in a long enough table, and still not worth a reader's time.
const MIN_SCORE: f64 = 0.03;
/// What passing a test adds to a score.
const TESTED: f64 = 0.15;

/// A family of hypotheses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Pair,
    Within,
    Interaction,
    Time,
    TimeInSegment,
    Drivers,
    Description,
}

impl Class {
    pub fn of(recipe: &Recipe) -> Self {
        match &recipe.analysis {
            Analysis::Compare { .. } | Analysis::Associate { .. } | Analysis::Correlate { .. } => Self::Pair,
            Analysis::Within { .. } => Self::Within,
            Analysis::Interact { .. } => Self::Interaction,
            Analysis::Trend(line) | Analysis::Spike(line) | Analysis::Season(line) => {
                let formula =
                    line.measure.as_ref().and_then(|measure| recipe.derived(measure)).map(|derived| &derived.formula);
                if recipe.only.is_some() || matches!(formula, Some(sonde_protocol::Formula::Equals(_))) {
                    Self::TimeInSegment
                } else {
                    Self::Time
                }
            }
            Analysis::Drivers { .. } => Self::Drivers,
            _ => Self::Description,
        }
    }

    pub fn is_relation(self) -> bool {
        matches!(self, Self::Pair | Self::Within | Self::Interaction)
    }

    /// Its part of the error that is allowed, so that a hundred thousand triples do not drown a few trends.
    fn allowance(self) -> f64 {
        match self {
            Self::Pair => 0.4,
            Self::Time => 0.2,
            Self::Interaction | Self::TimeInSegment => 0.15,
            Self::Within | Self::Drivers | Self::Description => 0.05,
        }
    }
}

/// How many hypotheses of each class were screened, whether or not they came to a trial.
#[derive(Default)]
pub struct Ledger(BTreeMap<Class, usize>);

impl Ledger {
    pub fn count(&mut self, class: Class, hypotheses: usize) {
        *self.0.entry(class).or_default() += hypotheses;
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    /// Weighted Benjamini and Hochberg. A hypothesis that came to no trial counts with a p-value of one.
    fn q_values(&self, leads: &[Lead]) -> Vec<Option<f64>> {
        let allowed: f64 = self.0.iter().filter(|&(_, &count)| count > 0).map(|(class, _)| class.allowance()).sum();
        let weighted = |lead: &Lead| {
            Some(
                lead.p? * self.0.get(&lead.class).copied().unwrap_or(0).max(1) as f64 * allowed
                    / lead.class.allowance(),
            )
        };
        let ordered = leads
            .iter()
            .enumerate()
            .filter_map(|(index, lead)| Some((weighted(lead)?, index)))
            .sorted_by(|a, b| a.0.total_cmp(&b.0))
            .collect_vec();
        // One discovery told in several ways must not make room for as many false ones.
        let mut seen = std::collections::BTreeSet::new();
        let ranks = ordered.iter().map(|&(_, index)| {
            seen.insert(leads[index].key());
            seen.len()
        });
        let (mut q_values, mut lowest) = (vec![None; leads.len()], 1.0f64);
        for (&(p, index), rank) in ordered.iter().zip(ranks.collect_vec()).rev() {
            lowest = lowest.min(p / rank as f64);
            q_values[index] = leads[index].p.map(|own| lowest.max(own));
        }
        q_values
    }
}

/// A trial that found something.
pub struct Lead {
    pub recipe: Recipe,
    pub class: Class,
    pub p: Option<f64>,
    pub score: f64,
    /// Of its subjects, in their order.
    pub families: Vec<String>,
    /// Those that a reader is happy to hear of again and again.
    pub outcomes: Vec<String>,
    /// Those that its subjects were computed from, or went into.
    pub kin: Vec<String>,
    /// It is about where values are missing.
    pub is_gap: bool,
}

impl Lead {
    /// Leads with one key say the same thing.
    fn key(&self) -> (&'static str, Vec<&String>) {
        let kind = match self.class {
            Class::Pair | Class::Within | Class::Interaction => "relation",
            _ => (&self.recipe.analysis).into(),
        };
        (kind, self.families.iter().sorted().dedup().collect())
    }

    fn steering(&self, hints: &Hints) -> f64 {
        let columns = self.recipe.columns();
        let is_target = hints.target.as_ref().is_some_and(|target| columns.contains(&target.as_str()));
        let topic = match (&self.recipe.analysis, self.class) {
            (Analysis::Season(_), _) => "seasonality weekly time",
            (Analysis::Spike(_) | Analysis::Outliers { .. }, _) => "spikes anomalies outliers unusual",
            (Analysis::Duplicates { .. }, _) => "duplicates quality",
            (_, Class::Time | Class::TimeInSegment) => "trend time growth change",
            _ => "",
        };
        let spoken = |goal: &String| {
            self.recipe
                .subjects()
                .into_iter()
                .chain([topic])
                .chain(self.recipe.only.iter().map(|only| &*only.is))
                .filter(|name| mentions(goal, name))
                .count()
        };
        let by_goal = [1.0, 2.5, 4.0][hints.goal.as_ref().map_or(0, spoken).min(2)];
        by_goal * if is_target { 2.5 } else { 1.0 }
    }

    /// What is left of its worth once `told` has been said.
    fn novelty(&self, told: &Self) -> f64 {
        let shared = self.families.iter().filter(|family| told.families.contains(family)).collect_vec();
        let is_inside = shared.len() == self.families.len();
        let repeats = shared.iter().filter(|family| !self.outcomes.contains(family)).count();
        let is_timed = |lead: &Self| matches!(lead.class, Class::Time | Class::TimeInSegment);
        let is_same_kind = <&str>::from(&self.recipe.analysis) == <&str>::from(&told.recipe.analysis);
        let differing = self.families.iter().zip(&told.families).filter(|(own, other)| own != other).collect_vec();
        let is_echo = self.families.len() > 1
            && self.families.len() == told.families.len()
            && matches!(differing[..], [(own, other)] if self.kin.contains(own) && self.kin.contains(other));
        let of_topic = if self.is_gap && told.is_gap { 0.4 } else { 1.0 }
            * if self.recipe.table.is_some() && self.recipe.table == told.recipe.table { 0.85 } else { 1.0 };
        of_topic
            * match (self.class, told.class) {
                _ if self.key() == told.key() => 0.0,
                _ if is_echo => 0.4,
                (Class::Pair, Class::Pair) if shared.len() == 2 && self.families[0] == told.families[0] => 0.3,
                (Class::Pair, Class::Within) if is_inside => {
                    if told.families[..2].iter().all(|family| shared.contains(&family)) { 0.0 } else { 0.6 }
                }
                (Class::Pair, Class::Interaction) if is_inside && self.outcomes.is_empty() => 0.5,
                (Class::Description, _) if self.score < 2.0 * FILLER => {
                    if shared.is_empty() {
                        1.0
                    } else {
                        0.5
                    }
                }
                // One change over time shows in several ways, and in the segments that go with its own.
                _ if is_timed(self) && is_timed(told) && self.families[0] == told.families[0] => {
                    if is_same_kind {
                        0.4
                    } else {
                        0.75
                    }
                }
                _ if is_timed(self) && is_timed(told) => {
                    if is_same_kind {
                        0.9
                    } else {
                        1.0
                    }
                }
                (Class::Description, Class::Description)
                    if is_same_kind && self.families.last() == told.families.last() =>
                {
                    0.15
                }
                (Class::Description, Class::Description) if is_same_kind => 0.75 * 0.55f64.powi(repeats as i32),
                (Class::Within | Class::Interaction, Class::Within | Class::Interaction) if shared.len() == 2 => 0.55,
                (Class::Within | Class::Interaction, _) => 1.0,
                // Measures that all go closely together are one story.
                (Class::Pair, Class::Pair)
                    if is_same_kind
                        && matches!(self.recipe.analysis, Analysis::Correlate { .. })
                        && repeats > 0
                        && self.score.min(told.score) > 0.5 =>
                {
                    0.65
                }
                // The same thing explained again is less news than a column that explains several.
                _ => {
                    (if repeats > 0 && self.families[0] == told.families[0] {
                        0.8
                    } else {
                        0.95f64.powi(repeats as i32)
                    }) * if is_same_kind { 0.98 } else { 1.0 }
                }
            }
    }
}

pub fn select(leads: Vec<Lead>, ledger: &Ledger, hints: &Hints) -> Vec<Candidate> {
    let q_values = ledger.q_values(&leads);
    let survives = |(lead, q_value): &(Lead, Option<f64>)| {
        lead.class == Class::Drivers || q_value.is_none_or(|q| q <= FALSE_DISCOVERY_RATE && lead.score >= MIN_SCORE)
    };
    let worth = |(lead, q_value): (Lead, Option<f64>)| {
        // What only just survives is the likeliest to be false, and its size the most overstated.
        let score = q_value.map_or(lead.score, |q| {
            (lead.score + TESTED) * if q > 0.005 && lead.outcomes.is_empty() { 0.65 } else { 1.0 }
        });
        (score * lead.steering(hints), lead, q_value)
    };
    let (mut open, mut chosen) =
        (leads.into_iter().zip(q_values).filter(survives).map(worth).collect_vec(), Vec::new());
    while let Some(best) =
        open.iter().position_max_by(|a, b| a.0.total_cmp(&b.0).then_with(|| b.1.recipe.id().cmp(&a.1.recipe.id())))
    {
        let (score, lead, q_value) = open.swap_remove(best);
        if chosen.len() >= if score < MIN_SCORE { MIN_CANDIDATES } else { MAX_CANDIDATES } {
            break;
        }
        open.iter_mut().for_each(|other| other.0 *= other.1.novelty(&lead));
        open.retain(|other| other.0 > 0.0);
        chosen.push(Candidate { recipe: lead.recipe, score, q_value });
    }
    chosen
}
