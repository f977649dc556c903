fn main() -> std::process::ExitCode {
    highlander::cli::main()
}
