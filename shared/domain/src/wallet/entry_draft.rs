//! A ledger entry that is being built, with the balances as they would be after it.

use super::{
    error::{MAX_BALANCE, WalletError},
    ledger::{
        EntryKind, LedgerAccount,
        LedgerAccount::{Bonus, Debt, Paid},
        Postings,
    },
};

pub(super) struct EntryDraft {
    pub balances: Postings,
    pub postings: Postings,
}

impl EntryDraft {
    pub fn new(balances: &Postings) -> Self {
        Self { balances: balances.clone(), postings: Postings::default() }
    }

    /// Moves coins from the operator's account for this kind of entry, or to it if they are negative.
    /// Only the debt can fall below zero.
    pub fn move_from_operator(
        &mut self,
        kind: EntryKind,
        account: LedgerAccount,
        coins: i64,
    ) -> Result<(), WalletError> {
        let held = self.balances.get(account);
        let after = held.checked_add(coins).ok_or(WalletError::Overflow)?;
        if after.abs() > MAX_BALANCE {
            return Err(WalletError::Overflow);
        }
        if after < 0 && account != Debt {
            return Err(WalletError::Insufficient { wanted: -coins, held });
        }
        self.balances.add(account, coins);
        self.postings.add(account, coins);
        self.postings.add(kind.operator_account(), -coins);
        Ok(())
    }

    /// Repays the debt, from paid coins first, and returns what is left of `paid_debt`.
    ///
    /// Refunded paid coins may be at the partner. Bonus coins then repay the debt in their place, and
    /// are restored from the next paid coins to arrive. Otherwise a refund and a reclaim would turn
    /// bonus coins into paid ones.
    pub fn repay_debt(&mut self, mut paid_debt: i64, has_transferred: bool) -> i64 {
        let from_paid = self.balances.get(Paid).min(self.debt());
        self.move_within(Paid, Debt, from_paid);
        paid_debt = (paid_debt - from_paid).max(0);

        let from_bonus = self.balances.get(Bonus).min(self.debt());
        self.move_within(Bonus, Debt, from_bonus);
        if !has_transferred {
            paid_debt = paid_debt.min(self.debt());
        }

        let restored = self.balances.get(Paid).min(paid_debt);
        self.move_within(Paid, Bonus, restored);
        paid_debt - restored
    }

    fn debt(&self) -> i64 {
        -self.balances.get(Debt)
    }

    fn move_within(&mut self, from: LedgerAccount, to: LedgerAccount, coins: i64) {
        for book in [&mut self.balances, &mut self.postings] {
            book.add(from, -coins);
            book.add(to, coins);
        }
    }
}
