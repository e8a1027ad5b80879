//! The reasons for which a wallet refuses a change.

/// A balance stays within the integers that JavaScript holds exactly.
pub(super) const MAX_BALANCE: i64 = (1 << 53) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WalletError {
    #[error("That takes {wanted} coins, and the wallet has {held}.")]
    Insufficient { wanted: i64, held: i64 },
    #[error("The wallet cannot hold that many coins.")]
    Overflow,
    #[error("A payment of this account is disputed, so its coins cannot be used for now.")]
    Frozen,
}
