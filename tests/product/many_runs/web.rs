//! A running `highlander serve`, and requests to it that are sent exactly as they are written.

use std::fs::File;
use std::io::{Read, Write};
use std::net::TcpStream;

use crate::harness::{HIGHLANDER, Running, Sandbox, wait_until};

pub struct Site {
    pub url: String,
    pub port: u16,
    /// The path of the index, which holds any token.
    pub root: String,
    pub process: Running,
}

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Site {
    pub fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let stdout = File::create(sandbox.path("url")).unwrap();
        let process = Running::of(sandbox.command(HIGHLANDER, &format!("serve {arguments}")).stdout(stdout));
        wait_until("the URL is printed", || sandbox.read("url").ends_with('\n'));
        let url = sandbox.read("url").trim_end().to_owned();
        let (host, path) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
        let (port, root) = (host.rsplit(':').next().unwrap().parse().unwrap(), format!("/{path}"));
        Self { url, port, root, process }
    }

    /// `path` is relative to the index.
    pub fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {}{path}", self.root), "Host: localhost\r\n")
    }

    /// HTTP/1.0 has the body sent in one piece.
    pub fn send(&self, method_and_path: &str, headers: &str) -> Reply {
        let (mut stream, mut reply) = (TcpStream::connect(("127.0.0.1", self.port)).unwrap(), String::new());
        stream.write_all(format!("{method_and_path} HTTP/1.0\r\n{headers}\r\n").as_bytes()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        Reply { status: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() }
    }
}
