use std::collections::{HashMap, HashSet};

use ruff_python_ast::visitor::{Visitor, walk_expr, walk_stmt};
use ruff_python_ast::{Expr, Number, Operator, Stmt, UnaryOp};
use sonde_protocol::Value;

use super::Stated;

/// Calls that give back what they are given.
const WRAPPERS: [&str; 10] = ["round", "float", "int", "str", "abs", "dict", "list", "DataFrame", "Series", "array"];

pub fn stated(source: &str) -> Option<Stated> {
    let module = ruff_python_parser::parse_module(source).ok()?;
    let mut flow = Flow { data: vec!["df", "tables"], ..Flow::default() };
    flow.visit_body(module.suite());
    let (mut open, mut values) = (flow.answers.clone(), Vec::new());
    // Names may refer to each other in a circle, or many times over.
    let mut seen = HashSet::new();
    while let Some(expression) = open.pop() {
        if !seen.insert(std::ptr::from_ref(expression)) {
            continue;
        }
        values.extend(flow.number(expression, 12).map(Value::from));
        match expression {
            Expr::StringLiteral(text) => values.push(text.value.to_str().into()),
            Expr::FString(text) => {
                values.extend(text.value.elements().filter_map(|part| Some(Value::from(&*part.as_literal()?.value))))
            }
            _ => open.extend(flow.parts(expression)),
        }
    }
    Some(Stated { values, uses_data: flow.uses_data, ..Stated::default() })
}

#[derive(Default)]
struct Flow<'a> {
    /// What is assigned to `result` or into it, or returned.
    answers: Vec<&'a Expr>,
    /// Each name's value, or None if it is set more than once.
    names: HashMap<&'a str, Option<&'a Expr>>,
    /// The names that still hold the given data.
    data: Vec<&'a str>,
    uses_data: bool,
}

impl<'a> Flow<'a> {
    /// The expressions whose values become this one's, or parts of it.
    fn parts(&self, expression: &'a Expr) -> Vec<&'a Expr> {
        match expression {
            Expr::Name(name) => self.names.get(name.id.as_str()).copied().flatten().into_iter().collect(),
            Expr::Dict(dict) => dict.iter_values().collect(),
            Expr::List(list) => list.elts.iter().collect(),
            Expr::Tuple(tuple) => tuple.elts.iter().collect(),
            Expr::Call(call) => {
                let name = match &*call.func {
                    Expr::Name(name) => name.id.as_str(),
                    Expr::Attribute(attribute) => attribute.attr.as_str(),
                    _ => "",
                };
                let is_method = name == "round" && !call.func.is_name_expr();
                let named = call.arguments.keywords.iter().filter(|_| name == "dict").map(|keyword| &keyword.value);
                call.arguments
                    .args
                    .first()
                    .into_iter()
                    .chain(named)
                    .filter(|_| WRAPPERS.contains(&name) && !is_method)
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    fn number(&self, expression: &'a Expr, depth: u8) -> Option<f64> {
        let inner = |expression| self.number(expression, depth.checked_sub(1)?);
        match expression {
            Expr::NumberLiteral(literal) => match &literal.value {
                Number::Int(whole) => whole.to_string().parse().ok(),
                Number::Float(real) => Some(*real),
                Number::Complex { .. } => None,
            },
            Expr::UnaryOp(unary) if unary.op == UnaryOp::USub => Some(-inner(&unary.operand)?),
            Expr::BinOp(binary) => {
                let (left, right) = (inner(&binary.left)?, inner(&binary.right)?);
                Some(match binary.op {
                    Operator::Add => left + right,
                    Operator::Sub => left - right,
                    Operator::Mult => left * right,
                    Operator::FloorDiv => (left / right).floor(),
                    Operator::Mod => left - right * (left / right).floor(),
                    Operator::Pow => left.powf(right),
                    _ => left / right,
                })
            }
            Expr::Name(_) => inner(self.parts(expression).first()?),
            _ => None,
        }
    }
}

impl<'a> Visitor<'a> for Flow<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        if let Stmt::FunctionDef(function) = statement
            && function.name.as_str() == "analyze"
        {
            self.data.extend(function.parameters.iter().map(|parameter| parameter.name().as_str()));
        }
        let assigned = statement.as_assign_stmt().and_then(|own| Some((own.targets.first()?, &*own.value)));
        let name = assigned.and_then(|(target, _)| target.as_name_expr()).map(|name| name.id.as_str());
        let is_first = name.is_some_and(|name| !self.names.contains_key(name));
        walk_stmt(self, statement);
        if let Some((target, value)) = assigned {
            self.names.extend(name.filter(|_| is_first).map(|name| (name, Some(value))));
            self.data.retain(|own| Some(*own) != name);
            let whole = target.as_subscript_expr().map_or(target, |entry| &entry.value);
            self.answers.extend(whole.as_name_expr().filter(|name| name.id == "result").map(|_| value));
        }
        if let Stmt::AugAssign(change) = statement
            && change.target.as_name_expr().is_some_and(|name| name.id == "result")
        {
            self.answers.clear();
        }
        self.answers.extend(
            statement.as_function_def_stmt().and_then(|own| own.body.last()?.as_return_stmt()?.value.as_deref()),
        );
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression.as_name_expr() {
            Some(name) if name.ctx.is_store() => drop(self.names.insert(name.id.as_str(), None)),
            Some(name) => self.uses_data |= self.data.contains(&name.id.as_str()),
            None => walk_expr(self, expression),
        }
    }
}
