//! Learning from positions in place of games.
