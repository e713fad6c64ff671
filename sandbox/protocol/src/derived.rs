use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A column that a recipe computes: a name, and exactly one formula.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Derived {
    /// The new column's name.
    pub name: String,
    #[serde(flatten)]
    pub formula: Formula,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Formula {
    /// The days from the first of two time columns to the second.
    DaysBetween(#[schemars(length(equal = 2))] Vec<String>),
    /// Whether the first of two time columns is on an earlier day than the second.
    IsBefore(#[schemars(length(equal = 2))] Vec<String>),
    /// The product of two columns.
    Product(#[schemars(length(equal = 2))] Vec<String>),
    /// The first of two columns, divided by the second.
    Ratio(#[schemars(length(equal = 2))] Vec<String>),
    /// Whether this column has no value.
    IsMissing(String),
    /// Whether a column has a given value.
    Equals(crate::Match),
    /// Whether the row repeats an earlier one in all but these columns.
    Repeats(Vec<String>),
    /// How many rows have this row's value of this column.
    RowsPer(String),
    /// The last value of a running total, the first of two columns, for the entity in the second.
    Latest(#[schemars(length(equal = 2))] Vec<String>),
    /// A column of the row that this one refers to, over one or more many-to-one keys.
    Lookup {
        /// The keys to follow, in order.
        #[schemars(length(min = 1, max = 5))]
        via: Vec<Link>,
        /// The column to take from the last table.
        column: String,
    },
    /// Whether no row of another table refers to this one.
    HasNo(Link),
}

/// Rows of this table and of another go together where two columns are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Link {
    /// The column in this table.
    pub from: String,
    /// The other table.
    pub table: String,
    /// The column in the other table.
    pub to: String,
}

impl Formula {
    /// The columns of the recipe's own table, or derived ones, that it reads.
    pub fn inputs(&self) -> Vec<&str> {
        match self {
            Self::DaysBetween(pair)
            | Self::IsBefore(pair)
            | Self::Product(pair)
            | Self::Ratio(pair)
            | Self::Latest(pair) => pair.iter().map(String::as_str).collect(),
            Self::IsMissing(column)
            | Self::RowsPer(column)
            | Self::Equals(crate::Match { column, .. })
            | Self::HasNo(Link { from: column, .. }) => {
                vec![column]
            }
            Self::Repeats(_) | Self::Lookup { .. } => Vec::new(),
        }
    }
}

impl Derived {
    /// The source's columns behind `name`. A formula sees only those listed before it, so there is no cycle.
    pub fn sources<'a>(all: &'a [Self], name: &'a str) -> Vec<&'a str> {
        let Some(index) = all.iter().position(|derived| derived.name == name) else { return vec![name] };
        let mut sources = indexmap::IndexSet::new();
        let mut open = vec![index];
        let mut seen = std::collections::HashSet::new();
        while let Some(index) = open.pop() {
            if let Formula::Lookup { column, .. } = &all[index].formula {
                sources.insert(column.as_str());
            }
            for input in all[index].formula.inputs() {
                match all[..index].iter().position(|earlier| earlier.name == input) {
                    Some(earlier) => open.extend(seen.insert(earlier).then_some(earlier)),
                    None => drop(sources.insert(input)),
                }
            }
        }
        sources.into_iter().collect()
    }
}
