//! Answers that need no program: from the profile, or from an earlier result.

use itertools::Itertools;
use sonde_protocol::{ColumnProfile, Facts, Output, Profile, Role, TableProfile, Value, words};

use crate::Turn;
use crate::plain_question::{follows, parts};

const IDLE: &str = "many much number count total value values data dataset table file contain contains we i can you name names list all";
const EXTREMES: &str = "minimum min smallest earliest maximum max largest latest";
/// Words that ask for other rows or another calculation than the earlier one.
const CHANGES: &str = "only just except without excluding instead same now per by each in for from since before after during between \
    about total sum average mean median share percent percentage ratio difference split break";

/// As with a plain question, every word must be accounted for, so that no filter is passed over.
pub fn from_profile(question: &str, profile: &Profile) -> Option<Output> {
    let facts = profile.tables.iter().filter_map(|table| of_table(question, table, profile.tables.len() == 1));
    Some(Output { facts: facts.exactly_one().ok()?, ..Output::default() })
}

fn of_table(question: &str, table: &TableProfile, is_alone: bool) -> Option<Facts> {
    let (named, rest) = parts(question, table);
    let asked = rest.iter().map(String::as_str).filter(|word| !IDLE.split(' ').contains(word));
    let is_named =
        is_alone || words(question).windows(words(&table.name).len().max(1)).any(|own| own == words(&table.name));
    // "How many have the maximum" and "how many different orders are returned" count rows, and not a column's values.
    let says = |list: &str| rest.iter().any(|word| list.split(' ').contains(&word.as_str()));
    let counts_rows = says(EXTREMES) && says("many count number total")
        || follows(question, "distinct unique different", &table.name)
            && !named.iter().any(|column| follows(question, "distinct unique different", &column.name));
    let facts: Vec<(String, Value)> = match named[..] {
        [] if is_named => asked
            .map(|word| match word {
                "rows" | "records" => Some(vec![("rows".into(), table.rows.into())]),
                "columns" | "fields" => Some(vec![
                    ("columns".into(), table.columns.len().into()),
                    ("names".into(), table.columns.iter().map(|column| &column.name).join(", ").into()),
                ]),
                _ => None,
            })
            .collect::<Option<Vec<_>>>()?
            .concat(),
        [column] if !column.sensitive && !counts_rows => asked
            .map(|word| Some((format!("{word} {}", column.name), of_column(word, column)?)))
            .collect::<Option<_>>()?,
        _ => return None,
    };
    (!facts.is_empty()).then(|| facts.into_iter().collect())
}

fn of_column(word: &str, column: &ColumnProfile) -> Option<Value> {
    let is_ordered = column.kind.is_numeric() || column.kind.is_temporal();
    let is_time = column.kind.is_temporal() || column.role == Role::Time;
    match word {
        "earliest" | "latest" if !is_time => None,
        "missing" | "null" | "nulls" => Some(column.nulls.into()),
        "distinct" | "unique" | "different" => Some(column.distinct.into()),
        "type" => Some(column.kind.to_string().into()),
        "minimum" | "min" | "smallest" | "earliest" if is_ordered => Some(column.min.clone()),
        "maximum" | "max" | "largest" | "latest" if is_ordered => Some(column.max.clone()),
        _ => None,
    }
}

/// The last result, if the question only asks about what is in it.
pub fn from_earlier<'a>(question: &str, earlier: &'a [Turn]) -> Option<&'a Output> {
    let (last, own) = (earlier.last()?, words(question));
    let asked = words(&last.question);
    let is_change = |word: &String| {
        (word.contains(char::is_numeric) || CHANGES.split(' ').contains(&word.as_str())) && !asked.contains(word)
    };
    last.output.as_ref().filter(|output| !own.iter().any(is_change) && crate::text::is_wholly_citable(output))
}

#[cfg(test)]
mod tests {
    use sonde_protocol::ColumnType;

    use super::*;

    #[test]
    fn the_profile_answers_only_what_it_wholly_understands() {
        let age = ColumnProfile { name: "age".into(), kind: ColumnType::Integer, nulls: 3, ..ColumnProfile::default() };
        let table = TableProfile { name: "people".into(), rows: 40, columns: vec![age], ..TableProfile::default() };
        let profile = Profile { tables: vec![table], ..Profile::default() };
        let answer = |question| from_profile(question, &profile).map(|output| output.facts[0].clone());
        assert_eq!(answer("How many rows are there?"), Some(40.into()));
        assert_eq!(answer("How many values of age are missing?"), Some(3.into()));
        assert_eq!(answer("How many rows are there in 2023?"), None);
        assert_eq!(answer("What is the largest age of women?"), None);
        assert_eq!(answer("What is the latest age?"), None);
        assert_eq!(answer("How many people have the largest age?"), None);
        assert_eq!(answer("How many different people have an age?"), None);
        assert_eq!(answer("How many different values of age are there?"), Some(0.into()));
    }
}
