//! One table as screening sees it, and the recipes that respect what it means.

use itertools::Itertools;
use rayon::prelude::*;
use sonde_protocol::{
    Analysis, Derived, Formula, Hints, Match, Meaning, MeasureKind, NONE, Recipe, TableProfile, WarningKind,
};

use super::rank::{Class, Lead};
use super::terms::{MAX_GROUPS, Term, Use};
use crate::analysis::Result;
use crate::analysis::data::{Frame, spread};
use crate::analysis::stats::{Variation, by_group};
use crate::analysis::study::{self, Found, TESTED_ROWS};
use crate::vocabulary::{has, mentions};

const MIN_CLUSTERS: usize = 12;

pub struct Subject<'a> {
    /// All rows, or a large sample.
    pub frame: &'a Frame<'a>,
    /// The rows that trials run on, if those are fewer.
    sample: Option<Frame<'a>>,
    pub terms: Vec<Term>,
    pub derive: &'a [Derived],
    pub profile: &'a TableProfile,
    pub meaning: &'a Meaning,
    pub hints: &'a Hints,
    is_one_of_many: bool,
}

impl<'a> Subject<'a> {
    pub fn new(
        frame: &'a Frame<'a>,
        mut terms: Vec<Term>,
        derive: &'a [Derived],
        profile: &'a TableProfile,
        meaning: &'a Meaning,
        hints: &'a Hints,
        is_one_of_many: bool,
    ) -> Result<Self> {
        let variables: Vec<_> = terms.par_iter().map(|term| frame.get(&term.name)).collect::<Result<_>>()?;
        terms.par_iter_mut().zip(&variables).for_each(|(term, variable)| {
            let keys = (0..frame.rows).map(|row| variable.key(row)).filter(|key| !key.is_nan());
            term.levels = if term.role == Use::Measure {
                keys.map(f64::to_bits).unique().take(MAX_GROUPS + 1).count()
            } else {
                variable.groups().len()
            };
            term.role = match term.role {
                Use::Measure if variable.is_text() => Use::Item,
                Use::Measure if term.levels == 2 && !term.is_additive && term.weight.is_none() => Use::Category,
                role => role,
            };
        });
        if hints.entity.as_deref() != Some(NONE) {
            super::families::relate(&mut terms, &variables, frame.rows, hints.entity.as_deref());
        }
        let sample = spread(frame.rows, TESTED_ROWS).map(|rows| frame.subset(rows));
        Ok(Self { frame, sample, terms, derive, profile, meaning, hints, is_one_of_many })
    }

