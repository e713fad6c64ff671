use ruff_python_ast::Stmt;
use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use sonde_protocol::{Failure, Reason};

const NETWORK: [&str; 9] =
    ["socket", "ssl", "urllib.request", "http.client", "requests", "httpx", "aiohttp", "ftplib", "smtplib"];
const PROCESSES: [&str; 3] = ["subprocess", "multiprocessing", "pty"];

pub fn check(source: &str) -> Result<(), Failure> {
    let module = ruff_python_parser::parse_module(source).map_err(|error| {
        let before = &source[..source.floor_char_boundary(error.location.start().to_usize())];
        let line = before.matches('\n').count();
        let failure = Failure::new(Reason::SyntaxError, format!("line {}: {}", line + 1, error.error));
        let text = source.lines().nth(line).unwrap_or_default();
        Failure {
            traceback: format!("  File \"program.py\", line {}\n    {text}\nSyntaxError: {}", line + 1, error.error),
            ..failure
        }
    })?;
    if module.suite().is_empty() {
        return Err(Failure::new(Reason::EmptyResult, "the program is empty"));
    }
    let mut imports = Imports(Vec::new());
    imports.visit_body(module.suite());
    imports.0.iter().try_for_each(|module| {
        let is_in = |list: &[&str]| {
            list.iter()
                .any(|known| module.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
        };
        if is_in(&NETWORK) {
            Err(Failure::new(
                Reason::NetworkDenied,
                format!("the program imports {module}, but programs have no network"),
            ))
        } else if is_in(&PROCESSES) {
            Err(Failure::new(
                Reason::ProcessDenied,
                format!("the program imports {module}, but programs cannot start processes"),
            ))
        } else {
            Ok(())
        }
    })
}

struct Imports(Vec<String>);

impl StatementVisitor<'_> for Imports {
    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Import(import) => self.0.extend(import.names.iter().map(|alias| alias.name.to_string())),
            Stmt::ImportFrom(import) => {
                let module = import.module.as_ref().map_or("", |module| module.as_str());
                self.0.extend(import.names.iter().map(|alias| format!("{module}.{}", alias.name)));
            }
            _ => walk_stmt(self, statement),
        }
    }
}
