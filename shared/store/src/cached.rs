//! What one process remembers between invocations.

use std::{collections::HashMap, hash::Hash};

use chrono::{DateTime, TimeDelta, Utc};
use matinee_base::{
    Clock, ConfigError, Connections, Handle, Needs, ProcessMemory, metrics::Metric,
};

/// Whether a process may use what it remembers. Switching that off shows what the caches are worth,
/// or whether a fault is theirs.
pub(crate) struct Caching(pub bool);

impl Handle for Caching {
    fn needs() -> Needs {
        Needs::new()
    }

    fn open(connections: &Connections) -> Result<Self, ConfigError> {
        Ok(Self(connections.environment.optional(matinee_base::variable::CACHES) != Some("off")))
    }
}

/// One value, and when its loading began by the product's clock.
pub(crate) struct Cached<T> {
    clock: Clock,
    caching: Caching,
    entry: ProcessMemory<Option<(T, DateTime<Utc>)>>,
    loading: tokio::sync::Mutex<()>,
}

impl<T: Clone> Cached<T> {
    /// The value, if it is younger than `life`.
    pub fn fresh(&self, life: TimeDelta) -> Option<T> {
        let now = self.clock.now();
        let entry = self.entry.lock();
        let fresh = entry.as_ref().filter(|(_, loaded_at)| {
            self.caching.0 && (*loaded_at..*loaded_at + life).contains(&now)
        });
        if fresh.is_some() { Metric::CacheHits } else { Metric::CacheMisses }.count();
        fresh.map(|(value, _)| value.clone())
    }

    /// The value, loaded if it is older than `life`: once, however many ask.
    pub async fn get(
        &self,
        life: TimeDelta,
        load: impl Future<Output = crate::Result<T>>,
    ) -> crate::Result<T> {
        let _turn = self.loading.lock().await;
        if let Some(value) = self.fresh(life) {
            return Ok(value);
        }
        let (began_at, value) = (self.clock.now(), load.await?);
        *self.entry.lock() = Some((value.clone(), began_at));
        Ok(value)
    }

    /// The value, however old.
    pub fn last(&self) -> Option<T> {
        self.entry.lock().as_ref().map(|(value, _)| value.clone())
    }

    /// Keeps what `load` finds. Finding nothing is not remembered, so the first value shows at once.
    pub async fn reload(
        &self,
        load: impl Future<Output = crate::Result<Option<T>>>,
    ) -> crate::Result<Option<T>> {
        let began_at = self.clock.now();
        let value = load.await?;
        *self.entry.lock() = value.clone().map(|value| (value, began_at));
        Ok(value)
    }
}

impl<T: Send + 'static> Handle for Cached<T> {
    fn needs() -> Needs {
        Needs::new()
    }

    fn open(connections: &Connections) -> Result<Self, ConfigError> {
        Ok(Self {
            clock: Handle::open(connections)?,
            caching: Handle::open(connections)?,
            entry: Handle::open(connections)?,
            loading: Default::default(),
        })
    }
}

/// Many values, each with when its loading began. Finding nothing is not remembered.
pub(crate) struct CachedMap<K, V> {
    clock: Clock,
    caching: Caching,
    entries: ProcessMemory<HashMap<K, (V, DateTime<Utc>)>>,
}

impl<K: Clone + Eq + Hash, V: Clone> CachedMap<K, V> {
    /// Those that exist. What is older than `life` is loaded, and past `most` all are forgotten.
    pub async fn get<Loaded>(
        &self,
        keys: Vec<&K>,
        life: TimeDelta,
        most: usize,
        load: impl FnOnce(Vec<K>) -> Loaded,
    ) -> crate::Result<HashMap<K, V>>
    where
        Loaded: Future<Output = crate::Result<Vec<(K, V)>>>,
    {
        let (now, mut found, mut missing) = (self.clock.now(), HashMap::new(), Vec::new());
        for key in keys {
            match self.entries.lock().get(key) {
                Some((value, at)) if self.caching.0 && (*at..*at + life).contains(&now) => {
                    drop(found.insert(key.clone(), value.clone()))
                }
                _ => missing.push(key.clone()),
            }
        }
        Metric::CacheHits.add(found.len() as u64);
        Metric::CacheMisses.add(missing.len() as u64);
        let loaded = load(missing).await?;
        let mut entries = self.entries.lock();
        if entries.len() > most {
            entries.clear();
        }
        entries.extend(loaded.iter().map(|(key, value)| (key.clone(), (value.clone(), now))));
        found.extend(loaded);
        Ok(found)
    }
}

impl<K: Send + 'static, V: Send + 'static> Handle for CachedMap<K, V> {
    fn needs() -> Needs {
        Needs::new()
    }

    fn open(connections: &Connections) -> Result<Self, ConfigError> {
        Ok(Self {
            clock: Handle::open(connections)?,
            caching: Handle::open(connections)?,
            entries: Handle::open(connections)?,
        })
    }
}
