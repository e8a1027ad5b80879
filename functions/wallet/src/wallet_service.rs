//! What every request that moves a viewer's coins shares: who is asking, and whether they have
//! asked before.

use matinee_base::{Clock, handles, unique_id};
use matinee_domain::{
    Digest, Invalid, UserId,
    accounts::{Account, InactiveAccount},
};
use matinee_runtime::http::{IdempotencyKey, Json, Problem};
use matinee_store::{
    Changes, Draft, Read, StoreError, Write,
    accounts::Accounts,
    wallet::{IdempotencyRecord, Ledger, WalletDraft},
};
use serde::{Serialize, de::DeserializeOwned};

/// A request, and the key under which it may be sent again.
pub struct IdempotentRequest {
    key: Digest,
    request: Digest,
}

impl IdempotentRequest {
    /// `request` is whatever makes it this request and no other.
    pub fn required(
        IdempotencyKey(key): IdempotencyKey,
        request: impl Serialize,
    ) -> Result<Self, Invalid> {
        let key = key.ok_or_else(|| {
            Invalid::field("Idempotency-Key", "is required, because this moves coins")
        })?;
        Ok(Self::optional(IdempotencyKey(Some(key)), request))
    }

    pub fn optional(IdempotencyKey(key): IdempotencyKey, request: impl Serialize) -> Self {
        let request = Digest::of(&serde_json::json!(request).to_string());
        Self { key: Digest::of(&key.unwrap_or_else(unique_id)), request }
    }

    /// Staff choose their keys without knowing the viewer's.
    pub fn by_staff(self) -> Self {
        Self { key: Digest::of_all(&["staff", &self.key.to_string()]), ..self }
    }
}

handles! {
    pub struct WalletService {
        pub clock: Clock,
        pub accounts: Accounts<Read>,
        pub ledger: Ledger<Write>,
    }
}

/// One attempt at one request.
pub struct WalletAttempt {
    pub account: Account,
    pub purse: WalletDraft,
    receipt: Draft<IdempotencyRecord>,
    request: Digest,
}

impl WalletService {
    /// One round trip, unless the user had an earlier account. It does not ask whether the account may act.
    pub async fn look_up(
        &self,
        user: &UserId,
        once: &IdempotentRequest,
    ) -> Result<Option<WalletAttempt>, StoreError> {
        let (account, mut purse, receipt) = futures::try_join!(
            self.accounts.get(user),
            self.ledger.load_wallet(user),
            self.ledger.idempotency_records.load((user, &once.key)),
        )?;
        let Some(account) = account else { return Ok(None) };
        self.ledger.inherit(&mut purse, &account, self.clock.now()).await?;
        Ok(Some(WalletAttempt { account, purse, receipt, request: once.request.clone() }))
    }

    /// For a viewer's own request. A merge hands the wallet over in a write of that wallet, so what
    /// races with it either goes along or is refused.
    pub async fn receive(
        &self,
        user: &UserId,
        once: &IdempotentRequest,
    ) -> Result<WalletAttempt, Problem> {
        let visit = self.look_up(user, once).await?.ok_or(InactiveAccount::Deleted)?;
        visit.account.check_active()?;
        if visit.purse.merged_into.is_some() {
            Err(InactiveAccount::Merged.into())
        } else {
            Ok(visit)
        }
    }

    /// Commits the wallet, `changes` and the outcome together. `None` if someone else wrote first.
    /// A refusal never gets here, and so does not use up its key.
    pub async fn commit<T: Serialize>(
        &self,
        visit: WalletAttempt,
        changes: Changes,
        outcome: T,
    ) -> Result<Option<Json<T>>, Problem> {
        Ok(self.stage(visit, changes, &outcome).commit().await?.then_some(Json(outcome)))
    }

    /// For changes that an outbox must commit.
    pub fn stage(
        &self,
        visit: WalletAttempt,
        changes: Changes,
        outcome: &impl Serialize,
    ) -> Changes {
        let WalletAttempt { purse, mut receipt, request, .. } = visit;
        *receipt =
            Some(IdempotencyRecord { request, outcome: serde_json::json!(outcome).to_string() });
        self.ledger.stage(changes.and(&receipt), purse)
    }
}

impl WalletAttempt {
    /// What this request came to the first time.
    pub fn first_outcome<T: DeserializeOwned>(&self) -> Result<Option<Json<T>>, Problem> {
        let Some(receipt) = self.receipt.as_ref() else { return Ok(None) };
        if receipt.request != self.request {
            return Err(Problem::key_reused());
        }
        serde_json::from_str(&receipt.outcome)
            .map(|outcome| Some(Json(outcome)))
            .map_err(Problem::internal)
    }
}
