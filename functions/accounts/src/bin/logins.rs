// `make generate` writes this file.
fn main() -> std::process::ExitCode {
    matinee_runtime::main(matinee_accounts::logins::function())
}
