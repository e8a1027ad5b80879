//! Access tokens: JWTs signed with Ed25519.
//!
//! Every endpoint holds the public keys. Only a function that has a [`Signer`] among its handles
//! is given the private key.

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair as _};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use matinee_base::{Clock, ConfigError, Connections, Handle, Need, Needs, random_secret, variable};
use matinee_domain::{SessionId, StaffId, UserId};
use serde::{Deserialize, Serialize};

const PUBLIC_KEY_BYTES: usize = 32;

/// Whose token it is. A viewer's token opens no staff route, and a staff token opens no viewer's
/// route.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "aud", rename_all = "lowercase")]
pub enum TokenSubject {
    Viewer {
        #[serde(rename = "sub")]
        id: UserId,
        #[serde(rename = "sid", skip_serializing_if = "Option::is_none")]
        session: Option<SessionId>,
    },
    Staff {
        #[serde(rename = "sub")]
        id: StaffId,
        generation: u64,
        /// This id lets one token be signed out without the member's others.
        #[serde(rename = "sid", skip_serializing_if = "Option::is_none")]
        session: Option<SessionId>,
    },
    /// A token that was signed by hand with the private key. It has the admin role, and is used to
    /// add the first member of staff.
    Owner {
        #[serde(rename = "sub")]
        name: StaffId,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claims {
    #[serde(flatten)]
    pub holder: TokenSubject,
    #[serde(rename = "exp", with = "chrono::serde::ts_seconds")]
    pub expires_at: DateTime<Utc>,
}

impl Claims {
    pub fn valid_for(minutes: u32, now: DateTime<Utc>, holder: TokenSubject) -> Self {
        Self { holder, expires_at: now.trunc_subsecs(0) + TimeDelta::minutes(minutes.into()) }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum TokenError {
    #[error("the token is not one that this server signed")]
    Invalid,
    #[error("the token has expired")]
    Expired,
    #[error("it is not an Ed25519 key from `matinee keys new`")]
    UnusableKey,
}

/// The keys of one deployment, as they go into the environment.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KeyPair {
    pub signing_key: String,
    pub public_key: String,
    pub ticket_key: String,
}

impl KeyPair {
    pub fn generate() -> Result<Self, TokenError> {
        let pair = Ed25519KeyPair::generate().map_err(|_| TokenError::UnusableKey)?;
        let pkcs8 = pair.to_pkcs8v1().map_err(|_| TokenError::UnusableKey)?;
        Ok(Self {
            signing_key: BASE64.encode(pkcs8),
            public_key: BASE64.encode(pair.public_key()),
            ticket_key: random_secret(),
        })
    }
}

pub struct Signer(EncodingKey);

impl Signer {
    pub fn new(signing_key: &str) -> Result<Self, TokenError> {
        let pkcs8 = BASE64.decode(signing_key.trim()).map_err(|_| TokenError::UnusableKey)?;
        Ed25519KeyPair::from_pkcs8(&pkcs8).map_err(|_| TokenError::UnusableKey)?;
        Ok(Self(EncodingKey::from_ed_der(&pkcs8)))
    }

    pub fn sign(&self, claims: &Claims) -> Result<String, TokenError> {
        jsonwebtoken::encode(&Header::new(Algorithm::EdDSA), claims, &self.0)
            .map_err(|_| TokenError::UnusableKey)
    }
}

impl Handle for Signer {
    fn needs() -> Needs {
        [Need::SignTokens].into()
    }

    fn open(connections: &Connections) -> Result<Self, ConfigError> {
        Self::new(connections.environment.required(variable::TOKEN_SIGNING_KEY)?)
            .map_err(|cause| ConfigError::invalid(variable::TOKEN_SIGNING_KEY, cause))
    }
}

pub(crate) struct Verifier {
    /// There is more than one key while a key is being replaced.
    keys: Vec<DecodingKey>,
    validation: Validation,
    clock: Clock,
}

impl Verifier {
    pub fn verify(&self, token: &str) -> Result<TokenSubject, TokenError> {
        let decode = |key| jsonwebtoken::decode::<Claims>(token, key, &self.validation).ok();
        let claims = self.keys.iter().find_map(decode).ok_or(TokenError::Invalid)?.claims;
        if claims.expires_at <= self.clock.now() {
            Err(TokenError::Expired)
        } else {
            Ok(claims.holder)
        }
    }
}

impl Handle for Verifier {
    fn needs() -> Needs {
        [Need::VerifyTokens].into()
    }

    fn open(connections: &Connections) -> Result<Self, ConfigError> {
        let mut keys = Vec::new();
        for text in connections.environment.list(variable::TOKEN_PUBLIC_KEYS)? {
            let bytes = BASE64.decode(text).unwrap_or_default();
            if bytes.len() != PUBLIC_KEY_BYTES {
                return Err(ConfigError::invalid(
                    variable::TOKEN_PUBLIC_KEYS,
                    TokenError::UnusableKey,
                ));
            }
            keys.push(DecodingKey::from_ed_der(&bytes));
        }
        // `Claims` requires both claims. `verify` checks the expiry against the product's clock, and
        // each route checks the audience.
        let mut validation = Validation::new(Algorithm::EdDSA);
        validation.validate_exp = false;
        validation.validate_aud = false;
        Ok(Self { keys, validation, clock: connections.clock.clone() })
    }
}
