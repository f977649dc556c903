//! The search's constants and switches. A line here declares both the field and its UCI option.
//!
//! Margins are centipawns, "per ply" means times the remaining depth, and reductions are hundredths of a ply.

pub struct Constant {
    pub name: &'static str,
    pub default: i32,
    pub min: i32,
    pub max: i32,
    pub field: fn(&mut Settings) -> &mut i32,
}

pub struct Switch {
    pub name: &'static str,
    pub field: fn(&mut Settings) -> &mut bool,
}

macro_rules! settings {
    (
        constants { $($(#[$doc:meta])* $field:ident: $name:literal = $default:literal in $min:literal..=$max:literal,)* }
        switches { $($switch:ident: $switch_name:literal,)* }
    ) => {
        #[derive(Clone)]
        pub struct Settings {
            $($(#[$doc])* pub $field: i32,)*
            $(pub $switch: bool,)*
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($field: $default,)* $($switch: true,)* }
            }
        }

        impl Settings {
            pub const CONSTANTS: &[Constant] = &[
                $(Constant { name: $name, default: $default, min: $min, max: $max, field: |all| &mut all.$field },)*
            ];
            /// All are on by default.
            pub const SWITCHES: &[Switch] = &[$(Switch { name: $switch_name, field: |all| &mut all.$switch },)*];
        }
    };
}

settings! {
    constants {
        aspiration_depth: "SearchAspirationDepth" = 4 in 2..=10,
        aspiration_window: "SearchAspirationWindow" = 20 in 4..=100,
        /// The percentage by which a window that failed grows.
        aspiration_growth: "SearchAspirationGrowth" = 50 in 25..=200,

        reverse_futility_depth: "SearchReverseFutilityDepth" = 4 in 1..=14,
        /// This margin is per ply.
        reverse_futility_margin: "SearchReverseFutilityMargin" = 52 in 10..=250,
        reverse_futility_improving: "SearchReverseFutilityImproving" = 24 in 0..=200,
        razor_depth: "SearchRazorDepth" = 3 in 1..=8,
        /// This margin is per ply.
        razor_margin: "SearchRazorMargin" = 622 in 50..=700,

        null_move_depth: "SearchNullMoveDepth" = 5 in 1..=8,
        null_move_base: "SearchNullMoveBase" = 700 in 100..=700,
        null_move_per_ply: "SearchNullMovePerPly" = 18 in 0..=80,
        /// The lead over beta that earns one more ply of reduction.
        null_move_lead: "SearchNullMoveLead" = 204 in 40..=600,

        futility_depth: "SearchFutilityDepth" = 7 in 1..=12,
        futility_base: "SearchFutilityBase" = 106 in 0..=350,
        futility_per_ply: "SearchFutilityPerPly" = 66 in 10..=300,
        /// Quiet moves are skipped after (base + growth × depth²) / 100 moves, or half that when not improving.
        late_move_base: "SearchLateMoveBase" = 1019 in 100..=1500,
        late_move_growth: "SearchLateMoveGrowth" = 241 in 20..=300,
        /// The material that a move may lose, per ply.
        exchange_quiet: "SearchExchangeQuiet" = 54 in 0..=200,
        exchange_noisy: "SearchExchangeNoisy" = 132 in 0..=300,
        /// What quiescence adds to a capture's gain before it gives up on reaching alpha.
        delta_margin: "SearchDeltaMargin" = 234 in 0..=600,

        lmr_depth: "SearchLmrDepth" = 2 in 2..=6,
        lmr_base: "SearchLmrBase" = 68 in -100..=250,
        /// This is multiplied by ln(depth) × ln(move rank).
        lmr_scale: "SearchLmrScale" = 65 in 5..=120,
        lmr_best_is_capture: "SearchLmrBestIsCapture" = 80 in 0..=250,
        /// The reduction that is added for the worst history, and taken away for the best.
        lmr_history: "SearchLmrHistory" = 400 in 0..=700,
        lmr_cut_node: "SearchLmrCutNode" = 100 in 0..=300,
        lmr_not_improving: "SearchLmrNotImproving" = 53 in 0..=200,
        /// These three lessen the reduction.
        lmr_pv: "SearchLmrPv" = 8 in 0..=250,
        lmr_check: "SearchLmrCheck" = 115 in 0..=250,
        lmr_noisy: "SearchLmrNoisy" = 148 in 0..=300,

        /// The least reduction, in plies, of which one is given back.
        hindsight_reduction: "SearchHindsightReduction" = 3 in 1..=6,
        /// That ply is given back if the move raised the static evaluation by more than this.
        hindsight_gain: "SearchHindsightGain" = 0 in -150..=150,
        /// One more ply is taken if the move lowered it by more than this.
        hindsight_margin: "SearchHindsightMargin" = 75 in 0..=300,
        /// From this depth, a node with no TT move is searched a ply less.
        unexplored_depth: "SearchUnexploredDepth" = 4 in 2..=10,
        singular_depth: "SearchSingularDepth" = 7 in 4..=12,
        /// This margin is in hundredths of a centipawn per ply.
        singular_margin: "SearchSingularMargin" = 150 in 30..=600,
        singular_double_margin: "SearchSingularDoubleMargin" = 25 in 5..=150,

        /// The bonus and the penalty are per ply, and a history score is at most 16,384.
        history_bonus: "SearchHistoryBonus" = 396 in 20..=700,
        history_penalty: "SearchHistoryPenalty" = 336 in 20..=700,
        /// Percent of the learned error that is added to the static evaluation.
        correction_weight: "SearchCorrectionWeight" = 96 in 0..=150,

        /// The moves over which the clock is spread when nothing says how many remain.
        time_horizon: "TimeHorizon" = 24 in 10..=60,
        time_increment_percent: "TimeIncrementPercent" = 55 in 10..=90,
        /// The most that one move may take, in percent of its share.
        time_limit_percent: "TimeLimitPercent" = 400 in 100..=700,
        move_overhead: "Move Overhead" = 10 in 0..=5000,
    }
    switches {
        use_pvs: "UsePvs",
        use_aspiration: "UseAspiration",
        use_table: "UseTable",
        use_reverse_futility: "UseReverseFutility",
        use_razoring: "UseRazoring",
        use_null_move: "UseNullMove",
        use_futility: "UseFutility",
        use_late_move_pruning: "UseLateMovePruning",
        use_exchange: "UseExchange",
        use_killers: "UseKillers",
        use_history: "UseHistory",
        use_correction: "UseCorrection",
        use_lmr: "UseLmr",
        use_hindsight: "UseHindsight",
        use_unexplored: "UseUnexplored",
        use_check_extension: "UseCheckExtension",
        use_singular: "UseSingular",
    }
}
