// Much of a check is small allocations, which glibc and above all musl serve more slowly.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    plancheck::run(std::env::args_os())
}
