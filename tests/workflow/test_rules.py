from stillhouse.running.installed import WORKFLOW
from tests.workflow.running import SNAKEMAKE, call

SNAKEFILE = f"""
include: "{WORKFLOW}/Snakefile"

for each in workflow.rules:
    if each.name not in workflow._localrules:
        print("submitted", each.name, each.resources["nodes"].value)
"""


def test_only_rules_that_may_need_a_gpu_go_to_a_cluster_and_each_to_one_node(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    lines = call([*SNAKEMAKE, "--list-rules"], tmp_path).splitlines()
    submitted = {line.removeprefix("submitted ") for line in lines if line.startswith("submitted")}
    assert submitted == {"train 1", "translate 1", "tune 1", "similarity 1", "command_score 1"}
