//! The bitrate ladder: the sizes and bitrates that a video is transcoded to.

use crate::catalog::video::Rendition;

/// Each rung is a rendition's short edge in pixels, and its highest bitrate for a 16:9 picture.
const RUNGS: [(u32, u32); 3] = [(1_080, 4_500_000), (720, 2_500_000), (480, 1_200_000)];
const FEED_SIZE: PictureSize = PictureSize { width: 720, height: 1_280 };
/// Phones' H.264 decoders do not play anything longer.
const MAX_LONG_EDGE: u32 = 4_096;
const MIN_BITRATE: u32 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PictureSize {
    pub width: u32,
    pub height: u32,
}

impl PictureSize {
    /// The size at which a stored picture is displayed: upright, and with square pixels.
    pub fn displayed(self, (pixel_width, pixel_height): (u32, u32), rotation_degrees: i64) -> Self {
        let has_pixel_ratio = pixel_width > 0 && pixel_height > 0;
        let stretch =
            if has_pixel_ratio { f64::from(pixel_width) / f64::from(pixel_height) } else { 1.0 };
        let width = ((f64::from(self.width) * stretch).round() as u32).max(1);
        let height = self.height.max(1);
        if rotation_degrees.rem_euclid(180) == 90 {
            Self { width: height, height: width }
        } else {
            Self { width, height }
        }
    }

    fn short_edge(self) -> u32 {
        self.width.min(self.height)
    }

    /// Scales to even edges, which H.264 requires. No edge grows, except that 1 becomes 2.
    fn scaled(self, factor: f64) -> Self {
        let largest_factor = f64::from(MAX_LONG_EDGE) / f64::from(self.width.max(self.height));
        let factor = factor.min(largest_factor);
        let scale = |edge: u32| {
            let nearest_even = (f64::from(edge) * factor / 2.0).round() as u32 * 2;
            nearest_even.min(round_down_to_even(edge)).max(2)
        };
        Self { width: scale(self.width), height: scale(self.height) }
    }

    /// The bitrate is the nearest larger rung's, in proportion to the number of pixels.
    fn rendition(self, name: String) -> Rendition {
        let (rung_edge, rung_bitrate) =
            RUNGS.into_iter().rfind(|(edge, _)| *edge >= self.short_edge()).unwrap_or(RUNGS[0]);
        let rung_pixels = rung_edge * rung_edge * 16 / 9;
        let share = f64::from(self.width * self.height) / f64::from(rung_pixels);
        let bitrate = ((f64::from(rung_bitrate) * share.min(1.5)) as u32).max(MIN_BITRATE);
        Rendition { name, width: self.width, height: self.height, bitrate, measured: None }
    }
}

fn round_down_to_even(edge: u32) -> u32 {
    edge - edge % 2
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct RenditionLadder {
    /// The renditions, the largest first. There is at least one.
    pub renditions: Vec<Rendition>,
    /// A 9:16 crop of the middle of the picture, for the feed.
    pub feed: Option<Rendition>,
}

impl RenditionLadder {
    /// Uses each rung that needs no upscaling. A picture below every rung keeps its own size.
    pub fn of(picture: PictureSize, wants_feed: bool) -> Self {
        let short_edge = picture.short_edge();
        let mut sizes = Vec::new();
        for (edge, _) in RUNGS {
            if edge <= short_edge {
                sizes.push(picture.scaled(f64::from(edge) / f64::from(short_edge)));
            }
        }
        sizes.dedup_by_key(|size| size.short_edge());
        if sizes.is_empty() {
            sizes.push(picture.scaled(1.0));
        }
        let renditions =
            sizes.into_iter().map(|size| size.rendition(format!("{}p", size.short_edge())));
        let feed = if wants_feed { Some(Self::feed_rendition(picture)) } else { None };
        Self { renditions: renditions.collect(), feed }
    }

    /// The largest 9:16 size that fits inside the picture, up to `FEED_SIZE`.
    fn feed_rendition(picture: PictureSize) -> Rendition {
        let by_width = f64::from(round_down_to_even(picture.width)) / f64::from(FEED_SIZE.width);
        let by_height = f64::from(round_down_to_even(picture.height)) / f64::from(FEED_SIZE.height);
        FEED_SIZE.scaled(by_width.min(by_height).min(1.0)).rendition("feed".to_owned())
    }

    pub fn all(&self) -> impl Iterator<Item = &Rendition> {
        self.renditions.iter().chain(&self.feed)
    }

    pub fn all_mut(&mut self) -> Vec<&mut Rendition> {
        self.renditions.iter_mut().chain(&mut self.feed).collect()
    }

    /// The rendition whose size the cover takes: the largest that is at most 720p.
    pub fn cover(&self) -> Option<&Rendition> {
        self.renditions
            .iter()
            .find(|rendition| rendition.width.min(rendition.height) <= 720)
            .or(self.renditions.last())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn renditions_are_named_by_their_short_edge() {
        let sizes = |size: PictureSize| {
            let ladder = RenditionLadder::of(size, true);
            Vec::from_iter(ladder.all().map(|rendition| {
                format!("{} {}x{}", rendition.name, rendition.width, rendition.height)
            }))
            .join(", ")
        };
        let phone = PictureSize { width: 1_920, height: 1_080 }.displayed((1, 1), -90);
        assert_eq!(sizes(phone), "1080p 1080x1920, 720p 720x1280, 480p 480x854, feed 720x1280");
        let stretched = PictureSize { width: 960, height: 720 }.displayed((4, 3), 180);
        assert_eq!(sizes(stretched), "720p 1280x720, 480p 854x480, feed 406x720");
        assert_eq!(sizes(PictureSize { width: 1, height: 1 }), "2p 2x2, feed 2x2");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_rendition_is_odd_upscaled_or_out_of_proportion(width in 2..9_000u32, height in 2..9_000u32) {
            let ladder = RenditionLadder::of(PictureSize { width, height }, true);
            prop_assert!(!ladder.renditions.is_empty());
            for rendition in ladder.all() {
                prop_assert!(rendition.width % 2 == 0 && rendition.height % 2 == 0 && rendition.width <= width && rendition.height <= height);
            }
            for rendition in &ladder.renditions {
                // Each edge is within two pixels of its true length.
                prop_assert!((rendition.width * height).abs_diff(rendition.height * width) <= 2 * (width + height));
            }
        }
    }
}
