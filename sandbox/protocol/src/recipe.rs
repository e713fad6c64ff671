use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Derived, is_default};

/// Exactly one kind of analysis, and what its rows mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct Recipe {
    #[serde(flatten)]
    pub analysis: Analysis,
    /// The table to read. The default is the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    /// Columns to compute first. The other fields may name them like any column.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 50))]
    pub derive: Vec<Derived>,
    /// Use only the rows of one segment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only: Option<Match>,
    /// Leave out these rows. The result also says what the effect is with them.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 50))]
    pub omit: Vec<Match>,
    /// Keep these rows. The result also says what the effect is without them.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 50))]
    pub doubt: Vec<Match>,
    /// Average the rows of each value of this column first, and so compare entities and not rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<String>,
    /// Weight means by this column, such as a ratio's denominator.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<String>,
    /// Each row stands for as many cases as this column says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<String>,
    /// Columns whose rows with one value may resemble each other. Tests and intervals allow for that.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 5))]
    pub clusters: Vec<String>,
    /// The time that orders the rows, so that tests allow for rows that are close in time. The default is the order of the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<String>,
}

/// The rows in which a column has a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Match {
    /// The column's name.
    pub column: String,
    /// The value, as text.
    pub is: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
#[strum(serialize_all = "camelCase")]
pub enum Analysis {
    /// How one column's values are distributed.
    Describe {
        /// The column to describe.
        column: String,
    },
    /// Which items carry most of a total.
    Share {
        /// The column whose values are the items.
        by: String,
        /// The column to sum. Without one, rows are counted.
        #[serde(skip_serializing_if = "Option::is_none")]
        measure: Option<String>,
    },
    /// Values far from all others, and what they do to the mean.
    Outliers {
        /// A numeric column.
        column: String,
    },
    /// The commonest identifier or word in free text.
    Words {
        /// A text column.
        column: String,
    },
    /// Rows that repeat another.
    Duplicates {
        /// Columns in which repeats may differ, such as ids.
        #[serde(default, skip_serializing_if = "is_default")]
        ignoring: Vec<String>,
        /// Columns whose values name the most repeated row.
        #[serde(default, skip_serializing_if = "is_default")]
        labels: Vec<String>,
    },
    /// How the mean of a measure, or a rate, differs between groups.
    Compare {
        /// A numeric or boolean column.
        measure: String,
        /// The column whose values are the groups.
        by: String,
        /// Groups with fewer rows are not named as highest or lowest.
        #[serde(default, skip_serializing_if = "is_default")]
        min_rows: u16,
        /// A likely confounder. The result says how much of the difference is left with it held equal.
        #[serde(skip_serializing_if = "Option::is_none")]
        holding: Option<String>,
    },
    /// How two categories go together.
    Associate {
        /// The column whose shares are compared.
        column: String,
        /// The column whose values are the groups.
        by: String,
    },
    /// How one measure follows another: in a line, a curve or a step.
    Correlate {
        /// A numeric column.
        x: String,
        /// A numeric or boolean column.
        y: String,
        /// A likely confounder. The result says how much of the relation is left with it held equal.
        #[serde(skip_serializing_if = "Option::is_none")]
        holding: Option<String>,
    },
    /// Whether a relation holds, reverses or vanishes within groups.
    Within {
        /// A numeric or boolean column.
        x: String,
        /// A numeric or boolean column.
        y: String,
        /// The column whose values are the groups.
        by: String,
    },
    /// Whether the gap in a measure between groups depends on something else.
    Interact {
        /// A numeric or boolean column.
        measure: String,
        /// The column whose groups are compared. A measure is cut into thirds.
        by: String,
        /// The column that the gap may depend on. A measure is cut into thirds.
        across: String,
    },
    /// A rise, a fall, a level shift or an episode over time.
    Trend(Timeline),
    /// A period far above or below those around it.
    Spike(Timeline),
    /// A pattern that repeats: by hour of the day, day of the week or month of the year, as period says.
    Season(Timeline),
    /// What goes most with a target, and what goes with it suspiciously well.
    Drivers {
        /// The column to explain.
        target: String,
        /// The columns that may explain it.
        #[schemars(length(min = 1, max = 500))]
        among: Vec<String>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Timeline {
    /// A date, datetime or year column.
    pub time: String,
    /// A numeric or boolean column. Without one, rows are counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<String>,
    /// Sum the measure in each period, instead of averaging it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub total: bool,
    /// The length of a period. The default suits the span of the data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub period: Option<Period>,
    /// The entity that has one row for each time. Only periods and entities that cover each other are used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub panel: Option<String>,
    /// Use periods that the data covers only in part, too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keep_incomplete: bool,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Period {
    Hour,
    Day,
    Week,
    Month,
    Year,
}

impl From<Analysis> for Recipe {
    fn from(analysis: Analysis) -> Self {
        Self {
            analysis,
            table: None,
            derive: Vec::new(),
            only: None,
            omit: Vec::new(),
            doubt: Vec::new(),
            entity: None,
            weight: None,
            count: None,
            clusters: Vec::new(),
            order: None,
        }
    }
}

impl Analysis {
    /// The columns that it is about, the one that is explained first.
    pub fn subjects(&self) -> Vec<&str> {
        let names: Vec<&String> = match self {
            Self::Describe { column } | Self::Outliers { column } | Self::Words { column } => vec![column],
            Self::Share { by, measure } => measure.iter().chain([by]).collect(),
            Self::Duplicates { labels, .. } => labels.iter().collect(),
            Self::Compare { measure: column, by, .. } | Self::Associate { column, by } => vec![column, by],
            Self::Correlate { x, y, .. } => vec![y, x],
            Self::Within { x, y, by } => vec![y, x, by],
            Self::Interact { measure, by, across } => vec![measure, by, across],
            Self::Trend(line) | Self::Spike(line) | Self::Season(line) => {
                line.measure.iter().chain([&line.time]).collect()
            }
            Self::Drivers { target, .. } => vec![target],
        };
        names.into_iter().map(String::as_str).collect()
    }

    /// The subjects whose values are groups, and so cannot be averaged.
    pub fn factors(&self) -> Vec<&str> {
        match self {
            Self::Compare { by, .. } | Self::Within { by, .. } | Self::Share { by, .. } => vec![by],
            Self::Associate { column: other, by } | Self::Interact { by, across: other, .. } => vec![by, other],
            _ => Vec::new(),
        }
    }
}

impl Recipe {
    pub fn subjects(&self) -> Vec<&str> {
        self.analysis.subjects().into_iter().chain(self.only.iter().map(|only| only.column.as_str())).collect()
    }

    pub fn derived(&self, name: &str) -> Option<&Derived> {
        self.derive.iter().find(|derived| derived.name == name)
    }

    /// The source's own columns behind the subjects.
    pub fn columns(&self) -> Vec<&str> {
        let mut columns = indexmap::IndexSet::new();
        for subject in self.subjects() {
            columns.extend(Derived::sources(&self.derive, subject));
        }
        columns.into_iter().collect()
    }

    /// Stays the same when the data changes, so that a finding can be muted by it.
    pub fn id(&self) -> String {
        let parts = self.table.as_deref().into_iter().chain([<&str>::from(&self.analysis)]).chain(self.subjects());
        parts.chain(self.only.iter().map(|only| only.is.as_str())).collect::<Vec<_>>().join("/")
    }
}
