//! Whatever a model replies, a run ends, and its words hold no number but its facts.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer run, or another.

use std::future::ready;
use std::sync::LazyLock;

use futures::executor::block_on;
use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use regex::Regex;
use serde_json::json;
use sonde_analyst::{Briefing, Embed, Embeddings, Next, Question, Run, Text, citable, propose, summarise};
use sonde_llm::{Chat, Reply, Request, Step, Unavailable};
use sonde_protocol::{Approach, ColumnProfile, Output, Profile, Program, Screening, Snapshot, TableProfile};

const MAX_ATTEMPTS: u8 = 3;
const FACTS: [f64; 3] = [4.0, 7.0, 8.0];

/// Each list is split at `|`.
const PROSE: &str = "{a}|{b}|{floor}|{1.a}|4|7|8|5|0|.|,| | rows |e|-|\u{2060}|\u{1}|{|}";
const SQL: &str = "SELECT |a|Floor|4|'é'|\"| FROM data| UNION |WITH t AS (|, |(|)|-|+|*| AS b|\
    CAST(|POSITION(|CASE |NOT | IN (|;|--|\n";
const PYTHON: &str = "result = |x = |x|df|4|'é'|f'{|}'|[|]|(|)|{|}|,|:|-|*|**|//|lambda:|\
    print(|pd.read_csv('é')|import ssl|def analyze(df):|return |\n|\n    |\r|\0";

static SNAPSHOT: LazyLock<Snapshot> = LazyLock::new(|| {
    let columns = ["a", "floor"].map(|name| ColumnProfile { name: name.into(), ..ColumnProfile::default() });
    let tables = vec![TableProfile { name: "Rooms".into(), columns: columns.into(), ..TableProfile::default() }];
    let profile = Profile { tables, ..Profile::default() };
    Snapshot { digest: String::new(), rows_digest: String::new(), profile, screening: Screening::default() }
});

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[0-9]+(?:[.,][0-9]+)*(?:e-?[0-9]+)?").expect("the pattern is valid"));

struct NoEmbedder;

impl Embed for NoEmbedder {
    fn embeddings(&self, _: Vec<String>) -> Embeddings<'_> {
        Box::pin(ready(None))
    }
}

#[derive(Default)]
struct Script {
    route: String,
    program: String,
    words: String,
}

impl Chat for Script {
    fn is_schema_only(&self) -> bool {
        false
    }

    fn complete(&self, request: &Request) -> impl Future<Output = Result<Reply, Unavailable>> + Send {
        let text = match request.step {
            Step::Route => &self.route,
            Step::Write | Step::Correct => &self.program,
            _ => &self.words,
        };
        ready(Ok(Reply { text: text.clone(), ..Reply::default() }))
    }
}

fn briefing() -> Briefing<'static> {
    Briefing { snapshot: &SNAPSHOT, approach: Approach::default(), is_live: false, embedder: &NoEmbedder }
}

/// The run after more steps than any needs. Every program gives [`FACTS`], the last as a label.
fn driven(program: Option<Program>, model: &Script) -> Run {
    let output: Output =
        serde_json::from_value(json!({"facts": {"a": 4, "b": 7, "floor": "8"}})).expect("it is an output");
    let mut run = Run::new(Question { text: "What is there?".into(), program, ..Question::default() }, MAX_ATTEMPTS);
    for _ in 0..4 * MAX_ATTEMPTS {
        if matches!(run.next(), Next::Execute(_)) {
            run.record(Ok(output.clone()), None, 0);
        }
        block_on(run.think(briefing(), Some(model)));
    }
    run
}

/// The numbers that a reader sees in the text, and that are no fact.
fn invented(text: &Text) -> Vec<String> {
    let seen = text.to_string().replace(['\u{2060}', '\u{1}'], "");
    let is_fact = |number: &str| number.replace(',', "").parse::<f64>().is_ok_and(|number| FACTS.contains(&number));
    NUMBER.find_iter(&seen).map(|found| found.as_str().to_owned()).filter(|number| !is_fact(number)).collect()
}

