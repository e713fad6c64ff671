//! Fills in templates. Names and values are put in whole, so nothing in them is ever read as a template.

use itertools::Itertools;
use sonde_protocol::{
    Analysis, ColumnProfile, ColumnType, Facts, Formula, Period, Profile, Recipe, TableProfile, Timeline, Value,
};

use crate::text::{grouped, spell_share};
use crate::{Text, spell};

pub struct Phrases<'a> {
    pub recipe: &'a Recipe,
    pub table: Option<&'a TableProfile>,
    facts: &'a Facts,
    subjects: Vec<&'a str>,
}

impl<'a> Phrases<'a> {
    pub fn new(recipe: &'a Recipe, facts: &'a Facts, profile: &'a Profile) -> Self {
        Self { recipe, facts, table: profile.table(recipe.table.as_deref()), subjects: recipe.analysis.subjects() }
    }

    pub fn has(&self, fact: &str) -> bool {
        self.facts.get(fact).is_some_and(|value| !value.is_null() && *value != Value::Boolean(false))
    }

    pub fn number(&self, fact: &str) -> f64 {
        self.facts.get(fact).and_then(Value::as_number).unwrap_or(f64::NAN)
    }

    pub fn says(&self, fact: &str, text: &str) -> bool {
        matches!(self.facts.get(fact), Some(Value::Text(own)) if own == text)
    }

    pub fn formula(&self, name: &str) -> Option<&Formula> {
        self.recipe.derived(name).map(|derived| &derived.formula)
    }

    pub fn timeline(&self) -> Option<&Timeline> {
        match &self.recipe.analysis {
            Analysis::Trend(line) | Analysis::Spike(line) | Analysis::Season(line) => Some(line),
            _ => None,
        }
    }

