//! A few questions to start from. They cost no call, and can be answered with no model.

use sonde_protocol::{ColumnProfile, ColumnType, Profile, Role};

use crate::plain_question;

pub fn suggestions(profile: &Profile) -> Vec<String> {
    let Some(table) = profile.tables.iter().max_by_key(|table| table.rows * table.columns.len()) else {
        return Vec::new();
    };
    let named = |is_wanted: fn(&ColumnProfile) -> bool| -> Vec<&str> {
        let wanted = table.columns.iter().filter(|column| !column.sensitive && is_wanted(column));
        wanted.map(|column| column.name.as_str()).collect()
    };
    let (measures, times) = (named(|column| column.role == Role::Measure), named(|column| column.kind.is_temporal()));
    let groups =
        named(|column| column.role == Role::Category && column.distinct <= 30 && column.kind == ColumnType::String);
    let main = measures.last();
    let questions = [
        main.zip(groups.first()).map(|(measure, group)| format!("How does {measure} differ by {group}?")),
        main.zip(times.first()).map(|(measure, time)| {
            format!("How has {measure} changed over {}?", if times.len() == 1 { "time" } else { time })
        }),
        main.zip(measures.iter().rev().nth(1)).map(|(measure, other)| format!("Is {measure} related to {other}?")),
        groups.last().map(|group| format!("What is the most common {group}?")),
    ];
    let rest = measures.iter().chain(&groups).map(|column| format!("How is {column} distributed?"));
    let place = |question: String| match profile.tables.len() {
        1 => question,
        _ => format!("{} in {}?", question.trim_end_matches('?'), table.name),
    };
    let all = questions.into_iter().flatten().chain(rest).map(place);
    all.filter(|question| plain_question::recipe(question, profile).is_ok()).take(4).collect()
}
