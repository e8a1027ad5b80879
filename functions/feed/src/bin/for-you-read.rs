// `make generate` writes this file.
fn main() -> std::process::ExitCode {
    matinee_runtime::main(matinee_feed::for_you_read::function())
}
