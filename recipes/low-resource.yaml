# The best small model that a corpus allows: a strong teacher, and a quick student made from it.
# Vocabulary, batches, dropout and length follow the corpus's size. `stillhouse settings` lists
# every key, and `stillhouse check` says what a config would train.

# `stillhouse init` writes this recipe with your files in place of this example, which is
# Vietnamese-English news (Riza et al., NICT; CC BY 4.0).
output: results/low-resource
corpora:
  mine: {dataset: alt, languages: [vi, en], cleaning: {held_out: own}}

seeds: [1] # more seeds give a mean and a deviation

systems:
  teacher:
    data: mine
    # helper: more
    model: {preset: small} # tiny is quicker; iwslt and base suit a large helper and a GPU
    two_way: {consistency: null} # a first stage that learns both directions
    training: {consistency: 5} # then each batch runs twice, and the two passes learn to agree
    export: true # an int8 model to ship, under exports/
  student: # the teacher with one decoder layer, which goes on to learn from its translations
    parent: teacher
    model: {decoder_layers: 1}
    data: {corpus: mine, distilled_by: teacher}
    # helper: {corpus: more, distilled_by: teacher}
    export: true

decodings:
  greedy: {beam: 1}
  beam: {beam: 5}
