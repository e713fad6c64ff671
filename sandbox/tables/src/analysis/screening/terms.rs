//! What can be analysed in a table: its columns, and those that an analyst would derive.

use itertools::Itertools;
use sonde_protocol::{
    ColumnProfile, ColumnType, Derived, Formula, Hints, Link, Match, Meaning, MeasureKind, Profile, Role, TableProfile,
    WarningKind,
};

use super::formulas::is_part_of;
use crate::analysis::Result;
use crate::analysis::data::Frame;
use crate::vocabulary::{END, MONEY, NO_EVENT, PRICE, QUANTITY, SCORE, START, TALLY, has, is_outcome};

/// A category with more values than this is only something to rank or to cluster by.
pub const MAX_GROUPS: usize = 400;
const MAX_TERMS: usize = 450;
const MAX_HOPS: usize = 3;
const MAX_LOOKUPS: usize = 40;
const YES: [&str; 4] = ["yes", "y", "true", "t"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Measure,
    /// Yes or no: a rate to explain, and two groups to compare.
    Flag,
    /// A flag that Sonde made of a category or of missing values, and only explains.
    Rate,
    Category,
    /// Too many values to compare.
    Item,
}

#[derive(Clone, Debug)]
pub struct Term {
    pub name: String,
    pub role: Use,
    /// It may be summed at this table's grain.
    pub is_additive: bool,
    pub is_outcome: bool,
    pub weight: Option<String>,
    /// The key by which it comes from another table.
    pub via: Option<String>,
    /// Terms that say the same thing, as a code and its label do, share a family.
    pub family: usize,
    /// The entity that it only describes, as an index among the terms.
    pub entity: Option<usize>,
    /// The same, where that entity hardly repeats.
    pub cluster: Option<usize>,
    /// Distinct values, up to a little more than [`MAX_GROUPS`].
    pub levels: usize,
}

impl Term {
    pub fn is_measure(&self) -> bool {
        matches!(self.role, Use::Measure | Use::Flag | Use::Rate)
    }

    pub fn is_factor(&self) -> bool {
        matches!(self.role, Use::Flag | Use::Category)
    }
}

#[derive(Default)]
struct Listing {
    terms: Vec<Term>,
    derive: Vec<Derived>,
    taken: Vec<String>,
}

impl Listing {
    fn add(&mut self, name: &str, role: Use) -> &mut Term {
        let (name, family) = (name.to_owned(), self.terms.len());
        self.terms.push(Term {
            name,
            role,
            is_additive: false,
            is_outcome: false,
            weight: None,
            via: None,
            family,
            entity: None,
            cluster: None,
            levels: 0,
        });
        &mut self.terms[family]
    }

    fn define(&mut self, mut name: String, formula: Formula) -> String {
        while self.taken.contains(&name) {
            name.push('\'');
        }
        self.taken.push(name.clone());
        self.derive.push(Derived { name: name.clone(), formula });
        name
    }

    fn derive(&mut self, name: String, formula: Formula, role: Use) -> &mut Term {
        let name = self.define(name, formula);
        self.add(&name, role)
    }
}

fn use_of(column: &ColumnProfile, rows: usize) -> Option<Use> {
    let is_flag = column.kind == ColumnType::Boolean
        || column.distinct == 2 && column.min.as_number() == Some(0.0) && column.max.as_number() == Some(1.0);
    let repeats = (rows - column.nulls) as f64 / column.distinct.max(1) as f64;
    match column.role {
        Role::Constant => None,
        _ if is_flag => Some(Use::Flag),
        Role::Measure if column.kind.is_numeric() && !column.sensitive => Some(Use::Measure),
        Role::Category if column.kind.is_numeric() && column.distinct >= 4 && has(&column.name, SCORE) => {
            Some(Use::Measure)
        }
        Role::Category | Role::Id
            if column.distinct <= MAX_GROUPS
                && repeats >= if column.distinct > 12 { 4.0 } else { 2.0 }
                && !column.sensitive =>
        {
            Some(Use::Category)
        }
        _ => (repeats >= 1.3).then_some(Use::Item),
    }
}