    pub fn sample(&self) -> &Frame<'a> {
        self.sample.as_ref().unwrap_or(self.frame)
    }

    pub fn term(&self, name: &str) -> Option<&Term> {
        self.terms.iter().find(|term| term.name == name)
    }

    pub fn count(&self) -> Option<&str> {
        self.meaning
            .measures
            .iter()
            .find(|measure| measure.kind == MeasureKind::Weight)
            .map(|measure| measure.column.as_str())
    }

    pub fn formula(&self, name: &str) -> Option<&Formula> {
        self.derive.iter().find(|derived| derived.name == name).map(|derived| &derived.formula)
    }

    /// The table's time, or else a parent's.
    pub fn time(&self) -> Option<&str> {
        let is_time = |term: &&Term| {
            term.via.is_some() && self.frame.get(&term.name).is_ok_and(|variable| variable.kind.is_temporal())
        };
        let of_parent = || {
            self.terms
                .iter()
                .filter(is_time)
                .find(|term| !has(&term.name, "birth hire"))
                .filter(|_| self.hints.time.is_none())
        };
        self.meaning.time.as_deref().or_else(|| of_parent().map(|term| term.name.as_str()))
    }

    pub fn attributes(&self) -> Vec<(String, Vec<String>)> {
        let own = self
            .terms
            .iter()
            .filter(|term| self.formula(&term.name).is_none())
            .filter_map(|term| Some((term.entity?, term.name.clone())));
        own.into_group_map()
            .into_iter()
            .sorted()
            .map(|(entity, names)| (self.terms[entity].name.clone(), names))
            .collect()
    }

    pub fn is_gap(&self, term: &Term) -> bool {
        matches!(self.formula(&term.name), Some(Formula::IsMissing(_)))
    }

    pub fn is_steered(&self, term: &Term) -> bool {
        term.is_outcome || self.hints.goal.as_ref().is_some_and(|goal| mentions(goal, &term.name))
    }

    /// Whether the term is the one that stands for its family, or the rate that was made of that one.
    pub fn speaks(&self, term: &Term) -> bool {
        let root = &self.terms[term.family].name;
        self.is_steered(term)
            || term.name == *root
            || matches!(self.formula(&term.name), Some(Formula::Equals(own)) if own.column == *root)
    }

    /// Whether two terms go together by construction.
    pub fn is_obvious(&self, a: &Term, b: &Term) -> bool {
        // What is counted or taken for each entity says nothing of the entity's name.
        let sources = |term: &'_ Term| match self.formula(&term.name) {
            Some(Formula::Latest(pair)) => vec![pair[0].clone()],
            _ => Derived::sources(self.derive, &term.name).into_iter().map(str::to_owned).collect(),
        };
        let (own, other) = (sources(a), sources(b));
        let is_in = |names: &[String], (target, terms): &(String, Vec<String>)| {
            names.iter().any(|name| name == target || terms.contains(name))
        };
        let is_target = |names: &[String], (target, _): &(String, Vec<String>)| names.contains(target);
        let is_computed = self.meaning.formulas.iter().any(|formula| {
            is_target(&own, formula) && is_in(&other, formula) || is_target(&other, formula) && is_in(&own, formula)
        });
        let describes = |a: &Term, b: &Term| a.entity.is_some_and(|entity| self.terms[entity].family == b.family);
        let are_gaps = self.is_gap(a) && self.is_gap(b);
        let is_shared = if a.via.is_some() || b.via.is_some() {
            a.via == b.via || a.via.as_ref() == Some(&b.name) || b.via.as_ref() == Some(&a.name)
        } else {
            own.iter().any(|name| other.contains(name))
        };
        // Whether large cases have another rate than small ones is a real question.
        let is_size = a.weight.as_ref() == Some(&b.name) || b.weight.as_ref() == Some(&a.name);
        a.family == b.family || !is_size && (is_shared || is_computed) || describes(a, b) || describes(b, a) || are_gaps
    }

    /// A recipe with all that the table's meaning asks of it.
    pub fn recipe(&self, analysis: Analysis, only: Option<Match>, extra: &[Derived]) -> Recipe {
        let mut recipe =
            Recipe { only, table: self.is_one_of_many.then(|| self.profile.name.clone()), ..analysis.into() };
        recipe.count = self.count().map(str::to_owned);
        let terms = recipe.subjects().into_iter().filter_map(|name| self.term(name)).collect_vec();
        let is_mean = !matches!(
            recipe.analysis,
            Analysis::Share { .. } | Analysis::Outliers { .. } | Analysis::Duplicates { .. }
        );
        recipe.weight =
            terms.first().and_then(|term| term.weight.clone()).filter(|_| is_mean && recipe.count.is_none());
        let is_relation = Class::of(&recipe).is_relation() || matches!(recipe.analysis, Analysis::Drivers { .. });
        if is_relation || matches!(recipe.analysis, Analysis::Describe { .. } | Analysis::Outliers { .. }) {
            let entity = terms.iter().filter_map(|term| term.entity).min_by_key(|&entity| self.terms[entity].levels);
            recipe.entity = entity.filter(|_| recipe.count.is_none()).map(|entity| self.terms[entity].name.clone());
        }
        if is_relation {
            recipe.order = self.time().map(str::to_owned);
            recipe.clusters = if recipe.entity.is_none() { self.clusters(&terms) } else { Vec::new() };
        }
        self.complete(recipe, extra)
    }

    /// Copies of a row are no evidence, and a finding that they make is none.
    pub fn attempt(&self, frame: &Frame, recipe: Recipe) -> Option<(Recipe, Found)> {
        let (recipe, found) = attempt(frame, recipe)?;
        let Some((_, rule)) = self.repeats().filter(|_| found.size > 0.0 && found.p.is_none_or(|p| p < 0.05)) else {
            return Some((recipe, found));
        };
        let (_, once) = attempt(frame, Recipe { omit: [&recipe.omit[..], &[rule]].concat(), ..recipe.clone() })?;
        let is_as_large = (once.number("effect") / found.number("effect") - 1.0).abs() < 0.2
            || (once.size / found.size - 1.0).abs() < 0.03;
        let is_alike =
            ["top_group", "top_value"].iter().all(|&fact| once.output.facts.get(fact) == found.output.facts.get(fact));
        (is_as_large && is_alike).then(|| (recipe, Found { p: found.p.zip(once.p).map(|(a, b)| a.max(b)), ..found }))
    }

    /// Runs a relation's recipe. Averaging by entity would blur a category that varies within one, so then the rows are
    /// told of as they are, and the entities, each by its first row, must agree.
    pub fn relation(&self, analysis: Analysis) -> Option<(Recipe, Found)> {
        let (recipe, found) = self.attempt(self.sample(), self.recipe(analysis, None, &[]))?;
        let terms = recipe.subjects().into_iter().filter_map(|name| self.term(name)).collect_vec();
        let is_fixed = |name: &&str| {
            let both = recipe
                .entity
                .as_ref()
                .and_then(|entity| self.sample().get(entity).ok().zip(self.sample().get(name).ok()));
            both.is_none_or(|(entity, values)| entity.groups().determines(&values))
        };
        if recipe.analysis.factors().iter().all(is_fixed) {
            return Some((recipe, found));
        }
        let of_rows = Recipe { entity: None, clusters: self.clusters(&terms), ..recipe.clone() };
        let (of_rows, own) = attempt(self.sample(), self.complete(of_rows, &[]))?;
        Some((
            of_rows,
            Found { p: own.p.zip(found.p).map(|(a, b)| a.max(b)), size: own.size.min(1.3 * found.size), ..own },
        ))
    }

    /// Adds the derived columns that the recipe names, and the rows to omit and to doubt.
    pub fn complete(&self, mut recipe: Recipe, extra: &[Derived]) -> Recipe {
        let all = self.derive.iter().chain(extra).cloned().collect_vec();
        let mut named = recipe.subjects().into_iter().map(str::to_owned).collect_vec();
        let sources = named
            .iter()
            .flat_map(|name| Derived::sources(&all, name))
            .chain(recipe.weight.as_deref())
            .map(str::to_owned)
            .collect_vec();
        let is_label = |rule: &Match| {
            self.profile.column(&rule.column).is_some_and(|column| column.kind == sonde_protocol::ColumnType::String)
        };
        recipe.omit = self
            .meaning
            .not_real
            .iter()
            .filter(|rule| is_label(rule) || sources.contains(&rule.column))
            .take(50)
            .cloned()
            .collect();
        let caps = self.profile.warnings.iter().filter(|warning| warning.kind == WarningKind::Cap);
        let caps = caps.filter_map(|warning| {
            Some(Match {
                column: warning.column.clone().filter(|name| sources.contains(name))?,
                is: warning.value.to_string(),
            })
        });
        recipe.doubt =
            caps.filter(|cap| self.hints.column(&self.profile.name, &cap.column).not_real.is_none()).collect();
        named.extend(recipe.entity.iter().chain(&recipe.order).chain(&recipe.clusters).cloned());
        match &recipe.analysis {
            Analysis::Drivers { among, .. } => named.extend(among.iter().cloned()),
            Analysis::Compare { holding, .. } | Analysis::Correlate { holding, .. } => named.extend(holding.clone()),
            _ => {}
        }
        for derived in all.iter().rev() {
            if named.contains(&derived.name) {
                named.extend(derived.formula.inputs().into_iter().map(str::to_owned));
            }
        }
        recipe.derive = all.into_iter().filter(|derived| named.contains(&derived.name)).collect();
        recipe
    }

    /// The flag for repeated rows, where there are more of those than chance explains.
    pub fn repeats(&self) -> Option<(&Derived, Match)> {
        let flag = self.derive.iter().find(|derived| matches!(derived.formula, Formula::Repeats(_)))?;
        Some((flag, Match { column: flag.name.clone(), is: "true".into() }))
    }

    /// Has the answer also say how it changes without repeated rows.
    pub fn doubting_duplicates(&self, mut recipe: Recipe) -> Recipe {
        let is_wanted = self.profile.rows <= 1_000_000 && !matches!(recipe.analysis, Analysis::Duplicates { .. });
        if let Some((flag, rule)) = self.repeats().filter(|_| is_wanted) {
            recipe.derive.push(flag.clone());
            recipe.doubt.push(rule);
        }
        recipe
    }

    /// The entities whose rows resemble each other in what is to be explained.
    fn clusters(&self, terms: &[&Term]) -> Vec<String> {
        let Some(explained) = terms.first().and_then(|term| self.sample().get(&term.name).ok()) else {
            return Vec::new();
        };
        let is_other = |entity: &&Term| {
            !entity.is_measure()
                && entity.levels >= MIN_CLUSTERS
                && terms.iter().all(|term| term.family != entity.family)
        };
        let resemble = |entity: &&Term| {
            let is_panel = self.meaning.panel.as_ref() == Some(&entity.name);
            is_panel
                || self.sample().get(&entity.name).is_ok_and(|groups| {
                    explained.is_text()
                        || Variation::of_cells(by_group(explained.scores(), groups.groups(), None), None).adjusted()
                            > 0.03
                })
        };
        let candidates = self
            .terms
            .iter()
            .filter(is_other)
            .unique_by(|entity| entity.family)
            .k_largest_by_key(6, |entity| (self.meaning.panel.as_ref() == Some(&entity.name), entity.levels));
        let known = terms.iter().filter_map(|term| term.entity.or(term.cluster)).map(|entity| &self.terms[entity]);
        known.chain(candidates.filter(resemble)).map(|entity| entity.name.clone()).unique().take(3).collect()
    }

    pub fn lead(&self, recipe: Recipe, found: &Found, score: f64) -> Lead {
        let family = |name: &str| {
            let source = match recipe.derived(name).map(|derived| &derived.formula) {
                Some(Formula::Equals(Match { column, .. })) => column,
                _ => name,
            };
            let root = self.term(source).map_or(source, |term| &self.terms[term.family].name);
            match self.formula(root) {
                Some(Formula::Lookup { via, column }) => format!("{}/{column}", via[via.len() - 1].table),
                _ => format!("{}/{root}", self.profile.name),
            }
        };
        let families = recipe.subjects().into_iter().map(family).collect();
        let outcomes = recipe
            .subjects()
            .into_iter()
            .filter(|name| self.term(name).is_some_and(|term| term.is_outcome))
            .map(family)
            .collect();
        let sources =
            recipe.subjects().into_iter().flat_map(|name| Derived::sources(&recipe.derive, name)).collect_vec();
        let formulas = self
            .meaning
            .formulas
            .iter()
            .map(|(computed, terms)| terms.iter().chain([computed]).map(String::as_str).collect_vec());
        let products = self
            .derive
            .iter()
            .filter(|derived| matches!(derived.formula, Formula::Product(_) | Formula::Ratio(_)))
            .map(|derived| [derived.formula.inputs(), vec![&derived.name]].concat());
        let kin = formulas
            .chain(products)
            .filter(|names| names.iter().any(|name| sources.contains(name)))
            .flatten()
            .map(family)
            .collect();
        let is_gap = recipe.subjects().into_iter().filter_map(|name| self.term(name)).any(|term| self.is_gap(term));
        // In a database, a small table is a list of names and not what the data is about.
        let score = score * if self.is_one_of_many { (self.profile.rows as f64 / 400.0).sqrt().min(1.0) } else { 1.0 };
        Lead {
            class: Class::of(&recipe),
            p: found.p,
            score,
            kin,
            is_gap,
            families,
            outcomes,
            recipe: self.doubting_duplicates(recipe),
        }
    }
}

/// None if the rows do not allow the analysis.
pub fn attempt(frame: &Frame, recipe: Recipe) -> Option<(Recipe, Found)> {
    study::run(&recipe, frame).ok().map(|found| (recipe, found))
}

/// The same analysis of the rows outside the recipe's segment.
pub fn attempt_rest(frame: &Frame, recipe: &Recipe) -> Option<Found> {
    let omit = recipe.omit.iter().chain(&recipe.only).cloned().collect();
    study::run(&Recipe { only: None, omit, ..recipe.clone() }, frame).ok()
}
