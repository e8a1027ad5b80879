//! The clients of the stores. All the handles of a function share one of each.

use matinee_base::{ConfigError, Connections, retry_config, variable};

pub trait StoreClients {
    fn dynamodb(&self) -> Result<aws_sdk_dynamodb::Client, ConfigError>;

    fn sqs(&self) -> Result<aws_sdk_sqs::Client, ConfigError>;
}

impl StoreClients for Connections {
    fn dynamodb(&self) -> Result<aws_sdk_dynamodb::Client, ConfigError> {
        self.shared_client(|| {
            let shared_config = self.aws(variable::DYNAMODB_ENDPOINT)?;
            // By default, this client would make one more attempt than our timeouts allow for.
            let config = aws_sdk_dynamodb::config::Builder::from(&shared_config);
            Ok(aws_sdk_dynamodb::Client::from_conf(config.retry_config(retry_config()).build()))
        })
    }

    fn sqs(&self) -> Result<aws_sdk_sqs::Client, ConfigError> {
        self.shared_client(|| Ok(aws_sdk_sqs::Client::new(&self.aws(variable::SQS_ENDPOINT)?)))
    }
}
