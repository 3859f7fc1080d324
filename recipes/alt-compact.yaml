# Compact Vietnamese-English models for ALT (Riza et al., NICT; CC BY 4.0). docs/results.md has the
# tables. The helper is the `news` and `basic` parts of the VLSP 2020 translation task's data:
# put your copy in vlsp20/, as news.vi, news.en, basic.vi and basic.en.
output: results/alt-compact

corpora:
  alt: {dataset: alt, languages: [vi, en], cleaning: {held_out: own}}
  news: {languages: [vi, en], train: vlsp20/news}
  basic: {languages: [vi, en], train: vlsp20/basic}

defaults: {score_on: [dev, test]}

systems:
  alone:
    data: alt
    model: {preset: small}
    two_way: {consistency: null}
    training: {consistency: 5}
  joint:
    parent: alone
    data: alt
    helper: [news, basic]
    oversample: false
    training: {epochs: 11, batch_tokens: 4096, dropout: 0.1, learning_rate: 0.007, select_by: loss}
    decodings: []
  teacher:
    parent: joint
    data: alt
    training: {epochs: 2, batch_tokens: 4096, consistency: 2, learning_rate: 0.002}
  student:
    parent: teacher
    model: {preset: student}
    data: {corpus: alt, distilled_by: teacher, decoding: beam}
    helper:
      - {corpus: news, distilled_by: teacher, decoding: beam}
      - {corpus: basic, distilled_by: teacher, decoding: beam}
    training: {epochs: 9, batch_tokens: 4096, dropout: 0.1, learning_rate: 0.005}

decodings:
  greedy: {beam: 1}
  beam: {beam: 5, alpha: 1.5} # on dev, 0.2 above an alpha of 1

tables:
  main:
    title: ALT Vietnamese-English
    rows: system
    columns: [test_set, decoding]
    metrics: bleu
    best: none
    published:
      bleu:
        columns: [alt/greedy, alt/beam]
        rows: {alone: [19.4, 20.5], student: [25.2, 25.8]}
    note: "Published: Dabre and Fujita, with 57M and 19M parameters and a helper of 133,000 pairs."
  cost:
    title: Size and speed on the test set
    where: {test_set: alt}
    metrics: [parameters, decode_seconds]
    best: none

compute: {shards: 2, training_threads: 1, translation_threads: 1}
