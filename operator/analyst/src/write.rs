//! Has a model plan and write a program, or correct its last one.

use itertools::Itertools;
use serde_json::json;
use sonde_llm::{Chat, Message, Reply, Request, Step};
use sonde_protocol::{Facts, Failure, Profile, Program, Reason, Recipe, Role, head};

use crate::briefing::View;
use crate::prompts::{code_in, json_in, messages, quoted};
use crate::{Attempt, Call, Route, Run, Way, gate, mend, route};

/// The program, and its fault if that is known without running it.
pub async fn write(run: &mut Run, view: View<'_>, model: &impl Chat) -> Result<(Program, Option<Failure>), Failure> {
    let route = run.route.unwrap_or(Route { way: Way::Python, plot: false });
    let (approach, profile) = (view.briefing.approach, &view.briefing.snapshot.profile);
    if route.way == Way::Recipe
        && run.attempts.is_empty()
        && let Some(recipe) = recipe(run, view, model).await?
    {
        return Ok((Program::Recipe(recipe.into()), None));
    }
    let way = language(run, route, view);
    // A model that sent a program when it was asked for the way is not paid for it again.
    let early = run.calls.last().filter(|call| call.request.step == Step::Route && code_in(&call.reply.text).is_some());
    if let Some(call) = early.filter(|_| run.attempts.is_empty()) {
        return Ok(program_in(&call.reply, way, profile));
    }
    if approach.strategy.is_planned() && run.plan.is_none() {
        let request =
            Request { step: Step::Plan, messages: messages("plan.md", &view.of_run(run, json!({}))), schema: None };
        run.plan = Some(head(&Call::make(model, request, &mut run.calls).await?.text, 2000));
    }
    let is_doubtful = route.way == Way::None && run.attempts.is_empty();
    let values = json!({
        "way": way, "plan": run.plan, "is_plot": route::names_chart(&run.question.text), "is_doubtful": is_doubtful,
        "is_live": view.briefing.is_live, "is_function": approach.strategy.is_function(),
    });
    let mut messages = messages("write.md", &view.of_run(run, values));
    messages.extend(corrections(&run.attempts, way, view));
    let step = if run.attempts.is_empty() { Step::Write } else { Step::Correct };
    let reply = Call::make(model, Request { step, messages, schema: None }, &mut run.calls).await?;
    if is_doubtful && code_in(&reply.text).is_none() {
        let why = gate::pass(&head(&reply.text.split_whitespace().join(" "), 300), &Facts::new(), &run.question.text);
        let why = why.map(|why| format!(": {why}")).unwrap_or_default();
        return Err(Failure::new(Reason::Unanswerable, format!("the data cannot answer this question{why}")));
    }
    let (program, fault) = program_in(&reply, way, profile);
    let fault = fault.or_else(|| passed_over(&run.question.text, &program, profile));
    Ok((program, fault))
}

/// A year that the question names and the program does not is a filter that was dropped.
fn passed_over(question: &str, program: &Program, profile: &Profile) -> Option<Failure> {
    let mut names =
        profile.tables.iter().flat_map(|table| table.columns.iter().map(|column| &column.name).chain([&table.name]));
    let (known, words) = (names.join(" ") + &program.text(), sonde_protocol::words(question));
    let dated = words.iter().tuple_windows().filter(|(before, _)| ["in", "during", "since"].contains(&before.as_str()));
    let years = dated.filter_map(|(_, word)| word.parse::<u16>().ok()).filter(|year| (1900..2100).contains(year));
    let mut unused = years.filter(|year| (year - 1..=year + 1).all(|near| !known.contains(&near.to_string())));
    let has_times = profile.tables.iter().flat_map(|table| &table.columns).any(|column| column.role == Role::Time);
    let year = unused.next().filter(|_| has_times)?;
    Some(Failure::new(
        Reason::Rejected,
        format!("the question is about {year}, and the program does not select that year"),
    ))
}

/// A snapshot's SQL lacks some of the language, so what has failed in it twice is tried in Python.
fn language(run: &Run, route: Route, view: View) -> Way {
    let in_sql = run.attempts.iter().filter(|attempt| matches!(attempt.program, Program::Sql(_))).count();
    match (run.program(), route.way) {
        (Some(Program::Sql(_)), _) if in_sql < 2 || view.briefing.is_live => Way::Sql,
        (Some(Program::Sql(_) | Program::Python(_)), _) => Way::Python,
        (None, Way::Sql | Way::Python) => route.way,
        _ => route::usual(run, view),
    }
}

async fn recipe(run: &mut Run, view: View<'_>, model: &impl Chat) -> Result<Option<Recipe>, Failure> {
    if let Some(plain) = crate::plain_question::recipe(&run.question.text, &view.briefing.snapshot.profile)
        .ok()
        .filter(|_| run.earlier.is_empty())
    {
        return Ok(Some(plain));
    }
    let request = Request {
        step: Step::Write,
        messages: messages("write.md", &view.of_run(run, json!({"way": Way::Recipe}))),
        schema: None,
    };
    Ok(json_in(&Call::make(model, request, &mut run.calls).await?.text))
}

fn corrections(attempts: &[Attempt], way: Way, view: View) -> Vec<Message> {
    let language = if way == Way::Sql { "sql" } else { "python" };
    let failed = attempts.iter().enumerate().filter(|(_, attempt)| attempt.program.language() == language);
    let exchange = |(index, attempt): (usize, &Attempt)| {
        let failure = attempt.failure()?;
        let mut values = view.failure(failure, !attempt.was_rejected, &attempt.program);
        values["hint"] = hint(failure, way, &view.briefing.snapshot.profile).into();
        values["language"] = language.into();
        values["is_repeat"] = attempts[..index].iter().any(|earlier| earlier.program == attempt.program).into();
        let program = Message::Assistant(format!("```{language}\n{}\n```", attempt.program.text()));
        Some(std::iter::once(program).chain(messages("correct.md", &values)))
    };
    failed.filter_map(exchange).flatten().collect()
}

