//! Generated and damaged files go through reading and profiling.
//!
//! For a long run, set `PROPTEST_CASES`, and `PROPTEST_RNG_SEED` for other files than the usual ones.

use std::io::{Cursor, Write};

use anyhow::Result;
use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use sonde_protocol::{ColumnProfile, ColumnType, Hints, Reading, TableProfile, Value};
use sonde_tables::{Saved, Shelf, Table, profile, read, run_sql, save};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// Cells that steer the search for a header or a total, or lie at the edge of a type. `|` parts them.
const AWKWARD: &str = "| |0|1|2|-0|007|1.5|1,5|1.234|1,234.5|$5|(5)|5 €|12%|-|NA|null|true|inf|-inf|1e308|-1e308|\
    5e-324|9223372036854775807|-9223372036854775808|-999|2024|20240105|2024-01-05|01/02/03|31.12.99|0000-01-01|\
    9999-12-31T23:59:59-23:59|Jan 2024|1/2/2024 1:00 PM|Total|Average|Source: x|# note|sep=;|date|id|kg|zoë|e\u{301}|\
    \u{a0}|\u{2}|\u{feff}|\"|\"\"|\\\"|=\"01\"|,|;|\t|\n|\r|{|}|[|]|:|NaN|{\"a\":|<c/>|</row>";

#[derive(Clone, Copy, Debug)]
enum Form {
    Delimited(u8),
    Json,
    JsonLines,
    Xlsx,
}

fn form() -> impl Strategy<Value = Form> {
    let delimited = b",;\t".map(Form::Delimited);
    select([&delimited[..], &[Form::Json, Form::JsonLines, Form::Xlsx][..]].concat())
}

fn awkward() -> impl Strategy<Value = &'static str> {
    select(AWKWARD.split('|').collect_vec())
}

