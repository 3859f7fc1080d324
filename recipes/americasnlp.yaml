# Spanish into nine Indigenous languages of the Americas, from the training pairs of the AmericasNLP
# 2021 shared task alone (Mager et al.; its dev and test sets are AmericasNLI, Ebrahimi et al.).
# One model learns all nine, and is then fine-tuned for each.
output: results/americasnlp

corpora:
  aym: {dataset: americasnlp, languages: [es, aym]}
  bzd: {dataset: americasnlp, languages: [es, bzd]}
  cni: {dataset: americasnlp, languages: [es, cni]}
  gn: {dataset: americasnlp, languages: [es, gn]}
  hch: {dataset: americasnlp, languages: [es, hch]}
  nah: {dataset: americasnlp, languages: [es, nah]}
  oto: {dataset: americasnlp, languages: [es, oto]}
  shp: {dataset: americasnlp, languages: [es, shp]}
  tar: {dataset: americasnlp, languages: [es, tar]}

systems:
  all:
    data: gn
    helper: [aym, bzd, cni, hch, nah, oto, shp, tar]
    text: {merges: 4000}
    model: {preset: small}
    training: {epochs: 8, batch_tokens: 4096, select_by: loss}
    decodings: []
  ours:
    parent: all
    grid: &languages
      data: [aym, bzd, cni, gn, hch, nah, oto, shp, tar]
    training: {epochs: 2, dropout: 0.1, learning_rate: 0.003, validate_every: 1000, select_by: chrf}
    score_on: [dev, test]
  helsinki: {grid: *languages, outputs: {dev: "dataset:helsinki"}}
  sheffield: {grid: *languages, outputs: {dev: "dataset:sheffield"}}

decodings:
  mbr: {samples: 32} # on dev, far above greedy search in chrF

tables:
  test:
    title: Test sets
    where: {test_set: [aym, bzd, cni, gn, hch, nah, oto, shp, tar]}
    rows: data
    columns: []
    metrics: [chrf, chrf++, bleu]
    best: none
    note: "Published: chrF of the 2021 winner, chrF++ of Sheffield's 2023 system. Both used more data."
    published:
      chrf:
        rows: {aym: 28.3, bzd: 16.5, cni: 25.8, gn: 33.6, hch: 30.4, nah: 26.6, oto: 14.7, shp: 32.9, tar: 18.4}
      chrf++:
        rows:
          aym: 31.84
          bzd: 25.58
          cni: 24.76
          gn: 35.76
          hch: 28.28
          nah: 23.28
          oto: 12.87
          shp: 30.06
          tar: 16.25
  mean:
    title: Mean over the nine test sets
    where: {test_set: [aym, bzd, cni, gn, hch, nah, oto, shp, tar]}
    rows: family
    columns: []
    average: [data, test_set]
    metrics: chrf
    note: "Published: the 2021 winner."
    published:
      chrf: {rows: {ours: 25.2}}
  dev:
    title: Dev sets, which chose our checkpoints and decoding, beside the best systems of 2023
    where: {test_set: [aym.dev, bzd.dev, cni.dev, gn.dev, hch.dev, nah.dev, oto.dev, shp.dev, tar.dev]}
    rows: data
    columns: family
    metrics: chrf++
    best: row
