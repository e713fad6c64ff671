//! Numbers as people spell them. Whatever would lose a digit or a leading zero is not a number.

use sonde_protocol::Decimal;

const EXACT_DIGITS: usize = 15;
/// Longer signs come first, so that `R$` is not read as `$`.
const UNITS: [&str; 28] = [
    "US$", "CA$", "AU$", "R$", "C$", "A$", "$", "€", "£", "¥", "₹", "₩", "₽", "₺", "%", "USD", "EUR", "GBP", "CHF",
    "JPY", "CAD", "AUD", "INR", "SEK", "NOK", "DKK", "zł", "kr",
];

#[inline]
pub fn integer(cell: &[u8]) -> Option<i64> {
    let digits = cell.strip_prefix(b"-").unwrap_or(cell);
    if digits.is_empty() || digits.len() > 19 || digits[0] == b'0' && digits.len() > 1 {
        return None;
    }
    let mut value = 0u64;
    for &byte in digits {
        let digit = byte.wrapping_sub(b'0');
        if digit > 9 {
            return None;
        }
        value = value * 10 + u64::from(digit);
    }
    let value = i64::try_from(value).ok()?;
    Some(if digits.len() < cell.len() { -value } else { value })
}

#[inline]
pub fn float(cell: &[u8]) -> Option<f64> {
    let (is_signed_plus, digits) = match cell {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'+', rest),
        _ => (false, cell),
    };
    if matches!(digits, [b'0', b'0'..=b'9', ..]) {
        return None;
    }
    if digits.len() > EXACT_DIGITS || is_signed_plus && digits.len() > 7 {
        let whole = &digits[..digits.iter().take_while(|byte| byte.is_ascii_digit()).count()];
        // A plus sign before a long run of digits is a telephone number.
        if is_signed_plus && whole == digits
            || whole.iter().rposition(|&digit| digit != b'0').is_some_and(|last| last >= EXACT_DIGITS)
        {
            return None;
        }
    }
    let value: f64 = fast_float2::parse(cell).ok()?;
    (value.is_finite() || value.is_infinite() && !digits[0].is_ascii_digit()).then_some(value)
}

/// For a column that its owner says is numeric.
pub fn unpadded(mut cell: &[u8]) -> &[u8] {
    while let [b'0', b'0'..=b'9', ..] = cell {
        cell = &cell[1..];
    }
    cell
}

/// A number without its thousands separators, sign spellings and unit.
pub struct Bare {
    text: [u8; 48],
    length: usize,
    pub unit: Option<&'static str>,
}

impl Bare {
    pub fn text(&self) -> &[u8] {
        &self.text[..self.length]
    }

    fn push(&mut self, text: &str) -> Option<()> {
        self.text.get_mut(self.length..self.length + text.len())?.copy_from_slice(text.as_bytes());
        self.length += text.len();
        Some(())
    }
}

