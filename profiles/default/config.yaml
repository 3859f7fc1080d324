# Applies to every run, and beats --profile, so it holds no resources.
rerun-incomplete: true
# The workflow takes its own lock on the output folder, which cannot go stale.
nolock: true
scheduler: greedy
# A step's key already follows its settings and inputs, and a stamp those of a named output.
rerun-triggers: mtime
