//! What is derived from each area's list of functions: their binaries, and the manual's index of them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use matinee_runtime::{Function, Trigger};

use super::{NOTICE, cell};
use crate::functions::by_area;

/// The `main` of each Lambda.
pub fn binaries() -> Vec<(PathBuf, String)> {
    let mut files = Vec::new();
    for (area, functions) in by_area() {
        for function in functions {
            let module = module_of(&function);
            let text = format!(
                "// `make generate` writes this file.\n\
                 fn main() -> std::process::ExitCode {{\n    \
                 matinee_runtime::main(matinee_{area}::{module}::function())\n}}"
            );
            files.push((format!("functions/{area}/src/bin/{}.rs", function.name).into(), text));
        }
    }
    files
}

pub fn page(root: &Path) -> Result<String> {
    let mut page = format!(
        "# Functions\n\n{NOTICE}\n\n\
         Each of these is one Lambda. Each route in [openapi.json](openapi.json) names its function in `x-function`.\n\
         A nightly job's hour is in the deployment's `TimeZone`, whatever the `timeZone` setting is.\n"
    );
    for (area, functions) in by_area() {
        page += &format!("\n## `{area}`\n\n| Function | Called by | Job |\n|---|---|---|\n");
        for function in functions {
            let source = format!("functions/{area}/src/{}.rs", module_of(&function));
            let summary = summary(&root.join(&source), function.name)?;
            let caller = caller(&function.trigger);
            page += &format!("| [`{}`](../{source}) | {caller} | {summary} |\n", function.name);
        }
    }
    Ok(page)
}

fn module_of(function: &Function) -> String {
    function.name.replace('-', "_")
}

/// The first paragraph of a function's source, which begins with its name and a colon.
fn summary(path: &Path, name: &str) -> Result<String> {
    let source = fs::read_to_string(path);
    let source = source.with_context(|| format!("cannot read {}", path.display()))?;
    let lines = source.lines().map_while(|line| line.strip_prefix("//! "));
    let paragraph = cell(&Vec::from_iter(lines).join(" "));
    let prefix = format!("`{name}`: ");
    let summary = paragraph.strip_prefix(&prefix);
    let summary =
        summary.with_context(|| format!("{} must begin with {prefix}", path.display()))?;
    let mut letters = summary.chars();
    Ok(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect())
}

fn caller(trigger: &Trigger) -> String {
    match trigger {
        Trigger::Http(_) => "The API".to_owned(),
        Trigger::Queue(subscription) => {
            let topics = subscription.topics.iter().map(|topic| format!("`{topic:?}`"));
            format!("Events of {}", Vec::from_iter(topics).join(", "))
        }
        Trigger::Schedule { at_hour: Some(hour), .. } => format!("Daily at {hour:02}:00"),
        Trigger::Schedule { every_minutes: 1, .. } => "Every minute".to_owned(),
        Trigger::Schedule { every_minutes: 1_440, .. } => "Daily".to_owned(),
        Trigger::Schedule { every_minutes, .. } => format!("Every {every_minutes} minutes"),
    }
}
