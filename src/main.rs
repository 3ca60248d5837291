//! The `sinew` program.

fn main() -> std::process::ExitCode {
    sinew::cli::main()
}
