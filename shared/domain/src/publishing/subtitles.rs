//! Subtitles as players want them.

use std::fmt::Write;

use crate::catalog::video::FIRST_TIMESTAMP_SECONDS;

/// MPEG's clock.
const TICKS_PER_SECOND: u32 = 90_000;

/// Reads SubRip or WebVTT, and writes WebVTT that is in step with the stream. `None` if it has no cue.
pub fn to_web_vtt(text: &str) -> Option<String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let lines = Vec::from_iter(text.lines().map(str::trim));
    let mut cues = String::new();
    for (place, line) in lines.iter().enumerate() {
        let Some(timing) = timing(line) else { continue };
        let rest = &lines[place + 1..];
        let mut words = &rest[..rest
            .iter()
            .position(|line| line.is_empty() || line.contains("-->"))
            .unwrap_or(rest.len())];
        // Where the blank line between two cues is missing, the next one's number comes first.
        if let ([before @ .., number], Some(next)) = (words, rest.get(words.len()))
            && !next.is_empty()
            && number.parse::<u32>().is_ok()
        {
            words = before;
        }
        write!(cues, "\n{timing}\n{}\n", words.join("\n")).ok()?;
    }
    let ticks = FIRST_TIMESTAMP_SECONDS * TICKS_PER_SECOND;
    (!cues.is_empty())
        .then(|| format!("WEBVTT\nX-TIMESTAMP-MAP=MPEGTS:{ticks},LOCAL:00:00:00.000\n{cues}"))
}

/// With the settings that place a WebVTT cue on the screen.
fn timing(line: &str) -> Option<String> {
    let (from, rest) = line.split_once("-->")?;
    let mut words = rest.split_whitespace();
    let (from, to) = (time(from.trim())?, time(words.next()?)?);
    Some(words.fold(format!("{from} --> {to}"), |line, setting| format!("{line} {setting}")))
}

fn time(text: &str) -> Option<String> {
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
