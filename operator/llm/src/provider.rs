use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use reqwest::Url;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use crate::response::{self, Fault};
use crate::{Chat, Reply, Request, Settings, Unavailable};

const MAX_RETRIES: u32 = 5;
/// A shorter key may be a plain word, such as the `none` or `test` that local servers are given.
const MIN_SECRET_BYTES: usize = 16;
const MAX_WAIT: Duration = Duration::from_mins(1);

pub struct Provider {
    pub settings: Settings,
    url: Url,
    key: Option<String>,
    client: reqwest::Client,
    permits: Semaphore,
    refuses_schemas: AtomicBool,
}

impl Provider {
    pub fn new(settings: Settings) -> Result<Self, Unavailable> {
        let url = settings
            .base()
            .and_then(|base| Url::parse(&format!("{}/chat/completions", base.trim_end_matches('/'))).ok());
        let url = url.filter(|_| !settings.model.is_empty()).ok_or_else(|| {
            Unavailable::Fault(
                "a model provider needs a preset or a URL such as https://host/v1, and a model's name".into(),
            )
        })?;
        let key = settings.api_key_env.as_ref().and_then(|name| std::env::var(name).ok());
        let client = reqwest::Client::builder()
            .connect_timeout(Duration::from_secs(10))
            .timeout(Duration::from_secs(settings.timeout_seconds))
            .build();
        Ok(Self {
            key: key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty()),
            client: client.map_err(|error| Unavailable::Fault(error.to_string()))?,
            url,
            permits: Semaphore::new(settings.concurrency.max(1)),
            refuses_schemas: AtomicBool::new(false),
            settings,
        })
    }

    async fn send(&self, request: &Request, schema: Option<&Value>) -> Result<Reply, Fault> {
        let mut body = json!({"model": self.settings.model_for(request.step), "messages": request.messages});
        body[self.settings.cap_field().to_string()] = self.settings.max_tokens.into();
        if let Some(schema) = schema {
            let format = json!({"name": request.step, "strict": true, "schema": schema});
            body["response_format"] = json!({"type": "json_schema", "json_schema": format});
        }
        let mut call = self.client.post(self.url.clone()).header("x-sonde-step", request.step.to_string()).json(&body);
        if let Some(key) = &self.key {
            call = call.bearer_auth(key);
        }
        response::read(call.send().await?).await
    }

    /// Providers quote a refused key back.
    fn without_key(&self, text: &str) -> String {
        self.key.as_ref().map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"))
    }
}

impl Chat for Provider {
    fn is_schema_only(&self) -> bool {
        self.settings.schema_only
    }

    async fn complete(&self, request: &Request) -> Result<Reply, Unavailable> {
        let _permit = self.permits.acquire().await;
        let (started, mut retries, model) = (Instant::now(), 0, self.settings.model_for(request.step));
        let mut schema = request.schema.as_ref().filter(|_| !self.refuses_schemas.load(Relaxed));
        loop {
            let fault = match self.send(request, schema).await {
                Ok(reply) => {
                    self.refuses_schemas.fetch_or(request.schema.is_some() && schema.is_none(), Relaxed);
                    let (model, milliseconds) = (model.to_owned(), started.elapsed().as_millis() as u64);
                    let is_secret = self.key.as_ref().is_some_and(|key| key.len() >= MIN_SECRET_BYTES);
                    return Ok(Reply {
                        model,
                        text: if is_secret { self.without_key(&reply.text) } else { reply.text.clone() },
                        retries,
                        milliseconds,
                        ..counted(request, reply)
                    });
                }
                Err(fault) => fault,
            };
            if matches!(fault.status, Some(400 | 422)) && schema.take().is_some() {
                continue;
            }
            let wait = fault.retry_after.unwrap_or(Duration::from_millis(250 << retries));
            let most = if fault.status.is_some() { MAX_RETRIES } else { 2 };
            if !fault.is_passing || retries >= most || wait > MAX_WAIT {
                let cause: String = self.without_key(&fault.message).chars().take(400).collect();
                return Err(if fault.is_about_prompt() {
                    Unavailable::Refused(format!("the model {model} refused the prompt: {cause}"))
                } else {
                    Unavailable::Fault(format!("the model {model} is unavailable: {cause}"))
                });
            }
            retries += 1;
            tokio::time::sleep(wait).await;
        }
    }
}

/// A provider that reports no usage must not escape the budget. A token is about four bytes.
fn counted(request: &Request, reply: Reply) -> Reply {
    let sent: usize = request.messages.iter().map(|message| message.text().len()).sum();
    match reply.tokens() {
        0 => Reply { prompt_tokens: sent as u64 / 4, completion_tokens: reply.text.len() as u64 / 4, ..reply },
        _ => reply,
    }
}
