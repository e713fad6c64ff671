use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::sync::Semaphore;

use crate::response::{self, Fault};
use crate::{Chat, Reply, Request, Settings, Unavailable};

const MAX_RETRIES: u32 = 5;
const MAX_WAIT: Duration = Duration::from_mins(1);

pub struct Provider {
    pub settings: Settings,
    key: Option<String>,
    client: reqwest::Client,
    permits: Semaphore,
    refuses_schemas: AtomicBool,
}

impl Provider {
    pub fn new(settings: Settings) -> Result<Self, Unavailable> {
        if reqwest::Url::parse(&settings.url).is_err() || settings.model.is_empty() {
            return Err(Unavailable("a model provider needs a URL such as https://host/v1, and a model's name".into()));
        }
        let key = settings.api_key_env.as_ref().and_then(|name| std::env::var(name).ok());
        let client = reqwest::Client::builder()
            .connect_timeout(Duration::from_secs(10))
            .timeout(Duration::from_secs(settings.timeout_seconds))
            .build();
        Ok(Self {
            key: key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty()),
            client: client.map_err(|error| Unavailable(error.to_string()))?,
            permits: Semaphore::new(settings.concurrency.max(1)),
            refuses_schemas: AtomicBool::new(false),
            settings,
        })
    }

    async fn send(&self, request: &Request, schema: Option<&Value>) -> Result<Reply, Fault> {
        let mut body = json!({"model": self.settings.model, "messages": request.messages});
        body[self.settings.token_cap_field.to_string()] = self.settings.max_tokens.into();
        if let Some(schema) = schema {
            let format = json!({"name": request.step, "strict": true, "schema": schema});
            body["response_format"] = json!({"type": "json_schema", "json_schema": format});
        }
        let url = format!("{}/chat/completions", self.settings.url.trim_end_matches('/'));
        let mut call = self.client.post(url).header("x-sonde-step", request.step.to_string()).json(&body);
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
    async fn complete(&self, request: &Request) -> Result<Reply, Unavailable> {
        let _permit = self.permits.acquire().await;
        let (started, mut retries) = (Instant::now(), 0);
        let mut schema = request.schema.as_ref().filter(|_| !self.refuses_schemas.load(Relaxed));
        loop {
            let fault = match self.send(request, schema).await {
                Ok(reply) => {
                    self.refuses_schemas.fetch_or(request.schema.is_some() && schema.is_none(), Relaxed);
                    let (model, milliseconds) = (self.settings.model.clone(), started.elapsed().as_millis() as u64);
                    return Ok(Reply { model, text: self.without_key(&reply.text), retries, milliseconds, ..reply });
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
                return Err(Unavailable(format!("the model {} is unavailable: {cause}", self.settings.model)));
            }
            retries += 1;
            tokio::time::sleep(wait).await;
        }
    }
}
