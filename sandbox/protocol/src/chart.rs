use base64::prelude::*;
use serde::{Deserialize, Serialize};

pub const MAX_PNG_BYTES: usize = 2 << 20;
const MAX_POINTS: usize = 2000;
const MAX_SERIES: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Chart {
    /// Aggregated in the Job and drawn by the operator.
    Plot(Plot),
    /// What matplotlib drew, in base64. No other image format is taken, since SVG can hold script.
    Png(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plot {
    pub x_label: String,
    pub y_label: String,
    pub x_scale: Scale,
    /// The y values are shares of one.
    pub percent: bool,
    pub series: Vec<Series>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    Number,
    /// x is days since 1970-01-01.
    Date,
    /// x is an index into these labels.
    Category(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Series {
    pub name: String,
    pub mark: Mark,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Bar,
    Line,
    Dot,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// The 95% interval of y.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval: Option<(f64, f64)>,
}

impl Chart {
    pub fn from_png(bytes: &[u8]) -> Self {
        Self::Png(BASE64_STANDARD.encode(bytes))
    }

    /// Why it may not be drawn.
    pub fn fault(&self) -> Option<&'static str> {
        match self {
            Self::Png(text) => {
                let is_png = |bytes: Vec<u8>| bytes.len() <= MAX_PNG_BYTES && bytes.starts_with(b"\x89PNG\r\n\x1a\n");
                (!BASE64_STANDARD.decode(text).is_ok_and(is_png)).then_some("is not a PNG of at most 2 MiB")
            }
            Self::Plot(plot) => {
                let points = || plot.series.iter().flat_map(|series| &series.points);
                let labels = if let Scale::Category(labels) = &plot.x_scale { labels.len() } else { 0 };
                let drawable = |point: &Point| {
                    let (low, high) = point.interval.unwrap_or_default();
                    [point.x, point.y, low, high].iter().all(|number| number.abs() < 1e300)
                };
                if plot.series.len() > MAX_SERIES || points().count().max(labels) > MAX_POINTS {
                    Some("has too many points")
                } else {
                    (!points().all(drawable)).then_some("has a point that is not finite")
                }
            }
        }
    }
}
