fn main() -> std::process::ExitCode {
    highlander::main()
}
