//! Each case of the corpus is a test, so adding one needs no Rust.

use std::path::Path;
use std::process::Command;

fn case(file: &Path) -> datatest_stable::Result<()> {
    let name = file
        .parent()
        .ok_or("a case is a folder")?
        .strip_prefix("corpus")?;
    let output = Command::new(env!("CARGO_BIN_EXE_plancheck"))
        .args(["corpus", "run"])
        .arg(name)
        .output()?;
    let said = String::from_utf8([output.stdout, output.stderr].concat())?;
    assert!(
        output.status.success() && said.starts_with("1 passed"),
        "{said}"
    );
    Ok(())
}

datatest_stable::harness! {
    { test = case, root = "corpus", pattern = r"case\.toml$" },
}