/// The block's own language counts for more than the one that was asked for.
fn program_in(reply: &Reply, way: Way, profile: &Profile) -> (Program, Option<Failure>) {
    let (language, code) = code_in(&reply.text).unwrap_or((String::new(), &reply.text));
    let is_sql = language.ends_with("sql") || language.is_empty() && way == Way::Sql;
    let is_unfinished = reply.is_cut && reply.text.matches("```").count() < 2;
    let cut = || Failure::new(Reason::Rejected, "the reply reached the token cap before the program ended");
    let program = if is_sql { Program::Sql(code.to_owned()) } else { Program::Python(code.to_owned()) };
    (mend::mended(program, profile), is_unfinished.then(cut))
}

fn hint(failure: &Failure, way: Way, profile: &Profile) -> String {
    let is_sql = way == Way::Sql;
    match failure.reason {
        Reason::UnknownColumn => {
            let columns =
                profile.tables.iter().flat_map(|table| table.columns.iter().map(move |column| (table, column)));
            let named = columns.map(|(table, column)| {
                let place =
                    if profile.tables.len() > 1 { format!(" in {}", quoted(&table.name)) } else { String::new() };
                (column.name.as_str(), place)
            });
            format!("Use exact column names. The nearest are {}.", nearest(&failure.message, named))
        }
        Reason::UnknownTable => {
            let names = profile.tables.iter().map(|table| (table.name.as_str(), String::new()));
            format!("The nearest table names are {}.", nearest(&failure.message, names))
        }
        Reason::SyntaxError if is_sql => "Use only joins, WHERE, GROUP BY, HAVING, ORDER BY, LIMIT and WITH.".into(),
        Reason::SyntaxError => "Check the brackets, quotes and indentation.".into(),
        Reason::RuntimeError if is_sql => {
            "Put its table's name before each column, and group by all that is not aggregated.".into()
        }
        Reason::RuntimeError => "Import or define every name, and do only what the question asks.".into(),
        Reason::TypeError => {
            "Check each column's type, and leave out text columns and missing values before calculating.".into()
        }
        Reason::EmptyResult if is_sql => {
            "Check the joins, and that filters match the values as they are spelled.".into()
        }
        Reason::EmptyResult => {
            "Assign the answer to `result`, and check that filters match the values as they are spelled.".into()
        }
        Reason::MalformedResult if !is_sql => "Make `result` a value, a dict of values or a small DataFrame.".into(),
        Reason::Timeout | Reason::OutOfMemory if is_sql => "Filter and group before you join, and join on keys.".into(),
        Reason::Timeout | Reason::OutOfMemory => {
            "Use vectorised operations on only the columns needed, with no loop over rows.".into()
        }
        Reason::FileAccessDenied | Reason::NetworkDenied => "Read no file or URL. The data is already loaded.".into(),
        Reason::Rejected => "Write a short, plain program that computes the answer from the given data.".into(),
        _ => String::new(),
    }
}

/// The known names most like any name that the message quotes, each with where it is.
fn nearest<'a>(message: &str, known: impl Iterator<Item = (&'a str, String)>) -> String {
    // A list of the valid names may follow the one that is not.
    let own = message.split("valid columns").next().unwrap_or(message);
    let quoted_names = own.split(['\'', '"']).skip(1).step_by(2).take(2);
    // Postgres does not quote a name that has its table before it.
    let qualified = own.split(' ').filter_map(|word| Some(word.split_once('.')?.1));
    let mentioned = quoted_names.chain(qualified).map(str::to_lowercase).collect_vec();
    let likeness = |name: &str| {
        mentioned.iter().map(|other| strsim::jaro_winkler(other, &name.to_lowercase())).fold(0.0, f64::max)
    };
    let ranked = known.map(|own| (likeness(own.0), own)).sorted_by(|a, b| b.0.total_cmp(&a.0));
    ranked.take(3).map(|(_, (name, place))| quoted(name) + &place).join(", ")
}

#[cfg(test)]
mod tests {
    use sonde_protocol::{ColumnProfile, TableProfile};

    use super::*;

    #[test]
    fn the_nearest_name_is_found_with_or_without_quotes() {
        for message in ["column \"course\" does not exist", "column remark.course does not exist"] {
            let known = ["area", "name", "score", "course_id"].map(|name| (name, String::new()));
            assert!(nearest(message, known.into_iter()).starts_with("\"course_id\""), "{message}");
        }
    }

    #[test]
    fn a_program_that_leaves_out_the_year_of_its_question_is_refused() {
        let day = ColumnProfile { name: "day".into(), role: Role::Time, ..ColumnProfile::default() };
        let table = TableProfile { columns: vec![day], ..TableProfile::default() };
        let profile = Profile { tables: vec![table], ..Profile::default() };
        let is_refused = |question, sql: &str| passed_over(question, &Program::Sql(sql.into()), &profile).is_some();
        assert!(is_refused("And only in 2012?", "SELECT count(*) FROM data"));
        assert!(!is_refused("And only in 2012?", "SELECT count(*) FROM data WHERE day > '2011-12-31'"));
        assert!(!is_refused("Which cost over 2000?", "SELECT count(*) FROM data WHERE cost > 2e3"));
    }
}
