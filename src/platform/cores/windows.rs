//! Cores in processor groups. A machine with more than 64 logical CPUs has several groups, and an affinity mask holds
//! the CPUs of one. We number all CPUs in a row, group after group.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::os::windows::io::AsRawHandle;
use std::process::Child;
use std::sync::{LazyLock, OnceLock};
use std::{ptr, thread};

use win32job::Job;
use win32job::utils::{get_current_process, get_process_affinity_mask};
use windows_sys::Win32::System::JobObjects::{JobObjectGroupInformationEx, SetInformationJobObject};
use windows_sys::Win32::System::SystemInformation::{
    GROUP_AFFINITY, GetLogicalProcessorInformationEx, RelationProcessorCore, SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX,
};
use windows_sys::Win32::System::Threading::{
    BELOW_NORMAL_PRIORITY_CLASS, GetCurrentProcess, GetCurrentThread, SetPriorityClass, SetProcessAffinityMask,
    SetThreadGroupAffinity,
};
use windows_sys::core::BOOL;

/// Windows has at most 32 groups of 64.
pub const MAX_CPUS: usize = 2048;

static TOPOLOGY: LazyLock<Topology> = LazyLock::new(|| Topology::of(&physical_cores().unwrap_or_default()));
static CONFINED_TO: OnceLock<Vec<usize>> = OnceLock::new();

thread_local! {
    /// A new process does not inherit the affinity of the thread that starts it, so it is given this.
    #[allow(clippy::missing_const_for_thread_local, reason = "it is const, which the lint misses on this target")]
    static PINNED_TO: RefCell<Vec<GroupMask>> = const { RefCell::new(Vec::new()) };
}

/// A group, and a bit for each of some of its CPUs.
type GroupMask = (u16, usize);

#[derive(Clone, Copy)]
struct PhysicalCore {
    cpus: GroupMask,
    /// A faster core has a higher class.
    class: u8,
}

struct Topology {
    /// The group and the bit of each CPU, by our number for it.
    cpus: Vec<GroupMask>,
    /// The CPUs of each physical core, with the faster cores first.
    cores: Vec<Vec<usize>>,
}

impl Topology {
    fn of(cores: &[PhysicalCore]) -> Self {
        let cpus_of = |core: &PhysicalCore| {
            let (group, mask) = core.cpus;
            (0..usize::BITS).map(move |bit| (group, mask & (1 << bit))).filter(|&(_, bit)| bit != 0)
        };
        let (mut cpus, mut cores) = (Vec::from_iter(cores.iter().flat_map(cpus_of)), cores.to_vec());
        cpus.sort();
        cores.sort_by_key(|core| (Reverse(core.class), core.cpus));
        let cores = cores.iter().map(|core| cpus_of(core).filter_map(|cpu| cpus.binary_search(&cpu).ok()).collect());
        Self { cores: cores.collect(), cpus }
    }

    fn has_one_group(&self) -> bool {
        self.cpus.iter().all(|&(group, _)| group == 0)
    }

    /// Leaves out the CPUs that do not exist.
    fn masks(&self, cpus: &[usize]) -> Vec<GroupMask> {
        let mut masks = BTreeMap::new();
        for &(group, bit) in cpus.iter().filter_map(|&cpu| self.cpus.get(cpu)) {
            *masks.entry(group).or_default() |= bit;
        }
        masks.into_iter().collect()
    }
}

#[allow(unsafe_code, reason = "std knows only the CPUs of one group")]
fn physical_cores() -> io::Result<Vec<PhysicalCore>> {
    type Record = SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX;
    let (mut length, mut offset, mut cores) = (0, 0, Vec::new());
    // SAFETY: without a buffer, the call only writes the length that it needs.
    unsafe { GetLogicalProcessorInformationEx(RelationProcessorCore, ptr::null_mut(), &mut length) };
    // The records are shorter than their type, so there is room to read the last one as that.
    let mut buffer = vec![Record::default(); length as usize / size_of::<Record>() + 2];
    // SAFETY: the buffer has more than `length` bytes.
    check(unsafe { GetLogicalProcessorInformationEx(RelationProcessorCore, buffer.as_mut_ptr(), &mut length) })?;
    while offset < length as usize {
        // SAFETY: a whole record's bytes follow any offset below `length`, and this relation's records are of cores.
        let (size, core) = unsafe {
            let record = buffer.as_ptr().byte_add(offset).read_unaligned();
            (record.Size, record.Anonymous.Processor)
        };
        cores.push(PhysicalCore {
            cpus: (core.GroupMask[0].Group, core.GroupMask[0].Mask),
            class: core.EfficiencyClass,
        });
        offset += size as usize;
    }
    Ok(cores)
}

fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Our own mask, as `start /affinity` sets it, says nothing of other groups, so it counts only where there are none.
pub fn allowed_cores() -> Option<Vec<Vec<usize>>> {
    let own_mask = get_process_affinity_mask(get_current_process()).ok().filter(|_| TOPOLOGY.has_one_group());
    let is_allowed = |cpu: &usize| {
        own_mask.is_none_or(|(mask, _)| mask & TOPOLOGY.cpus[*cpu].1 != 0)
            && CONFINED_TO.get().is_none_or(|cpus| cpus.contains(cpu))
    };
    let cores = TOPOLOGY.cores.iter().map(|core| Vec::from_iter(core.iter().copied().filter(is_allowed)));
    Some(Vec::from_iter(cores.filter(|core| !core.is_empty()))).filter(|cores| !cores.is_empty())
}

pub fn usable_cores() -> usize {
    allowed_cores().map_or_else(|| thread::available_parallelism().map_or(1, usize::from), |cores| cores.concat().len())
}

pub fn fast_cores() -> usize {
    usable_cores()
}

pub fn cpu_model() -> Option<String> {
    let cpu = windows_registry::LOCAL_MACHINE.open(r"HARDWARE\DESCRIPTION\System\CentralProcessor\0").ok()?;
    Some(cpu.get_string("ProcessorNameString").ok()?.trim().to_owned())
}

/// Windows keeps no average of its load.
pub fn load_and_cpus() -> Option<(f64, usize)> {
    None
}

pub fn confine_tables(cpus: &[usize]) -> io::Result<()> {
    CONFINED_TO.get_or_init(|| cpus.to_vec());
    allowed_cores().map(drop).ok_or(ErrorKind::InvalidInput.into())
}

/// A thread runs in one group, so ours takes the first. Its processes get all of them.
#[allow(unsafe_code, reason = "std has no affinity")]
pub fn pin(cpus: &[usize]) -> io::Result<()> {
    let masks = TOPOLOGY.masks(cpus);
    let first = group_affinity(masks.first().ok_or(ErrorKind::InvalidInput)?);
    // SAFETY: the affinity outlives the call, and the earlier one is not asked for.
    check(unsafe { SetThreadGroupAffinity(GetCurrentThread(), &first, ptr::null_mut()) })?;
    PINNED_TO.set(masks);
    Ok(())
}

/// Pins a process that has not run yet. Its own mask cannot name a group, whereas its job's can.
#[allow(unsafe_code, reason = "std has no affinity")]
pub fn pin_like_this_thread(process: &Child, job: &Job) -> io::Result<()> {
    let groups: Vec<_> = PINNED_TO.with_borrow(|masks| masks.iter().map(group_affinity).collect());
    let (job, bytes) = (job.handle() as _, size_of_val(groups.as_slice()) as u32);
    // SAFETY: both handles are open, and the array has this many bytes and outlives the call.
    check(unsafe {
        match groups.as_slice() {
            [] => return Ok(()),
            [only] if TOPOLOGY.has_one_group() => SetProcessAffinityMask(process.as_raw_handle(), only.Mask),
            _ => SetInformationJobObject(job, JobObjectGroupInformationEx, groups.as_ptr().cast(), bytes),
        }
    })
}

fn group_affinity(&(group, mask): &GroupMask) -> GROUP_AFFINITY {
    GROUP_AFFINITY { Group: group, Mask: mask, Reserved: [0; 3] }
}

pub fn pin_temporarily(_cpus: &[usize]) -> Option<()> {
    None
}

pub fn schedule_as_batch() -> Option<()> {
    None
}

#[allow(unsafe_code, reason = "std has no priorities")]
pub fn yield_to_other_programs() {
    // SAFETY: the call takes no pointer. Where it is refused, the priority only stays as it was.
    unsafe { SetPriorityClass(GetCurrentProcess(), BELOW_NORMAL_PRIORITY_CLASS) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cpus_are_numbered_across_groups_and_fast_cores_come_first() {
        let cores = [((1, 0b11), 1), ((0, 0b100), 0), ((0, 0b11), 1), ((1, 1 << 63), 1)];
        let topology = Topology::of(&cores.map(|(cpus, class)| PhysicalCore { cpus, class }));
        assert_eq!(topology.cores, [vec![0, 1], vec![3, 4], vec![5], vec![2]]);
        assert_eq!(topology.masks(&[5, 2, 3, 6]), [(0, 0b100), (1, 1 << 63 | 1)]);
        assert!(!topology.has_one_group());
    }

    #[test]
    fn this_machine_has_at_least_the_cpus_of_one_group() {
        assert!(TOPOLOGY.cpus.len() >= thread::available_parallelism().unwrap().get());
    }
}
