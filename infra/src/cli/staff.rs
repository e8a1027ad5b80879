//! `matinee staff`: adds and lists members of staff, and signs in as one.

use std::io::{IsTerminal, stdin};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use console::Term;
use matinee_domain::{StaffId, name_of, staff::Role};
use matinee_runtime::http::List;
use serde_json::{Value, json};

use super::Server;

/// A password is asked for at a terminal, and is otherwise the first line of standard input.
#[derive(Subcommand)]
pub enum Staff {
    /// Add a member of staff. For a deployment's first member, get --token from `matinee keys
    /// staff-token`
    Add {
        id: StaffId,
        /// admin, editor, reviewer or support. May be repeated
        #[arg(long = "role", value_name = "ROLE", value_delimiter = ',', default_value = "admin", value_parser = role)]
        roles: Vec<Role>,
        #[command(flatten)]
        server: Server,
    },
    /// Sign in, and print a token
    Login {
        id: StaffId,
        #[command(flatten)]
        server: Server,
    },
    /// List the members
    List(Server),
}

fn role(name: &str) -> Result<Role, &'static str> {
    serde_json::from_value(name.to_uppercase().into())
        .map_err(|_| "it is not admin, editor, reviewer or support")
}

impl Staff {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Add { id, roles, server } => {
                let api = server.client()?;
                let password = read_password("Password")?;
                if stdin().is_terminal() {
                    ensure!(read_password("Again")? == password, "the two passwords differ");
                }
                let member = json!({"roles": roles, "password": password, "version": 0});
                let added = api.put::<Value>(&format!("/v1/admin/staff/{id}"), &member).await;
                added.with_context(|| format!("cannot add {id} as a new member"))?;
                say!("Added {id} as {}.", Vec::from_iter(roles.iter().map(name_of)).join(", "));
            }
            Self::Login { id, mut server } => {
                server.token.get_or_insert_default();
                let api = server.client()?;
                let password = read_password("Password")?;
                let reply: Value =
                    api.post("/v1/auth/staff", &json!({"id": id, "password": password})).await?;
                say!("{}", reply["token"].as_str().context("the reply has no token")?);
            }
            Self::List(server) => {
                let api = server.client()?;
                let mut cursor = Some(String::new());
                while let Some(after) = cursor {
                    let page: List<Value> =
                        api.get(&format!("/v1/admin/staff?cursor={after}")).await?;
                    for member in &page.items {
                        say!("{member}");
                    }
                    cursor = page.next_cursor;
                }
            }
        }
        Ok(())
    }
}

fn read_password(prompt: &str) -> Result<String> {
    if stdin().is_terminal() {
        let terminal = Term::stderr();
        terminal.write_str(&format!("{prompt}: "))?;
        return Ok(terminal.read_secure_line()?);
    }
    Ok(stdin().lines().next().context("no password on standard input")??)
}
