//! Rewrites or refuses what DataFusion would answer with a wrong number and no error, and adds a few usual names.

use std::ops::ControlFlow::{self, Break, Continue};

use datafusion::common::{Result, not_impl_err};
use datafusion::prelude::SessionConfig;
use datafusion::sql::parser::Statement;
use datafusion::sql::sqlparser::ast::{
    self, BinaryOperator, CastKind, DataType, ExactNumberInfo, Expr, Function, FunctionArg, FunctionArgExpr,
    FunctionArguments, Ident, JoinConstraint, JoinOperator, OrderByKind, Query, Select, SelectItem, SetExpr,
    SetOperator, SetQuantifier, TimezoneInfo, UnaryOperator, VisitMut, VisitorMut,
};

const SYNONYMS: [(&str, &str); 4] =
    [("strftime", "to_char"), ("date", "to_date"), ("variance", "var_samp"), ("ceiling", "ceil")];

/// Breaks with the reason for a refusal.
type Visited = ControlFlow<&'static str>;

pub fn settings() -> SessionConfig {
    // One partition keeps the order of the rows, and so gives the same sums each time.
    let mut settings = SessionConfig::new().with_target_partitions(1);
    let parser = &mut settings.options_mut().sql_parser;
    parser.enable_ident_normalization = false;
    parser.enable_subquery_sort_elimination = false;
    // Or the "highest" of a column with a gap would be the gap.
    parser.default_null_ordering = "nulls_last".into();
    settings
}

/// `flags` are the names of the boolean columns.
pub fn adapt(statement: &mut Statement, flags: &[String]) -> Result<()> {
    let Statement::Statement(statement) = statement else { return not_impl_err!("SQL must be one query") };
    if let ast::Statement::Query(query) = &mut **statement {
        name_columns(&mut query.body);
    }
    statement.visit(&mut Adapter { flags }).break_value().map_or(Ok(()), |message| not_impl_err!("{message}"))
}

/// A computed column is called as it was written, and not as `sum(data.n) / Int64(2)`.
fn name_columns(body: &mut SetExpr) {
    match body {
        SetExpr::Select(select) => {
            for item in &mut select.projection {
                if let SelectItem::UnnamedExpr(expr) = item
                    && !matches!(expr, Expr::Identifier(_) | Expr::CompoundIdentifier(_))
                {
                    let alias = Ident::with_quote('"', expr.to_string().replace('"', ""));
                    *item = SelectItem::ExprWithAlias { expr: expr.clone(), alias };
                }
            }
        }
        SetExpr::SetOperation { left, .. } => name_columns(left),
        SetExpr::Query(query) => name_columns(&mut query.body),
        _ => {}
    }
}

struct Adapter<'a> {
    flags: &'a [String],
}

impl VisitorMut for Adapter<'_> {
    type Break = &'static str;

    fn pre_visit_query(&mut self, query: &mut Query) -> Visited {
        order_by_alias(query);
        check_sets(&query.body)
    }

    fn pre_visit_select(&mut self, select: &mut Select) -> Visited {
        use JoinOperator::{FullOuter, Left, LeftOuter, Right, RightOuter};
        let takes_all = select.projection.iter().any(|item| matches!(item, SelectItem::Wildcard(_)));
        let loses_key = select.from.iter().flat_map(|from| &from.joins).any(|join| match &join.join_operator {
            Left(_) | LeftOuter(_) if !takes_all => false,
            Left(by) | LeftOuter(by) | Right(by) | RightOuter(by) | FullOuter(by) => {
                matches!(by, JoinConstraint::Using(_) | JoinConstraint::Natural)
            }
            _ => false,
        });
        if loses_key {
            Break("write this outer join with ON, and say which table's key to select")
        } else {
            Continue(())
        }
    }

    fn post_visit_expr(&mut self, expression: &mut Expr) -> Visited {
        match expression {
            Expr::Cast { data_type, .. } => widen(data_type),
            Expr::Function(function) => return self.adapt_call(function),
            // So that its comparisons are like any other.
            Expr::Between { expr, negated, low, high } => {
                let binary = |left, op, right| Box::new(Expr::BinaryOp { left, op, right });
                let from = binary(expr.clone(), BinaryOperator::GtEq, low.clone());
                let expr = binary(from, BinaryOperator::And, binary(expr.clone(), BinaryOperator::LtEq, high.clone()));
                *expression = if *negated { Expr::UnaryOp { op: UnaryOperator::Not, expr } } else { *expr };
            }
            _ => {}
        }
        Continue(())
    }
}

