//! The CDNs' part. One checks signatures as CloudFront does, and two as the vendors of `TYPE_A` do.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::Result;
use axum::{
    Router,
    extract::{Path, Query, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use matinee_base::Clock;
use matinee_domain::{Digest, catalog::video::PUBLIC_PREFIX};
use matinee_providers::cdn::{cloudfront::SigningKey, type_a_hash};
use matinee_store::{
    Read,
    files::{Files, content_type, folder},
};
use serde_json::json;

const OWN: &str = "main";
const OTHERS: [&str; 2] = ["second", "third"];
const KEY_PAIR_ID: &str = "LOCAL";
const MAX_PURGES_KEPT: usize = 1_000;

#[derive(Clone)]
pub struct Hosts {
    /// The stack's address, as a player reaches it.
    pub origin: String,
    pub media_key: String,
}

impl Hosts {
    fn url(&self, host: &str) -> String {
        format!("{}/_cdn/{host}", self.origin)
    }

    fn shared_key(&self, host: &str) -> String {
        Digest::of_all(&[&self.media_key, host]).to_string()
    }

    pub fn media_url(&self) -> String {
        self.url(OWN)
    }

    pub fn own_config(&self) -> String {
        json!({"id": OWN, "url": self.url(OWN), "signing": "CLOUDFRONT", "keyPairId": KEY_PAIR_ID, "key": self.media_key}).to_string()
    }

    pub fn others_config(&self, purge_url: &str) -> String {
        let config = |host| {
            let key = self.shared_key(host);
            json!({"id": host, "url": self.url(host), "signing": "TYPE_A", "key": key, "purge": {"url": purge_url, "secret": key}})
        };
        json!(OTHERS.map(config)).to_string()
    }
}

struct Edge {
    hosts: Hosts,
    key: SigningKey,
    clock: Clock,
    files: Files<folder::Media, Read>,
}

pub fn router(hosts: Hosts, clock: Clock, files: Files<folder::Media, Read>) -> Result<Router> {
    let edge = Edge { key: hosts.media_key.clone().try_into()?, hosts, clock, files };
    Ok(Router::new().route("/_cdn/{host}/{*file}", get(serve)).with_state(Arc::new(edge)))
}

async fn serve(
    State(edge): State<Arc<Edge>>,
    Path((host, file)): Path<(String, String)>,
    Query(query): Query<HashMap<String, String>>,
    headers: HeaderMap,
) -> Response {
    let anyone =
        [(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
    if !edge.admits(&host, &file, &query) {
        return (StatusCode::FORBIDDEN, anyone).into_response();
    }
    let content = match edge.files.read(&file, Duration::from_secs(10)).await {
        Ok(Some(content)) => content,
        Ok(None) => return (StatusCode::NOT_FOUND, anyone).into_response(),
        Err(_) => return (StatusCode::BAD_GATEWAY, anyone).into_response(),
    };
    let described = (anyone, [(header::CONTENT_TYPE, content_type(&file))]);
    match range(&headers, content.len()) {
        Some((first, last)) => {
            let part = [(header::CONTENT_RANGE, format!("bytes {first}-{last}/{}", content.len()))];
            (StatusCode::PARTIAL_CONTENT, described, part, content[first..=last].to_vec())
                .into_response()
        }
        None => (described, content).into_response(),
    }
}

/// Any other kind of range gets the whole file, as HTTP allows.
fn range(headers: &HeaderMap, len: usize) -> Option<(usize, usize)> {
    let (first, last) =
        headers.get(header::RANGE)?.to_str().ok()?.strip_prefix("bytes=")?.split_once('-')?;
    let (first, last) =
        (first.parse().ok()?, last.parse().unwrap_or(usize::MAX).min(len.checked_sub(1)?));
    (first <= last).then_some((first, last))
}

impl Edge {
    fn admits(&self, host: &str, file: &str, query: &HashMap<String, String>) -> bool {
        let is_plain = |name: &str| {
            !name.starts_with('.')
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
        };
        let is_public = file.rsplit('/').next().is_some_and(|name| name.starts_with(PUBLIC_PREFIX));
        let expires = match host {
            _ if !file.split('/').all(is_plain) => None,
            OWN if is_public => return true,
            OWN => self.cloudfront_expiry(file, query),
            _ if OTHERS.contains(&host) => self.type_a_expiry(host, file, query),
            _ => None,
        };
        expires.is_some_and(|expires| self.clock.now().timestamp() < expires)
    }

    fn cloudfront_expiry(&self, file: &str, query: &HashMap<String, String>) -> Option<i64> {
        let (expires, url) =
            (query.get("Expires")?.parse().ok()?, format!("{}/{file}", self.hosts.url(OWN)));
        // Any other parameter would be part of what was signed.
        let is_whole = query.len() == 4
            && query.get("Key-Pair-Id")? == KEY_PAIR_ID
            && query.get("Hash-Algorithm")? == "SHA256";
        (is_whole && self.key.has_signed(&url, expires, query.get("Signature")?)).then_some(expires)
    }

    fn type_a_expiry(
        &self,
        host: &str,
        file: &str,
        query: &HashMap<String, String>,
    ) -> Option<i64> {
        let (fields, hash) = query.get("auth_key")?.rsplit_once('-')?;
        let is_signed = hash
            == type_a_hash(&format!("/_cdn/{host}/{file}"), fields, &self.hosts.shared_key(host));
        fields.split('-').next()?.parse().ok().filter(|_| is_signed)
    }
}

/// The local CDNs cache nothing, so a request to purge is only noted.
#[derive(Clone, Default)]
pub struct Purges(Arc<Mutex<Vec<String>>>);

impl Purges {
    pub fn router(&self) -> Router {
        let purges = self.clone();
        Router::new().fallback(async move |body: String| {
            let mut noted = purges.0.lock().unwrap_or_else(PoisonError::into_inner);
            noted.insert(0, body);
            noted.truncate(MAX_PURGES_KEPT);
            StatusCode::CREATED
        })
    }

    /// The body of each, the latest first.
    pub fn noted(&self) -> Vec<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
