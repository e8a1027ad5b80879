//! The reference partner. It implements the whole protocol in docs/transfers.md, and nothing more.

use std::{
    collections::HashMap,
    fs::File,
    io::{BufRead, BufReader, Write},
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, Result};
use axum::{
    Json, Router,
    body::Bytes,
    extract::State,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use matinee_base::{Clock, random_secret};
use matinee_domain::{TransferId, UserId};
use matinee_providers::{
    partner::{DepositResult, Operation, PartnerRequest, SIGNATURE_HEADER, WithdrawalResult},
    signature,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// One line of the journal: a balance, and the answer that goes with it. They are stored together
/// or not at all, which is what makes a repeated id safe.
#[derive(Serialize, Deserialize)]
struct Record {
    user: UserId,
    balance: u64,
    answer: Option<(TransferId, Value)>,
}

struct PartnerAccounts {
    balances: HashMap<UserId, u64>,
    answers: HashMap<TransferId, Value>,
    journal: File,
}

impl PartnerAccounts {
    fn apply(&mut self, Record { user, balance, answer }: Record) {
        self.balances.insert(user, balance);
        self.answers.extend(answer);
    }

    fn write(&mut self, record: Record) -> Result<()> {
        self.journal.write_all(format!("{}\n", json!(record)).as_bytes())?;
        self.apply(record);
        Ok(())
    }
}

pub struct Partner {
    pub secret: String,
    clock: Clock,
    accounts: Mutex<PartnerAccounts>,
}

impl Partner {
    pub fn open(path: &Path, clock: Clock) -> Result<Arc<Self>> {
        let journal = File::options().create(true).append(true).read(true).open(path)?;
        let lines = BufReader::new(journal.try_clone()?).lines();
        let mut accounts =
            PartnerAccounts { balances: HashMap::new(), answers: HashMap::new(), journal };
        for line in lines {
            accounts.apply(
                serde_json::from_str(&line?)
                    .with_context(|| format!("cannot read {}", path.display()))?,
            );
        }
        Ok(Arc::new(Self { secret: random_secret(), clock, accounts: Mutex::new(accounts) }))
    }

    pub fn router(self: &Arc<Self>) -> Router {
        Router::new().route("/", post(answer)).with_state(Arc::clone(self))
    }

    pub fn balance(&self, user: &UserId) -> u64 {
        self.accounts().balances.get(user).copied().unwrap_or(0)
    }

    /// Sets the balance, as if the viewer had won or spent.
    pub fn set_balance(&self, user: UserId, balance: u64) -> Result<()> {
        self.accounts().write(Record { user, balance, answer: None })
    }

    /// A repeated id always gets its first answer.
    fn decide(
        &self,
        PartnerRequest { operation, id, user_id: user }: PartnerRequest,
    ) -> Result<Value> {
        let mut accounts = self.accounts();
        if let Some(first) = accounts.answers.get(&id) {
            return Ok(first.clone());
        }
        let held = accounts.balances.get(&user).copied().unwrap_or(0);
        let (balance, answer) = match operation {
            Operation::Deposit { amount_minor } => {
                let url = Some(format!("https://partner.example/play?user={user}&ticket={id}"));
                let balance = held.checked_add(amount_minor.try_into()?).context("too much")?;
                (balance, json!(DepositResult::Accepted { url }))
            }
            Operation::Cancel => (held, json!(DepositResult::Cancelled)),
            Operation::Withdraw => (0, json!(WithdrawalResult { amount_minor: held })),
        };
        accounts.write(Record { user, balance, answer: Some((id, answer.clone())) })?;
        Ok(answer)
    }

    fn accounts(&self) -> MutexGuard<'_, PartnerAccounts> {
        self.accounts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn answer(
    State(partner): State<Arc<Partner>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Json<Value>, StatusCode> {
    let header =
        headers.get(SIGNATURE_HEADER).and_then(|header| header.to_str().ok()).unwrap_or_default();
    if !signature::is_signed(&partner.secret, &body, header, partner.clock.now()) {
        return Err(StatusCode::UNAUTHORIZED);
    }
    let call = serde_json::from_slice(&body).map_err(|_| StatusCode::BAD_REQUEST)?;
    partner.decide(call).map(Json).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}
