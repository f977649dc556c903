//! Whose side a file's labels are from, and their units. Tools differ in both and their files do not say, so what a
//! format suggests is checked against the material on the board.

use anyhow::{Result, ensure};
use shakmaty::{ByColor, Chess, Color, Position};

use crate::chess::data::MATE_CENTIPAWNS;

/// A few games may all go against the material, so labels are refused for that only in this many.
const MIN_GAMES_TO_REFUSE: usize = 20;

/// A position with its labels as they are written.
pub struct Sample {
    pub position: Chess,
    pub line: u64,
    pub starts_game: bool,
    pub result: Option<WrittenResult>,
    pub score: Option<WrittenScore>,
    /// The score of the opponent's search one move before.
    pub previous_score: Option<WrittenScore>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WrittenResult {
    /// White's points by a result that names the winner, such as `1-0` or `Black`.
    Named(f32),
    Number(f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WrittenScore {
    pub value: f32,
    /// Whether the format has it from the side of the engine that searched, and not from White's.
    pub is_for_mover: bool,
}

/// A position's result and score from White's side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Labels {
    pub points: Option<f32>,
    pub centipawns: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Convention {
    /// Whether the number in the usual place of the result is the score, and the other way round.
    swaps_columns: bool,
    /// The numbers for a loss and for a win.
    result_range: [f32; 2],
    has_results_for_mover: bool,
    /// Whether scores are from the other side than their format has them.
    flips_scores: bool,
    /// The centipawns that a score of 1 stands for.
    score_unit: f32,
}

impl Convention {
    pub const AS_WRITTEN: Self = Self {
        swaps_columns: false,
        result_range: [0.0, 1.0],
        has_results_for_mover: false,
        flips_scores: false,
        score_unit: 1.0,
    };

    /// Fails for a number that is no result.
    pub fn labels(&self, sample: &Sample) -> Result<Labels> {
        let (turn, [loss, win]) = (sample.position.turn(), self.result_range);
        let points = match self.columns(sample).0 {
            None => None,
            Some(WrittenResult::Named(points)) => Some(points),
            Some(WrittenResult::Number(number)) => {
                // Only results from 0 to 1 may be chances of winning.
                let is_result = (loss..=win).contains(&number) && (win - loss == 1.0 || number.fract() == 0.0);
                ensure!(is_result, "{number} is no result, as a loss is {loss} here and a win {win}");
                let points = (number - loss) / (win - loss);
                Some(if self.has_results_for_mover && turn.is_black() { 1.0 - points } else { points })
            }
        };
        // A search overrates the side that runs it, so the opponent's score of the same line is averaged in.
        let (own, previous) = self.scores(sample);
        Ok(Labels { points, centipawns: own.map(|own| previous.map_or(own, |previous| 0.5 * (own + previous))) })
    }

    fn columns(&self, Sample { result, score, .. }: &Sample) -> (Option<WrittenResult>, Option<WrittenScore>) {
        match *result {
            Some(WrittenResult::Number(value)) if self.swaps_columns => {
                (score.map(|it| WrittenResult::Number(it.value)), Some(WrittenScore { value, is_for_mover: false }))
            }
            _ => (*result, *score),
        }
    }

    /// The sample's own score and the previous one, in centipawns for White.
    fn scores(&self, sample: &Sample) -> (Option<f32>, Option<f32>) {
        let for_white = |score: Option<WrittenScore>, mover: Color| {
            let WrittenScore { value, is_for_mover } = score?;
            let sign = if is_for_mover != self.flips_scores && mover.is_black() { -1.0 } else { 1.0 };
            Some(sign * value * self.score_unit).filter(|centipawns| centipawns.abs() < MATE_CENTIPAWNS.into())
        };
        let turn = sample.position.turn();
        (for_white(self.columns(sample).1, turn), for_white(sample.previous_score, !turn))
    }

    /// Changes what the samples clearly contradict, and keeps the rest. Fails if no reading fits them.
    pub fn revise(&mut self, samples: &[Sample]) -> Result<()> {
        let pawns: Vec<f32> = samples.iter().map(|sample| material_for_white(&sample.position)).collect();
        let may_refuse = samples.iter().filter(|sample| sample.starts_game).count() >= MIN_GAMES_TO_REFUSE;
        self.revise_columns(samples);
        self.revise_result_range(samples);
        self.revise_score_unit(samples, &pawns);

        let mut scores = Agreement::default();
        for (sample, &pawns) in samples.iter().zip(&pawns) {
            let (Some(own), previous) = self.scores(sample) else { continue };
            scores.add(sample.position.turn(), clear_score(own) * pawns);
            // Of two scores in a row one is Black's, so they disagree if Black's are read from the wrong side.
            scores.add(Color::Black, clear_score(own) * previous.map_or(0.0, clear_score));
        }
        ensure!(!(may_refuse && scores.is_reversed()), contradiction("scores"));
        self.flips_scores ^= scores.needs_other_side(1.5);

        let mut results = Agreement::default();
        for (sample, &pawns) in samples.iter().zip(&pawns) {
            if let Some(WrittenResult::Number(_)) = self.columns(sample).0
                && let Ok(Labels { points: Some(points), centipawns }) = self.labels(sample)
            {
                results.add(sample.position.turn(), (points - 0.5) * centipawns.map_or(pawns, clear_score));
            }
        }
        ensure!(!(may_refuse && results.is_reversed()), contradiction("results"));
        self.has_results_for_mover ^= results.needs_other_side(3.0);
        Ok(())
    }

    /// One file may hold the games of several managers. A game's scores are from the other side if its two players
    /// nearly always seem to claim a clear lead at once.
    pub fn for_game(self, game: &[Sample]) -> Self {
        let pairs = game.iter().filter(|sample| sample.previous_score.is_some()).filter_map(|sample| {
            let (own, previous) = self.scores(sample);
            own.zip(previous).filter(|(own, previous)| own.abs().min(previous.abs()) >= 150.0)
        });
        let (all, opposed) =
            pairs.fold((0, 0), |(all, opposed), (own, previous)| (all + 1, opposed + u32::from(own * previous < 0.0)));
        Self { flips_scores: self.flips_scores ^ (opposed >= 3 && 10 * opposed >= 9 * all), ..self }
    }

    fn result_numbers(self, samples: &[Sample]) -> impl Iterator<Item = f32> + Clone {
        samples.iter().filter_map(move |sample| match self.columns(sample).0? {
            WrittenResult::Number(number) => Some(number),
            WrittenResult::Named(_) => None,
        })
    }

    /// A column holds scores if most of its numbers are no plain result, and many could not be a chance of winning.
    fn revise_columns(&mut self, samples: &[Sample]) {
        let numbers = self.result_numbers(samples);
        let odd = numbers.clone().filter(|number| ![-1.0, 0.0, 0.5, 1.0, 2.0].contains(number));
        let (all, impossible) = (numbers.count(), odd.clone().filter(|it| !(0.0..=1.0).contains(it)).count());
        self.swaps_columns ^= impossible >= 8 && 4 * impossible > all && 2 * odd.count() > all;
    }

    /// Each range has a number that the others lack. A stray one among many results changes nothing.
    fn revise_result_range(&mut self, samples: &[Sample]) {
        let numbers = self.result_numbers(samples);
        let ranges = [(-1.0, [-1.0, 1.0]), (2.0, [0.0, 2.0]), (0.5, [0.0, 1.0])];
        let counts = ranges.map(|(telling, range)| (numbers.clone().filter(|&it| it == telling).count(), range));
        if let Some((count, range)) = counts.into_iter().max_by_key(|&(count, _)| count)
            && 20 * count > numbers.filter(|&number| number != 1.0).count()
            && range != self.result_range
        {
            // Results of 0, 1 and 2 are c-chess-cli's, which writes both labels for the side to move.
            let is_for_mover = range == [0.0, 2.0];
            (self.result_range, self.has_results_for_mover, self.flips_scores) = (range, is_for_mover, is_for_mover);
        }
    }

    /// Where one side is well ahead, a pawn of its lead is worth about 100 centipawns, and never nearly always under 10
    /// or over 2,000.
    fn revise_score_unit(&mut self, samples: &[Sample], pawns: &[f32]) {
        let (mut all, mut too_low, mut too_high) = (0, 0, 0);
        for (sample, pawns) in samples.iter().zip(pawns).filter(|(_, pawns)| pawns.abs() >= 2.0) {
            let Some(score) = self.columns(sample).1.filter(|score| score.value != 0.0) else { continue };
            let per_pawn = (score.value * self.score_unit / pawns).abs();
            (all, too_low) = (all + 1, too_low + usize::from(per_pawn < 10.0));
            too_high += usize::from(per_pawn > 2000.0);
        }
        match [too_low, too_high].map(|count| count >= 3 && 10 * count >= 9 * all) {
            [true, _] => self.score_unit = if self.score_unit < 1.0 { 1.0 } else { 100.0 },
            [_, true] => self.score_unit = if self.score_unit > 1.0 { 1.0 } else { 0.01 },
            _ => {}
        }
    }

    /// Says how the samples are read, as far as that is not as their format suggests.
    pub fn describe(&self, samples: &[Sample]) -> String {
        let score = samples.iter().find_map(|sample| self.columns(sample).1);
        let side =
            score.filter(|_| self.flips_scores).map(|it| if it.is_for_mover { "White" } else { "the side to move" });
        let [loss, win] = self.result_range;
        let parts = [
            self.swaps_columns.then(|| "the number in the usual place of the result is the score".to_owned()),
            ([loss, win] != [0.0, 1.0]).then(|| format!("{loss} is a loss and {win} a win")),
            self.has_results_for_mover.then(|| "results are for the side to move".to_owned()),
            side.map(|side| format!("scores are for {side}")),
            (self.score_unit > 1.0).then(|| "scores are in pawns".to_owned()),
            (self.score_unit < 1.0).then(|| "scores are in centipawns".to_owned()),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        if parts.is_empty() { "labels are as their format has them".to_owned() } else { parts.join(", ") }
    }
}

/// For each side to move, how many labels were compared with other evidence, and by how many the agreeing ones lead.
#[derive(Default)]
struct Agreement(ByColor<(f32, f32)>);

impl Agreement {
    /// The product of a label and the evidence is positive if they agree, and zero if either says nothing.
    fn add(&mut self, turn: Color, product: f32) {
        if product != 0.0 {
            let (count, lead) = &mut self.0[turn];
            (*count, *lead) = (*count + 1.0, *lead + product.signum());
        }
    }

    /// With White to move, White's side and the mover's are the same, so those positions show what agreement to expect.
    /// Black's must disagree by so many standard deviations of a coin's tosses.
    fn needs_other_side(&self, deviations: f32) -> bool {
        let ((_, white_lead), (count, lead)) = (self.0.white, self.0.black);
        white_lead >= 0.0 && -lead > (deviations * count.sqrt()).max(count / 5.0)
    }

    fn is_reversed(&self) -> bool {
        let (count, lead) = self.0.white;
        -lead > (3.0 * count.sqrt()).max(count / 2.0)
    }
}

fn contradiction(labels: &str) -> String {
    format!("the {labels} mostly favour the side that is behind: write them for White or for the side to move")
}

/// A score near zero may have either sign.
fn clear_score(centipawns: f32) -> f32 {
    if centipawns.abs() >= 50.0 { centipawns } else { 0.0 }
}

fn material_for_white(position: &Chess) -> f32 {
    let board = position.board();
    let kinds = [(board.pawns(), 1), (board.knights() | board.bishops(), 3), (board.rooks(), 5), (board.queens(), 9)];
    let worth = |color| kinds.iter().map(|&(men, pawns)| pawns * (men & board.by_color(color)).count()).sum::<usize>();
    worth(Color::White) as f32 - worth(Color::Black) as f32
}
