//! The number gate: a model's prose passes only if each number in it is a fact or comes from the question.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Match, Regex};
use sonde_protocol::{Facts, Value};

use crate::text::{Text, spell, spell_share};

const COUNTS: [&str; 21] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
];
/// Amounts in words that no fact can be checked against.
const VAGUE: &str = r"(?:twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)(?:[ -]\w+)?|(?:hundred|thousand|million|billion|trillion|dozen)s?|half|halved|twice|thrice|(?:doubl|tripl|quadrupl)(?:e|ed|es|ing)|\w+fold|thirds|(?:a|one)[ -](?:third|quarter|fifth|tenth)";
const SHARE_WORDS: [&str; 6] = ["share", "rate", "ratio", "fraction", "proportion", "prob"];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let digits = r"(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?|\B\.[0-9]+";
    let unit = r"(?<unit> ?(?:%|per ?cent\b|percentage points?\b|(?:thousand|million|billion|trillion|bn)\b)|[kmb]\b)?";
    let counts = COUNTS.join("|");
    let pattern = format!(
        r"(?i)(?<vague>\b(?:{VAGUE})\b)|(?<minus>\B[-−–][$€£]?)?(?:\{{+(?<name>[^{{}}]+)\}}+|(?<digits>{digits})|\b(?<count>{counts})\b){unit}|(?<other>[\p{{N}}{{}}])"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

/// What makes one number of two: a point, a comma, an exponent, or nothing that can be seen.
static JOINT: LazyLock<Regex> = LazyLock::new(|| {
    let marks = r"[.,\p{Cf}\p{M}\x{2001}-\x{200A}[\p{Cc}&&\S]]*";
    Regex::new(&format!("^{marks}(?:[eE]{marks}[-+]?{marks})*$")).expect("the pattern is valid")
});

const MAX_SENTENCE_BYTES: usize = 800;
pub const NOT_JSON: &str = "That was not the JSON that was asked for. Try again.";

/// [`pass`], with an objection that the model can act on.
pub fn sentence(prose: &str, facts: &Facts, question: &str) -> Result<Text, String> {
    if prose.len() > MAX_SENTENCE_BYTES || prose.trim().is_empty() {
        return Err("That was too long, or empty. Try again, in short sentences.".to_owned());
    }
    pass(&prose.split_whitespace().join(" "), facts, question).map_err(|miss| {
        format!(
            "{} is not one of the facts. Try again, with only the numbers that you were given.",
            crate::prompts::quoted(&miss)
        )
    })
}

/// Fills in and links the facts in `prose`, or returns what in it is no fact.
pub fn pass(prose: &str, facts: &Facts, question: &str) -> Result<Text, String> {
    let (mut text, mut position, mut last) = (Text::default(), 0, None::<Match>);
    let quotations = quotations(prose, facts);
    for token in TOKEN.captures_iter(prose) {
        let whole = token.get_match();
        let is_quoted_from = |start: usize| quotations.iter().any(|own| own.start <= start && whole.end() <= own.end);
        // Two true numbers side by side can spell a false one, unless they are parts of one label.
        if let Some(before) = last.replace(whole)
            && JOINT.is_match(&prose[before.end()..whole.start()])
            && !is_quoted_from(before.start())
        {
            return Err(prose[before.start()..whole.end()].to_owned());
        }
        if is_quoted_from(whole.start()) && token.name("name").is_none() {
            continue;
        }
        text.say(&prose[position..whole.start()]);
        match resolve(&token, facts, question).ok_or_else(|| whole.as_str().to_owned())? {
            (Some(fact), spelled) => text.cite(fact, spelled),
            (None, spelled) => text.say(&spelled),
        }
        position = whole.end();
    }
    text.say(&prose[position..]);
    Ok(text)
}

/// Where the prose repeats a label or a fact's name that has digits in it, such as `2024-03-01` or `Q3`.
fn quotations(prose: &str, facts: &Facts) -> Vec<std::ops::Range<usize>> {
    let labels =
        facts.values().filter_map(|value| if let Value::Text(label) = value { Some(label.as_str()) } else { None });
    // A model chose the names, so only one word of each counts: `p95`, but not `grew 95 percent`.
    let names = facts
        .keys()
        .filter_map(|name| name.split(['[', ' ']).next())
        .filter(|name| name.starts_with(char::is_alphabetic));
    let is_whole = |range: &std::ops::Range<usize>| {
        !prose[..range.start].ends_with(char::is_alphanumeric)
            && !prose[range.end..].starts_with(|next: char| next.is_alphanumeric() || next == '%')
    };
    let known = labels.chain(names).filter(|label| !label.is_empty()).unique();
    known
        .flat_map(|label| prose.match_indices(label).map(|(start, found)| start..start + found.len()))
        .filter(is_whole)
        .collect()
}

fn resolve<'f>(token: &Captures, facts: &'f Facts, question: &str) -> Option<(Option<&'f str>, String)> {
    let written = token.get_match().as_str();
    if let Some(name) = token.name("name") {
        let (name, value) = facts.get_key_value(name.as_str().trim()).filter(|_| token.name("minus").is_none())?;
        return Some((Some(name), with_unit(name, value, token.name("unit").map(|unit| unit.as_str()))?));
    }
    let is_same = |asked: Match| asked.as_str().eq_ignore_ascii_case(written);
    let is_pronoun = written.eq_ignore_ascii_case("one");
    if is_pronoun || TOKEN.find_iter(question).any(is_same) {
        return Some((None, written.to_owned()));
    }
    let stated = Stated::read(token)?;
    let (name, _) = facts.iter().find(|(_, value)| value.as_number().is_some_and(|fact| stated.rounds(fact)))?;
    Some((Some(name), written.to_owned()))
}

