//! The command's client of the admin API.

pub mod review;
pub mod upload;

use std::time::Duration;

use anyhow::{Context, Result, bail};
use matinee_runtime::http::ProblemDocument;
use reqwest::{RequestBuilder, Response, StatusCode};
use serde::{Serialize, de::DeserializeOwned};

const ATTEMPTS: u32 = 4;

/// Every call that it is used for is safe to repeat.
pub struct ApiClient {
    http: reqwest::Client,
    url: String,
    token: String,
}

impl ApiClient {
    pub fn new(url: &str, token: &str) -> Result<Self> {
        let address = reqwest::Url::parse(url).with_context(|| format!("{url} is not a URL"))?;
        let mut http = reqwest::Client::builder().timeout(Duration::from_secs(35));
        if matches!(address.host_str(), Some("127.0.0.1" | "localhost" | "[::1]")) {
            http = http.no_proxy();
        }
        if address.scheme() == "http" {
            // Spares loading the system's certificates, which some machines lack.
            http = http.tls_certs_only([]);
        }
        let (url, token) = (url.trim_end_matches('/').to_owned(), token.trim().to_owned());
        Ok(Self { http: http.build()?, url, token })
    }

    /// The same server, for a viewer. An empty token is none.
    pub fn with_token(&self, token: &str) -> Self {
        Self { http: self.http.clone(), url: self.url.clone(), token: token.to_owned() }
    }

    /// A signed address, to which no token must go.
    pub async fn fetch(&self, url: &str) -> Result<Vec<u8>> {
        let fetched = async { self.http.get(url).send().await?.error_for_status()?.bytes().await };
        Ok(fetched.await.map_err(reqwest::Error::without_url)?.into())
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.send(|| self.http.get(format!("{}{path}", self.url))).await
    }

    /// `None` if there is no such thing.
    pub async fn find<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        let response = self.respond(|| self.http.get(format!("{}{path}", self.url))).await?;
        if response.status() == StatusCode::NOT_FOUND {
            Ok(None)
        } else {
            self.read(response).await.map(Some)
        }
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.send(|| self.http.post(format!("{}{path}", self.url)).json(body)).await
    }

    /// Under one `Idempotency-Key`, however often it is sent.
    pub async fn post_once<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T> {
        let key = matinee_base::unique_id();
        self.send(|| {
            self.http.post(format!("{}{path}", self.url)).header("Idempotency-Key", &key).json(body)
        })
        .await
    }

    pub async fn delete(&self, path: &str) -> Result<()> {
        let response = self.respond(|| self.http.delete(format!("{}{path}", self.url))).await?;
        if response.status().is_success() { Ok(()) } else { self.read(response).await }
    }

    pub async fn put<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.send(|| self.http.put(format!("{}{path}", self.url)).json(body)).await
    }

    async fn send<T: DeserializeOwned>(&self, request: impl Fn() -> RequestBuilder) -> Result<T> {
        self.read(self.respond(request).await?).await
    }

    async fn respond(&self, request: impl Fn() -> RequestBuilder) -> Result<Response> {
        let mut attempt = 1;
        loop {
            let request =
                if self.token.is_empty() { request() } else { request().bearer_auth(&self.token) };
            let outcome = request.send().await;
            let may_pass = outcome.as_ref().map_or(true, |response| {
                response.status().is_server_error()
                    || response.status() == StatusCode::TOO_MANY_REQUESTS
            });
            if !may_pass || attempt == ATTEMPTS {
                return outcome.with_context(|| format!("cannot reach {}", self.url));
            }
            tokio::time::sleep(Duration::from_millis(100 << attempt)).await;
            attempt += 1;
        }
    }

    async fn read<T: DeserializeOwned>(&self, response: Response) -> Result<T> {
        let status = response.status();
        if status.is_success() {
            return response.json().await.with_context(|| format!("{} is not Matinee", self.url));
        }
        match response.json::<ProblemDocument>().await {
            Ok(problem) => {
                bail!("{} ({}, request {})", problem.detail, problem.code, problem.request_id)
            }
            Err(_) => bail!("{} answered {status}", self.url),
        }
    }
}
