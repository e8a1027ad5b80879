//! `user-import`: accounts from another system, for `matinee import users`.

use std::sync::Arc;

use matinee_base::{Clock, handles, random_six_digits};
use matinee_domain::{
    Fields, Invalid,
    accounts::{Account, AccountStatus, IdentityOwner, UserRow},
    operations::import::{Effect, ImportResults, MAX_BODY_BYTES, RowOutcome, RowResult, typed},
    settings::Settings,
};
use matinee_runtime::{
    Function,
    http::{Body, Import, Problem, Reply, Routes, State, routes, until_saved},
};
use matinee_store::{
    Changes, Read, Write,
    accounts::{
        Accounts,
        credentials::{Identities, LoginRecords},
        former_identities::FormerIdentities,
        sessions::SessionLists,
    },
    community::HiddenCreatorIndex,
    operations::settings::SettingsStore,
    outbox::Outbox,
    sqs::topic,
};

pub fn function() -> Function {
    Function::endpoint("user-import", Routes::new().routes(routes!(import_users)))
        .timeout_seconds(29)
}

handles! {
    struct UserImport {
        clock: Clock,
        settings: SettingsStore<Read>,
        accounts: Accounts<Write>,
        hidden_creators: HiddenCreatorIndex,
        identities: Identities<Write>,
        former_identities: FormerIdentities<Read>,
        logins: LoginRecords<Write>,
        session_lists: SessionLists<Write>,
        purges: Outbox<topic::Purges>,
    }
}

/// Import up to 100 users
///
/// Each row stands alone, and changes only the fields that it has, so sending it again is safe.
#[utoipa::path(
    post, path = "/v1/admin/imports/users", tag = "Moving", security(("staff" = ["admin"])),
    request_body = inline(Import<UserRow>), responses((status = 200, body = ImportResults)),
)]
async fn import_users(
    State(importer): State<Arc<UserImport>>,
    Body(import): Body<Import<Fields>, MAX_BODY_BYTES>,
) -> Reply<ImportResults> {
    let (importer, settings, dry_run) =
        (&importer, &importer.settings.recent().await?, import.dry_run);
    let read = |fields| typed(fields).map(|row: UserRow| (row.id.clone(), row));
    let apply = |_, rows: Vec<UserRow>| async move {
        let mut results = Vec::new();
        for row in &rows {
            let outcome = until_saved(|| importer.attempt(row, settings, dry_run)).await;
            results.push(outcome.or_else(|problem| problem.into_invalid().map(RowResult::from))?);
        }
        Ok(results)
    };
    import.by_group(read, apply).await
}

impl UserImport {
    async fn attempt(
        &self,
        row: &UserRow,
        settings: &Settings,
        dry_run: bool,
    ) -> Result<Option<RowResult>, Problem> {
        let (identities, now) = (row.identities(settings)?, self.clock.now());
        let (mut draft, mut record) =
            futures::try_join!(self.accounts.load(&row.id), self.logins.load(&row.id))?;
        let is_new = draft.is_none();
        let account = draft.get_or_insert_with(|| {
            Account::new(row.id.clone(), now, &settings.accounts, &random_six_digits())
        });
        let stays_removed = row.would_revive(account);
        if account.is_closed() {
            return Ok(Some(RowResult { stays_removed, ..RowOutcome::Unchanged.into() }));
        }
        row.apply(account, is_new, now)?;

        let mut changes = Changes::default();
        for (field, identity) in identities {
            let logins = record.get_or_insert_default();
            if !logins.lacks(&identity) {
                continue;
            }
            let mut owner = self.identities.load(&identity).await?;
            if let Some(IdentityOwner { user_id }) =
                owner.replace(IdentityOwner { user_id: row.id.clone() })
            {
                // The logins were read first, so this may be a twin of this request.
                if user_id == row.id {
                    return Ok(None);
                }
                return Err(
                    Invalid::field(field, format!("opens the account {user_id} already")).into()
                );
            }
            account.prior_use.include(&self.former_identities.prior_use(&identity, now).await?);
            for displaced in
                logins.link_imported(account, identity).map_err(|why| Invalid::field(field, why))?
            {
                changes = changes.and(&self.identities.removal(&displaced).await?);
            }
            changes = changes.and(&owner);
        }
        if account.status == AccountStatus::Disabled {
            changes = self.hidden_creators.track(changes, account).await?;
            record.iter_mut().for_each(|logins| logins.sessions.end(|_| true));
            changes = changes.and_if_changed(&self.session_lists.matching(&row.id, &record).await?);
        }
        if let Some((now, was)) = draft.as_ref().zip(draft.before())
            && let Some(replaced) = now.avatar_replaced_since(was)
        {
            changes = changes.with_event(replaced);
        }
        let mut result = RowResult {
            stays_removed,
            ..RowResult::of(is_new, draft.is_changed() || record.is_changed())
        };
        result.count(Effect::UnreachablePhones, row.has_unreachable_phone(settings).into());
        Ok((dry_run || self.purges.commit(changes.and(&draft).and(&record)).await?)
            .then_some(result))
    }
}
