// `make generate` writes this file.
fn main() -> std::process::ExitCode {
    matinee_runtime::main(matinee_publishing::media_sweep::function())
}
