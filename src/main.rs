fn main() -> std::process::ExitCode {
    plancheck::run(std::env::args_os())
}
