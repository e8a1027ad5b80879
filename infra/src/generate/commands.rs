//! The manual's list of commands, from the same definitions as `--help`.

use clap::{Arg, Command};

use super::{NOTICE, cell};

/// These options are the same on every command that calls a server, so the page lists them once.
const SERVER_HEADING: &str = "Server";

pub fn page(mut root: Command) -> String {
    root.build();
    let about = root.get_long_about().map(ToString::to_string).unwrap_or_default();
    let mut page = format!("# Commands\n\n{NOTICE}\n\n{about}\n");

    let commands = leaves(&root);
    let all_arguments = commands.iter().flat_map(|command| command.get_arguments());
    let mut server_arguments = Vec::<&Arg>::new();
    for argument in all_arguments.filter(|argument| is_for_server(argument)) {
        if server_arguments.iter().all(|known| known.get_id() != argument.get_id()) {
            server_arguments.push(argument);
        }
    }
    page += "\nEvery command that calls a server also takes these options.\n";
    page += &table(server_arguments);

    for command in commands {
        let name = command.get_bin_name().unwrap_or(command.get_name());
        let about = command.get_long_about().or(command.get_about());
        let about = about.map(ToString::to_string).unwrap_or_default();
        page += &format!("\n## `{name}`\n\n{}.\n", about.trim_end_matches('.'));
        let arguments = command.get_arguments();
        let own = arguments.filter(|one| !is_for_server(one) && one.get_id() != "help");
        page += &table(own.collect());
    }
    page
}

/// The commands that can be run, as opposed to those that only group others.
fn leaves(command: &Command) -> Vec<&Command> {
    if !command.has_subcommands() {
        return vec![command];
    }
    let subcommands = command.get_subcommands().filter(|one| one.get_name() != "help");
    subcommands.flat_map(leaves).collect()
}

fn is_for_server(argument: &Arg) -> bool {
    argument.get_help_heading() == Some(SERVER_HEADING)
}

fn table(arguments: Vec<&Arg>) -> String {
    if arguments.is_empty() {
        return String::new();
    }
    let mut table = "\n| Argument | Meaning |\n|---|---|\n".to_owned();
    for argument in arguments {
        table += &format!("| `{}` | {} |\n", cell(&argument.to_string()), cell(&meaning(argument)));
    }
    table
}

fn meaning(argument: &Arg) -> String {
    let mut sentences = Vec::from_iter(argument.get_help().map(ToString::to_string));
    if argument.get_action().takes_values() {
        let values = argument.get_possible_values();
        let values = Vec::from_iter(values.iter().map(|value| format!("`{}`", value.get_name())));
        if !values.is_empty() {
            sentences.push(format!("One of {}", values.join(", ")));
        }
        if let [default] = argument.get_default_values() {
            sentences.push(format!("The default is `{}`", default.display()));
        }
    }
    if let Some(variable) = argument.get_env() {
        sentences.push(format!("It is also read from `{}`", variable.display()));
    }
    sentences.join(". ")
}
