use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::{check_ranges, check_secure_url};
use crate::{CdnId, Invalid, common::text::check_web_address};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct UploadSettings {
    /// At 0, only staff upload.
    pub creator_files_per_day: u32,
    pub creator_megabytes_per_day: u32,
    /// Where an import may fetch a `sourceUrl` from. Each is a host's whole name, with its port if
    /// that is not the usual one.
    pub source_hosts: Vec<String>,
}

impl Default for UploadSettings {
    fn default() -> Self {
        Self {
            creator_files_per_day: 50,
            creator_megabytes_per_day: 10_240,
            source_hosts: Vec::new(),
        }
    }
}

impl UploadSettings {
    /// The address, if it may be fetched.
    pub fn source(&self, address: &str) -> Result<Url, String> {
        check_web_address(address)?;
        let url = Url::parse(address).map_err(|error| format!("is not an address: {error}"))?;
        let host = host_of(&url);
        if self.source_hosts.iter().any(|allowed| allowed.eq_ignore_ascii_case(host)) {
            return Ok(url);
        }
        Err(format!("is on {host}, which the setting uploads.sourceHosts does not allow"))
    }

    pub(super) fn check(&self, invalid: &mut Invalid) {
        let ranges = [
            ("creatorFilesPerDay", self.creator_files_per_day, 0, 10_000),
            ("creatorMegabytesPerDay", self.creator_megabytes_per_day, 0, 1_000_000),
        ];
        check_ranges(invalid, "uploads", &ranges);
        check_hosts(invalid, "uploads.sourceHosts", &self.source_hosts);
    }
}

/// The host of an address, with its port if that is not the usual one.
fn host_of(url: &Url) -> &str {
    &url[url::Position::BeforeHost..url::Position::AfterPort]
}

fn check_hosts(invalid: &mut Invalid, field: &str, hosts: &[String]) {
    invalid.check_count(field, hosts, 50);
    if hosts.iter().any(|host| !(1..=260).contains(&host.len()) || host.contains(['/', '*', ' '])) {
        invalid.add(field, "holds whole names of hosts, such as media.example.com");
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ReviewSteps {
    pub automatic: bool,
    /// Without this, a reviewer still sees what the automatic check did not pass.
    pub human: bool,
}

impl ReviewSteps {
    pub const ALL: Self = Self { automatic: true, human: true };

    pub fn and(self, other: Self) -> Self {
        Self { automatic: self.automatic || other.automatic, human: self.human || other.human }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewSettings {
    pub creators: ReviewSteps,
    pub staff: ReviewSteps,
    /// For media that an import fetches.
    pub imports: ReviewSteps,
    /// An OpenAI-compatible API, without `/chat/completions`. Without it, only the filter words check.
    #[schema(example = "https://api.deepseek.com/v1")]
    pub model_url: Option<String>,
    pub model: Option<String>,
    /// Without it none is sent, because some models refuse any but their own.
    pub model_temperature: Option<f64>,
    pub model_timeout_seconds: u32,
}

impl Default for ReviewSettings {
    fn default() -> Self {
        let imports = ReviewSteps { automatic: false, human: false };
        Self {
            creators: ReviewSteps::ALL,
            staff: ReviewSteps::ALL,
            imports,
            model_url: None,
            model: None,
            model_temperature: None,
            model_timeout_seconds: 20,
        }
    }
}

impl ReviewSettings {
    pub(super) fn check(&self, invalid: &mut Invalid) {
        check_ranges(
            invalid,
            "review",
            &[("modelTimeoutSeconds", self.model_timeout_seconds, 1, 60)],
        );
        if self.model_temperature.is_some_and(|temperature| !(0.0..=2.0).contains(&temperature)) {
            invalid.add("review.modelTemperature", "must be from 0 to 2, or null");
        }
        if let Some(url) = &self.model_url {
            check_secure_url(invalid, "review.modelUrl", url);
            invalid.check_line("review.model", self.model.as_deref().unwrap_or_default(), 200);
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CdnWeight {
    pub id: CdnId,
    pub weight: u16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlaybackSettings {
    /// An address lasts for this, and for the video's own length.
    pub address_minutes: u32,
    /// The plays in 30 days that make a video warm, and hot.
    pub warm_plays: u32,
    pub hot_plays: u32,
    /// Serves the cold videos. Without it, the stack's own does.
    pub long_tail_cdn: Option<CdnId>,
    /// One that is not named has 100. At 0 it is only a backup.
    pub cdn_weights: Vec<CdnWeight>,
    /// A CDN leaves the rotation while this many viewers, and this share, report badly of it.
    pub min_bad_reports: u32,
    pub max_bad_percent: u32,
    /// Hosts that check each viewer themselves, so that a paid video's `playUrl` may be on them.
    pub trusted_hosts: Vec<String>,
}

impl Default for PlaybackSettings {
    fn default() -> Self {
        Self {
            address_minutes: 30,
            warm_plays: 2,
            hot_plays: 100,
            long_tail_cdn: None,
            cdn_weights: Vec::new(),
            min_bad_reports: 10,
            max_bad_percent: 30,
            trusted_hosts: Vec::new(),
        }
    }
}

impl PlaybackSettings {
    /// Refuses an address as a paid video's `playUrl`, unless its host is trusted.
    pub fn check_paid_url(&self, address: &str) -> Result<(), String> {
        let url = Url::parse(address).map_err(|error| format!("is not an address: {error}"))?;
        let host = host_of(&url);
        if self.trusted_hosts.iter().any(|trusted| trusted.eq_ignore_ascii_case(host)) {
            return Ok(());
        }
        Err(format!(
            "would let anyone who learns it play a paid video; upload the video or import a \
             sourceUrl first, or add {host} to the setting playback.trustedHosts"
        ))
    }

    pub fn weight_of(&self, cdn: &CdnId) -> u16 {
        self.cdn_weights.iter().find(|one| one.id == *cdn).map_or(100, |one| one.weight)
    }

    pub(super) fn check(&self, invalid: &mut Invalid) {
        let ranges = [
            ("addressMinutes", self.address_minutes, 1, 1_440),
            ("warmPlays", self.warm_plays, 0, self.hot_plays),
            ("hotPlays", self.hot_plays, 0, 1_000_000_000),
            ("minBadReports", self.min_bad_reports, 2, 500),
            ("maxBadPercent", self.max_bad_percent, 1, 100),
        ];
        check_ranges(invalid, "playback", &ranges);
        invalid.check_count("playback.cdnWeights", &self.cdn_weights, 20);
        check_hosts(invalid, "playback.trustedHosts", &self.trusted_hosts);
    }
}
