//! Reads a completion, in all the shapes that providers give one.

use std::error::Error;
use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::Reply;

const MAX_BYTES: usize = 4 << 20;

#[derive(Debug, Default)]
pub struct Fault {
    pub status: Option<u64>,
    pub message: String,
    /// The same request may succeed later.
    pub is_passing: bool,
    pub retry_after: Option<Duration>,
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        // After a timeout the provider may still be working, and would be paid twice.
        let (is_passing, error) = (error.is_connect() || !error.is_timeout(), error.without_url());
        let cause = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source()).last();
        Self { message: cause.map(ToString::to_string).unwrap_or_default(), is_passing, ..Self::default() }
    }
}

pub async fn read(mut response: reqwest::Response) -> Result<Reply, Fault> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend(chunk);
        if bytes.len() > MAX_BYTES {
            return Err(Fault {
                message: format!("its reply is larger than {} MiB", MAX_BYTES >> 20),
                ..Fault::default()
            });
        }
    }
    parse(response.status().as_u16().into(), &bytes)
        .map_err(|fault| Fault { retry_after: retry_after(response.headers(), Utc::now()), ..fault })
}

fn parse(status: u64, bytes: &[u8]) -> Result<Reply, Fault> {
    let whole: Value = serde_json::from_slice(bytes).unwrap_or_default();
    // Gemini wraps errors in an array, and OpenRouter sends them with status 200.
    let body = whole.get(0).unwrap_or(&whole);
    let choice = &body["choices"][0];
    let error = [&body["error"], &choice["error"]].into_iter().find(|error| !error.is_null());
    if status != 200 || error.is_some() || !body.is_object() {
        let status = error.and_then(|error| error["code"].as_u64()).filter(|_| status == 200).unwrap_or(status);
        let text =
            error.and_then(|error| error["message"].as_str().or(error.as_str())).unwrap_or("no completion came back");
        let is_passing = matches!(status, 408 | 429 | 500..);
        return Err(Fault {
            status: Some(status),
            message: format!("{text} (status {status})"),
            is_passing,
            retry_after: None,
        });
    }
    let text = match &choice["message"]["content"] {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        content => content.as_str().unwrap_or_default().to_owned(),
    };
    // Counts are added up, and a sum that wrapped round would refill a budget.
    let tokens = |name: &str| body["usage"][name].as_u64().unwrap_or(0).min(u32::MAX.into());
    Ok(Reply {
        text: without_reasoning(&text).trim().to_owned(),
        is_cut: choice["finish_reason"] == "length",
        prompt_tokens: tokens("prompt_tokens"),
        completion_tokens: tokens("completion_tokens"),
        ..Reply::default()
    })
}

impl Fault {
    /// A bad key or model name can be a 400 too, so only the words tell.
    pub fn is_about_prompt(&self) -> bool {
        const SIGNS: [&str; 6] =
            ["context", "too long", "reduce the length", "token count", "content management", "content filter"];
        let message = self.message.to_lowercase();
        match self.status {
            Some(400 | 422) => SIGNS.iter().any(|sign| message.contains(sign)),
            status => status == Some(413),
        }
    }
}

/// Some servers open the reasoning in the prompt, so only its end shows. A program about a model's transcripts
/// has that tag too, but in a block of code.
fn without_reasoning(text: &str) -> &str {
    const END: &str = "</think>";
    let (mut is_in_code, mut read, mut start) = (false, 0, None);
    for part in text.split_inclusive(END).filter(|part| part.ends_with(END)) {
        is_in_code ^= part.matches("```").count() % 2 == 1;
        read += part.len();
        start = if is_in_code { start } else { Some(read) };
    }
    match start {
        Some(start) => &text[start..],
        None if text.trim_start().starts_with("<think>") => text.split_once(END).map_or("", |(_, answer)| answer),
        None => text,
    }
}

