//! Local stand-ins for Stripe and the partner. The functions reach them by the real protocols.

mod charge;
pub mod checkout;
pub mod partner;
