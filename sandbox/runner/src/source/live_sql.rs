//! What SQL may do on a live database.
//!
//! A read-only transaction does not stop a function that has side effects, and a role may be able to read more than
//! the Dataset shows. So a query may call only listed functions, and name only the Dataset's tables, which reach it
//! as common table expressions while the search path is empty.

use std::ops::ControlFlow;

use sonde_protocol::{Failure, Reason};
use sqlparser::ast::{Expr, ObjectName, Query, SetExpr, Statement, TableFactor, Visit, Visitor};
use sqlparser::dialect::PostgreSqlDialect;
use sqlparser::parser::Parser;

const FUNCTIONS: &str = "abs age array_agg array_length array_to_string avg bool_and bool_or btrim cbrt ceil ceiling char_length coalesce concat \
    concat_ws corr count covar_pop covar_samp cume_dist current_date current_timestamp date date_bin date_part date_trunc dense_rank div every \
    exp first_value floor greatest initcap json_agg jsonb_agg jsonb_array_length lag last_value lead least left length ln localtimestamp log \
    log10 lower lpad ltrim make_date make_interval max min mod mode now nth_value ntile nullif percent_rank percentile_cont percentile_disc pi \
    pow power rank regexp_match regexp_replace regr_intercept regr_r2 regr_slope replace reverse right round row row_number rpad rtrim sign \
    split_part sqrt starts_with stddev stddev_pop stddev_samp string_agg strpos substr sum to_char to_date to_number to_timestamp trunc upper \
    var_pop var_samp variance width_bucket";

fn refusal(why: impl std::fmt::Display) -> Failure {
    Failure::new(Reason::Rejected, format!("on a live database, SQL {why}"))
}

/// The query as it was understood, so that what runs is what was checked.
pub fn checked(query: &str) -> Result<String, Failure> {
    let statements = Parser::parse_sql(&PostgreSqlDialect {}, query)
        .map_err(|error| Failure::new(Reason::SyntaxError, error.to_string()))?;
    let [Statement::Query(query)] = &statements[..] else { return Err(refusal("must be one read-only query")) };
    query.visit(&mut Rules).break_value().map_or_else(|| Ok(query.to_string()), Err)
}

struct Rules;

fn require(is_met: bool, why: impl std::fmt::Display) -> ControlFlow<Failure> {
    if is_met { ControlFlow::Continue(()) } else { ControlFlow::Break(refusal(why)) }
}

fn unqualified(name: &ObjectName) -> Option<String> {
    let [part] = &name.0[..] else { return None };
    Some(part.as_ident()?.value.to_lowercase())
}

fn only_selects(body: &SetExpr) -> bool {
    match body {
        SetExpr::Select(select) => select.into.is_none(),
        SetExpr::SetOperation { left, right, .. } => only_selects(left) && only_selects(right),
        other => matches!(other, SetExpr::Query(_) | SetExpr::Values(_)),
    }
}

impl Visitor for Rules {
    type Break = Failure;

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<Failure> {
        require(only_selects(&query.body) && query.locks.is_empty(), "may only select")
    }

    fn pre_visit_table_factor(&mut self, table: &TableFactor) -> ControlFlow<Failure> {
        match table {
            // The catalog is always on the path, and its statistics quote values.
            TableFactor::Table { name, args: None, .. } => require(
                unqualified(name).is_some_and(|name| !name.starts_with("pg_")),
                format!("names the Dataset's tables with no schema, and not {name}"),
            ),
            other => require(
                matches!(other, TableFactor::Derived { .. } | TableFactor::NestedJoin { .. }),
                "may select only from tables and subqueries",
            ),
        }
    }

    fn pre_visit_expr(&mut self, expression: &Expr) -> ControlFlow<Failure> {
        match expression {
            Expr::Function(call) => {
                let is_listed =
                    unqualified(&call.name).is_some_and(|name| FUNCTIONS.split(' ').any(|listed| listed == name));
                require(is_listed, format!("may not call {}", call.name))
            }
            // Postgres reads (x).name as name(x).
            Expr::CompoundFieldAccess { .. } => require(false, "may not select a field or an element of a value"),
            _ => ControlFlow::Continue(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::checked;

    #[test]
    fn analysis_passes_and_each_way_to_a_side_effect_or_another_table_does_not() {
        assert!(checked("WITH t AS (SELECT date_trunc('month', day) m, sum(o.n) n FROM orders o GROUP BY 1) SELECT *, rank() OVER (ORDER BY n) FROM t").is_ok());
        for query in [
            "SELECT pg_sleep(1)",
            "SELECT public.sum(1)",
            "SELECT (1).pg_sleep",
            "SELECT t.pg_sleep FROM generate_series(1, 1) t",
            "SELECT * FROM unnest(ARRAY[1]) t",
            "SELECT * FROM private.salaries",
            "SELECT * FROM pg_stats",
            "SELECT 1 UNION TABLE private.salaries",
            "SELECT 1; SELECT 2",
            "SELECT * FROM orders FOR UPDATE",
            "WITH gone AS (DELETE FROM orders RETURNING 1) SELECT 1",
            "SELECT 1 INTO copy",
            "SELECT 1 ORDER BY set_config('role', 'x', true)",
        ] {
            assert!(checked(query).is_err(), "{query}");
        }
    }
}
