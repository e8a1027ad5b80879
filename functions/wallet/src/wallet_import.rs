//! `wallet-import`: coins, VIP and unlocks from another system.
//!
//! The wallet remembers what was imported into it, so a row needs no `Idempotency-Key`.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    sync::Arc,
};

use matinee_app::import_lookup::{ImportLookup, VideoReference};
use matinee_base::{Clock, handles};
use matinee_domain::{
    Fields, Invalid, UserId,
    accounts::Account,
    catalog::video::Video,
    operations::import::{Effect, ImportResults, MAX_BODY_BYTES, RowOutcome, RowResult, typed},
    wallet::{
        BalanceRow, EntitlementRow, Subscriber,
        unlocks::{MAX_UNLOCKS, Unlocks},
    },
};
use matinee_runtime::{
    Function,
    http::{Body, Import, Problem, Reply, Routes, State, routes, until_saved},
};
use matinee_store::{
    Changes, Draft, Read, Write,
    wallet::{Ledger, WalletDraft},
};

pub fn function() -> Function {
    let routes =
        Routes::new().routes(routes!(import_balances)).routes(routes!(import_entitlements));
    Function::endpoint("wallet-import", routes).timeout_seconds(29).memory_mb(1024)
}

/// A whole drama's unlocks can be 320 KB, and a transaction holds 4 MB and 100 actions.
const ROWS_PER_TRANSACTION: usize = 12;

handles! {
    struct WalletImport {
        clock: Clock,
        lookup: ImportLookup,
        ledger: Ledger<Write>,
    }
}

/// Import up to 100 opening balances
///
/// Each becomes an `OPENING` entry. Sent again it adds nothing, and with another amount it
/// corrects the first.
#[utoipa::path(
    post, path = "/v1/admin/imports/balances", tag = "Moving", security(("staff" = ["admin"])),
    request_body = inline(Import<BalanceRow>), responses((status = 200, body = ImportResults)),
)]
async fn import_balances(
    State(importer): State<Arc<WalletImport>>,
    Body(import): Body<Import<Fields>, MAX_BODY_BYTES>,
) -> Reply<ImportResults> {
    let (importer, dry_run) = (&importer, import.dry_run);
    let read = |fields| typed(fields).map(|row: BalanceRow| (row.user_id.clone(), row));
    let apply = |user, rows: Vec<BalanceRow>| async move {
        match rows.as_slice() {
            [row] => Ok(vec![until_saved(|| importer.open(&user, row, dry_run)).await?]),
            _ => Ok(vec![Invalid::field("userId", "is in another row too").into(); rows.len()]),
        }
    };
    import.by_group(read, apply).await
}

/// Import up to 100 memberships and unlocks
///
/// Sending a row again changes nothing.
#[utoipa::path(
    post, path = "/v1/admin/imports/entitlements", tag = "Moving", security(("staff" = ["admin"])),
    request_body = inline(Import<EntitlementRow>), responses((status = 200, body = ImportResults)),
)]
async fn import_entitlements(
    State(importer): State<Arc<WalletImport>>,
    Body(import): Body<Import<Fields>, MAX_BODY_BYTES>,
) -> Reply<ImportResults> {
    let (importer, dry_run) = (&importer, import.dry_run);
    let read = |fields| {
        let row: EntitlementRow = typed(fields)?;
        row.check().map(|()| (row.user_id.clone(), row))
    };
    let apply = |user, rows: Vec<EntitlementRow>| async move {
        let mut results = Vec::new();
        for rows in rows.chunks(ROWS_PER_TRANSACTION) {
            results.extend(until_saved(|| importer.entitle(&user, rows, dry_run)).await?);
        }
        Ok(results)
    };
    import.by_group(read, apply).await
}

/// What one user's rows change, beside the wallet.
#[derive(Default)]
struct Grants {
    unlocks: BTreeMap<String, Draft<Unlocks>>,
    subscribers: BTreeMap<String, Draft<Subscriber>>,
}

