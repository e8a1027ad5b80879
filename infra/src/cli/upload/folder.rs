//! Lists a folder on the disk. `matinee_domain::publishing::folder` decides what its files are.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use matinee_domain::publishing::folder::FolderPlan;

pub struct Folder {
    pub name: String,
    /// The files' names. A subfolder's name ends in a slash, so that the plan skips it.
    pub files: Vec<String>,
    /// A name that is not UTF-8 differs from its path.
    paths: BTreeMap<String, PathBuf>,
}

impl Folder {
    pub fn read(path: &Path) -> Result<Self> {
        Self::list(path).with_context(|| format!("cannot read {}", path.display()))
    }

    fn list(path: &Path) -> io::Result<Self> {
        let mut files = Vec::new();
        let mut paths = BTreeMap::new();
        for entry in fs::read_dir(path)? {
            let path = entry?.path();
            let slash = if path.is_dir() { "/" } else { "" };
            let name = format!("{}{slash}", file_name(&path));
            files.push(name.clone());
            paths.insert(name, path);
        }
        Ok(Self { name: file_name(&path.canonicalize()?), files, paths })
    }

    pub fn path(&self, name: &str) -> Result<&Path> {
        let path = self.paths.get(name).with_context(|| format!("the folder has no {name}"))?;
        Ok(path)
    }

    /// Returns the total size of the files to upload, and fails if one of them is empty.
    pub fn size_bytes(&self, plan: &FolderPlan) -> Result<u64> {
        let mut names = Vec::from_iter(&plan.cover);
        for episode in &plan.episodes {
            names.extend(&episode.video);
            names.extend(&episode.cover);
            names.extend(episode.subtitles.iter().map(|track| &track.file));
        }
        let mut total = 0;
        for name in names {
            let size =
                self.path(name)?.metadata().with_context(|| format!("cannot read {name}"))?.len();
            ensure!(size > 0, "nothing was uploaded, because {name} is empty");
            total += size;
        }
        Ok(total)
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
