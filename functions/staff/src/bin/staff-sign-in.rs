// `make generate` writes this file.
fn main() -> std::process::ExitCode {
    matinee_runtime::main(matinee_staff::staff_sign_in::function())
}
