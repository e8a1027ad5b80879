//! `matinee keys`: makes a deployment's keys, and signs an admin's token with them.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use chrono::{TimeDelta, Utc};
use clap::Subcommand;
use matinee_domain::StaffId;
use matinee_providers::cdn::cloudfront::SigningKey;
use matinee_runtime::tokens::{Claims, KeyPair, Signer, TokenSubject};

#[derive(Subcommand)]
pub enum Keys {
    /// Print new keys as JSON. All of them are secret, except the two public keys
    New,
    /// Print an admin's token, signed with a key pair. It cannot be revoked
    StaffToken {
        /// The output of `matinee keys new`
        #[arg(long, value_name = "FILE")]
        keys: PathBuf,
        /// The name that the audit log shows for this token
        #[arg(long)]
        name: StaffId,
        /// How long the token lasts
        #[arg(long, default_value_t = 12, value_parser = clap::value_parser!(u16).range(1..=8760))]
        hours: u16,
    },
}

impl Keys {
    pub fn run(self) -> Result<()> {
        match self {
            Self::New => {
                let mut keys = serde_json::json!(KeyPair::generate()?);
                let media_key = SigningKey::generate()?;
                keys["mediaPublicKey"] = SigningKey::try_from(media_key.clone())?
                    .public_key_pem_lines()?
                    .join(",")
                    .into();
                keys["mediaKey"] = media_key.into();
                say!("{keys:#}");
            }
            Self::StaffToken { keys, name, hours } => {
                let read = || anyhow::Ok(serde_json::from_slice::<KeyPair>(&fs::read(&keys)?)?);
                let pair =
                    read().with_context(|| format!("cannot read keys from {}", keys.display()))?;
                let expires_at = Utc::now() + TimeDelta::hours(hours.into());
                let claims = Claims { holder: TokenSubject::Owner { name }, expires_at };
                say!("{}", Signer::new(&pair.signing_key)?.sign(&claims)?);
            }
        }
        Ok(())
    }
}
