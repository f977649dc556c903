//! The standings, in three forms: fastchess's, cutechess-cli's, and fastchess's imitation of that.

use std::fmt::{self, Write};

use crate::chess::Limit;
use crate::cli::drop_in::grammar::Tool;
use crate::cli::drop_in::prepare::PreparedMatch;
use crate::journal::state::Standings;
use crate::stats::{Counts, Crosstable, Estimate, Sprt, Tally, Verdict, Wdl};
use crate::text::round_to_digits;

const SEPARATOR: &str = "--------------------------------------------------\n";
const MIN_NAME_WIDTH: usize = 25;

/// A number that prints as in C, where an undefined one is `nan`. Callers parse that, and would not parse `n/a`.
#[derive(Clone, Copy)]
struct CFloat(f64);

struct EloFigures {
    elo: CFloat,
    elo_error: CFloat,
    nelo: CFloat,
    nelo_error: CFloat,
    /// This field and the next two are percentages.
    los: CFloat,
    score: CFloat,
    draws: CFloat,
}

impl fmt::Display for CFloat {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_nan() { formatter.pad_integral(true, "", "nan") } else { self.0.fmt(formatter) }
    }
}

impl EloFigures {
    fn of(tally: Tally, evidence: Tally) -> Self {
        let (counts, score) = (tally.counts(), tally.games.score().unwrap_or(f64::NAN));
        let Estimate { elo, elo_error, nelo, nelo_error, los, .. } = Estimate::of(evidence.counts());
        // Where all samples are alike, a lead is infinitely many deviations.
        let infinite_lead = (score - 0.5) * f64::INFINITY;
        let is_exact = elo.is_some() && nelo.is_none();
        Self {
            elo: CFloat(elo.unwrap_or(infinite_lead)),
            elo_error: CFloat(elo_error.unwrap_or(if is_exact { 0.0 } else { f64::NAN })),
            nelo: CFloat(nelo.unwrap_or(infinite_lead)),
            nelo_error: CFloat(nelo_error.unwrap_or(f64::NAN)),
            los: CFloat(100.0 * los.unwrap_or(infinite_lead.clamp(0.0, 1.0))),
            score: CFloat(100.0 * score),
            draws: CFloat(100.0 * counts.draw_ratio().unwrap_or(f64::NAN)),
        }
    }
}

impl PreparedMatch {
    pub fn score_line(&self, table: &Crosstable, [first, second]: [usize; 2]) -> String {
        let games @ Wdl { wins, draws, losses } = table.tally(first, second).games;
        let (score, total) = (CFloat(games.score().unwrap_or(f64::NAN)), games.total());
        let [first, second] = [first, second].map(|player| self.name(player));
        format!("Score of {first} vs {second}: {wins} - {losses} - {draws}  [{score:.3}] {total}\n")
    }

    /// The counts are of all games, as callers add them up. Estimates leave out games that only repeat earlier ones.
    pub fn standings(&self, standings: &Standings) -> String {
        let (format, table, evidence) =
            (self.request.reporting.format, &standings.crosstable, standings.evidence(0, 1));
        let body = match (table.players(), format) {
            (2, Tool::Fastchess) => self.head_to_head(table.tally(0, 1), evidence),
            (2, Tool::Cutechess) => {
                let EloFigures { elo, elo_error, los, draws, .. } = EloFigures::of(table.tally(0, 1), evidence);
                let n = if self.request.tool == Tool::Cutechess { 1 } else { 2 };
                format!("Elo difference: {elo:.n$} +/- {elo_error:.n$}, LOS: {los:.n$} %, DrawRatio: {draws:.n$} %\n")
            }
            _ => self.ranking(table, &standings.all_evidence()),
        };
        let test = self.request.sprt.map(|sprt| self.test_line(sprt, evidence.counts())).unwrap_or_default();
        if format == Tool::Fastchess { [SEPARATOR, &body, &test, SEPARATOR].concat() } else { body + &test }
    }

    /// Returns the line that closes a test, if the tool prints one.
    pub fn verdict_line(&self, verdict: Verdict, has_repeats: bool) -> Option<String> {
        let bounds = bounds(self.request.sprt?);
        match (verdict, self.request.tool, self.request.reporting.format) {
            (Verdict::Undecided, ..) if has_repeats => {
                Some(format!("SPRT ({bounds}) inconclusive - out of openings\n"))
            }
            (Verdict::Undecided, ..) => Some(format!("SPRT ({bounds}) inconclusive - out of games\n")),
            (_, _, Tool::Fastchess) => Some(format!("SPRT ({bounds}) completed - {verdict} was accepted\n")),
            (_, Tool::Fastchess, Tool::Cutechess) => Some("Tournament finished\n".to_owned()),
            (_, Tool::Cutechess, Tool::Cutechess) => None,
        }
    }

    fn name(&self, player: usize) -> &str {
        &self.setup.engines[player].name
    }