impl WalletImport {
    async fn open(
        &self,
        user: &UserId,
        row: &BalanceRow,
        dry_run: bool,
    ) -> Result<Option<RowResult>, Problem> {
        let (account, mut purse) =
            futures::try_join!(self.lookup.user(user), self.ledger.load_wallet(user))?;
        let opened =
            account.and_then(|account| Ok((purse.open_with(row, self.clock.now())?, account)));
        let (result, account) = match opened {
            Ok(opened) => opened,
            Err(invalid) => return Ok(Some(invalid.into())),
        };
        if result.outcome != RowOutcome::Unchanged && is_closed(&account) {
            return Ok(Some(closed().into()));
        }
        Ok((dry_run || self.ledger.stage(Changes::of(&account), purse).commit().await?)
            .then_some(result))
    }

    async fn entitle(
        &self,
        user: &UserId,
        rows: &[EntitlementRow],
        dry_run: bool,
    ) -> Result<Option<Vec<RowResult>>, Problem> {
        let references = Vec::from_iter(rows.iter().map(|row| VideoReference {
            video: row.video_id.as_ref(),
            drama: row.drama_id.as_ref(),
            number: row.episode_number,
        }));
        let (account, mut purse, videos) = futures::try_join!(
            self.lookup.user(user),
            self.ledger.load_wallet(user),
            self.lookup.videos(&references)
        )?;
        let account = match account
            .and_then(|account| if is_closed(&account) { Err(closed()) } else { Ok(account) })
        {
            Ok(account) => account,
            Err(invalid) => return Ok(Some(vec![invalid.into(); rows.len()])),
        };
        let (mut grants, mut results) = (Grants::default(), Vec::new());
        for (row, videos) in std::iter::zip(rows, videos) {
            let granted = async { self.grant(row, &videos?, &mut purse, &mut grants).await }.await;
            results.push(granted.or_else(|problem| problem.into_invalid().map(RowResult::from))?);
        }
        let changes = Changes::of(&account)
            .and_all(grants.unlocks.values())
            .and_all(grants.subscribers.values());
        Ok((dry_run || self.ledger.stage(changes, purse).commit().await?).then_some(results))
    }

    /// A row that is refused has changed nothing, unless it ran into the limit of unlocks.
    async fn grant(
        &self,
        row: &EntitlementRow,
        videos: &[Video],
        purse: &mut WalletDraft,
        grants: &mut Grants,
    ) -> Result<RowResult, Problem> {
        let subscriber =
            match row.original_transaction_id.clone().map(|id| grants.subscribers.entry(id)) {
                Some(Entry::Vacant(entry)) => {
                    let draft = self.ledger.subscribers.load(entry.key()).await?;
                    Some(entry.insert(draft))
                }
                Some(Entry::Occupied(entry)) => Some(entry.into_mut()),
                None => None,
            };
        if let Some(other) =
            subscriber.iter().flat_map(|draft| draft.iter()).find(|one| one.user_id != row.user_id)
        {
            return Err(Invalid::field(
                "originalTransactionId",
                format!("belongs to the user {}", other.user_id),
            )
            .into());
        }
        let mut result = purse.take_vip(row, self.clock.now())?;
        if let Some(draft) = subscriber {
            **draft = Some(Subscriber { user_id: row.user_id.clone() });
        }
        for Video { id, listing, former_scopes, .. } in videos {
            if self.ledger.unlocked_in(&row.user_id, former_scopes).await?.contains(id) {
                continue;
            }
            let scope = Unlocks::scope_of(id, listing);
            let draft = match grants.unlocks.entry(scope.clone()) {
                Entry::Vacant(entry) => {
                    entry.insert(self.ledger.unlocks.load((&row.user_id, &scope)).await?)
                }
                Entry::Occupied(entry) => entry.into_mut(),
            };
            let unlocks = draft.get_or_insert_with(|| Unlocks::new(scope));
            if !unlocks.videos.contains(id) && !unlocks.has_room_for(1) {
                let why = format!("a user can unlock at most {MAX_UNLOCKS} episodes of a drama");
                return Err(Invalid::field("dramaId", why).into());
            }
            if unlocks.videos.insert(id.clone()) {
                result.outcome = RowOutcome::Created;
                result.count(Effect::NewUnlocks, 1);
            }
        }
        Ok(result)
    }
}

fn is_closed(account: &Draft<Account, Read>) -> bool {
    account.iter().any(Account::is_closed)
}

fn closed() -> Invalid {
    Invalid::field("userId", "is an account that was merged or deleted")
}
