//! Principal variation search: fail-soft alpha-beta that tries to refute every move after the first cheaply.

use shakmaty::{Move, Position};

use super::depth::Singularity;
use super::picker::{Picker, Quiets};
use super::pruning::Verdict;
use super::score::{self, DRAW, INFINITE, MAX_PLY, Window};
use super::table::{Bound, Entry};
use super::{Search, Stopped};
use crate::engines::chess::board::{Node, PackedMove, is_noisy};

/// What the parent expects of a node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    /// An exact score and a line.
    Principal,
    /// One move will reach beta.
    Cut,
    /// No move will exceed alpha.
    All,
}

impl Expected {
    pub fn of_first_child(self) -> Self {
        match self {
            Self::Principal => Self::Principal,
            Self::Cut => Self::All,
            Self::All => Self::Cut,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Request {
    pub ply: usize,
    pub depth: i32,
    pub window: Window,
    pub expected: Expected,
    /// A move to leave out, to learn how good the others are.
    pub excluded: Option<Move>,
}

impl Request {
    pub fn new(ply: usize, depth: i32, window: Window, expected: Expected) -> Self {
        Self { ply, depth, window, expected, excluded: None }
    }

    pub fn is_principal(&self) -> bool {
        self.expected == Expected::Principal
    }
}

/// What is known of a node before any of its moves is searched.
pub struct Survey {
    pub entry: Option<Entry>,
    pub known_best: Option<Move>,
    pub raw_eval: i32,
    /// The corrected static evaluation; none in check.
    pub eval: Option<i32>,
    /// Whether that is higher than at this side's previous turn.
    pub improving: bool,
}

/// A move whose turn has come.
pub struct Candidate {
    pub played: Move,
    /// From 1.
    pub rank: i32,
    pub history: i32,
}

impl Search<'_> {
    pub(super) fn negamax(&mut self, node: &Node, mut request: Request) -> Result<i32, Stopped> {
        let ply = request.ply;
        let in_check = node.position.is_check();
        request.depth = self.extend_check(&request, in_check);
        if request.depth <= 0 || ply >= MAX_PLY {
            return self.quiesce(node, ply, request.window, request.is_principal());
        }
        self.frames[ply].line.clear();
        if ply > 0 {
            if self.is_draw(node, ply) {
                return Ok(DRAW);
            }
            // No line from here beats a mate that is already nearer.
            request.window.alpha = request.window.alpha.max(score::mated_at(ply));
            request.window.beta = request.window.beta.min(-score::mated_at(ply + 1));
            if request.window.alpha >= request.window.beta {
                return Ok(request.window.alpha);
            }
        }
        let entry = if request.excluded.is_none() { self.recall(node, ply) } else { None };
        // Near the fifty-move limit a stored score may belong to the same position with time to spare.
        let trusted = !request.is_principal() && node.position.halfmoves() < 90;
        if let Some(entry) =
            entry.filter(|entry| trusted && entry.depth >= request.depth && entry.settles(request.window))
        {
            return Ok(entry.score);
        }

        let survey = self.survey(node, ply, entry, in_check);
        request.depth += self.hindsight(&request, &survey);
        if let Some(score) = self.prune_node(node, &request, &survey)? {
            return Ok(score);
        }
        request.depth -= self.unexplored_reduction(&request, &survey);
        match self.test_singularity(node, &request, &survey)? {
            Singularity::SeveralCut(score) => Ok(score),
            Singularity::Extend(plies) => self.search_moves(node, &request, &survey, plies),
        }
    }

    fn survey(&mut self, node: &Node, ply: usize, entry: Option<Entry>, in_check: bool) -> Survey {
        let raw_eval = match entry {
            Some(entry) => entry.eval,
            None if in_check => DRAW,
            None => self.evaluator.evaluate(node, ply),
        };
        let eval = (!in_check).then(|| self.corrected(node, raw_eval));
        let earlier = |plies_back| self.frames[ply.checked_sub(plies_back)?].eval;
        let improving = eval > earlier(2).or_else(|| earlier(4));
        let known_best = match ply {
            0 if self.iteration > 1 => self.best.line.first().copied(),
            _ => entry.and_then(|entry| node.unpack(entry.best)),
        };
        self.frames[ply].eval = eval;
        self.frames[ply + 1].killer = None;
        Survey { entry, known_best, raw_eval, eval, improving }
    }

    /// `extension` is for the known best move.
    fn search_moves(
        &mut self,
        node: &Node,
        request: &Request,
        survey: &Survey,
        extension: i32,
    ) -> Result<i32, Stopped> {
        let (ply, context) = (request.ply, self.context(node, request.ply));
        let mut picker = Picker::new(survey.known_best, Quiets::Wanted);
        let (mut best_score, mut best, mut rank) = (-INFINITE, None, 0);
        let mut narrowed = *request;
        self.frames[ply].tried.clear();
        while let Some(played) = picker.next(self, node, ply) {
            let unwanted = ply == 0 && !self.limits.moves.is_empty() && !self.limits.moves.contains(&played);
            if unwanted || Some(played) == request.excluded {
                continue;
            }
            rank += 1;
            let candidate = Candidate { played, rank, history: self.history.of(played, context) };
            match self.prune_move(node, &narrowed, survey, &candidate, best_score) {
                Verdict::Search => {}
                Verdict::Skip => continue,
                Verdict::SkipQuiets => {
                    picker.drop_quiets(self, ply);
                    continue;
                }
            }
            let nodes_before = self.nodes;
            let depth = request.depth - 1 + if Some(played) == survey.known_best { extension } else { 0 };
            let score = self.search_move(node, &narrowed, survey, &candidate, depth)?;
            best_score = best_score.max(score);
            if score > narrowed.window.alpha {
                (best, narrowed.window.alpha) = (Some(played), score);
                if request.is_principal() {
                    self.extend_line(ply, played);
                }
                if ply == 0 {
                    self.adopt_root_line(score, self.nodes - nodes_before);
                }
                if score >= request.window.beta {
                    self.learn_from_cutoff(node, request, played);
                    break;
                }
            }
            self.frames[ply].tried.push(played);
        }
        Ok(match (rank, request.excluded) {
            (0, Some(_)) => request.window.alpha,
            (0, None) => survey.eval.map_or(score::mated_at(ply), |_| DRAW),
            (_, Some(_)) => best_score,
            (_, None) => self.conclude(node, request, survey, best, best_score),
        })
    }

    /// Searches a late move reduced and with a null window, and again in earnest each time that it beats alpha.
    fn search_move(
        &mut self,
        node: &Node,
        request: &Request,
        survey: &Survey,
        candidate: &Candidate,
        depth: i32,
    ) -> Result<i32, Stopped> {
        let Request { ply, window, expected, .. } = *request;
        let child = node.after(candidate.played);
        let reply = |search: &mut Self, depth, window: Window, expected| {
            Ok(-search.negamax(&child, Request::new(ply + 1, depth, window.for_opponent(), expected))?)
        };
        self.descend(node, ply, Some(candidate.played), |search| {
            if candidate.rank > 1 {
                let scout = Window::above(window.alpha);
                let reduction = search.late_move_reduction(request, survey, candidate, &child).min(depth - 1);
                if reduction > 0 {
                    search.frames[ply].reduction = reduction;
                    let score = reply(search, depth - reduction, scout, Expected::Cut)?;
                    search.frames[ply].reduction = 0;
                    if score <= window.alpha {
                        return Ok(score);
                    }
                }
                if request.is_principal() && search.settings.use_pvs {
                    let score = reply(search, depth, scout, Expected::Cut)?;
                    if score <= window.alpha {
                        return Ok(score);
                    }
                }
            }
            reply(search, depth, window, expected.of_first_child())
        })
    }

    fn learn_from_cutoff(&mut self, node: &Node, request: &Request, played: Move) {
        let (settings, context) = (self.settings, self.context(node, request.ply));
        let frame = &mut self.frames[request.ply];
        if settings.use_killers && !is_noisy(played) {
            frame.killer = Some(played);
        }
        if settings.use_history {
            self.history.reward(played, context, settings.history_bonus * request.depth);
            // That a capture was best says nothing against the quiet moves.
            for &failed in frame.tried.iter().filter(|&&failed| is_noisy(failed) || !is_noisy(played)) {
                self.history.reward(failed, context, -settings.history_penalty * request.depth);
            }
        }
    }

    /// Records a node's result, and returns its score.
    fn conclude(&mut self, node: &Node, request: &Request, survey: &Survey, best: Option<Move>, score: i32) -> i32 {
        let entry = Entry {
            best: best.map_or(PackedMove::NONE, PackedMove::from),
            score,
            bound: Bound::of(score, request.window),
            depth: request.depth,
            eval: survey.raw_eval,
        };
        if let Some(eval) = survey.eval
            && self.settings.use_correction
            && !best.is_some_and(is_noisy)
            && !score::is_mate(score)
        {
            self.history.correct(&node.position, entry.refine(eval) - eval, request.depth);
        }
        self.remember(node, request.ply, entry);
        score
    }

    /// Makes the line at `ply` this move followed by the child's line.
    pub(super) fn extend_line(&mut self, ply: usize, played: Move) {
        let (upper, lower) = self.frames.split_at_mut(ply + 1);
        let line = &mut upper[ply].line;
        line.clear();
        line.push(played);
        line.extend(&lower[0].line);
    }

    pub(super) fn recall(&self, node: &Node, ply: usize) -> Option<Entry> {
        self.table.probe(node).map(|entry| Entry { score: score::from_table(entry.score, ply), ..entry })
    }

    pub(super) fn remember(&mut self, node: &Node, ply: usize, entry: Entry) {
        if self.settings.use_table {
            self.table.store(node, Entry { score: score::to_table(entry.score, ply), ..entry });
        }
    }
}