pub fn list(
    frame: &Frame,
    index: usize,
    profile: &Profile,
    meaning: &Meaning,
    links: &[Vec<Link>],
    hints: &Hints,
) -> Result<(Vec<Term>, Vec<Derived>)> {
    let table = &profile.tables[index];
    let mut listing =
        Listing { taken: table.columns.iter().map(|column| column.name.clone()).collect(), ..Listing::default() };
    for column in &table.columns {
        add_column(&mut listing, column, table, meaning, hints);
    }
    add_durations(&mut listing, frame, table)?;
    add_amounts(&mut listing, frame, table, meaning)?;
    let mut paths = links[index].iter().map(|link| vec![link.clone()]).collect::<std::collections::VecDeque<_>>();
    let most = listing.terms.len() + MAX_LOOKUPS;
    while let Some(via) = paths.pop_front().filter(|_| listing.terms.len() < most) {
        let Some(parent) = profile.tables.iter().position(|parent| parent.name == via[via.len() - 1].table) else {
            continue;
        };
        add_parent(&mut listing, &via, &profile.tables[parent], &links[parent]);
        let onward = links[parent].iter().filter(|link| {
            via.len() < MAX_HOPS && link.table != table.name && via.iter().all(|own| own.table != link.table)
        });
        paths.extend(onward.map(|link| [&via[..], std::slice::from_ref(link)].concat()));
    }
    for (child, link) in profile
        .tables
        .iter()
        .zip(links)
        .flat_map(|(child, links)| links.iter().map(move |link| (child, link)))
        .filter(|(_, link)| link.table == table.name)
    {
        let back = Link { from: link.to.clone(), table: child.name.clone(), to: link.from.clone() };
        listing.derive(format!("has no {}", child.name), Formula::HasNo(back), Use::Rate);
    }
    add_loads(&mut listing, frame, meaning)?;
    // With nothing else to go by, an owner cares most about money.
    if listing.terms.iter().all(|term| !term.is_outcome)
        && let Some(money) =
            listing.terms.iter_mut().rfind(|term| term.is_additive && has(&term.name, MONEY) && !has(&term.name, TALLY))
    {
        money.is_outcome = true;
    }
    if table.warnings.iter().any(|warning| warning.kind == WarningKind::Duplicates) {
        listing.define("repeats an earlier row".into(), Formula::Repeats(own_ids(table)));
    }
    let gapped =
        table.columns.iter().filter(|column| column.nulls.min(table.rows - column.nulls) >= (table.rows / 50).max(8));
    for column in gapped.take(60) {
        listing.derive(format!("{} is missing", column.name), Formula::IsMissing(column.name.clone()), Use::Rate);
    }
    listing.terms.truncate(MAX_TERMS);
    Ok((listing.terms, listing.derive))
}

/// Ids that are different in every row.
pub fn own_ids(table: &TableProfile) -> Vec<String> {
    let is_own =
        |column: &&ColumnProfile| column.role == Role::Id && column.distinct + table.duplicate_rows >= table.rows;
    table.columns.iter().filter(is_own).map(|column| column.name.clone()).collect()
}

