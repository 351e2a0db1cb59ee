//! The plugin's binary, run by hand.

use std::process::Command;

fn run(arguments: &[&str]) -> std::io::Result<String> {
    let output =
        Command::new(env!("CARGO_BIN_EXE_pulumi-resource-gcpcerts")).args(arguments).output()?;
    assert!(output.status.success());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[test]
fn it_says_what_it_is() {
    assert!(run(&[]).unwrap().contains("is a Pulumi plugin"));
    assert_eq!(run(&["--help"]).unwrap(), run(&[]).unwrap());
    assert_eq!(run(&["--version"]).unwrap().trim(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn the_committed_schema_is_current() {
    let is_current = run(&["--schema"]).unwrap() == include_str!("../../schema.json");
    assert!(is_current, "schema.json is stale: run `make generate`");
}
