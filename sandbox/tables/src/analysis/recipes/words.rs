use hashbrown::HashMap;
use itertools::Itertools;
use sonde_protocol::masked;

use super::plots::bars;
use crate::analysis::stats::{Estimate, by_group};
use crate::analysis::study::{Found, Study};
use crate::analysis::{Result, facts, too_few};

const SHOWN: usize = 8;
const FILLERS: &str = "the and for with from that this are was were not has have had but its into out all any can you our your their there \
    than then when what which who will would been being also more some such only over very due per via about after before hidden http https www com";

pub fn run(study: &Study, column: &str) -> Result<Found> {
    let variable = study.all.get(column)?;
    let (texts, fillers) = (variable.groups(), FILLERS.split(' ').collect::<hashbrown::HashSet<_>>());
    let (mut tokens, mut rows) = (HashMap::<String, (usize, String)>::new(), 0);
    let counts = match study.counts() {
        Some(counts) => by_group(counts, texts, None).iter().map(|cell| cell.sum().round() as usize).collect(),
        None => texts.counts(),
    };
    for (text, count) in texts.labels.iter().zip(counts) {
        rows += count;
        let text = masked(text);
        let words = text
            .split(|letter: char| !(letter.is_alphanumeric() || matches!(letter, '-' | '_')))
            .map(|word| word.trim_matches(['-', '_']));
        let words = words.filter(|word| (3..40).contains(&word.len()) && word.contains(char::is_alphabetic));
        for (key, word) in words
            .map(|word| (word.to_lowercase(), word))
            .unique_by(|(key, _)| key.clone())
            .filter(|(key, _)| !fillers.contains(&**key))
        {
            tokens.entry(key).or_insert_with(|| (0, word.to_owned())).0 += count;
        }
    }
    // A word in nearly every row is the column's template, and tells nothing.
    let ranked = tokens
        .into_values()
        .filter(|&(count, _)| count > 1 && count * 10 < rows * 9)
        .sorted_by(|a, b| b.0.cmp(&a.0).then(a.1.cmp(&b.1)));
    let (identifiers, words): (Vec<_>, Vec<_>) = ranked.partition(|(_, word)| {
        word.starts_with(char::is_alphabetic) && word.contains(|letter: char| letter.is_ascii_digit())
    });
    let lead = |ranked: &[(usize, String)]| {
        ranked.first().map_or(0.0, |top| top.0 as f64 / ranked.get(1).map_or(1, |second| second.0) as f64)
    };
    let is_identifier =
        identifiers.first().is_some_and(|&(count, _)| count >= 5 && count * 40 >= rows) && lead(&identifiers) >= 2.0;
    let ranked = if is_identifier { &identifiers } else { &words };
    let (count, word) = ranked.first().ok_or_else(|| too_few("repeated words"))?;
    let share = |count: usize| Estimate::of_share(count as f64 / rows as f64, rows as f64);
    let mut facts = facts!("word": word.as_str(), "count": *count, "is_identifier": is_identifier);
    facts.extend(
        ranked
            .get(1)
            .map(|(count, word)| facts!("second_word": word.as_str(), "second_count": *count))
            .unwrap_or_default(),
    );
    let chart = bars(
        if is_identifier { "identifier" } else { "word" },
        "share of rows",
        true,
        &ranked.iter().take(SHOWN).map(|(count, word)| (&**word, share(*count))).collect_vec(),
    );
    let size = share(*count).value.sqrt()
        * if is_identifier { 1.2 } else { 0.3 * f64::from(lead(ranked) >= 1.5 && count * 4 >= rows) };
    Ok(Found::new(rows, share(*count), facts).plotted(chart).sized(if *count < 10 { 0.0 } else { size.min(0.9) }))
}
