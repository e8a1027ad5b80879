//! Sorts the files of a folder into episodes, subtitles and a cover.

use std::{
    fs,
    iter::Peekable,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use unicode_normalization::UnicodeNormalization;

const VIDEO_EXTENSIONS: [&str; 13] =
    ["mp4", "m4v", "mov", "3gp", "mkv", "webm", "avi", "wmv", "ts", "mts", "m2ts", "mpg", "mpeg"];
const IMAGE_EXTENSIONS: [&str; 5] = ["jpg", "jpeg", "png", "webp", "gif"];
const SUBTITLE_EXTENSIONS: [&str; 2] = ["srt", "vtt"];
const MAX_EPISODES: usize = matinee_domain::operations::import::MAX_EPISODE_ROWS;
const CHINESE_DIGITS: &str = "零一二三四五六七八九";
const TRAILER_NAMES: [&str; 3] = ["trailer", "预告", "预告片"];
const COVER_NAMES: [&str; 3] = ["cover", "poster", "封面"];

pub struct Episode {
    /// The trailer is episode 0.
    pub number: u32,
    pub video: PathBuf,
    pub subtitles: Vec<SubtitleFile>,
}

pub struct SubtitleFile {
    pub language: String,
    pub path: PathBuf,
}

pub struct Folder {
    pub name: String,
    pub episodes: Vec<Episode>,
    pub cover: Option<PathBuf>,
    /// These files are not uploaded, because they are neither episodes, subtitles nor the cover.
    pub skipped: Vec<PathBuf>,
}

impl Folder {
    pub fn read(path: &Path, first_episode: u32) -> Result<Self> {
        let mut files =
            list_files(path).with_context(|| format!("cannot read {}", path.display()))?;

        let trailer = take_named(&mut files, &TRAILER_NAMES, &VIDEO_EXTENSIONS);
        let videos: Vec<_> =
            files.extract_if(.., |file| has_extension(file, &VIDEO_EXTENSIONS)).collect();
        ensure!(!videos.is_empty() || trailer.is_some(), "{} holds no video file", path.display());

        let mut episodes = Vec::new();
        if let Some(video) = trailer {
            let subtitles = take_subtitles(&mut files, &video);
            episodes.push(Episode { number: 0, video, subtitles });
        }
        for (number, video) in (first_episode..).zip(videos) {
            let subtitles = take_subtitles(&mut files, &video);
            episodes.push(Episode { number, video, subtitles });
        }
        ensure!(
            episodes.len() <= MAX_EPISODES,
            "it holds over {MAX_EPISODES} videos; split it, and give the second half --id and --first-episode"
        );

        let cover = take_named(&mut files, &COVER_NAMES, &IMAGE_EXTENSIONS);
        Ok(Self { name: file_name(&path.canonicalize()?), episodes, cover, skipped: files })
    }

    /// Returns the total size of the files to upload.
    pub fn size_bytes(&self) -> Result<u64> {
        let mut total = 0;
        for episode in &self.episodes {
            total += episode.video.metadata()?.len();
            for subtitles in &episode.subtitles {
                total += subtitles.path.metadata()?.len();
            }
        }
        if let Some(cover) = &self.cover {
            total += cover.metadata()?.len();
        }
        Ok(total)
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn file_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let Some(actual) = path.extension() else {
        return false;
    };
    path.is_file() && extensions.iter().any(|extension| actual.eq_ignore_ascii_case(extension))
}

/// Lists a folder in natural order. Hidden files are left out, such as the `._01.mp4` that macOS
/// writes beside each file.
fn list_files(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if !file_name(&path).starts_with('.') {
            files.push(path);
        }
    }
    files.sort_by_cached_key(|file| (natural_sort_key(&file_stem(file)), file.clone()));
    Ok(files)
}

/// Removes and returns the first file that has one of the names and one of the extensions.
fn take_named(files: &mut Vec<PathBuf>, names: &[&str], extensions: &[&str]) -> Option<PathBuf> {
    let index = files.iter().position(|file| {
        let stem = file_stem(file);
        has_extension(file, extensions) && names.iter().any(|name| stem.eq_ignore_ascii_case(name))
    })?;
    Some(files.remove(index))
}

/// Removes and returns the subtitle files that belong to the video.
fn take_subtitles(files: &mut Vec<PathBuf>, video: &Path) -> Vec<SubtitleFile> {
    let mut subtitles = Vec::new();
    for path in std::mem::take(files) {
        match subtitle_language(&path, video) {
            Some(language) => subtitles.push(SubtitleFile { language, path }),
            None => files.push(path),
        }
    }
    subtitles
}

/// Returns the file's language if it holds subtitles for the video. For `01.mp4`, the language of
/// `01.en.srt` is `en`, and the language of `01.srt` is `und` (undetermined).
fn subtitle_language(file: &Path, video: &Path) -> Option<String> {
    if !has_extension(file, &SUBTITLE_EXTENSIONS) {
        return None;
    }
    let stem = file_stem(file);
    let suffix = stem.strip_prefix(&file_stem(video))?;
    if suffix.is_empty() {
        return Some("und".to_owned());
    }
    let tag = suffix.strip_prefix('.')?;
    if !tag.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return None;
    }
    Some(tag.replace('_', "-"))
}

