//! Points out values in a result that a reader should check.

use itertools::Itertools;
use sonde_protocol::{Output, Value};

use crate::text::{CITED_ROWS, cell_name};
use crate::{Text, spell};

/// In interquartile ranges beyond the quartiles.
const FAR: f64 = 6.0;
const MAX_REMARKS: usize = 2;

pub fn remarks(output: &Output) -> Vec<Text> {
    let is_broken =
        |value: &Value| value.is_null() || matches!(value, Value::Text(text) if text.trim_start_matches('-') == "inf");
    let broken = output.facts.iter().filter(|(_, value)| is_broken(value)).map(|(name, value)| {
        let mut text = Text::default();
        text.say(&format!("Check {name}: it is "));
        text.cite(name, spell(value));
        text.say(", as after a division by zero or a filter that no row passes.");
        text
    });
    let far = output.table.iter().flat_map(|table| {
        table.columns.iter().enumerate().filter_map(|(column, name)| {
            let row = farthest(&table.rows.iter().map(|row| row[column].as_number()).collect_vec())?;
            let mut text = Text::default();
            text.say(&format!("One value of {name} lies far from the others in this result"));
            if row < CITED_ROWS {
                text.say(": ");
                text.cite(&cell_name(name, row), spell(&table.rows[row][column]));
            }
            text.say(".");
            Some(text)
        })
    });
    broken.chain(far).take(MAX_REMARKS).collect()
}

/// The row of a value that is far from the middle half, and from the next value too.
fn farthest(values: &[Option<f64>]) -> Option<usize> {
    let present = values.iter().enumerate().filter_map(|(row, value)| Some(((*value)?, row)));
    let sorted = present.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
    let last = sorted.len().checked_sub(1).filter(|&last| last >= 5)?;
    let (low, high) = (sorted[last / 4].0, sorted[last - last / 4].0);
    let is_far =
        |own: f64, next: f64, edge: f64| (own - edge).abs() > (FAR * (high - low)).max(2.0 * (next - edge).abs());
    let ends = [(sorted[last], sorted[last - 1].0, high), (sorted[0], sorted[1].0, low)];
    ends.into_iter().find(|&((own, _), next, edge)| high > low && is_far(own, next, edge)).map(|((_, row), ..)| row)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_far_value_is_found_and_a_long_tail_is_not() {
        assert_eq!(farthest(&[10.0, 12.0, -999.0, 11.0, 9.0, 13.0].map(Some)), Some(2));
        assert_eq!(farthest(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 60.0, 90.0].map(Some)), None);
    }
}
