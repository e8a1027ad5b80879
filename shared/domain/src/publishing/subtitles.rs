//! Converts subtitles to the WebVTT that HLS players expect.

use std::fmt::Write;

use super::cue_text::{SubtitleFormat, to_web_vtt_text};
use crate::catalog::video::FIRST_TIMESTAMP_SECONDS;

/// The rate of the clock in MPEG-TS timestamps.
const TICKS_PER_SECOND: u32 = 90_000;

/// Reads SubRip or WebVTT, and writes WebVTT that is in step with the stream's timestamps. Returns
/// `None` if the text has no cue with words in it.
pub fn to_web_vtt(text: &str) -> Option<String> {
    // A file whose line ends were converted twice has CR CR LF.
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    let is_web_vtt = text.trim_start().starts_with("WEBVTT");
    let format = if is_web_vtt { SubtitleFormat::WebVtt } else { SubtitleFormat::SubRip };
    let mut cues = String::new();
    for cue in split_into_cues(&text, format) {
        let converted = cue.lines.iter().map(|line| to_web_vtt_text(line, format));
        let converted = Vec::from_iter(converted).join("\n");
        // A blank line would end the cue.
        let lines =
            Vec::from_iter(converted.lines().map(str::trim).filter(|line| !line.is_empty()));
        if !lines.is_empty() {
            write!(cues, "\n{}\n{}\n", cue.timing, lines.join("\n")).ok()?;
        }
    }
    if cues.is_empty() {
        return None;
    }
    let ticks = FIRST_TIMESTAMP_SECONDS * TICKS_PER_SECOND;
    Some(format!("WEBVTT\nX-TIMESTAMP-MAP=MPEGTS:{ticks},LOCAL:00:00:00.000\n{cues}"))
}

struct Cue<'a> {
    timing: String,
    lines: Vec<&'a str>,
}

/// In WebVTT a blank line ends a cue, as a comment or a name may follow. SubRip files have stray blank
/// lines, so there a cue runs up to the next one's number.
fn split_into_cues(text: &str, format: SubtitleFormat) -> Vec<Cue<'_>> {
    let is_number = |line: &str| line.parse::<u32>().is_ok();
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    let has_numbers = format == SubtitleFormat::WebVtt || parse_timing(first_line).is_none();
    let mut cues: Vec<Cue<'_>> = Vec::new();
    let mut is_in_cue = false;
    for line in text.lines().map(str::trim) {
        let open_cue = if is_in_cue { cues.last_mut() } else { None };
        if let Some(timing) = parse_timing(line) {
            if has_numbers && let Some(cue) = open_cue {
                cue.lines.pop_if(|last| is_number(last));
            }
            cues.push(Cue { timing, lines: Vec::new() });
            is_in_cue = true;
        } else if line.is_empty() {
            is_in_cue = is_in_cue && format == SubtitleFormat::SubRip;
        } else if let Some(cue) = open_cue {
            cue.lines.push(line);
        }
    }
    cues
}

/// Returns a timing line as WebVTT writes it. Settings that position the cue are kept.
fn parse_timing(line: &str) -> Option<String> {
    let (start, rest) = line.split_once("-->")?;
    let mut words = rest.split_whitespace();
    let start = parse_time(start.trim())?;
    let end = parse_time(words.next()?)?;
    let mut timing = format!("{start} --> {end}");
    for setting in words {
        timing.push(' ');
        timing.push_str(setting);
    }
    Some(timing)
}

fn parse_time(text: &str) -> Option<String> {
    let (clock, fraction) = text.split_once([',', '.']).unwrap_or((text, "0"));
    let millis: u16 = format!("{fraction:0<3}").get(..3)?.parse().ok()?;
    let numbers =
        clock.split(':').map(|number| number.parse().ok()).collect::<Option<Vec<u16>>>()?;
    let (hours, minutes, seconds) = match numbers[..] {
        [minutes, seconds] => (0, minutes, seconds),
        [hours, minutes, seconds] => (hours, minutes, seconds),
        _ => return None,
    };
    Some(format!("{hours:02}:{minutes:02}:{seconds:02}.{millis:03}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subrip_and_web_vtt_come_out_alike() {
        let cues =
            "\n00:00:01.500 --> 00:00:02.000\nOne\n1984\n\n00:01:02.000 --> 01:00:00.250\n二\n";
        for text in [
            "1\r\n00:00:01,500 --> 00:00:02,000\r\nOne\r\n1984\r\n\r\n2\r\n00:01:02,000 --> 01:00:00,250\r\n二",
            "1\r0:0:1,5-->0:0:2\rOne\r1984\r2\r00:01:02,000 --> 01:00:00,250 \r二\r\r",
            "1\n\n00:00:01,500 --> 00:00:02,000\n\nOne\n\n1984\n\n\n\n2\n\n00:01:02,000 --> 01:00:00,250\n\n二\n\n",
            "1\r\r\n00:00:01,500 --> 00:00:02,000\r\r\nOne\r\r\n1984\r\r\n\r\r\n2\r\r\n00:01:02,000 --> 01:00:00,250\r\r\n二",
            "00:00:01,500 --> 00:00:02,000\n{\\an8}\nOne\n1984\n\n00:01:02,000 --> 01:00:00,250\n二",
            "WEBVTT\n\nNOTE hello\n\nfirst\n00:01.500 --> 00:02.000\nOne\n1984\n\n01:02.000 --> 01:00:00.250\n二\n",
        ] {
            let expected =
                format!("WEBVTT\nX-TIMESTAMP-MAP=MPEGTS:900000,LOCAL:00:00:00.000\n{cues}");
            assert_eq!(to_web_vtt(text), Some(expected), "{text}");
        }
        assert_eq!(to_web_vtt("<!-- a page -->\nWEBVTT"), None);
        assert_eq!(to_web_vtt("1\n00:00:01,000 --> 00:00:02,000\n\n"), None);
    }
}
