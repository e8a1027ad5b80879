//! Calls over HTTP, bounded in time and size.

use std::{sync::OnceLock, time::Duration};

use matinee_base::{ConfigError, Connections, Handle, Need, Needs};
use reqwest::{Client, Method, RequestBuilder, StatusCode, redirect::Policy};

use crate::Outage;

const TIMEOUT: Duration = Duration::from_secs(4);
const MAX_REPLY_BYTES: usize = 1024 * 1024;

#[derive(Default)]
pub struct HttpClient {
    secure: OnceLock<Client>,
    /// For plain HTTP: it loads no certificates, and uses no proxy.
    local: OnceLock<Client>,
}

impl Handle for HttpClient {
    fn needs() -> Needs {
        [Need::Internet].into()
    }

    fn open(_: &Connections) -> Result<Self, ConfigError> {
        Ok(Self::default())
    }
}

impl HttpClient {
    /// Sends one request, with no retry and no redirect.
    pub async fn call(
        &self,
        service: &'static str,
        (method, url): (Method, &str),
        complete: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<(StatusCode, Vec<u8>), Outage> {
        // An address can hold a phone number.
        let failed =
            |error: reqwest::Error| Outage::of(service, format!("{:?}", error.without_url()));
        let request = complete(self.client(url).map_err(failed)?.request(method, url));
        let (mut response, mut body) = (request.send().await.map_err(failed)?, Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            body.extend(chunk);
            if body.len() > MAX_REPLY_BYTES {
                return Err(Outage::of(service, "the reply is too long"));
            }
        }
        Ok((response.status(), body))
    }

    /// Anything but a success in the shape of `T` is an outage.
    pub async fn json<T: serde::de::DeserializeOwned>(
        &self,
        service: &'static str,
        target: (Method, &str),
        complete: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<T, Outage> {
        let (status, body) = self.call(service, target, complete).await?;
        let reply = serde_json::from_slice(&body).ok().filter(|_| status.is_success());
        reply.ok_or_else(|| Outage::of(service, format!("{status}, without the expected reply")))
    }

    pub fn client(&self, url: &str) -> reqwest::Result<&Client> {
        // A frozen function does not hear that an idle connection was closed.
        let builder =
            Client::builder().timeout(TIMEOUT).pool_idle_timeout(TIMEOUT).redirect(Policy::none());
        let (cell, builder) = match url.starts_with("http://") {
            true => (&self.local, builder.no_proxy().tls_certs_only([])),
            false => (&self.secure, builder),
        };
        match cell.get() {
            Some(client) => Ok(client),
            None => builder.build().map(|client| cell.get_or_init(|| client)),
        }
    }
}
