# The `permutation` recipe with the paper's own model and settings, on 160,000 pairs of Tatoeba (its
# contributors, through OPUS; CC BY 2.0). It is sized for one H100, and has not been run.
output: results/permutation-gpu
seeds: [1, 2, 3]

corpora:
  tatoeba: {dataset: opus, name: Tatoeba, version: v2023-04-12, languages: [de, en], sample: 160000}

defaults:
  data: tatoeba
  score_on: [dev, test]
  text: {merges: 10000, vocabulary: joint_codes}
  model: {preset: iwslt, norm: post, tie: output}
  training:
    optimizer: adam
    learning_rate: 5.0e-4
    warmup_updates: 4000
    updates: 25000
    batch_tokens: 4096
    dropout: 0.3
    weight_decay: 1.0e-4
    average: 3

systems:
  plain: {decodings: [beam, three-models]}
  permuted: {permute: true, decodings: [single, ensemble, three-ensembles]}

decodings:
  beam: &beam {beam: 5, alpha: 0.6}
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
