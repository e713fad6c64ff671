//! Masks contact details and card or identity numbers in text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

pub const MASK: &str = "[hidden]";

static PERSONAL: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"[^\t-\r @<>(),;:]+@[^\t-\r @<>(),;:]+\.[A-Za-z]{2,}",
        r"\+[0-9][0-9 ().-]{6,18}[0-9]",
        r"(?:\([0-9]{3}\) ?|(?-u:\b)[0-9]{3}[ .-])[0-9]{3}[ .-][0-9]{4}(?-u:\b)",
        r"(?-u:\b)0[0-9]{2,4}[ /][0-9]{3,4} ?[0-9]{3,4}(?-u:\b)",
        r"(?-u:\b)[0-9]{3}-[0-9]{2}-[0-9]{4}(?-u:\b)",
        r"(?-u:\b)[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?(?-u:\b)",
        r"(?-u:\b)(?<card>[2-6](?:[ -]?[0-9]){13,18})(?-u:\b)",
    ];
    Regex::new(&patterns.join("|")).expect("the patterns are valid")
});

fn passes_luhn(number: &str) -> bool {
    let digits = number.bytes().rev().filter(u8::is_ascii_digit).map(|digit| u32::from(digit - b'0'));
    let sum: u32 =
        digits.enumerate().map(|(place, digit)| if place % 2 == 1 { digit * 2 % 10 + digit / 5 } else { digit }).sum();
    sum.is_multiple_of(10)
}

/// The text with each personal detail in it masked.
pub fn masked(text: &str) -> String {
    // Most columns never get past this, and so never pay for building the patterns.
    if !text.contains('@') && text.bytes().filter(u8::is_ascii_digit).count() < 9 {
        return text.to_owned();
    }
    let mask = |found: &Captures| match found.name("card") {
        Some(number) if !passes_luhn(number.as_str()) => number.as_str().to_owned(),
        _ => MASK.to_owned(),
    };
    PERSONAL.replace_all(text, mask).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn personal_details_are_masked_and_their_lookalikes_are_not() {
        for personal in [
            "zoë@example.org",
            "+44 20 7946 0958",
            "(555) 010-4477",
            "078-05-1120",
            "4111 1111 1111 1111",
            "DE89370400440532013000",
        ] {
            assert_eq!(masked(&format!("ask {personal} today")), "ask [hidden] today");
        }
        for plain in ["2024-01-02T10:11:12", "4111 1111 1111 1112", "INC0000000123", "1234567.891", "@handle"] {
            assert_eq!(masked(plain), plain);
        }
    }
}