fn is_percent(unit: &str) -> bool {
    unit.contains('%') || unit.to_lowercase().contains("per")
}

/// A unit after a cited fact changes what it says, so only a percent sign whose meaning is clear is taken.
fn with_unit(name: &str, value: &Value, unit: Option<&str>) -> Option<String> {
    let Some(unit) = unit else { return Some(spell(value)) };
    let (number, name) = (value.as_number().filter(|_| is_percent(unit))?, name.to_lowercase());
    if name.contains("pct") || name.contains("percent") || number.abs() > 1.0 {
        return Some(format!("{}{unit}", spell(value)));
    }
    SHARE_WORDS.iter().any(|word| name.contains(word)).then(|| spell_share(number).replace('%', unit))
}

/// A number in prose, and how coarsely it is rounded.
struct Stated {
    value: f64,
    step: f64,
    is_negative: bool,
    is_percent: bool,
}

impl Stated {
    fn read(token: &Captures) -> Option<Self> {
        let unit = token.name("unit").map_or(String::new(), |unit| unit.as_str().trim().to_lowercase());
        let (value, step) = if let Some(count) = token.name("count") {
            (COUNTS.iter().position(|word| word.eq_ignore_ascii_case(count.as_str()))? as f64, 0.0)
        } else {
            let digits = token.name("digits")?.as_str().replace(',', "").to_lowercase();
            let (mantissa, exponent) = digits.split_once('e').unwrap_or((&digits, "0"));
            let places = match mantissa.split_once('.') {
                Some((_, fraction)) => -(fraction.len() as i32),
                // 1,200 may round 1,234; but at least two digits must be right, and a year is exact.
                None if mantissa.len() == 4 && !token.get_match().as_str().contains(',') => 0,
                None => {
                    mantissa.len() as i32
                        - (mantissa.trim_end_matches('0').len() as i32).max(2).min(mantissa.len() as i32)
                }
            };
            (digits.parse().ok()?, 10f64.powi(places.saturating_add(exponent.parse().ok()?)))
        };
        let scale = match unit.as_str() {
            "k" | "thousand" => 1e3,
            "m" | "million" => 1e6,
            "b" | "bn" | "billion" => 1e9,
            "trillion" => 1e12,
            _ => 1.0,
        };
        Some(Self {
            value: value * scale,
            step: step * scale,
            is_negative: token.name("minus").is_some(),
            is_percent: is_percent(&unit),
        })
    }

    /// A number with no sign may be a fall or a gap, so it matches a fact of either sign.
    fn rounds(&self, fact: f64) -> bool {
        let is_near = |fact: f64| {
            let gap = (fact.abs() - self.value).abs();
            gap <= self.step * 0.500_001 && gap <= 0.15 * fact.abs()
        };
        (!self.is_negative || fact < 0.0) && (is_near(fact) || self.is_percent && is_near(100.0 * fact))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn passed(prose: &str) -> Result<String, String> {
        let facts = r#"{"mean": 1234.567, "return_rate": 0.354, "change": -7.2, "day": "2024-03-01", "groups": 4,
            "x": 0.5, "p95": 9, "floor": "8", "release": "1.2.3"}"#;
        pass(prose, &serde_json::from_str(facts).unwrap(), "Which are the top 15?").map(|text| text.to_string())
    }

    #[test]
    fn citations_are_filled_in() {
        assert_eq!(
            passed("Mean {mean}, with {return_rate}% returned.").unwrap(),
            "Mean 1,234.57, with 35.4% returned."
        );
    }

    #[test]
    fn facts_pass_rounded_in_units_or_in_words() {
        for prose in [
            "$1,234.57",
            "about 1,200",
            "1.2k",
            "35%",
            "fell 7.2",
            "by -7.2",
            "on 2024-03-01",
            "four groups",
            "top 15",
            "p95 is 9",
            "floor 8 has 1.2.3",
        ] {
            assert_eq!(passed(prose).as_deref(), Ok(prose));
        }
    }

    #[test]
    fn invented_numbers_do_not_pass_in_any_spelling() {
        for prose in [
            "1,234.9",
            "36%",
            "-4",
            "{median}",
            "{mean} million",
            "{x}%",
            "{groups}{groups}",
            "{groups}.{p95}",
            "4{groups}",
            "8{groups}",
            "{groups}8",
            "8.{groups}",
            "{groups}e-{p95}",
            "4\u{2060}4",
            "4\u{1}4",
            "-{groups}",
            "forty-two",
            "five groups",
            "twice as many",
            "a third of them",
            "４２",
            "½",
            "on 2024-03-02",
            "1,000",
            "0",
            "15%",
            "item42",
            "{mean",
        ] {
            assert!(passed(prose).is_err(), "{prose}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_fact_passes_as_it_is_spelled_and_a_fifth_more_does_not(fact in 0.001..1e9f64) {
            let facts = Facts::from_iter([("total".to_owned(), Value::Float(fact))]);
            let passes = |number: f64| pass(&format!("It is {}.", spell(&number.into())), &facts, "").is_ok();
            prop_assert!(passes(fact) && !passes(fact * 1.2));
        }

        #[test]
        fn with_no_facts_no_digit_passes(prose in "[a-z {}%.,-]{0,8}\\p{N}\\PC{0,8}") {
            prop_assert!(pass(&prose, &Facts::new(), "").is_err());
        }
    }
}
