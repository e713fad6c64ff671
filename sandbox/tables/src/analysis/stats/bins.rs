use itertools::Itertools;

use super::sorted;
use crate::analysis::data::{Groups, Variable};
use crate::chunk::NULL_CODE;

/// Cuts a measure into groups of about equal size. Equal values stay together.
pub struct Bins {
    /// The highest value of each bin but the last.
    pub tops: Vec<f64>,
}

impl Bins {
    pub fn new(values: &[f64], most: usize) -> Self {
        let step = values.len().div_ceil(4000).max(1);
        let thinned = sorted(values.iter().copied().filter(|value| !value.is_nan()).step_by(step));
        let values = if thinned.len() < 200 { sorted(values.iter().copied()) } else { thinned };
        let Some(&last) = values.last() else { return Self { tops: Vec::new() } };
        let distinct = values.iter().copied().dedup().take(most + 1).collect_vec();
        let tops = if distinct.len() <= most {
            distinct
        } else {
            (1..most).map(|bin| values[bin * values.len() / most - 1]).dedup().collect()
        };
        // Where the top value is most of the column, the cut belongs just below it.
        let below_last = values[..values.partition_point(|&value| value < last)].last().copied();
        Self {
            tops: tops.into_iter().filter_map(|top| if top < last { Some(top) } else { below_last }).dedup().collect(),
        }
    }

    #[inline]
    pub fn of(&self, value: f64) -> u32 {
        if value.is_nan() { NULL_CODE } else { self.tops.partition_point(|&top| top < value) as u32 }
    }

    pub fn groups(&self, variable: &Variable) -> Groups {
        let top = |bin: usize| spell(variable, self.tops[bin]);
        let label = |bin: usize| match bin {
            _ if self.tops.is_empty() => "any value".to_owned(),
            0 => format!("up to {}", top(0)),
            _ if bin == self.tops.len() => format!("over {}", top(bin - 1)),
            _ => format!("{} to {}", top(bin - 1), top(bin)),
        };
        Groups {
            codes: variable.numbers().iter().map(|&value| self.of(value)).collect(),
            labels: (0..=self.tops.len()).map(|bin| label(bin).into()).collect(),
        }
    }

    /// Moves each cut to the nearest value of three digits, so that a label says exactly which rows it covers.
    pub fn rounded(self) -> Self {
        let span = self.tops.first().zip(self.tops.last()).map_or(0.0, |(first, last)| last - first);
        let round = |top: f64| {
            let places = 2 - if span > 0.0 { span.min(top.abs()) } else { top.abs() }.max(1e-12).log10().floor() as i32;
            if top.fract() == 0.0 { top } else { format!("{top:.*}", places.max(0) as usize).parse().unwrap_or(top) }
        };
        Self { tops: self.tops.into_iter().map(round).sorted_by(f64::total_cmp).dedup().collect() }
    }
}

fn spell(variable: &Variable, value: f64) -> String {
    let label = variable.label(value);
    if variable.kind.is_temporal() { label.chars().take(10).collect() } else { label }
}
