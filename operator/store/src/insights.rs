//! What was learned, and finding it again by meaning.

use std::ops::Range;

use anyhow::Result;
use pgvector::Vector;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sonde_analyst::Run;
use sonde_protocol::{Profile, key_of};

use crate::{Embedder, Record, Store};

pub(crate) const BATCH: i64 = 32;

#[derive(Serialize, Deserialize, JsonSchema, sqlx::FromRow)]
pub struct Finding {
    pub dataset: String,
    pub question: String,
    pub summary: String,
    /// Its place among its Dataset's, from 1. Sonde's own come before people's.
    pub rank: i32,
}

impl Record {
    /// Makes these runs' insights, best first, the Dataset's only ones.
    pub async fn remember(&self, profile: &Profile, runs: &[&Run]) -> Result<()> {
        self.set_subject(profile).await?;
        let plain = |text: &str| text.replace('\0', "");
        let rows = runs.iter().filter(|run| run.insight.is_some()).zip(1..).filter_map(|(run, rank)| {
            let insight = run.insight.as_ref()?;
            let (question, summary) = (plain(&run.question.text), plain(&insight.summary.to_string()));
            let columns: Vec<_> = insight.columns.iter().map(|column| plain(column)).collect();
            Some(serde_json::json!({"key": key_of(&(&question, &summary)), "question": question, "summary": summary, "columns": columns, "rank": rank, "is_personal": insight.is_personal}))
        });
        let query = sqlx::query(
            "WITH given AS (SELECT DISTINCT ON (key) * FROM json_to_recordset($2::json)
                      AS t(key text, question text, summary text, columns text[], rank integer, is_personal boolean)),
                  outdated AS (DELETE FROM insights WHERE dataset = $1 AND key NOT IN (SELECT key FROM given))
             INSERT INTO insights (dataset, key, question, summary, columns, rank, is_personal) SELECT $1, * FROM given
             ON CONFLICT (dataset, key) DO UPDATE SET rank = excluded.rank WHERE insights.rank <> excluded.rank",
        );
        query.bind(&self.id).bind(rows.collect::<serde_json::Value>().to_string()).execute(&self.pool).await?;
        Ok(())
    }
}

impl Store {
    /// Each Dataset's first `top`, in order of its name.
    pub async fn best_findings(&self, namespace: &str, top: u32, rows: Range<usize>) -> Result<Vec<Finding>> {
        let query = sqlx::query_as(
            "SELECT name AS dataset, question, summary, rank FROM insights JOIN datasets ON id = insights.dataset
             WHERE namespace = $1 AND orphaned_at IS NULL AND rank <= $2 ORDER BY name, rank OFFSET $3 LIMIT $4",
        );
        let query = query.bind(namespace).bind(i64::from(top)).bind(rows.start as i64).bind(rows.len() as i64);
        Ok(query.fetch_all(&self.pool).await?)
    }

    /// The nearest in meaning first.
    pub async fn search(
        &self,
        namespace: &str,
        text: &str,
        rows: Range<usize>,
        embedder: &Embedder,
    ) -> Result<Vec<Finding>> {
        let vector = embedder.embed(vec![text.to_owned()]).await?.pop().map(Vector::from);
        let query = sqlx::query_as(
            "SELECT name AS dataset, question, summary, rank FROM insights JOIN datasets ON id = insights.dataset
             WHERE namespace = $1 AND orphaned_at IS NULL AND embedding_model = $5
             ORDER BY embedding <=> $2, name, rank OFFSET $3 LIMIT $4",
        );
        let query = query.bind(namespace).bind(vector).bind(rows.start as i64).bind(rows.len() as i64);
        Ok(query.bind(embedder.model()?).fetch_all(&self.pool).await?)
    }

    /// Embeds every insight and subject that has no embedding from the current model.
    pub async fn embed_insights(&self, embedder: &Embedder) -> Result<()> {
        let model = embedder.model()?;
        self.embed_subjects(embedder, &model).await?;
        loop {
            let query = sqlx::query_as(
                "SELECT dataset, key, concat_ws(' ', array_to_string(columns, ', '), question, summary)
                 FROM insights WHERE embedding_model IS NULL OR embedding_model < $2 OR embedding_model > $2 LIMIT $1",
            );
            let rows: Vec<(String, String, String)> = query.bind(BATCH).bind(&model).fetch_all(&self.pool).await?;
            if rows.is_empty() {
                return Ok(());
            }
            let (datasets, (keys, texts)): (Vec<_>, (Vec<_>, Vec<_>)) =
                rows.into_iter().map(|(dataset, key, text)| (dataset, (key, text))).unzip();
            let vectors: Vec<_> = embedder.embed(texts).await?.into_iter().map(Vector::from).collect();
            let query = sqlx::query(
                "UPDATE insights SET embedding = t.vector, embedding_model = $4 FROM unnest($1::text[], $2::text[], $3::vector[]) AS t(dataset, key, vector)
                 WHERE insights.dataset = t.dataset AND insights.key = t.key",
            );
            query.bind(datasets).bind(keys).bind(vectors).bind(&model).execute(&self.pool).await?;
        }
    }
}
