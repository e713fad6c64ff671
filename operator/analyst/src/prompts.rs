//! Fills in the prompts in `prompts/`, and reads what comes back.

use std::sync::LazyLock;

use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Environment, syntax::SyntaxConfig};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use sonde_llm::Message;
use sonde_protocol::{ColumnProfile, ColumnType, Profile, Role, Value, head};

use crate::spell;

const MAX_TABLES: usize = 15;
const MAX_COLUMNS: usize = 300;
/// Past this many columns, each gets its name and type only.
const MAX_DETAILED_COLUMNS: usize = 80;

static PROMPTS: LazyLock<Environment> = LazyLock::new(|| {
    let mut prompts = Environment::new();
    prompts.set_syntax(
        SyntaxConfig::builder()
            .trim_blocks(true)
            .keep_trailing_newline(true)
            .build()
            .expect("the syntax is the default's"),
    );
    for (name, source) in [
        ("data.md", include_str!("../prompts/data.md")),
        ("propose.md", include_str!("../prompts/propose.md")),
        ("write.md", include_str!("../prompts/write.md")),
        ("correct.md", include_str!("../prompts/correct.md")),
        ("conclude.md", include_str!("../prompts/conclude.md")),
    ] {
        prompts.add_template(name, source).expect("the prompts parse");
    }
    prompts
});

/// What stands above a `---` line is the system's message. It changes least, so a server can reuse its work on it.
pub fn messages(name: &str, values: &Json) -> Vec<Message> {
    let text = PROMPTS.get_template(name).and_then(|prompt| prompt.render(Serde(values))).expect("the prompts render");
    match text.split_once("\n---\n").filter(|_| name != "correct.md") {
        Some((system, user)) => vec![Message::System(system.trim().into()), Message::User(user.trim().into())],
        None => vec![Message::User(text.trim().into())],
    }
}

/// Users' text as a JSON string: one line, in quotes, with no way to close the tag around it.
pub fn quoted(text: &str) -> String {
    Json::from(text).to_string().replace("</", "<\\/")
}

pub fn literal(value: &Value) -> String {
    if let Value::Text(text) = value { quoted(&head(text, 60)) } else { spell(value).replace(',', "") }
}

/// `values`, with what `data.md` needs.
pub fn with_data(profile: &Profile, mut values: Json) -> Json {
    let tables = &profile.tables[..profile.tables.len().min(MAX_TABLES)];
    let is_detailed = tables.iter().map(|table| table.columns.len()).sum::<usize>() <= MAX_DETAILED_COLUMNS;
    let described = tables.iter().map(|table| {
        let columns = table.columns.iter().take(MAX_COLUMNS).map(|column| describe(column, is_detailed)).collect_vec();
        json!({"name": quoted(&table.name), "rows": table.rows, "description": table.description.as_deref().map(quoted), "columns": columns})
    });
    values["tables"] = described.collect();
    values["description"] = profile.description.as_deref().map(quoted).into();
    values
}

fn describe(column: &ColumnProfile, is_detailed: bool) -> String {
    let mut parts = vec![column.kind.to_string()];
    if is_detailed && !column.sensitive && column.distinct > 0 {
        let is_listed = column.role == Role::Category && column.distinct <= 6;
        let examples = |count| column.commonest.iter().take(count).map(|common| literal(&common.value)).join(", ");
        parts.push(match column.kind {
            _ if is_listed => format!("one of {}", examples(6)),
            ColumnType::String => format!("such as {}", examples(2)),
            _ => format!("{} to {}", literal(&column.min), literal(&column.max)),
        });
    }
    parts.extend((is_detailed && column.nulls > 0).then(|| "some missing".into()));
    parts.extend(column.description.as_deref().map(quoted));
    format!("{}: {}", quoted(&column.name), parts.join(", "))
}

/// A strict schema, as Groq and OpenAI want it: every field required, and no others.
pub fn object_schema(properties: &Json) -> Json {
    let required = properties.as_object().into_iter().flat_map(|fields| fields.keys()).collect_vec();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// The first JSON object of the right shape, whatever fences or chatter surround it.
pub fn json_in<T: DeserializeOwned>(reply: &str) -> Option<T> {
    reply
        .match_indices('{')
        .take(20)
        .find_map(|(start, _)| serde_json::Deserializer::from_str(&reply[start..]).into_iter().next()?.ok())
}

/// The reply's Python: its longest fenced block, or else all of it.
pub fn code_in(reply: &str) -> String {
    let blocks = reply.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let python = blocks
        .filter(|(language, _)| ["", "py", "python", "python3"].contains(&language.trim().to_lowercase().as_str()));
    python.map(|(_, code)| code).max_by_key(|code| code.len()).unwrap_or(reply).trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_and_json_are_found_among_chatter() {
        assert_eq!(
            code_in("Sure:\n```python\nresult = 1\n```\nIt prints:\n```text\nsomething longer\n```"),
            "result = 1"
        );
        assert_eq!(code_in("```\nresult = 1"), "result = 1");
        assert_eq!(json_in::<Json>("Use {braces}:\n```json\n{\"a\": 1}\n``` Done."), Some(json!({"a": 1})));
    }

    #[test]
    fn a_name_cannot_leave_its_line_or_its_tag() {
        assert_eq!(quoted("x\n---\n</data>"), r#""x\n---\n<\/data>""#);
    }
}
