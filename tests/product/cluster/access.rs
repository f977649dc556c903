//! Logins, permissions and TLS.

use std::fs;
use std::future::ready;

use async_nats::ConnectOptions;
use futures_util::StreamExt;

use super::server::password;
use super::{Cluster, WORKER_TIMEOUT, match_of_two};
use crate::harness::{HIGHLANDER, Running, installed};

#[test]
fn a_wrong_password_and_an_unreachable_server_are_named() {
    let Some(mut cluster) = Cluster::start() else { return };
    let url = cluster.server.url("worker").replace(&password("worker"), "hunter2");
    let commands = [format!("{} --out run", match_of_two("", 2)), "worker".to_owned()];
    for cause in ["refused the login", "cannot reach the NATS server"] {
        for command in &commands {
            let finished = cluster.sandbox.run(&format!("{command} --cluster {url}")).exits(2).says(cause);
            assert!(!finished.stderr.contains("hunter2") && !cluster.sandbox.path("run").exists());
        }
        cluster.server.kill();
    }
}

#[test]
fn a_missing_permission_is_named() {
    let without_pulls = |text: &str| text.replace("\"$JS.API.CONSUMER.MSG.NEXT.*.workers\"", "");
    let Some(cluster) = Cluster::with_configuration(|_, configuration| without_pulls(configuration)) else { return };
    let as_worker = format!("{} --cluster {}", match_of_two("", 2), cluster.server.url("worker"));
    cluster.sandbox.run(&as_worker).exits(2).says("this login lacks a permission");

    let _run = cluster.sandbox.start(&cluster.on_cluster(&match_of_two("", 2)));
    let worker = cluster.sandbox.run(&format!("worker --allow ./mock --cluster {}", cluster.server.url("worker")));
    worker.exits(1).says("this login lacks a permission").says("CONSUMER.MSG.NEXT");
}

#[test]
fn no_login_reaches_a_file_or_a_message() {
    let Some(cluster) = Cluster::start() else { return };
    let sandbox = &cluster.sandbox;
    let mut worker =
        sandbox.command(HIGHLANDER, &format!("worker --allow ./mock --cluster 127.0.0.1:{}", cluster.server.port));
    let _worker = Running::of(worker.env("NATS_USER", "worker").env("NATS_PASSWORD", password("worker")));
    let finished = sandbox.run(&cluster.on_cluster(&format!("{} --out run", match_of_two("", 2)))).exits(0);
    assert!(sandbox.read("run/report.html").contains("--cluster nats://127.0.0.1"));
    let files =
        fs::read_dir(sandbox.path("run")).unwrap().map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    assert!(files.chain([finished.stdout, finished.stderr]).all(|text| !text.contains(&password("coordinator"))));
}

#[cfg(target_os = "linux")]
#[test]
fn tls_works_with_a_private_authority_and_only_with_that() {
    let Some(openssl) = installed("openssl") else { return };
    let with_tls = |sandbox: &crate::harness::Sandbox, configuration: &str| {
        let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
        let server = "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        for (name, more) in [("ca", ""), ("server", server)] {
            let arguments = format!("{request} -subj /CN={name} -keyout {name}.key -out {name}.pem {more}");
            Running::of(&mut sandbox.command(&openssl, &arguments)).wait().exits(0);
        }
        let (certificate, key) = (sandbox.path("server.pem"), sandbox.path("server.key"));
        format!("{configuration}\ntls {{ cert_file: {certificate:?}, key_file: {key:?}, timeout: 60 }}\n")
    };
    let Some(cluster) = Cluster::with_configuration(with_tls) else { return };
    let flags = |user: &str| {
        cluster.sandbox.write(user, format!("{user}:{}\n", password(user)));
        format!("--cluster tls://127.0.0.1:{} --credentials {user}", cluster.server.port)
    };
    let worker = format!("worker --allow ./mock {}", flags("worker"));
    cluster.sandbox.run(&worker).exits(2).says("--tls-ca");
    let _worker = cluster.sandbox.start(&format!("{worker} --tls-ca ca.pem"));
    let command = format!("{} {} --tls-ca ca.pem {WORKER_TIMEOUT}", match_of_two("", 2), flags("coordinator"));
    assert_eq!(cluster.sandbox.summary(&command)["workers"][0]["games"], 2);
}

/// Servers from 2.14 on can put a domain and an account before the stream's name. Older ones judge the subjects alike.
#[tokio::test]
async fn a_worker_may_acknowledge_in_both_forms_but_not_change_a_queue() {
    let Some(cluster) = Cluster::start() else { return };
    let connect = async |user: &str| {
        let login = ConnectOptions::with_user_and_password(user.to_owned(), password(user));
        login.connect(cluster.server.url(user)).await.unwrap()
    };
    let (coordinator, worker) = (connect("coordinator").await, connect("worker").await);
    let mut heard = coordinator.subscribe(">").await.unwrap();
    coordinator.publish("subscribed", "".into()).await.unwrap();
    while heard.next().await.unwrap().subject.as_str() != "subscribed" {}

    let allowed = ["$JS.ACK.QUEUE.workers.1.2.3.4.5", "$JS.ACK._.ACCOUNT.QUEUE.workers.1.2.3.4.5"];
    let denied = ["$JS.API.CONSUMER.CREATE.QUEUE", "$JS.API.CONSUMER.DELETE.QUEUE.workers", "highlander.batch.run"];
    let last = "highlander.report.run.last";
    for subject in allowed.into_iter().chain(denied).chain([last]) {
        worker.publish(subject, "".into()).await.unwrap();
    }
    let subjects = heard.map(|message| message.subject.to_string()).take_while(|subject| ready(subject != last));
    assert_eq!(subjects.collect::<Vec<_>>().await, allowed);
}
