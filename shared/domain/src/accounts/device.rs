//! The devices that an app registers, so that an operator can send push messages to them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{DeviceId, Invalid};

pub const MAX_DEVICES: usize = 20;
const MAX_NAME_CHARS: usize = 100;
const MAX_PUSH_TOKEN_CHARS: usize = 2_048;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Device {
    pub id: DeviceId,
    #[serde(flatten)]
    pub details: DeviceDetails,
    pub updated_at: DateTime<Utc>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeviceDetails {
    pub platform: DevicePlatform,
    #[serde(default, deserialize_with = "crate::common::unicode::deserialize_optional_user_text")]
    pub name: Option<String>,
    #[serde(default, deserialize_with = "crate::common::unicode::deserialize_optional_user_text")]
    pub app_version: Option<String>,
    pub push_token: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum DevicePlatform {
    Ios,
    Android,
    Web,
    Other,
}

impl Device {
    pub fn new(id: DeviceId, details: DeviceDetails, now: DateTime<Utc>) -> Result<Self, Invalid> {
        let mut invalid = Invalid::default();
        for (field, text, max_chars) in [
            ("name", &details.name, MAX_NAME_CHARS),
            ("appVersion", &details.app_version, MAX_NAME_CHARS),
            ("pushToken", &details.push_token, MAX_PUSH_TOKEN_CHARS),
        ] {
            if let Some(text) = text {
                invalid.check_line(field, text, max_chars);
            }
        }
        invalid.or(Self { id, details, updated_at: now })
    }
}

/// An account's devices, the most recently registered first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Devices(pub Vec<Device>);

impl Devices {
    /// Adds or updates a device. Past the limit, the one that has gone longest without registering
    /// is dropped.
    pub fn register(&mut self, device: Device) {
        self.forget(&device.id);
        let index = self.0.partition_point(|other| other.updated_at > device.updated_at);
        self.0.insert(index, device);
        self.0.truncate(MAX_DEVICES);
    }

    pub fn forget(&mut self, id: &DeviceId) {
        self.0.retain(|device| device.id != *id);
    }
}
