//! Draws a [`Plot`] as SVG.

use std::ops::Range;

use anyhow::Result;
use chrono::NaiveDate;
use itertools::Itertools;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use sonde_analyst::spell;
use sonde_protocol::{Mark, Plot, Point, Scale, Series};

const WIDTH: u32 = 480;
const FONT: (&str, u32) = ("sans-serif", 16);
const LETTER_WIDTH: u32 = 7;
const MAX_LABEL: usize = 24;
const MAX_CAPTION_LABEL: usize = 80;
const INK: RGBColor = RGBColor(0x3b, 0x42, 0x52);
const GRID: RGBColor = RGBColor(0xe3, 0xe6, 0xec);
/// Told apart with any kind of colour blindness, on light and dark pages.
const PALETTE: [RGBColor; 6] = [
    RGBColor(0x3d, 0x85, 0xd8),
    RGBColor(0xe6, 0x8a, 0x1e),
    RGBColor(0x1f, 0xa5, 0x81),
    RGBColor(0xcc, 0x6f, 0xa8),
    RGBColor(0x8c, 0x7a, 0xe0),
    RGBColor(0x8a, 0x93, 0xa3),
];

pub struct Drawing(String);

impl Drawing {
    /// For a page, whose colours it takes.
    pub fn themed(&self) -> String {
        self.0.replace("\"#3B4252\"", "\"currentColor\"").replace("stroke=\"#E3E6EC\"", "class=\"grid\"")
    }

    /// For a file of its own.
    pub fn on_white(&self) -> String {
        self.0.replacen('>', "><rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>", 1)
    }
}

/// An axis with ticks chosen beforehand, so that categories, dates and numbers are drawn by the same code.
struct Axis {
    range: Range<f64>,
    ticks: Vec<(f64, String)>,
}

