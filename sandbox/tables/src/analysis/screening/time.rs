//! Trends, shifts, spikes and seasons: of row counts and of each measure, overall and in one segment.

use itertools::Itertools;
use rayon::prelude::*;
use sonde_protocol::{Analysis, Derived, Formula, Match, Period, Recipe, Role, Timeline};

use super::rank::{Class, Lead, Ledger};
use super::scan::Scores;
use super::subject::{Subject, attempt_rest};
use super::terms::{Term, Use};
use super::time_scan;
use crate::analysis::data::Frame;
use crate::analysis::recipes::periods::{Span, calendar, days};
use crate::analysis::stats::Line;
use crate::analysis::study::Found;
use crate::vocabulary::{CALENDAR, END, NO_EVENT, has};

/// Rows that one kind of trial may visit in all.
const BUDGET: usize = 9_000_000;
const MAX_TIMES: usize = 3;
const MAX_NOMINATED: usize = 24;
const MAX_CATEGORIES: usize = 40;
const MAX_LEVELS: usize = 25;
const MIN_SEGMENT_ROWS: usize = 24;

type Trial = (Analysis, Option<Match>, Vec<Derived>);

struct Search<'a> {
    subject: &'a Subject<'a>,
    time: &'a str,
    span: Span,
}

pub fn leads(subject: &Subject, ledger: &mut Ledger) -> Vec<Lead> {
    let searches = times(subject)
        .into_iter()
        .filter_map(|time| Some(Search { subject, time, span: Span::of(days(subject.frame, time).ok()?.numbers())? }));
    searches.flat_map(|search| search.leads(ledger)).collect()
}

/// The table's own time, and others that do not merely follow it as a delivery follows its order.
fn times<'a>(subject: &'a Subject) -> Vec<&'a str> {
    let mut times = subject.time().into_iter().collect_vec();
    let is_open = subject.hints.time.is_none() && subject.meaning.panel.is_none();
    let others = subject.profile.columns.iter().filter(|column| {
        is_open
            && column.role == Role::Time
            && column.distinct >= 12
            && !has(&column.name, NO_EVENT)
            && !has(&column.name, END)
    });
    for other in others.take(10) {
        let follows = |time: &&str| {
            subject
                .sample()
                .get(time)
                .ok()
                .zip(subject.sample().get(&other.name).ok())
                .is_none_or(|(a, b)| Line::of(a.scores(), b.scores()).r().abs() > 0.5)
        };
        let is_end = subject
            .derive
            .iter()
            .any(|derived| matches!(&derived.formula, Formula::DaysBetween(ends) if ends.contains(&other.name)));
        if times.len() < MAX_TIMES && !is_end && !times.iter().any(follows) {
            times.push(&other.name);
        }
    }
    times
}

fn direction(found: &Found) -> f64 {
    if found.says("shape", "episode") { 0.0 } else { found.number("effect") }
}