    /// The words that confine a sentence to the recipe's segment.
    pub fn segment(&self) -> &'static str {
        if self.recipe.only.is_some() { " where {segment}" } else { "" }
    }

    /// The effect's interval and the rows behind it. `kind` is the mark that spells the effect.
    pub fn certainty(&self, kind: char) -> String {
        let rows = if self.recipe.entity.is_some() { "{rows} values of {entity}" } else { "{rows} rows" };
        if self.has("effect_low") {
            format!("(95% interval {{effect_low{kind}}} to {{effect_high{kind}}}; {rows})")
        } else {
            format!("({rows})")
        }
    }

    fn column(&self) -> Option<&ColumnProfile> {
        self.table?.column(self.subjects.first()?)
    }

    fn is_statement(&self, name: &str) -> bool {
        matches!(
            self.formula(name),
            Some(Formula::IsMissing(_) | Formula::Equals(_) | Formula::HasNo(_) | Formula::IsBefore(_))
        )
    }

    fn is_flag(&self) -> bool {
        let is_flag = |column: &ColumnProfile| {
            column.kind == ColumnType::Boolean
                || column.distinct == 2 && [&column.min, &column.max].map(Value::as_number) == [Some(0.0), Some(1.0)]
        };
        self.has("is_share") || self.column().is_some_and(is_flag)
    }

    fn is_percent(&self) -> bool {
        let is_fraction =
            |column: &ColumnProfile| column.min.as_number() >= Some(0.0) && column.max.as_number() <= Some(1.0);
        let is_part = self.subjects.first().is_some_and(|name| matches!(self.formula(name), Some(Formula::Ratio(_))))
            && self.number("mean").abs() <= 1.0;
        self.has("is_share") || self.recipe.weight.is_some() && (is_part || self.column().is_some_and(is_fraction))
    }

    /// What is measured: with `is_topic` as a question names it, and otherwise as its value does.
    fn measure(&self, is_topic: bool) -> String {
        let name = self.subjects.first().copied().unwrap_or_default();
        let per = self.facts.get("period").map(|period| format!(" per {period}")).unwrap_or_default();
        match self.timeline() {
            Some(Timeline { measure: None, .. }) => format!("the number of rows{per}"),
            Some(Timeline { total: true, .. }) => format!("total {name}{per}"),
            _ if matches!(self.formula(name), Some(Formula::HasNo(_))) => format!("the share that {name}"),
            _ if self.is_statement(name) => format!("the share of rows where {name}"),
            _ if self.is_flag() => format!("the {name} rate"),
            _ if is_topic || self.recipe.weight.is_some() => name.to_owned(),
            _ => format!("mean {name}"),
        }
    }

    fn words(&self, name: &str) -> Option<String> {
        let Recipe { analysis, table, only, entity, weight, count, .. } = self.recipe;
        let period = || self.timeline().and_then(|line| line.period);
        let (ignored, held) = match analysis {
            Analysis::Duplicates { ignoring, .. } => (ignoring.iter().join(", "), None),
            Analysis::Compare { holding, .. } | Analysis::Correlate { holding, .. } => (String::new(), holding.clone()),
            _ => (String::new(), None),
        };
        let rules = |rules: &[sonde_protocol::Match]| {
            let rule = |rule: &sonde_protocol::Match| match self.formula(&rule.column) {
                Some(Formula::Repeats(_)) => "repeated rows".to_owned(),
                _ => format!("rows where {} is {}", rule.column, rule.is),
            };
            rules.iter().take(2).map(rule).join(" and ") + if rules.len() > 2 { " and the like" } else { "" }
        };
        match name {
            "measure" => Some(self.measure(false)),
            "Measure" => Some(capitalised(&self.measure(false), self.subjects.first().copied())),
            "topic" => Some(self.measure(true)),
            "table" => table.clone().or_else(|| Some(self.table?.name.clone())),
            "segment" => only.as_ref().map(|only| format!("{} is {}", only.column, spell(&only.is.as_str().into()))),
            "total_of" => self.subjects.first().map(|name| {
                if name.to_lowercase().starts_with("total") { (*name).to_owned() } else { format!("Total {name}") }
            }),
            "child" => {
                if let Formula::HasNo(link) = self.formula(self.subjects.first()?)? {
                    Some(link.table.clone())
                } else {
                    None
                }
            }
            "cases" => Some(entity.as_ref().map_or("rows".into(), |entity| format!("the values of {entity}"))),
            "entity" => entity.clone(),
            "weight" => weight.clone().or(count.clone()),
            "held" => held,
            "ignored" => Some(ignored),
            "omitted" => Some(rules(&self.recipe.omit)),
            "doubted" => Some(rules(&self.recipe.doubt)),
            "time" => self.timeline().map(|line| line.time.clone()),
            "panel" => self.timeline()?.panel.clone(),
            "period" => Some(
                self.facts
                    .get("period")
                    .map(spell)
                    .or_else(|| period().map(|period| period.to_string()))
                    .unwrap_or("period".into()),
            ),
            "cycle" => Some(
                period()
                    .map_or("repeating", |period| match period {
                        Period::Hour => "daily",
                        Period::Day => "weekly",
                        _ => "yearly",
                    })
                    .into(),
            ),
            _ => self.subjects.get(name.parse::<usize>().ok()?).map(|subject| (*subject).to_owned()),
        }
    }

    /// `{0}` is the recipe's first subject and `{mean}` a fact. After a fact's name, `%` spells a share, `~` a value
    /// of the measure, `^` a gap in it, and `|` the size of such a gap.
    pub fn fill(&self, template: &str) -> Text {
        let mut text = Text::default();
        for (index, part) in template.split(['{', '}']).enumerate() {
            let name = part.trim_end_matches(['%', '~', '^', '|']);
            match (index % 2, self.words(name)) {
                (0, _) => text.say(part),
                (_, Some(words)) => text.say(&words),
                _ => text.cite(name, self.spelled(self.facts.get(name).unwrap_or(&Value::Null), &part[name.len()..])),
            }
        }
        text
    }

    fn spelled(&self, value: &Value, mark: &str) -> String {
        let Some(number) = value
            .as_number()
            .filter(|_| !mark.is_empty())
            .map(|number| if mark == "|" { number.abs() } else { number })
        else {
            // A whole number among a recipe's facts is a count, and never a year.
            return if let Value::Integer(count) = value { grouped(&count.to_string()) } else { spell(value) };
        };
        let is_counted = self.timeline().is_some_and(|line| line.measure.is_none());
        let holds_years =
            self.column().is_some_and(|own| own.min.as_number() >= Some(1800.0) && own.max.as_number() <= Some(2100.0));
        let amount = |number: f64| match spell(&number.into()) {
            digits if !holds_years && digits.bytes().all(|digit| digit.is_ascii_digit()) => grouped(&digits),
            spelled => spelled,
        };
        match (mark, self.column().and_then(|column| column.unit.as_deref()).filter(|_| !is_counted)) {
            ("%", _) => spell_share(number),
            ("~", _) if self.is_percent() => spell_share(number),
            _ if self.is_percent() => spell_share(number).replace('%', " points"),
            ("~", Some("%")) => format!("{}%", spell(&number.into())),
            (_, Some("%")) => format!("{} points", spell(&number.into())),
            (_, Some(unit)) if unit.chars().all(char::is_alphabetic) => format!("{} {unit}", amount(number)),
            (_, Some(unit)) => format!("{}{unit}{}", if number < 0.0 { "-" } else { "" }, amount(number.abs())),
            _ if is_counted => spell(&((number * 10.0).round() / 10.0).into())
                .trim_end_matches(|digit| digit == '0' && (number * 10.0).round() % 10.0 != 0.0)
                .to_owned(),
            _ => amount(number),
        }
    }
}

/// A column's name keeps its own spelling, even at the start of a sentence.
fn capitalised(phrase: &str, name: Option<&str>) -> String {
    let mut letters = phrase.chars();
    if name == Some(phrase) {
        phrase.to_owned()
    } else {
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    }
}
