//! Writes a cue's text so that a player shows all of its words, and none of its markup.

/// The tags of SubRip that WebVTT has too.
const STYLE_TAGS: [&str; 3] = ["b", "i", "u"];
const WEB_VTT_TAGS: [&str; 8] = ["b", "c", "i", "lang", "rt", "ruby", "u", "v"];
const MAX_ENTITY_LEN: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SubtitleFormat {
    SubRip,
    WebVtt,
}

/// Keeps the markup that WebVTT has, drops that of other formats, and escapes everything else.
pub(super) fn to_web_vtt_text(line: &str, format: SubtitleFormat) -> String {
    let mut text = String::new();
    let mut rest = line;
    while let Some(character) = rest.chars().next() {
        if let Some((len, replacement)) = read_markup(rest, format) {
            text.push_str(&replacement);
            rest = &rest[len..];
            continue;
        }
        match character {
            '<' => text.push_str("&lt;"),
            '>' => text.push_str("&gt;"),
            '&' => text.push_str("&amp;"),
            _ => text.push(character),
        }
        rest = &rest[character.len_utf8()..];
    }
    text
}

/// If the text begins with markup, returns its length in bytes and what to write in its place.
fn read_markup(text: &str, format: SubtitleFormat) -> Option<(usize, String)> {
    // Substation Alpha's overrides, such as `{\an8}`, are common in SubRip files.
    if let Some(rest) = text.strip_prefix("{\\") {
        let inside = up_to(rest, '}', '{')?;
        return Some((inside.len() + 3, String::new()));
    }
    if let Some(rest) = text.strip_prefix('&') {
        let name = up_to(rest, ';', '&').filter(|name| is_entity(name))?;
        return Some((name.len() + 2, format!("&{name};")));
    }
    let inside = up_to(text.strip_prefix('<')?, '>', '<')?;
    Some((inside.len() + 2, convert_tag(inside, format)?))
}

/// Returns the text before `close`, unless `open` comes first. Stopping there keeps a line that is full
/// of brackets quick to read.
fn up_to(text: &str, close: char, open: char) -> Option<&str> {
    let end = text.find([close, open])?;
    if text[end..].starts_with(close) { Some(&text[..end]) } else { None }
}

fn is_entity(name: &str) -> bool {
    let Some(number) = name.strip_prefix('#') else {
        return ["amp", "apos", "gt", "lrm", "lt", "nbsp", "quot", "rlm"].contains(&name);
    };
    let digits = number.strip_prefix('x').unwrap_or(number);
    (1..MAX_ENTITY_LEN).contains(&digits.len())
        && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Returns `None` if the text between the angle brackets is not a tag.
fn convert_tag(inside: &str, format: SubtitleFormat) -> Option<String> {
    let lowercase = inside.to_ascii_lowercase();
    let bare = lowercase.trim_matches('/').trim_end();
    if STYLE_TAGS.contains(&bare) {
        return Some(format!("<{}>", lowercase.trim_end()));
    }
    if bare == "br" {
        return Some("\n".to_owned());
    }
    if bare == "font" || (bare.starts_with("font ") && bare.contains('=')) {
        return Some(String::new());
    }
    let name = bare.split([' ', '.']).next()?;
    let is_time = bare.contains(':')
        && bare.bytes().all(|byte| byte.is_ascii_digit() || b":.".contains(&byte));
    // A cue may not contain an arrow, which `--` at the end of a tag would make.
    let is_web_vtt_tag = (WEB_VTT_TAGS.contains(&name) || is_time) && !inside.ends_with("--");
    if format == SubtitleFormat::WebVtt && is_web_vtt_tag {
        return Some(format!("<{inside}>"));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::{SubtitleFormat::*, *};

    #[test]
    fn words_are_kept_and_foreign_markup_is_dropped() {
        for (format, line, expected) in [
            (SubRip, r"{\an8}Up here {music}", "Up here {music}"),
            (SubRip, r##"<font color="#fff"><I>Hi</I></font>"##, "<i>Hi</i>"),
            (SubRip, "a < b && <Ann> --> <3", "a &lt; b &amp;&amp; &lt;Ann&gt; --&gt; &lt;3"),
            (SubRip, "<i love you> Tom &amp; R&D;", "&lt;i love you&gt; Tom &amp; R&amp;D;"),
            (WebVtt, "<v Ann><c.red>你</c><00:01.000>好", "<v Ann><c.red>你</c><00:01.000>好"),
            (WebVtt, r"<script>{\an8", r"&lt;script&gt;{\an8"),
        ] {
            assert_eq!(to_web_vtt_text(line, format), expected);
        }
    }
}
