//! Simulates ten days of one person on the pure rules. The seed fixes all of it.

use std::collections::HashMap;

use chrono::{DateTime, TimeDelta, Utc};
use matinee_domain::{
    Coins, TransferId,
    settings::Settings,
    wallet::{
        CoinKind, LedgerAccount, Transfer, Wallet, WalletError,
        commerce::{Payment, PaymentNotice, PaymentProvider, SaleEvidence},
    },
};
use matinee_tests::NOON;
use rand::{prelude::*, rngs::StdRng};

use super::notices::Catalogue;
use crate::money_simulation::{
    model::Product,
    person::Person,
    request::{Request, StoreEventKind, StripeAction},
    steps::{DAYS_AFTER_CHECKS, Step, WEIGHTS},
    violations::{Balances, Report},
};

const STEPS_BETWEEN_CHECKS: usize = 16;
const STEPS_BETWEEN_IDENTITY_CHANGES: usize = 4;

/// A payment, and the place in `wallets` of the wallet that it belongs to.
struct Transaction {
    payment: Payment,
    product: Product,
    wallet: usize,
}

pub struct PersonSimulation<'a> {
    catalogue: &'a Catalogue,
    settings: &'a Settings,
    random: StdRng,
    now: DateTime<Utc>,
    person: Person,
    report: Report,
    /// These are all that the person has had. The next three fields are places in it.
    wallets: Vec<Wallet>,
    account: usize,
    guest: usize,
    deleted: Option<usize>,
    transactions: HashMap<String, Transaction>,
    /// Stripe's notices that are still to come, some for the second time.
    late_notices: Vec<PaymentNotice>,
    pending_deposit: Option<Transfer>,
    at_partner_minor: i64,
}

impl<'a> PersonSimulation<'a> {
    pub fn run(
        seed: u64,
        catalogue: &'a Catalogue,
        settings: &'a Settings,
        keeps_history: bool,
    ) -> Report {
        let mut life = Self {
            catalogue,
            settings,
            random: StdRng::seed_from_u64(seed),
            now: NOON.parse().unwrap(),
            person: Person::new("account".to_owned(), keeps_history),
            report: Report::default(),
            wallets: Vec::new(),
            account: 0,
            guest: 0,
            deleted: None,
            transactions: HashMap::new(),
            late_notices: Vec::new(),
            pending_deposit: None,
            at_partner_minor: 0,
        };
        life.open_wallet();
        for (number, days) in DAYS_AFTER_CHECKS.into_iter().enumerate() {
            for step in 0..STEPS_BETWEEN_CHECKS {
                life.now += TimeDelta::seconds(1);
                if step % STEPS_BETWEEN_IDENTITY_CHANGES == 0 {
                    life.change_identity(step == 0 && number > 0);
                    life.try_step(Step::Renew, false);
                    life.try_step(Step::Renew, true);
                }
                life.take_a_step();
            }
            life.catch_up();
            life.check(seed);
            life.play_at_the_partner();
            life.now += TimeDelta::days(days) + TimeDelta::hours(1);
        }
        life.assert_wallets_equal_their_entries();
        life.report
    }

    fn open_wallet(&mut self) -> usize {
        let place = self.wallets.len();
        self.wallets.push(Wallet::new(format!("user{place}").parse().unwrap()));
        place
    }

    fn change_identity(&mut self, may_delete: bool) {
        let Some(step) = self.person.choose_identity_change(may_delete, &mut self.random) else {
            return;
        };
        self.report.count(step);
        match step {
            Step::StartGuest => {
                self.guest = self.open_wallet();
                self.person.start_guest("guest".to_owned(), self.now);
            }
            Step::Merge => {
                let [account, guest] =
                    self.wallets.get_disjoint_mut([self.account, self.guest]).unwrap();
                account.merge_guest(guest, self.settings, self.now).unwrap();
                for transaction in self.transactions.values_mut() {
                    if transaction.wallet == self.guest {
                        transaction.wallet = self.account;
                    }
                }
                self.person.merge(self.now);
            }
            _ => {
                self.reclaim();
                self.deleted = Some(self.account);
                self.account = self.open_wallet();
                self.inherit();
                self.person.delete_account("account".to_owned(), self.now);
                // It takes an account's record to refuse a payment for a deleted account.
                self.person.account.unpaid_orders.clear();
            }
        }
    }

    fn inherit(&mut self) {
        let Some(deleted) = self.deleted else { return };
        let [account, deleted] = self.wallets.get_disjoint_mut([self.account, deleted]).unwrap();
        account.inherit(deleted, self.now).unwrap();
    }

