//! An entry that is being worked out, with the pockets as they would be after it.

use super::{
    EntryKind, LedgerAccount,
    LedgerAccount::{Bonus, Debt, Paid},
    MAX_BALANCE, Postings, WalletError,
};

pub(super) struct EntryDraft {
    pub balances: Postings,
    pub postings: Postings,
}

impl EntryDraft {
    pub fn on(balances: &Postings) -> Self {
        Self { balances: balances.clone(), postings: Postings::default() }
    }

    /// A negative amount goes to the house. Only the debt can fall below zero.
    pub fn move_from_house(
        &mut self,
        kind: EntryKind,
        pocket: LedgerAccount,
        coins: i64,
    ) -> Result<(), WalletError> {
        let held = self.balances.get(pocket);
        let after = held.checked_add(coins).filter(|sum| sum.abs() <= MAX_BALANCE);
        if after.ok_or(WalletError::Overflow)? < 0 && pocket != Debt {
            return Err(WalletError::Insufficient { wanted: -coins, held });
        }
        self.balances.add(pocket, coins);
        self.postings.add(pocket, coins);
        self.postings.add(kind.house(), -coins);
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
