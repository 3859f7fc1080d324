# A compact model from a small corpus and a pretrained model: fine-tune that as a teacher, and
# distil it into a student. It needs the `pretrained` extra. `stillhouse settings` lists every key,
# and `stillhouse check` says what a config would train.

# `stillhouse init` writes this recipe with your files in place of this example: 4,000 pairs of
# Multi30k, and the English side of the rest (Elliott et al.; for non-commercial research).
output: results/pretrained
corpora:
  mine: {dataset: multi30k, languages: [en, de], sample: 4000}
  text: {dataset: multi30k, languages: [en, de], monolingual: en, skip: 4000}

seeds: [1] # more seeds give a mean and a standard deviation

systems:
  stock: {folder: "hf:google-t5/t5-small", data: mine, decodings: beam} # as it is: the baseline
  teacher: # fine-tuned on your pairs
    parent: "hf:google-t5/t5-small"
    data: mine
    # helper: more
    # pretrained: {related: {xx: es}} # for a language that the model lacks, one that it has
    training: {consistency: 1} # R-Drop: two passes learn to agree, which takes twice as long
    decodings: beam
    export: true # an int8 model to ship, under exports/
  student: # a new, small model, trained on the teacher's translations
    data: {corpus: mine, distilled_by: teacher}
    helper: {corpus: text, distilled_by: teacher}
    oversample: false
    model: {preset: small, width: 128}
    two_way: {length: 1.5, dropout: 0.1, consistency: null} # first both directions
    training: {length: 1.25, dropout: 0.15, consistency: 2}
    export: true

decodings:
  greedy: {beam: 1}
  beam: {beam: 4}
