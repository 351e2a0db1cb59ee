//! The plugin's entry point.

use std::io::{self, Write};
use std::net::TcpListener;
use std::process::ExitCode;

const HELP: &str = "\
pulumi-resource-gcpcerts is a Pulumi plugin: the provider for Google Cloud Certificate Manager.
Pulumi starts it when a program uses the pulumi_gcpcerts (Python) or pulumi-gcpcerts (Node.js)
package. Put it on PATH, or install it with `pulumi plugin install`.

Usage: pulumi-resource-gcpcerts [OPTION | ENGINE_ADDRESS]

  --help     Print this text
  --version  Print the version
  --schema   Print the package's schema
  --serve    Print a port and serve on it, for PULUMI_DEBUG_PROVIDERS=gcpcerts:PORT
";

fn main() -> ExitCode {
    let arguments: Vec<_> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let has = |flags: &[&str]| arguments.iter().any(|word| flags.contains(&word.as_str()));
    // The engine passes flags of its own, then its address.
    let engine = arguments.last().filter(|word| word.contains(':') && !word.starts_with('-'));
    let outcome = if has(&["--version", "-V"]) {
        writeln!(io::stdout(), env!("CARGO_PKG_VERSION"))
    } else if has(&["--schema"]) {
        io::stdout().write_all(gcpcerts::schema().as_bytes())
    } else if has(&["--help", "-h"]) || (engine.is_none() && !has(&["--serve"])) {
        io::stdout().write_all(HELP.as_bytes())
    } else {
        run(engine.map(String::as_str))
    };
    outcome.map_or_else(
        |error| {
            let _ = writeln!(io::stderr(), "pulumi-resource-gcpcerts: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// The port goes out before anything else is set up; the engine's first call waits in the backlog.
fn run(engine: Option<&str>) -> io::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    writeln!(io::stdout(), "{}", listener.local_addr()?.port())?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(gcpcerts::serve(listener, engine))
}
