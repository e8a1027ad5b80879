//! Which file of a folder is what.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use unicode_normalization::UnicodeNormalization;

use super::name_of;

const VIDEOS: [&str; 13] =
    ["mp4", "m4v", "mov", "3gp", "mkv", "webm", "avi", "wmv", "ts", "mts", "m2ts", "mpg", "mpeg"];
const IMAGES: [&str; 5] = ["jpg", "jpeg", "png", "webp", "gif"];
const SUBTITLES: [&str; 2] = ["srt", "vtt"];
const MAX_EPISODES: usize = matinee_domain::operations::import::MAX_EPISODE_ROWS;
const CHINESE_DIGITS: &str = "零一二三四五六七八九";

pub struct Episode {
    pub number: u32,
    pub video: PathBuf,
    /// Each with its language.
    pub subtitles: Vec<(String, PathBuf)>,
}

pub struct Folder {
    pub name: String,
    pub episodes: Vec<Episode>,
    pub cover: Option<PathBuf>,
    pub passed_over: Vec<PathBuf>,
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn is_one_of(path: &Path, extensions: &[&str]) -> bool {
    path.is_file()
        && path
            .extension()
            .is_some_and(|own| extensions.iter().any(|one| own.eq_ignore_ascii_case(one)))
}

fn is_named(path: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| stem(path).eq_ignore_ascii_case(name))
}

impl Folder {
    pub fn read(path: &Path, first_episode: u32) -> Result<Self> {
        let entries = fs::read_dir(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let mut files = Vec::from_iter(
            entries
                .with_context(|| format!("cannot read {}", path.display()))?
                .iter()
                .map(fs::DirEntry::path),
        );
        // Such as the `._01.mp4` that a Mac leaves beside each file.
        files.retain(|file| !name_of(file).starts_with('.'));
        files.sort_by_cached_key(|file| (natural_key(&stem(file)), file.clone()));

        let trailer = files
            .extract_if(.., |file| {
                is_one_of(file, &VIDEOS) && is_named(file, &["trailer", "预告", "预告片"])
            })
            .next();
        let videos = Vec::from_iter(files.extract_if(.., |file| is_one_of(file, &VIDEOS)));
        ensure!(!videos.is_empty() || trailer.is_some(), "{} holds no video file", path.display());
        let numbered =
            trailer.map(|video| (0, video)).into_iter().chain((first_episode..).zip(videos));
        let episodes = Vec::from_iter(numbered.map(|(number, video)| Episode {
            number,
            subtitles: take_subtitles(&mut files, &video),
            video,
        }));
        ensure!(
            episodes.len() <= MAX_EPISODES,
            "it holds over {MAX_EPISODES} videos; split it, and give the second half --id and --first-episode"
        );
        let cover = files
            .extract_if(.., |file| {
                is_one_of(file, &IMAGES) && is_named(file, &["cover", "poster", "封面"])
            })
            .next();
        Ok(Self { name: name_of(&path.canonicalize()?), episodes, cover, passed_over: files })
    }

    pub fn size_bytes(&self) -> Result<u64> {
        let files = self.episodes.iter().flat_map(|episode| {
            episode.subtitles.iter().map(|(_, path)| path).chain([&episode.video])
        });
        files.chain(&self.cover).map(|path| Ok(path.metadata()?.len())).sum()
    }
}

/// `01.en.srt` goes with `01.mp4`, and so does `01.srt`, in an undetermined language.
fn take_subtitles(files: &mut Vec<PathBuf>, video: &Path) -> Vec<(String, PathBuf)> {
    let language = |file: &Path| match stem(file)
        .strip_prefix(&stem(video))
        .filter(|_| is_one_of(file, &SUBTITLES))?
    {
        "" => Some("und".to_owned()),
        rest => rest
            .strip_prefix('.')
            .filter(|tag| tag.starts_with(|first: char| first.is_ascii_alphabetic()))
            .map(|tag| tag.replace('_', "-")),
    };
    files
        .extract_if(.., |file| language(file).is_some())
        .filter_map(|file| Some((language(&file)?, file)))
        .collect()
}

/// Runs of text and of number in turn, so that 2 comes before 10, and 第二集 before 第十集.
fn natural_key(name: &str) -> Vec<(String, u128)> {
    let digit = |letter: char| {
        letter
            .to_digit(10)
            .map(u128::from)
            .or(CHINESE_DIGITS.chars().position(|one| one == letter).map(|value| value as u128))
    };
    let unit = |letter: char| {
        [('十', 10), ('百', 100)]
            .into_iter()
            .find(|(one, _)| *one == letter)
            .map(|(_, value)| value)
    };
    let (mut key, mut letters) = (Vec::new(), name.nfkc().flat_map(char::to_lowercase).peekable());
    while letters.peek().is_some() {
        let words = std::iter::from_fn(|| {
            letters.next_if(|letter| digit(*letter).or(unit(*letter)).is_none())
        });
        let (words, mut sum, mut digits) = (
            String::from_iter(words.filter(|letter| letter.is_alphabetic())),
            0_u128,
            None::<u128>,
        );
        while let Some(letter) =
            letters.next_if(|letter| digit(*letter).or(unit(*letter)).is_some())
        {
            match unit(letter) {
                Some(unit) => {
                    sum = sum.saturating_add(digits.take().unwrap_or(1).saturating_mul(unit))
                }
                None => {
                    digits = Some(
                        digits
                            .unwrap_or(0)
                            .saturating_mul(10)
                            .saturating_add(digit(letter).unwrap_or(0)),
                    )
                }
            }
        }
        key.push((words, sum.saturating_add(digits.unwrap_or(0))));
    }
    key
}

#[cfg(test)]
mod tests {
    use super::natural_key;

    #[test]
    fn names_sort_as_people_count() {
        for names in [
            &["1", "02", "9", "10", "100"][..],
            &["EP 1", "ep2", "Ep_3", "ep１０", "ep10 part 2"],
            &["S1E9", "S1E10", "S2E1"],
            &["第一集", "第2集", "第十集", "第十一集", "第二十集", "第一百零一集"],
        ] {
            assert!(names.is_sorted_by(|a, b| natural_key(a) < natural_key(b)), "{names:?}");
        }
    }
}
