//! With no model, answers a question that is plainly one of the recipes.
//!
//! Every word must be a column's name or a word that the recipe accounts for. So "in 2023" or "total" is never
//! passed over in silence: the question is refused instead.

use itertools::Itertools;
use sonde_protocol::{
    Analysis, ColumnProfile, ColumnType, Failure, Profile, Reason, Recipe, Role, TableProfile, Timeline, words,
};

const FILLERS: &str = "a an the is are was were has have does do did what which how s of in for to and with on there any it its me show tell column";
const DESCRIBE: &str = "describe distribution distributed summary summarise summarize mean average median typical";
const COMMONEST: &str = "describe distribution distributed most common commonest frequent value";
const COMPARE: &str =
    "mean average highest lowest largest smallest differ differs difference vary varies compare by between across";
const CORRELATE: &str =
    "correlation correlated correlate related relate relationship relation associated association between";
const TREND: &str = "mean average trend change changes changed over time";

pub fn recipe(question: &str, profile: &Profile) -> Result<Recipe, Failure> {
    let has_many = profile.tables.len() > 1;
    let recipes = profile.tables.iter().filter_map(|table| {
        Some(Recipe { table: has_many.then(|| table.name.clone()), ..in_table(question, table)?.into() })
    });
    recipes.exactly_one().map_err(|_| {
        let advice = "this question needs a model; configure one, give a program, or ask plainly, as in \"How does COLUMN differ by COLUMN?\"";
        Failure::new(Reason::NoModel, advice)
    })
}

/// The columns that a question names, and its other words that say anything.
pub fn parts<'a>(question: &str, profile: &'a TableProfile) -> (Vec<&'a ColumnProfile>, Vec<String>) {
    let mut rest = words(question);
    let mut named: Vec<&ColumnProfile> = Vec::new();
    for column in profile.columns.iter().sorted_by_key(|column| std::cmp::Reverse(column.name.len())) {
        let name = words(&column.name);
        let spelling = [vec![name.concat()], name].into_iter().find_map(|name| {
            rest.windows(name.len().max(1)).position(|window| window == name).map(|start| start..start + name.len())
        });
        if let Some(place) = spelling {
            rest.drain(place);
            named.push(column);
        }
    }
    let own_name = words(&profile.name);
    // "In A" or "of refunds" is a filter where a column has that value.
    let values = profile.columns.iter().flat_map(|column| &column.commonest).map(|common| common.value.to_string());
    let values = values.collect_vec();
    let is_written = |value: &str| question.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == value);
    let is_idle = |word: &String| {
        let mut alike =
            values.iter().filter(|value| value.to_lowercase().trim_end_matches('s') == word.trim_end_matches('s'));
        if FILLERS.split(' ').contains(&word.as_str()) {
            !alike.any(|value| value.contains(char::is_uppercase) && is_written(value))
        } else {
            own_name.contains(word) && alike.next().is_none()
        }
    };
    rest.retain(|word| !is_idle(word));
    (named, rest)
}

/// Whether the name comes right after one of these words.
pub fn follows(question: &str, list: &str, name: &str) -> bool {
    let (mut all, name) = (words(question), words(name));
    all.retain(|word| word != "the");
    let mut rests =
        all.iter().positions(|word| list.split(' ').contains(&word.as_str())).map(|place| &all[place + 1..]);
    rests.any(|rest| rest.starts_with(&name) || rest.first() == Some(&name.concat()))
}

fn in_table(question: &str, profile: &TableProfile) -> Option<Analysis> {
    let (mut named, rest) = parts(question, profile);
    let says =
        |vocabulary: &str| !rest.is_empty() && rest.iter().all(|word| vocabulary.split(' ').contains(&word.as_str()));
    // Measures come first, then groups, then times. The question's own words say more than a column's role.
    named.sort_by_key(|column| {
        (
            column.kind.is_temporal(),
            follows(question, "by across each which", &column.name),
            !follows(question, "mean average", &column.name),
            column.kind == ColumnType::String,
            column.role != Role::Measure,
            column.distinct != 2,
        )
    });
    let is_number = |column: &ColumnProfile| column.kind.is_numeric() || column.kind == ColumnType::Boolean;
    let only_time = profile.columns.iter().filter(|column| column.kind.is_temporal()).exactly_one().ok();
    let name = |column: &ColumnProfile| column.name.clone();
    let trend = |time, measure| {
        Analysis::Trend(Timeline { time: name(time), measure: Some(name(measure)), ..Timeline::default() })
    };
    Some(match named[..] {
        [column] if says(if column.kind.is_numeric() { DESCRIBE } else { COMMONEST }) => {
            Analysis::Describe { column: name(column) }
        }
        [measure] if is_number(measure) && says(TREND) => trend(only_time?, measure),
        [measure, time] if is_number(measure) && time.kind.is_temporal() && says(TREND) => trend(time, measure),
        [x, y] if is_number(x) && is_number(y) && says(CORRELATE) => {
            Analysis::Correlate { x: name(x), y: name(y), holding: None }
        }
        [measure, by] if is_number(measure) && by.role == Role::Category && says(COMPARE) => {
            // "Which region has the highest revenue" asks for a total, unless it says mean.
            let is_clear = rest.iter().any(|word| {
                ["mean", "average", "differ", "differs", "vary", "varies", "compare"].contains(&word.as_str())
            });
            is_clear.then(|| Analysis::Compare { measure: name(measure), by: name(by), min_rows: 0, holding: None })?
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use sonde_protocol::Frequency;

    use super::*;

    #[test]
    fn only_a_question_that_is_wholly_understood_gets_a_recipe() {
        let column =
            |name: &str, kind, role| ColumnProfile { name: name.into(), kind, role, ..ColumnProfile::default() };
        let commonest = ["A", "refund"].map(|value| Frequency { value: value.into(), count: 1 }).to_vec();
        let columns = vec![
            ColumnProfile { commonest, ..column("region", ColumnType::String, Role::Category) },
            column("rating", ColumnType::Integer, Role::Category),
            ColumnProfile { distinct: 2, ..column("returned", ColumnType::Boolean, Role::Category) },
            column("order_value", ColumnType::Float, Role::Measure),
        ];
        let table = TableProfile { name: "refunds".into(), columns, ..TableProfile::default() };
        let profile = Profile { tables: vec![table], ..Profile::default() };
        for question in ["How does rating differ by returned?", "What is the average rating for returned?"] {
            assert_eq!(recipe(question, &profile).unwrap().columns(), ["rating", "returned"], "{question}");
        }
        assert!(recipe("Is there a relation between rating and order value?", &profile).is_ok());
        let understood = recipe("Which region has the highest mean order value?", &profile).unwrap();
        assert!(
            matches!(understood.analysis, Analysis::Compare { .. })
                && understood.columns() == ["order_value", "region"]
        );
        for question in [
            "Which region has the highest order value?",
            "What is the mean order value in 2023?",
            "Median order value by region",
            "How does the mean rating differ by order value?",
            "What is the mean order value in A?",
            "What is the mean order value of refunds?",
        ] {
            assert_eq!(recipe(question, &profile).unwrap_err().reason, Reason::NoModel, "{question}");
        }
    }
}
