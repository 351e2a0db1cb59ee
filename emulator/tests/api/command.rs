use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

const BINARY: &str = env!("CARGO_BIN_EXE_gcpcerts-emulator");

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// Everything that the server sends before it closes the connection.
fn exchange(port: u16, request: &str, body: &str) -> String {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    let headers = "Host: localhost\r\nAuthorization: Bearer sesame\r\nConnection: close";
    let length = body.len();
    write!(stream, "{request} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}")
        .unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn it_prints_its_port_serves_and_drops_connections() {
    let arguments =
        ["--port", "0", "--token", "sesame", "--server-label", "a=b", "--drop-empty-labels"];
    let mut server =
        Server(Command::new(BINARY).args(arguments).stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
    let port = lines.next().unwrap().unwrap().parse().unwrap();

    let settings = exchange(port, "GET /emulator/settings", "");
    assert!(settings.contains(r#""serverLabels":{"a":"b"}"#));
    assert!(settings.contains(r#""dropEmptyLabels":true"#));
    exchange(port, "POST /emulator/faults", r#"{"kind": "drop"}"#);
    assert_eq!(exchange(port, "GET /v3/projects/demo", ""), "");
    assert!(exchange(port, "GET /v3/projects/demo", "").starts_with("HTTP/1.1 200"));
}

#[test]
fn it_answers_help_and_version() {
    for (flag, text) in [("--help", "--operation-ms"), ("--version", env!("CARGO_PKG_VERSION"))] {
        let output = Command::new(BINARY).arg(flag).output().unwrap();
        assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains(text));
    }
}