fn made_of(pieces: &'static str, most: usize) -> impl Strategy<Value = String> {
    vec(select(pieces.split('|').collect_vec()), 0..=most).prop_map(|pieces| pieces.concat())
}

/// A sound start, then pieces, some of them many times over.
fn code(language: &'static str, start: &'static str, pieces: &'static str) -> impl Strategy<Value = String> {
    (made_of(pieces, 3), select(vec![0usize, 1, 1, 12, 300]), made_of(pieces, 4), select(vec!["\n```", ""])).prop_map(
        move |(nested, times, end, fence)| format!("```{language}\n{start}{}{end}{fence}", nested.repeat(times)),
    )
}

fn program_reply() -> impl Strategy<Value = String> {
    prop_oneof![
        code("sql", "SELECT A FROM rooms WHERE a", SQL),
        code("sql", "SELECT ", SQL),
        code("python", "x = len(df)\nresult = x", PYTHON),
        code("", "x = df\n", PYTHON),
        made_of(r#"{"describe": {"column": "a"}}|{"compare": |{|}|```|é"#, 4),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_run_ends_and_cites_only_its_own_facts(
        way in select(vec!["python", "sql", "recipe", "known", "none", "\"", "\"}\n```sql\nSELECT a FROM data\n```"]),
        program in program_reply(),
    ) {
        let run = driven(None, &Script { route: format!("{{\"way\": \"{way}\"}}"), program, ..Script::default() });
        prop_assert!(matches!(run.next(), Next::Answered(_) | Next::Failed(_)), "{:?}", run.next());
        prop_assert!(run.attempts.len() <= usize::from(MAX_ATTEMPTS));
        for failure in run.attempts.iter().filter_map(sonde_analyst::Attempt::failure) {
            prop_assert_eq!(&failure.clone().bounded(), failure);
        }
        if let (Some(insight), Some(Program::Sql(_) | Program::Python(_))) = (&run.insight, run.program()) {
            let facts = citable(run.output().unwrap());
            let cited = insight.summary.0.iter().filter_map(|span| span.fact.as_ref()).collect_vec();
            prop_assert!(!cited.is_empty() && cited.iter().all(|&name| facts.contains_key(name)));
        }
    }

    #[test]
    fn no_number_but_a_fact_reaches_an_insight_or_a_narrative(prose in made_of(PROSE, 5)) {
        let words = json!({"summary": format!("Of 4 rooms, {prose}")}).to_string();
        let model = Script { words, ..Script::default() };
        let run = driven(Some(Program::Sql("SELECT a FROM data".into())), &model);
        let narrative = block_on(summarise(&[&run, &run], &model));
        for text in narrative.text.iter().chain([&run.insight.as_ref().unwrap().summary]) {
            prop_assert!(invented(text).is_empty(), "{}", text);
        }
    }

    #[test]
    fn proposed_questions_are_few_distinct_and_about_columns_that_exist(
        proposals in vec((made_of(PROSE, 2), vec(select(vec!["a", "floor", "a", "floor", "price"]), 0..3)), 0..8),
        count in 1..8usize,
    ) {
        let questions = proposals
            .iter()
            .map(|(prose, columns)| json!({"question": format!("What about {prose}?"), "columns": columns}))
            .collect_vec();
        let model = Script { words: json!({"questions": questions}).to_string(), ..Script::default() };
        let plan = block_on(propose(briefing(), count, &[], Some(&model), &[]));
        prop_assert!(plan.questions.len() <= count.div_ceil(2));
        prop_assert_eq!(plan.questions.is_empty(), plan.shortfall.is_some());
        prop_assert!(plan.questions.iter().map(|question| &question.text).all_unique());
        for question in &plan.questions {
            prop_assert!(!question.text.contains(['4', '7', '8']), "{}", question.text);
            prop_assert!(question.columns.iter().all(|name| name != "price"));
        }
    }
}
