use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, anyhow};
use fastembed::{InitOptionsUserDefined, Pooling, TextEmbedding, TokenizerFiles, UserDefinedEmbeddingModel};
use ort::environment::Environment;

/// all-MiniLM-L6-v2, loaded when it is first needed.
#[derive(Clone, Default)]
pub struct Embedder(Arc<Mutex<Option<TextEmbedding>>>);

impl Embedder {
    pub async fn embed(&self, texts: Vec<String>) -> Result<Vec<Vec<f32>>> {
        let shared = self.0.clone();
        tokio::task::spawn_blocking(move || {
            let mut loaded = shared.lock().unwrap_or_else(PoisonError::into_inner);
            let model = match loaded.take() {
                Some(model) => model,
                None => load()?,
            };
            Ok(loaded.insert(model).embed(texts, Some(8))?)
        })
        .await?
    }

    /// Gives the model's memory back, unless it is in use.
    pub fn unload(&self) {
        drop(self.0.try_lock().ok().and_then(|mut loaded| loaded.take()));
    }
}

fn load() -> Result<TextEmbedding> {
    let path = |variable: &str, what: &str| {
        std::env::var_os(variable).map(PathBuf::from).with_context(|| format!("set {variable} to {what}"))
    };
    let library = path("ORT_DYLIB_PATH", "the library of ONNX Runtime 1.24 or newer")?;
    let folder =
        path("SONDE_EMBEDDING_MODEL", "a folder with model.onnx and the JSON files of Xenova/all-MiniLM-L6-v2")?;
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
        InitOptionsUserDefined::new().with_environment(runtime(&library)?).with_max_length(256).with_intra_threads(1),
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
