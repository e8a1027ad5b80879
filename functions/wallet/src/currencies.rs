//! The table of currencies, for apps that show or read a price.

use matinee_domain::wallet::commerce::Currency;
use matinee_runtime::http::{List, Reply};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CurrencyDetails {
    code: Currency,
    /// How many digits of an `amountMinor` follow the decimal point.
    minor_digits: u32,
}

/// List the currencies that a price can be in
///
/// The digits are ISO 4217's. Use them rather than the browser's, which differ for some currencies.
#[utoipa::path(
    get, path = "/v1/currencies", tag = "Purchases", security(()),
    responses((status = 200, body = List<CurrencyDetails>)),
)]
pub async fn list_currencies() -> Reply<List<CurrencyDetails>> {
    let details = |code: Currency| CurrencyDetails { minor_digits: code.minor_digits(), code };
    Ok(List::single_page(Currency::all_in_use().into_iter().map(details)))
}
