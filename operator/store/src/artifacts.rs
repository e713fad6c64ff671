//! Snapshots, programs, outputs, charts and reports, on a volume or in a bucket.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow};
use bytes::Bytes;
use futures::stream::BoxStream;
use futures::{Stream, StreamExt, TryStreamExt};
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt};
use tokio::io::AsyncWriteExt;
use url::Url;

/// The smallest part that S3 takes.
const PART_BYTES: usize = 5 << 20;
/// A caller has its own retries, and should not sit out the client's three minutes of them.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Artifacts(Arc<dyn ObjectStore>);

pub type Download = BoxStream<'static, object_store::Result<Bytes>>;

/// A write that a crash cut short is left as `name#1`, which no listing shows and so no deletion would find.
fn remove_drafts(folder: &Path, before: SystemTime) {
    for entry in walkdir::WalkDir::new(folder).into_iter().flatten() {
        let is_draft =
            entry.file_name().to_string_lossy().rsplit_once('#').is_some_and(|(_, end)| end.parse::<u64>().is_ok());
        if is_draft && entry.metadata().is_ok_and(|own| own.modified().is_ok_and(|at| at < before)) {
            let _tried_at_the_next_start = std::fs::remove_file(entry.path());
        }
    }
}

impl Artifacts {
    /// `url` is `file:///folder` or a bucket's, whose credentials come from the usual variables.
    pub fn open(url: &str) -> Result<Self> {
        let url = Url::parse(url).context("the storage URL")?;
        if url.scheme() == "file" {
            let folder = url.to_file_path().map_err(|()| anyhow!("{url} is not a folder"))?.join("artifacts");
            std::fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
            let (own, now) = (folder.clone(), SystemTime::now());
            std::thread::spawn(move || remove_drafts(&own, now));
            return Ok(Self(Arc::new(LocalFileSystem::new_with_prefix(folder)?.with_automatic_cleanup(true))));
        }
        let settings = std::env::vars()
            .filter(|(name, _)| ["AWS_", "GOOGLE_", "AZURE_"].iter().any(|cloud| name.starts_with(cloud)));
        let (bucket, prefix) =
            object_store::parse_url_opts(&url, settings.map(|(name, value)| (name.to_lowercase(), value)))?;
        Ok(Self(Arc::new(PrefixStore::new(bucket, prefix))))
    }

    pub async fn put(&self, path: String, bytes: Vec<u8>) -> Result<()> {
        tokio::time::timeout(PATIENCE, self.0.put(&path.into(), bytes.into()))
            .await
            .context("the object store did not answer")??;
        Ok(())
    }

    /// Stores all of the stream or none of it, in bounded memory.
    pub async fn put_stream(&self, path: String, stream: impl Stream<Item = Result<Bytes>>) -> Result<()> {
        let mut writer = BufWriter::with_capacity(self.0.clone(), path.into(), PART_BYTES).with_max_concurrency(2);
        let mut stream = std::pin::pin!(stream);
        let written = async {
            while let Some(bytes) = stream.try_next().await? {
                writer.put(bytes).await?;
            }
            anyhow::Ok(())
        };
        if let Err(error) = written.await {
            writer.abort().await?;
            return Err(error);
        }
        Ok(writer.shutdown().await?)
    }

    pub async fn get(&self, path: String) -> Result<Option<Download>> {
        match tokio::time::timeout(PATIENCE, self.0.get(&path.into()))
            .await
            .context("the object store did not answer")?
        {
            Ok(object) => Ok(Some(object.into_stream())),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// All of an object that Sonde wrote, and so knows to be small.
    pub async fn read(&self, path: String) -> Result<Option<Vec<u8>>> {
        let Some(download) = self.get(path).await? else { return Ok(None) };
        Ok(Some(download.try_collect::<Vec<_>>().await?.concat()))
    }

    pub(crate) async fn list(&self, prefix: &str) -> Result<Vec<object_store::path::Path>> {
        Ok(self.0.list(Some(&prefix.into())).map_ok(|object| object.location).try_collect().await?)
    }

    /// Removes the objects under `prefix` whose paths `is_doomed` picks.
    pub async fn remove(&self, prefix: &str, is_doomed: impl Fn(&str) -> bool) -> Result<()> {
        let mut paths = self.list(prefix).await?;
        paths.retain(|path| is_doomed(path.as_ref()));
        let mut removals = self.0.delete_stream(futures::stream::iter(paths).map(Ok).boxed());
        while let Some(removal) = removals.next().await {
            if let Err(error) = removal
                && !matches!(error, object_store::Error::NotFound { .. })
            {
                return Err(error.into());
            }
        }
        Ok(())
    }
}
