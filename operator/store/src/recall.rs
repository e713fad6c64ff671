//! What was learned from similar data.
//!
//! Datasets are compared with each other, by their columns' names. An insight's sentence is about as near to the
//! columns of its own table as to those of any other.

use anyhow::Result;
use itertools::Itertools;
use pgvector::Vector;
use sonde_protocol::Profile;

use crate::insights::BATCH;
use crate::{Embedder, Record, Store};

const NEIGHBOURS: i64 = 3;
const RECALLED: usize = 5;
/// As a cosine distance. With all-MiniLM-L6-v2, tables of one kind lie within 0.2, and unrelated ones beyond 0.35.
const FARTHEST: f64 = 0.3;

fn subject(profile: &Profile) -> String {
    let columns = profile.tables.iter().flat_map(|table| &table.columns).take(60);
    columns.map(|column| column.name.replace('\0', "")).sorted().join(", ")
}

impl Record {
    pub(crate) async fn set_subject(&self, profile: &Profile) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO subjects (dataset, subject) VALUES ($1, $2) ON CONFLICT (dataset)
             DO UPDATE SET subject = $2, embedding = NULL, embedding_model = NULL WHERE subjects.subject <> $2",
        );
        query.bind(&self.id).bind(subject(profile)).execute(&self.pool).await?;
        Ok(())
    }

    /// The best insights of the most similar Datasets of this namespace, and none if no other is like it.
    pub async fn recall(&self, profile: &Profile, embedder: &Embedder) -> Result<Vec<String>> {
        macro_rules! others {
            () => {
                "FROM subjects JOIN datasets other ON other.id = dataset JOIN datasets own USING (namespace)
                 WHERE own.id = $1 AND other.id <> $1 AND other.orphaned_at IS NULL AND embedding_model = $2
                 AND EXISTS (SELECT FROM insights WHERE insights.dataset = other.id AND NOT is_personal)"
            };
        }
        let model = embedder.model()?;
        let any = sqlx::query_scalar(concat!("SELECT EXISTS (SELECT ", others!(), ")")).bind(&self.id).bind(&model);
        if !any.fetch_one(&self.pool).await? {
            return Ok(Vec::new());
        }
        let vector = embedder.embed(vec![subject(profile)]).await?.pop().map(Vector::from);
        let query = sqlx::query_as(concat!(
            "WITH nearest AS (SELECT dataset, other.name, embedding <=> $3 AS distance ",
            others!(),
            " ORDER BY distance, other.name LIMIT $4)
             SELECT question, summary FROM nearest JOIN insights USING (dataset)
             WHERE distance <= $5 AND NOT is_personal ORDER BY rank, distance, name"
        ));
        let query = query.bind(&self.id).bind(model).bind(vector).bind(NEIGHBOURS).bind(FARTHEST);
        let found: Vec<(String, String)> = query.fetch_all(&self.pool).await?;
        let distinct = found.iter().unique_by(|(question, _)| question).take(RECALLED);
        Ok(distinct.map(|(question, summary)| format!("{question} {summary}")).collect())
    }
}

impl Store {
    pub(crate) async fn embed_subjects(&self, embedder: &Embedder, model: &str) -> Result<()> {
        loop {
            let query = "SELECT DISTINCT subject FROM subjects WHERE embedding_model IS DISTINCT FROM $2 LIMIT $1";
            let subjects: Vec<String> = sqlx::query_scalar(query).bind(BATCH).bind(model).fetch_all(&self.pool).await?;
            if subjects.is_empty() {
                return Ok(());
            }
            let vectors = embedder.embed(subjects.clone()).await?.into_iter().map(Vector::from).collect_vec();
            let query = sqlx::query(
                "UPDATE subjects SET embedding = t.vector, embedding_model = $3 FROM unnest($1::text[], $2::vector[]) AS t(subject, vector)
                 WHERE subjects.subject = t.subject AND embedding_model IS DISTINCT FROM $3",
            );
            query.bind(subjects).bind(vectors).bind(model).execute(&self.pool).await?;
        }
    }
}
