//! The folder that a local stack keeps everything in.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{ErrorKind, Write},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow};
use matinee_providers::cdn::cloudfront::SigningKey;
use matinee_runtime::tokens::KeyPair;
use matinee_store::sqs::OutgoingMessage;
use rand::distr::{Alphanumeric, SampleString};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

const DEV_FILE: &str = "dev.json";
const ENV_FILE: &str = "lambda.env";
const KEYS_FILE: &str = "keys.json";
const MEDIA_KEY_FILE: &str = "media-key.json";
const PASSWORD_FILE: &str = "staff-password.json";
const MESSAGES_FILE: &str = "messages.json";

/// The content of `dev.json`, which exists while the stack is ready.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DevFile {
    pub url: String,
    pub admin_token: String,
    pub staff_name: String,
    pub staff_password: String,
    pub redis_url: String,
    pub dynamodb_url: String,
}

impl DevFile {
    pub fn find(data: &Path) -> Result<Option<Self>> {
        read_json(&data.join(DEV_FILE))
    }
}

pub struct DataDir {
    path: PathBuf,
    _lock: File,
}

impl DataDir {
    pub fn open(path: &Path) -> Result<Self> {
        let create = || fs::create_dir_all(path).and_then(|()| File::create(path.join("lock")));
        let lock = create().with_context(|| format!("cannot keep data in {}", path.display()))?;
        lock.try_lock()
            .map_err(|_| anyhow!("another `matinee dev` is using {}", path.display()))?;
        let data = Self { path: std::path::absolute(path)?, _lock: lock };
        data.remove_connection_files();
        Ok(data)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// The keys are made at the first start and then kept. So there is no default key, and tokens
    /// stay valid after a restart.
    pub fn keys(&self) -> Result<KeyPair> {
        self.read_or_create(KEYS_FILE, || Ok(KeyPair::generate()?))
    }

    pub fn media_key(&self) -> Result<String> {
        self.read_or_create(MEDIA_KEY_FILE, || Ok(SigningKey::generate()?))
    }

    pub fn staff_password(&self) -> Result<String> {
        self.read_or_create(PASSWORD_FILE, || Ok(Alphanumeric.sample_string(&mut rand::rng(), 16)))
    }

    fn read_or_create<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        make: fn() -> Result<T>,
    ) -> Result<T> {
        if let Some(stored) = read_json(&self.file(name))? {
            return Ok(stored);
        }
        let made = make()?;
        self.write(name, &serde_json::to_string_pretty(&made)?)?;
        Ok(made)
    }

    pub fn write_connection_files(
        &self,
        dev: &DevFile,
        variables: &BTreeMap<String, String>,
    ) -> Result<()> {
        let lines = variables.iter().map(|(name, value)| format!("{name}={value}\n"));
        self.write(ENV_FILE, &lines.collect::<String>())?;
        self.write(DEV_FILE, &serde_json::to_string_pretty(dev)?)
    }

    /// The local SQS is in memory, so the messages that are left are saved here between runs.
    pub fn save_messages(&self, messages: &[OutgoingMessage]) -> Result<()> {
        self.write(MESSAGES_FILE, &serde_json::to_string(messages)?)
    }

    pub fn saved_messages(&self) -> Result<Vec<OutgoingMessage>> {
        Ok(read_json(&self.file(MESSAGES_FILE))?.unwrap_or_default())
    }

    /// Writes the file atomically. Only its owner can read it, because these files hold keys and
    /// tokens.
    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.file(name);
        let temporary = self.file("draft");
        let write = || {
            let mut options = File::options();
            let mut file =
                options.write(true).create(true).truncate(true).mode(0o600).open(&temporary)?;
            file.write_all(text.as_bytes())?;
            fs::rename(&temporary, &path)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    fn remove_connection_files(&self) {
        for name in [DEV_FILE, ENV_FILE] {
            let _ = fs::remove_file(self.file(name));
        }
    }
}

impl Drop for DataDir {
    fn drop(&mut self) {
        self.remove_connection_files();
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let parsed = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => Err(error),
        Ok(bytes) => serde_json::from_slice(&bytes).map_err(Into::into),
    };
    parsed.with_context(|| format!("cannot read {}", path.display()))
}
