//! What is for sale, and how it is paid for.

mod callback;
mod money;
mod notice;
mod order;
mod payment;
mod plan_change;
mod product;
mod reconciliation;
mod store_facts;

pub use self::{
    callback::{Callback, Outcome},
    money::{Currency, Money},
    notice::{
        CheckoutPayment, DisputeState, Fraction, PaymentNotice, PaymentProvider, SaleEvidence,
        SaleKind, StoreSale, UnpaidCheckout,
    },
    order::{Attribution, Order, OrderChannel, OrderStatus},
    payment::{Payment, PaymentFlag, Purchase},
    plan_change::link_plan_changes,
    product::{Goods, MAX_PRODUCTS, Product, ProductDetails},
    reconciliation::{Discrepancy, DiscrepancyKind, Reconciliation},
};
