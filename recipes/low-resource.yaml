# A compact model from a small corpus: a strong teacher, and a faster student distilled from it.
# Vocabulary, batches, dropout and epochs depend on the corpus's size. `stillhouse settings` lists
# every key, and `stillhouse check` says what a config would train.

# `stillhouse init` writes this recipe with your files in place of this example, which is
# Vietnamese-English news (Riza et al., NICT; CC BY 4.0).
output: results/low-resource
corpora:
  mine: {dataset: alt, languages: [vi, en], cleaning: {held_out: own}}

seeds: [1] # more seeds give a mean and a standard deviation

systems:
  teacher:
    data: mine
    # helper: more
    model: {preset: small} # tiny is faster; iwslt and base suit more data and a GPU
    two_way: {consistency: null} # bidirectional pretraining: a stage on both directions
    training: {consistency: 5} # R-Drop: each batch runs twice, and the passes learn to agree
    export: true # an int8 model to ship, under exports/
  student: # the teacher cut to one decoder layer, then trained on the teacher's translations
    parent: teacher
    model: {decoder_layers: 1}
    data: {corpus: mine, distilled_by: teacher}
    # helper: {corpus: more, distilled_by: teacher}
    export: true

decodings:
  greedy: {beam: 1}
  beam: {beam: 5}
