//! `data` on a cluster, whose workers are sent each random opening.

use super::Cluster;
use crate::data::data_by_mock;

#[test]
fn workers_give_the_data_of_one_machine() {
    let Some(cluster) = Cluster::start() else { return };
    let _workers = ["one", "two"].map(|name| cluster.mock_worker(name));
    let command = |name: &str| data_by_mock("", &format!("--chess960 --max-score 50 --positions 3000 --out {name}"));
    let (summary, sandbox) = (cluster.summary(&command("a.txt --folder run")), &cluster.sandbox);
    assert!(summary["lopsided"].as_u64() > Some(0) && summary["warnings"] == serde_json::json!([]));
    assert_eq!(sandbox.summary("report run")["workers"], summary["workers"]);
    sandbox.summary(&command("local.txt"));
    assert!(sandbox.read("a.txt") == sandbox.read("local.txt"));
}
