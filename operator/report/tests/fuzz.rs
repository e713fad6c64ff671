//! Whatever comes out of the sandbox is refused, or makes a sound report.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer run, or another.

use std::future::ready;

use futures::executor::block_on;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use quick_xml::events::Event;
use serde_json::{Value as Json, json};
use sonde_analyst::{Briefing, Embed, Embeddings, Narrative, Plan, Question, Run};
use sonde_llm::Provider;
use sonde_protocol::{
    Approach, FORMAT_VERSION, MAX_TEXT_BYTES, Outcome, Output, Profile, Program, Rows, Screening, Snapshot, Value,
};
use sonde_report::{Asked, Author, File, Report, Setting, Work, spreadsheet};

const MARKUP: &str = "<script>";

struct NoEmbedder;

impl Embed for NoEmbedder {
    fn embeddings(&self, _: Vec<String>) -> Embeddings<'_> {
        Box::pin(ready(None))
    }
}

fn text() -> impl Strategy<Value = String> {
    let pieces = vec![MARKUP, "a", "b", "é😀", "&", "\"", "]]>", "|", ",", "=", "-", " ", "\n", "\0", "\u{ffff}"];
    prop_oneof![
        100 => vec(select(pieces), 0..6).prop_map(|pieces| pieces.concat()),
        20 => (0..10u8, 1..10u8).prop_map(|(year, month)| format!("202{year}-0{month}-01")),
        1 => (MAX_TEXT_BYTES..MAX_TEXT_BYTES + 2).prop_map(|bytes| "x".repeat(bytes)),
    ]
}

fn number() -> impl Strategy<Value = f64> {
    prop_oneof![
        20 => -100.0..100.0f64,
        10 => (-9..10i32, -320..299i32).prop_map(|(digit, power)| f64::from(digit) * 10f64.powi(power)),
        10 => select(vec![0.0, -0.0, 5e-324, f64::EPSILON, 1.0, 1.0 + f64::EPSILON, 1e15, 1e15 + 2e6]),
        1 => select(vec![f64::MAX, f64::MIN]),
    ]
}

fn value() -> impl Strategy<Value = Json> {
    prop_oneof![
        number().prop_map(Json::from),
        text().prop_map(Json::from),
        select(vec![Json::Null, json!(true), json!(i64::MIN), json!(u64::MAX)]),
    ]
}

/// Mostly a label and a number in each row, which is what gets a chart.
fn table() -> impl Strategy<Value = Json> {
    let rows = prop_oneof![
        vec((text(), number()).prop_map(|row| json!(row)), 0..9),
        vec((number(), number()).prop_map(|row| json!(row)), 0..9),
        vec(vec(value(), 2).prop_map(Json::from), 0..4),
        vec(vec(value(), 0..4).prop_map(Json::from), 0..3),
    ];
    (vec(text(), 2), rows, select(vec![2, 9, 9, usize::MAX]))
        .prop_map(|(columns, rows, total)| json!({"columns": columns, "rows": rows, "total_rows": total}))
}

fn plot() -> impl Strategy<Value = Json> {
    let x = prop_oneof![60 => (0..6i32).prop_map(f64::from), 20 => 0.0..20_000.0f64, 1 => number()];
    let point = (x, number(), option::of((number(), number())))
        .prop_map(|(x, y, interval)| json!({"x": x, "y": y, "interval": interval}));
    let series = (text(), select(vec!["bar", "line", "dot"]), vec(point, 0..5))
        .prop_map(|(name, mark, points)| json!({"name": name, "mark": mark, "points": points}));
    let scale = prop_oneof![
        select(vec![json!("number"), json!("date")]),
        vec(text(), 0..6).prop_map(|labels| json!({"category": labels})),
    ];
    (text(), scale, any::<bool>(), vec(series, 0..4)).prop_map(|(label, scale, percent, series)| {
        json!({"plot": {"x_label": label, "y_label": label, "x_scale": scale, "percent": percent, "series": series}})
    })
}