/// The first row holds the names. Of a workbook, this is the XML of its sheet.
fn spell(form: Form, rows: &[Vec<Value>]) -> Result<Vec<u8>> {
    let record = |row: &Vec<Value>| -> serde_json::Value {
        rows[0].iter().zip(row).map(|(name, value)| (name.to_string(), serde_json::json!(value))).collect()
    };
    let cell = |value: &Value| match value {
        Value::Null => "<c/>".to_owned(),
        Value::Boolean(flag) => format!(r#"<c t="b"><v>{}</v></c>"#, u8::from(*flag)),
        Value::Text(text) => format!(r#"<c t="inlineStr"><is><t>{}</t></is></c>"#, text.replace('<', "&lt;")),
        number => format!("<c><v>{number}</v></c>"),
    };
    Ok(match form {
        Form::Delimited(delimiter) => {
            let mut writer = csv::WriterBuilder::new().delimiter(delimiter).flexible(true).from_writer(Vec::new());
            for row in rows {
                writer.write_record(row.iter().map(Value::to_string))?;
            }
            writer.into_inner()?
        }
        Form::Json => format!("[{}]", rows[1..].iter().map(record).join(",")).into_bytes(),
        Form::JsonLines => rows[1..].iter().map(record).join("\n").into_bytes(),
        Form::Xlsx => {
            let body = rows.iter().map(|row| format!("<row>{}</row>", row.iter().map(cell).join(""))).join("");
            format!("<worksheet><sheetData>{body}</sheetData></worksheet>").into_bytes()
        }
    })
}

fn workbook(sheet: &[u8]) -> Result<Vec<u8>> {
    let link = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="r1" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let (to_book, to_sheet) = (link("officeDocument", "xl/workbook.xml"), link("worksheet", "worksheets/sheet1.xml"));
    let entries: [(&str, &[u8]); 5] = [
        ("[Content_Types].xml", b"<Types/>"),
        ("_rels/.rels", to_book.as_bytes()),
        ("xl/_rels/workbook.xml.rels", to_sheet.as_bytes()),
        ("xl/workbook.xml", br#"<workbook><sheets><sheet name="s" sheetId="1" r:id="r1"/></sheets></workbook>"#),
        ("xl/worksheets/sheet1.xml", sheet),
    ];
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(content)?;
    }
    Ok(archive.finish()?.into_inner())
}

fn profiles(form: Form, spelled: Vec<u8>) -> Result<Vec<TableProfile>> {
    let folder = tempfile::tempdir()?;
    let hints = Hints { reading: Reading { show_sensitive_values: true, ..Reading::default() }, ..Hints::default() };
    let shelf = Shelf::new(folder.path(), 1 << 30)?;
    let profiled = profile(&tables(form, spelled, &shelf)?, &hints, &shelf);
    assert!(profiled.is_ok(), "a table that was read has no profile: {profiled:?}");
    Ok(profiled?.tables)
}

fn tables(form: Form, spelled: Vec<u8>, shelf: &Shelf) -> Result<Vec<Table>> {
    let (name, content) = match form {
        Form::Delimited(_) => ("data.csv", spelled),
        Form::Json => ("data.json", spelled),
        Form::JsonLines => ("data.jsonl", spelled),
        Form::Xlsx => ("data.xlsx", workbook(&spelled)?),
    };
    std::fs::write(shelf.folder().join(name), content)?;
    read::read(read::find(shelf.folder(), name)?, &Hints::default(), shelf)
}

fn check_table(table: &TableProfile) {
    assert!(table.columns.iter().map(|column| &column.name).all_unique());
    assert!(table.duplicate_rows <= table.duplicate_rows_ignoring_ids);
    assert!(table.duplicate_rows_ignoring_ids < table.rows.max(1));
    assert_eq!(table.sample.rows.len(), table.rows.min(5));
    assert!(table.sample.rows.iter().all(|row| row.len() == table.columns.len()));
    for column in &table.columns {
        check_column(column, table.rows);
    }
}

fn check_column(column: &ColumnProfile, rows: usize) {
    let listed: usize = column.commonest.iter().map(|frequency| frequency.count).sum();
    let unlisted = column.distinct - column.commonest.len();
    assert!(column.nulls + listed + unlisted <= rows, "{column:?}");
    assert!(unlisted > 0 || column.nulls + listed == rows, "{column:?}");
    assert_eq!(column.min.is_null(), column.distinct == 0, "{column:?}");
    if let (Some(min), Some(max)) = (column.min.as_number(), column.max.as_number()) {
        assert!(min <= max, "{column:?}");
        let binned = column.distribution.as_ref().map(|shape| shape.histogram.counts.iter().sum::<usize>());
        assert!(binned.is_none_or(|binned| column.nulls + binned == rows), "{column:?}");
    }
}

/// Values that mean one thing in every form.
fn clean_value(kind: ColumnType) -> BoxedStrategy<Value> {
    match kind {
        ColumnType::Integer => (i64::from(i32::MIN)..i64::from(i32::MAX)).prop_map(Value::Integer).boxed(),
        ColumnType::Float => (-9999..9999i32).prop_map(|whole| Value::Float(f64::from(whole) + 0.25)).boxed(),
        ColumnType::Boolean => any::<bool>().prop_map(Value::Boolean).boxed(),
        ColumnType::String => "w[aé \",;\n]{0,6}z".prop_map(Value::Text).boxed(),
        ColumnType::Date => "20[0-9]{2}-0[1-9]-1[0-9]".prop_map(Value::Text).boxed(),
        ColumnType::Datetime => "20[0-9]{2}-0[1-9]-1[0-9]T1[0-9]:[0-5][0-9]:00".prop_map(Value::Text).boxed(),
    }
}

/// The types of the columns, and the rows with the names first. A first column counts the rows, so that none is blank.
fn clean_table() -> impl Strategy<Value = (Vec<ColumnType>, Vec<Vec<Value>>)> {
    use ColumnType::{Boolean, Date, Datetime, Float, Integer, String};
    vec(select(vec![Integer, Float, Boolean, String, Date, Datetime]), 1..6).prop_flat_map(|kinds| {
        let row = kinds.iter().map(|&kind| prop_oneof![5 => clean_value(kind), 1 => Just(Value::Null)]).collect_vec();
        vec(row, 1..30).prop_map(move |mut rows: Vec<Vec<Value>>| {
            for (index, row) in rows.iter_mut().enumerate() {
                row.insert(0, Value::from(index));
            }
            rows.insert(0, (0..=kinds.len()).map(|index| Value::Text(format!("field_{index}"))).collect());
            ([&[Integer][..], &kinds[..]].concat(), rows)
        })
    })
}

/// Each column draws on a few spellings, so that it often has a type. A few rows stray in width and content.
fn awkward_table() -> impl Strategy<Value = Vec<Vec<Value>>> {
    vec(vec(awkward(), 1..5), 1..5).prop_flat_map(|columns| {
        let usual = columns.into_iter().map(select).collect_vec();
        let row = prop_oneof![8 => usual, 1 => vec(awkward(), 1..6)];
        vec(row.prop_map(|cells: Vec<&'static str>| cells.into_iter().map(Value::from).collect_vec()), 1..25)
    })
}

/// Where to cut, how many bytes to take out, and what to put in.
fn damage() -> impl Strategy<Value = Vec<(Index, usize, Vec<u8>)>> {
    let patch = prop_oneof![awkward().prop_map(|cell| cell.as_bytes().to_vec()), vec(any::<u8>(), 0..3)];
    vec((any::<Index>(), 0..8usize, patch), 1..4)
}

fn queried(rows: &[Vec<Value>], query: &str) -> Result<Vec<Vec<Value>>> {
    let (folder, form) = (tempfile::tempdir()?, Form::JsonLines);
    save(&tables(form, spell(form, rows)?, &Shelf::new(folder.path(), 1 << 30)?)?, folder.path())?;
    let saved = Saved { folder: folder.path(), tables: &["data".into()] };
    Ok(run_sql(query, &saved, None)?.table.unwrap_or_default().rows)
}

#[test]
fn a_snapshot_gives_back_texts_that_are_too_long_for_a_dictionary() {
    let text = |row: usize| if row % 7 == 3 { Value::Null } else { Value::Text("w".repeat(60_000 + row)) };
    let rows = (0..400).map(|row| vec![Value::from(row), text(row)]);
    let rows = std::iter::once(vec!["row".into(), "text".into()]).chain(rows).collect_vec();
    let found = queried(&rows, "SELECT count(text) AS n, sum(length(text) - \"row\") AS total FROM data").unwrap();
    assert_eq!(found, [[Value::Integer(343), Value::Integer(343 * 60_000)]]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_clean_table_is_read_back(form in form(), (kinds, rows) in clean_table()) {
        let tables = profiles(form, spell(form, &rows).unwrap()).unwrap();
        let (table, data) = (&tables[0], &rows[1..]);
        check_table(table);
        prop_assert_eq!(&table.sample.columns, &rows[0].iter().map(Value::to_string).collect_vec());
        prop_assert_eq!(&table.sample.rows[..], &data[..data.len().min(5)]);
        prop_assert_eq!(table.rows, data.len());
        for (index, column) in table.columns.iter().enumerate() {
            let values = data.iter().map(|row| &row[index]).filter(|value| !value.is_null()).collect_vec();
            prop_assert_eq!(column.nulls + values.len(), data.len());
            prop_assert_eq!(column.distinct, values.iter().map(ToString::to_string).unique().count());
            prop_assert!(values.is_empty() || column.kind == kinds[index], "{:?}", column);
        }
    }

    #[test]
    fn a_snapshot_gives_back_each_row((_, rows) in clean_table()) {
        prop_assert_eq!(&queried(&rows, "SELECT * FROM data").unwrap(), &rows[1..]);
    }

    #[test]
    fn an_awkward_table_is_refused_or_adds_up(form in form(), rows in awkward_table()) {
        for table in profiles(form, spell(form, &rows).unwrap()).unwrap_or_default() {
            check_table(&table);
        }
    }

    #[test]
    fn a_damaged_file_is_refused_or_adds_up(form in form(), (_, rows) in clean_table(), cuts in damage()) {
        let mut spelled = spell(form, &rows).unwrap();
        for (place, length, patch) in cuts {
            let start = place.index(spelled.len() + 1);
            let end = spelled.len().min(start + length);
            spelled.splice(start..end, patch);
        }
        for table in profiles(form, spelled).unwrap_or_default() {
            check_table(&table);
        }
    }
}
