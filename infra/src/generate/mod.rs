//! The files of the repository that are derived from the code. `make generate` writes them, and a
//! test fails while one is out of date.

mod commands;
mod errors;
mod functions;
mod settings;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{openapi, template};

const NOTICE: &str = "<!-- `make generate` writes this page from the code. -->";

/// Each file's path under `root`, with its text. `command` is the `matinee` command's definition.
pub fn files(root: &Path, command: clap::Command) -> Result<Vec<(PathBuf, String)>> {
    let all = crate::functions::all();
    let api = openapi::render(&all);
    let mut files = vec![
        ("template.yaml".into(), template::render(&all)?),
        ("docs/settings.md".into(), settings::page(&serde_json::from_str(&api)?)?),
        ("docs/openapi.json".into(), api),
        ("docs/commands.md".into(), commands::page(command)),
        ("docs/errors.md".into(), errors::page()),
        ("docs/functions.md".into(), functions::page(root)?),
    ];
    files.extend(functions::binaries());
    for (_, text) in &mut files {
        *text = format!("{}\n", text.trim_end());
    }
    Ok(files)
}

/// Leaves a file alone if it is up to date, so that cargo does not build it again.
pub fn write_files(root: &Path, command: clap::Command) -> Result<()> {
    for (path, text) in files(root, command)? {
        let path = root.join(path);
        if fs::read_to_string(&path).is_ok_and(|current| current == text) {
            continue;
        }
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// Makes text fit for one cell of a Markdown table.
fn cell(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ").replace('|', "\\|")
}
