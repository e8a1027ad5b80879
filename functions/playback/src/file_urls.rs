//! Makes the URLs of single files, none of which a CDN accepts for longer than
//! `playback.takedownMinutes` without asking the API.

use matinee_app::playback::{PlaybackSigner, PlaybackUrls};
use matinee_base::handles;
use matinee_providers::cdn::Cdns;
use matinee_runtime::http::{ErrorCode, Problem};

handles! {
    pub struct FileUrls {
        pub signer: PlaybackSigner,
        cdns: Cdns,
    }
}

pub fn invalid_url() -> Problem {
    let detail = "The address has expired, or is not as it was given. Call play again.";
    Problem::new(ErrorCode::AddressInvalid, detail)
}

impl FileUrls {
    /// Returns a URL that works until the token expires.
    pub fn lasting(&self, urls: &PlaybackUrls<'_>, key: &str) -> Result<String, Problem> {
        let token = &urls.token;
        if token.cdn.is_main() {
            return Ok(urls.edge_file_with_query(key));
        }
        // Another CDN cannot send a player back to be checked, so the API redirects each request.
        if token.expires_at > token.checked_until {
            return Ok(urls.api_file(key));
        }
        self.at_cdn(urls, key)
    }

    /// Returns a URL at the token's CDN, for a request that is made now.
    pub fn at_cdn(&self, urls: &PlaybackUrls<'_>, key: &str) -> Result<String, Problem> {
        let token = &urls.token;
        if token.cdn.is_main() {
            return Ok(urls.edge_file(key));
        }
        let cdn = self.cdns.get(&token.cdn).ok_or_else(invalid_url)?;
        cdn.signed_url(key, token.expires_at.min(token.checked_until)).map_err(Problem::internal)
    }
}
