//! Converts subtitles to the WebVTT that HLS players expect.

use std::fmt::Write;

use crate::catalog::video::FIRST_TIMESTAMP_SECONDS;

/// The rate of the clock in MPEG-TS timestamps.
const TICKS_PER_SECOND: u32 = 90_000;

/// Reads SubRip or WebVTT, and writes WebVTT that is in step with the stream's timestamps. Returns
/// `None` if the text has no cue.
pub fn to_web_vtt(text: &str) -> Option<String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let lines = Vec::from_iter(text.lines().map(str::trim));
    let mut cues = String::new();
    for (index, line) in lines.iter().enumerate() {
        let Some(timing) = parse_timing(line) else { continue };
        let cue_text = cue_lines(&lines[index + 1..]).join("\n");
        write!(cues, "\n{timing}\n{cue_text}\n").ok()?;
    }
    if cues.is_empty() {
        return None;
    }
    let ticks = FIRST_TIMESTAMP_SECONDS * TICKS_PER_SECOND;
    Some(format!("WEBVTT\nX-TIMESTAMP-MAP=MPEGTS:{ticks},LOCAL:00:00:00.000\n{cues}"))
}

/// Returns a cue's text, from the lines that follow its timing.
fn cue_lines<'a>(following: &'a [&'a str]) -> &'a [&'a str] {
    let Some(end) = following.iter().position(|line| line.is_empty() || line.contains("-->"))
    else {
        return following;
    };
    let lines = &following[..end];
    // If the blank line between two cues is missing, the last line is the next cue's number.
    let runs_into_next_cue = !following[end].is_empty();
    match lines {
        [text @ .., last] if runs_into_next_cue && last.parse::<u32>().is_ok() => text,
        _ => lines,
    }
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
            "WEBVTT\n\nNOTE hello\n\nfirst\n00:01.500 --> 00:02.000\nOne\n1984\n\n01:02.000 --> 01:00:00.250\n二\n",
        ] {
            let expected =
                format!("WEBVTT\nX-TIMESTAMP-MAP=MPEGTS:900000,LOCAL:00:00:00.000\n{cues}");
            assert_eq!(to_web_vtt(text), Some(expected), "{text}");
        }
        assert_eq!(to_web_vtt("<!-- a page -->\nWEBVTT"), None);
    }
}
