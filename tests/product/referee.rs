//! Compares the referee with an independent implementation of the rules, built on cozy-chess.

use cozy_chess::{BitBoard, Board, Color, Move, Piece, Square};
use highlander::internal::{Referee, Termination};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shakmaty::CastlingMode;
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;

/// Random play from a start position seldom reaches the drawing rules, so most games begin in these positions.
const ENDGAMES: [&str; 5] = [
    "4k3/8/8/8/1p6/8/P7/4K2R w H - 0 1",
    "7k/8/6K1/8/8/8/8/5Q2 w - - 80 60",
    "2b1kb2/8/8/8/8/8/8/2B1KN2 b - - 0 1",
    "4k2r/2p5/8/KP5r/8/8/6p1/8 b h - 0 1",
    "8/1k6/8/2pP4/8/5B2/8/4K3 b - - 60 40",
];

struct Oracle {
    board: Board,
    earlier: Vec<Board>,
}

impl Oracle {
    fn moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        self.board.generate_moves(|of_one_piece| {
            moves.extend(of_one_piece);
            false
        });
        moves
    }

    fn has_insufficient_material(&self) -> bool {
        let (bishops, knights) = (self.board.pieces(Piece::Bishop), self.board.pieces(Piece::Knight));
        let others = self.board.occupied() - self.board.pieces(Piece::King);
        let on_one_colour = bishops.is_subset(BitBoard::DARK_SQUARES) || bishops.is_disjoint(BitBoard::DARK_SQUARES);
        others == bishops && on_one_colour || others == knights && knights.len() == 1
    }

    fn ending(&self) -> Option<Termination> {
        let has_no_move = self.moves().is_empty();
        let repeats = self.earlier.iter().filter(|earlier| earlier.same_position(&self.board)).count();
        let endings = [
            (has_no_move && !self.board.checkers().is_empty(), Termination::Checkmate),
            (self.has_insufficient_material(), Termination::InsufficientMaterial),
            (has_no_move, Termination::Stalemate),
            (self.board.halfmove_clock() >= 100, Termination::FiftyMoves),
            (repeats >= 2, Termination::Repetition),
        ];
        endings.into_iter().find_map(|(holds, ending)| holds.then_some(ending))
    }

    /// Half of the time this reverses the side's last move if it can, so that repetitions occur.
    fn pick(&self, choice: u16, last: Option<Move>) -> Move {
        let moves = self.moves();
        let back = last.and_then(|last| moves.iter().find(|it| (it.from, it.to) == (last.to, last.from)));
        *back.filter(|_| choice.is_multiple_of(2)).unwrap_or(&moves[usize::from(choice / 2) % moves.len()])
    }
}

fn starts() -> impl Strategy<Value = Board> {
    prop_oneof![
        1 => (0..960u32, 0..960u32).prop_map(|(white, black)| Board::double_chess960_startpos(white, black)),
        3 => proptest::sample::select(&ENDGAMES[..]).prop_map(|fen| Board::from_fen(fen, true).unwrap()),
    ]
}

fn uci(candidate: Move) -> UciMove {
    candidate.to_string().parse().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn random_games_are_judged_alike(board in starts(), choices in proptest::collection::vec(any::<u16>(), 200)) {
        let position = format!("{board:#}").parse::<Fen>().unwrap().into_position(CastlingMode::Chess960).unwrap();
        let mut referee = Referee::new(position, CastlingMode::Chess960);
        let (mut oracle, mut last_moves) = (Oracle { board, earlier: Vec::new() }, [None; Color::NUM]);
        for choice in choices {
            prop_assert_eq!(referee.ending().map(|it| it.termination), oracle.ending(), "{:#}", oracle.board);
            if oracle.ending().is_some() {
                break;
            }
            let mover = oracle.board.side_to_move() as usize;
            let chosen = oracle.pick(choice, last_moves[mover]);
            for to in Square::ALL {
                let candidate = Move { to, ..chosen };
                let is_legal = oracle.board.is_legal(candidate);
                prop_assert_eq!(referee.legal_move(uci(candidate)).is_some(), is_legal, "{} in {:#}", candidate, oracle.board);
            }
            referee.play(referee.legal_move(uci(chosen)).unwrap());
            oracle.earlier.push(oracle.board.clone());
            oracle.board.play(chosen);
            last_moves[mover] = Some(chosen);
        }
    }
}
