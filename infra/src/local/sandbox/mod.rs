//! The outside world of money, on this machine. The functions reach it by the real protocols.

mod charge;
pub mod checkout;
pub mod partner;