impl Adapter<'_> {
    fn adapt_call(&self, function: &mut Function) -> Visited {
        let FunctionArguments::List(list) = &mut function.args else { return Continue(()) };
        let written = function.name.to_string().to_lowercase();
        let name = SYNONYMS.iter().find(|(synonym, _)| *synonym == written).map_or(&*written, |(_, name)| name);
        match (name, &mut list.args[..]) {
            ("sum" | "avg", [FunctionArg::Unnamed(FunctionArgExpr::Expr(term))]) if self.is_flag(term) => {
                let (expr, data_type) = (Box::new(term.clone()), DataType::DoublePrecision);
                *term = Expr::Cast { kind: CastKind::Cast, expr, data_type, format: None };
            }
            // 'YYYY-MM' would give those very letters for each day.
            ("to_char" | "date_format" | "to_date" | "to_timestamp", [_, pattern])
                if !pattern.to_string().contains('%') =>
            {
                return Break("a date's pattern comes second, and is written like '%Y-%m-%d'");
            }
            _ => {}
        }
        if name != written {
            function.name = vec![Ident::new(name)].into();
        }
        Continue(())
    }

    fn is_flag(&self, expression: &Expr) -> bool {
        use BinaryOperator::{And, Eq, Gt, GtEq, Lt, LtEq, NotEq, Or};
        match expression {
            Expr::Identifier(name) => self.flags.contains(&name.value),
            Expr::CompoundIdentifier(parts) => parts.last().is_some_and(|name| self.flags.contains(&name.value)),
            Expr::Nested(inner) => self.is_flag(inner),
            Expr::BinaryOp { op, .. } => matches!(op, And | Or | Eq | NotEq | Gt | GtEq | Lt | LtEq),
            _ => matches!(expression, Expr::IsNull(_) | Expr::IsNotNull(_) | Expr::InList { .. } | Expr::Like { .. }),
        }
    }
}

/// In `sum(n) AS n … ORDER BY sum(n)`, the last `n` would be taken for the alias.
fn order_by_alias(query: &mut Query) {
    let (SetExpr::Select(select), Some(order)) = (&*query.body, &mut query.order_by) else { return };
    let OrderByKind::Expressions(keys) = &mut order.kind else { return };
    for key in keys.iter_mut().filter(|key| !matches!(key.expr, Expr::Identifier(_) | Expr::Value(_))) {
        let alias = select.projection.iter().find_map(|item| match item {
            SelectItem::ExprWithAlias { expr, alias } if *expr == key.expr => Some(alias),
            _ => None,
        });
        if let Some(alias) = alias {
            key.expr = Expr::Identifier(alias.clone());
        }
    }
}

fn check_sets(body: &SetExpr) -> Visited {
    let SetExpr::SetOperation { op, set_quantifier, left, right } = body else { return Continue(()) };
    if *op != SetOperator::Union && *set_quantifier == SetQuantifier::All {
        return Break("EXCEPT and INTERSECT do not take ALL");
    }
    check_sets(left)?;
    check_sets(right)
}

/// These would round a float to seven digits, wrap a product around, or end before the year 9999.
fn widen(kind: &mut DataType) {
    use DataType::{
        BigInt, Decimal, DoublePrecision, Float, Int, Integer, Numeric, Real, SmallInt, Timestamp, TinyInt,
    };
    match kind {
        Float(_) | Real | Numeric(ExactNumberInfo::None) | Decimal(ExactNumberInfo::None) => *kind = DoublePrecision,
        Int(_) | Integer(_) | SmallInt(_) | TinyInt(_) => *kind = BigInt(None),
        Timestamp(digits @ None, TimezoneInfo::None) => *digits = Some(6),
        _ => {}
    }
}
