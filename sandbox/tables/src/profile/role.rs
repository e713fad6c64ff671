//! What a column is for, from its name and the shape of its values.

use sonde_protocol::{ColumnProfile, ColumnType, Role, Value, words};

const ID_WORDS: [&str; 9] = ["id", "uuid", "guid", "key", "sku", "isbn", "fips", "zip", "zipcode"];
const CODE_WORDS: [&str; 11] =
    ["status", "port", "code", "no", "nr", "number", "index", "idx", "postcode", "ref", "unnamed"];
const AMOUNT_WORDS: [&str; 17] = [
    "quantity", "qty", "count", "num", "n", "units", "amount", "total", "price", "age", "days", "hours", "years",
    "items", "score", "sales", "of",
];
/// A column with more distinct values than this is too fine to group by as it is.
const FEW: usize = 30;

pub fn infer(column: &ColumnProfile, rows: usize, values: &[Value], is_declared_key: bool) -> Role {
    let (present, distinct, words) = (rows - column.nulls, column.distinct, words(&column.name));
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let ends = |list: &[&str]| words.last().is_some_and(|word| list.contains(&word.as_str()));
    let is_unique = distinct * 20 >= present * 19;
    let named = if distinct > FEW || is_unique { Role::Id } else { Role::Category };
    match column.kind {
        _ if distinct <= 1 => Role::Constant,
        ColumnType::Date | ColumnType::Datetime => Role::Time,
        ColumnType::Boolean => Role::Category,
        _ if is_declared_key => named,
        ColumnType::String => {
            let mean_words = values.iter().map(|value| value.to_string().split_whitespace().count()).sum::<usize>()
                as f64
                / values.len() as f64;
            match mean_words {
                _ if ends(&ID_WORDS) => named,
                4.0.. if distinct > FEW || is_unique => Role::Text,
                _ if distinct <= FEW.min(present - 1) || distinct * 2 <= present || present < 10 => Role::Category,
                1.5.. if !ends(&CODE_WORDS) => Role::Text,
                _ => Role::Id,
            }
        }
        ColumnType::Integer | ColumnType::Float => {
            let (min, max) = (column.min.as_number().unwrap_or(f64::NAN), column.max.as_number().unwrap_or(f64::NAN));
            let whole = |value: &Value| value.as_number().is_some_and(|number| number.fract() == 0.0);
            let is_whole =
                whole(&column.min) && whole(&column.max) && column.commonest.iter().all(|common| whole(&common.value));
            let counts_rows = distinct == rows && rows >= 10 && max - min < 1.1 * rows as f64;
            if !is_whole {
                Role::Measure
            } else if (has(&["year", "yr", "date"]) || column.name.to_lowercase().ends_with("year"))
                && min >= 1500.0
                && max <= 2200.0
            {
                Role::Time
            } else if ends(&ID_WORDS)
                || column.name.ends_with("ID")
                || column.name == "column_1" && distinct == rows
                || words.first().is_some_and(|word| word == "id")
                || ends(&CODE_WORDS) && !has(&AMOUNT_WORDS)
            {
                named
            } else if has(&AMOUNT_WORDS) && distinct > 2 {
                Role::Measure
            } else if counts_rows || column.kind == ColumnType::Integer && min >= 1e14 {
                Role::Id
            } else if distinct <= 7 && max - min <= 9.0 && present >= 2 * distinct {
                Role::Category
            } else {
                Role::Measure
            }
        }
    }
}
