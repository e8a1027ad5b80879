//! Animated images. Each is written as a GIF, the only animation that the library can encode.

use std::io::Cursor;

use image::{
    AnimationDecoder, DynamicImage, Frame, Frames, ImageFormat, Rgba,
    codecs::{
        gif::{GifDecoder, GifEncoder, Repeat},
        png::PngDecoder,
        webp::WebPDecoder,
    },
    metadata::LoopCount,
};
use matinee_domain::publishing::FileType;

use crate::{
    output::{ImageError, PublicImage},
    size::{MAX_SHORT_EDGE, check_size, limits, pixel_count, shrink},
};

/// These two limits keep the encoding within a request's time.
const MAX_FRAMES: usize = 1_000;
const MAX_PIXELS_IN_ALL: u64 = 100_000_000;
/// How coarsely a frame's colours are sampled, from 1 to 30, when it has over 256.
const PALETTE_SPEED: i32 = 20;
/// The name of the extension without which a GIF plays only once.
const GIF_LOOP_EXTENSION: &[u8] = b"NETSCAPE2.0";

pub struct Animation<'a> {
    frames: Frames<'a>,
    /// It is `None` for an animation that plays once.
    repeat: Option<Repeat>,
}

/// Returns `None` for an image that is not animated. Every GIF counts as animated.
pub fn open(file: &[u8], format: ImageFormat) -> Result<Option<Animation<'_>>, ImageError> {
    match format {
        ImageFormat::Gif => open_gif(file).map(Some),
        ImageFormat::Png => {
            let mut decoder = PngDecoder::with_limits(Cursor::new(file), limits())?;
            if !decoder.is_apng()? {
                return Ok(None);
            }
            check_size(&mut decoder)?;
            Ok(Some(Animation::counting_plays(decoder.apng()?)))
        }
        ImageFormat::WebP => {
            let mut decoder = WebPDecoder::new(Cursor::new(file))?;
            if !decoder.has_animation() {
                return Ok(None);
            }
            check_size(&mut decoder)?;
            // Browsers clear a frame to transparency, whatever colour the file names.
            decoder.set_background_color(Rgba([0, 0, 0, 0]))?;
            Ok(Some(Animation::counting_plays(decoder)))
        }
        _ => Ok(None),
    }
}

fn open_gif(file: &[u8]) -> Result<Animation<'_>, ImageError> {
    let mut decoder = GifDecoder::new(Cursor::new(file))?;
    check_size(&mut decoder)?;
    // The decoder reports a GIF that plays once as endless.
    let loops = file.windows(GIF_LOOP_EXTENSION.len()).any(|name| name == GIF_LOOP_EXTENSION);
    let repeat = match decoder.loop_count() {
        LoopCount::Infinite if loops => Some(Repeat::Infinite),
        LoopCount::Infinite => None,
        LoopCount::Finite(repeats) => finite_repeat(repeats.get()),
    };
    Ok(Animation { frames: decoder.into_frames(), repeat })
}

fn finite_repeat(repeats: u32) -> Option<Repeat> {
    if repeats == 0 {
        return None;
    }
    Some(Repeat::Finite(u16::try_from(repeats).unwrap_or(u16::MAX)))
}

impl<'a> Animation<'a> {
    /// PNG and WebP count the first play, which a GIF's repeats leave out.
    fn counting_plays(decoder: impl AnimationDecoder<'a>) -> Self {
        let repeat = match decoder.loop_count() {
            LoopCount::Infinite => Some(Repeat::Infinite),
            LoopCount::Finite(plays) => finite_repeat(plays.get() - 1),
        };
        Self { frames: decoder.into_frames(), repeat }
    }

    pub fn into_gif(self) -> Result<PublicImage, ImageError> {
        let mut bytes = Vec::new();
        let mut encoder = GifEncoder::new_with_speed(&mut bytes, PALETTE_SPEED);
        if let Some(repeat) = self.repeat {
            encoder.set_repeat(repeat)?;
        }
        let mut pixels = 0;
        for (index, frame) in self.frames.enumerate() {
            let frame = frame?;
            pixels += pixel_count(frame.buffer().dimensions());
            if index >= MAX_FRAMES || pixels > MAX_PIXELS_IN_ALL {
                return Err(ImageError::TooManyFrames);
            }
            let delay = frame.delay();
            let picture = shrink(DynamicImage::ImageRgba8(frame.into_buffer()), MAX_SHORT_EDGE);
            encoder.encode_frame(Frame::from_parts(picture.into_rgba8(), 0, 0, delay))?;
        }
        // The encoder writes the file's end when it is dropped.
        drop(encoder);
        if pixels == 0 {
            return Err(ImageError::Damaged("it has no frame".to_owned()));
        }
        Ok(PublicImage { file_type: FileType::Gif, bytes })
    }
}
