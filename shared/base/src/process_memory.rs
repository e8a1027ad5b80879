//! State that a function keeps between the invocations of one process.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{ConfigError, Connections, Handle, Needs};

/// Process memory as a handle. It starts out as the default, and needs nothing.
pub struct ProcessMemory<T>(Mutex<T>);

impl<T> ProcessMemory<T> {
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Default + Send + 'static> Handle for ProcessMemory<T> {
    fn needs() -> Needs {
        Needs::new()
    }

    fn open(_: &Connections) -> Result<Self, ConfigError> {
        Ok(Self(Mutex::default()))
    }
}
