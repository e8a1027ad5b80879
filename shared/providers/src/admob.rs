//! AdMob's callback for a rewarded ad that was watched.

use aws_lc_rs::signature::{ECDSA_P256_SHA256_ASN1, UnparsedPublicKey};
use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use matinee_base::handles;
use percent_encoding::percent_decode_str;

use crate::{Outage, public_keys::PublicKeys};

pub struct WatchedAd {
    pub ad_unit: String,
    pub transaction_id: String,
    pub user_id: String,
}

handles! {
    pub struct AdMob {
        keys: PublicKeys,
    }
}

impl AdMob {
    /// `None` unless Google signed it. The query ends with `signature` and `key_id`, and what is
    /// signed is all before them, with its escapes undone.
    pub async fn verify(&self, keys_url: &str, query: &str) -> Result<Option<WatchedAd>, Outage> {
        let query = percent_decode_str(query).decode_utf8_lossy();
        let Some((signed, (signature, key_id))) = query
            .rsplit_once("&signature=")
            .and_then(|(signed, rest)| Some((signed, rest.split_once("&key_id=")?)))
        else {
            return Ok(None);
        };
        let is_named = |key: &&serde_json::Value| {
            key["keyId"].as_u64().is_some_and(|id| key_id.parse() == Ok(id))
        };
        let key = self.keys.find("AdMob", keys_url, is_named).await?;
        let key = key.and_then(|key| BASE64_STANDARD.decode(key["base64"].as_str()?).ok());
        let signature = BASE64_URL_SAFE_NO_PAD.decode(signature.trim_end_matches('=')).ok();
        let is_genuine = key.zip(signature).is_some_and(|(key, signature)| {
            UnparsedPublicKey::new(&ECDSA_P256_SHA256_ASN1, key)
                .verify(signed.as_bytes(), &signature)
                .is_ok()
        });

        // An app chooses `custom_data` and `user_id`, and could write a second field into either.
        let field = |name: &str| {
            let mut values =
                signed.split('&').filter_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
            values.next().filter(|_| values.next().is_none()).unwrap_or_default().to_owned()
        };
        let ad = WatchedAd {
            ad_unit: field("ad_unit"),
            transaction_id: field("transaction_id"),
            user_id: field("user_id"),
        };
        Ok(is_genuine.then_some(ad))
    }
}
