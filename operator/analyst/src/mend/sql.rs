use std::ops::ControlFlow;

use itertools::Itertools;
use sonde_protocol::Profile;
use sqlparser::ast::{Expr, Ident, ObjectName, ObjectNamePart, VisitMut, VisitorMut};
use sqlparser::dialect::GenericDialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, Tokenizer};

/// Spells and quotes each name as the data has it. None if there is nothing to change.
pub fn mended(query: &str, profile: &Profile) -> Option<String> {
    let tokens = Tokenizer::new(&GenericDialect, query).tokenize().ok()?;
    let pairs = tokens.iter().filter(|token| !matches!(token, Token::Whitespace(_))).tuple_windows();
    let aliases = pairs.filter_map(|pair| match pair {
        (Token::Word(first), Token::Word(alias)) if first.keyword == Keyword::AS => Some(alias.value.as_str()),
        _ => None,
    });
    let mut names = Names {
        tables: profile.tables.iter().map(|table| table.name.as_str()).collect(),
        columns: profile.tables.iter().flat_map(|table| &table.columns).map(|column| column.name.as_str()).collect(),
        aliases: aliases.collect(),
    };
    let written = Parser::parse_sql(&GenericDialect, query).ok()?;
    let mut statements = written.clone();
    let _never_breaks = statements.visit(&mut names);
    (statements != written).then(|| statements.iter().join("; "))
}

struct Names<'a> {
    tables: Vec<&'a str>,
    columns: Vec<&'a str>,
    aliases: Vec<&'a str>,
}

fn respell(name: &mut Ident, known: &[&str]) {
    let alike = known.iter().filter(|own| own.eq_ignore_ascii_case(&name.value)).unique();
    if let Ok(&own) = alike.exactly_one()
        && (own != name.value || own.contains(char::is_uppercase))
    {
        *name = Ident::with_quote('"', own);
    }
}

impl VisitorMut for Names<'_> {
    type Break = ();

    fn pre_visit_relation(&mut self, relation: &mut ObjectName) -> ControlFlow<()> {
        if let [ObjectNamePart::Identifier(name)] = &mut relation.0[..] {
            respell(name, &self.tables);
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expression: &mut Expr) -> ControlFlow<()> {
        match expression {
            Expr::Identifier(name) if !self.aliases.contains(&name.value.as_str()) => respell(name, &self.columns),
            Expr::CompoundIdentifier(parts) => {
                if let [table, column] = &mut parts[..] {
                    if !self.aliases.contains(&table.value.as_str()) {
                        respell(table, &self.tables);
                    }
                    respell(column, &self.columns);
                }
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}
