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
    two_way: {epochs: 14, consistency: null, dropout: 0.15, learning_rate: 0.007}
    training: {epochs: 24, consistency: 2, dropout: 0.2, learning_rate: 0.006, select_by: loss}
    score_on: dev

decodings:
  greedy: {beam: 1}
  beam: {beam: 5}

compute: {training_threads: 1, translation_threads: 1}
