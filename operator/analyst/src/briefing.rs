//! All that a model is shown of the data. Under *schema only*, this is where values are held back.

use std::collections::HashSet;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use sonde_protocol::{
    Approach, ColumnProfile, ColumnType, Facts, Failure, MASK, Output, Program, Reason, Role, Snapshot, TableProfile,
    Value, head, masked, tail,
};

use crate::gather::MAX_TABLES;
use crate::prompts::{literal, quoted};
use crate::text::citable;
use crate::{Embed, Run, sketch};

const MAX_COLUMNS: usize = 300;
/// Past this many columns, each gets its name and type only.
const MAX_DETAILED_COLUMNS: usize = 80;
const MAX_TURNS: usize = 6;
const MAX_RECALLED_FACTS: usize = 20;
/// What the harness, pandas, scipy and SQL call things that a program leaves unnamed.
const USUAL_NAMES: &str = "result value index key count len sum avg mean std min max proportion 25% 50% 75% \
    statistic pvalue correlation slope intercept rvalue stderr intercept_stderr df dof low high const True False \
    Monday Tuesday Wednesday Thursday Friday Saturday Sunday \
    January February March April May June July August September October November December";
/// A small number, or a period as pandas spells it.
static PLAIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\d{1,4}|(\d{4})?-?[QW]\d\d?)$").expect("the pattern is valid"));

/// What a run needs to know beside its question.
#[derive(Clone, Copy)]
pub struct Briefing<'a> {
    pub snapshot: &'a Snapshot,
    pub approach: Approach,
    /// SQL runs on the source's own Postgres.
    pub is_live: bool,
    pub embedder: &'a dyn Embed,
}

/// An earlier question of a conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub question: String,
    pub program: Option<Program>,
    /// None if it failed, or if the data has changed since.
    pub output: Option<Output>,
}

impl Run {
    /// The conversation that a follow-up to this run continues.
    pub fn turns(&self) -> Vec<Turn> {
        let output = self.output().cloned();
        let own = Turn {
            question: self.question.text.clone(),
            program: output.as_ref().and(self.program()).cloned(),
            output,
        };
        self.earlier.iter().cloned().chain([own]).tail(MAX_TURNS).collect()
    }
}

/// A briefing, as one model may see it.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub briefing: Briefing<'a>,
    pub shows_values: bool,
}

