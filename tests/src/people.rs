//! Helpers that create viewers and staff, and sign them in.

use chrono::TimeDelta;
use serde_json::{Value, json};

use crate::{App, Client, Reply, text_of};

pub struct Session {
    pub client: Client,
    pub user_id: String,
    pub refresh_token: String,
    pub reply: Value,
}

impl App {
    /// Returns the client of a viewer who has an account.
    pub async fn member(&self, id: &str) -> Client {
        self.admin.post(&format!("/v1/admin/users/{id}/token"), json!({})).await.ok();
        self.viewer(id)
    }

    pub fn client(&self, token: &Value) -> Client {
        Client::new(&self.stack.dev.url, Some(&text_of(token)))
    }

    #[track_caller]
    pub fn session(&self, reply: Reply) -> Session {
        let reply = reply.ok();
        let user_id = text_of(&reply["userId"]);
        let refresh_token = text_of(&reply["refreshToken"]);
        Session { client: self.client(&reply["token"]), user_id, refresh_token, reply }
    }

    pub async fn guest(&self) -> Session {
        self.session(self.anonymous.post("/v1/auth/guest", json!({})).await)
    }

    /// Asks for an SMS code and returns it. The clock first moves past the wait between two codes.
    pub async fn code(&self, phone: &str) -> String {
        self.advance(TimeDelta::minutes(1)).await;
        self.anonymous.post("/v1/auth/code", json!({"phone": phone})).await.ok();
        text_of(&self.last_sms(phone).await.ok()["code"])
    }

    pub async fn last_sms(&self, phone: &str) -> Reply {
        Reply::to(self.admin.request(reqwest::Method::GET, "/_dev/sms").query(&[("phone", phone)]))
            .await
    }

    /// Signs in by SMS code. `client` is anonymous or a guest.
    pub async fn sign_in(&self, client: &Client, phone: &str) -> Session {
        let code = self.code(phone).await;
        self.session(client.post("/v1/auth/login", json!({"phone": phone, "code": code})).await)
    }

    /// Posts to a new instance of a function as if from another IP address, and returns the status and body.
    pub async fn post_from(
        &self,
        ip: &str,
        function: &str,
        path: &str,
        body: Value,
    ) -> (u64, Value) {
        let reply = self.invoke_sample(function, &[], |event| {
            event["routeKey"] = format!("POST {path}").into();
            event["rawPath"] = path.into();
            event["headers"] = json!({"host": "api.example.com"});
            event["requestContext"]["http"] =
                json!({"method": "POST", "path": path, "protocol": "HTTP/1.1", "sourceIp": ip});
            event["body"] = body.to_string().into();
        });
        let reply = reply.await;
        let body = serde_json::from_str(&text_of(&reply["body"])).unwrap();
        (reply["statusCode"].as_u64().unwrap(), body)
    }

    pub async fn service_key(&self, role: &str) -> Client {
        let request = json!({"name": role, "roles": [role.to_uppercase()]});
        self.client(&self.admin.post("/v1/admin/keys", request).await.is(201)["key"])
    }
}
