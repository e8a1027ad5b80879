//! Which renditions a picture is transcoded to.

use crate::catalog::video::Rendition;

/// Short edges, each with the most bits a second that it is given at 16:9.
const RUNGS: [(u32, u32); 3] = [(1_080, 4_500_000), (720, 2_500_000), (480, 1_200_000)];
const FEED_SIZE: Size = Size { width: 720, height: 1_280 };
/// H.264 levels, and so phones, end here.
const MAX_LONG_EDGE: u32 = 4_096;
const MIN_BITRATE: u32 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    /// As a viewer sees a stored picture: upright, and with square pixels.
    pub fn shown(self, (pixel_width, pixel_height): (u32, u32), rotation_degrees: i64) -> Self {
        let is_stretched = pixel_width > 0 && pixel_height > 0;
        let stretch =
            if is_stretched { f64::from(pixel_width) / f64::from(pixel_height) } else { 1.0 };
        let (width, height) =
            (((f64::from(self.width) * stretch).round() as u32).max(1), self.height.max(1));
        if rotation_degrees.rem_euclid(180) == 90 {
            Self { width: height, height: width }
        } else {
            Self { width, height }
        }
    }

    fn short_edge(self) -> u32 {
        self.width.min(self.height)
    }

    /// H.264 takes only even edges. Neither grows past the picture's own, unless that is 1.
    fn scaled(self, factor: f64) -> Self {
        let factor = factor.min(f64::from(MAX_LONG_EDGE) / f64::from(self.width.max(self.height)));
        let even =
            |edge: u32| ((f64::from(edge) * factor / 2.0).round() as u32 * 2).min(edge & !1).max(2);
        Self { width: even(self.width), height: even(self.height) }
    }

    fn rendition(self, name: String) -> Rendition {
        let (edge, bitrate) =
            RUNGS.into_iter().rfind(|(edge, _)| *edge >= self.short_edge()).unwrap_or(RUNGS[0]);
        let share = f64::from(self.width * self.height) / f64::from(edge * edge * 16 / 9);
        let bitrate = ((f64::from(bitrate) * share.min(1.5)) as u32).max(MIN_BITRATE);
        Rendition { name, width: self.width, height: self.height, bitrate }
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Ladder {
    /// The largest first. There is at least one.
    pub renditions: Vec<Rendition>,
    /// The middle of the picture, at 9:16.
    pub feed: Option<Rendition>,
}

impl Ladder {
    pub fn of(shown: Size, wants_feed: bool) -> Self {
        let short_edge = shown.short_edge();
        let reached = RUNGS.into_iter().filter(|(edge, _)| *edge <= short_edge);
        let mut sizes = Vec::from_iter(
            reached.map(|(edge, _)| shown.scaled(f64::from(edge) / f64::from(short_edge))),
        );
        sizes.dedup_by_key(|size| size.short_edge());
        if sizes.is_empty() {
            sizes.push(shown.scaled(1.0));
        }
        let fit = |own: u32, feed: u32| f64::from(own) / f64::from(feed);
        let fit =
            fit(shown.width & !1, FEED_SIZE.width).min(fit(shown.height & !1, FEED_SIZE.height));
        Self {
            renditions: sizes
                .into_iter()
                .map(|size| size.rendition(format!("{}p", size.short_edge())))
                .collect(),
            feed: wants_feed.then(|| FEED_SIZE.scaled(fit.min(1.0)).rendition("feed".to_owned())),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Rendition> {
        self.renditions.iter().chain(&self.feed)
    }

    /// The size of the cover: 720p, where there is that.
    pub fn cover(&self) -> Option<&Rendition> {
        self.renditions
            .iter()
            .find(|one| one.width.min(one.height) <= 720)
            .or(self.renditions.last())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn renditions_are_named_by_their_short_edge() {
        let sizes = |size: Size| {
            let ladder = Ladder::of(size, true);
            Vec::from_iter(
                ladder.all().map(|one| format!("{} {}x{}", one.name, one.width, one.height)),
            )
            .join(", ")
        };
        let phone = Size { width: 1_920, height: 1_080 }.shown((1, 1), -90);
        assert_eq!(sizes(phone), "1080p 1080x1920, 720p 720x1280, 480p 480x854, feed 720x1280");
        let stretched = Size { width: 960, height: 720 }.shown((4, 3), 180);
        assert_eq!(sizes(stretched), "720p 1280x720, 480p 854x480, feed 406x720");
        assert_eq!(sizes(Size { width: 1, height: 1 }), "2p 2x2, feed 2x2");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_rendition_is_odd_upscaled_or_out_of_proportion(width in 2..9_000u32, height in 2..9_000u32) {
            let ladder = Ladder::of(Size { width, height }, true);
            prop_assert!(!ladder.renditions.is_empty());
            for one in ladder.all() {
                prop_assert!(one.width % 2 == 0 && one.height % 2 == 0 && one.width <= width && one.height <= height);
            }
            for one in &ladder.renditions {
                // Each edge is within two pixels of its true length.
                prop_assert!((one.width * height).abs_diff(one.height * width) <= 2 * (width + height));
            }
        }
    }
}
