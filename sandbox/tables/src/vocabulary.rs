//! What the words in a column's name suggest. Names only ever tip a decision that values cannot make.

use itertools::Itertools;

use sonde_protocol::words;

pub const MONEY: &str = "revenue sales amount total cost costs spend spending profit income turnover value charge charges fare fee fees expense expenses paid payment";
pub const QUANTITY: &str = "quantity qty units";
pub const TALLY: &str = "count votes cases deaths visits clicks impressions orders items volume sold population";
pub const KEY: &str = "id no nr number code ref year month week centre center";
/// What is there at a time, so that its sum over time means nothing.
const STOCK: &str = "balance stock inventory population headcount outstanding";
const READING: &str = "sensor battery reading measured index";
const UNITS: &str = "- s ms us ns sec min h hr d mm cm m km nm um mg g kg t lb oz ml l mol k pa hpa kpa mpa bar mbar psi \
    n kn j kj w kw kwh mv v ma a ohm hz khz mhz rpm db deg degc rad ppm ppb";
pub const SCORE: &str = "rating score stars satisfaction quality nps";
pub const PRICE: &str = "price unitprice";
pub const RATIO: &str = "per rate ratio share pct percent percentage proportion avg average mean median index margin";
pub const RUNNING: &str = "cum cumulative running ytd todate";
pub const CASES: &str = "n count counts freq frequency cases people persons respondents";
pub const OUTCOME: &str =
    "churn default fraud success failure fault faulty target label outcome result win won late spam sick y";
pub const CALENDAR: &str = "year yr month quarter week weekday day dow hour season weekend date time period";
pub const SUBTOTAL: &str = "total totals subtotal all overall world";
pub const DURATION: &str = "time days hours minutes seconds duration age length ttr tenure";
pub const START: &str = "opened open start started created begin ordered order admitted submitted";
pub const END: &str =
    "closed close end ended resolved finished completed shipped delivered discharged processed due expiry expiration";
pub const NO_EVENT: &str = "birth dob born updated modified";

pub fn has(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| list.split(' ').contains(&word.as_str()))
}

pub fn is(name: &str, list: &str) -> bool {
    words(name).iter().all(|word| list.split(' ').contains(&word.as_str())) && has(name, list)
}

/// Whether a name rules out a sum, whatever its other words.
pub fn is_level(name: &str, is_over_time: bool) -> bool {
    has(name, PRICE) || has(name, READING) || is_over_time && has(name, STOCK)
}

pub fn is_unit(text: &str) -> bool {
    let is_compound =
        text.contains(['/', '°', '%', '^', 'µ', 'μ']) && !text.contains(['(', '[', '_']) && text.len() <= 8;
    text.starts_with(['(', '[']) || is_compound || UNITS.split(' ').any(|unit| unit.eq_ignore_ascii_case(text))
}

/// A yes-or-no column that says what happened, such as `returned`.
pub fn is_outcome(name: &str) -> bool {
    has(name, OUTCOME) || words(name).last().is_some_and(|word| word.len() > 4 && word.ends_with("ed"))
}

/// Names that share a real word, as `weight_kg` and `weight_lb` do, are related to nobody's surprise.
pub fn are_akin(a: &str, b: &str) -> bool {
    let (a, b) = (words(a), words(b));
    a.iter().any(|word| {
        word.len() > 2
            && word.chars().all(char::is_alphabetic)
            && b.iter().any(|other| other == word || word.len() > 6 && other.get(..6) == word.get(..6))
    })
}

/// Whether a goal in free text speaks of a name. Words match by their first letters, so `returns` finds `returned`.
pub fn mentions(goal: &str, name: &str) -> bool {
    let stem = |word: &String| word.trim_end_matches('s').chars().take(5).collect::<String>();
    let spoken: Vec<_> = words(goal).iter().map(stem).collect();
    words(name)
        .iter()
        .filter(|word| !["the", "and", "for", "from", "is", "to", "of", "in", "by", "per"].contains(&word.as_str()))
        .any(|word| spoken.contains(&stem(word)))
}
