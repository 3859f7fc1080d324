# The `tiny` model on all of Multi30k English-German (Elliott et al.; for non-commercial research),
# prepared and scored as the papers on it are. docs/results.md has the table.
output: results/multi30k-tiny

corpora:
  multi30k: {dataset: multi30k, languages: [en, de]}

systems:
  tiny:
    data: multi30k
    text: {style: classic, lowercase: true, merges: 6000}
    model: {preset: tiny}
    two_way: {epochs: 24, consistency: null, dropout: 0.15, learning_rate: 0.007}
    training: {epochs: 56, consistency: 2, dropout: 0.2, learning_rate: 0.006, select_by: loss}
    score_on: [dev, test]

decodings:
  beam: {beam: 5, alpha: 1.5} # on dev, 0.3 above an alpha of 1

tables:
  main:
    title: Multi30k English-German
    rows: system
    columns: test_set
    metrics: [tokenised_bleu, parameters]
    best: none
    published:
      tokenised_bleu: {columns: multi30k, rows: {tiny: 41.02}}
    note: "Published: the text-only Transformer-Tiny of Revisit-MMT."
