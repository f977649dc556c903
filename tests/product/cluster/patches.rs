//! Many patches on a cluster, whose workers get each merge from the coordinator.

use super::Cluster;
use crate::patches::test_of_four;

#[test]
fn options_give_the_games_of_one_machine() {
    let Some(cluster) = Cluster::start() else { return };
    let (_workers, command) = (["one", "two"].map(|name| cluster.mock_worker(name)), test_of_four("--patch P=60"));
    assert_eq!(cluster.summary(&format!("{command} --out run"))["sprt"]["verdict"], "H1");
    cluster.assert_same_games_as(&command);
}

#[cfg(unix)]
#[test]
fn branches_give_the_games_of_one_machine() {
    use crate::git_engines::repository::Repository;
    use crate::patches::branches::{add_branches, test_of};

    let Some(cluster) = Cluster::start().filter(|it| Repository::fill(&it.sandbox).is_some()) else { return };
    add_branches(&cluster.sandbox);
    let (_worker, command) = (cluster.worker("one", "--accept-binaries"), test_of("a b c d", "--together 3"));
    assert_eq!(cluster.summary(&format!("{command} --out run"))["sprt"]["verdict"], "H1");
    cluster.assert_same_games_as(&command);
}