impl Ranged for &Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        let share = ((value - self.range.start) / (self.range.end - self.range.start)).clamp(0.0, 1.0);
        limit.0 + (share * f64::from(limit.1 - limit.0)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.ticks.iter().map(|&(at, _)| at).filter(|_| !hint.weight().allow_light_points()).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl Axis {
    fn label(&self, at: f64) -> String {
        self.ticks.iter().find(|(own, _)| *own == at).map(|(_, label)| label.clone()).unwrap_or_default()
    }

    fn categories(labels: &[String]) -> Self {
        let ticks =
            labels.iter().zip(0..).map(|(label, index)| (f64::from(index), shortened(label, MAX_LABEL))).collect();
        Self { range: labels.len() as f64 - 0.4..-0.6, ticks }
    }

    fn numbers(values: impl Iterator<Item = f64>, is_percent: bool) -> Self {
        let (low, high) = values.minmax().into_option().unwrap_or((0.0, 1.0));
        let margin = if high - low > 1e-9 * high.abs() { 0.05 * (high - low) } else { 0.05 * high.abs().max(1.0) };
        let range =
            if low == 0.0 { 0.0 } else { low - margin }..if high == 0.0 && low < 0.0 { 0.0 } else { high + margin };
        let points = RangedCoordf64::from(range.clone()).key_points(7);
        let step = points.get(1).map_or(1.0, |second| second - points[0]);
        let (scale, suffix) = match step {
            _ if is_percent => (0.01, "%"),
            1e8.. => (1e9, "B"),
            1e5.. => (1e6, "M"),
            2e3.. => (1e3, "k"),
            _ => (1.0, ""),
        };
        let places = (-(step / scale * 1.001).log10().floor()).max(0.0) as usize;
        let label = |at: f64| match at / scale {
            _ if at.abs() < step * 1e-6 => format!("0{}", if is_percent { "%" } else { "" }),
            scaled if places > 6 || scaled.abs() >= 1e7 => format!("{}{suffix}", spell(&scaled.into())),
            scaled => format!("{scaled:.places$}{suffix}"),
        };
        Self { ticks: points.iter().map(|&at| (at, label(at))).collect(), range }
    }

    fn dates(days: impl Iterator<Item = f64>) -> Self {
        let Self { range, .. } = Self::numbers(days, false);
        let (format, is_start): (_, fn(&NaiveDate) -> bool) = match range.end - range.start {
            1100.0.. => ("%Y", |day| chrono::Datelike::ordinal(day) == 1),
            90.0.. => ("%b %Y", |day| chrono::Datelike::day(day) == 1),
            _ => ("%-d %b", |_| true),
        };
        let days =
            (range.start.ceil() as i32..=range.end as i32).take(4_000_000).filter_map(NaiveDate::from_epoch_days);
        let starts = days.filter(is_start).collect_vec();
        let ticks = starts.iter().step_by(starts.len().div_ceil(6).max(1));
        Self { ticks: ticks.map(|day| (day.to_epoch_days().into(), day.format(format).to_string())).collect(), range }
    }
}

fn shortened(label: &str, letters: usize) -> String {
    let is_in_xml = |letter: char| !letter.is_control() && !matches!(letter, '\u{fffe}' | '\u{ffff}');
    let plain = label.chars().map(|letter| if is_in_xml(letter) { letter } else { ' ' });
    if plain.clone().nth(letters).is_none() {
        return plain.collect();
    }
    // Labels that are alike often differ only at their end.
    let end = plain.clone().rev().take(7).collect_vec();
    plain.take(letters - 8).chain(['…']).chain(end.into_iter().rev()).collect()
}

/// Whether its points are single rows, and not aggregates.
pub fn is_scatter(series: &Series) -> bool {
    series.mark == Mark::Dot && (series.points.len() > 60 || series.points.iter().all(|point| point.interval.is_none()))
}

/// What a pointer on the point shows.
fn caption(plot: &Plot, series: &Series, point: &Point) -> String {
    let short = |label: &str| shortened(label, MAX_CAPTION_LABEL);
    let x = match &plot.x_scale {
        Scale::Number => Some(format!("{} {}", short(&plot.x_label), spell(&point.x.into()))),
        Scale::Date => NaiveDate::from_epoch_days(point.x as i32).map(|day| day.to_string()),
        Scale::Category(labels) => labels.get(point.x as usize).map(String::as_str).map(short),
    };
    let y = |y: f64| if plot.percent { sonde_analyst::spell_share(y) } else { spell(&y.into()) };
    let interval = point.interval.map(|(low, high)| format!(" ({} to {})", y(low), y(high))).unwrap_or_default();
    let name = if series.name.is_empty() { String::new() } else { format!("{}, ", short(&series.name)) };
    let text = format!("{name}{}: {}{interval}", x.unwrap_or_default(), y(point.y));
    minijinja::HtmlEscape(&shortened(&text, 200)).to_string()
}

pub fn draw(plot: &Plot) -> Result<Drawing> {
    let points = || plot.series.iter().flat_map(|series| &series.points);
    let bars = plot.series.iter().filter(|series| series.mark == Mark::Bar).count();
    let gaps = points().map(|point| point.x).sorted_by(f64::total_cmp).dedup().tuple_windows().map(|(a, b)| b - a);
    let slot = gaps.min_by(f64::total_cmp).unwrap_or(1.0);
    let reach = if bars > 0 { slot / 2.0 } else { 0.0 };
    let xs = points().flat_map(|point| [point.x - reach, point.x + reach]);
    let ys = points()
        .flat_map(|point| <[f64; 2]>::from(point.interval.unwrap_or((point.y, point.y))).into_iter().chain([point.y]));
    let y_axis = Axis::numbers(ys.chain((bars > 0).then_some(0.0)), plot.percent);
    // Categories run down the side, where long and many labels stay legible.
    let (x_axis, rows) = match &plot.x_scale {
        Scale::Number => (Axis::numbers(xs, false), None),
        Scale::Date => (Axis::dates(xs), None),
        Scale::Category(labels) => (Axis::categories(labels), Some(labels.len() as u32)),
    };
    let ((across, across_label), (up, up_label)) = match rows {
        Some(_) => ((&y_axis, &plot.y_label), (&x_axis, &plot.x_label)),
        None => ((&x_axis, &plot.x_label), (&y_axis, &plot.y_label)),
    };
    let legend = legend_places(plot);
    let top = legend.last().map_or(0, |&(_, y)| y as u32 + 12);
    let height = top + rows.map_or(300, |rows| (70 + rows * (12 + 14 * bars.max(1) as u32)).max(150));
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    let font = FONT.into_font().color(&INK);
    let widest = up.ticks.iter().map(|(_, label)| label.chars().count() as u32).max().unwrap_or(0);
    let mut chart = ChartBuilder::on(&area)
        .margin_top(10 + top)
        .margin_right(24)
        .x_label_area_size(46)
        .y_label_area_size(36 + LETTER_WIDTH * widest)
        .build_cartesian_2d(across, up)?;
    let (across_ticks, up_ticks) = (|at: &f64| across.label(*at), |at: &f64| up.label(*at));
    let mut mesh = chart.configure_mesh();
    if rows.is_some() {
        mesh.disable_y_mesh()
    } else {
        mesh.disable_x_mesh()
    };
    mesh.bold_line_style(GRID)
        .axis_style(GRID)
        .label_style(font.clone())
        .x_label_formatter(&across_ticks)
        .y_label_formatter(&up_ticks);
    mesh.x_desc(shortened(across_label, ((WIDTH - 30) / LETTER_WIDTH - widest - 10) as usize))
        .y_desc(shortened(up_label, ((height - top) / LETTER_WIDTH).max(16) as usize - 4))
        .draw()?;
    let place = |x: f64, y: f64| if rows.is_some() { (y, x) } else { (x, y) };
    let thickness = slot * if rows.is_some() { 0.72 } else { 0.92 } / bars.max(1) as f64;
    let mut hotspots = Vec::new();
    for (index, series) in plot.series.iter().enumerate() {
        let colour = PALETTE[index % PALETTE.len()];
        let shift = if series.mark == Mark::Bar { (index as f64 - (bars as f64 - 1.0) / 2.0) * thickness } else { 0.0 };
        let centre = |point: &Point| place(point.x + shift, point.y);
        let intervals = series.points.iter().filter_map(|point| Some((point.x + shift, point.interval?))).collect_vec();
        match series.mark {
            Mark::Bar => {
                let corners = |point: &Point| {
                    [place(point.x + shift - thickness / 2.0, 0.0), place(point.x + shift + thickness / 2.0, point.y)]
                };
                chart.draw_series(series.points.iter().map(|point| Rectangle::new(corners(point), colour.filled())))?
            }
            Mark::Line => {
                let edge = intervals
                    .iter()
                    .map(|&(x, (low, _))| place(x, low))
                    .chain(intervals.iter().rev().map(|&(x, (_, high))| place(x, high)));
                chart
                    .draw_series((!intervals.is_empty()).then(|| Polygon::new(edge.collect_vec(), colour.mix(0.18))))?;
                chart.draw_series(LineSeries::new(series.points.iter().map(centre), colour.stroke_width(2)))?
            }
            Mark::Dot => {
                let (radius, opacity) = if series.points.len() > 60 { (2, 0.4) } else { (4, 1.0) };
                chart.draw_series(
                    series.points.iter().map(|point| Circle::new(centre(point), radius, colour.mix(opacity).filled())),
                )?
            }
        };
        hotspots.extend(series.points.iter().map(|point| {
            let ((x, y), title) = (chart.backend_coord(&centre(point)), caption(plot, series, point));
            let shape = if series.mark == Mark::Bar {
                let corners = [(-0.5, 0.0), (-0.5, point.y), (0.5, point.y), (0.5, 0.0)]
                    .map(|(side, y)| chart.backend_coord(&place(point.x + shift + side * thickness, y)));
                format!("M{}z", corners.iter().map(|(x, y)| format!("{x} {y}")).join("L"))
            } else {
                format!("M{} {y}a6 6 0 1 0 12 0a6 6 0 1 0-12 0", x - 6)
            };
            format!("<path class=\"point\" fill=\"transparent\" d=\"{shape}\"><title>{title}</title></path>\n")
        }));
        let whiskers = intervals.iter().filter(|_| series.mark != Mark::Line);
        chart.draw_series(whiskers.map(|&(x, (low, high))| PathElement::new([place(x, low), place(x, high)], INK)))?;
        if let Some(&(x, y)) = legend.get(index).filter(|_| !series.name.is_empty()) {
            area.draw(&Rectangle::new([(x, y), (x + 10, y + 10)], colour.filled()))?;
            area.draw_text(&shortened(&series.name, MAX_LABEL), &font, (x + 15, y))?;
        }
    }
    area.present()?;
    drop(chart);
    drop(area);
    svg.insert_str(svg.rfind("</svg>").unwrap_or(svg.len()), &hotspots.concat());
    Ok(Drawing(svg))
}

/// Above the plot, where a legend hides no data.
fn legend_places(plot: &Plot) -> Vec<(i32, i32)> {
    let named = plot.series.iter().take_while(|_| plot.series.iter().any(|series| !series.name.is_empty()));
    let place = |(x, y): &mut (u32, u32), series: &Series| {
        let width = if series.name.is_empty() {
            0
        } else {
            30 + LETTER_WIDTH * series.name.chars().count().min(MAX_LABEL) as u32
        };
        if *x + width > WIDTH {
            (*x, *y) = (40, *y + 18);
        }
        *x += width;
        Some(((*x - width) as i32, *y as i32))
    };
    named.scan((40, 4), place).collect()
}
