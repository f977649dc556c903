//! Dates and times as text, always in UTC.

use time::UtcDateTime;
use time::format_description::parse_strftime_borrowed;

pub fn unix_millis_now() -> i64 {
    (UtcDateTime::now().unix_timestamp_nanos() / 1_000_000) as i64
}

/// Formats a duration as `HH:MM:SS`. The hours may exceed 24.
pub fn format_hms(seconds: u64) -> String {
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// Formats seconds since 1970 as `2026-12-30T09:15:00Z`.
pub fn format_rfc3339(unix_seconds: i64) -> String {
    format_utc(unix_seconds.saturating_mul(1000), "%Y-%m-%dT%H:%M:%SZ")
}

/// Formats milliseconds since 1970 as `strftime` does. A time that is out of range is shown as 1970.
pub fn format_utc(unix_millis: i64, pattern: &'static str) -> String {
    let time = UtcDateTime::from_unix_timestamp(unix_millis.div_euclid(1000)).unwrap_or(UtcDateTime::UNIX_EPOCH);
    time.format(&parse_strftime_borrowed(pattern).expect("our patterns are valid")).unwrap_or_default()
}
