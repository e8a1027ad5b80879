//! Files in the stack's private S3 bucket.

mod multipart;

use std::time::Duration;

use matinee_base::{ConfigError, Connections, Handle, Need, Needs, variable};
use reqwest::{Client, RequestBuilder, Response, StatusCode};
use rusty_s3::{Bucket, Credentials, S3Action, UrlStyle, actions::ListObjectsV2};

use self::folder::Folder;
pub use self::multipart::StoredPart;
use crate::{Result, StoreError, Write};

const STORE: &str = "S3";
const SIGNED_FOR: Duration = Duration::from_mins(10);
const SILENCE: Duration = Duration::from_secs(3);
/// S3 closes an idle connection, and a frozen function does not hear of it.
const IDLE_CONNECTION_LIFE: Duration = Duration::from_secs(4);
/// A 500 or a 503 from S3 is routine.
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(25), Duration::from_millis(150)];

/// The bucket's folders as types. A function's role reaches only those that it names.
pub mod folder {
    pub trait Folder: Send + Sync + 'static {
        const NAME: &'static str;
    }

    macro_rules! folders {
        ($($folder:ident = $name:literal),*) => {$(
            pub enum $folder {}

            impl Folder for $folder {
                const NAME: &'static str = $name;
            }
        )*};
    }

    folders!(
        Archive = "archive",
        Erasures = "erasures",
        Media = "media",
        Picks = "picks",
        Search = "search",
        Trending = "trending",
        Uploads = "uploads"
    );
}

pub struct Files<F, A> {
    client: Client,
    bucket: Bucket,
    /// The same, as clients reach it.
    public_bucket: Bucket,
    credentials: Credentials,
    access: std::marker::PhantomData<(F, A)>,
}

impl<F: Folder, A: matinee_base::Access> Handle for Files<F, A> {
    fn needs() -> Needs {
        [Need::Files(F::NAME, A::PERMISSION)].into()
    }

    fn open(
        Connections { environment, .. }: &Connections,
    ) -> std::result::Result<Self, ConfigError> {
        let invalid = |cause: &dyn std::fmt::Display| ConfigError::invalid(variable::BUCKET, cause);
        let (region, name) =
            (environment.required(variable::AWS_REGION)?, environment.required(variable::BUCKET)?);
        let (mut client, suffix) = (
            Client::builder().connect_timeout(SILENCE).pool_idle_timeout(IDLE_CONNECTION_LIFE),
            if region.starts_with("cn-") { ".cn" } else { "" },
        );
        let (endpoint, style) = match environment.optional(variable::S3_ENDPOINT) {
            Some(endpoint) => (endpoint.to_owned(), UrlStyle::Path),
            None => (format!("https://s3.{region}.amazonaws.com{suffix}"), UrlStyle::VirtualHost),
        };
        if endpoint.starts_with("http://") {
            client = client.no_proxy().tls_certs_only([]);
        }
        let bucket_at = |endpoint: &str| {
            let endpoint = endpoint.parse().map_err(|cause| invalid(&cause))?;
            Bucket::new(endpoint, style, name.to_owned(), region.to_owned())
                .map_err(|cause| invalid(&cause))
        };
        let (key, secret) = (
            environment.required(variable::AWS_ACCESS_KEY_ID)?,
            environment.required(variable::AWS_SECRET_ACCESS_KEY)?,
        );
        Ok(Self {
            client: client.build().map_err(|cause| invalid(&cause))?,
            bucket: bucket_at(&endpoint)?,
            public_bucket: bucket_at(
                environment.optional(variable::UPLOAD_ENDPOINT).unwrap_or(&endpoint),
            )?,
            credentials: match environment.optional(variable::AWS_SESSION_TOKEN) {
                Some(token) => Credentials::new_with_token(key, secret, token),
                None => Credentials::new(key, secret),
            },
            access: std::marker::PhantomData,
        })
    }
}

/// Without the address, which holds a signature.
fn failed(error: reqwest::Error) -> StoreError {
    match error.is_timeout() {
        true => StoreError::TimedOut { store: STORE },
        false => StoreError::Failed { store: STORE, cause: format!("{:?}", error.without_url()) },
    }
}

/// `None` if there is no such file.
async fn send(request: RequestBuilder, within: Duration) -> Result<Option<Response>> {
    let (request, mut pauses) = (request.timeout(within), RETRY_PAUSES.into_iter());
    let response = loop {
        let (Some(attempt), Some(pause)) = (request.try_clone(), pauses.next()) else {
            break request.send().await;
        };
        match attempt.send().await {
            Ok(response) if response.status().is_server_error() => {}
            Err(error) if !error.is_timeout() => {}
            outcome => break outcome,
        }
        tokio::time::sleep(pause).await;
    };
    let response = response.map_err(failed)?;
    if response.status() == StatusCode::NOT_FOUND {
        return Ok(None);
    }
    response.error_for_status().map(Some).map_err(failed)
}

