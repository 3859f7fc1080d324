"""One stage's training: its processes, validation and progress."""
