# Tables 1 to 4 of Liaw, Hsu and Wu, "Ensemble of One Model: Creating Model Variations for
# Transformer with Layer Permutation", for German to English. See docs/papers.md.
output: results/iwslt14-de-en
seeds: [1, 2, 3, 4, 5]

corpora:
  iwslt14:
    dataset: iwslt14
    languages: [de, en]
    # The data set comes filtered in the standard way, and published scores assume nothing more.
    cleaning: {max_length: null, max_ratio: null, repeated: false, held_out: false}

defaults:
  data: iwslt14
  text: {style: classic, lowercase: true, merges: 10000, vocabulary: joint_codes}
  model: {preset: iwslt, norm: post, tie: output}
  training:
    optimizer: adam
    learning_rate: 5.0e-4
    warmup_updates: 4000
    batch_tokens: 4096
    dropout: 0.3
    label_smoothing: 0.1
    # From fairseq's recipe for this data, which the paper follows.
    weight_decay: 1.0e-4
    clip_norm: 0
    # The paper does not say when training ends. Here, when dev BLEU has stopped rising.
    updates: 150000
    validate_every: 1000
    patience: 15

systems:
  baseline:
    decodings: [beam, three-models, five-models]
  permuted:
    decodings: [ensemble, five-ensembles]
    grid:
      scheme:
        set-1-4-1:
          permute: {order: set, pools: [1, 4, 1]}
        random-1-4-1:
          permute: {order: random, pools: [1, 4, 1]}
          decodings: [ensemble, three-ensembles, five-ensembles]
        set-6:
          permute: {order: set, pools: [6]}
        random-6:
          permute: {order: random, pools: [6]}
          decodings: [single, ensemble, five-ensembles]

decodings:
  beam: &beam {beam: 5, length_penalty: power, alpha: 0.6}
  single: {<<: *beam, variations: 5, separately: true}
  ensemble: {<<: *beam, variations: 5}
  three-models: {<<: *beam, seeds: 3}
  five-models: {<<: *beam, seeds: 5}
  three-ensembles: {<<: *beam, seeds: 3, variations: 5}
  five-ensembles: {<<: *beam, seeds: 5, variations: 5}

tables:
  table1:
    <<: &layout
      columns: []
      metrics: [tokenised_bleu, bleu, parameters]
      decimals: 2
      baseline: baseline
    title: One model, plain and as an ensemble of its variations
    note: "Published: Liaw, Hsu and Wu, table 1."
    rows:
      Baseline: {family: baseline, decoding: beam}
      5 variations: {scheme: random-6, decoding: ensemble}
    published:
      tokenised_bleu:
        rows: {Baseline: 34.63 ± 0.11, 5 variations: 35.42 ± 0.17}
      parameters:
        rows: {Baseline: 39M, 5 variations: 39M}

  table2:
    <<: *layout
    title: A single variation, as the mean of five for each seed
    note: "Published: Liaw, Hsu and Wu, table 2."
    rows:
      Baseline: {family: baseline, decoding: beam}
      One variation: {scheme: random-6, decoding: single}
    published:
      tokenised_bleu:
        rows: {Baseline: 34.63 ± 0.11, One variation: 34.69 ± 0.13}
      parameters:
        rows: {Baseline: 39M, One variation: 39M}

  table3:
    <<: *layout
    title: Ensembles of several models
    note: "Published: Liaw, Hsu and Wu, table 3."
    rows:
      Baseline: {family: baseline}
      5 variations of each: {scheme: random-1-4-1}
    columns:
      3 models: {decoding: [three-models, three-ensembles]}
      5 models: {decoding: [five-models, five-ensembles]}
    published:
      tokenised_bleu:
        columns: [3 models, 5 models]
        rows:
          Baseline: [36.43, 36.82]
          5 variations of each: [36.76, 37.12]
      parameters:
        columns: [3 models, 5 models]
        rows:
          Baseline: [3 x 39M, 5 x 39M]
          5 variations of each: [3 x 39M, 5 x 39M]

  table4:
    title: Order and pools, with 5 variations of each model
    note: "Published: Liaw, Hsu and Wu, table 4."
    where: {family: permuted}
    rows: [scheme]
    columns:
      1 model: {decoding: ensemble}
      5 models: {decoding: five-ensembles}
    metrics: [tokenised_bleu, bleu]
    decimals: 2
    published:
      tokenised_bleu:
        columns: [1 model, 5 models]
        rows:
          set-1-4-1: [35.07, 36.86]
          random-1-4-1: [35.15, 37.12]
          set-6: [35.27, 36.94]
          random-6: [35.42, 36.52]
