//! Every reply that a test gets must have a status that the OpenAPI document lists for its route.

use std::sync::LazyLock;

use matinee::{functions, openapi};
use reqwest::Method;
use serde_json::Value;

static DOCUMENT: LazyLock<Value> = LazyLock::new(|| openapi::document(&functions::all()));

/// Checks one reply's status. A path that is not a route of the API, such as a CDN's, passes.
pub fn check_is_listed(method: &Method, path: &str, status: u16) {
    let routes = DOCUMENT["paths"].as_object().unwrap().iter();
    // As in the gateway, `/dramas/featured` comes before `/dramas/{id}`.
    let found = routes
        .filter(|(route, _)| is_path_of(route, path))
        .min_by_key(|(route, _)| route.matches('{').count());
    let Some((route, operations)) = found else { return };
    let Some(operation) = operations.get(method.as_str().to_lowercase()) else { return };
    assert!(
        operation["responses"].get(status.to_string()).is_some(),
        "{method} {route} answered {status}, which its handler's `responses` do not list"
    );
}

fn is_path_of(route: &str, path: &str) -> bool {
    let is_match = |(expected, actual): (&str, &str)| {
        expected == actual || (expected.starts_with('{') && !actual.is_empty())
    };
    route.split('/').count() == path.split('/').count()
        && route.split('/').zip(path.split('/')).all(is_match)
}
