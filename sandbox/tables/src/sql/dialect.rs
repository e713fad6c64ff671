//! Where Sonde's SQL departs from DataFusion's: mostly where that would give a wrong number and no error.

use std::ops::ControlFlow;

use datafusion::common::{Result, not_impl_err};
use datafusion::prelude::SessionConfig;
use datafusion::sql::parser::Statement;
use datafusion::sql::sqlparser::ast::{
    self, BinaryOperator, CastKind, DataType, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, Ident,
    SelectItem, SetExpr, TimezoneInfo, Value, visit_expressions_mut,
};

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
    let refusal = visit_expressions_mut(statement, |expression| {
        match expression {
            Expr::BinaryOp { op: BinaryOperator::Divide, right, .. } => make_float(right),
            Expr::BinaryOp { op: BinaryOperator::BitwiseXor, .. } => {
                return ControlFlow::Break("^ is no power here; write power(a, b)");
            }
            // A date would drop them.
            Expr::BinaryOp { left, op: BinaryOperator::Plus | BinaryOperator::Minus, right }
                if has_hours(right) && !matches!(**left, Expr::Interval(_)) =>
            {
                cast(left, DataType::Timestamp(Some(6), TimezoneInfo::None))
            }
            Expr::BinaryOp { left, right, .. } if is_flag(left, flags) && is_number(right) => make_float(left),
            Expr::Cast { data_type, .. } => widen(data_type),
            Expr::Function(function) => return adapt_call(function, flags),
            _ => {}
        }
        ControlFlow::Continue(())
    });
    refusal.break_value().map_or(Ok(()), |message| not_impl_err!("{message}"))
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

fn has_hours(expression: &Expr) -> bool {
    let Expr::Interval(interval) = expression else { return false };
    let spelled = interval.to_string().to_lowercase();
    ["hour", "min", "sec", ":"].iter().any(|unit| spelled.contains(unit))
}

fn make_float(expression: &mut Expr) {
    cast(expression, DataType::DoublePrecision);
}

fn cast(expression: &mut Expr, data_type: DataType) {
    let expr = Box::new(std::mem::replace(expression, Expr::value(Value::Null)));
    *expression = Expr::Cast { kind: CastKind::Cast, expr, data_type, format: None };
}

fn is_number(expression: &Expr) -> bool {
    matches!(expression, Expr::Value(own) if matches!(own.value, Value::Number(..)))
}

fn is_flag(expression: &Expr, flags: &[String]) -> bool {
    use BinaryOperator::{And, Eq, Gt, GtEq, Lt, LtEq, NotEq, Or};
    match expression {
        Expr::Identifier(name) => flags.contains(&name.value),
        Expr::CompoundIdentifier(parts) => parts.last().is_some_and(|name| flags.contains(&name.value)),
        Expr::Nested(inner) => is_flag(inner, flags),
        Expr::BinaryOp { op, .. } => matches!(op, And | Or | Eq | NotEq | Gt | GtEq | Lt | LtEq),
        _ => matches!(expression, Expr::IsNull(_) | Expr::IsNotNull(_) | Expr::InList { .. } | Expr::Like { .. }),
    }
}

/// 32 bits would round a float to seven digits, and let a product of integers wrap around.
fn widen(kind: &mut DataType) {
    match kind {
        DataType::Float(_) | DataType::Real => *kind = DataType::DoublePrecision,
        DataType::Int(_) | DataType::Integer(_) | DataType::SmallInt(_) | DataType::TinyInt(_) => {
            *kind = DataType::BigInt(None);
        }
        _ => {}
    }
}

fn adapt_call(function: &mut Function, flags: &[String]) -> ControlFlow<&'static str> {
    use FunctionArg::Unnamed;
    let FunctionArguments::List(list) = &mut function.args else { return ControlFlow::Continue(()) };
    match (&*function.name.to_string().to_lowercase(), &mut list.args[..]) {
        ("sum" | "avg", [Unnamed(FunctionArgExpr::Expr(term))]) if is_flag(term, flags) => make_float(term),
        // 'YYYY-MM' would give those very letters for each day.
        ("to_char" | "date_format" | "strftime", [_, pattern]) if !pattern.to_string().contains('%') => {
            return ControlFlow::Break("a date is spelled as in strftime(day, '%Y-%m-%d')");
        }
        ("strftime", _) => function.name = vec![Ident::new("to_char")].into(),
        _ => {}
    }
    ControlFlow::Continue(())
}
