//! What `serve` answers, and what it refuses.

use regex::Regex;

use super::web::Site;
use super::{SHORT_MATCH, endless_match, killed_run, start_until};
use crate::harness::{SHORT_GAMES, Sandbox, Signal, mock, wait_until};

#[test]
fn it_serves_the_files_of_the_runs_and_the_index_that_report_writes() {
    let sandbox = Sandbox::new();
    let site = Site::start(&sandbox, "");
    assert!(site.url.starts_with("http://127.0.0.1:") && site.get("").body.contains("<h1>0 runs"));
    let faulty = mock("a", "fault=exit at=2");
    sandbox.summary(&format!("match {faulty} ./mock {SHORT_GAMES} --games 2 --out 'results/a b/ü'"));
    let before = sandbox.fingerprint("results");
    for (file, kind) in [
        ("report.html", "text/html"),
        ("summary.json", "application/json"),
        ("games.csv", "text/csv"),
        ("standings.csv", "text/csv"),
        ("games.pgn", "application/x-chess-pgn"),
        ("faults/game-1.txt", "text/plain"),
    ] {
        let reply = site.get(&format!("a%20b/%C3%BC/{file}"));
        assert_eq!((reply.status, reply.body), (200, sandbox.read(&format!("results/a b/ü/{file}"))), "{file}");
        assert!([kind, "nosniff", "default-src 'none'"].iter().all(|it| reply.head.contains(it)), "{}", reply.head);
    }
    for method in ["POST", "PUT", "DELETE"] {
        assert_eq!(site.send(&format!("{method} /a%20b/%C3%BC/games.csv"), "Host: localhost\r\n").status, 405);
    }
    let served = site.get("").body;
    assert_eq!(sandbox.fingerprint("results"), before);

    sandbox.run("report results").exits(0);
    let live_parts = Regex::new(r#"as of [^<]*|<meta http-equiv="refresh"[^>]*>"#).unwrap();
    assert_eq!(live_parts.replace_all(&served, ""), live_parts.replace_all(&sandbox.read("results/index.html"), ""));
    site.process.signal(Signal::INT);
    site.process.wait().exits(130);
}

#[test]
fn its_pages_follow_a_run_from_waiting_to_playing_to_its_kill() {
    let sandbox = Sandbox::new();
    let first = start_until(&sandbox, &endless_match("--queue"), "elsewhere", "running");
    let second = start_until(&sandbox, &endless_match("--queue"), "runs/one", "waiting");
    let site = Site::start(&sandbox, "runs --listen 0");
    let both_show = |text: &str| ["", "one/report.html"].iter().all(|page| site.get(page).body.contains(text));
    assert!(both_show("status waiting"));
    drop(first);
    wait_until("the time left is shown", || both_show("status running") && both_show(" left</small>"));
    drop(second);
    let before = sandbox.fingerprint("runs");
    assert!(both_show("status killed") && !site.get("one/report.html").body.contains("refresh"));
    assert!(site.get("one/summary.json").body.contains(r#""status": "interrupted""#));
    assert_eq!(sandbox.fingerprint("runs"), before);
}

#[test]
fn on_loopback_it_answers_only_under_the_names_of_this_machine() {
    let sandbox = Sandbox::new();
    let site = Site::start(&sandbox, "--listen localhost:0");
    for host in ["localhost", "LocalHost:1", "127.0.0.1:8464", "[::1]:80"] {
        assert_eq!(site.send("GET /", &format!("Host: {host}\r\n")).status, 200, "{host}");
    }
    for host in ["example.com", "localhost.example.com", "127.0.0.1.example.com:80", "a@localhost", "0.0.0.0", ""] {
        assert_eq!(site.send("GET /", &format!("Host: {host}\r\n")).status, 403, "{host}");
    }
    assert_eq!(site.send("GET /", "").status, 403);
    assert_eq!(site.send("GET /", "Host: localhost\r\nHost: example.com\r\n").status, 403);
    assert_eq!(site.send("GET http://example.com/", "Host: localhost\r\n").status, 403);
}

#[test]
fn off_loopback_nothing_is_served_without_the_token() {
    let sandbox = Sandbox::new();
    sandbox.summary(&format!("{SHORT_MATCH} --out results/one"));
    let [site, other] = [(); 2].map(|()| Site::start(&sandbox, "--listen 0.0.0.0:0"));
    assert!(site.root.len() == 34 && site.root != other.root);
    for file in ["", "one/games.pgn"] {
        assert_eq!(site.send(&format!("GET {}{file}", site.root), "Host: desktop.example\r\n").status, 200);
        for root in ["/", &other.root, &format!("{}/", &site.root[..32]), &format!("/x/..{}", site.root)] {
            let reply = site.send(&format!("GET {root}{file}"), "Host: localhost\r\n");
            assert!(reply.status == 403 && !reply.body.contains(&site.root[1..33]), "{root}{file}");
        }
    }
}

#[test]
fn no_path_link_or_encoding_reaches_another_file() {
    let sandbox = Sandbox::new();
    killed_run(&sandbox, "runs/killed");
    sandbox.summary(&format!("{SHORT_MATCH} --out runs/one"));
    sandbox.summary(&format!("{SHORT_MATCH} --note SECRET --out outside"));
    for file in "secret games.csv runs/games.csv runs/index.html runs/one/notes.txt runs/one/games.kept-1.csv \
        runs/no-run/games.csv private/game-1.txt runs/killed/faults/notes.txt"
        .split_whitespace()
    {
        sandbox.write(file, "SECRET");
    }
    ["games.csv", "games.pgn", "standings.csv"].iter().for_each(|file| sandbox.remove(&format!("runs/one/{file}")));
    std::fs::hard_link(sandbox.path("secret"), sandbox.path("runs/one/standings.csv")).unwrap();
    #[cfg(unix)]
    sandbox
        .shell(
            "ln -s ../outside runs/linked; cd runs/one; ln -s ../../private faults; mkfifo games.pgn
            ln -s ../../secret games.csv; ln -sf ../../secret report.html",
        )
        .exits(0);
    let (site, secret) = (Site::start(&sandbox, "runs --listen 0"), sandbox.path("games.csv").display().to_string());
    let paths = "one/journal.jsonl one/moves.jsonl one/exported.json one/notes.txt one/games.kept-1.csv one one/ \
        games.csv no-run/games.csv ../games.csv ../outside/summary.json one/../../games.csv %2e%2e/games.csv \
        one/..%2f..%2fgames.csv ..%5cgames.csv %252e%252e/games.csv %c0%ae%c0%ae/games.csv one/notes.txt%00games.csv \
        linked/summary.json one/games.csv one/games.pgn one/faults/game-1.txt killed/faults/notes.txt \
        killed/faults/game-1/../../journal.jsonl killed/faults/game-..%2f..%2f1.txt one/best.toml";
    for path in paths.split_whitespace().chain([secret.as_str(), &secret.replace('/', "%2f")]) {
        assert_eq!(site.get(path).status, 404, "{path}");
    }
    for path in ["", "index.html", "one/report.html", "one/standings.csv"] {
        let reply = site.get(path);
        assert!(reply.status == 200 && !reply.body.contains("SECRET"), "{path}");
    }
}

#[test]
fn a_bad_address_or_folder_is_refused_and_the_default_port_may_be_taken() {
    let sandbox = Sandbox::new();
    let [site, other] = [(); 2].map(|()| Site::start(&sandbox, ""));
    assert_ne!(site.port, other.port);
    sandbox.run(&format!("serve --listen {}", site.port)).exits(2).says("give --listen another address or port");
    sandbox.run("serve --listen 127.0.0.1:http").exits(2).says("is not an address");
    sandbox.run("serve missing").exits(2).says("missing is not a folder");
}