fn retry_after(headers: &HeaderMap, now: DateTime<Utc>) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |name, scale: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * scale).ok();
    let until = || {
        Some((DateTime::parse_from_rfc2822(header("retry-after")?).ok()?.to_utc() - now).to_std().unwrap_or_default())
    };
    seconds("retry-after-ms", 1e-3).or_else(|| seconds("retry-after", 1.0)).or_else(until)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn parsed(status: u64, body: &Value) -> Result<Reply, Fault> {
        parse(status, body.to_string().as_bytes())
    }

    #[test]
    fn errors_are_found_inside_a_success_and_inside_an_array() {
        let fault = parsed(200, &json!({"error": {"code": 429, "message": "slow down"}})).unwrap_err();
        assert!(fault.is_passing && fault.message.contains("slow down"));
        let fault = parsed(400, &json!([{"error": {"code": 400, "message": "bad key"}}])).unwrap_err();
        assert!(!fault.is_passing && !fault.is_about_prompt() && fault.message.contains("bad key"));
        assert!(parsed(400, &json!({"error": "the request exceeds the context size"})).unwrap_err().is_about_prompt());
        assert!(parse(200, b"<html>").is_err());
    }

    #[test]
    fn missing_parts_and_reasoning_leave_only_the_answer() {
        let said = |content: Value| parsed(200, &json!({"choices": [{"message": {"content": content}}]})).unwrap().text;
        assert_eq!(said(json!("<think>hm</think> 4")), "4");
        assert_eq!(said(json!("<think>hm, but")), "");
        assert_eq!(said(json!("hm</think>4")), "4");
        assert_eq!(said(json!("<think>hm</think><think>no</think>4")), "4");
        assert_eq!(said(json!("<think>hm ```py</think>4")), "4");
        let program = "```python\nresult = df['reply'].str.contains('</think>').sum()\n```";
        for reasoning in ["", "<think>hm</think>", &format!("<think>{program}</think>"), "hm\n</think>\n\n"] {
            assert_eq!(said(json!(format!("{reasoning}{program}"))), program, "{reasoning}");
        }
        assert_eq!(said(json!([{"type": "text", "text": "4"}])), "4");
        assert_eq!(said(Value::Null), "");
        assert_eq!(parsed(200, &json!({})).unwrap(), Reply::default());
        assert!(parsed(200, &json!({"choices": [{"finish_reason": "length"}]})).unwrap().is_cut);
    }

    #[test]
    fn a_wait_may_be_fractional_in_milliseconds_or_a_date() {
        let wait = |name: &'static str, value: &str| {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            retry_after(&headers, DateTime::UNIX_EPOCH).map(|wait| wait.as_millis())
        };
        assert_eq!(wait("retry-after", "1.5"), Some(1500));
        assert_eq!(wait("retry-after-ms", "250"), Some(250));
        assert_eq!(wait("retry-after", "Thu, 01 Jan 1970 00:00:07 GMT"), Some(7000));
        assert_eq!(wait("retry-after", "-1"), None);
    }

    /// What may stand in any place of a body.
    fn part() -> impl Strategy<Value = Value> {
        prop_oneof![
            select(vec![Value::Null, json!(-1), json!(0.5), json!(429), json!(u64::MAX), json!([]), json!({})]),
            "(<think>|</think>|length| |\\PC){0,6}".prop_map(Value::from),
            "(</|think>|\\PC){0,3}".prop_map(|text| json!([{"text": text}, 1, {"text": text}])),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_body_is_a_fault_or_an_answer_with_no_reasoning(
            status in select(vec![200u64, 200, 200, 400, 429, 503]),
            (content, finish, tokens) in (part(), part(), part()),
            error in proptest::option::weighted(0.2, part()),
            lost_bytes in select(vec![0usize, 0, 0, 1, 30]),
        ) {
            let body = json!({
                "choices": [{"message": {"content": content}, "finish_reason": finish}],
                "usage": {"prompt_tokens": tokens, "completion_tokens": tokens},
                "error": error.as_ref().map(|code| json!({"code": code, "message": content})),
            });
            let bytes = serde_json::to_vec(&body).unwrap();
            let reply = parse(status, &bytes[..bytes.len() - lost_bytes]);
            prop_assert_eq!(reply.is_ok(), status == 200 && error.is_none() && lost_bytes == 0);
            if let Ok(reply) = reply {
                prop_assert!(content.as_str().is_none_or(|whole| whole.trim_end().ends_with(&reply.text)));
                prop_assert!(!reply.text.contains("</think>"));
                prop_assert!(reply.tokens() <= 2 * u64::from(u32::MAX));
            }
        }
    }
}
