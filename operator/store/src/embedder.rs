use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, anyhow};
use fastembed::{InitOptionsUserDefined, Pooling, TextEmbedding, TokenizerFiles, UserDefinedEmbeddingModel};
use itertools::Itertools;
use ort::environment::Environment;
use sonde_analyst::{Embed, Embeddings};
use sonde_protocol::key_of;

/// The tables of a database are embedded again for each question, so that many vectors are kept.
const MAX_KEPT: usize = 20_000;

/// A sentence model with mean pooling, such as all-MiniLM-L6-v2, loaded when it is first needed.
#[derive(Clone, Default)]
pub struct Embedder {
    loaded: Arc<Mutex<Loaded>>,
    files: Files,
}

/// Where the model and its runtime are: as the environment says, or else in the folder that this fetches.
#[derive(Clone, Copy, Default)]
struct Files(Option<fn() -> Result<PathBuf>>);

#[derive(Default)]
struct Loaded {
    model: Option<TextEmbedding>,
    vectors: HashMap<String, Vec<f32>>,
    was_used: bool,
}

impl Embedder {
    /// They name the model's folder and ONNX Runtime's library.
    pub const VARIABLES: [&str; 2] = ["SONDE_EMBEDDING_MODEL", "ORT_DYLIB_PATH"];

    pub fn fetching(fetch: fn() -> Result<PathBuf>) -> Self {
        Self { files: Files(Some(fetch)), ..Self::default() }
    }

    /// Names the model without loading it.
    pub(crate) fn model(&self) -> Result<String> {
        let folder = self.files.model()?;
        let identity = || {
            std::io::Result::Ok((
                std::fs::read(folder.join("config.json"))?,
                folder.join("model.onnx").metadata()?.len(),
                &folder,
            ))
        };
        Ok(key_of(&identity().with_context(|| folder.display().to_string())?))
    }

    pub async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>> {
        let (shared, files) = (self.loaded.clone(), self.files);
        tokio::task::spawn_blocking(move || {
            let Loaded { model, vectors, was_used } = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            *was_used = true;
            if vectors.len() > MAX_KEPT {
                vectors.clear();
            }
            let new: Vec<_> = texts.iter().filter(|text| !vectors.contains_key(*text)).unique().cloned().collect();
            if !new.is_empty() {
                let loaded = model.take().map_or_else(|| load(files), Ok)?;
                let embedded = model.insert(loaded).embed(&new, Some(8))?;
                vectors.extend(new.into_iter().zip(embedded));
            }
            Ok(texts.iter().map(|text| vectors[text].clone()).collect())
        })
        .await?
    }

    /// Gives the model's memory back, unless it was used since the last call.
    pub fn unload_if_idle(&self) {
        if let Ok(mut loaded) = self.loaded.try_lock()
            && !std::mem::take(&mut loaded.was_used)
        {
            *loaded = Loaded::default();
        }
    }
}

impl Embed for Embedder {
    fn embeddings(&self, texts: Vec<String>) -> Embeddings<'_> {
        let warn = |error: &anyhow::Error| tracing::warn!("tables are chosen by their words alone: {error:#}");
        Box::pin(async move { self.embed(texts).await.inspect_err(warn).ok() })
    }
}

impl Files {
    fn find(self, variable: &str, fetched: &str) -> Result<PathBuf> {
        match std::env::var_os(variable) {
            Some(path) => Ok(path.into()),
            None => Ok(self.0.with_context(|| format!("{variable} is not set"))?()?.join(fetched)),
        }
    }

    fn model(self) -> Result<PathBuf> {
        self.find(Embedder::VARIABLES[0], "model")
    }

    fn library(self) -> Result<PathBuf> {
        self.find(Embedder::VARIABLES[1], "onnxruntime/libonnxruntime.so")
    }
}

fn load(files: Files) -> Result<TextEmbedding> {
    let folder = files.model()?;
    let read = |name: &str| std::fs::read(folder.join(name)).with_context(|| folder.join(name).display().to_string());
    let tokenizer = TokenizerFiles {
        tokenizer_file: read("tokenizer.json")?,
        config_file: read("config.json")?,
        special_tokens_map_file: read("special_tokens_map.json")?,
        tokenizer_config_file: read("tokenizer_config.json")?,
    };
    let model = UserDefinedEmbeddingModel::new(read("model.onnx")?, tokenizer).with_pooling(Pooling::Mean);
    Ok(TextEmbedding::try_new_from_user_defined(
        model,
        InitOptionsUserDefined::new()
            .with_environment(runtime(&files.library()?)?)
            .with_max_length(256)
            .with_intra_threads(1),
    )?)
}

/// A process may have only one. Left to load its library lazily, ort panics when that fails.
fn runtime(library: &Path) -> Result<Environment> {
    static RUNTIME: Mutex<Option<Environment>> = Mutex::new(None);
    let mut runtime = RUNTIME.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(runtime) = &*runtime {
        return Ok(runtime.clone());
    }
    let builder = ort::init_from(library).map_err(|error| anyhow!("ONNX Runtime cannot be loaded: {error}"))?;
    Ok(runtime.insert(builder.with_telemetry(false).build()?).clone())
}
