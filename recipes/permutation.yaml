# The tables of Liaw, Hsu and Wu's layer permutation paper in small, on a CPU: their architecture at
# a quarter of its width, on 4,000 pairs of Multi30k (Elliott et al.; for non-commercial research).
output: results/permutation
seeds: [1, 2, 3]

corpora:
  multi30k: {dataset: multi30k, languages: [de, en], sample: 4000}

defaults:
  data: multi30k
  score_on: [dev, test]
  text: {merges: 2000}
  model: {preset: tiny, layers: 6, norm: post}
  training:
    optimizer: adam
    learning_rate: 0.001
    warmup_updates: 1500
    updates: 7000
    batch_tokens: 1024
    dropout: 0.2
    weight_decay: 1.0e-4
    average: 3

systems:
  plain: {decodings: [beam, three-models]}
  permuted: {permute: true, decodings: [single, ensemble, three-ensembles]}

decodings:
  beam: &beam {beam: 5, alpha: 1}
  single: {<<: *beam, variations: 5, separately: true}
  ensemble: {<<: *beam, variations: 5}
  three-models: {<<: *beam, seeds: 3}
  three-ensembles: {<<: *beam, seeds: 3, variations: 5}

tables:
  main:
    title: Layer permutation against plain training
    rows:
      Plain: {decoding: beam}
      One variation: {decoding: single}
      5 variations: {decoding: ensemble}
      3 plain models: {decoding: three-models}
      5 variations of 3 models: {decoding: three-ensembles}
    columns: test_set
    metrics: bleu
    decimals: 2
    baseline: {decoding: beam}
    note: "On IWSLT14, Liaw, Hsu and Wu have 34.63, 34.69, 35.42, 36.43 and 36.76 in these rows."

compute: {translation_threads: 1}