impl Search<'_> {
    fn leads(&self, ledger: &mut Ledger) -> Vec<Lead> {
        let (subject, measures) = (self.subject, self.measures());
        let names =
            self.counts_rows().then_some(None).into_iter().chain(measures.iter().map(|term| Some(term.name.as_str())));
        let overall = names.flat_map(|measure| self.analyses(measure, true)).collect_vec();
        // A panel needs every row, since a sample would leave its entities with gaps.
        let frame = |trials: usize| {
            if trials * subject.frame.rows <= BUDGET || subject.meaning.panel.is_some() {
                subject.frame
            } else {
                subject.sample()
            }
        };
        let whole = frame(overall.len());
        ledger.count(Class::Time, overall.len());
        let mut found: Vec<_> =
            overall.into_par_iter().filter_map(|analysis| self.attempt(whole, (analysis, None, Vec::new()))).collect();

        let (trials, hypotheses) = self.in_segments(&measures);
        let (frame, mut leads) = (frame(trials.len()), Vec::new());
        ledger.count(Class::TimeInSegment, hypotheses);
        let in_segments: Vec<_> = trials.into_par_iter().filter_map(|trial| self.attempt(frame, trial)).collect();
        for (recipe, own) in in_segments.into_iter().filter(|(_, found)| found.p.is_some_and(|p| p < 0.01)) {
            if recipe.only.is_none() {
                leads.push(subject.lead(recipe, &own, 0.9 * own.size));
                continue;
            }
            // A segment is news only if the other rows do not do the same. Then the whole is no news.
            let Some(rest) = attempt_rest(frame, &recipe) else { continue };
            let is_quiet = rest.p.is_none_or(|p| p > 0.01);
            if is_quiet || direction(&rest) * direction(&own) < 0.0 || rest.size < 0.4 * own.size {
                found.retain(|(whole, _)| {
                    !(is_quiet
                        && own.p < Some(1e-5)
                        && whole.analysis.subjects() == recipe.analysis.subjects()
                        && Class::of(whole) == Class::Time
                        && <&str>::from(&whole.analysis) == <&str>::from(&recipe.analysis))
                });
                leads.push(subject.lead(recipe, &own, 0.95 * own.size));
            }
        }
        let weight = |recipe: &Recipe| match subject.term(recipe.subjects()[0]) {
            Some(term) if term.is_outcome => 1.4,
            Some(term) if subject.is_gap(term) && subject.meaning.panel.is_some() => 0.2,
            Some(term) if term.role == Use::Rate => 0.7,
            _ => 1.0,
        };
        leads.extend(
            found.into_iter().map(|(recipe, found)| subject.lead(recipe.clone(), &found, weight(&recipe) * found.size)),
        );
        leads
    }

    fn counts_rows(&self) -> bool {
        self.subject.meaning.panel.is_none() && self.subject.profile.column(self.time).is_some()
    }

    fn measures(&self) -> Vec<&Term> {
        let subject = self.subject;
        let is_own = |term: &&Term| {
            term.via.is_none()
                && term.levels > 1
                && subject.speaks(term)
                && !(has(&term.name, CALENDAR) && term.role != Use::Measure)
        };
        let is_ordinal = |term: &Term| {
            term.role == Use::Category
                && term.levels > 3
                && subject.frame.get(&term.name).is_ok_and(|values| values.kind.is_numeric())
        };
        let measures = subject
            .terms
            .iter()
            .filter(is_own)
            .filter(|term| (term.is_measure() || is_ordinal(term)) && self.may_change(term));
        measures.unique_by(|term| term.family).collect()
    }

    /// An entity's fixed attribute has no course over time, and a duration follows its own ends by construction
    /// unless those ends go together.
    fn may_change(&self, term: &Term) -> bool {
        let subject = self.subject;
        let is_fixed = term.entity.is_some_and(|entity| subject.terms[entity].name != self.time);
        match subject.formula(&term.name) {
            Some(Formula::DaysBetween(ends)) => {
                let [from, to] = [0, 1].map(|end| subject.sample().get(&ends[end]).ok());
                !is_fixed && from.zip(to).is_some_and(|(from, to)| Line::of(from.scores(), to.scores()).r() > 0.4)
            }
            _ => !is_fixed,
        }
    }

    /// Trials of the measures that a scan nominates and of each segment's share of rows, and how many hypotheses
    /// lie behind them. A label of entities makes no segments, since its rows are not its cases.
    fn in_segments(&self, measures: &[&Term]) -> (Vec<Trial>, usize) {
        let (subject, sample) = (self.subject, self.subject.sample());
        let is_usable = |term: &&Term| {
            term.is_factor()
                && term.levels <= MAX_LEVELS
                && term.entity.is_none()
                && !term.is_outcome
                && subject.speaks(term)
                && !has(&term.name, CALENDAR)
        };
        let categories =
            subject.terms.iter().filter(is_usable).sorted_by_key(|term| term.levels > 8).take(MAX_CATEGORIES);
        let categories = categories.filter_map(|term| Some((term, sample.get(&term.name).ok()?))).collect_vec();
        let segment = |category: usize, code: usize| Match {
            column: categories[category].0.name.clone(),
            is: categories[category].1.groups().labels[code].to_string(),
        };
        let large = |category: usize| {
            categories[category]
                .1
                .groups()
                .counts()
                .into_iter()
                .positions(|rows| rows >= MIN_SEGMENT_ROWS)
                .map(move |code| (category, code))
        };
        let segments = (0..categories.len()).flat_map(large).collect_vec();

        let scanned = measures
            .iter()
            .filter(|term| !subject.is_gap(term))
            .take(2_000_000 / sample.rows.max(1) + 20)
            .collect_vec();
        let scores = Scores::new(&(0..scanned.len()).collect_vec(), sample.rows, |place| {
            sample.get(&scanned[place].name).map_or_else(|_| vec![0.0; sample.rows], |own| own.scores().to_vec())
        });
        let grains =
            [(self.span.natural(), None), (self.fine(), None), (Period::Day, Some(7)), (Period::Month, Some(12))]
                .into_iter()
                .dedup();
        let time = days(sample, self.time).ok();
        let grains = grains.filter(|&(period, cycle)| {
            self.span.allows(period) && (cycle.is_some() || self.span.periods(period) * 3.0 < sample.rows as f64)
        });
        let calendars =
            grains.filter_map(|(period, cycle)| calendar(time.as_ref()?.numbers(), period, cycle)).collect_vec();
        let nominated =
            time_scan::nominate(&scores, &categories.iter().map(|(_, own)| own.groups()).collect_vec(), &calendars)
                .into_iter();
        let nominated = nominated.filter(|&(_, measure, category, code)| {
            segments.contains(&(category, code)) && !subject.is_obvious(scanned[measure], categories[category].0)
        });
        let inside = nominated.take(MAX_NOMINATED).flat_map(|(_, measure, category, code)| {
            self.analyses(Some(&scanned[measure].name), false)
                .into_iter()
                .map(move |analysis| (analysis, Some(segment(category, code)), Vec::new()))
        });
        let shares = segments
            .iter()
            .filter(|&&(category, _)| self.counts_rows() && categories[category].0.levels > 2)
            .flat_map(|&(category, code)| {
                let segment = segment(category, code);
                let rate = Derived {
                    name: format!("{} is {}", segment.column, segment.is),
                    formula: Formula::Equals(segment),
                };
                self.analyses(Some(&rate.name), false)
                    .into_iter()
                    .map(move |analysis| (analysis, None, vec![rate.clone()]))
            });
        let trials = inside.chain(shares.take(BUDGET / sample.rows.max(1))).collect();
        (trials, segments.len() * (scanned.len() + 1) * self.analyses(None, false).len())
    }

    /// The period in which a short spike shows.
    fn fine(&self) -> Period {
        let natural = self.span.natural();
        if self.span.allows(Period::Day) && self.span.periods(Period::Day) >= 12.0 {
            natural.min(Period::Day)
        } else {
            natural
        }
    }

    fn analyses(&self, measure: Option<&str>, is_overall: bool) -> Vec<Analysis> {
        let Self { subject, time, span } = *self;
        let line = |period| Timeline {
            time: time.to_owned(),
            measure: measure.map(str::to_owned),
            total: false,
            period: Some(period),
            panel: subject.meaning.panel.clone(),
            keep_incomplete: subject.hints.keep_incomplete_periods,
        };
        let spikes = [self.fine(), span.natural()].into_iter().dedup().map(|period| Analysis::Spike(line(period)));
        let cycles = [(Period::Month, 23.5), (Period::Day, 21.0), (Period::Hour, 72.0)]
            .into_iter()
            .take(if is_overall { 3 } else { 2 });
        let seasons = cycles
            .filter(|&(period, least)| span.allows(period) && span.periods(period) >= least)
            .map(|(period, _)| Analysis::Season(line(period)));
        [Analysis::Trend(line(span.natural()))].into_iter().chain(spikes).chain(seasons).collect()
    }

    fn attempt(&self, frame: &Frame, (analysis, only, extra): Trial) -> Option<(Recipe, Found)> {
        let recipe = self.subject.recipe(analysis, only, &extra);
        let mut tried = recipe.clone();
        if let Analysis::Trend(line) | Analysis::Spike(line) | Analysis::Season(line) = &mut tried.analysis {
            line.panel.take_if(|_| frame.rows < self.subject.profile.rows);
        }
        let extended = frame.extended(&extra);
        let (_, found) = self.subject.attempt(extended.as_ref().unwrap_or(frame), tried)?;
        (found.size > 0.0 && found.p.is_none_or(|p| p < 0.05)).then_some((recipe, found))
    }
}
