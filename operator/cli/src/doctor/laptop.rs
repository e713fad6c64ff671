//! What the commands that need no cluster depend on.

use anyhow::{Result, bail};
use sonde_crds::JobLimits;
use sonde_llm::{Chat, Message, Request, Step};
use sonde_protocol::{Approach, Program};
use sonde_runner::Purpose;
use sonde_store::Store;

use super::{Check, Health};
use crate::local::input::ReadingFlags;
use crate::local::model::ANALYST;
use crate::local::provision::{self, EMBEDDING, PYTHON};
use crate::local::session::Session;

const IMPORTS: &str = "import matplotlib, scipy, sklearn, statsmodels\nresult = len(df)";

pub async fn checks() -> Result<Vec<Check>> {
    let table = tempfile::Builder::new().suffix(".csv").tempfile()?;
    std::fs::write(&table, "item,count\na,1\nb,2\n")?;
    let input = ReadingFlags::default().input(&table.path().to_string_lossy())?;
    let session = Session::open(input, Purpose::Answering, None, Approach::default()).await?;
    Ok(vec![
        Check::of("SQL and recipes", runs(&session, Program::Sql("SELECT count(*) AS n FROM data".into())).await),
        Check::of("Python", python(&session).await),
        Check::of("Embedding model", embedding().await),
        Check::of("Chat model", chat().await),
        Check::of("Database", database().await),
        Check::of("Cluster", Ok(Health::Note("not checked: add --cluster".into()))),
    ])
}

async fn runs(session: &Session, program: Program) -> Result<Health> {
    session.execute(&program, &JobLimits::default(), None).await??;
    Ok(Health::Ok("a test program ran".into()))
}

fn to_be_fetched() -> Result<Health> {
    provision::check().map(|()| Health::Note("fetched when first needed, or now by `sonde setup`".into()))
}

async fn python(session: &Session) -> Result<Health> {
    sonde_runner::require_file_rules()?;
    if PYTHON.is_here() { runs(session, Program::Python(IMPORTS.into())).await } else { to_be_fetched() }
}

async fn embedding() -> Result<Health> {
    if !EMBEDDING.is_here() {
        return to_be_fetched();
    }
    provision::embedder().embed(vec!["a test".into()]).await?;
    Ok(Health::Ok("it embedded a text".into()))
}

async fn chat() -> Result<Health> {
    let Some(model) = ANALYST.model(None)? else {
        return Ok(Health::Note("none, so the built-in analyst works alone; see SONDE_LLM_URL".into()));
    };
    let messages = vec![Message::User("Reply with one word: yes".into())];
    let reply = model.complete(&Request { step: Step::Write, messages, schema: None }).await?;
    if reply.text.trim().is_empty() {
        bail!("{} replied with no text; a model that reasons first needs a higher SONDE_LLM_MAX_TOKENS", reply.model);
    }
    Ok(Health::Ok(format!("{} replied in {} ms", reply.model, reply.milliseconds)))
}

async fn database() -> Result<Health> {
    let Some(url) = crate::local::memory::database_url() else {
        return Ok(Health::Note("none, so no insights are recalled across runs; see DATABASE_URL".into()));
    };
    Store::new(&url)?.check().await?;
    Ok(Health::Ok("it answers, and has pgvector".into()))
}
