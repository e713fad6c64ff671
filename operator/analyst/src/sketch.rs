//! The chart for a result table that came with none.

use itertools::Itertools;
use sonde_protocol::{Chart, Mark, Plot, Point, Rows, Scale, Series, Value};

const MAX_BARS: usize = 30;

/// Bars by the first column's labels, or a line over its dates or numbers. The values are the last numeric column.
pub fn chart(table: &Rows) -> Option<Chart> {
    let is_numeric =
        |column: &usize| table.rows.iter().all(|row| row[*column].as_number().is_some() || row[*column].is_null());
    let measure = (1..table.columns.len()).rfind(is_numeric).filter(|_| table.rows.len() > 1)?;
    let label = (0..measure).find(|column| !is_numeric(column)).unwrap_or(0);
    let rows = table.rows.iter().filter_map(|row| Some((&row[label], row[measure].as_number()?))).collect_vec();
    let are_distinct = rows.iter().map(|(label, _)| label.to_string()).all_unique();
    let days: Option<Vec<_>> = rows.iter().map(|(label, _)| day(label)).collect();
    let numbers: Option<Vec<_>> = rows.iter().map(|(label, _)| label.as_number()).collect();
    let along = if are_distinct { Mark::Line } else { Mark::Dot };
    let mut x_label = table.columns[label].clone();
    let (x_scale, mark, xs) = match (days, numbers) {
        (Some(days), _) => (Scale::Date, along, days),
        (_, Some(numbers)) if rows.len() > MAX_BARS || !are_distinct => (Scale::Number, along, numbers),
        _ if are_distinct => {
            let labels = rows.iter().take(MAX_BARS).map(|(label, _)| label.to_string()).collect_vec();
            (Scale::Category(labels), Mark::Bar, (0..rows.len().min(MAX_BARS)).map(|place| place as f64).collect())
        }
        _ => return None,
    };
    if xs.len() < rows.len() || table.is_cut() {
        x_label.push_str(" (first rows)");
    }
    let points = xs.into_iter().zip(rows).map(|(x, (_, y))| Point { x, y, interval: None });
    let series =
        vec![Series { name: String::new(), mark, points: points.sorted_by(|a, b| a.x.total_cmp(&b.x)).collect() }];
    let has_points = !series[0].points.is_empty();
    let chart = Chart::Plot(Plot { x_label, y_label: table.columns[measure].clone(), x_scale, percent: false, series });
    (has_points && chart.fault().is_none()).then_some(chart)
}

/// Of a date, a time or a month.
pub fn day(label: &Value) -> Option<f64> {
    let Value::Text(text) = label else { return None };
    let whole = format!("{text}{}", "-01T00:00:00".get(text.len().checked_sub(7)?..).unwrap_or_default());
    Some(whole.parse::<chrono::NaiveDateTime>().ok()?.and_utc().timestamp() as f64 / 86_400.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_has_no_chart_if_its_values_are_missing_or_span_more_than_a_float_holds() {
        let has_chart = |a: f64, b: f64| {
            let rows = vec![vec!["a".into(), a.into()], vec!["b".into(), b.into()]];
            chart(&Rows { columns: vec!["key".into(), "value".into()], rows, total_rows: 2 }).is_some()
        };
        assert!(has_chart(1e9, -1e9));
        assert!(!has_chart(f64::MAX, f64::MIN));
        assert!(!has_chart(f64::NAN, f64::NAN));
    }
}
