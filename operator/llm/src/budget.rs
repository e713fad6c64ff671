use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::Deserialize;

use crate::{Chat, Reply, Request, Unavailable};

/// The tokens that may be spent in any 24 hours.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Budget {
    pub dataset: u64,
    pub namespace: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { dataset: 1_000_000, namespace: 20_000_000 }
    }
}

/// A model with a budget for the life of this process. Models that share `spent` share the budget.
pub struct Capped<M> {
    pub model: M,
    tokens: u64,
    spent: &'static AtomicU64,
}

impl<M> Capped<M> {
    pub fn new(model: M, tokens: u64, spent: &'static AtomicU64) -> Self {
        Self { model, tokens, spent }
    }
}

impl<M: Chat> Chat for Capped<M> {
    fn is_schema_only(&self) -> bool {
        self.model.is_schema_only()
    }

    async fn complete(&self, request: &Request) -> Result<Reply, Unavailable> {
        if self.spent.load(Relaxed) >= self.tokens {
            return Err(Unavailable::Budget { whose: "this command", tokens: self.tokens });
        }
        let reply = self.model.complete(request).await?;
        self.spent.fetch_add(reply.tokens(), Relaxed);
        Ok(reply)
    }
}
