//! Measures how long `report` and `texel` take over a large PGN file, beside any `--baseline`.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::managers::{Manager, baseline};
use crate::workspace::{Workspace, quantile};

const MATCH: &str = "match --engine cmd=builtin name=a nodes=100 --engine cmd=builtin name=b nodes=150 \
                     --games 500 --seed 1 --out run";
const COPIES: usize = 20;
const JOBS: [&str; 2] = ["report large.pgn --out out", "texel large.pgn --score-weight 1 --epochs 1 --out out"];

pub fn pgn(workspace: &Workspace, others: &[Manager], rounds: usize) -> Result<()> {
    workspace.clear()?;
    workspace.measure(&mut workspace.command(&workspace.highlander, MATCH)?)?;
    let games = fs::read(workspace.path("run/games.pgn"))?.repeat(COPIES);
    let baseline = baseline(others);
    println!("\nA PGN file of {} MB", games.len() / 1_000_000);
    for job in JOBS {
        let measure = |program: &Path| -> Result<f64> {
            workspace.clear()?;
            fs::write(workspace.path("large.pgn"), &games)?;
            Ok(workspace.measure(&mut workspace.command(program, job)?)?.seconds)
        };
        let (mut seconds, mut ratios) = (Vec::new(), Vec::new());
        for _ in 0..rounds {
            let own = measure(&workspace.highlander)?;
            seconds.push(own);
            ratios.extend(baseline.map(|baseline| measure(baseline)).transpose()?.map(|other| other / own));
        }
        println!("{job}: {:.2} s", quantile(&seconds, 0.5));
        if !ratios.is_empty() {
            let [median, least, most] = [0.5, 0.0, 1.0].map(|share| quantile(&ratios, share));
            println!("Times as fast as the baseline: {median:.2} ({least:.2}–{most:.2})");
        }
    }
    Ok(())
}
