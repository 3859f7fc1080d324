# Moses tokenisation of both sides.
use rule local_step as tokenise with:
    input:
        corpus=experiment.input("corpus"),
    output:
        experiment.done("tokenise"),
    log:
        experiment.log("tokenise"),
    localrule: True


# Learn the merges and the dictionaries.
use rule local_step as bpe with:
    input:
        corpora=experiment.input("corpora"),
    output:
        experiment.done("bpe"),
    log:
        experiment.log("bpe"),
    localrule: True
    resources:
        mem_mb=4000,
        runtime=60,


# Turn tokens into subword ids.
use rule local_step as encode with:
    input:
        corpus=experiment.input("corpus"),
        vocabulary=experiment.input("vocabulary"),
    output:
        experiment.done("encode"),
    log:
        experiment.log("encode"),
    localrule: True