impl View<'_> {
    pub fn new<'a>(briefing: Briefing<'a>, model: &impl sonde_llm::Chat) -> View<'a> {
        View { briefing, shows_values: !model.is_schema_only() }
    }

    /// `values`, with what `data.md` needs to describe the named tables, or else the largest.
    pub fn with_data(&self, names: &[String], mut values: Json) -> Json {
        let Snapshot { profile, screening, .. } = self.briefing.snapshot;
        let all = profile.tables.iter().enumerate();
        let tables = match names {
            [] => all.k_largest_by_key(MAX_TABLES, |(_, table)| table.rows).sorted_by_key(|own| own.0).collect_vec(),
            _ => all.filter(|(_, table)| names.contains(&table.name)).collect(),
        };
        let is_detailed = tables.iter().map(|(_, table)| table.columns.len()).sum::<usize>() <= MAX_DETAILED_COLUMNS;
        let joins = tables.iter().flat_map(|&(index, table)| {
            let links = screening.meanings.get(index).into_iter().flat_map(|meaning| &meaning.links);
            links
                .filter(|link| tables.iter().any(|(_, parent)| parent.name == link.table))
                .map(|link| [&table.name, &link.from, &link.table, &link.to].map(|name| quoted(name)))
        });
        values["joins"] = json!(joins.collect_vec());
        values["tables"] = tables.iter().map(|(_, table)| self.table(table, is_detailed)).collect();
        values["has_many"] = (profile.tables.len() > 1).into();
        values["description"] = self.description(profile.description.as_deref()).into();
        values
    }

    /// The same for a run, with its question and what went before it.
    pub fn of_run(&self, run: &Run, mut values: Json) -> Json {
        values["question"] = run.question.text.as_str().into();
        values["columns"] = run.question.columns.iter().map(|name| quoted(name)).collect();
        values["earlier"] = run.earlier.iter().map(|turn| self.turn(turn)).collect();
        self.with_data(&run.tables, values)
    }

    fn description(&self, text: Option<&str>) -> Option<String> {
        text.filter(|_| self.briefing.approach.descriptions).map(|text| quoted(&head(text, 400)))
    }

    fn table(&self, table: &TableProfile, is_detailed: bool) -> Json {
        let columns =
            table.columns.iter().take(MAX_COLUMNS).map(|column| self.column(column, is_detailed)).collect_vec();
        let rows = if self.shows_values { self.briefing.approach.sample_rows.into() } else { 0 };
        let sample =
            table.sample.rows.iter().take(rows).map(|row| row.iter().take(MAX_COLUMNS).map(literal).join(", "));
        json!({
            "name": quoted(&table.name), "rows": table.rows, "description": self.description(table.description.as_deref()),
            "columns": columns, "sample": sample.collect_vec(),
        })
    }

    fn column(&self, column: &ColumnProfile, is_detailed: bool) -> String {
        let mut parts = vec![column.kind.to_string()];
        if self.shows_values && is_detailed && !column.sensitive && column.distinct > 0 {
            let examples = |count| column.commonest.iter().take(count).map(|common| literal(&common.value)).join(", ");
            parts.extend(match column.kind {
                _ if column.role == Role::Category && column.distinct <= 6 => Some(format!("one of {}", examples(6))),
                ColumnType::String if column.commonest.is_empty() => Some(format!("such as {}", literal(&column.min))),
                ColumnType::String => Some(format!("such as {}", examples(2))),
                _ if column.role == Role::Id => None,
                _ => Some(format!("{} to {}", literal(&column.min), literal(&column.max))),
            });
        }
        parts.extend((is_detailed && column.nulls > 0).then(|| "some missing".into()));
        parts.extend(self.description(column.description.as_deref()));
        format!("{}: {}", quoted(&column.name), parts.join(", "))
    }

    /// Sonde's own questions and recipes may name a segment by its label.
    pub fn question(&self, text: &str, program: Option<&Program>) -> String {
        match program {
            Some(Program::Recipe(recipe)) if !self.shows_values => {
                quoted(&format!("{}: {}", <&str>::from(&recipe.analysis), recipe.columns().join(", ")))
            }
            _ => quoted(text),
        }
    }

    fn turn(&self, turn: &Turn) -> Json {
        let program =
            turn.program.as_ref().filter(|program| self.shows_values || !matches!(program, Program::Recipe(_)));
        let facts = turn
            .output
            .iter()
            .flat_map(|output| self.facts(&citable(output), turn.program.as_ref()))
            .take(MAX_RECALLED_FACTS);
        json!({
            "question": self.question(&turn.question, turn.program.as_ref()),
            "language": program.map(Program::language),
            "program": program.map(|program| head(&program.text(), 3000).replace("</", "<\\/")),
            "facts": facts.collect_vec(),
        })
    }

    fn personal(&self) -> Vec<&str> {
        let columns = self.briefing.snapshot.profile.tables.iter().flat_map(|table| &table.columns);
        columns.filter(|column| column.sensitive).map(|column| column.name.as_str()).collect()
    }

    /// Then any text that comes out of the program may be such a value, under another name.
    pub fn names_personal(&self, program: &Program) -> bool {
        let text = program.text().to_lowercase();
        self.personal().iter().any(|name| text.contains(&name.to_lowercase()))
    }

    /// The texts that are surely not personal, if others from this program may be. Python can reach a column without
    /// naming it, and a group's label can become a fact's name.
    fn harmless(&self, program: &Program) -> Option<Harmless> {
        let may_be_personal = match program {
            Program::Recipe(_) => false,
            Program::Sql(_) => self.names_personal(program),
            Program::Python(_) => !self.personal().is_empty(),
        };
        may_be_personal.then(|| {
            let columns = self.briefing.snapshot.profile.tables.iter().flat_map(|table| &table.columns);
            let listed = columns.flat_map(|column| {
                let commonest = column.commonest.iter().filter(|_| !column.sensitive);
                commonest.map(|common| common.value.to_string()).chain([column.name.clone()])
            });
            Harmless {
                program: program.text(),
                listed: listed.chain(USUAL_NAMES.split(' ').map(str::to_owned)).collect(),
            }
        })
    }

    /// Names and values. A model cites facts by name, so it loses little by not seeing a personal value.
    pub fn facts(&self, facts: &Facts, program: Option<&Program>) -> Vec<(String, String)> {
        let personal = self.personal();
        let hides_text = program.is_some_and(|program| self.names_personal(program));
        let harmless = program.and_then(|program| self.harmless(program));
        let is_harmless = |text: &str| harmless.as_ref().is_none_or(|harmless| harmless.has(text));
        let show = |name: &str, value: &Value| {
            let (column, text) = (name.split('[').next().unwrap_or(name), masked(&value.to_string()));
            match value {
                _ if personal.iter().any(|own| own.eq_ignore_ascii_case(column)) => quoted(MASK),
                Value::Text(own) if hides_text || !is_harmless(own) => quoted(MASK),
                Value::Text(_) | Value::Integer(_) if text != value.to_string() => literal(&text.into()),
                _ => literal(value),
            }
        };
        let shown = facts.iter().filter(|(name, _)| self.shows_values && masked(name) == **name && is_harmless(name));
        shown.map(|(name, value)| (quoted(name).trim_matches('"').to_owned(), show(name, value))).collect()
    }

    /// Whether an insight from this result may have a personal value in it.
    pub fn is_personal(&self, output: &Output, program: Option<&Program>) -> bool {
        let facts = citable(output);
        let shown = Self { shows_values: true, ..*self }.facts(&facts, program);
        shown.len() < facts.len() || shown.iter().any(|(_, value)| value.contains(MASK))
    }

    /// A message or a traceback may quote a cell: of a column that the program names, or of any that it failed to convert.
    pub fn failure(&self, failure: &Failure, has_run: bool, program: &Program) -> Json {
        let may_be_personal = match failure.reason {
            Reason::TypeError => !self.personal().is_empty(),
            Reason::UnknownTable | Reason::SyntaxError => false,
            Reason::UnknownColumn if matches!(program, Program::Sql(_)) => false,
            // A key that is not found may be a cell.
            Reason::UnknownColumn if self.harmless(program).is_some_and(|own| !own.has_quotes(&failure.message)) => {
                true
            }
            _ => self.names_personal(program),
        };
        if has_run && (!self.shows_values || may_be_personal) {
            return json!({"reason": failure.reason});
        }
        let traceback = tail(&masked(&failure.traceback), 1200).replace("</", "<\\/");
        json!({"reason": failure.reason, "message": quoted(&masked(&failure.message)), "traceback": traceback})
    }
}

struct Harmless {
    program: String,
    listed: HashSet<String>,
}

impl Harmless {
    fn has_quotes(&self, message: &str) -> bool {
        message.split(['\'', '"']).skip(1).step_by(2).all(|quote| self.has(quote))
    }

    /// A name such as `total.east`, `total[2]` or `mean_east` is harmless if each of its parts is.
    fn has(&self, text: &str) -> bool {
        let is_known = |part: &str| {
            self.listed.contains(part)
                || self.program.contains(part)
                || PLAIN.is_match(part)
                || sketch::day(&part.into()).is_some()
        };
        let is_joined = |part: &str| {
            part.match_indices(['_', ' '])
                .take(8)
                .any(|(at, _)| self.program.contains(&part[..=at]) && is_known(&part[at + 1..]))
        };
        let mut parts = text.splitn(4, ['.', '[']).map(|part| part.trim_end_matches(']'));
        is_known(text) || parts.all(|part| is_known(part) || is_joined(part))
    }
}