fn refused(cause: impl ToString) -> StoreError {
    StoreError::Failed { store: STORE, cause: cause.to_string() }
}

async fn text_of(request: RequestBuilder, within: Duration) -> Result<String> {
    let response =
        send(request, within).await?.ok_or_else(|| refused("there is no such bucket or upload"))?;
    response.text().await.map_err(failed)
}

/// What a CDN says that the file is.
pub fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next().unwrap_or_default() {
        "ts" => "video/mp2t",
        "vtt" => "text/vtt; charset=utf-8",
        "jpg" => "image/jpeg",
        "png" => "image/png",
        "gif" => "image/gif",
        "webp" => "image/webp",
        _ => "application/octet-stream",
    }
}

fn path<F: Folder>(name: &str) -> String {
    format!("{}/{name}", F::NAME)
}

impl<F: Folder, A: crate::Readable> Files<F, A> {
    /// What tells this content of the file from any other.
    pub async fn version_tag(&self, name: &str) -> Result<Option<String>> {
        let url =
            self.bucket.head_object(Some(&self.credentials), &path::<F>(name)).sign(SIGNED_FOR);
        let Some(response) = send(self.client.head(url), SILENCE).await? else { return Ok(None) };
        let headers =
            ["etag", "last-modified", "content-length"].map(|name| response.headers().get(name));
        Ok(Some(format!("{headers:?}")))
    }

    pub async fn read(&self, name: &str, within: Duration) -> Result<Option<Vec<u8>>> {
        let Some(response) = send(self.client.get(self.signed_get(name)), within).await? else {
            return Ok(None);
        };
        Ok(Some(response.bytes().await.map_err(failed)?.into()))
    }

    /// Where a client can read the file for a while.
    pub fn presigned_url(&self, name: &str, life: Duration) -> String {
        self.public_bucket.get_object(Some(&self.credentials), &path::<F>(name)).sign(life).into()
    }

    /// Every file under a folder of this one.
    pub async fn names_in(&self, folder: &str) -> Result<Vec<String>> {
        let (mut names, mut token, root) = (Vec::new(), None::<String>, path::<F>(""));
        loop {
            let url = {
                let mut list = self.bucket.list_objects_v2(Some(&self.credentials));
                list.with_prefix(format!("{root}{folder}/"));
                token.into_iter().for_each(|token| list.with_continuation_token(token));
                list.sign(SIGNED_FOR)
            };
            let page =
                ListObjectsV2::parse_response(&text_of(self.client.get(url), SILENCE).await?)
                    .map_err(refused)?;
            names.extend(
                page.contents
                    .iter()
                    .filter_map(|file| file.key.strip_prefix(&root))
                    .map(str::to_owned),
            );
            token = page.next_continuation_token;
            if token.is_none() {
                return Ok(names);
            }
        }
    }

    /// Up to `limit` files under a folder of this one, in the order of their names.
    pub async fn names_after(
        &self,
        folder: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<String>> {
        let root = path::<F>("");
        let url = {
            let mut list = self.bucket.list_objects_v2(Some(&self.credentials));
            list.with_prefix(format!("{root}{folder}/"));
            list.with_max_keys(limit);
            if let Some(after) = after {
                list.with_start_after(path::<F>(after));
            }
            list.sign(SIGNED_FOR)
        };
        let text = text_of(self.client.get(url), SILENCE).await?;
        let page = ListObjectsV2::parse_response(&text).map_err(refused)?;
        let names = page.contents.iter().filter_map(|file| file.key.strip_prefix(&root));
        Ok(names.map(str::to_owned).collect())
    }

    fn signed_get(&self, name: &str) -> reqwest::Url {
        self.bucket.get_object(Some(&self.credentials), &path::<F>(name)).sign(SIGNED_FOR)
    }
}

impl<F: Folder> Files<F, Write> {
    pub async fn delete(&self, name: &str) -> Result<()> {
        let url =
            self.bucket.delete_object(Some(&self.credentials), &path::<F>(name)).sign(SIGNED_FOR);
        send(self.client.delete(url), SILENCE).await.map(drop)
    }

    /// Readers get the old content or the new, and never part of either.
    pub async fn write(&self, name: &str, content: Vec<u8>, within: Duration) -> Result<()> {
        let url =
            self.bucket.put_object(Some(&self.credentials), &path::<F>(name)).sign(SIGNED_FOR);
        text_of(
            self.client.put(url).header("content-type", content_type(name)).body(content),
            within,
        )
        .await
        .map(drop)
    }
}
