//! The elements of arrays, which are options with names such as `Bonus[0][1]`.

use std::ops::Range;

/// Returns the name before the indices, and the indices. A name that is no element of an array has none.
pub fn split_indices(name: &str) -> (&str, Vec<usize>) {
    let parts = name.split_once('[').and_then(|(base, rest)| {
        let indices = rest.strip_suffix(']')?.split("][").map(|index| index.trim().parse().ok());
        Some((base, indices.collect::<Option<_>>()?))
    });
    parts.unwrap_or((name, Vec::new()))
}

/// A list in brackets, as the tokens of each item.
pub type Items = Vec<Range<usize>>;

/// Returns the tokens of an element. `items_of` splits a list, and returns `None` for anything else. `sizes` are the
/// declared ones, by which C lets the inner braces be left out.
pub fn element(
    list: Range<usize>,
    indices: &[usize],
    sizes: &[Option<usize>],
    items_of: &impl Fn(Range<usize>) -> Option<Items>,
) -> Option<Range<usize>> {
    let Some((&index, inner_indices)) = indices.split_first() else { return Some(list) };
    let mut items = items_of(list)?;
    // A `std::array`, which has its size in its type, may have a second pair of braces around its items.
    if let ([only], []) = (items.as_slice(), sizes) {
        items = items_of(only.clone()).unwrap_or(items);
    }
    let is_flat = items.iter().all(|item| items_of(item.clone()).is_none());
    if is_flat && !inner_indices.is_empty() {
        let mut flat_index = index;
        for (depth, &index) in inner_indices.iter().enumerate() {
            let size = sizes.get(depth + 1).copied()?.filter(|&size| index < size && sizes.len() == indices.len())?;
            flat_index = flat_index.checked_mul(size)?.checked_add(index)?;
        }
        return items.get(flat_index).cloned();
    }
    element(items.get(index)?.clone(), inner_indices, sizes.get(1..).unwrap_or_default(), items_of)
}
