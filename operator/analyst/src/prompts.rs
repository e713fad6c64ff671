//! Fills in the prompts in `prompts/`, and reads what comes back.

use std::sync::LazyLock;

use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Environment, syntax::SyntaxConfig};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use sonde_llm::Message;
use sonde_protocol::{Value, head};

use crate::spell;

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
        ("question.md", include_str!("../prompts/question.md")),
        ("route.md", include_str!("../prompts/route.md")),
        ("plan.md", include_str!("../prompts/plan.md")),
        ("summarise.md", include_str!("../prompts/summarise.md")),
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

/// The language and the text of the reply's longest block of code.
pub fn code_in(reply: &str) -> Option<(String, &str)> {
    let blocks = reply.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let blocks = blocks.map(|(language, code)| (language.trim().to_lowercase(), code.trim_end()));
    let is_code = |language: &str| ["", "py", "python", "python3", "sql", "postgresql"].contains(&language);
    blocks.filter(|(language, _)| is_code(language)).max_by_key(|(language, code)| (!language.is_empty(), code.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_and_json_are_found_among_chatter() {
        assert_eq!(
            code_in("Sure:\n```python\nresult = 1\n```\nIt prints:\n```text\nsomething longer\n```"),
            Some(("python".into(), "result = 1"))
        );
        assert_eq!(code_in("```\nresult = 1"), Some((String::new(), "result = 1")));
        assert_eq!(json_in::<Json>("Use {braces}:\n```json\n{\"a\": 1}\n``` Done."), Some(json!({"a": 1})));
    }

    #[test]
    fn a_name_cannot_leave_its_line_or_its_tag() {
        assert_eq!(quoted("x\n---\n</data>"), r#""x\n---\n<\/data>""#);
    }
}