pub fn bare(cell: &[u8], decimal: Decimal) -> Option<Bare> {
    let mut text = str::from_utf8(cell).ok()?;
    let (mut unit, mut signs) = (None, 0);
    // The sign and the unit come in either order: -$5, $-5, ($5), $(5), 5- and 5 €.
    while !(text.starts_with(|c: char| c.is_ascii_digit()) && text.ends_with(|c: char| c.is_ascii_digit())) {
        let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        if let Some(rest) = bracketed.or_else(|| text.strip_prefix(['-', '−'])).or_else(|| text.strip_suffix('-')) {
            (text, signs) = (rest.trim(), signs + 1);
            continue;
        }
        let stripped =
            |&sign: &&'static str| Some((text.strip_prefix(sign).or_else(|| text.strip_suffix(sign))?, sign));
        match UNITS.iter().find_map(stripped).filter(|(rest, sign)| {
            // USD100 is money, but INR5 and kr7 may be codes.
            unit.is_none() && (!sign.bytes().all(|byte| byte.is_ascii_alphabetic()) || rest.trim().len() < rest.len())
        }) {
            Some((rest, sign)) => (text, unit) = (rest.trim(), Some(sign)),
            None => break,
        }
    }
    let mut number = Bare { text: [0; 48], length: 0, unit };
    match (signs, text.strip_prefix('+')) {
        (0, Some(rest)) if unit.is_some() || rest.contains([',', '.']) => text = rest,
        (0, _) => {}
        // An accounting format shows zero as a dash.
        (1, None) if text.is_empty() && unit.is_some() => text = "0",
        (1, None) => number.push("-")?,
        _ => return None,
    }
    let (mark, grouping) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = text.split_once(mark).map_or((text, None), |(whole, fraction)| (whole, Some(fraction)));
    let separator = whole.chars().find(|&c| c == grouping || ['\'', '’', ' ', '\u{a0}', '\u{202f}'].contains(&c));
    let mut groups = whole.split(separator.unwrap_or(grouping)).enumerate().peekable();
    let mut is_indian = false;
    while let Some((index, group)) = groups.next() {
        let fits = match (index, groups.peek()) {
            (0, None) => true,
            (0, Some((_, next))) => {
                // Indian grouping has pairs before the last three digits.
                is_indian = next.len() == 2 && separator == Some(',');
                (1..=3).contains(&group.len()) && !group.starts_with('0')
            }
            (_, next) => group.len() == if is_indian && next.is_some() { 2 } else { 3 },
        };
        (fits && (separator.is_none() || group.bytes().all(|byte| byte.is_ascii_digit()))).then_some(())?;
        number.push(group)?;
    }
    if let Some(fraction) = fraction {
        number.push(".")?;
        number.push(fraction)?;
    }
    Some(number)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(cell: &str, decimal: Decimal) -> Option<f64> {
        float(bare(cell.as_bytes(), decimal)?.text())
    }

    #[test]
    fn decorated_numbers_are_read_and_lookalikes_are_not() {
        for (cell, value) in
            [("-$6,552.10", -6552.1), ("($5)", -5.0), ("12.5 %", 12.5), ("1,23,456", 123_456.0), ("−3", -3.0)]
        {
            assert_eq!(read(cell, Decimal::Point), Some(value), "{cell}");
        }
        for (cell, value) in [("8.906,68 €", 8906.68), ("1\u{a0}234,5", 1234.5), ("1,5E-3", 0.0015)] {
            assert_eq!(read(cell, Decimal::Comma), Some(value), "{cell}");
        }
        for cell in
            ["1,2", "00387", "+4915112345678", "--5", "$", "1,234 567", "12345678901234567891", "1e999", "nan", "kr7"]
        {
            assert_eq!(read(cell, Decimal::Point), None, "{cell}");
        }
        assert_eq!(read("10.20.30.40", Decimal::Comma), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn printed_numbers_are_read_back(whole in i64::MIN + 1.., real in proptest::num::f64::NORMAL) {
            prop_assert_eq!(integer(whole.to_string().as_bytes()), Some(whole));
            prop_assert_eq!(float(format!("{real:e}").as_bytes()), Some(real));
        }

        #[test]
        fn both_conventions_agree_on_the_same_amount(thousands in 1..1000u32, rest in 0..1000u32, cents in 0..100u32) {
            let expected = format!("{thousands}{rest:03}.{cents:02}").parse().ok();
            prop_assert_eq!(read(&format!("${thousands},{rest:03}.{cents:02}"), Decimal::Point), expected);
            prop_assert_eq!(read(&format!("{thousands}.{rest:03},{cents:02} €"), Decimal::Comma), expected);
        }

        #[test]
        fn no_text_makes_a_number_of_nothing(cell in "[-+()$€%,. a-z−]{0,8}") {
            prop_assert!(read(&cell, Decimal::Point).is_none_or(|value| value.is_infinite() || value == 0.0 && cell.contains(['-', '−', '('])));
        }
    }
}
