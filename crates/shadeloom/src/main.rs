fn main() -> std::process::ExitCode {
    shadeloom::commands::main()
}
