//! The headers of the pages, and CORS for the API.

use serde_json::{Value, json};

use super::{Resource, substituted};
use crate::web::{
    METHODS, PREFLIGHT_TTL_SECONDS, REPLY_HEADERS, REQUEST_HEADERS, content_security_policy,
};

pub fn page_headers() -> Resource {
    let config = json!({
        "Name": substituted("${AWS::StackName}-${AWS::Region}"),
        "SecurityHeadersConfig": {
            "ContentSecurityPolicy": {"ContentSecurityPolicy": content_security_policy(""), "Override": true},
            "ContentTypeOptions": {"Override": true},
            "StrictTransportSecurity": {"AccessControlMaxAgeSec": 365 * 24 * 60 * 60, "Override": true},
        },
    });
    Resource::new(
        "WebHeaders".to_owned(),
        "AWS::CloudFront::ResponseHeadersPolicy",
        json!({"ResponseHeadersPolicyConfig": config}),
    )
}

pub fn cors() -> Value {
    json!({"AllowOrigins": ["*"], "AllowMethods": METHODS, "AllowHeaders": REQUEST_HEADERS, "ExposeHeaders": REPLY_HEADERS, "MaxAge": PREFLIGHT_TTL_SECONDS})
}
