//! The evaluation's terms. A line here declares two weights, `Eval<Term>Mg` and `Eval<Term>Eg`: their UCI options,
//! their entries in a weights file and their columns in `texel`'s regression.

pub struct TermSpec {
    pub name: &'static str,
    pub min: i32,
    pub max: i32,
    /// The untuned weight: the textbook value for a piece, and zero for almost everything else.
    pub naive: i32,
}

macro_rules! terms {
    ($($(#[$doc:meta])* $name:ident: $min:literal..=$max:literal, naive $naive:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Term {
            $($(#[$doc])* $name,)*
        }

        impl Term {
            /// The entries are in the order of the variants.
            pub const DECLARATIONS: &[TermSpec] =
                &[$(TermSpec { name: stringify!($name), min: $min, max: $max, naive: $naive },)*];
        }
    };
}

terms! {
    Pawn: 20..=300, naive 100;
    Knight: 50..=900, naive 300;
    Bishop: 50..=900, naive 300;
    Rook: 50..=1400, naive 500;
    Queen: 50..=2600, naive 900;
    BishopPair: -50..=200, naive 0;
    /// Having the move.
    Tempo: -20..=80, naive 0;

    /// Mobility counts four times the square root of the squares that a piece can go to.
    KnightMobility: -10..=50, naive 0;
    BishopMobility: -10..=50, naive 0;
    RookMobility: -10..=50, naive 0;
    QueenMobility: -10..=50, naive 0;

    /// In the enemy's half, guarded by a pawn, where no enemy pawn can ever attack it.
    KnightOutpost: -40..=120, naive 0;
    BishopOutpost: -40..=120, naive 0;
    MinorBehindPawn: -40..=60, naive 0;
    /// For each pawn of its own on a bishop's colour.
    BishopPawns: -40..=20, naive 0;
    RookOpenFile: -40..=120, naive 0;
    RookHalfOpenFile: -40..=80, naive 0;

    DoubledPawn: -100..=30, naive 0;
    IsolatedPawn: -80..=30, naive 0;
    /// Behind its neighbours, and an enemy pawn guards the square ahead.
    BackwardPawn: -80..=30, naive 0;
    GuardedPawn: -30..=60, naive 0;
    /// For each pair of pawns side by side, times the ranks that they have advanced.
    PawnPhalanx: -20..=50, naive 0;
    PassedRank2: -100..=150, naive 0;
    PassedRank3: -100..=150, naive 0;
    PassedRank4: -100..=200, naive 0;
    PassedRank5: -100..=250, naive 0;
    PassedRank6: -100..=350, naive 0;
    PassedRank7: -100..=450, naive 0;
    /// This and the next four are multiplied by the ranks that the passed pawn stands beyond the third.
    PassedBlocked: -60..=30, naive 0;
    PassedSafeStep: -30..=60, naive 0;
    PassedFreePath: -30..=100, naive 0;
    PassedOwnKingDistance: -30..=20, naive 0;
    PassedEnemyKingDistance: -20..=40, naive 0;
    /// The enemy has only pawns, and its king is outside the square of the pawn.
    PassedUnstoppable: -50..=600, naive 0;

    /// For each of the king's three files whose nearest pawn of its own is at most a rank ahead.
    ShelterClose: -40..=100, naive 0;
    /// The same, two ranks ahead.
    ShelterFar: -40..=100, naive 0;
    /// For each enemy pawn on those files, at most three ranks ahead, that no pawn blocks.
    PawnStorm: -80..=60, naive 0;
    /// For each square from which a queen would see the king.
    KingExposure: -30..=20, naive 0;
    /// For each square next to the enemy king that a piece attacks, times the pieces that join in.
    KingAttackMinor: -15..=40, naive 0;
    KingAttackRook: -15..=40, naive 0;
    KingAttackQueen: -15..=40, naive 0;
    /// For each attacked square next to the enemy king that nothing else defends.
    KingWeakSquare: -30..=80, naive 0;
    SafeCheckKnight: -40..=200, naive 0;
    SafeCheckBishop: -40..=200, naive 0;
    SafeCheckRook: -40..=200, naive 0;
    SafeCheckQueen: -40..=200, naive 0;

    ThreatByPawn: -30..=160, naive 0;
    ThreatByPawnPush: -30..=80, naive 0;
    ThreatMinorOnMinor: -30..=120, naive 0;
    ThreatMinorOnMajor: -30..=160, naive 0;
    ThreatRookOnQueen: -30..=160, naive 0;
    ThreatOnLoosePawn: -30..=100, naive 0;
    ThreatOnLoosePiece: -30..=120, naive 0;

    /// How near a bare enemy king is to a corner and to our king. Its floor keeps the engine able to mate.
    BareKingCornered: 8..=60, naive 8;
}
