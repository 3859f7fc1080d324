# Both methods on real text: Multi30k German-English (Elliott et al.; for non-commercial research).
# 4,000 of its training pairs are the low-resource corpus, and the other 25,000 the auxiliary one.
# The test set is test2016.

output: results/multi30k

corpora:
  multi30k: {dataset: multi30k, languages: [de, en], sample: 4000}
  rest: {dataset: multi30k, languages: [de, en], skip: 4000}

defaults:
  text: {merges: 3000}
  model: {preset: tiny}
  training: {epochs: 30, dropout: 0.2, batch_tokens: 1536, weight_decay: 0.05}

systems:
  baseline: # the low-resource corpus alone
    data: multi30k
  teacher: # both corpora, with layer permutation
    data: multi30k
    helper: rest
    transfer: mxt
    oversample: false
    permute: {order: random, pools: [4]}
    text: {merges: 6000}
    training: {epochs: 7, dropout: 0.1}
  student: # one layer, on the 4,000 sources as the teacher's ensemble translates them
    data: {corpus: multi30k, distilled_by: teacher, decoding: ensemble}
    model: {layers: 1}
    export: true
  undistilled: # the same student, on the original pairs
    data: multi30k
    model: {layers: 1}

decodings:
  greedy: {beam: 1}
  beam: {beam: 5}
  ensemble: {beam: 5, variations: 5}

compute:
  shards: 2
  # One thread each: these small jobs do best side by side, and any --cores gives the same table.
  training_threads: 1
  translation_threads: 1
