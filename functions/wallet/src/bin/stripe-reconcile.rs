// `make generate` writes this file.
fn main() -> std::process::ExitCode {
    matinee_runtime::main(matinee_wallet::stripe_reconcile::function())
}
