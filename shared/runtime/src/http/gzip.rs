//! Compresses replies. API Gateway compresses nothing and bills each byte, and a page of cards
//! shrinks to a tenth.

use std::io::Write;

use axum::{
    body::{Body, HttpBody, to_bytes},
    http::{HeaderMap, HeaderValue, header},
    response::Response,
};
use flate2::{Compression, write::GzEncoder};

/// A shorter reply fits in one packet anyway.
const MIN_BYTES: u64 = 1_200;

pub(super) fn is_accepted(request: &HeaderMap) -> bool {
    let codings = request.get(header::ACCEPT_ENCODING).and_then(|codings| codings.to_str().ok());
    codings.unwrap_or_default().split(',').any(|coding| {
        let (name, weight) = coding.split_once(';').unwrap_or((coding, "q=1"));
        name.trim().eq_ignore_ascii_case("gzip")
            && weight.trim().trim_start_matches("q=").parse() != Ok(0.0)
    })
}

pub(super) async fn compressed(response: Response) -> Response {
    if response.body().size_hint().lower() < MIN_BYTES {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    // Every body is in memory already.
    let plain = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    let Ok(gzipped) = encoder.write_all(&plain).and_then(|()| encoder.finish()) else {
        return Response::from_parts(parts, plain.into());
    };
    parts.headers.remove(header::CONTENT_LENGTH);
    parts.headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    parts.headers.append(header::VARY, HeaderValue::from_static("accept-encoding"));
    Response::from_parts(parts, Body::from(gzipped))
}