    fn take_a_step(&mut self) {
        loop {
            let (step, _) =
                *WEIGHTS.choose_weighted(&mut self.random, |(_, weight)| *weight).unwrap();
            let as_guest = self.person.guest.is_some() && self.random.random_bool(0.5);
            if self.try_step(step, as_guest) {
                break;
            }
        }
        if self.random.random_bool(0.2) {
            self.deliver_a_late_notice();
        }
    }

    /// Returns whether the step was possible.
    fn try_step(&mut self, step: Step, as_guest: bool) -> bool {
        let key = format!("op{}", self.report.operations());
        let Some(request) = self.person.plan(step, as_guest, &key, self.now, &mut self.random)
        else {
            return false;
        };
        self.report.count(step);
        self.apply(request, as_guest, key);
        true
    }

    fn apply(&mut self, request: Request, as_guest: bool, key: String) {
        let now = self.now;
        let place = if as_guest { self.guest } else { self.account };
        let wallet = &mut self.wallets[place];
        let holder = self.person.holder(as_guest).unwrap();
        match request {
            Request::Grant { kind, coins } => {
                let kind = if kind == "PAID" { CoinKind::Paid } else { CoinKind::Bonus };
                wallet.grant(kind, Coins(coins.unsigned_abs()), &key, now).unwrap();
            }
            Request::GiveVip { days } => {
                wallet.vip.give_days(days.try_into().unwrap(), now).unwrap()
            }
            Request::Order(product) => {
                holder.note_order(key.clone(), product);
                self.person.note(now, format_args!("the {} is order {key}", product.id));
                self.begin_transaction(PaymentProvider::Stripe, &key, product, place);
            }
            Request::Stripe { order, action, is_lost } => self.notify(&order, action, is_lost),
            Request::PayAfterRefund { order } => {
                self.notify(&order, StripeAction::Refund, false);
                self.notify(&order, StripeAction::Pay, false);
            }
            Request::StoreEvent(event) => {
                self.begin_transaction(
                    PaymentProvider::Revenuecat,
                    &event.purchase.id,
                    event.purchase.product,
                    place,
                );
                self.deliver(&self.catalogue.store_notice(&event));
            }
            Request::HeldBack(event) => {
                self.begin_transaction(
                    PaymentProvider::Revenuecat,
                    &event.purchase.id,
                    event.purchase.product,
                    place,
                );
            }
            Request::Unlock(unlock) => {
                let must_refuse = wallet.is_frozen() || wallet.coins() < unlock.coins();
                let outcome = wallet.spend(Coins(unlock.coins().unsigned_abs()), &key, now);
                assert_eq!(outcome.is_err(), must_refuse, "{outcome:?}");
                if outcome.is_ok() {
                    for video in unlock.videos() {
                        holder.model.unlock(&video);
                    }
                    self.person.note(now, format_args!("{:?} are unlocked", unlock.videos()));
                    self.report.unlocks += 1;
                }
            }
            Request::CheckIn => {
                wallet.check_in(now, self.settings).unwrap();
            }
            Request::Ad => {
                wallet.reward_ad(&key, now, self.settings).unwrap();
            }
            Request::Transfer => self.begin_deposit(key.parse().unwrap()),
            Request::Reclaim => self.reclaim(),
        }
    }

    fn begin_transaction(
        &mut self,
        provider: PaymentProvider,
        id: &str,
        product: Product,
        wallet: usize,
    ) {
        if !self.transactions.contains_key(id) {
            let payment = Payment::new(provider, id, self.now);
            self.transactions.insert(id.to_owned(), Transaction { payment, product, wallet });
        }
    }

    /// Stripe's notice comes now, later, or both.
    fn notify(&mut self, order: &str, action: StripeAction, is_lost: bool) {
        let product = self.transactions[order].product;
        let notice = self.catalogue.stripe_notice(order, product, action, self.now);
        let is_late = is_lost || self.random.random_bool(0.3);
        if !is_late {
            self.deliver(&notice);
        }
        if is_late || self.random.random_bool(0.2) {
            self.late_notices.push(notice);
        }
    }

    fn deliver_a_late_notice(&mut self) {
        if !self.late_notices.is_empty() {
            let place = self.random.random_range(0..self.late_notices.len());
            let notice = self.late_notices.swap_remove(place);
            self.deliver(&notice);
        }
    }

