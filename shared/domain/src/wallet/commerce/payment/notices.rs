//! Adding a notice to what is known of a payment.

use chrono::{DateTime, Utc};

use super::{Payment, PaymentFlag, Purchase};
use crate::{
    ProductId,
    wallet::commerce::{
        CheckoutPayment, DisputeState, Goods, Order, PaymentNotice, Product, SaleEvidence,
        SaleKind, StoreSale, store_facts::StoreFacts,
    },
};

/// The product id of VIP that was granted in RevenueCat, and so is no product of ours.
const PROMOTIONAL: &str = "promotional";

impl Payment {
    /// Records the facts of a notice. One of the `accept` methods then makes a purchase of them.
    pub fn record_notice(&mut self, notice: &PaymentNotice) {
        match notice {
            PaymentNotice::CheckoutPaid(checkout) => {
                self.price.get_or_insert_with(|| checkout.price.clone());
            }
            PaymentNotice::StoreSold(sale) => self.record_sale(sale),
            PaymentNotice::Refund { is_refunded, at, .. } => {
                // The newest notice wins. If a refund and its reversal have the same time, the refund wins.
                let is_newer = Some(*at) > self.refund_as_of;
                let wins_tie = Some(*at) == self.refund_as_of && *is_refunded;
                if is_newer || wins_tie {
                    self.is_refunded = *is_refunded;
                    self.refund_as_of = Some(*at);
                }
            }
            PaymentNotice::PartRefund { refunded, .. } => {
                if self.part_refunded.is_none_or(|known| known.part < refunded.part) {
                    self.part_refunded = Some(*refunded);
                }
            }
            PaymentNotice::RefundFailed { .. } => self.has_failed_refund = true,
            PaymentNotice::Dispute { state, .. } => {
                self.dispute = self.dispute.max(Some(*state));
                self.has_won_dispute |= *state == DisputeState::Won;
                self.is_refunded |= *state == DisputeState::Lost;
            }
            PaymentNotice::PlanChanged { new_store_product_id, .. } => {
                let facts = self.store_facts();
                if !facts.has_plan_change {
                    facts.next_store_product_id = new_store_product_id.clone();
                } else if facts.next_store_product_id != *new_store_product_id {
                    // After two different requests, either plan may follow.
                    facts.next_store_product_id = None;
                }
                facts.has_plan_change = true;
            }
            PaymentNotice::CheckoutUnpaid { .. } | PaymentNotice::StoreMoved { .. } => {}
        }
        self.update_derived_fields();
    }

    /// Only an order's first payment of the right price buys its goods.
    pub fn accept_checkout(
        &mut self,
        checkout: &CheckoutPayment,
        order: Option<&Order>,
        now: DateTime<Utc>,
    ) {
        let Some(order) = order else { return self.refuse(PaymentFlag::UnknownOrder) };
        self.user_id = Some(order.user_id.clone());
        self.order_id = Some(order.id.clone());
        if order.price != checkout.price {
            return self.refuse(PaymentFlag::WrongPrice);
        }
        if order.transaction_id.is_some() {
            return self.refuse(PaymentFlag::SecondPayment);
        }
        self.accept(Purchase {
            product_id: order.product_id.clone(),
            goods: order.goods,
            purchased_at: checkout.paid_at.min(now),
            expires_at: None,
            as_of: now,
            is_sandbox: checkout.is_sandbox,
            is_free: checkout.is_sandbox,
            predates_import: false,
            granted_at: Some(now),
            replaced_at: None,
            coins_given_before: None,
        });
    }

    /// Makes a purchase of a sale that has been [recorded](Self::record_notice), once `user_id` is set
    /// to its buyer. `imported_at` is when the buyer's purchases in an earlier system ended.
    pub fn accept_sale(
        &mut self,
        sale: &StoreSale,
        products: &[Product],
        imported_at: Option<DateTime<Utc>>,
    ) {
        if !self.store_facts().is_confirmed {
            return;
        }
        if sale.kind == SaleKind::TestStore {
            return self.refuse(PaymentFlag::SandboxRefused);
        }
        if self.user_id.is_none() {
            return self.refuse(PaymentFlag::UnknownUser);
        }
        let Some((product_id, goods)) = goods_of(sale, products) else {
            return self.refuse(PaymentFlag::UnknownProduct);
        };
        self.accept(Purchase {
            product_id,
            goods,
            purchased_at: sale.purchased_at,
            expires_at: None,
            as_of: sale.as_of,
            is_sandbox: sale.is_sandbox,
            is_free: true,
            predates_import: imported_at.is_some_and(|at| sale.purchased_at < at),
            granted_at: None,
            replaced_at: None,
            coins_given_before: None,
        });
    }

