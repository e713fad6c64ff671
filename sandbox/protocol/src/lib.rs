//! What crosses the sandbox wall.
//!
//! An [`Assignment`] goes in: a source to ingest, or a [`Program`] to run on a [`Snapshot`]. An
//! [`Outcome`] comes back: a snapshot with its [`Profile`], an [`Output`], or a [`Failure`].

mod approach;
mod chart;
mod derived;
mod expectation;
mod failure;
mod output;
mod personal;
mod profile;
mod program;
mod reading;
mod recipe;
mod snapshot;
mod task;
mod words;

pub use approach::*;
pub use chart::*;
pub use derived::*;
pub use expectation::*;
pub use failure::*;
pub use output::*;
pub use personal::*;
pub use profile::*;
pub use program::*;
pub use reading::*;
pub use recipe::*;
use sha2::{Digest, Sha256};
pub use snapshot::*;
pub use task::*;
pub use words::words;

/// The version of every stored document. A change that older documents would not survive raises it.
pub const FORMAT_VERSION: u32 = 1;

/// Part of each cache key, so that a new runner never answers with an old one's result.
pub const RUNNER_VERSION: &str = env!("CARGO_PKG_VERSION");

/// Names a piece of work by its inputs.
pub fn key_of(inputs: &impl serde::Serialize) -> String {
    let json = serde_json::to_vec(inputs).expect("inputs are plain data with text keys");
    digest_of(&json)
}

/// The first 128 bits of SHA-256, in hexadecimal.
pub fn digest_of(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..16])
}

/// [`digest_of`] for content that need not fit in memory.
pub fn digest_of_stream(mut reader: impl std::io::Read) -> std::io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 18]);
    loop {
        match reader.read(&mut buffer)? {
            0 => return Ok(hex::encode(&hasher.finalize()[..16])),
            read => hasher.update(&buffer[..read]),
        }
    }
}

/// The start of `text`, in at most `bytes` bytes, with a mark where it was cut.
pub fn head(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes.saturating_sub('…'.len_utf8()))])
}

/// The end of `text`, which is where a traceback names its cause.
pub fn tail(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    format!("…{}", &text[text.ceil_char_boundary(text.len() - bytes.saturating_sub('…'.len_utf8()))..])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn cut_text_fits_and_keeps_its_own_end(text in "\\PC{0,40}", bytes in 3..60usize) {
            let (head, tail) = (super::head(&text, bytes), super::tail(&text, bytes));
            prop_assert!(head.len() <= bytes && tail.len() <= bytes);
            prop_assert!(text.starts_with(head.trim_end_matches('…')));
            prop_assert!(text.ends_with(tail.trim_start_matches('…')));
        }

        #[test]
        fn a_stream_has_the_digest_of_its_bytes(bytes: Vec<u8>) {
            prop_assert_eq!(super::digest_of_stream(&bytes[..]).unwrap(), super::digest_of(&bytes));
        }
    }
}
