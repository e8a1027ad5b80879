//! What the handles of one running function are opened with, and the clients that they share.

use std::{any::Any, cell::RefCell, time::Duration};

use aws_credential_types::Credentials;
use aws_smithy_http_client::tls::{Provider, rustls_provider::CryptoMode};
use aws_smithy_runtime_api::client::behavior_version::BehaviorVersion;
use aws_types::{
    SdkConfig,
    region::Region,
    sdk_config::{
        RetryConfig, SharedCredentialsProvider, SharedHttpClient, StalledStreamProtectionConfig,
        TimeoutConfig,
    },
};

use crate::{Clock, ConfigError, Environment, variable};

/// Only handles and set-up code see this. A function's handler never does.
pub struct Connections {
    pub environment: Environment,
    pub clock: Clock,
    attempt_timeout: Duration,
    clients: RefCell<Vec<Box<dyn Any + Send>>>,
}

impl Connections {
    /// A call gives up after two and a half times `attempt_timeout`, retries included.
    pub fn new(environment: Environment, clock: Clock, attempt_timeout: Duration) -> Self {
        Self { environment, clock, attempt_timeout, clients: RefCell::default() }
    }

    /// Returns the function's one client of this type, which the first call builds.
    pub fn shared_client<Client: Clone + Send + 'static>(
        &self,
        build: impl FnOnce() -> Result<Client, ConfigError>,
    ) -> Result<Client, ConfigError> {
        if let Some(client) =
            self.clients.borrow().iter().find_map(|any| any.downcast_ref::<Client>())
        {
            return Ok(client.clone());
        }
        let client = build()?;
        self.clients.borrow_mut().push(Box::new(client.clone()));
        Ok(client)
    }

    /// The configuration for an AWS client. If the variable is set, it replaces the service's URL.
    pub fn aws(&self, endpoint_variable: &str) -> Result<SdkConfig, ConfigError> {
        let Self { environment, attempt_timeout, .. } = self;
        let endpoint = environment.optional(endpoint_variable);
        let timeouts = TimeoutConfig::builder()
            .operation_attempt_timeout(*attempt_timeout)
            .operation_timeout(*attempt_timeout * 5 / 2);
        let mut config = SdkConfig::builder()
            .behavior_version(BehaviorVersion::latest())
            .region(Region::new(environment.required(variable::AWS_REGION)?.to_owned()))
            .credentials_provider(SharedCredentialsProvider::new(self.credentials()?))
            .http_client(http_client(endpoint))
            .retry_config(retry_config())
            .timeout_config(timeouts.build())
            // The timeouts already cover a stalled body.
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled());
        config.set_endpoint_url(endpoint.map(str::to_owned));
        Ok(config.build())
    }

    /// Lambda puts the role's credentials in the environment, so nothing ever asks a metadata service.
    pub fn credentials(&self) -> Result<Credentials, ConfigError> {
        Ok(Credentials::new(
            self.environment.required(variable::AWS_ACCESS_KEY_ID)?,
            self.environment.required(variable::AWS_SECRET_ACCESS_KEY)?,
            self.environment.optional(variable::AWS_SESSION_TOKEN).map(str::to_owned),
            None,
            "environment",
        ))
    }
}

/// Every AWS client makes the same three attempts.
pub fn retry_config() -> RetryConfig {
    RetryConfig::standard().with_max_attempts(3).with_initial_backoff(Duration::from_millis(50))
}

fn http_client(endpoint: Option<&str>) -> SharedHttpClient {
    let builder = aws_smithy_http_client::Builder::new();
    if endpoint.is_some_and(|url| url.starts_with("http://")) {
        builder.build_http()
    } else {
        builder.tls_provider(Provider::Rustls(CryptoMode::AwsLc)).build_https()
    }
}
