use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use sonde_protocol::{ColumnType, Derived, Failure, Formula, Reason};

use super::{Groups, Source, Variable, derive};
use crate::analysis::Result;
use crate::analysis::stats::{Weights, by_group};
use crate::chunk::{NULL_CODE, hash_of};

/// Columns of a longer table are loaded again each time, so that memory holds only those in use.
const MAX_CACHED_ROWS: usize = 3_000_000;

/// Some rows of a table, whose columns are loaded when they are asked for.
pub struct Frame<'a> {
    origin: Origin<'a>,
    pub rows: usize,
    cache: Mutex<HashMap<String, Arc<Slot>>>,
}

type Slot = OnceLock<Result<Arc<Variable>>>;

enum Origin<'a> {
    Table(Base<'a>),
    Subset(&'a Frame<'a>, Vec<u32>),
    /// The same rows, with flags for the values of some columns.
    Extended(&'a Frame<'a>, &'a [Derived]),
    /// One row for each entity, with means weighted by the named column, which itself is summed. Text and the listed
    /// columns take the entity's first value.
    Collapsed(&'a Frame<'a>, Arc<Variable>, Option<(&'a str, Weights)>, Vec<&'a str>),
}

pub(super) struct Base<'a> {
    pub source: &'a dyn Source,
    pub table: usize,
    pub derive: &'a [Derived],
    pub picks: Option<Vec<u32>>,
}

/// At most `most` of `rows` rows, spread evenly but with no fixed stride that a cycle in the data could share.
pub fn spread(rows: usize, most: usize) -> Option<Vec<u32>> {
    let edge = |index: usize| index * rows / most;
    (rows > most).then(|| {
        (0..most)
            .map(|index| (edge(index) + hash_of(index) as usize % (edge(index + 1) - edge(index))) as u32)
            .collect()
    })
}

impl<'a> Frame<'a> {
    fn new(origin: Origin<'a>, rows: usize) -> Self {
        Self { origin, rows, cache: Mutex::default() }
    }

    pub fn of_table(
        source: &'a dyn Source,
        table: usize,
        derive: &'a [Derived],
        picks: Option<Vec<u32>>,
    ) -> Result<Self> {
        let rows = picks.as_ref().map_or(source.rows(table)?, Vec::len);
        Ok(Self::new(Origin::Table(Base { source, table, derive, picks }), rows))
    }

    /// Rows may repeat.
    pub fn subset(&'a self, rows: Vec<u32>) -> Self {
        let count = rows.len();
        Self::new(Origin::Subset(self, rows), count)
    }

    /// None if there is nothing to add.
    pub fn extended(&'a self, flags: &'a [Derived]) -> Option<Self> {
        (!flags.is_empty()).then(|| Self::new(Origin::Extended(self, flags), self.rows))
    }

    pub fn collapsed(
        &'a self,
        entity: &str,
        weights: Option<(&'a str, Weights)>,
        factors: Vec<&'a str>,
    ) -> Result<Self> {
        let entity = self.get(entity)?;
        let rows = entity.groups().len();
        Ok(Self::new(Origin::Collapsed(self, entity, weights, factors), rows))
    }

    /// The table's own columns.
    pub fn columns(&self) -> Result<Vec<(&str, ColumnType)>> {
        match &self.origin {
            Origin::Table(base) => base.source.columns(base.table),
            Origin::Subset(parent, _) | Origin::Extended(parent, _) | Origin::Collapsed(parent, ..) => parent.columns(),
        }
    }

    pub fn get(&self, name: &str) -> Result<Arc<Variable>> {
        if let Origin::Extended(parent, flags) = &self.origin
            && flags.iter().all(|flag| flag.name != name)
        {
            return parent.get(name);
        }
        if self.rows > MAX_CACHED_ROWS {
            return self.load(name).map(Arc::new);
        }
        let slot =
            self.cache.lock().unwrap_or_else(PoisonError::into_inner).entry(name.to_owned()).or_default().clone();
        slot.get_or_init(|| self.load(name).map(Arc::new)).clone()
    }

    pub fn numbers(&self, name: &str) -> Result<Arc<Variable>> {
        let variable = self.get(name)?;
        if variable.is_text() || variable.kind.is_temporal() {
            return Err(Failure::new(
                Reason::TypeError,
                format!("column {name:?} is of type {}, and a number is needed", variable.kind),
            ));
        }
        Ok(variable)
    }

    /// Not kept, for a recipe that looks once at every column.
    pub fn load(&self, name: &str) -> Result<Variable> {
        match &self.origin {
            Origin::Table(base) => match base.derive.iter().position(|derived| derived.name == name) {
                Some(index) => derive::compute(index, base, self),
                None => base.source.load(base.table, name, base.picks.as_deref()),
            },
            Origin::Extended(parent, flags) => {
                match flags.iter().find(|flag| flag.name == name).map(|flag| &flag.formula) {
                    Some(Formula::Equals(wanted)) => derive::equals(wanted, parent),
                    _ => parent.load(name),
                }
            }
            Origin::Subset(parent, rows) => Ok(parent.get(name)?.gather(rows)),
            Origin::Collapsed(parent, entity, weights, factors) => {
                Ok(collapse(&*parent.get(name)?, name, entity.groups(), weights.as_ref(), factors))
            }
        }
    }
}

fn collapse(
    variable: &Variable,
    name: &str,
    entities: &Groups,
    weights: Option<&(&str, Weights)>,
    factors: &[&str],
) -> Variable {
    if variable.is_text() || factors.contains(&name) {
        let mut first_rows = vec![NULL_CODE; entities.len()];
        for row in (0..entities.codes.len()).rev().filter(|&row| !variable.key(row).is_nan()) {
            if let Some(entity) = entities.get(row) {
                first_rows[entity] = row as u32;
            }
        }
        return variable.gather(&first_rows);
    }
    let is_weight = weights.is_some_and(|(own, _)| *own == name);
    let moments = by_group(variable.numbers(), entities, weights.map(|(_, weights)| weights).filter(|_| !is_weight));
    variable.with(moments.iter().map(|entity| if is_weight { entity.sum() } else { entity.mean() }).collect())
}