/// One character of a number, in Arabic or Chinese numerals.
enum Numeral {
    Digit(u128),
    /// 十 multiplies the digit before it by 10, and 百 by 100.
    Multiplier(u128),
}

impl Numeral {
    fn parse(character: char) -> Option<Self> {
        match character {
            '十' => Some(Self::Multiplier(10)),
            '百' => Some(Self::Multiplier(100)),
            '0'..='9' => character.to_digit(10).map(|digit| Self::Digit(digit.into())),
            _ => {
                let digit = CHINESE_DIGITS.chars().position(|digit| digit == character)?;
                Some(Self::Digit(digit as u128))
            }
        }
    }
}

/// Splits a name into pairs of letters and the number after them, so that 2 sorts before 10, and
/// 第二集 before 第十集.
fn natural_sort_key(name: &str) -> Vec<(String, u128)> {
    let mut characters = name.nfkc().flat_map(char::to_lowercase).peekable();
    let mut key = Vec::new();
    while characters.peek().is_some() {
        let mut letters = String::new();
        while let Some(character) = characters.next_if(|next| Numeral::parse(*next).is_none()) {
            if character.is_alphabetic() {
                letters.push(character);
            }
        }
        key.push((letters, read_number(&mut characters)));
    }
    key
}

/// Reads numerals up to the next other character. Returns 0 if there are none.
fn read_number(characters: &mut Peekable<impl Iterator<Item = char>>) -> u128 {
    let mut total: u128 = 0;
    let mut digits: Option<u128> = None;
    while let Some(numeral) = characters.peek().copied().and_then(Numeral::parse) {
        characters.next();
        match numeral {
            Numeral::Digit(digit) => {
                digits = Some(digits.unwrap_or(0).saturating_mul(10).saturating_add(digit));
            }
            Numeral::Multiplier(multiplier) => {
                let value = digits.take().unwrap_or(1).saturating_mul(multiplier);
                total = total.saturating_add(value);
            }
        }
    }
    total.saturating_add(digits.unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::natural_sort_key;

    #[test]
    fn names_sort_as_people_count() {
        for names in [
            &["1", "02", "9", "10", "100"][..],
            &["EP 1", "ep2", "Ep_3", "ep１０", "ep10 part 2"],
            &["S1E9", "S1E10", "S2E1"],
            &["第一集", "第2集", "第十集", "第十一集", "第二十集", "第一百零一集"],
        ] {
            assert!(
                names.is_sorted_by(|a, b| natural_sort_key(a) < natural_sort_key(b)),
                "{names:?}"
            );
        }
    }
}
