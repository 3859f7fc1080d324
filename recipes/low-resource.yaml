# A compact model from a small corpus: a strong teacher, and a faster student distilled from it.
# Vocabulary, batches, dropout and epochs depend on the corpus's size. `stillhouse settings` lists
# every key, and `stillhouse check` says what a config would train, and how long that takes.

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
    # First both directions, then yours alone. A greater `length` gains a little more.
    two_way: {length: 0.75, dropout: null}
    training: {length: 0.5, dropout: 0.1}
    # Under 300,000 subwords, or about 15,000 short pairs, a short finish with R-Drop suits better:
    # two_way: {length: 0.75, learning_rate: null, dropout: null, consistency: null}
    # training: {length: 0.15, learning_rate: 0.001, dropout: 0.15, consistency: 1}
    decodings: [greedy, beam]
    export: true # an int8 model to ship, under exports/
  student: # cut from the teacher, then trained on its probabilities for each next subword
    parent: teacher
    model: {encoder_layers: 4, decoder_layers: 1, width: 128, feed_forward: 256, heads: 2}
    # model: {encoder_layers: 2, decoder_layers: 1, width: 96, feed_forward: 192, heads: 2} # smaller
    # model: {decoder_layers: 1} # larger: it keeps the teacher's encoder
    data: mine
    # helper: {corpus: more, distilled_by: teacher}
    training: {soft_targets: 1, learning_rate: 0.015, dropout: 0.05, weight_decay: 0.1}
    decodings: [greedy, fast] # with `beam` in place of `fast` it is better, and slower
    export: true

decodings:
  greedy: {beam: 1}
  beam: {beam: 5, tune: true} # dev picks its length penalty, or minimum Bayes risk in its place
  fast: {beam: 2, tune: true}
