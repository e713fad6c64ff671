use itertools::Itertools;
use ruff_python_ast::visitor::{Visitor, walk_expr};
use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::Ranged;
use sonde_protocol::Profile;

use crate::prompts::quoted;

/// Uses the loaded table in place of a file, and makes the answer of what is only printed.
pub fn mended(source: &str, profile: &Profile) -> Option<String> {
    let (module, mut text) = (ruff_python_parser::parse_module(source).ok()?, source.to_owned());
    let statements = module.suite();
    for assignment in statements.iter().rev().filter_map(Stmt::as_assign_stmt).filter(|_| profile.tables.len() == 1) {
        let reader = assignment.value.as_call_expr().and_then(|call| call.func.as_attribute_expr());
        if reader.is_some_and(|reader| ["read_csv", "read_excel", "read_parquet"].contains(&reader.attr.as_str())) {
            text.replace_range(std::ops::Range::<usize>::from(assignment.value.range()), "df");
        }
    }
    let mut names = Names(Vec::new());
    names.visit_body(statements);
    let has_function =
        statements.iter().filter_map(Stmt::as_function_def_stmt).any(|own| own.name.as_str() == "analyze");
    if has_function || names.0.contains(&"result") {
        return Some(text);
    }
    let shown = statements.iter().filter_map(Stmt::as_expr_stmt).flat_map(|statement| match &*statement.value {
        Expr::Call(call) if call.func.as_name_expr().is_some_and(|name| name.id == "print") => {
            call.arguments.args.iter().collect()
        }
        name @ Expr::Name(_) => vec![name],
        _ => Vec::new(),
    });
    let values = shown.flat_map(|value| match value {
        Expr::FString(text) => {
            text.value.elements().filter_map(|part| Some(&*part.as_interpolation()?.expression)).collect()
        }
        _ if value.is_literal_expr() => Vec::new(),
        _ => vec![value],
    });
    let last = statements
        .last()
        .and_then(Stmt::as_assign_stmt)
        .and_then(|last| last.targets.first())
        .filter(|name| name.is_name_expr());
    let values = values.chain(last).map(|value| &source[value.range()]).unique();
    let entries = values.map(|value| format!("{}: {value}", quoted(value))).join(", ");
    Some(if entries.is_empty() { text } else { format!("{text}\nresult = {{{entries}}}") })
}

struct Names<'a>(Vec<&'a str>);

impl<'a> Visitor<'a> for Names<'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        self.0.extend(expression.as_name_expr().map(|name| name.id.as_str()));
        walk_expr(self, expression);
    }
}
