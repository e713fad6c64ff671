//! The model that the environment names, and the flags for how it works.

use std::sync::atomic::AtomicU64;

use anyhow::{Context, Result, ensure};
use sonde_llm::{Budget, Capped, Provider, Settings};
use sonde_protocol::{Approach, Routing, Strategy};

use super::input::named;

#[derive(clap::Args)]
#[command(next_help_heading = "With a model")]
pub struct ApproachFlags {
    /// auto, sql or python [default: auto]
    #[arg(long, value_parser = named::<Routing>)]
    route: Option<Routing>,
    /// script, function, plannedScript or plannedFunction [default: script]
    #[arg(long, value_parser = named::<Strategy>)]
    strategy: Option<Strategy>,
    /// How many rows of each table the model is shown [default: 0]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=5))]
    sample_rows: Option<u8>,
    /// Do not show the model the descriptions of tables and columns.
    #[arg(long)]
    no_descriptions: bool,
}

impl ApproachFlags {
    pub fn over(&self, approach: Approach) -> Approach {
        Approach {
            route: self.route.unwrap_or(approach.route),
            strategy: self.strategy.unwrap_or(approach.strategy),
            sample_rows: self.sample_rows.unwrap_or(approach.sample_rows),
            descriptions: approach.descriptions && !self.no_descriptions,
        }
    }
}

pub type Model = std::sync::Arc<Capped<Provider>>;

/// The variables that start with this name one model.
pub struct Prefix {
    text: &'static str,
    tokens_spent: AtomicU64,
}

pub static ANALYST: Prefix = Prefix { text: "SONDE_LLM", tokens_spent: AtomicU64::new(0) };
pub static JUDGE: Prefix = Prefix { text: "SONDE_JUDGE", tokens_spent: AtomicU64::new(0) };

impl Prefix {
    fn variable<T>(&self, name: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        let name = format!("{}_{name}", self.text);
        std::env::var(&name).ok().filter(|value| !value.is_empty()).map(|value| parse(&value)).transpose().context(name)
    }

    /// `name` stands in for the environment's model.
    pub fn model(&'static self, name: Option<&str>) -> Result<Option<Model>> {
        let (preset, url, model) = (
            self.variable("PRESET", named)?,
            self.variable("URL", named)?,
            name.map(str::to_owned).or(self.variable("MODEL", named)?),
        );
        ensure!(
            (preset.is_some() || url.is_some()) == model.is_some(),
            "set both {0}_URL (or {0}_PRESET) and {0}_MODEL, or neither",
            self.text
        );
        let Some(model) = model else { return Ok(None) };
        let steps = |list: &str| {
            let pairs = list
                .split(',')
                .map(|pair| pair.trim().split_once('=').context("write STEP=MODEL, separated by commas"));
            pairs.map(|pair| pair.and_then(|(step, model)| Ok((named(step)?, model.to_owned())))).collect()
        };
        let settings = Settings {
            preset,
            url,
            model,
            steps: self.variable("STEPS", steps)?.unwrap_or_default(),
            schema_only: self.variable("SCHEMA_ONLY", |text| Ok(text.parse()?))?.unwrap_or_default(),
            api_key_env: Some(format!("{}_API_KEY", self.text)),
            max_tokens: self
                .variable("MAX_TOKENS", |text| Ok(text.parse()?))?
                .unwrap_or(Settings::default().max_tokens),
            token_cap_field: self.variable("TOKEN_CAP_FIELD", named)?,
            ..Settings::default()
        };
        ensure!(
            name.is_none() || settings.steps.is_empty(),
            "{}_STEPS would override the model of an arm; unset it",
            self.text
        );
        let budget = self.variable("BUDGET", |text| Ok(text.parse()?))?.unwrap_or(Budget::default().dataset);
        Ok(Some(Capped::new(Provider::new(settings)?, budget, &self.tokens_spent).into()))
    }

    pub fn required(&'static self, name: Option<&str>) -> Result<Model> {
        self.model(name)?.with_context(|| format!("this needs a model: set {0}_URL and {0}_MODEL", self.text))
    }
}
