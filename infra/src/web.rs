//! The rules for serving the viewer and the console, the same locally and on CloudFront.

/// `media` lists the origins, besides `https:`, of the API, covers, streams and uploads. Inline
/// styles are allowed because the component library writes its theme into the page.
pub fn content_security_policy(media: &str) -> String {
    let data = format!("'self' https: {media}");
    let data = data.trim_end();
    format!(
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src {data} data: blob:; media-src {data} blob:; \
         connect-src {data}; worker-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    )
}

/// The headers that a page of another origin may send to the API, and read in its replies. Any
/// origin is allowed, because a browser never sends a token by itself, as it does a cookie.
pub const REQUEST_HEADERS: [&str; 5] =
    ["authorization", "content-type", "idempotency-key", "if-none-match", "x-request-id"];
pub const REPLY_HEADERS: [&str; 4] = ["content-disposition", "etag", "retry-after", "x-request-id"];
pub const METHODS: [&str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];
pub const PREFLIGHT_TTL_SECONDS: u64 = 7_200;
