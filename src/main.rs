fn main() -> std::process::ExitCode {
    plumb::main()
}
