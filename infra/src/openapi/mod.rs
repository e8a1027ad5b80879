//! The API's routes and its OpenAPI document, both from the functions' handlers.

mod responses;

use axum::http::Method;
use matinee_domain::{FieldError, wallet::entitlement::UnlockOptions};
use matinee_runtime::{
    Function, Trigger,
    http::{ProblemDocument, operations},
};
use serde_json::{Map, Value, json};
use utoipa::OpenApi;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Matinee",
        description = "The backend of a short-video or short-drama app. Every error is an \
            `application/problem+json` document with a stable `code`.",
        license(name = "Apache-2.0", identifier = "Apache-2.0"),
    ),
    tags(
        (name = "Feed"), (name = "Interactions"), (name = "Discovery"), (name = "Browsing"), (name = "Dramas"), (name = "Playback"), (name = "Publishing"), (name = "Sign-in"), (name = "Account"),
        (name = "Library"), (name = "Comments"), (name = "Danmaku"), (name = "People"),
        (name = "Wallet"), (name = "Purchases"), (name = "Conversion"), (name = "Callbacks"),
        (name = "Money"), (name = "Videos"), (name = "Catalogue"), (name = "Review"), (name = "Promotions"), (name = "Users"), (name = "Moderation"), (name = "Staff"),
        (name = "Statistics"), (name = "Operations"), (name = "Moving", description = "Imports and exports."),
        (name = "Compatibility", description = "Older paths of the routes above."),
    ),
    components(schemas(ProblemDocument, FieldError, UnlockOptions)),
)]
struct BaseDocument;

pub struct Route<'a> {
    pub method: Method,
    pub path: &'a str,
}

pub fn routes(function: &Function) -> Vec<Route<'_>> {
    let Trigger::Http(api) = &function.trigger else { return Vec::new() };
    operations(api).map(|(method, path, _)| Route { method, path }).collect()
}

pub fn document(functions: &[Function]) -> Value {
    let mut api = BaseDocument::openapi();
    for function in functions {
        if let Trigger::Http(own) = &function.trigger {
            api.merge(*own.clone());
        }
    }
    let mut document = json!(api);
    let bearer =
        |description| json!({"type": "http", "scheme": "bearer", "description": description});
    document["components"]["securitySchemes"] = json!({
        "viewer": bearer("A viewer's token."),
        "staff": bearer("A staff token or a service key, with one of the roles that the route names. An admin has them all. The local stack's is `adminToken` in its dev.json."),
    });
    document["components"]["responses"] = responses::shared();
    for function in functions {
        for Route { method, path } in routes(function) {
            let operation = &mut document["paths"][path][method.as_str().to_lowercase()];
            operation["x-function"] = function.name.into();
            responses::complete(operation);
        }
    }
    let schemas = document["components"]["schemas"].clone();
    flatten_all_of(&mut document, &schemas);
    document.sort_all_objects();
    document
}

/// Replaces each `allOf` of objects with a single object. Generators of clients and of test data
/// handle `allOf` badly.
fn flatten_all_of(value: &mut Value, schemas: &Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| flatten_all_of(item, schemas)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|field| flatten_all_of(field, schemas))
        }
        _ => {}
    }
    let Some(parts) = value["allOf"].as_array() else { return };
    let mut properties = Map::new();
    let mut required = Vec::new();
    for part in parts {
        let name = part["$ref"].as_str().and_then(|reference| reference.rsplit('/').next());
        let mut part = name.map_or(part, |name| &schemas[name]).clone();
        flatten_all_of(&mut part, schemas);
        let Some(own) = part["properties"].as_object() else { return };
        properties.extend(own.clone());
        required.extend(part["required"].as_array().into_iter().flatten().cloned());
    }
    if let Some(fields) = value.as_object_mut() {
        fields.remove("allOf");
    }
    value["type"] = json!("object");
    value["properties"] = properties.into();
    value["required"] = required.into();
}

/// The text of `docs/openapi.json`.
pub fn render(functions: &[Function]) -> String {
    format!("{:#}\n", document(functions))
}
