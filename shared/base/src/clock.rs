//! The product's time.

use std::sync::{Arc, PoisonError, RwLock};

use chrono::{DateTime, TimeDelta, Utc};

/// The product's clock. On Lambda it is the system's; the local stack can set it.
#[derive(Clone, Default)]
pub struct Clock(Arc<RwLock<Setting>>);

#[derive(Clone, Copy)]
enum Setting {
    Ahead(TimeDelta),
    Stopped(DateTime<Utc>),
}

impl Default for Setting {
    fn default() -> Self {
        Self::Ahead(TimeDelta::zero())
    }
}

impl Clock {
    pub fn now(&self) -> DateTime<Utc> {
        match *self.0.read().unwrap_or_else(PoisonError::into_inner) {
            Setting::Ahead(by) => Utc::now() + by,
            Setting::Stopped(at) => at,
        }
    }

    pub fn run_from(&self, now: DateTime<Utc>) {
        self.set(Setting::Ahead(now - Utc::now()));
    }

    pub fn stop_at(&self, now: DateTime<Utc>) {
        self.set(Setting::Stopped(now));
    }

    fn set(&self, setting: Setting) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = setting;
    }
}
