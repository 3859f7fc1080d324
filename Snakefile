# Stillhouse: from a small parallel corpus to a compact translation model and its tables.
#
# The config becomes a plan of steps, each named by a key that hashes its settings and inputs.
# Rules look their inputs up in that plan. See docs/architecture.md.

from stillhouse.running.experiment import Experiment

# There is no `configfile:`, since it would leak into a user's config. Without --configfile,
# config.yaml is read.
experiment = Experiment(workflow, config)


wildcard_constraints:
    key="[0-9a-f]+",


rule all:
    default_target: True
    input:
        experiment.targets,
    localrule: True


include: "rules/common.smk"
include: "rules/corpora.smk"
include: "rules/text.smk"
include: "rules/train.smk"
include: "rules/distil.smk"
include: "rules/evaluate.smk"
include: "rules/report.smk"


onstart:
    experiment.begin()


onsuccess:
    experiment.show_results()
