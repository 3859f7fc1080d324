# Ablations of each method, on 4,000 Multi30k pairs (Elliott et al.; for non-commercial research).
# Everything is compared on dev, at 2,050 updates unless it says otherwise. docs/results.md has
# the tables.
output: results/methods

corpora:
  small: {dataset: multi30k, languages: [de, en], sample: 4000}
  # Two other parts of Multi30k, each without one of its sides.
  german: {dataset: multi30k, languages: [de, en], monolingual: de, skip: 4000, sample: 8000}
  english: {dataset: multi30k, languages: [de, en], monolingual: en, skip: 12000, sample: 8000}

defaults:
  data: small
  score_on: dev
  text: {merges: 2000}
  training:
    epochs: 25
    batch_tokens: 1024
    learning_rate: 0.01
    dropout: 0.2
    weight_decay: 0.05
    validate_every: 1000

systems:
  plain:
    decodings: beam
    grid:
      with:
        nothing: {}
        dropout-0.3: {training.dropout: 0.3}
        decay-0.3: {training.weight_decay: 0.3}
        decay-0.6: {training.weight_decay: 0.6}
        two-way: {two_way: {epochs: 8}, training.epochs: 9}
        two-way-gentle:
          two_way: {epochs: 8, learning_rate: 0.01}
          training: {epochs: 9, learning_rate: 0.004}
        consistency-2: {training.consistency: 2}
        consistency-5: {training.consistency: 5}
        adam: &adam
          training: {optimizer: adam, learning_rate: 0.002, warmup_updates: 800, epochs: 50}

  start: {training.epochs: 12, decodings: []}
  permuted:
    permute: true
    decodings: [beam, ensemble]
    grid:
      with:
        nothing: {}
        dropout-0.1: {training.dropout: 0.1}
        consistency-5: {training.consistency: 5}
        adam: *adam
        outer-fixed: {permute.pools: [1, 2, 1], decodings: [beam, four]}
        set-order: {permute.order: set}
        encoder-only: {permute.decoder_pools: [1, 1, 1, 1]}
        decoder-only: {permute.encoder_pools: [1, 1, 1, 1]}
        plain-start: {parent: start, training.epochs: 13}

  # Three times as long, with the dropout and weight decay that suit that.
  long-plain:
    training: &long {epochs: 75, dropout: 0.3, weight_decay: 0.3}
    decodings: beam
    grid:
      with: &tunings
        nothing: {}
        dropout-0.4: {training.dropout: 0.4}
        twice-as-long: {training.epochs: 150}
  long-permuted:
    training: *long
    permute: true
    decodings: [beam, ensemble]
    grid:
      with:
        <<: *tunings
        dropout-0.2: {training.dropout: 0.2}
        set-order: {permute.order: set}
        decoder-only: {permute.encoder_pools: [1, 1, 1, 1]}
        post-norm: {model.norm: post}

  # Decoder-only permutation against equally tuned plain training. Only these are scored on test.
  finalist:
    seeds: [1, 2, 3]
    training.weight_decay: 0.3
    score_on: [dev, test]
    grid:
      order:
        plain: {decodings: beam}
        permuted: {permute.encoder_pools: [1, 1, 1, 1], decodings: [beam, ensemble]}

  # Students of the two-way model, with one decoder layer.
  student:
    model.decoder_layers: 1
    decodings: greedy
    grid:
      begins:
        anew: {training: {epochs: null, updates: 1500}}
        as-teacher:
          parent: &teacher plain-with=two-way
          training: {epochs: null, updates: 750, learning_rate: 0.004}
      learns:
        original: {}
        distilled: {data: &distilled {corpus: small, distilled_by: *teacher}}
        both: {data: *distilled, helper: small}
        monolingual: {data: *distilled, helper: {corpus: german, distilled_by: *teacher}}
        back-translated: {data: *distilled, helper: {corpus: english, back_translated_by: *teacher}}
  even:
    data: *distilled
    grid: {model.layers: [1, 2]}
    training: {epochs: null, updates: 1500}
    decodings: greedy

decodings:
  greedy: {beam: 1}
  beam: {beam: 5}
  ensemble: {beam: 5, variations: 5}
  four: {beam: 5, variations: 4}  # all that pools of [1, 2, 1] allow


tables:
  teachers:
    title: Plain models
    where: {family: plain}
    rows: with
    columns: []
    baseline: {with: nothing}
    interval: false
  permutation:
    title: Where permutation pays
    where:
      - {family: permuted}
      - {family: plain, with: [nothing, consistency-5, adam]}
    rows: with
    columns:
      Plain: {family: plain}
      One variation: {family: permuted, decoding: beam}
      Ensemble: {family: permuted, decoding: [ensemble, four]}
    metrics: bleu
    best: row
    interval: false
  longer:
    title: Permutation with longer training
    where: {family: [long-plain, long-permuted]}
    rows: with
    columns:
      Plain: {family: long-plain}
      One variation: {family: long-permuted, decoding: beam}
      Ensemble: {family: long-permuted, decoding: ensemble}
    metrics: bleu
    best: row
    interval: false
  finalists:
    title: Permuting the decoder, over three seeds
    where: {family: finalist}
    rows:
      Plain: {order: plain}
      One variation: {order: permuted, decoding: beam}
      Ensemble: {order: permuted, decoding: ensemble}
    columns: test_set
    metrics: bleu
    baseline: {order: plain}
    interval: false
  students:
    title: What students learn from
    where: {family: student}
    rows: learns
    columns: begins
    baseline: {learns: distilled}
    interval: false
  shapes:
    title: Students' shapes
    rows:
      1+1: {family: even, model.layers: 1}
      2+2: {family: even, model.layers: 2}
      4+1: {begins: anew, learns: distilled}
    columns: []
    metrics: [bleu, parameters, decode_seconds]
    interval: false

compute: {shards: 1, training_threads: 1, translation_threads: 1}
