//! Checks what is sent to CloudFront against botocore and against CloudFront's documented limits.

use aws_lc_rs::signature::{ECDSA_P256_SHA256_ASN1, UnparsedPublicKey};
use base64::{Engine, prelude::BASE64_STANDARD};
use chrono::DateTime;
use matinee_base::variable;
use matinee_providers::cdn::{Cdn, cloudfront::SigningKey};
use matinee_tests::{
    App, Mock, Run,
    media::{PIXEL, fetch},
    text_of,
};
use serde_json::json;

/// Prints the policy that botocore would sign, and the URL that it builds around a given signature.
const BOTOCORE_SIGNER: &str = r#"
import base64, datetime, sys
from botocore.signers import CloudFrontSigner

url, seconds, signature = sys.argv[1:]

def sign(policy):
    print(policy.decode())
    return base64.b64decode(signature)

expiry = datetime.datetime.fromtimestamp(int(seconds), datetime.timezone.utc)
print(CloudFrontSigner("K2JCJMDEHXQW5F", sign).generate_presigned_url(url, date_less_than=expiry))
"#;
/// The DER form of a P-256 public key ends with the uncompressed point, which has this length.
const POINT_BYTES: usize = 65;

#[tokio::test]
async fn a_signed_address_is_the_one_that_botocore_makes() {
    let key = SigningKey::generate().unwrap();
    let config = json!({"id": "main", "url": "https://d1.cloudfront.net/", "signing": "CLOUDFRONT", "keyPairId": "K2JCJMDEHXQW5F", "key": key});
    let cdn: Cdn = serde_json::from_value(config).unwrap();
    let file = "videos/d_1-a/0-1/hls-720p_00001.ts";
    let seconds = 1_903_838_400;
    let address = cdn.signed_url(file, DateTime::from_timestamp(seconds, 0).unwrap()).unwrap();
    let signature = address.split("Signature=").nth(1).unwrap().split('&').next().unwrap();
    let signature = signature.replace('-', "+").replace('_', "=").replace('~', "/");

    let python = concat!(env!("CARGO_MANIFEST_DIR"), "/../.tools/bin/python");
    let mut python = tokio::process::Command::new(python);
    python.args(["-c", BOTOCORE_SIGNER]).arg(format!("https://d1.cloudfront.net/{file}"));
    python.arg(seconds.to_string()).arg(&signature);
    let printed = Run::of(&mut python).await.ok();
    let (policy, botocore_url) = printed.trim().split_once('\n').unwrap();

    // botocore leaves the hash to its caller, and CloudFront assumes SHA-1 unless it is named.
    assert_eq!(address, format!("{botocore_url}&Hash-Algorithm=SHA256"));
    let public_lines = SigningKey::try_from(key).unwrap().public_key_pem_lines().unwrap();
    let public_key = BASE64_STANDARD.decode(public_lines.concat()).unwrap();
    let point = &public_key[public_key.len() - POINT_BYTES..];
    UnparsedPublicKey::new(&ECDSA_P256_SHA256_ASN1, point)
        .verify(policy.as_bytes(), &BASE64_STANDARD.decode(signature).unwrap())
        .expect("the signature is not of botocore's policy");
}

#[tokio::test]
async fn eighty_episodes_are_purged_in_one_pass_without_a_wildcard_though_calls_are_throttled() {
    let cloudfront = Mock::start().await;
    cloudfront.answer(201, "");
    let app = App::start_with(&[(variable::CLOUDFRONT_ENDPOINT, cloudfront.url.as_str())]).await;
    let mut drama = App::drama_fields("Long", json!({"freeEpisodes": 80}), 80);
    let cover = app.upload(PIXEL).await;
    for (number, episode) in (1..).zip(drama["episodes"].as_array_mut().unwrap()) {
        episode["episodeNumber"] = json!(number);
        episode["coverUploadId"] = json!(cover);
    }
    app.release("dramas", "d", drama).await;
    let last_cover = text_of(&app.video("d-80").await["coverUrl"]);
    assert_eq!(fetch(&last_cover).await.status, 200);

    cloudfront.throttle(1);
    app.admin.delete("/v1/admin/dramas/d").await.ok();
    app.run("catalog-follow").await;
    app.drain().await;
    let calls = cloudfront.take();
    let accepted = String::from_iter(calls.iter().skip(1).map(|call| call.body.as_str()));
    for number in 1..=80 {
        let path = format!("<Path>/videos/d-{number}/{cover}/public.gif</Path>");
        assert_eq!(accepted.matches(&path).count(), 1, "{path}");
    }
    assert!(!accepted.contains('*'));
    assert_eq!(fetch(&last_cover).await.status, 404);
}