    /// Flags the payment and grants nothing. Each later notice tries to accept it again.
    pub fn refuse(&mut self, flag: PaymentFlag) {
        self.purchase = None;
        self.flag = Some(flag);
        self.update_derived_fields();
    }

    /// Flags the payment for staff. A new cause reopens a payment that they had resolved.
    pub fn set_flag(&mut self, flag: PaymentFlag) {
        if self.flag != Some(flag) {
            self.flag = Some(flag);
            self.resolved_at = None;
        }
    }

    fn accept(&mut self, purchase: Purchase) {
        self.purchase = Some(purchase);
        self.flag = None;
        self.update_derived_fields();
    }

    fn record_sale(&mut self, sale: &StoreSale) {
        self.store_facts().record_notice(sale);
        if let Some(price) = &sale.price {
            let is_better = match sale.evidence {
                SaleEvidence::Purchase => true,
                SaleEvidence::Record => self.price.is_none(),
                SaleEvidence::Update | SaleEvidence::Expiry => {
                    self.price.is_none() && price.amount_minor > 0
                }
            };
            if is_better {
                self.price = Some(price.clone());
            }
        }
        if sale.expires_at.is_some() && sale.original_transaction_id.is_some() {
            self.subscription_id = sale.original_transaction_id.clone();
        }
    }

    /// Returns the store's facts. For a purchase that was stored without them, they are filled in from it.
    fn store_facts(&mut self) -> &mut StoreFacts {
        let purchase = self.purchase.as_ref();
        self.store.get_or_insert_with(|| match purchase {
            None => StoreFacts::default(),
            Some(purchase) => StoreFacts {
                is_confirmed: true,
                is_charged: !purchase.is_free,
                is_free_of_charge: purchase.is_free,
                expires_at: purchase.expires_at,
                as_of: Some(purchase.as_of),
                bought_until: purchase.expires_at,
                ..StoreFacts::default()
            },
        })
    }

    /// Recalculates the fields that follow from the recorded facts.
    fn update_derived_fields(&mut self) {
        if let (Some(purchase), Some(facts)) = (&mut self.purchase, &self.store) {
            purchase.is_free = purchase.is_sandbox || !facts.is_paid();
            purchase.expires_at = facts.expires_at;
            purchase.as_of = facts.as_of.unwrap_or(purchase.as_of);
        }
        self.refunded_minor = self.price.as_ref().map_or(0, |price| self.refunded_amount(price));

        let Some(purchase) = &self.purchase else {
            self.is_granted = false;
            return;
        };
        self.is_granted = !self.is_refunded && !purchase.predates_import;
        if self.has_failed_refund {
            self.set_flag(PaymentFlag::RefundFailed);
        } else if self.has_won_dispute && self.dispute == Some(DisputeState::Lost) {
            self.set_flag(PaymentFlag::DisputeReversed);
        }
    }
}

/// A promotion or a family member's share grants the VIP, but none of the coins.
fn goods_of(sale: &StoreSale, products: &[Product]) -> Option<(ProductId, Goods)> {
    if sale.kind == SaleKind::Promotional {
        // Any number of days means VIP for as long as the store says.
        return Some((PROMOTIONAL.parse().ok()?, Goods { vip_days: 1, ..Goods::default() }));
    }
    let product = Product::find_by_store_id(products, &sale.store_product_id)?;
    let mut goods = product.details.goods();
    if sale.kind == SaleKind::FamilyShare {
        goods = Goods { vip_days: goods.vip_days, ..Goods::default() };
    }
    Some((product.id.clone(), goods))
}
