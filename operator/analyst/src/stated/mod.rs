//! A value that a model's program states, and does not compute from the data, is no fact.

mod python;
mod sql;

use itertools::Itertools;
use sonde_protocol::{Facts, Failure, MAX_FACTS, Output, Program, Reason, Value};

use crate::gate;
use crate::validate::parsing;

#[derive(Default)]
pub struct Stated {
    /// The constants that reach the result.
    values: Vec<Value>,
    uses_data: bool,
    text: String,
}

impl Stated {
    pub fn of(program: &Program) -> Self {
        let find = || match program {
            Program::Python(source) => python::stated(source),
            Program::Sql(query) => sql::stated(query),
            Program::Recipe(_) => None,
        };
        Self {
            text: program.text(),
            ..parsing(program, find).flatten().unwrap_or(Self { uses_data: true, ..Self::default() })
        }
    }

    pub fn refusal(&self) -> Option<Failure> {
        // Each is looked for in every cell of the result.
        if self.values.len() > MAX_FACTS {
            return Some(Failure::new(Reason::Rejected, format!("the program states more than {MAX_FACTS} values")));
        }
        (!self.uses_data).then(|| Failure::new(Reason::Rejected, "the program does not use the given data"))
    }

    /// A name is shown beside its value, so a number that the program wrote into it would pass for a fact. One that
    /// is part of a word, as in `p95` or `sales_2023`, reads as a name.
    fn without_numbers(&self, name: &str, question: &str) -> String {
        let is_written = |word: &str| {
            !word.contains(|letter: char| letter.is_alphabetic() || letter == '_')
                && word.contains(char::is_numeric)
                && gate::pass(word, &Facts::new(), question).is_err()
        };
        let is_own = name.contains(' ') && self.text.contains(name);
        name.split(' ').map(|word| if is_own && is_written(word) { "…" } else { word }).join(" ")
    }

    /// The output without what was stated. A number from the question may be said again.
    pub fn taken_from(&self, mut output: Output, question: &str) -> Result<Output, Failure> {
        let is_own = |value: &&Value| gate::pass(&value.to_string(), &Facts::new(), question).is_err();
        let own = self.values.iter().filter(is_own).collect_vec();
        let is_stated = |value: &Value| {
            own.iter().any(|stated| match (stated, value) {
                (Value::Text(part), Value::Text(text)) => text.contains(part.as_str()),
                _ => stated.as_number().zip(value.as_number()).is_some_and(|(a, b)| (a - b).abs() <= 1e-9 * a.abs()),
            })
        };
        output.facts.retain(|_, value| !is_stated(value));
        if let Some(table) = &mut output.table {
            let is_kept = |column: usize| {
                // A short text that tells rows apart is their label.
                let varies = !table.rows.iter().map(|row| &row[column]).all_equal();
                let is_label =
                    |value: &Value| varies && matches!(value, Value::Text(text) if text.split(' ').count() < 3);
                let stated = table.rows.iter().filter(|row| is_stated(&row[column]) && !is_label(&row[column]));
                stated.count() * 2 <= table.rows.len()
            };
            let kept = (0..table.columns.len()).filter(|&column| is_kept(column)).collect_vec();
            table.columns = kept.iter().map(|&column| table.columns[column].clone()).collect();
            table.rows.iter_mut().for_each(|row| *row = kept.iter().map(|&column| row[column].clone()).collect());
        }
        let names = output.table.iter_mut().flat_map(|table| &mut table.columns);
        names.for_each(|name| *name = self.without_numbers(name, question));
        let renamed = output.facts.into_iter().map(|(name, value)| (self.without_numbers(&name, question), value));
        output.facts = renamed.fold(Facts::new(), |mut facts, (mut name, value)| {
            while facts.contains_key(&name) {
                name.push('\'');
            }
            facts.insert(name, value);
            facts
        });
        output.table.take_if(|table| table.columns.is_empty());
        output
            .checked()
            .map_err(|_| Failure::new(Reason::Rejected, "the program states its answer, and does not compute it"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn left(program: &Program, facts: &str) -> Vec<String> {
        let output = Output { facts: serde_json::from_str(facts).unwrap(), ..Output::default() };
        Stated::of(program)
            .taken_from(output, "How many are over 100?")
            .map_or(Vec::new(), |own| own.facts.into_keys().collect())
    }

    #[test]
    fn constants_that_reach_the_result_are_taken_out_and_others_are_not() {
        let source = "x = 6 * 7\nn = 0\nfor _ in df.head(5):\n    n += 1\nresult = {'a': round(x), 'n': n, 'cut': 100, 't': f'up 73% to {n}'}";
        let facts = r#"{"a": 42, "n": 5, "cut": 100, "t": "up 73% to 5"}"#;
        assert_eq!(left(&Program::Python(source.into()), facts), ["n", "cut"]);
        let source = "result = {'a': 85 // 2, 'b': 85 % 50, 'n': len(df)}";
        assert_eq!(left(&Program::Python(source.into()), r#"{"a": 42, "b": 35, "n": 5}"#), ["n"]);
        let query = "SELECT 7.5 AS a, COUNT(*) AS n FROM data LIMIT 5";
        assert_eq!(left(&Program::Sql(query.into()), r#"{"a": 7.5, "n": 5}"#), ["n"]);
    }

    #[test]
    fn a_constant_is_found_once_however_often_it_is_reached() {
        let source = format!("a = [42, {}]\nresult = [a, len(df)]", "a,".repeat(25_000));
        assert_eq!(Stated::of(&Program::Python(source)).values, [Value::Float(42.0)]);
        let many = format!("result = [len(df), {}]", (0..=MAX_FACTS).join(","));
        assert!(Stated::of(&Program::Python(many)).refusal().is_some());
    }

    #[test]
    fn a_program_must_use_the_given_data() {
        let is_refused = |program| Stated::of(&program).refusal().is_some();
        assert!(is_refused(Program::Python("df = pd.DataFrame({'x': [1, 2]})\nresult = df.x.mean()".into())));
        assert!(is_refused(Program::Sql("SELECT AVG(x) FROM (VALUES (1), (2)) AS t(x)".into())));
        assert!(!is_refused(Program::Python("df = df.dropna()\nresult = len(df)".into())));
        assert!(!is_refused(Program::Python("def analyze(frame):\n    return len(frame)".into())));
    }
}