fn add_column(listing: &mut Listing, column: &ColumnProfile, table: &TableProfile, meaning: &Meaning, hints: &Hints) {
    let (name, measure) = (&column.name, meaning.measures.iter().find(|measure| measure.column == column.name));
    let is_target = hints.target.as_ref().is_some_and(|target| target == name);
    let role = match (measure.map(|measure| measure.kind), &meaning.panel) {
        (Some(MeasureKind::Weight), _) | (Some(MeasureKind::RunningTotal), None) => return,
        (Some(MeasureKind::RunningTotal), Some(entity)) => {
            listing.derive(format!("latest {name}"), Formula::Latest(vec![name.clone(), entity.clone()]), Use::Measure);
            return;
        }
        (Some(_), _) => use_of(column, table.rows).filter(|role| *role == Use::Flag).unwrap_or(Use::Measure),
        (None, _) => match use_of(column, table.rows) {
            // A key that has a table of its own is known by what that table says.
            Some(_) if meaning.links.iter().any(|link| link.from == *name) && column.kind != ColumnType::String => {
                Use::Item
            }
            Some(role) => role,
            None => return,
        },
    };
    let term = listing.add(name, role);
    term.is_additive = measure.is_some_and(|measure| measure.kind == MeasureKind::Additive);
    term.is_outcome = is_target || role == Use::Flag && is_outcome(name);
    term.weight = measure.and_then(|measure| measure.denominator.clone());
    let family = term.family;
    if role == Use::Category && column.distinct == 2 {
        let labels = column.commonest.iter().map(|common| common.value.to_string()).collect_vec();
        let yes = labels.iter().find(|label| YES.contains(&label.to_lowercase().as_str()));
        let (is_outcome, is) = (is_target || yes.is_some() && is_outcome(name), yes.unwrap_or(&labels[1]).clone());
        let rate =
            listing.derive(format!("{name} is {is}"), Formula::Equals(Match { column: name.clone(), is }), Use::Rate);
        (rate.family, rate.is_outcome) = (family, is_outcome);
    }
}

fn add_durations(listing: &mut Listing, frame: &Frame, table: &TableProfile) -> Result<()> {
    let times = table
        .columns
        .iter()
        .filter(|column| column.kind.is_temporal() && column.distinct > 1 && !has(&column.name, "updated modified"))
        .take(6)
        .collect_vec();
    let mut added = 0;
    for (from, to) in
        times.iter().cartesian_product(&times).filter(|(from, to)| from.name != to.name && !has(&to.name, NO_EVENT))
    {
        let (starts, ends) = (frame.get(&from.name)?, frame.get(&to.name)?);
        let gaps = starts
            .numbers()
            .iter()
            .zip(ends.numbers())
            .map(|(start, end)| end - start)
            .filter(|gap| !gap.is_nan())
            .collect_vec();
        let is_named = has(&from.name, START) && has(&to.name, END) && !has(&to.name, START) && !has(&from.name, END);
        if is_named && gaps.iter().any(|&gap| gap <= -1.0) {
            listing.define(
                format!("{} is before {}", to.name, from.name),
                Formula::IsBefore(vec![to.name.clone(), from.name.clone()]),
            );
        }
        let is_duration = gaps.iter().filter(|&&gap| gap > -1.0).count() * 10 >= gaps.len() * 9
            && gaps.iter().filter(|&&gap| gap > 0.0).count() * 4 >= gaps.len();
        if is_duration && !gaps.iter().all_equal() && added < 3 {
            listing.derive(
                format!("days from {} to {}", from.name, to.name),
                Formula::DaysBetween(vec![from.name.clone(), to.name.clone()]),
                Use::Measure,
            );
            added += 1;
        }
    }
    Ok(())
}

