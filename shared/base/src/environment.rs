//! A function's environment variables. They are passed around as a value, so that the local stack can give each
//! function its own.

use std::{collections::BTreeMap, fmt::Display, str::FromStr};

/// The names of the variables.
pub mod variable {
    use matinee_domain::event::Topic;

    use crate::TableId;

    pub const CACHES: &str = "MATINEE_CACHES";
    pub const REDIS_URL: &str = "MATINEE_REDIS_URL";
    /// Raises the time that a call waits for Redis, for a machine that is slow or busy.
    pub const REDIS_MIN_TIMEOUT_MS: &str = "MATINEE_REDIS_MIN_TIMEOUT_MS";
    /// A queue's URL is this, followed by the queue's name.
    pub const QUEUE_URL_PREFIX: &str = "MATINEE_QUEUE_URL_PREFIX";
    /// The names of all the consumers' queues.
    pub const QUEUES: &str = "MATINEE_QUEUES";
    pub const TIME_ZONE: &str = "MATINEE_TIME_ZONE";
    pub const PHONE_REGION: &str = "MATINEE_PHONE_REGION";
    pub const TOKEN_PUBLIC_KEYS: &str = "MATINEE_TOKEN_PUBLIC_KEYS";
    pub const TOKEN_SIGNING_KEY: &str = "MATINEE_TOKEN_SIGNING_KEY";
    /// These two hold JSON. Each is unset if its feature is off.
    pub const PAYMENTS_CONFIG: &str = "MATINEE_PAYMENTS_CONFIG";
    pub const PARTNER_CONFIG: &str = "MATINEE_PARTNER_CONFIG";
    pub const TICKET_KEY: &str = "MATINEE_TICKET_KEY";
    pub const BUCKET: &str = "MATINEE_BUCKET";
    /// The stack's own CDN as JSON, and a JSON list of any others.
    pub const CDN_CONFIG: &str = "MATINEE_CDN_CONFIG";
    pub const MORE_CDNS_CONFIG: &str = "MATINEE_MORE_CDNS_CONFIG";
    pub const MEDIA_URL: &str = "MATINEE_MEDIA_URL";
    pub const DISTRIBUTION_ID: &str = "MATINEE_DISTRIBUTION_ID";
    /// The bucket's URL for clients, if it differs from the one that functions use.
    pub const UPLOAD_ENDPOINT: &str = "MATINEE_UPLOAD_ENDPOINT";
    /// The role that MediaConvert assumes. If it is unset, ffmpeg transcodes.
    pub const MEDIACONVERT_ROLE: &str = "MATINEE_MEDIACONVERT_ROLE";
    pub const MODERATION_KEY: &str = "MATINEE_MODERATION_KEY";
    /// `NONE`, `SNS`, `ALIYUN` or `WEBHOOK`.
    pub const SMS_PROVIDER: &str = "MATINEE_SMS_PROVIDER";
    /// The SMS provider's keys, as JSON.
    pub const SMS_CONFIG: &str = "MATINEE_SMS_CONFIG";

    pub const AWS_REGION: &str = "AWS_REGION";
    pub const AWS_ACCESS_KEY_ID: &str = "AWS_ACCESS_KEY_ID";
    pub const AWS_SECRET_ACCESS_KEY: &str = "AWS_SECRET_ACCESS_KEY";
    pub const AWS_SESSION_TOKEN: &str = "AWS_SESSION_TOKEN";
    pub const DYNAMODB_ENDPOINT: &str = "AWS_ENDPOINT_URL_DYNAMODB";
    pub const SQS_ENDPOINT: &str = "AWS_ENDPOINT_URL_SQS";
    pub const SNS_ENDPOINT: &str = "AWS_ENDPOINT_URL_SNS";
    pub const CLOUDFRONT_ENDPOINT: &str = "AWS_ENDPOINT_URL_CLOUDFRONT";
    pub const MEDIACONVERT_ENDPOINT: &str = "AWS_ENDPOINT_URL_MEDIACONVERT";
    pub const S3_ENDPOINT: &str = "AWS_ENDPOINT_URL_S3";

    pub fn table(table: TableId) -> String {
        format!("MATINEE_TABLE_{}", table.name().to_uppercase().replace('-', "_"))
    }

    /// The variable that lists the queues that subscribe to the topic.
    pub fn subscribers(topic: Topic) -> String {
        format!("MATINEE_SUBSCRIBERS_{}", matinee_domain::name_of(&topic))
    }
}

/// A variable is missing or wrong. The message never quotes its value, which may be a secret.
#[derive(Debug, thiserror::Error)]
#[error("the environment variable {name} {problem}")]
pub struct ConfigError {
    name: String,
    problem: String,
}

impl ConfigError {
    pub fn invalid(name: &str, cause: impl Display) -> Self {
        Self { name: name.to_owned(), problem: format!("is not valid: {cause}") }
    }
}

#[derive(Clone, Default)]
pub struct Environment(pub BTreeMap<String, String>);

impl Environment {
    pub fn of_process() -> Self {
        let as_text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        };
        Self(std::env::vars_os().filter_map(as_text).collect())
    }

    pub fn optional(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn required(&self, name: &str) -> Result<&str, ConfigError> {
        self.optional(name)
            .ok_or_else(|| ConfigError { name: name.to_owned(), problem: "is not set".to_owned() })
    }

    pub fn parsed<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T, ConfigError> {
        self.required(name)?.parse().map_err(|cause| ConfigError::invalid(name, cause))
    }

    /// Reads a list that is separated by commas and has at least one entry.
    pub fn list(&self, name: &str) -> Result<impl Iterator<Item = &str>, ConfigError> {
        Ok(self.required(name)?.split(',').map(str::trim))
    }
}
