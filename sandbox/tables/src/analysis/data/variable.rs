use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;
use itertools::Itertools;
use sonde_protocol::ColumnType;

use crate::analysis::stats::{ranks, standardised};
use crate::chunk::{MICROS_PER_DAY, NULL_CODE, int_value};

/// Each row's group.
#[derive(Clone, Default)]
pub struct Groups {
    pub codes: Vec<u32>,
    pub labels: Vec<Arc<str>>,
}

impl Groups {
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn get(&self, row: usize) -> Option<usize> {
        (self.codes[row] != NULL_CODE).then_some(self.codes[row] as usize)
    }

    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.len()];
        self.codes.iter().filter(|&&code| code != NULL_CODE).for_each(|&code| counts[code as usize] += 1);
        counts
    }

    /// The given rows, with only the labels that occur among them. A row past the end is missing.
    fn gather(&self, rows: &[u32]) -> Self {
        let (mut renumbered, mut labels) = (vec![NULL_CODE; self.len()], Vec::new());
        let code = |&row: &u32| {
            let Some(old) = self.codes.get(row as usize).filter(|&&old| old != NULL_CODE).map(|&old| old as usize)
            else {
                return NULL_CODE;
            };
            if renumbered[old] == NULL_CODE {
                renumbered[old] = labels.len() as u32;
                labels.push(self.labels[old].clone());
            }
            renumbered[old]
        };
        Self { codes: rows.iter().map(code).collect(), labels }
    }

    /// The same rows, with `other`'s labels and their codes.
    pub fn coded_like(&self, other: &Self) -> Self {
        let theirs: HashMap<_, _> = other.labels.iter().zip(0u32..).collect();
        let codes: Vec<_> = self.labels.iter().map(|label| theirs.get(label).copied().unwrap_or(NULL_CODE)).collect();
        Self {
            codes: self.codes.iter().map(|&code| codes.get(code as usize).copied().unwrap_or(NULL_CODE)).collect(),
            labels: other.labels.clone(),
        }
    }

    /// Whether each of these groups lies wholly in one of `coarser`'s.
    pub fn determines(&self, coarser: &Variable) -> bool {
        let mut seen = vec![f64::NAN; self.len()];
        self.codes.iter().enumerate().all(|(row, &code)| {
            let (Some(seen), value) = (seen.get_mut(code as usize), coarser.key(row)) else { return true };
            if seen.is_nan() {
                *seen = value;
            }
            value.is_nan() || *seen == value
        })
    }
}

/// One column. Numbers use NaN for null, and times are days since 1970.
#[derive(Default)]
pub struct Variable {
    pub kind: ColumnType,
    /// Its values are shares of one, even after they have been averaged.
    pub is_share: bool,
    numbers: Option<Vec<f64>>,
    groups: OnceLock<Groups>,
    scores: OnceLock<Vec<f64>>,
}

impl Variable {
    pub fn of_numbers(kind: ColumnType, numbers: Vec<f64>) -> Self {
        let is_share =
            !kind.is_temporal() && numbers.iter().all(|&value| value == 0.0 || value == 1.0 || value.is_nan());
        Self { kind, is_share, numbers: Some(numbers), ..Self::default() }
    }

    pub fn of_flags(flags: impl Iterator<Item = Option<bool>>) -> Self {
        Self::of_numbers(ColumnType::Boolean, flags.map(|flag| flag.map_or(f64::NAN, f64::from)).collect())
    }

    pub fn of_groups(groups: Groups) -> Self {
        Self { groups: groups.into(), ..Self::default() }
    }

    /// The same kind of thing, with other values.
    pub fn with(&self, numbers: Vec<f64>) -> Self {
        Self { kind: self.kind, is_share: self.is_share, numbers: Some(numbers), ..Self::default() }
    }

    pub fn is_text(&self) -> bool {
        self.numbers.is_none()
    }

    /// Empty for text.
    pub fn numbers(&self) -> &[f64] {
        self.numbers.as_deref().unwrap_or_default()
    }

    /// A number that is equal for equal values, and NaN for a missing one.
    #[inline]
    pub fn key(&self, row: usize) -> f64 {
        match &self.numbers {
            Some(numbers) => numbers[row],
            None => self.groups().get(row).map_or(f64::NAN, |code| code as f64),
        }
    }

    /// Ranks with mean 0 and variance 1. Tests on them survive skew and outliers.
    pub fn scores(&self) -> &[f64] {
        self.scores.get_or_init(|| standardised(ranks(self.numbers())))
    }

    pub fn label(&self, number: f64) -> String {
        match self.kind {
            ColumnType::Datetime => {
                int_value(self.kind, (number * 86_400_000.0).round() as i64 * (MICROS_PER_DAY / 86_400_000)).to_string()
            }
            ColumnType::Boolean | ColumnType::Date if number.fract() == 0.0 => {
                int_value(self.kind, number as i64).to_string()
            }
            _ => number.to_string(),
        }
    }

    /// One group for each distinct value; numbers in order.
    pub fn groups(&self) -> &Groups {
        self.groups.get_or_init(|| {
            let bits = |value: f64| (value + 0.0).to_bits();
            let mut codes: HashMap<u64, u32> = HashMap::new();
            for &value in self.numbers().iter().filter(|value| !value.is_nan()) {
                codes.entry(bits(value)).or_default();
            }
            let distinct = codes.keys().map(|&bits| f64::from_bits(bits)).sorted_by(f64::total_cmp).collect_vec();
            codes.extend(distinct.iter().map(|&value| bits(value)).zip(0..));
            Groups {
                codes: self
                    .numbers()
                    .iter()
                    .map(|&value| codes.get(&bits(value)).copied().unwrap_or(NULL_CODE))
                    .collect(),
                labels: distinct.iter().map(|&value| self.label(value).into()).collect(),
            }
        })
    }

    /// Whether each row's value is spelled `label`.
    pub fn equals(&self, label: &str) -> Vec<Option<bool>> {
        if let Some(wanted) = label.parse::<f64>().ok().filter(|_| self.kind.is_numeric()) {
            return self.numbers().iter().map(|&value| (!value.is_nan()).then_some(value == wanted)).collect();
        }
        let groups = self.groups();
        let wanted = groups.labels.iter().position(|own| **own == *label);
        (0..groups.codes.len()).map(|row| groups.get(row).map(|code| Some(code) == wanted)).collect()
    }

    /// A row past the end is missing.
    pub fn gather(&self, rows: &[u32]) -> Self {
        match &self.numbers {
            Some(numbers) => {
                self.with(rows.iter().map(|&row| numbers.get(row as usize).copied().unwrap_or(f64::NAN)).collect())
            }
            None => Self::of_groups(self.groups().gather(rows)),
        }
    }
}
