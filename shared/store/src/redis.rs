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

/// How long a viewer's request waits for Redis. It leaves time to fall back within a second.
pub(crate) const SHORT_TIMEOUT: Duration = Duration::from_millis(400);
/// An older one may have died in silence, and finding that out would take a request's whole patience.
const IDLE_CONNECTION_LIFE: Duration = Duration::from_secs(120);

/// Every call may be sent twice, by the driver or by us, so every call must be safe to repeat.
#[derive(Clone)]
pub(crate) struct Redis {
    client: ClusterClient,
    link: Arc<Mutex<Option<Link>>>,
}

struct Link {
    connection: ClusterConnection,
    /// A call on it failed, so it is replaced before the next.
    is_suspect: bool,
    /// By the system's clock, which runs on while Lambda is frozen.
    used_at: SystemTime,
}

impl Redis {
    pub fn new(url: &str) -> RedisResult<Self> {
        // This fails only if a provider is installed already, which serves as well.
        let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        // The driver's default of 16 slow retries would outlast any request.
        let client = ClusterClient::builder([url])
            .retries(1)
            .min_retry_wait(5)
            .max_retry_wait(20)
            .build()?;
        Ok(Self { client, link: Arc::default() })
    }

    pub async fn command<T: FromRedisValue>(&self, within: Duration, command: &Cmd) -> Result<T> {
        self.call(within, |mut redis| async move { command.query_async(&mut redis).await }).await
    }

    pub async fn script<T: FromRedisValue>(
        &self,
        within: Duration,
        script: &ScriptInvocation<'_>,
    ) -> Result<T> {
        self.call(within, |mut redis| async move { script.invoke_async(&mut redis).await }).await
    }

    /// Sends the command behind any that timed out. A stalled server runs those when it wakes, and
    /// then this one, even if we have stopped waiting.
    pub async fn follow_up(&self, within: Duration, command: &Cmd) -> Result<()> {
        if let Some(link) = &mut *self.link.lock().await {
            link.is_suspect = false;
        }
        self.command(within, command).await
    }

    /// A connection often dies while Lambda is frozen, so a failure gets one try on a new one.
    async fn call<T, F>(&self, within: Duration, send: impl Fn(ClusterConnection) -> F) -> Result<T>
    where
        F: Future<Output = RedisResult<T>>,
    {
        let attempt = || async { send(self.connect().await?).await };
        let attempts = async {
            if let Ok(reply) = attempt().await {
                return Ok(reply);
            }
            self.suspect();
            attempt().await
        };
        let error = match tokio::time::timeout(within, attempts).await {
            Ok(Ok(reply)) => return Ok(reply),
            Ok(Err(error)) if !error.is_timeout() => {
                StoreError::Failed { store: "Redis", cause: error.to_string() }
            }
            _ => StoreError::TimedOut { store: "Redis" },
        };
        self.suspect();
        Err(error)
    }

    async fn connect(&self) -> RedisResult<ClusterConnection> {
        let mut link = self.link.lock().await;
        if let Some(Link { connection, is_suspect: false, used_at }) = &mut *link
            && used_at.elapsed().is_ok_and(|idle| idle < IDLE_CONNECTION_LIFE)
        {
            *used_at = SystemTime::now();
            return Ok(connection.clone());
        }
        let connection = self.client.get_async_connection().await?;
        *link = Some(Link {
            connection: connection.clone(),
            is_suspect: false,
            used_at: SystemTime::now(),
        });
        Ok(connection)
    }

    fn suspect(&self) {
        // Whoever holds the lock is making a new connection already.
        if let Ok(Some(link)) = self.link.try_lock().as_deref_mut() {
            link.is_suspect = true;
        }
    }
}

impl Handle for Redis {
    fn needs() -> Needs {
        [Need::Redis].into()
    }

    fn open(connections: &Connections) -> std::result::Result<Self, ConfigError> {
        connections.shared_client(|| {
            Self::new(connections.environment.required(variable::REDIS_URL)?)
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