fn outcome() -> impl Strategy<Value = String> {
    (vec((text(), value()), 0..3), option::of(table()), option::of(plot()), text()).prop_map(
        |(facts, table, chart, printed)| {
            let facts: serde_json::Map<String, Json> = facts.into_iter().collect();
            json!({"output": {"facts": facts, "table": table, "chart": chart, "printed": printed}}).to_string()
        },
    )
}

/// Of a question that a person's program answered so.
fn report(output: Output) -> Vec<File> {
    let (digest, approach) = ("0".repeat(32), Approach::default());
    let snapshot =
        Snapshot { rows_digest: digest.clone(), digest, profile: Profile::default(), screening: Screening::default() };
    let briefing = Briefing { snapshot: &snapshot, approach, is_live: false, embedder: &NoEmbedder };
    let program = Some(Program::Python("result = df".into()));
    let mut run = Run::new(Question { text: "What is there?".into(), program, ..Question::default() }, 1);
    block_on(run.think(briefing, None::<&Provider>));
    run.record(Ok(output), None, 0);
    block_on(run.think(briefing, None::<&Provider>));
    assert!(run.insight.is_some());
    let asked = [Asked { author: Author::Person, run, failure: None, missed: Vec::new(), resource: None }];
    let plan = Plan { version: FORMAT_VERSION, questions: Vec::new(), calls: Vec::new(), shortfall: None };
    let work = Work { plan: &plan, asked: &asked, narrative: &Narrative::default(), changes: &[], left_out: 0 };
    let setting = Setting { dataset: "rooms", arm: None, repetition: None, approach, memory: false };
    Report::new("rooms", &snapshot, work).files(setting).expect("an accepted output makes a report")
}

fn assert_is_picture(svg: &str) {
    let is_in_xml = |letter: char| matches!(letter, '\n' | ' '..='\u{fffd}' | '\u{10000}'..);
    assert!(svg.chars().all(is_in_xml) && svg.trim_end().ends_with("</svg>"), "{svg}");
    assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
    let mut reader = quick_xml::Reader::from_str(svg);
    while !matches!(reader.read_event().expect("the SVG is well-formed"), Event::Eof) {}
}

fn assert_has_every_cell_and_no_formula(table: &Rows) {
    let bytes = spreadsheet::from_rows(table);
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(&bytes[..]);
    let rows = reader.into_records().collect::<Result<Vec<_>, _>>().expect("the spreadsheet reads back");
    let shown: Vec<&str> = rows.iter().flatten().collect();
    let cells = table.rows.iter().flatten().map(ToString::to_string);
    let given: Vec<String> = table.columns.iter().cloned().chain(cells).collect();
    assert_eq!(shown.len(), given.len());
    for (shown, given) in shown.into_iter().zip(given) {
        assert_eq!(shown.trim_start_matches('\''), given);
        assert!(shown.parse::<f64>().is_ok() || !shown.trim_start().starts_with(['=', '-']), "{shown:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 128, ..ProptestConfig::default() })]

    #[test]
    fn an_accepted_output_is_within_its_limits_and_makes_a_sound_report(posted in outcome()) {
        let Outcome::Output(output) = Outcome::parse(posted.as_bytes()) else { return Ok(()) };
        let is_short = |value: &Value| !matches!(value, Value::Text(text) if text.len() > MAX_TEXT_BYTES);
        prop_assert!(output.facts.values().all(is_short));
        if let Some(table) = &output.table {
            prop_assert!(table.rows.len() <= table.total_rows && table.rows.iter().flatten().all(is_short));
            assert_has_every_cell_and_no_formula(table);
        }
        for File { name, bytes } in report(output) {
            let content = String::from_utf8(bytes).unwrap();
            prop_assert!(name.contains(".json") || !content.contains(MARKUP), "{}", name);
            if name.starts_with("charts/") {
                assert_is_picture(&content);
            }
        }
    }

    #[test]
    fn an_outcome_that_is_cut_short_is_a_bounded_failure(posted in outcome(), place in any::<prop::sample::Index>()) {
        let failure = Outcome::parse(&posted.as_bytes()[..place.index(posted.len())]).into_output().unwrap_err();
        prop_assert_eq!(failure.reason, sonde_protocol::Reason::MalformedResult);
        prop_assert_eq!(failure.clone().bounded(), failure);
    }
}
