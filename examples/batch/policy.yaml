# What is left out keeps its default.
stale_flags: [memory_system.notes_loaded]
time_limits: {trivial: 10, complex: 60}
