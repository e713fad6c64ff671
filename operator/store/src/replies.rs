//! Pays for each model reply once.

use std::time::Duration;

use anyhow::Result;
use backon::{ConstantBuilder, Retryable};
use sonde_llm::{Budget, Chat, Reply, Request, Unavailable};
use sonde_protocol::key_of;

use crate::{Kind, Record};

/// A live caller renews its claim, so this is only how long a dead one's successor waits.
const CLAIM: Duration = Duration::from_secs(15);

/// A model whose calls are claimed before they are made, and whose replies are stored before they are used.
pub struct Remembered<'a, M> {
    pub model: &'a M,
    pub record: &'a Record,
    pub budget: Budget,
    /// Equal requests share a reply only within one scope.
    pub scope: &'a str,
}

impl<M: Chat> Chat for Remembered<'_, M> {
    fn is_schema_only(&self) -> bool {
        self.model.is_schema_only()
    }

    async fn complete(&self, request: &Request) -> Result<Reply, Unavailable> {
        let key = key_of(&(self.scope, request));
        let stored = |error| {
            Unavailable::Fault(format!("the model was not called, since its reply could not be stored: {error:#}"))
        };
        if let Some(reply) = patiently(|| self.reply_or_claim(&key)).await.map_err(stored)? {
            return Ok(reply);
        }
        let call = async {
            match patiently(|| self.record.overspent(self.budget)).await.map_err(stored)? {
                Some(refusal) => Err(refusal),
                None => self.model.complete(request).await,
            }
        };
        let reply = tokio::select! {
            reply = call => reply,
            never = self.keep_claim(&key) => match never {},
        };
        if let Ok(reply) = &reply {
            let keep = || async {
                self.record.put(Kind::Reply, &key, reply).await?;
                self.record.spend(request.step, reply).await
            };
            let _usable_all_the_same = patiently(keep).await;
        }
        let release =
            sqlx::query("DELETE FROM claims WHERE dataset = $1 AND key = $2").bind(&self.record.id).bind(&key);
        let _expires_anyway = release.execute(&self.record.pool).await;
        reply
    }
}

/// Waits out a restart of the database, which would otherwise pass for an outage of the model or lose a paid reply.
async fn patiently<T, F: Future<Output = Result<T>>>(call: impl FnMut() -> F) -> Result<T> {
    let backoff = ConstantBuilder::new().with_delay(Duration::from_secs(1)).with_max_times(300);
    call.retry(backoff).notify(|error, _| tracing::warn!("a call to a model waits for the database: {error:#}")).await
}

impl<M> Remembered<'_, M> {
    /// The stored reply, or None once this caller holds the claim.
    async fn reply_or_claim(&self, key: &str) -> Result<Option<Reply>> {
        let mut is_claimed = false;
        loop {
            let reply = self.record.get(Kind::Reply, key).await?;
            if reply.is_some() || is_claimed {
                return Ok(reply);
            }
            is_claimed = self.claim(key, false).await?;
            if !is_claimed {
                tokio::time::sleep(Duration::from_millis(250)).await;
            }
        }
    }

    async fn claim(&self, key: &str, is_own: bool) -> Result<bool> {
        let query = sqlx::query(
            "INSERT INTO claims VALUES ($1, $2, now() + make_interval(secs => $3))
             ON CONFLICT (dataset, key) DO UPDATE SET expires_at = excluded.expires_at WHERE $4 OR claims.expires_at < now()",
        );
        let query = query.bind(&self.record.id).bind(key).bind(CLAIM.as_secs_f64()).bind(is_own);
        Ok(query.execute(&self.record.pool).await?.rows_affected() == 1)
    }

    async fn keep_claim(&self, key: &str) -> std::convert::Infallible {
        loop {
            tokio::time::sleep(CLAIM / 3).await;
            let _renewed_next_time = self.claim(key, true).await;
        }
    }
}
