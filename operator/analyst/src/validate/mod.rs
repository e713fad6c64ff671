//! Quick, useful errors before a program costs a Job. This is no wall: the sandbox is.

mod python;
mod sql;

use sonde_protocol::{Failure, Profile, Program, Reason};

const MAX_PROGRAM_BYTES: usize = 64 << 10;
/// Both parsers' trees are walked and dropped by recursion, which a long chain of operators makes deep.
const STACK_BYTES: usize = 256 << 20;

pub fn validate(program: &Program, profile: &Profile) -> Result<(), Failure> {
    let (Program::Sql(text) | Program::Python(text)) = program else { return Ok(()) };
    if text.len() > MAX_PROGRAM_BYTES {
        return Err(Failure::new(
            Reason::Rejected,
            format!("the program is longer than {} KiB", MAX_PROGRAM_BYTES >> 10),
        ));
    }
    let check = || if matches!(program, Program::Sql(_)) { sql::check(text, profile) } else { python::check(text) };
    parsing(program, check).unwrap_or(Ok(())).map_err(Failure::bounded)
}

/// Does work that parses `program`, unless that is too long to parse.
pub fn parsing<T: Send>(program: &Program, work: impl FnOnce() -> T + Send) -> Option<T> {
    (program.text().len() <= MAX_PROGRAM_BYTES).then_some(())?;
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok()?.join().ok()
    })
}

#[cfg(test)]
mod tests {
    use sonde_protocol::TableProfile;

    use super::*;

    fn refusal(program: &Program) -> Option<Reason> {
        let tables = vec![TableProfile { name: "orders".into(), ..TableProfile::default() }];
        validate(program, &Profile { tables, ..Profile::default() }).err().map(|failure| failure.reason)
    }

    #[test]
    fn sql_is_one_query_over_known_tables() {
        for (query, reason) in [
            ("WITH t AS (SELECT * FROM orders) SELECT * FROM t JOIN data USING (id);", None),
            ("SELECT * FROM order_lines", Some(Reason::UnknownTable)),
            ("SELECT * FROM read_csv('other.csv')", Some(Reason::Rejected)),
            ("SELECT 1; DROP TABLE orders", Some(Reason::Rejected)),
            ("DELETE FROM orders", Some(Reason::Rejected)),
            ("SELEC 1", Some(Reason::SyntaxError)),
        ] {
            assert_eq!(refusal(&Program::Sql(query.into())), reason, "{query}");
        }
    }

    #[test]
    fn python_parses_and_imports_nothing_that_the_sandbox_would_refuse() {
        for (source, reason) in [
            ("import os, numpy as np\nresult = df.eval('a + b').sum()", None),
            ("def f():\n    from urllib.request import urlopen", Some(Reason::NetworkDenied)),
            ("import subprocess", Some(Reason::ProcessDenied)),
            ("result = (", Some(Reason::SyntaxError)),
            ("# nothing", Some(Reason::EmptyResult)),
        ] {
            assert_eq!(refusal(&Program::Python(source.into())), reason, "{source}");
        }
    }

    #[test]
    fn nesting_that_can_be_read_in_two_ways_at_each_level_is_refused() {
        for opening in ["CAST(", "POSITION(", "NOT (", "a IN (("] {
            let query = format!("SELECT {}a FROM orders", opening.repeat(40));
            assert_eq!(refusal(&Program::Sql(query)), Some(Reason::SyntaxError), "{opening}");
        }
    }

    #[test]
    fn the_deepest_programs_that_fit_do_not_overflow_the_stack() {
        assert_eq!(refusal(&Program::Python(format!("result = 1{}", "+1".repeat(32_000)))), None);
        assert_eq!(refusal(&Program::Sql(format!("SELECT 1{}", "+1".repeat(32_000)))), None);
        assert_eq!(refusal(&Program::Python("(".repeat(64_000))), Some(Reason::SyntaxError));
    }
}
