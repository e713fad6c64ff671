use std::ops::ControlFlow;

use itertools::Itertools;
use sonde_protocol::{Failure, Profile, Reason};
use sqlparser::ast::{Query, Statement, TableFactor, Visit, Visitor};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::Parser;

pub fn check(query: &str, profile: &Profile) -> Result<(), Failure> {
    let statements = Parser::parse_sql(&GenericDialect, query)
        .map_err(|error| Failure::new(Reason::SyntaxError, error.to_string()))?;
    let [Statement::Query(query)] = &statements[..] else { return Err(not_a_query()) };
    let mut known = profile.tables.iter().map(|table| table.name.clone()).collect_vec();
    if known.len() == 1 {
        known.push("data".into());
    }
    query.visit(&mut Tables { known }).break_value().map_or(Ok(()), Err)
}

fn not_a_query() -> Failure {
    Failure::new(Reason::Rejected, "SQL must be one read-only query")
}

struct Tables {
    known: Vec<String>,
}

impl Visitor for Tables {
    type Break = Failure;

    fn pre_visit_statement(&mut self, _: &Statement) -> ControlFlow<Failure> {
        ControlFlow::Break(not_a_query())
    }

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<Failure> {
        self.known
            .extend(query.with.iter().flat_map(|with| &with.cte_tables).map(|table| table.alias.name.value.clone()));
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, table: &TableFactor) -> ControlFlow<Failure> {
        let TableFactor::Table { name, args, .. } = table else { return ControlFlow::Continue(()) };
        let own = name.0.last().and_then(|part| part.as_ident()).map_or("", |name| &name.value);
        if args.is_some() {
            ControlFlow::Break(Failure::new(
                Reason::Rejected,
                format!("{name} is a table function, and SQL may read only the Dataset's tables"),
            ))
        } else if self.known.iter().any(|known| known.eq_ignore_ascii_case(own)) {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(Failure::new(
                Reason::UnknownTable,
                format!("there is no table {own:?}; the tables are {}", self.known.join(", ")),
            ))
        }
    }
}
