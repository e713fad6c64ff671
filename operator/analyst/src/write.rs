//! Has a model write a program, or correct its last one.

use itertools::Itertools;
use serde_json::json;
use sonde_llm::{Chat, Message, Request, Step};
use sonde_protocol::{Failure, Profile, Program, Reason, masked, tail};

use crate::prompts::{code_in, messages, quoted, with_data};
use crate::{Call, Run};

/// The program, and its fault if the reply was cut short.
pub async fn write(run: &mut Run, profile: &Profile, model: &impl Chat) -> Result<(Program, Option<Failure>), Failure> {
    let mut messages = messages("write.md", &with_data(profile, json!({"question": run.question.text})));
    for (attempt, failure) in run.attempts.iter().filter_map(|attempt| Some((attempt, attempt.failure()?))) {
        messages.push(Message::Assistant(format!("```python\n{}\n```", attempt.program.text())));
        let traceback = tail(&masked(&failure.traceback), 1500).replace("</", "<\\/");
        let values = json!({"reason": failure.reason, "message": quoted(&masked(&failure.message)), "traceback": traceback, "hint": hint(failure, profile)});
        messages.extend(crate::prompts::messages("correct.md", &values));
    }
    let step = if run.attempts.is_empty() { Step::Write } else { Step::Correct };
    let reply = Call::make(model, Request { step, messages, schema: None }, &mut run.calls).await?;
    let is_unfinished = reply.is_cut && reply.text.matches("```").count() < 2;
    let cut = || Failure::new(Reason::Rejected, "the reply reached the token cap before the program ended");
    Ok((Program::Python(code_in(&reply.text)), is_unfinished.then(cut)))
}

fn hint(failure: &Failure, profile: &Profile) -> String {
    match failure.reason {
        Reason::UnknownColumn => {
            let columns = profile.tables.iter().flat_map(|table| &table.columns).map(|column| column.name.as_str());
            format!("Use exact column names. The nearest are {}.", nearest(&failure.message, columns))
        }
        Reason::UnknownTable => {
            format!(
                "The nearest table names are {}.",
                nearest(&failure.message, profile.tables.iter().map(|table| table.name.as_str()))
            )
        }
        Reason::TypeError => {
            "Check each column's type, and leave out text columns and missing values before calculating.".into()
        }
        Reason::EmptyResult => {
            "Assign the answer to `result`, and check that filters match the values as they are spelled.".into()
        }
        Reason::MalformedResult => "Make `result` a value, a dict of values or a small DataFrame.".into(),
        Reason::Timeout | Reason::OutOfMemory => {
            "Use vectorised operations on only the columns needed, with no loop over rows.".into()
        }
        Reason::FileAccessDenied | Reason::NetworkDenied => "Read no file or URL. The data is already in `df`.".into(),
        Reason::Rejected => "Write a short, plain program.".into(),
        _ => String::new(),
    }
}

/// The known names most like any name that the message quotes.
fn nearest<'a>(message: &str, known: impl Iterator<Item = &'a str>) -> String {
    let mentioned = message.split(['\'', '"']).skip(1).step_by(2).map(str::to_lowercase).collect_vec();
    let likeness = |name: &str| {
        mentioned.iter().map(|other| strsim::jaro_winkler(other, &name.to_lowercase())).fold(0.0, f64::max)
    };
    known.unique().sorted_by(|a, b| likeness(b).total_cmp(&likeness(a))).take(3).map(quoted).join(", ")
}