    fn deliver(&mut self, notice: &PaymentNotice) {
        self.person.note(self.now, format_args!("deliver {notice:?}"));
        let transaction = self.transactions.get_mut(notice.transaction_id().unwrap()).unwrap();
        let place = transaction.wallet;
        self.catalogue.settle(notice, &mut transaction.payment, &mut self.wallets[place], self.now);
        if self.deleted == Some(place) {
            self.inherit();
        }
    }

    /// The partner answers half of the deposits only after other steps.
    fn begin_deposit(&mut self, id: TransferId) {
        self.end_deposit();
        let wallet = &mut self.wallets[self.account];
        if wallet.is_frozen() {
            assert_eq!(
                wallet.begin_deposit(id, &self.settings.transfer, self.now),
                Err(WalletError::Frozen)
            );
            return;
        }
        self.pending_deposit = wallet.begin_deposit(id, &self.settings.transfer, self.now).unwrap();
        if self.random.random_bool(0.5) {
            self.end_deposit();
        }
    }

    fn end_deposit(&mut self) {
        let Some(mut transfer) = self.pending_deposit.take() else { return };
        let is_accepted = self.random.random_bool(0.8);
        self.person.note(self.now, format_args!("the deposit is accepted: {is_accepted}"));
        self.wallets[self.account].end_deposit(&mut transfer, is_accepted, self.now).unwrap();
        if is_accepted {
            self.at_partner_minor += transfer.amount_minor;
        }
    }

    fn reclaim(&mut self) {
        self.end_deposit();
        let wallet = &mut self.wallets[self.account];
        let pending = wallet.begin_withdrawal("withdrawal".parse().unwrap(), self.now);
        let amount = std::mem::take(&mut self.at_partner_minor).unsigned_abs();
        wallet.end_withdrawal(&pending.id, amount, &self.settings.transfer, self.now).unwrap();
    }

    /// Ends the transfers, and brings all news. A lost sale comes from the subscriber's record.
    fn catch_up(&mut self) {
        self.end_deposit();
        for holder in self.person.holders() {
            for issued in holder.store_events.iter_mut().filter(|issued| !issued.is_known) {
                issued.is_known = true;
                let notice = match issued.event.kind {
                    StoreEventKind::Refund => self.catalogue.store_notice(&issued.event),
                    _ => {
                        self.catalogue.sale(&issued.event.purchase, SaleEvidence::Record, self.now)
                    }
                };
                self.late_notices.push(notice);
            }
        }
        while !self.late_notices.is_empty() {
            self.deliver_a_late_notice();
        }
    }

    fn check(&mut self, seed: u64) {
        let mut found = Vec::new();
        for holder in self.person.holders() {
            let wallet = &self.wallets[if holder.is_guest { self.guest } else { self.account }];
            let pockets = wallet.balances();
            let balances = Balances {
                paid: pockets.get(LedgerAccount::Paid),
                bonus: pockets.get(LedgerAccount::Bonus),
                held: pockets.get(LedgerAccount::Held),
                debt: -pockets.get(LedgerAccount::Debt),
                remainder_minor: wallet.remainder_minor(),
                at_partner_minor: if holder.is_guest { 0 } else { self.at_partner_minor },
                vip_until: wallet.vip.until(self.now),
                is_frozen: wallet.is_frozen(),
            };
            found.extend(balances.compare(&mut holder.model, self.now));
        }
        self.person.note_check(self.now, &mut found);
        for (violation, example) in found {
            self.report.add(violation, format!("with seed {seed}, {example}"));
        }
    }

    fn play_at_the_partner(&mut self) {
        if self.random.random_bool(0.2) {
            let won = self.random.random_range(-300..300_i64).max(-self.at_partner_minor);
            self.at_partner_minor += won;
            self.person.account.model.win_at_partner(won);
            self.person.note(self.now, format_args!("win {won} at the partner"));
        }
    }

    fn assert_wallets_equal_their_entries(&self) {
        for wallet in &self.wallets {
            assert!(wallet.unsaved.iter().all(|entry| entry.imbalance() == 0), "{wallet:?}");
            for pocket in [
                LedgerAccount::Paid,
                LedgerAccount::Bonus,
                LedgerAccount::Held,
                LedgerAccount::Debt,
            ] {
                let posted: i64 =
                    wallet.unsaved.iter().map(|entry| entry.postings.get(pocket)).sum();
                assert_eq!(posted, wallet.balances().get(pocket), "{wallet:?}");
            }
        }
    }
}