/// Price times quantity, and a count over the count that it is a part of, unless the table has them already.
fn add_amounts(listing: &mut Listing, frame: &Frame, table: &TableProfile, meaning: &Meaning) -> Result<()> {
    let is_computed = |a: &String, b: &String| {
        meaning.formulas.iter().any(|(target, terms)| [a, b].iter().all(|name| *name == target || terms.contains(name)))
    };
    let named = |list| {
        table
            .columns
            .iter()
            .filter(|column| list == QUANTITY || !table.mixes_units(&column.name))
            .find(|column| column.kind.is_numeric() && has(&column.name, list) && !has(&column.name, "total stock"))
            .map(|column| &column.name)
    };
    if let Some((price, quantity)) =
        named(PRICE).zip(named(QUANTITY)).filter(|(price, quantity)| price != quantity && !is_computed(price, quantity))
    {
        listing
            .derive(
                format!("revenue ({price} × {quantity})"),
                Formula::Product(vec![price.clone(), quantity.clone()]),
                Use::Measure,
            )
            .is_additive = true;
    }
    let is_count = |column: &&ColumnProfile| {
        column.kind == ColumnType::Integer
            && column.max.as_number() < Some(1e7)
            && meaning.measures.iter().any(|own| own.column == column.name && own.kind != MeasureKind::RunningTotal)
    };
    let (counts, mut added) =
        (table.columns.iter().filter(is_count).take(12).map(|column| &column.name).collect_vec(), 0);
    for (&part, &whole) in
        counts.iter().cartesian_product(&counts).filter(|(part, whole)| part != whole && !is_computed(part, whole))
    {
        if added < 3 && table.rows >= 50 && is_part_of(&*frame.get(part)?, &*frame.get(whole)?) {
            listing
                .derive(format!("{part} per {whole}"), Formula::Ratio(vec![part.clone(), whole.clone()]), Use::Measure)
                .weight = Some(whole.clone());
            added += 1;
        }
    }
    Ok(())
}

/// How many rows each entity has, such as tickets per agent, where the entities also fall into groups.
fn add_loads(listing: &mut Listing, frame: &Frame, meaning: &Meaning) -> Result<()> {
    let own = listing
        .terms
        .iter()
        .filter(|term| !term.is_measure() && listing.derive.iter().all(|derived| derived.name != term.name))
        .take(20);
    let own: Vec<_> =
        own.map(|term| Ok::<_, sonde_protocol::Failure>((term.name.clone(), frame.get(&term.name)?))).try_collect()?;
    for (name, entity) in own.iter().filter(|(_, entity)| meaning.panel.is_none() && !entity.kind.is_temporal()) {
        let entities = entity.groups();
        let is_grouped = own
            .iter()
            .any(|(_, other)| (2..=entities.len() / 3).contains(&other.groups().len()) && entities.determines(other));
        if is_grouped
            && frame.rows >= 3 * entities.len()
            && entities.counts().iter().sum::<usize>() * 10 >= frame.rows * 9
        {
            listing.derive(format!("rows per {name}"), Formula::RowsPer(name.clone()), Use::Measure);
        }
    }
    Ok(())
}

/// A parent's measures are never summed here, where each would count once for every child.
fn add_parent(listing: &mut Listing, via: &[Link], parent: &TableProfile, onward: &[Link]) {
    let key = &via[via.len() - 1].to;
    let is_name = |column: &&ColumnProfile| {
        column.kind == ColumnType::String
            && column.nulls == 0
            && !column.sensitive
            && has(&column.name, "name title label")
    };
    let is_own_text = |column: &&ColumnProfile| {
        column.kind == ColumnType::String && !column.sensitive && column.name != *key && column.distinct == parent.rows
    };
    let label = parent.columns.iter().find(is_name).filter(|column| column.distinct * 10 >= parent.rows * 7);
    let label = label.or_else(|| parent.columns.iter().find(is_own_text));
    for column in parent.columns.iter().filter(|column| column.name != *key && !column.sensitive) {
        let role = match use_of(column, parent.rows) {
            _ if label.is_some_and(|label| label.name == column.name) => {
                if parent.rows <= 50 {
                    Use::Category
                } else {
                    Use::Item
                }
            }
            _ if column.role == Role::Time || onward.iter().any(|link| link.from == column.name) => Use::Item,
            _ if column.nulls * 4 > parent.rows => continue,
            Some(Use::Item) | None => continue,
            Some(role) => role,
        };
        let lookup = Formula::Lookup { via: via.to_vec(), column: column.name.clone() };
        listing.derive(format!("{}.{}", parent.name, column.name), lookup, role).via = Some(via[0].from.clone());
    }
}