    fn head_to_head(&self, tally: Tally, evidence: Tally) -> String {
        let EloFigures { elo, elo_error, nelo, nelo_error, los, score, draws: draw_ratio } =
            EloFigures::of(tally, evidence);
        let (games @ Wdl { wins, draws, losses }, pairs) = (tally.games, tally.pairs);
        let (mut pairs_ratio, mut pairs_line) = (String::new(), String::new());
        if let Counts::Pairs(cells @ [lost, behind, _, ahead, won]) = tally.counts() {
            let ratio = |above: u64, below: u64| CFloat(above as f64 / below as f64);
            pairs_ratio = format!(", PairsRatio: {:.2}", ratio(ahead + won, behind + lost));
            pairs_line = format!("Ptnml(0-2): {cells:?}, WL/DD Ratio: {:.2}\n", ratio(pairs.win_loss, pairs.draw_draw));
        }
        format!(
            "Results of {} vs {} ({}):\n\
             Elo: {elo:.2} +/- {elo_error:.2}, nElo: {nelo:.2} +/- {nelo_error:.2}\n\
             LOS: {los:.2} %, DrawRatio: {draw_ratio:.2} %{pairs_ratio}\n\
             Games: {}, Wins: {wins}, Losses: {losses}, Draws: {draws}, Points: {:.1} ({score:.2} %)\n\
             {pairs_line}",
            self.name(0),
            self.name(1),
            self.conditions(),
            games.total(),
            games.points(),
        )
    }

    /// Describes the engines' conditions, as in `10+0.1, 1t, 16MB - 32MB, book.epd`.
    fn conditions(&self) -> String {
        let both = |describe: &dyn Fn(usize) -> String| {
            let mut texts: Vec<_> = (0..2).map(describe).collect();
            texts.dedup();
            texts.join(" - ")
        };
        let option = |name, unit| {
            let value = |player: usize| self.setup.engines[player].value_of(name, &self.identities[player]);
            both(&|player| value(player).map_or("NULL".to_owned(), |value| format!("{value}{unit}")))
        };
        let limit = both(&|player| match self.setup.engines[player].limit.unwrap_or_default() {
            limit if limit.is_timed() => limit.pgn_tag(),
            Limit { depth: Some(depth), .. } => format!("{depth} plies"),
            limit => limit.to_string(),
        });
        let book = self.request.book.as_ref().map(|book| format!(", {}", book.name())).unwrap_or_default();
        format!("{limit}, {}, {}{book}", option("Threads", "t"), option("Hash", "MB"))
    }

    fn ranking(&self, table: &Crosstable, evidence: &Crosstable) -> String {
        let mut rows: Vec<_> = (0..table.players())
            .map(|player| (player, EloFigures::of(table.total(player), evidence.total(player))))
            .collect();
        let rank_by = |figures: &EloFigures| if figures.elo.0.is_nan() { f64::NEG_INFINITY } else { figures.elo.0 };
        rows.sort_by(|(_, one), (_, other)| rank_by(other).total_cmp(&rank_by(one)));
        let width = rows.iter().map(|&(player, _)| self.name(player).len()).fold(MIN_NAME_WIDTH, usize::max);
        let has_pairs_column = self.request.reporting.format == Tool::Fastchess;
        let last_column = |text: &str| if has_pairs_column { format!(" {text:>20}\n") } else { "\n".to_owned() };
        let titles = ["Elo", "+/-", "nElo", "+/-", "Games", "Score", "Draw"].map(|title| format!(" {title:>10}"));
        let mut text = format!("Rank {:<width$}{}{}", "Name", titles.concat(), last_column("Ptnml(0-2)"));
        for ((player, figures), rank) in rows.into_iter().zip(1..) {
            let EloFigures { elo, elo_error, nelo, nelo_error, score, draws, .. } = figures;
            let (name, Tally { games, pairs }) = (self.name(player), table.total(player));
            let is_paired = !self.goal.schedule.single_games;
            let _ = write!(
                text,
                "{rank:>4} {name:<width$} {elo:>10.2} {elo_error:>10.2} {nelo:>10.2} {nelo_error:>10.2} {:>10} \
                 {score:>9.1}% {draws:>9.1}%{}",
                games.total(),
                last_column(&if is_paired { format!("{:?}", pairs.pentanomial()) } else { String::new() }),
            );
        }
        text
    }

    fn test_line(&self, sprt: Sprt, counts: Counts) -> String {
        let status = sprt.status(counts);
        let (llr, lower, upper) = (status.llr, status.lower, status.upper);
        let progress = 100.0 * llr / if llr < 0.0 { -lower } else { upper };
        if self.request.reporting.format == Tool::Fastchess {
            return format!("LLR: {llr:.2} ({progress:.1}%) ({lower:.2}, {upper:.2}) {}\n", bounds(sprt));
        }
        let verdict = match status.verdict {
            Verdict::Undecided => String::new(),
            verdict => format!(" - {verdict} was accepted"),
        };
        let (llr, progress) = match self.request.tool {
            Tool::Fastchess => (format!("{llr:.2}"), progress.abs()),
            Tool::Cutechess => (round_to_digits(llr, 3).to_string(), progress),
        };
        format!("SPRT: llr {llr} ({progress:.1}%), lbound {lower:.2}, ubound {upper:.2}{verdict}\n")
    }
}

fn bounds(Sprt { elo0, elo1, .. }: Sprt) -> String {
    format!("[{elo0:.2}, {elo1:.2}]")
}
