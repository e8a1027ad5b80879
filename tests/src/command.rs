use std::path::PathBuf;

use tokio::process::Command;

/// Returns the path of a program from the same build as the running test or benchmark.
pub fn built_program(name: &str) -> PathBuf {
    let program = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join(name);
    assert!(
        program.exists(),
        "{} is not built: use `make test` or `make bench`",
        program.display()
    );
    program
}

pub fn matinee() -> Command {
    let mut command = Command::new(built_program("matinee"));
    for inherited in ["MATINEE_URL", "MATINEE_TOKEN", "MATINEE_DATA", "MATINEE_LOG"] {
        command.env_remove(inherited);
    }
    command.kill_on_drop(true);
    command
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub async fn of(command: &mut Command) -> Self {
        let output = command.output().await.unwrap();
        Self {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{self:#?}");
        self.stdout
    }
}

/// Sends a signal. `target` is a process's id, or a process group's id with a minus sign.
pub async fn signal(name: &str, target: &str) {
    Run::of(Command::new("sh").args(["-c", &format!("kill -{name} {target}")])).await.ok();
}
