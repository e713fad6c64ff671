use std::ops::ControlFlow;

use sonde_protocol::Value;
use sqlparser::ast::{self, BinaryOperator, Expr, Query, SelectItem, SetExpr, UnaryOperator, Visit, Visitor};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::Parser;

use super::Stated;

pub fn stated(query: &str) -> Option<Stated> {
    let mut stated = Stated::default();
    let _never_breaks = Parser::parse_sql(&GenericDialect, query).ok()?.visit(&mut stated);
    Some(stated)
}

impl Visitor for Stated {
    type Break = ();

    fn pre_visit_relation(&mut self, _: &ast::ObjectName) -> ControlFlow<()> {
        self.uses_data = true;
        ControlFlow::Continue(())
    }

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        self.values.extend(selected(&query.body).into_iter().filter_map(constant));
        ControlFlow::Continue(())
    }
}

fn selected(body: &SetExpr) -> Vec<&Expr> {
    match body {
        SetExpr::Select(select) => select
            .projection
            .iter()
            .filter_map(|item| match item {
                // `EXISTS (SELECT 1 ...)` states nothing.
                SelectItem::UnnamedExpr(expr) if expr.to_string() == "1" => None,
                SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } => Some(expr),
                _ => None,
            })
            .collect(),
        SetExpr::SetOperation { left, right, .. } => [selected(left), selected(right)].concat(),
        _ => Vec::new(),
    }
}

fn constant(expression: &Expr) -> Option<Value> {
    let number = |expression| constant(expression)?.as_number();
    match expression {
        Expr::Value(value) => match &value.value {
            ast::Value::Number(digits, _) => digits.parse::<f64>().ok().map(Value::from),
            other => other.clone().into_string().map(Value::Text),
        },
        Expr::Nested(inner) | Expr::Cast { expr: inner, .. } => constant(inner),
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => Some((-number(expr)?).into()),
        Expr::BinaryOp { left, op, right } => {
            let (left, right) = (number(left)?, number(right)?);
            Some(Value::from(match op {
                BinaryOperator::Plus => left + right,
                BinaryOperator::Minus => left - right,
                BinaryOperator::Multiply => left * right,
                BinaryOperator::Modulo => left % right,
                _ => left / right,
            }))
        }
        _ => None,
    }
}
