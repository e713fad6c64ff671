//! Computes a recipe's derived columns.

use hashbrown::{HashMap, HashSet};
use sonde_protocol::{ColumnType, Failure, Formula, Link, Match, Reason};

use super::frame::Base;
use super::{Frame, Groups, Variable};
use crate::analysis::Result;
use crate::chunk::{NULL_CODE, hash_of};

pub fn compute(index: usize, base: &Base, frame: &Frame) -> Result<Variable> {
    let derived = &base.derive[index];
    let refusal = |what: &str| Failure::new(Reason::Rejected, format!("the derived column {:?} {what}", derived.name));
    let inputs = derived.formula.inputs();
    if inputs.iter().any(|input| base.derive[index..].iter().any(|later| later.name == *input)) {
        return Err(refusal("uses itself, or one that is listed after it"));
    }
    let pair = || <[&str; 2]>::try_from(&inputs[..]).map_err(|_| refusal("needs exactly two columns"));
    let combine = |a: &Variable, b: &Variable, operation: fn(f64, f64) -> f64| {
        let values = a
            .numbers()
            .iter()
            .zip(b.numbers())
            .map(|(&a, &b)| Some(operation(a, b)).filter(|value| value.is_finite()).unwrap_or(f64::NAN));
        Variable::of_numbers(ColumnType::Float, values.collect())
    };
    let of_times = |operation| {
        let (a, b) = (frame.get(pair()?[0])?, frame.get(pair()?[1])?);
        (a.kind.is_temporal() && b.kind.is_temporal())
            .then(|| combine(&a, &b, operation))
            .ok_or_else(|| refusal("needs two times"))
    };
    Ok(match &derived.formula {
        Formula::DaysBetween(_) => of_times(|from, to| to - from)?,
        Formula::IsBefore(_) => {
            of_times(|a, b| if (a + b).is_nan() { f64::NAN } else { f64::from(a.floor() < b.floor()) })?
        }
        Formula::Product(_) => combine(&*frame.numbers(pair()?[0])?, &*frame.numbers(pair()?[1])?, |a, b| a * b),
        Formula::Ratio(_) => combine(&*frame.numbers(pair()?[0])?, &*frame.numbers(pair()?[1])?, |a, b| a / b),
        Formula::IsMissing(column) => {
            let variable = frame.get(column)?;
            Variable::of_flags((0..frame.rows).map(|row| Some(variable.key(row).is_nan())))
        }
        Formula::Equals(wanted) => equals(wanted, frame)?,
        Formula::Repeats(ignoring) => {
            let mut seen = HashSet::new();
            Variable::of_flags(frame.row_hashes(ignoring)?.into_iter().map(|hash| Some(!seen.insert(hash))))
        }
        Formula::RowsPer(entity) => {
            let entity = frame.get(entity)?;
            broadcast(
                entity.groups(),
                &entity.groups().counts().into_iter().map(|count| count as f64).collect::<Vec<_>>(),
            )
        }
        Formula::Latest(_) => {
            let (total, entity) = (frame.numbers(pair()?[0])?, frame.get(pair()?[1])?);
            let mut highest = vec![f64::NAN; entity.groups().len()];
            for (&value, &code) in
                total.numbers().iter().zip(&entity.groups().codes).filter(|(_, code)| **code != NULL_CODE)
            {
                highest[code as usize] = highest[code as usize].max(value);
            }
            broadcast(entity.groups(), &highest)
        }
        Formula::Lookup { via, column } => {
            let first = via.first().ok_or_else(|| refusal("follows no key"))?;
            let mut variable = base.source.load(base.table, &first.from, base.picks.as_deref())?;
            for (link, next) in via.iter().zip(via[1..].iter().map(|link| &link.from).chain([column])) {
                let parent = base.source.table(Some(&link.table))?;
                let rows = parent_rows(variable.groups(), base.source.load(parent, &link.to, None)?.groups(), link)?;
                variable = base.source.load(parent, next, None)?.gather(&rows);
            }
            variable
        }
        Formula::HasNo(link) => {
            let (own, children) =
                (frame.get(&link.from)?, base.source.load(base.source.table(Some(&link.table))?, &link.to, None)?);
            let referred: HashSet<_> = children.groups().labels.iter().collect();
            Variable::of_flags(
                (0..frame.rows)
                    .map(|row| own.groups().get(row).map(|code| !referred.contains(&own.groups().labels[code]))),
            )
        }
    })
}

pub fn equals(wanted: &Match, frame: &Frame) -> Result<Variable> {
    Ok(Variable::of_flags(frame.get(&wanted.column)?.equals(&wanted.is).into_iter()))
}

fn broadcast(entities: &Groups, values: &[f64]) -> Variable {
    let numbers = entities.codes.iter().map(|&code| values.get(code as usize).copied().unwrap_or(f64::NAN));
    let mut variable = Variable::of_numbers(ColumnType::Float, numbers.collect());
    variable.is_share = false;
    variable
}

/// For each child row, its parent's row. A key that repeats would multiply rows, so it is refused.
fn parent_rows(children: &Groups, keys: &Groups, link: &Link) -> Result<Vec<u32>> {
    let mut rows = HashMap::new();
    for row in 0..keys.codes.len() {
        if keys.get(row).is_some_and(|code| rows.insert(&keys.labels[code], row as u32).is_some()) {
            return Err(Failure::new(
                Reason::Rejected,
                format!("{:?} repeats in {:?}, so it is no key to look up by", link.to, link.table),
            ));
        }
    }
    let of_label: Vec<_> = children.labels.iter().map(|label| rows.get(label).copied().unwrap_or(NULL_CODE)).collect();
    Ok(children.codes.iter().map(|&code| of_label.get(code as usize).copied().unwrap_or(NULL_CODE)).collect())
}

impl Frame<'_> {
    /// Equal for rows that are equal in all columns but those ignored.
    pub fn row_hashes(&self, ignoring: &[String]) -> Result<Vec<u64>> {
        let mut hashes = vec![0; self.rows];
        for (name, _) in self.columns()?.into_iter().filter(|(name, _)| !ignoring.iter().any(|ignored| ignored == name))
        {
            let variable = self.load(name)?;
            let bits = |row| Some(variable.key(row) + 0.0).filter(|key| !key.is_nan()).map(f64::to_bits);
            hashes.iter_mut().enumerate().for_each(|(row, hash)| *hash = hash_of((*hash, bits(row))));
        }
        Ok(hashes)
    }
}
