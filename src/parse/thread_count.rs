//! The number of threads that parse, which also decides each thread's share of the memory for caches.

/// More threads than this would mostly wait for memory or for their turn, and each holds buffers.
pub const MAX_THREADS: usize = 8;

/// How many threads parse.
pub(super) fn thread_count() -> usize {
    rayon::current_num_threads().min(MAX_THREADS)
}
