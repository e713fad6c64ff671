/// `orderID`, `order_id` and `Order ID` all give `order` and `id`.
pub fn words(text: &str) -> Vec<String> {
    let letters: Vec<_> = text.chars().collect();
    let parts = letters.split(|letter| !letter.is_alphanumeric());
    let parts = parts.flat_map(|part| part.chunk_by(|a, b| !(a.is_lowercase() && b.is_uppercase())));
    parts.map(|word| word.iter().collect::<String>().to_lowercase()).collect()
}
