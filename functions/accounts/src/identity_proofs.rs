//! Showing that an identity is one's own. A code and an ID token each work once, and each still
//! works for a caller whose first request failed or lost its reply.

use chrono::{DateTime, Utc};
use matinee_base::{Clock, handles, random_secret};
use matinee_domain::{
    Invalid,
    accounts::{CodeRefusal, Identity, Phone, PhoneCode, SpentIdToken},
    settings::Settings,
};
use matinee_providers::oidc::{IdToken, IdTokenError, IdTokens};
use matinee_runtime::http::{ErrorCode, Problem, until_saved};
use matinee_store::{
    Changes, Write,
    accounts::credentials::{PhoneCodes, SpentIdTokens},
};
use serde::Deserialize;
use utoipa::ToSchema;

#[derive(Deserialize, ToSchema)]
pub struct CodeProof {
    #[schema(example = "13800138000")]
    phone: String,
    code: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct IdTokenProof {
    /// A name in the `oidc` settings.
    #[schema(example = "apple")]
    provider: String,
    id_token: String,
    /// The text whose SHA-256, in hex, the app gave to the provider.
    nonce: Option<String>,
}

/// An ID token with a good signature, which may or may not have been used.
pub struct VerifiedIdToken {
    provider: String,
    token: IdToken,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    SignIn,
    Link,
}

pub struct Proven {
    pub identity: Identity,
    /// To commit with whatever the proof is for, so that a failure does not use the proof up.
    pub spending: Changes,
    /// The secret that the session's first refresh token is derived from.
    pub session_seed: String,
    /// Whether an earlier request opened that session already.
    pub has_session: bool,
    /// When an earlier request used this proof, if one did.
    pub first_used_at: Option<DateTime<Utc>>,
}

impl From<Identity> for Proven {
    fn from(identity: Identity) -> Self {
        Self {
            identity,
            spending: Changes::default(),
            session_seed: random_secret(),
            has_session: false,
            first_used_at: None,
        }
    }
}

pub fn id_token_used() -> Problem {
    Problem::new(ErrorCode::IdTokenInvalid, "The ID token was used before. Ask for a new one.")
}

handles! {
    pub struct Proofs {
        clock: Clock,
        codes: PhoneCodes<Write>,
        id_tokens: IdTokens,
        spent_tokens: SpentIdTokens<Write>,
    }
}

impl Proofs {
    /// Runs `act` if the code is right, and again for as long as it finds that someone else wrote
    /// first. Its commit only holds the code. The code is used up once the commit is known to have
    /// succeeded, so a caller who is told of a failure can send the same code again.
    pub async fn with_code<T, Acted>(
        &self,
        proof: &CodeProof,
        settings: &Settings,
        act: impl Fn(Proven) -> Acted,
    ) -> Result<T, Problem>
    where
        Acted: Future<Output = Result<Option<T>, Problem>>,
    {
        let phone = Phone::parse(&proof.phone, &settings.phone_region)?;
        until_saved(|| async {
            let Some(proven) = self.try_code(&phone, &proof.code).await? else { return Ok(None) };
            let outcome = act(proven).await;
            if matches!(outcome, Ok(Some(_))) {
                self.settle_code(&phone, PhoneCode::use_up).await;
            } else if outcome.as_ref().is_err_and(Problem::is_server_error) {
                self.settle_code(&phone, PhoneCode::release).await;
            }
            outcome
        })
        .await
    }

    /// `None` if another try came first, and this one must be made again.
    async fn try_code(&self, phone: &Phone, typed: &str) -> Result<Option<Proven>, Problem> {
        let mut sent = self.codes.load(phone).await?;
        let first_used_at = sent.as_ref().and_then(PhoneCode::first_used_at);
        let outcome = sent.as_mut().map(|sent| sent.try_code(typed, self.clock.now()));
        let Err(refusal) = outcome.unwrap_or(Err(CodeRefusal::Void)) else {
            let proven = Proven::from(Identity::of_phone(phone));
            return Ok(Some(Proven { spending: Changes::of(&sent), first_used_at, ..proven }));
        };
        let code = match refusal {
            CodeRefusal::Wrong => ErrorCode::CodeWrong,
            CodeRefusal::Void => ErrorCode::CodeVoid,
            CodeRefusal::Held => return Ok(None),
        };
        if sent.save().await? { Err(Problem::new(code, refusal)) } else { Ok(None) }
    }

    /// A failure here changes nothing for the caller: the hold on the code ends by itself.
    async fn settle_code(&self, phone: &Phone, settle: fn(&mut PhoneCode)) {
        let saved = until_saved(|| async {
            let mut sent = self.codes.load(phone).await?;
            if let Some(code) = sent.as_mut() {
                settle(code);
            }
            Ok(sent.save().await?.then_some(()))
        });
        if let Err(problem) = saved.await {
            tracing::warn!(code = problem.code(), "could not settle a sign-in code");
        }
    }

    pub async fn verify_id_token(
        &self,
        proof: IdTokenProof,
        settings: &Settings,
    ) -> Result<VerifiedIdToken, Problem> {
        let IdTokenProof { provider, id_token, nonce } = proof;
        let issuer = settings.oidc.get(&provider).filter(|issuer| !issuer.client_ids.is_empty());
        let issuer = issuer
            .ok_or_else(|| Invalid::field("provider", "has no clientIds in the oidc settings"))?;
        match self.id_tokens.verify(issuer, id_token.trim(), nonce.as_deref()).await {
            Ok(token) => Ok(VerifiedIdToken { provider, token }),
            Err(IdTokenError::Outage(outage)) => Err(Problem::outage(outage)),
            Err(refusal) => Err(Problem::new(ErrorCode::IdTokenInvalid, refusal)),
        }
    }

    /// `source` is the caller's IP address.
    pub async fn spend_id_token(
        &self,
        verified: &VerifiedIdToken,
        source: &str,
        purpose: Purpose,
    ) -> Result<Proven, Problem> {
        let VerifiedIdToken { provider, token } = verified;
        let now = self.clock.now();
        let mut draft = self.spent_tokens.load(token.signed_text.as_str()).await?;
        let first_used_at = draft.as_ref().map(|spent| spent.used_at);
        let spent = draft.get_or_insert_with(|| {
            SpentIdToken::new(source, random_secret(), now, token.expires_at)
        });
        if !spent.allows_retry(source, now) {
            return Err(id_token_used());
        }
        let has_session = spent.has_signed_in;
        spent.has_signed_in = has_session || purpose == Purpose::SignIn;
        let session_seed = spent.session_seed(&token.signed_text);
        Ok(Proven {
            identity: Identity { provider: provider.clone(), subject: token.subject.clone() },
            spending: Changes::of(&draft),
            session_seed,
            has_session,
            first_used_at,
        })
    }
}
