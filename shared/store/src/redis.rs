//! The connection to Redis, which is always in cluster mode and may vanish at any moment.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use matinee_base::{ConfigError, Connections, Handle, Need, Needs, variable};
use redis::{
    Cmd, FromRedisValue, RedisResult, ScriptInvocation, cluster::ClusterClient,
    cluster_async::ClusterConnection,
};
use tokio::sync::Mutex;

use crate::{Result, StoreError};

/// How long a viewer's request waits for Redis. It leaves time to use a fallback within a second.
pub(crate) const SHORT_TIMEOUT: Duration = Duration::from_millis(400);
/// A connection that was idle for longer may have been dropped silently, and finding that out would
/// use up a request's timeout.
const IDLE_CONNECTION_TIMEOUT: Duration = Duration::from_secs(120);

/// The Redis client. Any call may be sent twice, by the driver or by this code, so every call must
/// be safe to repeat.
#[derive(Clone)]
pub(crate) struct Redis {
    client: ClusterClient,
    /// No call gives up sooner than this.
    min_timeout: Duration,
    cached: Arc<Mutex<Option<CachedConnection>>>,
}

struct CachedConnection {
    connection: ClusterConnection,
    /// A call on this connection failed, so it is replaced before the next call.
    has_failed: bool,
    /// When the connection was last used. The system's clock keeps running while Lambda is frozen.
    used_at: SystemTime,
}

impl Redis {
    fn new(url: &str, min_timeout: Duration) -> RedisResult<Self> {
        // This fails only if a provider is installed already, which serves as well.
        let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        // The driver's default of 16 slow retries would outlast any request.
        let client = ClusterClient::builder([url])
            .retries(1)
            .min_retry_wait(5)
            .max_retry_wait(20)
            .build()?;
        Ok(Self { client, min_timeout, cached: Arc::default() })
    }

    pub async fn command<T: FromRedisValue>(&self, timeout: Duration, command: &Cmd) -> Result<T> {
        self.call(timeout, |mut redis| async move { command.query_async(&mut redis).await }).await
    }

    pub async fn script<T: FromRedisValue>(
        &self,
        timeout: Duration,
        script: &ScriptInvocation<'_>,
    ) -> Result<T> {
        self.call(timeout, |mut redis| async move { script.invoke_async(&mut redis).await }).await
    }

    /// Sends the command on the same connection as the calls that timed out. A stalled server runs
    /// those calls when it recovers, and then this command, even if nobody waits for the reply.
    pub async fn send_after_timed_out_calls(&self, timeout: Duration, command: &Cmd) -> Result<()> {
        if let Some(cached) = &mut *self.cached.lock().await {
            cached.has_failed = false;
        }
        self.command(timeout, command).await
    }

    /// A connection often dies while Lambda is frozen, so a failed call is tried once more on a new
    /// one.
    async fn call<T, F>(
        &self,
        timeout: Duration,
        send: impl Fn(ClusterConnection) -> F,
    ) -> Result<T>
    where
        F: Future<Output = RedisResult<T>>,
    {
        let attempt = || async { send(self.connect().await?).await };
        let attempts = async {
            if let Ok(reply) = attempt().await {
                return Ok(reply);
            }
            self.mark_failed();
            attempt().await
        };
        let error = match tokio::time::timeout(timeout.max(self.min_timeout), attempts).await {
            Ok(Ok(reply)) => return Ok(reply),
            Ok(Err(error)) if !error.is_timeout() => {
                StoreError::Failed { store: "Redis", cause: error.to_string() }
            }
            _ => StoreError::TimedOut { store: "Redis" },
        };
        self.mark_failed();
        Err(error)
    }

    async fn connect(&self) -> RedisResult<ClusterConnection> {
        let mut cached = self.cached.lock().await;
        if let Some(CachedConnection { connection, has_failed: false, used_at }) = &mut *cached
            && used_at.elapsed().is_ok_and(|idle| idle < IDLE_CONNECTION_TIMEOUT)
        {
            *used_at = SystemTime::now();
            return Ok(connection.clone());
        }
        let connection = self.client.get_async_connection().await?;
        *cached = Some(CachedConnection {
            connection: connection.clone(),
            has_failed: false,
            used_at: SystemTime::now(),
        });
        Ok(connection)
    }

    fn mark_failed(&self) {
        // Whoever holds the lock is making a new connection already.
        if let Ok(Some(cached)) = self.cached.try_lock().as_deref_mut() {
            cached.has_failed = true;
        }
    }
}

impl Handle for Redis {
    fn needs() -> Needs {
        [Need::Redis].into()
    }

    fn open(connections: &Connections) -> std::result::Result<Self, ConfigError> {
        connections.shared_client(|| {
            let environment = &connections.environment;
            let mut min_timeout = Duration::ZERO;
            if environment.optional(variable::REDIS_MIN_TIMEOUT_MS).is_some() {
                min_timeout =
                    Duration::from_millis(environment.parsed(variable::REDIS_MIN_TIMEOUT_MS)?);
            }
            Self::new(environment.required(variable::REDIS_URL)?, min_timeout)
                .map_err(|cause| ConfigError::invalid(variable::REDIS_URL, cause))
        })
    }
}

/// Declares scripts kept in `.lua` files beside the module. Each file starts with `#!lua`, which
/// makes Redis refuse a key in another slot, as a real cluster would.
macro_rules! scripts {
    ($($name:ident = $file:literal;)*) => {$(
        static $name: std::sync::LazyLock<redis::Script> =
            std::sync::LazyLock::new(|| redis::Script::new(include_str!($file)));
    )*};
}
pub(crate) use scripts;
